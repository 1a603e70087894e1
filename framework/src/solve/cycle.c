#include "solve/cycle.h"

#include "solve/aggregation.h"
#include "solve/allocate.h"
#include "solve/coarsen.h"
#include "solve/fused_sweeps.h"

#include <math.h>
#include <stdlib.h>

typedef struct level level;
struct level {
    hwi_matrix matrix;
    hwi_vector x, b, scratch;
    hwi_coarse_coefficients coefficients;
    hwi_cell_widths widths;
    hwi_intergrid down;
    level *coarser;
    hwi_aggregation *below; /* in place of a coarser level */
};

/* The finest level only borrows its grid, vectors and coefficients. */
struct hwi_cycle {
    const hwi_matrix *matrix;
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
    fine->down = hwi_intergrid_create(&fine->matrix, &fine->scratch, halved);
    hw_grid *grid;
    HW_TRY(hw_grid_coarsen(fine->matrix.grid, (hw_index[]){1 + halved[0], 1 + halved[1], 1 + halved[2]}, &grid));
    hw_status status = HW_OK;
    level *self = hwi_allocate(&status, 1, sizeof *self);
    status = hw_error_agree(hw_grid_comm(grid), status);
    if (status != HW_OK) {
        free(self);
        hw_grid_destroy(grid);
        return status;
    }
    fine->coarser = self;
    self->matrix = hwi_matrix_on(grid);
    self->widths = hwi_coarsen_widths(&fine->down, fine->widths);
    HW_TRY(hwi_vector_create(grid, "coarse correction", &self->x));
    HW_TRY(hwi_vector_create(grid, "coarse residual", &self->b));
    HW_TRY(hwi_vector_create(grid, "coarse scratch", &self->scratch));
    return hwi_coarsen_coefficients(&fine->down, &fine->widths, &self->b, &self->matrix, &self->coefficients, true);
}

static bool is_coarsest(const level *self)
{
    const hw_index *cells = self->matrix.shape.cells;
    return cells[0] * cells[1] * cells[2] <= HWI_DENSE_NODES;
}

hw_status hwi_cycle_create(const hwi_cycle_desc *desc, hwi_cycle **result)
{
    hw_status status = HW_OK;
    hwi_cycle *self = *result = hwi_allocate(&status, 1, sizeof *self);
    HW_TRY(hw_error_agree(hw_grid_comm(desc->matrix->grid), status));
    self->matrix = desc->matrix;
    self->finest = (level){*desc->matrix, *desc->x, *desc->b, *desc->scratch, .widths = {{1, 1, 1}, {1, 1, 1}}};
    level *last = &self->finest;
    for (; !is_coarsest(last); last = last->coarser) HW_TRY(add_coarser(last, desc->spacing));
    return hwi_aggregation_create(&last->matrix, &last->below);
}

void hwi_cycle_destroy(hwi_cycle *self)
{
    if (!self) return;
    hwi_aggregation_destroy(self->finest.below);
    for (level *next, *at = self->finest.coarser; at; at = next) {
        next = at->coarser;
        hwi_aggregation_destroy(at->below);
        hwi_coarsen_release(&at->coefficients);
        hwi_vector_destroy(&at->x);
        hwi_vector_destroy(&at->b);
        hwi_vector_destroy(&at->scratch);
        hw_grid_destroy(at->matrix.grid);
        free(at);
    }
    free(self);
}

hw_status hwi_cycle_update(hwi_cycle *self, bool faces_changed)
{
    level *at = &self->finest;
    at->matrix = *self->matrix;
    for (level *next; (next = at->coarser); at = next)
        HW_TRY(hwi_coarsen_coefficients(&at->down, &at->widths, &next->b, &next->matrix, &next->coefficients,
                                        faces_changed));
    return hwi_aggregation_update(at->below, &at->matrix, faces_changed);
}

void hwi_cycle_shift(hwi_cycle *self, double negligible)
{
    for (level *at = &self->finest; at; at = at->coarser) {
        at->matrix.shift = self->matrix->shift;
        if (at->below) hwi_aggregation_shift(at->below, self->matrix->shift, negligible);
    }
}

static void start(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const level *self = context;
    hwi_matrix_start(&self->matrix, cells, &self->x.view, &self->b.view);
}

static void red(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const level *self = context;
    hwi_matrix_relax(&self->matrix, cells, &self->x.view, &self->b.view, 0);
}

static void black(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const level *self = context;
    hwi_matrix_relax(&self->matrix, cells, &self->x.view, &self->b.view, 1);
}

static void residual(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const level *self = context;
    hwi_matrix_residual(&self->matrix, cells, &self->x.view, &self->b.view, span_in(&self->scratch.view, cells));
}

static void correct(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const level *self = context;
    hwi_intergrid_add(&self->down, &self->coarser->x.view, cells, span_in(&self->x.view, cells));
}

static hw_status descend(const level *self)
{
    static span_work *const before[] = {start, black, red, black, residual};
    static span_work *const after[] = {correct, black, red, black, red};
    if (self->below) {
        hwi_aggregation_run(self->below, &self->b.view, &self->x.view);
        return HW_OK;
    }
    HW_TRY(hwi_run_fused_sweeps(&self->matrix, &self->x, before, sizeof before / sizeof *before, self));
    HW_TRY(hwi_intergrid_restrict(&self->down, &self->coarser->b.view));
    HW_TRY(descend(self->coarser));
    HW_TRY(hwi_intergrid_send(&self->down, &self->coarser->x.view));
    return hwi_run_fused_sweeps(&self->matrix, &self->x, after, sizeof after / sizeof *after, self);
}

hw_status hwi_cycle_run(hwi_cycle *self)
{
    self->finest.matrix = *self->matrix; /* a stencil may have moved the caller's fields since the last solve */
    return descend(&self->finest);
}
