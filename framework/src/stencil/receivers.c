/* A point's cells may lie on several ranks. So the cells are recorded, and are weighted only once all ranks have them.
 */
#include "stencil/receivers.h"

#include "field/convert.h"
#include "stencil/points.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct hw_receivers {
    hw_grid *grid;
    hwi_point_weights weights;
    hwi_cell_index index;  /* of the owned cells */
    bool are_cells;        /* each point is the entry of its own number, with weight 1 */
    double *cells;         /* a row of all entries for each step, after one for hw_receivers_sample */
    double *values;        /* a row of all points for each step, unless `are_cells` */
    hw_index first, steps; /* those that have been recorded */
    hw_index capacity;
};

struct hwi_recording {
    hwi_recording *next;
    hw_receivers *receivers;
    int output;
};

static bool grow(double **rows, hw_index count, hw_index width)
{
    double *grown = reallocarray(*rows, (size_t)count + 1, (size_t)hwi_max(width, 1) * sizeof *grown);
    if (grown) *rows = grown;
    return grown != NULL;
}

static hw_status reserve(hw_receivers *receivers, hw_index steps)
{
    if (steps <= receivers->capacity) return HW_OK;
    if (!grow(&receivers->cells, steps, receivers->weights.count) ||
        (!receivers->are_cells && !grow(&receivers->values, steps, receivers->weights.point_count)))
        return hw_error_set(HW_ERR_MEMORY,
                            "no memory for %" PRId64 " receivers over %" PRId64 " steps. Take fewer steps in a run.",
                            receivers->weights.point_count, steps);
    receivers->capacity = steps;
    return HW_OK;
}

static hw_status set_up(hw_receivers *receivers, const hw_points *points)
{
    const hw_grid *grid = receivers->grid;
    const hwi_point_weights *weights = &receivers->weights;
    HW_TRY(hwi_points_read(&grid->partition, points, &receivers->weights));
    HW_TRY(hwi_cell_index_build(&grid->partition, weights, grid->owned, &receivers->index));
    receivers->are_cells = weights->count == weights->point_count;
    for (hw_index i = 0; i < weights->count; i++)
        receivers->are_cells &= weights->entries[i].point == i && weights->entries[i].weight == 1;
    return reserve(receivers, 1);
}

hw_status hw_receivers_create(hw_grid *grid, const hw_points *points, hw_receivers **created)
{
    hw_receivers *receivers = calloc(1, sizeof *receivers);
    if (receivers) receivers->grid = grid;
    const hw_status status =
        hw_error_agree(grid->comm, receivers ? set_up(receivers, points) : hwi_out_of_memory("receivers"));
    if (status != HW_OK) hw_receivers_destroy(receivers);
    *created = status == HW_OK ? receivers : NULL;
    return status;
}

void hw_receivers_destroy(hw_receivers *receivers)
{
    if (!receivers) return;
    hwi_cell_index_release(&receivers->index);
    free(receivers->weights.entries);
    free(receivers->cells);
    free(receivers->values);
    free(receivers);
}

static hw_status check_recording(const hw_stencil *stencil, const hw_field *field, hwi_recording *recording)
{
    const hw_receivers *receivers = recording->receivers;
    if (!receivers || receivers->grid != stencil->grid)
        return hw_error_set(HW_ERR_ARGUMENT, "the receivers are NULL, or on another grid than the stencil.");
    for (int i = 0; i < stencil->stage_count; i++)
        for (const hwi_recording *other = stencil->stages[i]->recordings; other; other = other->next)
            if (other->receivers == receivers)
                return hw_error_set(HW_ERR_ARGUMENT, "the receivers already record stage %d. Create a second set.", i);
    return hwi_stencil_find_output(stencil, field, &recording->output);
}

hw_status hw_stencil_add_receivers(hw_stencil *stencil, hw_field *output, hw_receivers *receivers)
{
    hwi_recording *recording = calloc(1, sizeof *recording);
    if (!recording) return hw_error_agree(stencil->grid->comm, hwi_out_of_memory("receivers"));
    recording->receivers = receivers;
    const hw_status status = hw_error_agree(stencil->grid->comm, check_recording(stencil, output, recording));
    if (status != HW_OK) {
        free(recording);
        return status;
    }
    hwi_stage *stage = stencil->stages[stencil->stage_count - 1];
    recording->next = stage->recordings;
    stage->recordings = recording;
    stencil->epoch = -1;
    return HW_OK;
}

