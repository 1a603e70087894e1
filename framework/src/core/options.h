/* The parsed tuning options. Zero means auto throughout. */
#ifndef HWI_OPTIONS_H
#define HWI_OPTIONS_H

#include <halowave/options.h>

enum { HWI_OVERLAP_ON = 1, HWI_OVERLAP_OFF };
enum { HWI_HALO_MESSAGES = 1, HWI_HALO_ONE_SIDED };
enum { HWI_COMPILE_ALWAYS = 1, HWI_COMPILE_NEVER };

struct hw_options {
    hw_index threads, layout[3], tile[3], depth, overlap, halo, compile;
    hw_index isa; /* an hw_isa plus one */
};

#endif
