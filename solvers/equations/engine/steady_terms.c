#include "equations/engine/steady_terms.h"

#include "equations/engine/cells.h"
#include "program/allocate.h"
#include "span.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A term as an expression in the cell's three indices, and then in maps at offsets. */
typedef struct {
    steady_terms *owner;
    hw_expression *expression;
    hw_symbol reads[HW_EXPRESSION_MAX_VARIABLES];
    hw_view views[HW_EXPRESSION_MAX_VARIABLES];
    int count, mapped;
    const hw_view *target; /* of doubles or floats, as the system is; or NULL */
} formula;

static int locate_coordinate(void *context, int term, hw_node node)
{
    (void)term;
    return term_is_symbol(node, SYMBOL_COORDINATE) ? discretiser_locate(context, node.symbol, false) : NO_TERM;
}

static int number_symbol(void *context, hw_symbol symbol)
{
    formula *self = context;
    if (symbol.kind == HW_SYMBOL_INDEX) return symbol.index;
    if (self->count == HW_EXPRESSION_MAX_VARIABLES) return -1;
    self->reads[self->count] = symbol;
    return self->count++;
}

static_assert((int)MOST_CELL_MAPS <= (int)EXTRAPOLATED, "a map's number leaves room for its flag");

static hw_status load_map(steady_terms *self, int number, hw_index ghosts)
{
    const equation_system *system = self->work->system;
    const cell_map *map = &system->maps[number & ~EXTRAPOLATED];
    hw_field **field = &self->maps[number];
    if (number & EXTRAPOLATED && ghosts < 2) ghosts = 2;
    if (*field && self->ghosts[number] >= ghosts) return HW_OK;
    hw_field_destroy(*field);
    *field = NULL;
    HW_TRY(hw_field_create(self->work->grid, map->key ? map->key : "random", HW_F64, ghosts, field));
    self->ghosts[number] = ghosts;
    if (map->key) {
        HW_TRY(run_file_read_map(system->file, map->key, (hw_map_desc){0}, *field));
        HW_TRY(hw_field_checksum(*field, &self->checksums[number & ~EXTRAPOLATED]));
    } else {
        cells_randomise(*field, map->seed);
    }
    if (ghosts == 0) return HW_OK;
    HW_TRY(hw_halo_begin(*field, ghosts, HW_BOX, 0));
    HW_TRY(hw_halo_end(*field));
    return number & EXTRAPOLATED ? cells_extrapolate(system, *field, ghosts) : HW_OK;
}

hw_status steady_map(steady_terms *self, int number, hw_field **field)
{
    const hw_status status = load_map(self, number, 0);
    *field = self->maps[number];
    return status;
}

static hw_status open_formula(formula *self, steady_terms *owner, int term, hw_index reach)
{
    workspace *work = owner->work;
    algebra *terms = work->system->terms;
    *self = (formula){.owner = owner, .count = 3, .mapped = 3};
    term = term_rewrite(terms, term, locate_coordinate, &work->model->form);
    if (hw_graph_express(algebra_graph(terms), term, number_symbol, self, &self->expression) != HW_OK)
        return run_file_error(
            work->system->file, "[maps]",
            "are read at more than %d places by one coefficient or initial value. Lower grid.order, or "
            "put the derivative into a map.",
            HW_EXPRESSION_MAX_VARIABLES - 3);
    hw_index farthest = 0;
    for (int i = 3; i < self->count; i++)
        for (int axis = 0; axis < 3; axis++)
            if (abs(self->reads[i].offset[axis]) > farthest) farthest = abs(self->reads[i].offset[axis]);
    for (int i = 3; i < self->count; i++) HW_TRY(load_map(owner, self->reads[i].index, reach + farthest));
    for (; self->mapped < self->count; self->mapped++)
        HW_TRY(hw_field_map(owner->maps[self->reads[self->mapped].index], HW_READ, &self->views[self->mapped]));
    return HW_OK;
}

static void close_formula(formula *self)
{
    for (int i = 3; i < self->mapped; i++) hw_field_unmap(self->owner->maps[self->reads[i].index]);
    hw_expression_destroy(self->expression);
}

