#include "core/subnormals.h"

#include <halowave/base.h>

int hw_subnormals_flush(int flush)
{
    const int before = (hwi_float_mode() & HWI_FLUSH_BITS) != 0;
#pragma omp parallel
    hwi_float_mode_set(hwi_float_mode_flushing(hwi_float_mode(), flush));
    /* LLVM's OpenMP undoes the calling thread's change at the end of the region. */
    hwi_float_mode_set(hwi_float_mode_flushing(hwi_float_mode(), flush));
    return before;
}
