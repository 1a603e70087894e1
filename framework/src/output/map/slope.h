/* How a variable changes along one of its dimensions, from a sample of the line through its middle. */
#ifndef HWI_OUTPUT_SLOPE_H
#define HWI_OUTPUT_SLOPE_H

#include "output/hdf5/context.h"

/* All zeros if the line has fewer than two numbers. */
typedef struct {
    double first, mean;
    double step; /* From one index to the next, on average. */
    bool sorted;
} hwi_slope;

/* Local, and never counts as a failure. Missing values are passed over. Longitudes, which `wrap`, may jump by 360. */
hwi_slope hwi_slope_read(hid_t variable, int position, bool wrap);

#endif
