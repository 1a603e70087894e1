#include "diffusion/inputs/mixed_term.h"

#include "program/allocate.h"

#include <stdlib.h>

static hw_status create_integrands(const hw_options *options, mixed_term *self)
{
    const geometry *shape = self->site->shape;
    formula_pool *pool = shape->pool;
    const expression profile = fill_weighted(self->site, self->given.formula);
    const expression weighted =
        fill_weighted(self->site, FORMULA(pool, "a != 0 ? a*b : 0", self->given.formula, self->law));
    const expression exchanged[VARIABLES] = {
        [TIME] = formula_variable(pool, STATE), [STATE] = formula_variable(pool, TIME)};
    HW_TRY(integrand_create(&self->given, profile, shape, options, &self->profile));
    HW_TRY(integrand_create(&self->given, weighted, shape, options, &self->whole));
    return integrand_create(&self->given, formula_replace(pool, weighted, exchanged), shape, options, &self->by_state);
}

hw_status mixed_term_create(const fill_site *site, const quantity *profile, expression law, mixed_term **result)
{
    hw_grid *grid = site->maps->grid;
    mixed_term *self = *result = allocate(1, sizeof *self);
    *self = (mixed_term){site, *profile, .law = law};
    if (formula_uses(site->body, MAP_SET)) self->law = FORMULA(site->shape->pool, "a ? b : 0", site->body, law);
    HW_TRY(maps_load(site->maps, self->law));
    return hw_error_agree(hw_grid_comm(grid), create_integrands(hw_grid_options(grid), self));
}

void mixed_term_destroy(mixed_term *self)
{
    if (!self) return;
    integrand_release(&self->profile);
    integrand_release(&self->whole);
    integrand_release(&self->by_state);
    free(self);
}

hw_lattice mixed_term_lattice(const geometry *shape, hw_box cells, double time)
{
    hw_lattice box = geometry_lattice(shape, BODY);
    for (int axis = 0; axis < 3; axis++) {
        box.origin[axis] += (double)cells.lo[axis] * box.spacing[axis];
        box.spacing[axis] *= (double)(cells.hi[axis] - cells.lo[axis]);
        box.cells[axis] = 1;
    }
    box.origin[TIME] = time;
    box.spacing[TIME] = 0;
    return box;
}

/* Bounds may be a rounding too tight, so they must clear the limit by far. */
static bool is_below(hw_bounds bounds, double negligible)
{
    return bounds.most <= negligible / 2 && bounds.least >= -negligible / 2;
}

static double at_centre(const mixed_term *self, const hw_index cell[3], const double variables[VARIABLES],
                        hw_means_desc means)
{
    double amount, law;
    means.values = &amount;
    if (integrand_try(&self->profile, &means).obstacle || amount == 0) return 0;
    maps_evaluate(self->site->maps, self->law, &(span){{cell[0], cell[1], cell[2]}, 1}, variables[TIME],
                  &variables[STATE], &law);
    return amount * law;
}

static void take_cell(const mixed_term *self, const mixed_request *request, hw_box box)
{
    const hw_index *cell = box.lo;
    double variables[VARIABLES], mean;
    maps_variables(self->site->maps, cell, variables);
    variables[TIME] = request->time;
    if (request->u) variables[STATE] = *view_at(request->u, cell);
    const hw_means_desc means = {sizeof means, mixed_term_lattice(self->site->shape, box, request->time),
                                 .hi = {1, 1, 1, 1}, .values = &mean, .flags = HW_MEANS_EACH_CELL};
    integrand_hold(&self->whole, variables);
    if (is_below(integrand_bounds(&self->whole, means.lattice), request->negligible)) return;
    const hw_means_report report = integrand_try(&self->whole, &means);
    if (report.obstacle) mean = at_centre(self, cell, variables, means);
    if (report.obstacle > HW_OBSTACLE_VALUE && request->obstructed)
        request->obstructed(request->listener, cell, &report);
    if (!(fabs(mean) < request->negligible)) request->work(request->context, cell, mean);
}

static bool is_negligible(const mixed_term *self, const mixed_request *request, hw_box cells)
{
    if (formula_uses(self->law, MAP_SET)) return false;
    double least = request->u ? INFINITY : 0, most = -least, spoilt = 0;
    hw_index at[3];
    for (at[2] = cells.lo[2]; request->u && at[2] < cells.hi[2]; at[2]++)
        for (at[1] = cells.lo[1]; at[1] < cells.hi[1]; at[1]++)
            for (at[0] = cells.lo[0]; at[0] < cells.hi[0]; at[0]++) {
                const double u = *view_at(request->u, at);
                least = u < least ? u : least;
                most = greater(u, most);
                spoilt += 0 * u;
            }
    /* Bounds leave out the ends of a range. */
    const double margin = 0x1p-40 * (fabs(least) + fabs(most)) + 1e-300;
    hw_lattice box = mixed_term_lattice(self->site->shape, cells, least - margin);
    box.spacing[TIME] = most - least + 2 * margin;
    return spoilt == 0 && is_below(integrand_bounds(&self->by_state, box), request->negligible);
}

static void take_cells(const mixed_term *self, const mixed_request *request, hw_box cells)
{
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (cells.hi[axis] - cells.lo[axis] > cells.hi[longest] - cells.lo[longest]) longest = axis;
    if (hw_box_cells(cells) == 1) return take_cell(self, request, cells);
    if (hw_box_cells(cells) > 4 && is_negligible(self, request, cells)) return;
    hw_box low = cells, high = cells;
    low.hi[longest] = high.lo[longest] = (cells.lo[longest] + cells.hi[longest]) / 2;
    take_cells(self, request, low);
    take_cells(self, request, high);
}

void mixed_term_each(const mixed_term *self, const mixed_request *request)
{
    integrand_hold(&self->by_state, (const double[VARIABLES]){[STATE] = request->time});
    if (hw_box_cells(request->cells) > 0) take_cells(self, request, request->cells);
}

typedef struct {
    hw_view sums;
    double factor;
} row_sum;

static void add_mean(void *context, const hw_index cell[3], double mean)
{
    const row_sum *job = context;
    *view_at(&job->sums, cell) += job->factor * mean;
}

void mixed_term_add_to_row(const mixed_term *self, const mixed_request *request, const span *cells, const double *u,
                           double factor, double *sums)
{
    const axis_order *order = &self->site->shape->order;
    const hw_box box = row_box(order, cells);
    const hw_view states = axis_order_packed(order, (double *)u, box);
    row_sum job = {axis_order_packed(order, sums, box), factor};
    mixed_term_each(self, &(mixed_request){box, u ? &states : NULL, request->time, request->negligible, add_mean, &job,
                                           request->obstructed, request->listener});
}
