#include "stencil/source.h"

#include "stencil/points.h"
#include "stencil/reduction.h"
#include "stencil/source_boxes.h"

#include <stdlib.h>

/* A round's values take this many doubles or half the rank's cells, whichever is more, and then one step's. */
enum { LEAST_BUDGET = 1 << 20 };

struct hwi_source {
    hwi_source *next;
    hw_source desc;
    int output, scale; /* places in the stage's outputs and reads */
    hw_source_boxes boxes;

    hwi_point_weights weights;
    hwi_cell_index index;
    double *amplitudes; /* a row for each step of a round */
};

static hw_status read_source(hw_stencil *stencil, hw_field *output, const hw_source *given, hwi_source *source)
{
    const hw_source *desc = &source->desc;
    HW_TRY(hwi_read_descriptor("hw_source", given, &source->desc, sizeof *desc));
    if (!desc->points != !desc->amplitudes || !desc->points == !desc->boxes)
        return hw_error_set(HW_ERR_ARGUMENT, "a source needs either points and amplitudes, or boxes.");
    HW_TRY(hwi_stencil_find_output(stencil, output, &source->output));
    HW_TRY(hwi_stencil_check_reads(stencil, (hw_field *[]){output, desc->scale}, 2));
    const hwi_stage *stage = stencil->stages[stencil->stage_count - 1];
    for (int i = 0; desc->scale && i < stage->kernel.outputs; i++)
        if (stage->desc.outputs[i] == desc->scale)
            return hw_error_set(HW_ERR_ARGUMENT, "the stage writes field '%s', so that cannot scale its source.",
                                desc->scale->name);
    HW_TRY(hwi_stencil_check_reduction(stencil, desc->reduction));
    HW_TRY(hwi_stencil_reserve_reductions(stencil, 1));
    return desc->points ? hwi_points_read(&stencil->grid->partition, desc->points, &source->weights) : HW_OK;
}

hw_status hw_stencil_add_source(hw_stencil *stencil, hw_field *output, const hw_source *given)
{
    hwi_source *source = calloc(1, sizeof *source);
    if (!source) return hw_error_agree(stencil->grid->comm, hwi_out_of_memory("a source"));
    const hw_status status = hw_error_agree(stencil->grid->comm, read_source(stencil, output, given, source));
    if (status != HW_OK) {
        hwi_sources_destroy(source);
        return status;
    }
    hwi_stage *stage = stencil->stages[stencil->stage_count - 1];
    if (source->desc.scale) source->scale = hwi_stage_add_read(stencil, stage, source->desc.scale, (hw_index[3]){0});
    hwi_stencil_add_reduction(stencil, source->desc.reduction);
    hwi_source **end = &stage->sources;
    while (*end) end = &(*end)->next;
    *end = source;
    stencil->epoch = -1;
    return HW_OK;
}

void hwi_sources_destroy(hwi_source *list)
{
    for (hwi_source *next; list; list = next) {
        next = list->next;
        hwi_source_boxes_release(&list->boxes);
        hwi_cell_index_release(&list->index);
        free(list->weights.entries);
        free(list->amplitudes);
        free(list);
    }
}

static hw_status prepare_points(const hw_stencil *stencil, hwi_source *source)
{
    const hw_grid *grid = stencil->grid;
    free(source->amplitudes);
    source->amplitudes = calloc((size_t)(stencil->tuning.depth * source->weights.point_count + 1), sizeof(double));
    if (!source->amplitudes) return hwi_out_of_memory("a source");
    hwi_cell_index_release(&source->index);
    const hw_box computed = hwi_widen_block(&grid->partition, grid->owned, stencil->fields[0].field->ghosts);
    return hwi_cell_index_build(&grid->partition, &source->weights, computed, &source->index);
}

hw_status hwi_sources_prepare(const hw_stencil *stencil, hwi_source *list)
{
    for (; list; list = list->next)
        HW_TRY(list->desc.boxes ? hwi_source_boxes_reserve(&list->boxes, stencil->tuning.depth)
                                : prepare_points(stencil, list));
    return HW_OK;
}

/* `stored` gets how many doubles the round's boxes take so far. */
static hw_status evaluate_step(const hw_stencil *stencil, hw_index step, hw_index round_step, hw_index *stored)
{
    *stored = 0;
    if (hw_box_cells(stencil->grid->owned) == 0) return HW_OK;
    for (int i = 0; i < stencil->stage_count; i++)
        for (hwi_source *source = stencil->stages[i]->sources; source; source = source->next) {
            const hw_source *desc = &source->desc;
            const hw_box region = stencil->shapes[round_step * stencil->stage_count + i].region;
            hw_source_boxes *boxes = &source->boxes;
            if (desc->boxes)
                HW_TRY(
                    hwi_source_boxes_evaluate(boxes, desc, stencil->grid->partition.cells, region, step, round_step));
            else
                HW_TRY(desc->amplitudes(desc->context, step,
                                        source->amplitudes + round_step * source->weights.point_count));
            *stored += boxes->value_count + boxes->box_count * (hw_index)(sizeof *boxes->boxes / sizeof(double));
        }
    return HW_OK;
}

hw_status hwi_stencil_evaluate_sources(hw_stencil *stencil, hw_index first, hw_index *steps)
{
    const hw_grid *grid = stencil->grid;
    bool any = false;
    for (int i = 0; i < stencil->stage_count; i++) any |= stencil->stages[i]->sources != NULL;
    if (!any) return HW_OK;
    const hw_index budget = hwi_max(LEAST_BUDGET, hw_box_cells(grid->owned) / 2);
    hw_status status = HW_OK;
    hw_index ready = 0, stored = 0;
    while (ready < *steps && stored < budget &&
           (status = evaluate_step(stencil, first + ready, ready, &stored)) == HW_OK)
        ready++;
    MPI_Allreduce(&ready, steps, 1, MPI_INT64_T, MPI_MIN, grid->comm);
    return *steps > 0 ? HW_OK : hw_error_agree(grid->comm, ready == 0 ? status : HW_OK);
}

