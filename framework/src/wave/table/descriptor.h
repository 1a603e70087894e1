/* Validation of descriptors. */
#ifndef HWI_WAVE_DESCRIPTOR_H
#define HWI_WAVE_DESCRIPTOR_H

#include <halowave/wave.h>

/* Copy a caller's descriptor into `desc`, if it is valid. Local. */
hw_status hwi_wave_read_descriptor(const hw_wave_desc *given, hw_wave_desc *desc);

#endif
