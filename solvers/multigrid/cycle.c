#include "multigrid/cycle.h"

#include "multigrid/aggregates.h"
#include "multigrid/coarsen.h"
#include "multigrid/pipeline.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

typedef struct level level;
struct level {
    lattice matrix;
    vector x, b, scratch;
    coarse_coefficients coefficients;
    cell_widths widths;
    transfer down;
    level *coarser;
    aggregates *below; /* in place of a coarser level */
};

/* The finest level only borrows its grid, vectors and coefficients. */
struct cycle {
    const lattice *matrix;
    level finest;
};

/* Gauss-Seidel smooths only along the axes with the thinnest cells, so only those may be halved. */
static void choose_axes(const level *self, const double spacing[3], int halved[3])
{
    double widths[3];
    for (int axis = 0; axis < 3; axis++)
        widths[axis] = self->matrix.shape.cells[axis] > 1 ? spacing[axis] * (double)self->widths.width[axis] : INFINITY;
    const double thinnest = fmin(widths[0], fmin(widths[1], widths[2]));
    for (int axis = 0; axis < 3; axis++) halved[axis] = widths[axis] < 1.42 * thinnest;
}

static hw_status add_coarser(level *fine, const double spacing[3])
{
    int halved[3];
    choose_axes(fine, spacing, halved);
    fine->down = transfer_create(&fine->matrix, &fine->scratch, halved);
    hw_grid *grid;
    HW_TRY(hw_grid_coarsen(fine->matrix.grid, (hw_index[]){1 + halved[0], 1 + halved[1], 1 + halved[2]}, &grid));
    level *self = fine->coarser = allocate(1, sizeof *self);
    self->matrix = lattice_on(grid);
    self->widths = coarsen_widths(&fine->down, fine->widths);
    HW_TRY(vector_create(grid, "coarse correction", &self->x));
    HW_TRY(vector_create(grid, "coarse residual", &self->b));
    HW_TRY(vector_create(grid, "coarse scratch", &self->scratch));
    return coarsen_coefficients(&fine->down, &fine->widths, &self->b, &self->matrix, &self->coefficients);
}

static bool is_coarsest(const level *self)
{
    const hw_index *cells = self->matrix.shape.cells;
    return cells[0] * cells[1] * cells[2] <= DENSE_NODES;
}

hw_status cycle_create(const cycle_desc *desc, cycle **result)
{
    cycle *self = *result = allocate(1, sizeof *self);
    self->matrix = desc->matrix;
    self->finest = (level){*desc->matrix, *desc->x, *desc->b, *desc->scratch, .widths = {{1, 1, 1}, {1, 1, 1}}};
    level *last = &self->finest;
    for (; !desc->rough && !is_coarsest(last); last = last->coarser) HW_TRY(add_coarser(last, desc->spacing));
    return aggregates_create(&last->matrix, &last->below);
}

void cycle_destroy(cycle *self)
{
    if (!self) return;
    aggregates_destroy(self->finest.below);
    for (level *next, *at = self->finest.coarser; at; at = next) {
        next = at->coarser;
        aggregates_destroy(at->below);
        coarsen_release(&at->coefficients);
        vector_destroy(&at->x);
        vector_destroy(&at->b);
        vector_destroy(&at->scratch);
        hw_grid_destroy(at->matrix.grid);
        free(at);
    }
    free(self);
}

void cycle_shift(cycle *self, bool floating)
{
    for (level *at = &self->finest; at; at = at->coarser) {
        at->matrix.shift = self->matrix->shift;
        if (at->below) aggregates_shift(at->below, self->matrix->shift, floating);
    }
}

static void start(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const level *self = context;
    lattice_start(&self->matrix, cells, &self->x.view, &self->b.view);
}

static void red(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const level *self = context;
    lattice_relax(&self->matrix, cells, &self->x.view, &self->b.view, 0);
}

static void black(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const level *self = context;
    lattice_relax(&self->matrix, cells, &self->x.view, &self->b.view, 1);
}

static void residual(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const level *self = context;
    lattice_residual(&self->matrix, cells, &self->x.view, &self->b.view, span_in(&self->scratch.view, cells));
}

static void correct(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const level *self = context;
    if (self->below)
        aggregates_add(self->below, cells, span_in(&self->x.view, cells));
    else
        transfer_add(&self->down, &self->coarser->x.view, cells, span_in(&self->x.view, cells));
}

static hw_status descend(const level *self)
{
    static span_work *const before[] = {start, black, red, black, residual};
    static span_work *const after[] = {correct, black, red, black, red};
    if (is_coarsest(self)) {
        aggregates_solve_exactly(self->below, &self->b.view, &self->x.view);
        return HW_OK;
    }
    HW_TRY(pipeline_run(&self->matrix, &self->x, before, sizeof before / sizeof *before, self));
    if (self->below) {
        aggregates_solve(self->below, &self->scratch.view);
    } else {
        HW_TRY(transfer_restrict(&self->down, &self->coarser->b.view));
        HW_TRY(descend(self->coarser));
        HW_TRY(transfer_send(&self->down, &self->coarser->x.view));
    }
    return pipeline_run(&self->matrix, &self->x, after, sizeof after / sizeof *after, self);
}

hw_status cycle_run(cycle *self)
{
    return descend(&self->finest);
}
