/* A body that fills little of its grid is shown without the blank round it. */
#include "program/allocate.h"
#include "program/inspect/view.h"

#include <stdlib.h>

static const double most_share = 0.4; /* of the map's area, in a box that is worth cropping to */

/* The cells across and up that hold values. It is empty while `first` is not below `end`. */
typedef struct {
    int positions[2];
    hw_index first[2], end[2];
} body_box;

static double share_of_map(const view *chosen, const body_box *body)
{
    double share = 1;
    for (int side = 0; side < 2; side++) {
        if (body->first[side] >= body->end[side]) return 0;
        const stored_axis *cells = &chosen->axes[body->positions[side]].cells;
        share *= (stored_axis_face(cells, body->end[side]) - stored_axis_face(cells, body->first[side])) /
                 (cells->high - cells->low);
    }
    return share;
}

static void take_in_block(body_box *body, const hw_slab *block, const double *values)
{
    const int across = body->positions[0], up = body->positions[1];
    for (hw_index row = 0; row < block->count[up]; row++)
        for (hw_index column = 0; column < block->count[across]; column++) {
            if (isnan(*values++)) continue;
            const hw_index cell[2] = {block->start[across] + column, block->start[up] + row};
            for (int side = 0; side < 2; side++) {
                if (cell[side] < body->first[side]) body->first[side] = cell[side];
                if (cell[side] >= body->end[side]) body->end[side] = cell[side] + 1;
            }
        }
}

/* It stops reading once the box is too large to crop to. */
static hw_status find_body(const view *chosen, body_box *body, double *values)
{
    for (hw_index number = 0; number < chosen->shown_frames; number++) {
        const hw_slab box = view_frame_box(chosen, view_spread_frame(chosen, number, chosen->shown_frames));
        for (hw_slab block = {0}; hw_array_next_block(chosen->dataset, &box, &block);) {
            HW_TRY(hw_array_read(chosen->dataset, &block, HW_F64, values));
            take_in_block(body, &block, values);
            if (share_of_map(chosen, body) > most_share) return HW_OK;
        }
    }
    return HW_OK;
}

hw_status view_crop(view *chosen)
{
    if (chosen->up < 0 || view_is_gather(chosen) || chosen->axes[chosen->across].zoomed ||
        chosen->axes[chosen->up].zoomed)
        return HW_OK;
    const hw_index *shape = chosen->dataset->shape;
    body_box body = {{chosen->across, chosen->up}, {shape[chosen->across], shape[chosen->up]}, {0, 0}};
    double *values = allocate(HW_ARRAY_BLOCK, sizeof *values);
    const hw_status status = find_body(chosen, &body, values);
    free(values);
    const double share = share_of_map(chosen, &body);
    if (status != HW_OK || !(share > 0 && share <= most_share)) return status;
    for (int side = 0; side < 2; side++) {
        const int position = body.positions[side];
        view_axis *axis = &chosen->axes[position];
        axis->low = stored_axis_face(&axis->cells, body.first[side]);
        axis->high = stored_axis_face(&axis->cells, body.end[side]);
        chosen->box.start[position] = body.first[side];
        chosen->box.count[position] = body.end[side] - body.first[side];
    }
    return HW_OK;
}
