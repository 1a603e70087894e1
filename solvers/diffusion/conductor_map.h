/* Which conductors in a window of a few cells touch one another, however thin they are.
 *
 * The window is halved again and again where interval bounds leave it open whether the conductivity is above a
 * threshold. A part that is still open at the end counts as conducting. So two conductors on the map are surely apart,
 * and one may hide a gap that is narrower than its parts. All calls are local. */
#ifndef SOLVERS_DIFFUSION_CONDUCTOR_MAP_H
#define SOLVERS_DIFFUSION_CONDUCTOR_MAP_H

#include "diffusion/integrand.h"
#include "diffusion/region.h"

enum { NO_CONDUCTOR = -1 };

typedef struct {
    region box;
    hw_bounds conductivity;
    int halves;    /**< The position of the first of its two, or 0 if it is whole. */
    int conductor; /**< Its number, for a whole part that conducts. Otherwise NO_CONDUCTOR. */
} map_part;

typedef struct {
    const geometry *shape;
    map_part *parts; /**< The first is the window. */
    region *extents; /**< Of each conductor. */
    int part_count, conductor_count;
} conductor_map;

/** Each of the shapes' surfaces, and each place where they meet, may have `budget` parts. */
conductor_map conductor_map_create(const integrand *conductivity, region window, double threshold, int budget);
void conductor_map_release(conductor_map *self);

/** Whether a conductor touches `box`. If so, `patch` encloses the parts of it that do. */
bool conductor_map_patch(const conductor_map *self, int conductor, region box, region *patch);

/** Whether one conductor touches both boxes. */
bool conductor_map_joins(const conductor_map *self, region first, region second);

/** Where two conductors come closest, measured in cells along the axis that parts them most. */
typedef struct {
    double cells;
    int axis;
    region sides[2]; /**< A part of each. */
} conductor_gap;

/** A gap of a cell or more is given as one cell, and has no place. */
conductor_gap conductor_map_gap(const conductor_map *self, int first, int second);

/** The conductance of the straight ways along the axes from one conductor to another. */
double conductor_map_leak(const conductor_map *self, int first, int second);

#endif
