#include "diffusion/outline/gaps.h"

#include "diffusion/inputs/cells.h"
#include "diffusion/inputs/inspect.h"
#include "diffusion/outline/facets.h"
#include "diffusion/problem/metric.h"

typedef struct {
    const body_cells *body;
    facet sides[2];
    double width;
} gap;

/* Whether it goes on, one way or the other, for one and a half cells along the wall that an axis points along. */
static bool runs_along(const gap *self, int along)
{
    const geometry *shape = self->body->site.shape;
    const facet *first = &self->sides[0], *second = &self->sides[1];
    double variables[VARIABLES], reach = 0;
    maps_variables(self->body->site.maps, first->cell, variables);
    for (int axis = 0; axis < shape->dimensions; axis++)
        reach = fmax(reach, 1.5 * metric_width(shape, axis, first->cell[axis]));
    for (int way = -1; way <= 1; way += 2) {
        bool is_on_grid = true;
        for (int axis = 0; axis < shape->dimensions; axis++) {
            const double tangent = (axis == along) - first->normal[along] * first->normal[axis];
            const double at = (first->at[axis] + second->at[axis]) / 2 + way * reach * tangent;
            is_on_grid &= at >= metric_face(shape, axis, 0) && at <= metric_face(shape, axis, shape->cells[axis]);
            variables[axis] = metric_to_grid(shape, axis, at);
        }
        if (is_on_grid && hw_expression_value(self->body->site.body, variables) == 0) return true;
    }
    return false;
}

/* A thin gap may curve away from its tangents, but then its walls in this cell are long beside its width. A wide one
 * just clips two of the cell's corners. */
static bool is_long(const gap *self)
{
    const geometry *shape = self->body->site.shape;
    const facet *first = &self->sides[0];
    const int across = facet_axis(first);
    const double side = metric_cell_volume(shape, first->cell) / metric_width(shape, across, first->cell[across]);
    const double share = fmin(first->area, self->sides[1].area) / side;
    bool is_thin = true, runs = share > 1e-3;
    for (int axis = 0; axis < shape->dimensions; axis++) {
        if (axis == across) continue;
        is_thin &= share > 0.999 || share * metric_width(shape, axis, first->cell[axis]) > 2 * self->width;
        runs = runs && runs_along(self, axis);
    }
    return is_thin || runs;
}

static bool are_facing(gap *self)
{
    const facet *first = &self->sides[0], *second = &self->sides[1];
    double facing = self->width = 0;
    for (int axis = 0; axis < 3; axis++) {
        facing -= first->normal[axis] * second->normal[axis];
        self->width += first->normal[axis] * (second->at[axis] - first->at[axis]);
    }
    return facing >= 0.995 && self->width > 0;
}

static bool find_gap(const hw_index cell[3], gap *self)
{
    int label;
    const hw_cut *cut = labels_cut(&self->body->labels, cell, &label);
    for (int64_t later = 1; cut && later < cut->facet_count; later++)
        for (int64_t earlier = 0; earlier < later; earlier++)
            if (facet_from_cut(self->body, cell, &cut->facets[earlier], &self->sides[0]) &&
                facet_from_cut(self->body, cell, &cut->facets[later], &self->sides[1]) && are_facing(self) &&
                is_long(self))
                return true;
    return false;
}

/* The greatest is the negative of the position of the first cell with a gap. */
static void search_row(const void *context, const row *next)
{
    gap found = {.body = context};
    const geometry *shape = found.body->site.shape;
    for (int i = 0; i < next->cells.count; i++) {
        if (next->values[0][i] == 0 || next->values[0][i] == 1) continue;
        hw_index cell[3];
        row_cell(&shape->order, &next->cells, i, cell);
        if (find_gap(cell, &found)) *next->greatest = greater(*next->greatest, -inspect_position(shape, cell));
    }
}

static hw_status refuse_gap(const gap *self)
{
    const heat_problem *problem = self->body->problem;
    const geometry *shape = &problem->shape;
    return run_file_error(problem->file, problem->regions.list[self->sides->region].shape_key,
                          "leaves a gap of %.2g near %s, which lies inside a cell, so heat would cross it. Use cells "
                          "under %.2g there, or give the gap a conductivity of 0 in place of outside. Parts that "
                          "should touch must overlap.",
                          self->width, geometry_name(shape, geometry_centre(shape, self->sides->cell, 0), false).text,
                          self->width / sqrt(shape->dimensions));
}

hw_status gaps_check(const body_cells *body)
{
    const geometry *shape = body->site.shape;
    const hw_grid *grid = body->site.maps->grid;
    row_totals found;
    HW_TRY(rows_each(&(row_pass){&shape->order, search_row, body, .fields = {body->fractions.field}}, &found));
    if (isinf(*found.greatest)) return HW_OK;
    hw_index cell[3];
    inspect_cell_at(shape, -*found.greatest, cell);
    gap first = {.body = body};
    const bool is_own = cells_hold(geometry_owned(shape, grid), cell) && find_gap(cell, &first);
    return hw_error_agree(hw_grid_comm(grid), is_own ? refuse_gap(&first) : HW_OK);
}
