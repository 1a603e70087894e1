/* Holding a kernel to its stage's radius and shape, beyond which its results would depend on the tiling.
 * halowave/kernel_facts.h says how the compiler's proofs get here. */
#include "stencil/stencil.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The least radius that no read is proved to exceed. */
static hw_index proved_radius(const hwk_inspection *inspection)
{
    for (int fact = HWK_MAY_EXCEED; fact < HWK_FACTS; fact++)
        if (!inspection->may[fact]) return fact - HWK_MAY_EXCEED;
    return INT64_MAX;
}

/* A user may have copied the table, and replaced some of its functions with code that cannot work in place. */
static bool has_own_functions(const hw_kernel *kernel)
{
    hw_tile_function *const *own = kernel->inspection->functions;
    return kernel->portable == own[0] && kernel->avx2 == own[1] && kernel->avx512 == own[2];
}

void hwi_stage_inspect(hwi_stage *stage, hw_index radii[HW_MAX_FIELDS][3])
{
    const hwk_inspection *inspection = stage->kernel.inspection;
    memcpy(radii, stage->desc.radii, sizeof stage->desc.radii);
    stage->may_overwrite = stage->kernel.flags & HW_KERNEL_IN_PLACE;
    if (!inspection) return;
    const bool may_be_invalid = inspection->may[HWK_MAY_BE_INVALID];
    stage->limit.diagonal = stage->desc.shape == HW_BOX;
    bool proved = !may_be_invalid && (stage->limit.diagonal || !inspection->may[HWK_MAY_READ_DIAGONAL]);
    for (int i = 0; i < stage->kernel.inputs; i++)
        for (int axis = 0; axis < 3; axis++) {
            const hw_index most = may_be_invalid || inspection->may_shift[axis][i] ? proved_radius(inspection) : 0;
            stage->limit.radius[i][axis] = (uint32_t)radii[i][axis];
            proved &= most <= radii[i][axis];
            radii[i][axis] = hwi_min(radii[i][axis], most);
        }
    stage->uses_old = inspection->may[HWK_MAY_USE_OLD] != NULL;
    stage->checking = hwi_checking_for(inspection->may, proved);
    /* A tile that breaks its limit is computed again to find the point, so its inputs must outlive it. */
    stage->may_overwrite =
        (stage->may_overwrite || has_own_functions(&stage->kernel)) && stage->checking != HWI_CHECK_POINTS;
}

static hw_status describe_excess(const hwi_stage *stage, int dimensions, uint64_t excess)
{
    const int axis = (int)(excess % 4), input = (int)(excess / 4 % HW_MAX_FIELDS);
    const hw_index distance = (hw_index)(excess / 4 / HW_MAX_FIELDS);
    const char name = "xyz"[axis];
    if (axis >= dimensions)
        return hw_error_set(HW_ERR_ARGUMENT, "reads along %c, which a %dD grid lacks", name, dimensions);
    if (stage->desc.flags & HW_STAGE_RADII)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "reads input %d at a distance of %" PRId64
                            " along %c, but the stage's radii[%d][%d] is %" PRId64,
                            input, distance, name, input, axis, stage->desc.radii[input][axis]);
    return hw_error_set(HW_ERR_ARGUMENT, "reads %" PRId64 " cells away along %c, but the stage's radius is %" PRId64,
                        distance, name, stage->desc.radius);
}

static hw_status check_reach(const hwi_stage *stage, int dimensions, const hwk_reach *reach)
{
    if (reach->invalid_input)
        return hw_error_set(HW_ERR_ARGUMENT, "reads a field beyond its %d inputs", (int)stage->kernel.inputs);
    if (reach->excess) return describe_excess(stage, dimensions, reach->excess);
    if (reach->diagonal && stage->desc.shape == HW_STAR)
        return hw_error_set(HW_ERR_ARGUMENT, "reads a diagonal neighbour, so the stage's shape must be HW_BOX");
    if (reach->invalid_output)
        return hw_error_set(HW_ERR_ARGUMENT, "writes a field beyond its %d outputs", (int)stage->kernel.outputs);
    return HW_OK;
}

hw_status hwi_stencil_check_steps(const hw_stencil *stencil, hw_index first, hw_index steps)
{
    for (int number = 0; number < stencil->stage_count; number++) {
        const hwi_stage *stage = stencil->stages[number];
        if (stage->checking != HWI_CHECK_STEPS) continue;
        hwk_guard guard = {.limit = &stage->limit};
        hw_tile tile = {.params = stage->desc.params, .guard = &guard};
        for (tile.step = first; tile.step < first + steps; tile.step++) {
            const hwk_reach reach = stage->kernel.inspection->check_point(&tile);
            if (check_reach(stage, stencil->grid->partition.dimensions, &reach) != HW_OK)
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
        offset += cell % width * tile.stride[axis];
        cell /= width;
    }
    for (int i = 0; i < level->stage->kernel.inputs; i++)
        tile.in[i] = (const char *)tile.in[i] + offset * level->inputs[i].cell_bytes;
    for (int i = 0; i < level->stage->kernel.outputs; i++)
        tile.out[i] = (char *)tile.out[i] + offset * level->outputs[i].cell_bytes;
    return tile;
}

/* A tile's inputs outlive it, so its points can be tried again one by one. */
static void find_violation(hw_stencil *stencil, const hwi_level *level, const hw_tile *tile)
{
    const hwi_stage *stage = level->stage;
    for (hw_index cell = 0; cell < hw_box_cells(tile->box); cell++) {
        const hw_tile point = tile_from(level, *tile, cell);
        const hwk_reach reach = stage->kernel.inspection->check_point(&point);
        stencil->violation = (hwi_violation){level, {point.box.lo[0], point.box.lo[1], point.box.lo[2]}, reach};
        if (check_reach(stage, stencil->grid->partition.dimensions, &reach) != HW_OK) return;
    }
}

/* A later violation may only be the effect of an earlier one, so the earliest is kept. */
static void note_violation(hw_stencil *stencil, const hwi_level *level, const hw_tile *tile)
{
#pragma omp critical(hwi_violation)
    if (!stencil->violation.level || level < stencil->violation.level) find_violation(stencil, level, tile);
}

void hwi_worker_compute_checked(hwi_worker *worker)
{
    const hwi_stage *stage = worker->level->stage;
    hwk_guard guard = {.limit = &stage->limit};
    worker->tile.guard = &guard;
    stage->function(&worker->tile);
    if (guard.exceeded) note_violation(worker->stencil, worker->level, &worker->tile);
    worker->tile.guard = NULL;
}

static hw_status describe_violation(const hw_stencil *stencil)
{
    const hwi_violation *found = &stencil->violation;
    if (!found->level) return HW_OK;
    if (check_reach(found->level->stage, stencil->grid->partition.dimensions, &found->reach) == HW_OK)
        hw_error_set(HW_ERR_ARGUMENT, "reads other cells each time that it is called");
    return hw_error_set(HW_ERR_ARGUMENT,
                        "in step %" PRId64 " at cell (%" PRId64 ", %" PRId64 ", %" PRId64
                        "), the kernel of stage %d %s.",
                        found->level->step, found->cell[0], found->cell[1], found->cell[2], found->level->stage->number,
                        hw_error_message());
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
    for (int i = 0; status != HW_OK && i < stencil->field_count; i++)
        if (stencil->fields[i].changes) hw_field_fill(stencil->fields[i].field, not_a_number, NULL);
    return status;
}
