#include "solve/cg_iteration.h"

hw_status hwi_cg_create(const hwi_parts *parts, const double spacing[3], bool algebraic, hwi_cg *self)
{
    const hwi_matrix *matrix = self->matrix = parts->matrix;
    self->parts = parts;
    const hw_index *cells = matrix->shape.cells;
    if (matrix->shape.dimensions == 1)
        HW_TRY(hwi_tridiagonal_create(matrix, &self->direct));
    else if (algebraic || cells[0] * cells[1] * cells[2] <= HWI_DENSE_NODES)
        HW_TRY(hwi_aggregation_create(matrix, &self->algebraic)); /* first, as that is the peak in memory */
    HW_TRY(hwi_vector_create(matrix->grid, "residual", &self->residual));
    HW_TRY(hwi_vector_create(matrix->grid, "preconditioned residual", &self->preconditioned));
    HW_TRY(hwi_vector_create(matrix->grid, "search direction", &self->direction));
    HW_TRY(hwi_vector_create(matrix->grid, "product", &self->product));
    if (self->direct || self->algebraic) return HW_OK;
    return hwi_cycle_create(&(hwi_cycle_desc){matrix, &self->preconditioned, &self->residual, &self->product, spacing},
                            &self->cycle);
}

void hwi_cg_release(hwi_cg *self)
{
    hwi_cycle_destroy(self->cycle);
    hwi_aggregation_destroy(self->algebraic);
    hwi_tridiagonal_destroy(self->direct);
    hwi_vector_destroy(&self->residual);
    hwi_vector_destroy(&self->preconditioned);
    hwi_vector_destroy(&self->direction);
    hwi_vector_destroy(&self->product);
}

hw_status hwi_cg_update(hwi_cg *self, bool faces_changed)
{
    if (self->algebraic) return hwi_aggregation_update(self->algebraic, self->matrix, faces_changed);
    return self->cycle ? hwi_cycle_update(self->cycle, faces_changed) : HW_OK;
}

/* The preconditioner's limit is the lower, so that rounding never has it ground a part that keeps its residual's sum.
 */
void hwi_cg_shift(hwi_cg *self, double negligible)
{
    self->negligible = negligible;
    self->singular = hwi_parts_any_within(self->parts, negligible);
    if (self->direct) hwi_tridiagonal_shift(self->direct, negligible / 2);
    if (self->cycle) hwi_cycle_shift(self->cycle, negligible / 2);
    if (self->algebraic) hwi_aggregation_shift(self->algebraic, self->matrix->shift, negligible / 2);
}

hw_status hwi_cg_run(hwi_cg *self, const hw_view *x, hwi_cg_goal *goal)
{
    hwi_cg_iteration job = {self, x, &self->residual.view, .norm = goal->norm};
    double left = hwi_cg_load(&job);
    for (goal->iterations = 0; left > goal->reduction && goal->iterations < goal->budget; goal->iterations++) {
        if (goal->iterations > 0 && hwi_cg_is_interrupted(goal->interruption)) break;
        HW_TRY(hwi_cg_find_step(&job, goal->iterations == 0));
        if (!(job.energy > 0)) break;
        left = hwi_cg_advance(&job);
    }
    goal->reached = left <= goal->reduction;
    return HW_OK;
}
