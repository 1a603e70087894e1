/* The VEGAS map of one axis: bins of unequal width that each receive the same share of the samples. */
#ifndef HWI_INTEGRAL_MAP_H
#define HWI_INTEGRAL_MAP_H

#include "integral/mean_square.h"
#include "integral/round.h"

typedef struct {
    double edges[HWI_MOST_BINS + 1]; /* From 0 to 1. */
} hwi_vegas_map;

/* What a round has seen in each bin, of the integrand times the Jacobian. */
typedef struct {
    hwi_mean_square values[HWI_MOST_BINS];
    hwi_mean_square spreads[HWI_MOST_BINS]; /* Standard deviations within cells. */
} hwi_histogram;

void hwi_vegas_map_start(hwi_vegas_map *map, int bins);

/* Send `count` coordinates in (0, 1) through the map, note their bins, and multiply their Jacobians by its slope. */
void hwi_vegas_map_apply(const hwi_vegas_map *map, int bins, hw_index count, double *x, uint8_t *bin_of,
                         double *jacobians);

/* Replace an axis's map for `round`, which made the histogram, by one for `next` with less variance. */
void hwi_vegas_map_refine(hwi_vegas_map *map, const hwi_histogram *histogram, int axis, hw_index dimensions,
                          const hwi_round *round, const hwi_round *next);

#endif
