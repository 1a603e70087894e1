/* Which inputs a direction's bands hold, and where in the scratch. */
#include "wave/sweep/slice.h"

#include "core/memory.h"

#include <stdlib.h>

enum {
    BAND_BYTES = 512, /* of a diagonal: enough vectors to hide the wait for the one before */
    SHORTEST_DIAGONAL = 8,
    STEEPEST_SLOPE = 16,
    WIDEST_SQUARE = 16
};

hw_index hwi_band_height(hw_index cell_bytes)
{
    return BAND_BYTES / cell_bytes;
}

/* A read whose cells cannot lie in the chunk being computed is an input of its own, however far off it is. So is one
 * that is the same all along a row. Returns the input, and leaves in `ahead` the offset from it. */
static int add_read(hwi_slice_plan *plan, const hwi_sweep_read *read, hw_index ahead[3])
{
    hwi_band_input wanted = {.source = read->source};
    for (int axis = 0; axis < 3; axis++) ahead[axis] = hwi_read_ahead(read, plan->direction, axis);
    const bool is_constant = plan->sources[read->source].stride[0] == 0;
    const bool is_far = is_constant || llabs(ahead[0] + plan->slope * ahead[1]) >= HWI_CHUNK_DIAGONALS ||
                        llabs(ahead[1]) >= hwi_band_height(plan->shape->cell_bytes);
    plan->has_constant_rows |= is_constant;
    for (int axis = is_far ? 0 : 2; axis < 3; axis++) {
        wanted.shift[axis] = ahead[axis];
        ahead[axis] = 0;
    }
    int number = 0;
    while (number < plan->input_count && (plan->inputs[number].source != wanted.source ||
                                          memcmp(plan->inputs[number].shift, wanted.shift, sizeof wanted.shift) != 0))
        number++;
    hwi_band_input *input = &plan->inputs[number];
    if (number == plan->input_count) {
        *input = wanted;
        plan->input_count++;
    }
    const hw_index diagonal = ahead[0] + plan->slope * ahead[1];
    input->up = hwi_max(input->up, -ahead[1]);
    input->down = hwi_max(input->down, ahead[1]);
    input->back = hwi_max(input->back, -diagonal);
    input->ahead = hwi_max(input->ahead, diagonal);
    input->west = hwi_max(input->west, -ahead[0]);
    input->east = hwi_max(input->east, ahead[0]);
    return number;
}

void hwi_slice_plan_direction(hwi_slice_plan *plan, int direction, hw_index lean)
{
    const hwi_sweep_shape *shape = plan->shape;
    const hw_index size = shape->cell_bytes;
    hw_index normal[3], ahead[3];
    hwi_sweep_wavefront(shape, direction, normal);
    plan->direction = direction;
    plan->slope = hwi_max(normal[1], lean);
    plan->has_constant_rows = false;
    plan->input_count = 0;
    for (int read = 0; read < shape->read_count; read++) add_read(plan, &shape->reads[read], ahead);
    hw_index bytes = 0;
    for (hwi_band_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        const hw_index above = hwi_round_up(input->up * size, HWI_LINE);
        const hw_index step = (above + BAND_BYTES + hwi_round_up(input->down * size, HWI_LINE)) | HWI_LINE;
        input->origin = bytes + input->back * step + above;
        input->step = plan->sources[input->source].stride[0] ? step : 0;
        bytes += step + (input->back + HWI_CHUNK_DIAGONALS + input->ahead + WIDEST_SQUARE) * input->step;
    }
    plan->scratch_bytes = hwi_max(bytes, hwi_rows_scratch_bytes(shape));
    for (int read = 0; read < shape->read_count; read++) {
        const hwi_band_input *input = &plan->inputs[add_read(plan, &shape->reads[read], ahead)];
        plan->places[read] = input->origin + (ahead[0] + plan->slope * ahead[1]) * input->step + ahead[1] * size;
        plan->steps[read] = input->step;
    }
}

bool hwi_slice_has_bands(const hwi_slice_plan *plan, hw_index height, hw_index width)
{
    return plan->along_rows && plan->slope <= STEEPEST_SLOPE && height >= SHORTEST_DIAGONAL &&
           width >= SHORTEST_DIAGONAL * plan->slope;
}
