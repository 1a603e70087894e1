#include "solve/multigrid.h"

#include "core/subnormals.h"

#include <inttypes.h>
#include <stdlib.h>

static void use_own_threads(hw_multigrid *self)
{
    self->caller.threads = omp_get_max_threads();
    self->caller.dynamic = omp_get_dynamic();
    omp_set_dynamic(false);
    omp_set_num_threads(self->threads);
}

static void restore_threads(const hw_multigrid *self)
{
    omp_set_num_threads(self->caller.threads);
    omp_set_dynamic(self->caller.dynamic);
}

void hwi_multigrid_enter(hw_multigrid *self)
{
    hwi_assembly_map(&self->refinement.equations);
    use_own_threads(self);
#pragma omp parallel
    {
        const uint64_t mode = self->caller.float_modes[omp_get_thread_num()] = hwi_float_mode();
#pragma omp barrier /* a new thread inherits the mode of the first, which must not have changed yet */
        hwi_float_mode_set(hwi_float_mode_flushing(mode, true));
    }
    /* LLVM's OpenMP undoes the calling thread's change at the end of a region. */
    hwi_float_mode_set(hwi_float_mode_flushing(self->caller.float_modes[0], true));
}

void hwi_multigrid_leave(hw_multigrid *self)
{
#pragma omp parallel
    hwi_float_mode_set(self->caller.float_modes[omp_get_thread_num()]);
    hwi_float_mode_set(self->caller.float_modes[0]);
    restore_threads(self);
    hwi_assembly_unmap(&self->refinement.equations);
}

static hw_status build(hw_multigrid *self)
{
    hwi_coefficients system;
    HW_TRY(hwi_multigrid_check_alike(self));
    HW_TRY(hwi_vector_create(self->grid, "solution", &self->x));
    HW_TRY(hwi_multigrid_find_coefficients(self, &system));
    HW_TRY(hwi_refinement_create(&system, &self->refinement));
    return hwi_multigrid_allocate_load(self);
}

hw_status hw_multigrid_create(hw_grid *grid, const hw_multigrid_desc *desc, hw_multigrid **solver)
{
    *solver = NULL;
    if (!grid) return hw_error_set(HW_ERR_ARGUMENT, "hw_multigrid_create needs a grid, not NULL.");
    hw_status status = HW_OK;
    hw_multigrid *self = hwi_allocate(&status, 1, sizeof *self);
    if (self) {
        self->grid = grid;
        self->threads = hw_options_threads(hw_grid_options(grid));
        status = hwi_multigrid_read(self, desc);
        self->caller.float_modes = hwi_allocate(&status, self->threads, sizeof *self->caller.float_modes);
    }
    status = hw_error_agree(hw_grid_comm(grid), status);
    if (status == HW_OK) {
        use_own_threads(self);
        status = build(self);
        restore_threads(self);
    }
    if (status == HW_OK)
        *solver = self;
    else
        hw_multigrid_destroy(self);
    return status;
}

void hw_multigrid_destroy(hw_multigrid *self)
{
    if (!self) return;
    hwi_refinement_release(&self->refinement);
    hwi_vector_destroy(&self->x);
    hwi_vector_destroy(&self->b);
    for (int axis = 0; axis < 3; axis++) {
        hwi_vector_destroy(&self->faces[axis]);
        free(self->side_faces[axis]);
    }
    for (int face = 0; face < 6; face++) free(self->sides[face].data);
    free(self->side_fluxes);
    free(self->caller.float_modes);
    free(self);
}

hw_status hwi_multigrid_run(hw_multigrid *self, hwi_solve_request *request)
{
    request->tolerance = self->desc.tolerance;
    request->tolerance_name = self->desc.tolerance_name;
    request->max_iterations = (int)self->desc.max_iterations;
    request->sides = self->sides;
    const hw_status status = hwi_refinement_solve(&self->refinement, &self->b, &self->x, request);
    for (int face = 0; face < 6; face++) request->flows[face] += self->fluxes[face];
    return status;
}

