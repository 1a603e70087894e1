/* Type signatures, as hashes that two ranks can compare. */
#ifndef HWM_CHECK_SIGNATURE_H
#define HWM_CHECK_SIGNATURE_H

#include "object/span.h"
#include "observe/site.h"

typedef struct hwm_signature {
    uint64_t hash; /* 0 for MPI_BYTE and MPI_PACKED, which stand for anything */
    int64_t bytes;
    int32_t element; /* the handle of the one predefined type in it, or 0 */
} hwm_signature;

/** Of the first `bytes` of a stream of `type`. Names for one representation, as MPI_INT and MPI_INT32_T, are equal. */
hwm_signature hwm_signature_of(const hwm_datatype *type, int64_t bytes);

static inline bool hwm_signatures_match(hwm_signature first, hwm_signature second)
{
    return first.bytes == second.bytes && (first.hash == second.hash || !first.hash || !second.hash);
}

/** "4 MPI_INT", or "13 bytes of mixed types". */
hwm_report_text hwm_signature_text(hwm_signature signature);

#endif
