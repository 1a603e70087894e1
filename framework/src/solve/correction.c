/* hw_multigrid_correct. */
#include "solve/multigrid.h"

typedef struct {
    hw_multigrid *solver;
    hw_correction_desc desc;
    hwi_vector b, x; /* the caller's */
    hw_solve_report *report;
} correction;

static hw_status read_call(const hw_correction_desc *given, correction *call)
{
    hw_correction_desc *desc = &call->desc;
    HW_TRY(hwi_read_descriptor("hw_correction_desc", given, desc, sizeof *desc));
    if (!(desc->shift >= 0 && isfinite(desc->shift)))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_correction_desc.shift = %g must be finite and at least 0.",
                            desc->shift);
    if (!(desc->reduction > 0 && desc->reduction < 1))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_correction_desc.reduction = %g must be between 0 and 1.",
                            desc->reduction);
    HW_TRY(hwi_interruption_reset(desc->interruption));
    HW_TRY(hwi_multigrid_check_field(call->solver, call->b.field, "b"));
    return hwi_multigrid_check_unknown(call->solver, call->x.field, "x");
}

static hw_status solve_roughly(const correction *call, const hw_view *b)
{
    hwi_refinement *levels = &call->solver->refinement;
    const hw_correction_desc *desc = &call->desc;
    const bool may_sweep = desc->shift > 0 && !levels->method.direct;
    const double contraction = may_sweep ? 1 / (1 + desc->shift / hwi_assembly_stiffness(&levels->equations)) : 1;
    hwi_cg_goal goal = {.reduction = desc->reduction,
                        .budget = (int)call->solver->desc.max_iterations,
                        .interruption = desc->interruption};
    HW_TRY(hwi_cg_correct(&levels->method, b, &call->x.view, contraction, &goal));
    call->report->iterations = goal.iterations;
    call->report->residual = goal.error;
    if (isfinite(goal.norm)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "b, field '%s', is infinite or NaN in some cell.",
                        hw_field_name(call->b.field));
}

/* A part that is nearly singular has its net input taken up by a constant, which conjugate gradients leave out. */
static bool is_nearly_singular(const hwi_cg *method, int piece)
{
    const double row_sum = hwi_parts_row_sum(method->parts, piece);
    return row_sum > 0 && row_sum <= method->negligible;
}

static void take_out_constants(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const hw_multigrid *self = context;
    const hwi_parts *parts = &self->refinement.equations.parts;
    double *b = span_in(&self->b.view, cells), constants[SPAN_CELLS], row_sums[SPAN_CELLS];
    hwi_parts_spread(parts, cells, parts->shares, constants);
    hwi_matrix_row_sums(parts->matrix, cells, row_sums);
    for (int i = 0; i < cells->count; i++) b[i] -= constants[i] * row_sums[i];
}

static void give_losses(const void *context, const span *cells, hwi_part_terms *terms)
{
    const correction *call = context;
    const double *x = span_in(&call->x.view, cells);
    hwi_matrix_row_sums(&call->solver->refinement.equations.matrix, cells, terms->sizes[0]);
    for (int i = 0; i < cells->count; i++) terms->sizes[0][i] *= x[i];
}

/* The parts' sums are those of the inputs. */
static hw_status solve_nearly_singular(const correction *call)
{
    hw_multigrid *self = call->solver;
    const hwi_cg *method = &self->refinement.method;
    const hwi_parts *parts = method->parts;
    int any = false;
    for (int piece = 0; piece < parts->pieces; piece++) {
        const bool is_one = is_nearly_singular(method, piece);
        parts->shares[piece] = is_one ? parts->sums[piece].net.high / hwi_parts_row_sum(parts, piece) : 0;
        any |= is_one;
    }
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, hw_grid_comm(self->grid));
    if (!any) return solve_roughly(call, &self->b.view);
    spans_each(self->b.view.owned, take_out_constants, self);
    HW_TRY(solve_roughly(call, &self->b.view));
    hwi_parts_total(parts, &(hwi_part_summation){give_losses, call, .sizes = 1});
    for (int piece = 0; piece < parts->pieces; piece++) {
        const double found = parts->sums[piece].sizes[0] / hwi_parts_row_sum(parts, piece);
        parts->amounts[piece] = is_nearly_singular(method, piece) ? parts->shares[piece] - found : 0;
    }
    hwi_parts_add_amounts(parts, &call->x.view);
    return HW_OK;
}

static hw_status correct(const correction *call)
{
    hw_multigrid *self = call->solver;
    const hwi_assembly *equations = &self->refinement.equations;
    const hwi_parts *parts = &equations->parts;
    hwi_refinement_shift(&self->refinement, call->desc.shift);
    if (!self->refinement.method.singular) return solve_roughly(call, &call->b.view);
    view_copy(&self->b.view, &call->b.view);
    hwi_total_inputs(parts, &self->b.view, NULL);
    const bool is_loaded = hwi_floating_shares(parts) > 0;
    if (is_loaded) {
        hwi_report_worst_part(parts, call->report);
        hwi_trim_all_inputs(parts, &self->b.view);
    }
    HW_TRY(solve_nearly_singular(call));
    if (is_loaded) hwi_match_means(equations, NULL, &call->x.view);
    return HW_OK;
}

hw_status hw_multigrid_correct(hw_multigrid *self, hw_field *b, hw_field *x, const hw_correction_desc *desc,
                               hw_solve_report *report)
{
    hw_solve_report unwanted;
    correction call = {self, .b.field = b, .x.field = x, .report = report ? report : &unwanted};
    *call.report = (hw_solve_report){0};
    HW_TRY(hw_error_agree(hw_grid_comm(self->grid), read_call(desc, &call)));
    hw_field_map(b, HW_READ, &call.b.view);
    hw_field_map(x, HW_WRITE, &call.x.view);
    hwi_multigrid_enter(self, false);
    const hw_status status = correct(&call);
    if (status == HW_OK && call.desc.shift == 0)
        hwi_report_loaded_cell(&self->refinement.equations.parts, &call.b.view, call.report);
    hwi_multigrid_leave(self);
    hw_field_unmap(x);
    hw_field_unmap(b);
    return status;
}