/* Where a source's values go in one level. */
typedef struct {
    const hw_stencil *stencil;
    const hwi_operand *output, *scale;
    double factor;
    hwi_accumulator *reduced;
} destination;

/* A value of 0 leaves the cell alone, even one of -0, so it does not matter how far a box reaches.
 * `scale_bytes` is the size of the scale's cells, or 0 without one. */
HW_INLINE void add_typed(const destination *to, bool single, hw_index scale_bytes, hw_index start, const double *values,
                         hw_index count)
{
    float *floats = (float *)to->output->cells;
    double *doubles = (double *)to->output->cells;
    const char *scale = scale_bytes ? to->scale->cells : NULL;
    const double factor = to->factor;
#pragma omp simd
    for (hw_index i = 0; i < count; i++) {
        const hw_index at = start + i;
        double gain = factor * values[i];
        if (scale_bytes) gain *= hwi_load_real(scale, scale_bytes == sizeof(float), at);
        if (single) {
            const float old = floats[at];
            floats[at] = values[i] == 0 ? old : (float)(old + gain);
        } else {
            const double old = doubles[at];
            doubles[at] = values[i] == 0 ? old : old + gain;
        }
    }
}

HW_INLINE void add_values(const destination *to, bool single, hw_index start, const double *values, hw_index count)
{
    if (!to->scale)
        add_typed(to, single, 0, start, values, count);
    else if (hwi_operand_is_single(to->scale))
        add_typed(to, single, sizeof(float), start, values, count);
    else
        add_typed(to, single, sizeof(double), start, values, count);
}

static void reduce_values(const destination *to, const double *values, hw_index count)
{
    for (hw_index done = 0, part; done < count; done += part) {
        part = count - done;
        double *gains = hwi_accumulator_extend(to->reduced, &part);
        hw_index kept = 0;
        for (hw_index i = 0; i < part; i++) {
            gains[kept] = to->factor * values[done + i];
            kept += values[done + i] != 0;
        }
        to->reduced->waiting -= part - kept;
    }
}

/* `count` values along x, from the cell `at`. */
static void add_row(const destination *to, const hw_index at[3], const double *values, hw_index count)
{
    const hw_index start = hwi_cell_offset(to->stencil, at);
    if (hwi_operand_is_single(to->output))
        add_values(to, true, start, values, count);
    else
        add_values(to, false, start, values, count);
    if (!to->reduced) return;
    const hw_box row = {{at[0], at[1], at[2]}, {at[0] + count, at[1] + 1, at[2] + 1}};
    const hw_box owned = hwi_box_intersect(row, to->stencil->grid->owned);
    if (hw_box_cells(owned) > 0) reduce_values(to, values + (owned.lo[0] - at[0]), hwi_box_width(&owned, 0));
}

static void add_points(const destination *to, const hwi_source *source, hw_index round_step, const hw_box *box)
{
    const double *amplitudes = source->amplitudes + round_step * source->weights.point_count;
    hw_index count;
    const hwi_indexed_cell *cells = hwi_cell_index_find(&source->index, box, &count);
    for (hw_index i = 0; i < count; i++) {
        const hw_point_weight *entry = &source->weights.entries[cells[i].entry];
        if (hwi_box_has_cell(box, cells[i].at))
            add_row(to, cells[i].at, &(double){entry->weight * amplitudes[entry->point]}, 1);
    }
}

static void add_box(const destination *to, const hw_box *given, const double *values, const hw_box *box)
{
    const hw_box part = hwi_box_intersect(*given, *box);
    if (hw_box_cells(part) == 0) return;
    for (hw_index z = part.lo[2]; z < part.hi[2]; z++)
        for (hw_index y = part.lo[1]; y < part.hi[1]; y++) {
            const hw_index row = (z - given->lo[2]) * hwi_box_width(given, 1) + y - given->lo[1];
            add_row(to, (hw_index[3]){part.lo[0], y, z},
                    values + row * hwi_box_width(given, 0) + (part.lo[0] - given->lo[0]), hwi_box_width(&part, 0));
        }
}

static void add_boxes(const destination *to, const hw_source_boxes *boxes, hw_index round_step, const hw_box *box)
{
    const hw_index end = boxes->starts[round_step + 1];
    for (hw_index group = boxes->starts[round_step]; group < end; group += HWI_BOX_GROUP) {
        if (hw_box_cells(hwi_box_intersect(boxes->boxes[group].group, *box)) == 0) continue;
        for (hw_index i = group; i < hwi_min(group + HWI_BOX_GROUP, end); i++)
            add_box(to, &boxes->boxes[i].box, boxes->values + boxes->boxes[i].start, box);
    }
}

void hwi_sources_apply(const hwi_worker *worker, const hw_box *box)
{
    const hwi_level *level = worker->level;
    for (const hwi_source *source = level->stage->sources; source; source = source->next) {
        const hw_source *desc = &source->desc;
        const destination to = {worker->stencil, &level->outputs[source->output],
                                desc->scale ? &level->reads[source->scale] : NULL, desc->factor ? *desc->factor : 1,
                                desc->reduction ? hwi_reduction_open(desc->reduction, worker->thread, level->round_step)
                                                : NULL};
        if (desc->boxes)
            add_boxes(&to, &source->boxes, level->round_step, box);
        else
            add_points(&to, source, level->round_step, box);
    }
}
