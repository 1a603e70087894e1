/* Data representations: how values are stored in a file. The int results are MPI error codes. */
#ifndef HWM_IO_DATAREP_H
#define HWM_IO_DATAREP_H

#include "object/span.h"

/** A user's conversion in one direction. With neither function, bytes are stored as they are. */
typedef struct hwm_conversion {
    MPI_Datarep_conversion_function *function;
    MPI_Datarep_conversion_function_c *large_function;
} hwm_conversion;

typedef struct hwm_datarep {
    char name[MPI_MAX_DATAREP_STRING];
    enum { HWM_NATIVE, HWM_EXTERNAL32, HWM_USER_DATAREP } kind;
    hwm_conversion read, write;
    MPI_Datarep_extent_function *extent;
    void *extra_state;
    const struct hwm_datarep *next;
} hwm_datarep;

/** NULL if there is none. A representation lasts as long as the process. */
const hwm_datarep *hwm_datarep_find(const char *name);

/** Keeps a copy. */
int hwm_datarep_register(const hwm_datarep *datarep);

/** The type as it lies in a file: built by the same constructors, from basic types of the stored sizes that need no
 *  alignment. So counts of items scale, and displacements in bytes do not. Release `*stored`, which is NULL on failure.
 */
int hwm_datarep_stored_type(const hwm_datarep *datarep, hwm_datatype *type, hwm_datatype **stored);

/** Convert all of `data`, whose stored type is `stored`, to `out`. Not for HWM_NATIVE, and neither is the next. */
int hwm_datarep_encode(const hwm_datarep *datarep, hwm_span data, const hwm_datatype *stored, void *out);

/** Convert the whole elements among the `*bytes` at `in`, and set `*bytes` to what they take in memory. */
int hwm_datarep_decode(const hwm_datarep *datarep, hwm_span data, const hwm_datatype *stored, void *in, int64_t *bytes);

#endif
