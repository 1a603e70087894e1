#include "wave/sweep/dependences.h"

#include <stdlib.h>

/* The outermost axis along which the vector is not 0, or -1. */
static int leading_axis(const hw_index vector[3])
{
    int axis = 2;
    while (axis >= 0 && vector[axis] == 0) axis--;
    return axis;
}

hwi_dependence_kind hwi_sweep_dependence(const hwi_sweep_shape *shape, int read, int direction, hw_index vector[3])
{
    for (int axis = 0; axis < 3; axis++) vector[axis] = hwi_read_ahead(&shape->reads[read], direction, axis);
    const int leading = leading_axis(vector);
    if (shape->reads[read].source >= shape->written || leading < 0) return HWI_NO_DEPENDENCE;
    if (vector[leading] > 0) return HWI_ANTI_DEPENDENCE;
    for (int axis = 0; axis < 3; axis++) vector[axis] = -vector[axis];
    return HWI_FLOW_DEPENDENCE;
}

hw_box hwi_sweep_range(const hwi_sweep_shape *shape)
{
    hw_box range = {{0}, {shape->cells[0], shape->cells[1], shape->cells[2]}};
    for (int turn = 0; turn < shape->direction_count; turn++)
        for (int read = 0; read < shape->read_count; read++)
            for (int axis = 0; axis < 3; axis++) {
                const hw_index offset = hwi_read_offset(&shape->reads[read], shape->directions[turn], axis);
                range.lo[axis] = hwi_max(range.lo[axis], -offset);
                range.hi[axis] = hwi_min(range.hi[axis], shape->cells[axis] - offset);
            }
    return hw_box_cells(range) > 0 ? range : (hw_box){{0}, {0}};
}

/* Raise the normal along `axis` until each dependence that leads with that axis gains at least `least` along it. The
 * inner axes must be settled. */
static void steepen(const hwi_sweep_shape *shape, int direction, int axis, hw_index least, hw_index normal[3])
{
    for (int read = 0; read < shape->read_count; read++) {
        hw_index vector[3], lacking = least;
        if (!hwi_sweep_dependence(shape, read, direction, vector) || leading_axis(vector) != axis) continue;
        for (int inner = 0; inner < axis; inner++) lacking -= normal[inner] * vector[inner];
        if (lacking > 0) normal[axis] = hwi_max(normal[axis], hwi_divide_up(lacking, vector[axis]));
    }
}

void hwi_sweep_wavefront(const hwi_sweep_shape *shape, int direction, hw_index normal[3])
{
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] = 0;
        steepen(shape, direction, axis, 1, normal);
    }
}

static void note_dependence(hwi_sweep_rules *rules, hwi_dependence_kind kind, const hw_index vector[3])
{
    rules->reads_old |= kind == HWI_ANTI_DEPENDENCE;
    rules->along_rows |= leading_axis(vector) == 0;
    for (int axis = 0; axis < 3; axis++) {
        rules->splits[axis] &= vector[axis] >= 0;
        rules->reach[axis] = hwi_max(rules->reach[axis], llabs(vector[axis]));
        for (int other = 0; other < 3; other++) rules->joins[axis][other] |= vector[axis] && vector[other];
    }
}

hwi_sweep_rules hwi_sweep_find_rules(const hwi_sweep_shape *shape)
{
    hwi_sweep_rules rules = {.splits = {true, true, true}, .skew = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int turn = 0; turn < shape->direction_count; turn++)
        for (int read = 0; read < shape->read_count; read++) {
            hw_index vector[3];
            const hwi_dependence_kind kind = hwi_sweep_dependence(shape, read, shape->directions[turn], vector);
            if (kind) note_dependence(&rules, kind, vector);
        }
    for (int pipelined = 0; pipelined < 2; pipelined++)
        for (int axis = pipelined + 1; axis < 3; axis++)
            for (int turn = 0; turn < shape->direction_count; turn++)
                steepen(shape, shape->directions[turn], axis, 0, rules.skew[pipelined]);
    return rules;
}
