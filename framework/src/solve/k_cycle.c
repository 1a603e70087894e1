/* A correction that is constant on each aggregate has the right shape but not the right size, and the error compounds
 * from level to level. So each level takes two steps of conjugate gradients on the one below: a K-cycle. */
#include "solve/aggregation.h"

typedef hwi_algebraic_level level;

/* Where no row's links are more than this many times its sum, a symmetric sweep does as well as a cycle. */
static const double dominance = 2;

/* Steps are near 1 or 2. A far longer one comes of a constant in a singular part, which has no energy. */
static const double longest_step = 64;

void hwi_aggregation_shift(hwi_aggregation *self, double shift, double negligible)
{
    for (level *at = &self->finest; at; at = at->is_dominant ? NULL : at->coarser) {
        const bool is_dominant = hwi_sparse_level_shift(&at->matrix, shift, negligible, dominance);
        at->is_dominant = is_dominant && at->coarser && !self->is_direct;
        if (!at->coarser) hwi_cholesky_factorise(&at->direct, &at->matrix, negligible);
    }
}

static void solve(const level *self);

static void run_cycle(const level *self, const double *b, double *x)
{
    const hwi_sparse_level *matrix = &self->matrix;
    hwi_sparse_level_sweep_up(matrix, b, x);
    if (!self->is_dominant) {
        hwi_sparse_level_residual(matrix, b, x, self->defect);
        hwi_aggregation_restrict(self, hwi_sparse_level_unsettled_rows(matrix), self->defect, self->coarser->b);
        solve(self->coarser);
        hwi_sparse_level_prolong(matrix, self->aggregate, self->coarser->x, x);
    }
    hwi_sparse_level_sweep_down(matrix, b, x);
}

/* x becomes the combination of two cycles' results that leaves the least error in energy. */
static void accelerate(const level *self)
{
    const hwi_sparse_level *matrix = &self->matrix;
    double first[3], second[3];
    hwi_sparse_level_apply(matrix, self->x, self->product, self->b, self->b, first);
    if (!(first[0] > 0 && fabs(first[1]) < longest_step * first[0])) return;
    const double step = first[1] / first[0];
    hwi_sparse_level_combine(matrix, 1, self->b, -step, self->product, self->rest);
    run_cycle(self, self->rest, self->second);
    hwi_sparse_level_apply(matrix, self->second, self->defect, self->rest, self->product, second);
    const double overlap = second[2] / first[0], energy = second[0] - overlap * second[2];
    double further = energy > 1e-10 * second[0] ? second[1] / energy : 0;
    if (!(fabs(further) < longest_step && fabs(overlap * further) < longest_step)) further = 0;
    hwi_sparse_level_combine(matrix, step - overlap * further, self->x, further, self->second, self->x);
}

static void solve(const level *self)
{
    if (!self->coarser) {
        hwi_cholesky_solve(&self->direct, self->b, self->x);
        return;
    }
    run_cycle(self, self->b, self->x);
    if (self->is_accelerated && !self->is_dominant) accelerate(self);
}

/* The coarser level is a copy that is whole on every rank. */
static void solve_directly(const level *self)
{
    hwi_aggregation_restrict(self, self->matrix.rows, self->b, self->coarser->b);
    solve(self->coarser);
    for (int row = 0; row < self->matrix.rows; row++) self->x[row] = self->coarser->x[self->aggregate[row]];
}

void hwi_aggregation_run(const hwi_aggregation *self, const hw_view *b, const hw_view *x)
{
    const level *finest = &self->finest;
    hwi_grid_nodes_load(&self->nodes, b, finest->b);
    if (self->is_direct)
        solve_directly(finest);
    else
        run_cycle(finest, finest->b, finest->x);
    hwi_grid_nodes_store(&self->nodes, finest->x, x);
}
