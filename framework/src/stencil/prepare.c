/* What follows from a stencil's stages taken together, and everything that it allocates. */
#include "core/memory.h"
#include "stencil/source.h"
#include "stencil/stencil.h"
#include "stencil/visitor.h"

#include <stdlib.h>

static hw_status check_stored_walls(const hw_stencil *stencil)
{
    for (const hwi_field_use *use = stencil->fields; use < stencil->fields + stencil->field_count; use++) {
        const hw_field *field = use->field;
        if (!hwi_walls_any_stored(&field->walls)) continue;
        if (use->changes)
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' has a stored wall, so no stage may write it.",
                                field->name);
        if (field->declared < use->radius)
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' has a stored wall, so create it with %d ghost cells.",
                                field->name, (int)use->radius);
    }
    return HW_OK;
}

static bool is_beyond_point(const hwi_stage_read *read)
{
    return read->radius[0] || read->radius[1] || read->radius[2];
}

static void plan_reads(const hw_stencil *stencil, hwi_stage *stage)
{
    for (hwi_stage_read *read = stage->reads; read < stage->reads + stage->read_count; read++) {
        const hwi_field_use *use = &stencil->fields[read->field];
        read->walls = use->changes && is_beyond_point(read) ? &use->field->walls : NULL;
        for (int axis = 0; read->walls && axis < 3; axis++)
            stage->radius[axis] = hwi_max(stage->radius[axis], read->radius[axis]);
    }
}

static hw_box find_inner(const hwi_partition *partition, const hwi_stage *stage)
{
    /* The cells past a periodic edge are a few of each row, which are slow to compute apart. */
    const bool unwrapped = stage->kernel.flags & HWI_KERNEL_IGNORES_POSITION && !stage->visitors;
    hw_box inner = hwi_partition_domain(partition);
    for (int axis = 0; axis < 3; axis++) {
        /* Wall flows are taken in the cells beside a wall, even of a field that does not change. */
        hw_index edge = hwi_max(stage->radius[axis], stage->wall_flows && axis < partition->dimensions);
        if (partition->periodic[axis]) edge = unwrapped ? -partition->cells[axis] : 0;
        inner.lo[axis] += edge;
        inner.hi[axis] -= edge;
    }
    return inner;
}

/* An output goes to the field's spare array where writing it in place could destroy values that are still to be read.
 */
static void plan_outputs(hw_stencil *stencil, hwi_stage *stage)
{
    stage->in_place = false;
    stage->kernel_only =
        stage->checking != HWI_CHECK_POINTS && !stage->sources && !stage->visitors && !stage->recordings;
    hw_index unstored = 0;
    for (int i = 0; i < stage->kernel.outputs; i++) {
        hwi_stage_output *output = &stage->outputs[i];
        bool read = stage->uses_old, beyond_point = false;
        for (int place = 0; place < stage->read_count; place++) {
            if (stage->reads[place].field != output->field) continue;
            read = true;
            beyond_point = is_beyond_point(&stage->reads[place]);
        }
        output->swaps = output->field >= 0 && ((read && (beyond_point || !stage->may_overwrite)) ||
                                               hwi_visitors_need_before(stage->visitors, stage->desc.outputs[i]));
        if (output->swaps) stencil->fields[output->field].swaps = true;
        stage->in_place |= read && !output->swaps;
        stage->kernel_only &= !stage->desc.reductions[i];
        unstored += output->field < 0;
    }
    stencil->scratch_count = hwi_max(stencil->scratch_count, unstored);
}

static hw_index count_operands(const hwi_stage *stage)
{
    return stage->kernel.inputs + stage->kernel.outputs + stage->read_count;
}

static hw_status allocate_levels(hw_stencil *stencil)
{
    const hw_index count = stencil->tuning.depth * stencil->stage_count;
    hw_index operands = 0, views = 0;
    for (int i = 0; i < stencil->stage_count; i++) {
        operands += count_operands(stencil->stages[i]);
        views += stencil->stages[i]->view_count;
    }
    free(stencil->levels);
    free(stencil->operands);
    free(stencil->views);
    free(stencil->shapes);
    stencil->levels = calloc((size_t)count, sizeof *stencil->levels);
    stencil->operands = calloc((size_t)(stencil->tuning.depth * operands), sizeof *stencil->operands);
    stencil->views = calloc((size_t)(stencil->tuning.depth * views + 1), sizeof *stencil->views);
    stencil->shapes = calloc((size_t)count, sizeof *stencil->shapes);
    if (!stencil->levels || !stencil->operands || !stencil->views || !stencil->shapes)
        return hwi_out_of_memory("a stencil");
    hwi_operand *next = stencil->operands;
    hw_view *next_view = stencil->views;
    for (hw_index number = 0; number < count; number++) {
        const hwi_stage *stage = stencil->stages[number % stencil->stage_count];
        hwi_operand *outputs = next + stage->kernel.inputs;
        stencil->levels[number] = (hwi_level){
            stage, next, outputs, outputs + stage->kernel.outputs, next_view, 0, number / stencil->stage_count};
        next += count_operands(stage);
        next_view += stage->view_count;
    }
    return HW_OK;
}

