#include "output/map/slope.h"

#include "output/map/packing.h"

#include <math.h>

enum { SAMPLES = 64 };

typedef struct {
    double values[SAMPLES];
    hsize_t count, stride;
} sample;

static sample read_sample(hwi_h5_context *h5, hid_t variable, int position)
{
    hsize_t shape[H5S_MAX_RANK], start[H5S_MAX_RANK], stride[H5S_MAX_RANK], count[H5S_MAX_RANK];
    const hid_t space = hwi_h5_keep(h5, H5Dget_space(variable));
    const int length = H5Sget_simple_extent_dims(space, shape, NULL);
    hwi_packing packing;
    if (position >= length || shape[position] < 2 || hwi_packing_read(h5, variable, &packing) != HW_OK)
        return (sample){0};
    sample read = {.stride = (shape[position] - 1) / SAMPLES + 1};
    read.count = (shape[position] - 1) / read.stride + 1;
    for (int other = 0; other < length; other++) {
        start[other] = other == position ? 0 : shape[other] / 2;
        stride[other] = other == position ? read.stride : 1;
        count[other] = other == position ? read.count : 1;
    }
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start, stride, count, NULL);
    const hid_t memory = hwi_h5_keep(h5, H5Screate_simple(1, &read.count, NULL));
    if (H5Dread(variable, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, read.values) < 0) return (sample){0};
    hwi_packing_apply(&packing, read.values, (hw_index)read.count);
    return read;
}

static hwi_slope summarise(const sample *line, bool wrap)
{
    double first = NAN, last = NAN, rise = 0, fall = 0;
    hsize_t start = 0, end = 0;
    for (hsize_t at = 0; at < line->count; at++) {
        const double value = line->values[at], step = wrap ? remainder(value - last, 360) : value - last;
        if (!isfinite(value)) continue;
        if (isnan(first)) {
            first = value;
            start = at;
        } else {
            *(step > 0 ? &rise : &fall) += step;
        }
        last = value;
        end = at;
    }
    if (end == start) return (hwi_slope){0};
    return (hwi_slope){.first = first,
                       .mean = (first + last) / 2,
                       .step = (rise + fall) / (double)((end - start) * line->stride),
                       .sorted = (rise == 0) != (fall == 0)};
}

hwi_slope hwi_slope_read(hid_t variable, int position, bool wrap)
{
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const sample line = read_sample(&h5, variable, position);
    hwi_h5_leave(&h5);
    return summarise(&line, wrap);
}