void hwi_recordings_destroy(hwi_recording *list)
{
    for (hwi_recording *next; list; list = next) {
        next = list->next;
        free(list);
    }
}

hw_status hwi_recordings_reserve(const hwi_recording *list, hw_index steps)
{
    for (; list; list = list->next) HW_TRY(reserve(list->receivers, steps));
    return HW_OK;
}

/* Number -1 is that of hw_receivers_sample. */
static double *row_of(const hw_receivers *receivers, hw_index number)
{
    return receivers->cells + (number + 1) * receivers->weights.count;
}

static void clear_rows(const hw_receivers *receivers, double *rows, hw_index count)
{
    if (receivers->grid->ranks > 1) memset(rows, 0, (size_t)(count * receivers->weights.count) * sizeof *rows);
}

void hwi_recordings_begin_run(const hwi_recording *list, hw_index first, hw_index steps)
{
    for (; list; list = list->next) {
        list->receivers->first = first;
        list->receivers->steps = 0;
        clear_rows(list->receivers, row_of(list->receivers, 0), steps);
    }
}

void hwi_recordings_end_round(const hwi_recording *list, hw_index end)
{
    for (; list; list = list->next) list->receivers->steps = end - list->receivers->first;
}

static inline void record_box(const hw_receivers *receivers, const hw_box *box, hw_type type, const char *array,
                              const hwi_layout *layout, double *restrict row)
{
    hw_index count;
    const hwi_indexed_cell *cells = hwi_cell_index_find(&receivers->index, box, &count);
    for (hw_index i = 0; i < count; i++) {
        const hw_index *at = cells[i].at;
        if (!hwi_box_has_cell(box, at)) continue;
        const hw_index offset = layout->origin + at[0] + at[1] * layout->stride[1] + at[2] * layout->stride[2];
        if (type == HW_F64)
            row[cells[i].entry] = ((const double *)array)[offset];
        else
            hwi_load_doubles(type, array + offset * hw_type_size(type), 1, 1, &row[cells[i].entry]);
    }
}

void hwi_recordings_take(const hwi_worker *worker, const hw_box *box)
{
    const hwi_level *level = worker->level;
    for (const hwi_recording *recording = level->stage->recordings; recording; recording = recording->next) {
        const hw_receivers *receivers = recording->receivers;
        record_box(receivers, box, level->stage->outputs[recording->output].type,
                   level->outputs[recording->output].cells, &worker->stencil->layout,
                   row_of(receivers, level->step - receivers->first));
    }
}

/* One rank owns each cell, and the others have no bits set. */
static void gather_rows(const hw_receivers *receivers, double *rows, hw_index count)
{
    enum { MOST_AT_ONCE = 1 << 24 };
    const hw_index total = receivers->grid->ranks > 1 ? count * receivers->weights.count : 0;
    for (hw_index done = 0; done < total; done += MOST_AT_ONCE)
        MPI_Allreduce(MPI_IN_PLACE, rows + done, (int)hwi_min(total - done, MOST_AT_ONCE), MPI_UINT64_T, MPI_BOR,
                      receivers->grid->comm);
}

/* Starting from -0 keeps the bits of a single term. */
static void weigh_row(const hwi_point_weights *weights, const double *cells, double *values)
{
    for (hw_index point = 0; point < weights->point_count; point++) values[point] = -0.0;
    for (hw_index i = 0; i < weights->count; i++)
        values[weights->entries[i].point] += weights->entries[i].weight * cells[i];
}

const double *hw_receivers_read(hw_receivers *receivers)
{
    const hwi_point_weights *weights = &receivers->weights;
    gather_rows(receivers, row_of(receivers, 0), receivers->steps);
    if (receivers->are_cells) return row_of(receivers, 0);
    for (hw_index step = 0; step < receivers->steps; step++)
        weigh_row(weights, row_of(receivers, step), receivers->values + step * weights->point_count);
    return receivers->values;
}

hw_status hw_receivers_sample(hw_receivers *receivers, const hw_field *field, double *values)
{
    if (field->grid != receivers->grid)
        return hw_error_set(HW_ERR_ARGUMENT, "field '%s' is on another grid than the receivers.", field->name);
    double *row = row_of(receivers, -1);
    clear_rows(receivers, row, 1);
    record_box(receivers, &field->grid->owned, field->type, field->now.cells, &field->layout, row);
    gather_rows(receivers, row, 1);
    weigh_row(&receivers->weights, row, values);
    return HW_OK;
}