/* All fields get the same ghost widths, so that one offset serves them all in a kernel. */
static hw_status lay_out_fields(hw_stencil *stencil)
{
    hwi_round_halo single[HWI_MOST_FIELDS], deep[HWI_MOST_FIELDS];
    hw_field *fields[HWI_MOST_FIELDS];
    hw_index ghosts[3] = {0};
    hwi_stencil_shape_round(stencil, 1, single);
    hwi_stencil_shape_round(stencil, stencil->tuning.depth, deep);
    for (int i = 0; i < stencil->field_count; i++) {
        fields[i] = stencil->fields[i].field;
        stencil->fields[i].single = single[i];
        stencil->fields[i].deep = deep[i];
    }
    /* Not the halos' widths: a field that is written before it is read needs no exchange, but it needs the cells. */
    for (hw_index number = 0; number < stencil->level_count; number++) {
        const hwi_stage *stage = stencil->levels[number].stage;
        for (int axis = 0; axis < 3; axis++)
            for (int place = 0; place < stage->read_count; place++)
                ghosts[axis] =
                    hwi_max(ghosts[axis], stencil->shapes[number].margin[axis] + stage->reads[place].radius[axis]);
    }
    HW_TRY(hwi_fields_share_layout(fields, stencil->field_count, ghosts));
    stencil->layout = fields[0]->layout;
    return HW_OK;
}

static hw_status plan_exchange(hw_field *field, hwi_round_halo *halo)
{
    if (!halo->widths[0] && !halo->widths[1] && !halo->widths[2]) return HW_OK;
    return hwi_field_plan_exchange(field, halo->widths, halo->shape, &halo->exchange);
}

static hw_status prepare_field(const hw_stencil *stencil, hwi_field_use *use)
{
    hw_field *field = use->field;
    const hw_index depth = stencil->tuning.depth;
    if (use->swaps) HW_TRY(hwi_field_add_spare(field));
    HW_TRY(hw_memory_check(field->grid->comm, hwi_walls_growth(&field->walls, field->layout.extent, depth),
                           "the walls' values"));
    const bool reserved = hwi_walls_reserve(&field->walls, field->layout.extent, depth);
    HW_TRY(hw_error_agree(field->grid->comm, reserved ? HW_OK : hwi_out_of_memory("a boundary")));
    HW_TRY(plan_exchange(field, &use->single));
    return plan_exchange(field, &use->deep);
}

/* An array of scratch has the fields' strides, and room for the largest tile at any alignment. Only the tile's own
 * cells are ever touched. */
static hw_status allocate_scratch(hw_stencil *stencil)
{
    if (stencil->scratch_count == 0) return HW_OK;
    const hwi_tuning single = hwi_stencil_tune_round(stencil, 1);
    hw_index cells = HWI_LINE + 1;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index width = hwi_min(hwi_max(stencil->tuning.tile[axis], single.tile[axis]),
                                       hwi_box_width(&stencil->layout.extent, axis));
        cells += hwi_max(width - 1, 0) * stencil->layout.stride[axis];
    }
    stencil->scratch_bytes = hwi_round_up(cells * (hw_index)sizeof(double), HWI_LINE);
    free(stencil->scratch);
    stencil->scratch =
        aligned_alloc(HWI_LINE, (size_t)(stencil->tuning.threads * stencil->scratch_count * stencil->scratch_bytes));
    return stencil->scratch ? HW_OK : hwi_out_of_memory("a stage's reductions");
}

static hw_status allocate_for_tiles(hw_stencil *stencil)
{
    for (int i = 0; i < stencil->stage_count; i++) HW_TRY(hwi_sources_prepare(stencil, stencil->stages[i]->sources));
    return allocate_scratch(stencil);
}

hw_status hw_stencil_prepare(hw_stencil *stencil)
{
    hw_grid *grid = stencil->grid;
    if (stencil->epoch == grid->epoch) return HW_OK;
    HW_TRY(hw_error_agree(grid->comm, hwi_stencil_check_idle(stencil)));
    HW_TRY(check_stored_walls(stencil));
    HW_TRY(hwi_stencil_check_margins(stencil));
    for (int i = 0; i < stencil->stage_count; i++) {
        plan_reads(stencil, stencil->stages[i]);
        plan_outputs(stencil, stencil->stages[i]);
        stencil->stages[i]->inner = find_inner(&grid->partition, stencil->stages[i]);
    }
    stencil->tuning = hwi_stencil_tune(stencil);
    for (int i = 0; i < stencil->stage_count; i++)
        stencil->stages[i]->strip = hwi_stage_choose_strip(stencil, stencil->stages[i]);
    HW_TRY(hw_error_agree(grid->comm, allocate_levels(stencil)));
    /* Widening holds a field twice for a moment, so all of that comes before the spare arrays. */
    HW_TRY(lay_out_fields(stencil));
    for (int i = 0; i < stencil->field_count; i++) HW_TRY(prepare_field(stencil, &stencil->fields[i]));
    HW_TRY(hw_error_agree(grid->comm, allocate_for_tiles(stencil)));
    stencil->epoch = grid->epoch;
    return HW_OK;
}

hw_index hw_stencil_depth(const hw_stencil *stencil)
{
    return hwi_max(stencil->tuning.depth, 1);
}
