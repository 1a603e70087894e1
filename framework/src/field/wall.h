/* The rules that fill ghost cells beyond the walls. No MPI. */
#ifndef HWI_WALL_H
#define HWI_WALL_H

#include "grid/layout.h"
#include "grid/partition.h"

#include <halowave/halo.h>

typedef struct {
    hw_boundary rule;
    /* The values of `rule.function`, which threads may not call: `steps` tables, then one for it to write into. */
    double *values;
    hwi_layout table;
    hw_index steps, first_step;
    bool evaluated;
} hwi_wall;

typedef struct {
    const hwi_partition *partition;
    hw_type type;
    hw_index stored_width;
    hwi_wall face[6];
} hwi_walls;

static inline bool hwi_wall_is_stored(const hwi_wall *wall)
{
    return wall->rule.flags & HW_BOUNDARY_STORED;
}

/* The values of an evaluated step, laid out as `table`, for a wall that has `values`. */
const char *hwi_wall_table(const hwi_wall *wall, hw_index step);

void hwi_walls_init(hwi_walls *walls, const hwi_partition *partition, hw_type type, hw_index stored_width);
void hwi_walls_release(hwi_walls *walls);
void hwi_walls_set(hwi_walls *walls, hw_face face, const hw_boundary *rule);

/* The cells that no rule fills: the grid's, and those of stored walls. Unbounded along a periodic axis. */
hw_box hwi_walls_data(const hwi_walls *walls);

bool hwi_walls_any_stored(const hwi_walls *walls);
bool hwi_walls_vary_in_time(const hwi_walls *walls);

/* About what hwi_walls_reserve would add for walls that change with time. Along a thin axis it is several fields. */
double hwi_walls_growth(const hwi_walls *walls, hw_box extent, hw_index steps);

/* Make room for the values of `steps` steps at once, where `extent` reaches beyond a wall. False for want of memory. */
bool hwi_walls_reserve(hwi_walls *walls, hw_box extent, hw_index steps);

/* Call the boundary functions for no more steps than were reserved. */
void hwi_walls_evaluate(hwi_walls *walls, hw_index first, hw_index steps);

/* Fill those ghost cells beyond the walls that `box` reads with `radius[axis]`, which may be 0, and `shape`, for an
 * evaluated step. Reads no cell that `box` would not read. Any thread may call it. */
void hwi_walls_fill(const hwi_walls *walls, char *cells, const hwi_layout *layout, const hw_box *box,
                    const hw_index radius[3], hw_shape shape, hw_index step);

#endif
