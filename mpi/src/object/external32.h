/* The portable representation "external32": big-endian, IEEE and unpadded, with sizes fixed by the standard. */
#ifndef HWM_OBJECT_EXTERNAL32_H
#define HWM_OBJECT_EXTERNAL32_H

#include "object/span.h"

/** Write `count * external_size` bytes. Fails with MPI_ERR_CONVERSION at a value that is too large for its external
 *  size, which only a long or a wchar_t can be. */
int hwm_external32_pack(hwm_span from, void *out);

/** Fill the first `bytes` of the span's stream, which end with a basic element. */
void hwm_external32_unpack(hwm_span to, int64_t bytes, const void *in);

#endif