static void evaluate(const formula *self, const hw_index at[3], int count, double *values)
{
    double indices[3][SPAN_CELLS];
    const double *variables[HW_EXPRESSION_MAX_VARIABLES] = {indices[0], indices[1], indices[2]};
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < count && hw_expression_uses(self->expression, axis); i++)
            indices[axis][i] = (double)(at[axis] + (axis == 0 ? i : 0));
    for (int i = 3; i < self->count; i++) {
        const int *offset = self->reads[i].offset;
        variables[i] =
            view_cell(&self->views[i], HW_F64, (hw_index[3]){at[0] + offset[0], at[1] + offset[1], at[2] + offset[2]});
    }
    if (hw_expression_values(self->expression, hw_options_isa(hw_grid_options(self->owner->work->grid)), variables,
                             count, values) != HW_OK)
        allocated(NULL);
}

/* It finds the greatest finite value, and that of their negatives. */
static void evaluate_span(const void *context, const span *cells, double *greatest)
{
    const formula *self = context;
    const hw_type type = self->owner->work->system->type;
    double values[SPAN_CELLS], least = INFINITY, most = -INFINITY;
    evaluate(self, cells->at, cells->count, values);
    for (int i = 0; i < cells->count; i++) {
        if (!isfinite(values[i])) continue;
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    greatest[0] = fmax(greatest[0], -least);
    greatest[1] = fmax(greatest[1], most);
    if (!self->target) return;
    void *row = view_cell(self->target, type, cells->at);
    for (int i = 0; i < cells->count && type == HW_F32; i++) ((float *)row)[i] = (float)values[i];
    if (type == HW_F64) memcpy(row, values, cells->count * sizeof *values);
}

static hw_status evaluate_cells(steady_terms *self, int term, const hw_view *target, hw_index reach, double range[2])
{
    const equation_system *system = self->work->system;
    hw_box box = hw_grid_owned(self->work->grid);
    for (int axis = 0; axis < 3 && hw_box_cells(box) > 0; axis++) {
        box.lo[axis] -= system_has_wall(system, 2 * axis) && box.lo[axis] == 0 ? reach : 0;
        box.hi[axis] += system_has_wall(system, 2 * axis) && box.hi[axis] == system->grid.cells[axis] ? reach : 0;
    }
    formula given;
    const hw_status status = open_formula(&given, self, term, reach);
    given.target = target;
    range[0] = range[1] = -INFINITY;
    if (status == HW_OK) spans_greatest(box, evaluate_span, &given, 2, range);
    close_formula(&given);
    MPI_Allreduce(MPI_IN_PLACE, range, 2, MPI_DOUBLE, MPI_MAX, hw_grid_comm(self->work->grid));
    range[0] = -range[0];
    return status;
}

hw_status steady_range(steady_terms *self, int term, double range[2])
{
    return evaluate_cells(self, term, NULL, 0, range);
}

hw_status steady_fill(steady_terms *self, int term, hw_field *field, hw_index reach)
{
    const equation_system *system = self->work->system;
    hw_view view;
    double range[2];
    if (term == ZERO) return HW_OK;
    HW_TRY(hw_field_map(field, HW_WRITE, &view));
    const hw_status status = evaluate_cells(self, term, &view, reach, range);
    hw_field_unmap(field);
    const double size = fmax(-range[0], range[1]);
    if (status != HW_OK || system->type == HW_F64 || size <= 0 || (size >= FLT_MIN / FLT_EPSILON && size <= FLT_MAX))
        return status;
    return run_file_error(system->file, "grid.precision",
                          "cannot hold a coefficient or an initial value of size %g. Use double, or other units.",
                          size);
}

hw_status steady_weigh(steady_terms *self, int term, hw_point_weight *entries, int count)
{
    const hw_box owned = hw_grid_owned(self->work->grid);
    double *values = allocate(count, sizeof *values);
    formula given;
    const hw_status status = open_formula(&given, self, term, 0);
    for (int i = 0; i < count && status == HW_OK; i++) {
        bool is_owned = true;
        for (int axis = 0; axis < 3; axis++)
            is_owned &= entries[i].cell[axis] >= owned.lo[axis] && entries[i].cell[axis] < owned.hi[axis];
        if (is_owned) evaluate(&given, entries[i].cell, 1, &values[i]);
    }
    close_formula(&given);
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, hw_grid_comm(self->work->grid));
    for (int i = 0; i < count; i++) entries[i].weight = values[i];
    free(values);
    return status;
}

void steady_release(steady_terms *self)
{
    for (int number = 0; number < 2 * EXTRAPOLATED; number++) {
        hw_field_destroy(self->maps[number]);
        self->maps[number] = NULL;
    }
}
