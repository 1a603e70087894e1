/* Validation of descriptors. */
#ifndef HWI_WAVE_DESCRIPTOR_H
#define HWI_WAVE_DESCRIPTOR_H

#include <halowave/wave.h>

/* Copy a caller's descriptor into `desc`, if it is valid. Local. */
hw_status hwi_wave_read_descriptor(const hw_wave_desc *given, hw_wave_desc *desc);

hw_status hwi_wave_check_schedule(int64_t schedule, hw_index block);

#endif
