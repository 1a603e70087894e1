/* Holding a kernel to its stage's radius and shape, beyond which its results would depend on the tiling.
 * halowave/kernel_facts.h says how the compiler's proofs get here. */
#include "stencil/stencil.h"

#include <inttypes.h>
#include <math.h>

static hwk_reach stage_limit(const hw_stage *desc, int dimensions)
{
    hwk_reach limit = {.diagonal = desc->shape == HW_BOX};
    for (int axis = 0; axis < dimensions; axis++) limit.radius[axis] = desc->radius;
    return limit;
}

static bool proved_within(const char *const may[HWK_FACTS], const hwk_reach *limit)
{
    return !may[HWK_MAY_STRAY] && !may[hwi_min(HWK_MAY_EXCEED + limit->radius[0], HWK_FACTS - 1)] &&
           (limit->radius[1] || !may[HWK_MAY_READ_Y]) && (limit->radius[2] || !may[HWK_MAY_READ_Z]) &&
           (limit->diagonal || !may[HWK_MAY_READ_DIAGONAL]);
}

void hwi_stage_inspect(hwi_stage *stage, int dimensions)
{
    const hwk_inspection *inspection = stage->kernel.inspection;
    if (!inspection) return;
    stage->limit = stage_limit(&stage->desc, dimensions);
    stage->uses_old = inspection->may[HWK_MAY_USE_OLD] != NULL;
    stage->checking = hwi_checking_for(inspection->may, proved_within(inspection->may, &stage->limit));
}

static hw_status judge(const hwi_stage *stage, int dimensions, const hwk_reach *reach)
{
    for (int axis = 0; axis < 3; axis++) {
        const char name = "xyz"[axis];
        if (axis >= dimensions && reach->radius[axis] > 0)
            return hw_error_set(HW_ERR_ARGUMENT, "reads along %c, which a %dD grid lacks", name, dimensions);
        if (reach->radius[axis] > stage->desc.radius)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "reads %" PRId64 " cells away along %c, but the stage's radius is %" PRId64,
                                reach->radius[axis], name, stage->desc.radius);
    }
    if (reach->diagonal && stage->desc.shape == HW_STAR)
        return hw_error_set(HW_ERR_ARGUMENT, "reads a diagonal neighbour, so the stage's shape must be HW_BOX");
    if (reach->stray_input)
        return hw_error_set(HW_ERR_ARGUMENT, "reads a field beyond its %d inputs", (int)stage->kernel.inputs);
    if (reach->stray_output)
        return hw_error_set(HW_ERR_ARGUMENT, "writes a field beyond its %d outputs", (int)stage->kernel.outputs);
    return HW_OK;
}

hw_status hwi_stencil_check_steps(const hw_stencil *stencil, hw_index first, hw_index steps)
{
    for (int number = 0; number < stencil->stage_count; number++) {
        const hwi_stage *stage = &stencil->stages[number];
        if (stage->checking != HWI_CHECK_STEPS) continue;
        hwk_guard guard = {.limit = stage->limit};
        hw_tile tile = {.params = stage->desc.params, .guard = &guard};
        for (tile.step = first; tile.step < first + steps; tile.step++) {
            const hwk_reach reach = stage->kernel.inspection->trial(&tile);
            if (judge(stage, stencil->grid->partition.dimensions, &reach) != HW_OK)
                return hw_error_set(HW_ERR_ARGUMENT, "in step %" PRId64 ", the kernel of stage %d %s.", tile.step,
                                    number, hw_error_message());
        }
    }
    return HW_OK;
}

/* The tile that starts at cell number `cell` of `tile`. */
static hw_tile tile_from(const hwi_level *level, hw_tile tile, hw_index cell)
{
    hw_index offset = 0;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index width = hwi_box_width(&tile.box, axis);
        tile.box.lo[axis] += cell % width;
        offset += cell % width * tile.stride[axis] * level->layout->cell_bytes;
        cell /= width;
    }
    for (int i = 0; i < level->stage->kernel.inputs; i++) tile.in[i] = (const char *)tile.in[i] + offset;
    for (int i = 0; i < level->stage->kernel.outputs; i++) tile.out[i] = (char *)tile.out[i] + offset;
    return tile;
}

/* A tile's inputs outlive it, so its points can be tried again one by one. */
static void find_violation(hw_stencil *stencil, const hwi_level *level, const hw_tile *tile)
{
    const hwi_stage *stage = level->stage;
    for (hw_index cell = 0; cell < hw_box_cells(tile->box); cell++) {
        const hw_tile point = tile_from(level, *tile, cell);
        const hwk_reach reach = stage->kernel.inspection->trial(&point);
        stencil->violation = (hwi_violation){level, {point.box.lo[0], point.box.lo[1], point.box.lo[2]}, reach};
        if (judge(stage, stencil->grid->partition.dimensions, &reach) != HW_OK) return;
    }
}

void hwi_stencil_compute_checked(hw_stencil *stencil, const hwi_level *level, hw_tile tile)
{
    hwk_guard guard = {.limit = level->stage->limit};
    tile.guard = &guard;
    for (int64_t stray = level->stage->kernel.inputs; stray < HW_MAX_FIELDS; stray++) tile.in[stray] = tile.out[0];
    level->stage->function(&tile);
    if (!guard.exceeded) return;
        /* Later levels may only have been led astray by an earlier one. */
#pragma omp critical(hwi_violation)
    if (!stencil->violation.level || level < stencil->violation.level) find_violation(stencil, level, &tile);
}

static hw_status describe_violation(const hw_stencil *stencil)
{
    const hwi_violation *found = &stencil->violation;
    if (!found->level) return HW_OK;
    if (judge(found->level->stage, stencil->grid->partition.dimensions, &found->reach) == HW_OK)
        hw_error_set(HW_ERR_ARGUMENT, "reads other cells each time that it is called");
    return hw_error_set(HW_ERR_ARGUMENT,
                        "in step %" PRId64 " at cell (%" PRId64 ", %" PRId64 ", %" PRId64
                        "), the kernel of stage %d %s.",
                        found->level->step, found->cell[0], found->cell[1], found->cell[2],
                        (int)(found->level->stage - stencil->stages), hw_error_message());
}

static double not_a_number(void *context, const hw_index cell[3])
{
    (void)context, (void)cell;
    return NAN;
}

hw_status hwi_stencil_check_round(hw_stencil *stencil)
{
    const hw_status status = hw_error_agree(stencil->grid->comm, describe_violation(stencil));
    stencil->violation.level = NULL;
    for (int i = 0; status != HW_OK && i < stencil->member_count; i++)
        if (stencil->members[i].written) hw_field_fill(stencil->members[i].field, not_a_number, NULL);
    return status;
}
