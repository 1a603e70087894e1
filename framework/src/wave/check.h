/* Refusing descriptors that cannot be run. */
#ifndef HWI_WAVE_CHECK_H
#define HWI_WAVE_CHECK_H

#include <halowave/wave.h>

/* Copy a caller's descriptor into `desc`, if it is sound. Local. */
hw_status hwi_wave_check(const hw_wave_desc *given, hw_wave_desc *desc);

hw_status hwi_wave_check_schedule(int64_t schedule, hw_index block);

#endif