typedef struct {
    hw_solve_desc desc;
    hwi_vector b, x; /* the caller's; b may have no field */
    hw_solve_report *report;
} solve_call;

static hw_status read_call(const hw_multigrid *self, const hw_solve_desc *given, solve_call *call)
{
    hw_solve_desc *desc = &call->desc;
    if (given) HW_TRY(hwi_read_descriptor("hw_solve_desc", given, desc, sizeof *desc));
    if (desc->flags & ~HW_SOLVE_FROM_GUESS)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_solve_desc.flags = %" PRId64 " has an unknown flag.", desc->flags);
    if (desc->iterations < 0 || desc->iterations > self->desc.max_iterations)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "hw_solve_desc.iterations = %" PRId64 " is outside 0 to max_iterations, %" PRId64 ".",
                            desc->iterations, self->desc.max_iterations);
    if (!(desc->imbalance >= 0 && desc->imbalance <= 1))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_solve_desc.imbalance = %g is outside 0 to 1.", desc->imbalance);
    HW_TRY(hwi_interruption_reset(desc->interruption));
    if (call->b.field) HW_TRY(hwi_multigrid_check_field(self, call->b.field, "b"));
    return hwi_multigrid_check_unknown(self, call->x.field, "x");
}

static hw_status solve(hw_multigrid *self, const solve_call *call)
{
    const hw_solve_desc *desc = &call->desc;
    const hwi_assembly *equations = &self->refinement.equations;
    const bool singular = equations->to_walls == 0 && equations->mass == 0, guessed = desc->flags & HW_SOLVE_FROM_GUESS;
    view_copy(&self->b.view, call->b.field ? &call->b.view : NULL);
    HW_TRY(hwi_multigrid_add_load(self, desc->load, desc->context, &(hw_interval){.length = 1, .parts = 1}));
    if (singular) HW_TRY(hwi_multigrid_balance(self, desc->imbalance, call->report));

    hwi_solve_request request = {.shift = equations->mass > 0,
                                 .interruption = desc->interruption,
                                 .guess = guessed ? &call->x.view : NULL,
                                 .iterations = (int)desc->iterations};
    if (request.shift > 0) view_copy(&self->x.view, NULL);
    const hw_status status = hwi_multigrid_run(self, &request);
    call->report->iterations = request.iterations;
    call->report->residual = request.residual;
    if (status == HW_ERR_FAILED) {
        if (call->b.field) HW_TRY(hwi_require_finite(call->b.field, "b"));
        if (guessed) HW_TRY(hwi_require_finite(call->x.field, "the guess"));
        return hw_error_set(status, "the solve did not converge: %s", hw_error_message());
    }
    HW_TRY(status);
    if (singular) HW_TRY(hwi_multigrid_keep_mean(self, call->x.field));
    memcpy(call->report->flows, request.flows, sizeof request.flows);
    view_copy(&call->x.view, &self->x.view);
    return HW_OK;
}

hw_status hw_multigrid_solve(hw_multigrid *self, hw_field *b, hw_field *x, const hw_solve_desc *desc,
                             hw_solve_report *report)
{
    hw_solve_report unwanted;
    solve_call call = {.b.field = b, .x.field = x, .report = report ? report : &unwanted};
    *call.report = (hw_solve_report){0};
    HW_TRY(hw_error_agree(hw_grid_comm(self->grid), read_call(self, desc, &call)));
    if (b) hw_field_map(b, HW_READ, &call.b.view);
    hw_field_map(x, HW_READ_WRITE, &call.x.view);
    hwi_multigrid_enter(self);
    const hw_status status = solve(self, &call);
    hwi_multigrid_leave(self);
    hw_field_unmap(x);
    if (b) hw_field_unmap(b);
    return status;
}
