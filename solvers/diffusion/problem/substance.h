/* What the body is made of and starts from: [material] and [initial], with each region laid over them in turn.
 * All calls are local. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_SUBSTANCE_H
#define SOLVERS_DIFFUSION_PROBLEM_SUBSTANCE_H

#include "diffusion/problem/regions.h"

enum { MOST_MELTING_RANGES = 16 };

typedef struct {
    double range[2];
    quantity latent_heat; /**< 0 where the body melts otherwise, or not at all. */
} phase_change;

/** The keys of one region that give heat. A formula is NULL where the key is left out. */
typedef struct {
    quantity source, power;
} region_heat;

typedef struct {
    quantity conductivity[3]; /**< By axis. */
    bool is_isotropic;
    quantity capacity, initial;
    quantity source; /**< With the regions' powers in it. */
    phase_change changes[MOST_MELTING_RANGES];
    int change_count;
    quantity heat_without_range; /**< With phase changes: latent heat that has no melting range. It must be 0. */

    quantity material_source;
    region_heat *heats; /**< By region. */
} substance;

hw_status substance_read(quantity_reader *reader, const region_list *regions, substance *self);

/** Make the source again, with each power spread over its region's uncovered volume. Until then those count as 1. */
void substance_spread_powers(substance *self, const region_list *regions, formula_pool *pool, const double *volumes);

#endif
