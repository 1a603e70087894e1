/* The cut goes through the extreme that lies further from the mean, unless a cut through the other one shows a wider
 * range of values. So a quenched block is cut through its core: its corners are further from the mean, but a plane
 * through them is a cold face. */
#include "program/inspect/extreme.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

/* Axes are counted here as in the shape, after any time: z, y, x. */
enum { AXES = 3 };

typedef struct {
    double value, distance; /* from the middle of the grid, squared */
    hw_index index[AXES];
} spot;

static int position_of(const view *chosen, int axis)
{
    return chosen->dataset->in_time + axis;
}

static hw_index middle_of(const view *chosen, int axis)
{
    const view_axis *shown = &chosen->axes[position_of(chosen, axis)];
    return stored_axis_cell(&shown->cells, shown->low / 2 + shown->high / 2);
}

/* Halved, so that no finite values overflow it. */
static double half_range(const hw_array_summary *summary)
{
    return summary->max > summary->min ? summary->max / 2 - summary->min / 2 : 0;
}

/* The last of the frames whose values range most widely. */
static hw_status choose_frame(const view *chosen, extreme_cut *cut, hw_array_summary *widest)
{
    cut->overall = *widest = SUMMARY_EMPTY;
    for (hw_index number = 0; number < chosen->shown_frames; number++) {
        const hw_index frame = view_spread_frame(chosen, number, chosen->shown_frames);
        const hw_slab box = view_frame_box(chosen, frame);
        hw_array_summary summary;
        HW_TRY(hw_array_summarise(chosen->dataset, &box, &summary));
        summary_widen(&cut->overall, &summary);
        if (half_range(&summary) < half_range(widest)) continue;
        *widest = summary;
        cut->frame = frame;
    }
    return HW_OK;
}

static void keep_if_nearer(const view *chosen, const hw_index middle[AXES], const hw_slab *block, hw_index cell,
                           spot *best)
{
    spot here = {.value = best->value};
    for (int axis = AXES - 1; axis >= 0; axis--) {
        const int position = position_of(chosen, axis);
        here.index[axis] = block->start[position] + cell % block->count[position];
        cell /= block->count[position];
        const double offset = (double)(here.index[axis] - middle[axis]);
        here.distance += offset * offset;
    }
    if (here.distance < best->distance) *best = here;
}

/* Of the cells that have each spot's value, find the nearest to the middle. */
static hw_status locate(const view *chosen, hw_index frame, spot spots[2])
{
    const hw_slab box = view_frame_box(chosen, frame);
    const hw_index middle[AXES] = {middle_of(chosen, 0), middle_of(chosen, 1), middle_of(chosen, 2)};
    double *values = allocate(HW_ARRAY_BLOCK, sizeof *values);
    hw_status status = HW_OK;
    for (hw_slab block = {0}; status == HW_OK && hw_array_next_block(chosen->dataset, &box, &block);) {
        status = hw_array_read(chosen->dataset, &block, HW_F64, values);
        for (hw_index cell = 0, count = hw_array_count(chosen->dataset, &block); cell < count; cell++)
            for (int which = 0; which < 2; which++)
                if (values[cell] == spots[which].value) keep_if_nearer(chosen, middle, &block, cell, &spots[which]);
    }
    free(values);
    return status;
}

/* Add to `ranges` a share of the range of values in each of the three planes through a spot. */
static hw_status add_ranges(const view *chosen, hw_index frame, const spot *through, double share, double ranges[AXES])
{
    for (int axis = 0; axis < AXES; axis++) {
        hw_slab plane = view_frame_box(chosen, frame);
        plane.start[position_of(chosen, axis)] = through->index[axis];
        plane.count[position_of(chosen, axis)] = 1;
        hw_array_summary summary;
        HW_TRY(hw_array_summarise(chosen->dataset, &plane, &summary));
        ranges[axis] += share * half_range(&summary);
    }
    return HW_OK;
}

static double widest_range(const double ranges[AXES])
{
    return fmax(ranges[0], fmax(ranges[1], ranges[2]));
}

/* Across the shortest axis, which gives the largest plane, among the planes that show most of what the best one does.
 * That rules out a plane that lies in a heated wall. */
static int choose_axis(const view *chosen, const double ranges[AXES])
{
    int best = -1;
    double shortest = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const view_axis *edges = &chosen->axes[position_of(chosen, axis)];
        const double length = fabs(edges->high - edges->low);
        if (ranges[axis] < 0.8 * widest_range(ranges)) continue;
        if (best >= 0 && !(length < 0.999 * shortest)) continue; /* lengths that differ only by rounding are equal */
        best = axis;
        shortest = length;
    }
    return best;
}

static hw_status cut_through_extreme(const view *chosen, const hw_array_summary *summary, extreme_cut *cut)
{
    enum { MOST_FOLLOWED = 8 };
    spot spots[2] = {{summary->max, INFINITY, {0}}, {summary->min, INFINITY, {0}}};
    double ranges[2][AXES] = {{0}};
    HW_TRY(locate(chosen, cut->frame, spots));
    for (int which = 0; which < 2; which++) HW_TRY(add_ranges(chosen, cut->frame, &spots[which], 0.5, ranges[which]));
    const hw_slab box = view_frame_box(chosen, cut->frame);
    double mean;
    HW_TRY(stored_grid_mean(chosen->file, stored_geometry_of(chosen->settings), chosen->dataset, &box, &mean));
    int which = mean > summary->min / 2 + summary->max / 2;
    if (widest_range(ranges[1 - which]) > 1.01 * widest_range(ranges[which])) which = 1 - which;
    /* In an animation, a plane along a moving spot's path keeps it in sight. */
    const hw_index followed = chosen->shown_frames < MOST_FOLLOWED ? chosen->shown_frames : MOST_FOLLOWED;
    for (hw_index number = 0; followed > 1 && number < followed; number++)
        HW_TRY(add_ranges(chosen, view_spread_frame(chosen, number, followed), &spots[which], 0.5 / (double)followed,
                          ranges[which]));
    const int axis = choose_axis(chosen, ranges[which]);
    cut->position = position_of(chosen, axis);
    cut->index = spots[which].index[axis];
    cut->through = which == 0 ? "maximum" : "minimum";
    return HW_OK;
}

hw_status extreme_find_cut(const view *chosen, extreme_cut *cut)
{
    hw_array_summary summary;
    *cut = (extreme_cut){0};
    HW_TRY(choose_frame(chosen, cut, &summary));
    if (half_range(&summary) > 0) return cut_through_extreme(chosen, &summary, cut);
    const int axis = choose_axis(chosen, (double[AXES]){0});
    cut->position = position_of(chosen, axis);
    cut->index = middle_of(chosen, axis);
    return HW_OK;
}
