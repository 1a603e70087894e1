/* What a sweep reads, and what follows from that for its order. Pure functions.
 *
 * In *sweep coordinates* each falling axis is mirrored, so that every sweep goes forward. A dependence is the vector
 * from a cell to a later one that must wait for it. It is a flow dependence if the later cell reads the earlier one's
 * new value, and an anti-dependence if the earlier reads the later one's old value. Both bind a sweep in place alike.
 */
#ifndef HWI_SWEEP_DEPENDENCES_H
#define HWI_SWEEP_DEPENDENCES_H

#include "core/box.h"

#include <halowave/sweep.h>

typedef struct hwi_sweep_read {
    int source;
    hw_index offset[3];
    bool turns;
} hwi_sweep_read;

/* The kernel's operands are the reads. The first `written` are the sources of those numbers, at the cell itself. */
typedef struct hwi_sweep_shape {
    int dimensions;
    hw_index cells[3], cell_bytes;
    hw_box computed;
    int written, read_count, direction_count;
    hwi_sweep_read reads[HW_SWEEP_MAX_READS];
    int directions[HW_SWEEP_MAX_DIRECTIONS];
} hwi_sweep_shape;

/* What holds for all of a sweep's directions. */
typedef struct hwi_sweep_rules {
    bool splits[3];      /* no dependence points back along the axis, so workers may share it out */
    hw_index skew[3][3]; /* by pipelined axis: no dependence lowers the sum of the coordinates times these */
    bool joins[3][3];    /* a dependence has components along both axes */
    bool reads_old;      /* there is an anti-dependence */
    bool along_rows;     /* there is a dependence within a row */
    hw_index reach[3];   /* of the dependences */
} hwi_sweep_rules;

static inline hw_index hwi_direction_sign(int direction, int axis)
{
    return direction >> axis & 1 ? -1 : 1;
}

/* A read's offset in sweep coordinates, and in the grid's. */
static inline hw_index hwi_read_ahead(const hwi_sweep_read *read, int direction, int axis)
{
    return read->offset[axis] * (read->turns ? 1 : hwi_direction_sign(direction, axis));
}

static inline hw_index hwi_read_offset(const hwi_sweep_read *read, int direction, int axis)
{
    return hwi_read_ahead(read, direction, axis) * hwi_direction_sign(direction, axis);
}

typedef enum { HWI_NO_DEPENDENCE, HWI_FLOW_DEPENDENCE, HWI_ANTI_DEPENDENCE } hwi_dependence_kind;

hwi_dependence_kind hwi_sweep_dependence(const hwi_sweep_shape *shape, int read, int direction, hw_index vector[3]);

/* The cells whose reads lie inside the grid in every direction. It is all zeros if there are none. */
hw_box hwi_sweep_range(const hwi_sweep_shape *shape);

/* The least normal of planes that every dependence leaves forwards. The cells of such a plane are independent. */
void hwi_sweep_wavefront(const hwi_sweep_shape *shape, int direction, hw_index normal[3]);

hwi_sweep_rules hwi_sweep_find_rules(const hwi_sweep_shape *shape);

#endif
