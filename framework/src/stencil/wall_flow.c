#include "stencil/wall_flow.h"

#include "stencil/reduction.h"

#include <inttypes.h>
#include <stdlib.h>

struct hwi_wall_flow {
    hwi_wall_flow *next;
    hw_wall_flow desc;
    hw_box cells;       /* this rank's, beside the wall */
    int field, weights; /* places in the stage's reads */
};

static hw_status read_flow(hw_stencil *stencil, const hw_wall_flow *given, hw_wall_flow *desc)
{
    const hwi_partition *partition = &stencil->grid->partition;
    HW_TRY(hwi_read_descriptor("hw_wall_flow", given, desc, sizeof *desc));
    if (!desc->field || !desc->reduction)
        return hw_error_set(HW_ERR_ARGUMENT, "a wall flow needs a field and a reduction.");
    if (desc->face < 0 || desc->face >= 2 * partition->dimensions)
        return hw_error_set(HW_ERR_ARGUMENT, "a %dD grid has no face %" PRId64 ".", partition->dimensions, desc->face);
    if (partition->periodic[desc->face / 2])
        return hw_error_set(HW_ERR_ARGUMENT, "the grid is periodic along %c, so it has no wall there.",
                            "xyz"[desc->face / 2]);
    HW_TRY(hwi_stencil_check_reads(stencil, (hw_field *[]){desc->field, desc->weights}, 2));
    HW_TRY(hwi_stencil_check_reduction(stencil, desc->reduction));
    return hwi_stencil_reserve_reductions(stencil, 1);
}

static void append_flow(hw_stencil *stencil, hwi_wall_flow *flow)
{
    const hw_grid *grid = stencil->grid;
    const hw_wall_flow *desc = &flow->desc;
    const int normal = (int)desc->face / 2, high = (int)desc->face % 2;
    hw_box wall = hwi_partition_domain(&grid->partition);
    wall.lo[normal] = high ? wall.hi[normal] - 1 : 0;
    wall.hi[normal] = wall.lo[normal] + 1;
    flow->cells = hwi_box_intersect(desc->cells ? hwi_box_intersect(wall, *desc->cells) : wall, grid->owned);

    hwi_stage *stage = stencil->stages[stencil->stage_count - 1];
    hw_index radius[3] = {0};
    radius[normal] = 1;
    flow->field = hwi_stage_add_read(stencil, stage, desc->field, radius);
    radius[normal] = high;
    if (desc->weights) flow->weights = hwi_stage_add_read(stencil, stage, desc->weights, radius);
    hwi_stencil_add_reduction(stencil, desc->reduction);
    flow->next = stage->wall_flows;
    stage->wall_flows = flow;
    stencil->epoch = -1;
}

hw_status hw_stencil_add_wall_flow(hw_stencil *stencil, const hw_wall_flow *given)
{
    hwi_wall_flow *flow = calloc(1, sizeof *flow);
    if (!flow) return hw_error_agree(stencil->grid->comm, hwi_out_of_memory("a wall flow"));
    const hw_status status = hw_error_agree(stencil->grid->comm, read_flow(stencil, given, &flow->desc));
    if (status == HW_OK)
        append_flow(stencil, flow);
    else
        free(flow);
    return status;
}

void hwi_wall_flows_destroy(hwi_wall_flow *list)
{
    for (hwi_wall_flow *next; list; list = next) {
        next = list->next;
        free(list);
    }
}

/* A line of cells beside a wall. */
typedef struct {
    const hwi_operand *field, *weights;
    hw_index start, count, stride, outward; /* in cells */
    double factor;
} wall_line;

HW_INLINE void write_flows(const wall_line *line, hw_index stride, bool single, double *restrict flows)
{
    const char *cells = line->field->cells;
    const hw_index start = line->start, ghosts = start + line->outward;
    const double factor = line->factor;
    for (hw_index i = 0; i < line->count; i++)
        flows[i] = factor * (hwi_load_real(cells, single, ghosts + i * stride) -
                             hwi_load_real(cells, single, start + i * stride));
    if (!line->weights) return;
    const hw_index faces = hwi_max(start, ghosts);
    for (hw_index i = 0; i < line->count; i++)
        flows[i] *= hwi_load_real(line->weights->cells, hwi_operand_is_single(line->weights), faces + i * stride);
}

static inline void take_line(wall_line line, hwi_accumulator *into)
{
    for (hw_index left = line.count; left > 0; left -= line.count, line.start += line.count * line.stride) {
        line.count = left;
        double *flows = hwi_accumulator_extend(into, &line.count);
        if (hwi_operand_is_single(line.field))
            write_flows(&line, line.stride, true, flows);
        else if (line.stride == 1)
            write_flows(&line, 1, false, flows);
        else
            write_flows(&line, line.stride, false, flows);
    }
}

static void take_flow(const hwi_worker *worker, const hwi_wall_flow *flow, const hw_box *box)
{
    const hw_box cells = hwi_box_intersect(*box, flow->cells);
    if (hw_box_cells(cells) == 0) return;
    const hw_wall_flow *desc = &flow->desc;
    const hw_index *stride = worker->tile.stride;
    const int normal = (int)desc->face / 2, along = normal == 0 ? 1 : 0, across = normal == 2 ? 1 : 2;
    wall_line line = {.field = &worker->level->reads[flow->field],
                      .weights = desc->weights ? &worker->level->reads[flow->weights] : NULL,
                      .start = hwi_cell_offset(worker->stencil, cells.lo),
                      .count = hwi_box_width(&cells, along),
                      .stride = stride[along],
                      .outward = desc->face % 2 ? stride[normal] : -stride[normal],
                      .factor = desc->factor ? *desc->factor : 1};
    hwi_accumulator *into = hwi_reduction_open(desc->reduction, worker->thread, worker->level->round_step);
    for (hw_index left = hwi_box_width(&cells, across); left > 0; left--, line.start += stride[across])
        take_line(line, into);
}

void hwi_wall_flows_take(const hwi_worker *worker, const hw_box *box)
{
    for (const hwi_wall_flow *flow = worker->level->stage->wall_flows; flow; flow = flow->next) {
        const int64_t normal = flow->desc.face / 2;
        if (box->lo[normal] < flow->cells.hi[normal] && box->hi[normal] > flow->cells.lo[normal])
            take_flow(worker, flow, box);
    }
}
