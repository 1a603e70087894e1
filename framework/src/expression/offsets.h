/* The offsets after a field's name, as in u[-1,0]. */
#ifndef HWI_OFFSETS_H
#define HWI_OFFSETS_H

#include "expression/mistake.h"

enum { HWI_FARTHEST_OFFSET = 1024 };

/* `place` is that of the name, and `rest` follows it. Without a bracket there, nothing changes. */
hw_status hwi_read_offsets(hwi_text_place place, int dimensions, const char **rest, int offset[3]);

#endif
