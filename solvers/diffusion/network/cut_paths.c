#include "diffusion/network/cut_paths.h"

#include "diffusion/network/nodes.h"
#include "diffusion/problem/metric.h"

/* In grid coordinates. */
typedef struct {
    const conductor *along;
    const double *point;
    double faces[3][2];
    double ends[3][2]; /* of a box around the point that lies in the body; it may be a line */
} cut_cell;

static bool is_in_body(const cut_cell *self, double at, double variables[VARIABLES])
{
    memcpy(variables, self->point, VARIABLES * sizeof *variables);
    variables[self->along->axis] = at;
    return hw_expression_value(self->along->body->site.body, variables) != 0;
}

/* Where a line from the point towards a face leaves the body, or else that face. */
static double find_end(const cut_cell *self, int side)
{
    const int axis = self->along->axis;
    double variables[VARIABLES], inside = self->point[axis], outside = self->faces[axis][side];
    if (is_in_body(self, outside + 1e-9 * (inside - outside), variables)) return outside;
    for (int halving = 0; halving < 36; halving++) {
        const double middle = (inside + outside) / 2;
        *(is_in_body(self, middle, variables) ? &inside : &outside) = middle;
    }
    return inside;
}

/* Where the body's part of the cell is a box, layers that lie along the axis count too. */
static bool find_box(cut_cell *self, const hw_index cell[3])
{
    const body_cells *body = self->along->body;
    const geometry *shape = body->site.shape;
    int label;
    const hw_cut *cut = labels_cut(&body->labels, cell, &label);
    memcpy(self->ends, self->faces, sizeof self->ends);
    for (int64_t number = 0; cut && number < cut->facet_count; number++) {
        facet piece;
        if (!facet_from_cut(body, cell, &cut->facets[number], &piece)) continue;
        const int axis = facet_axis(&piece), side = piece.normal[axis] > 0;
        if (!facet_is_aligned(&piece)) return false;
        self->ends[axis][side] = metric_to_grid(shape, axis, piece.at[axis]);
        self->ends[axis][side] += 1e-9 * (self->point[axis] - self->ends[axis][side]);
    }
    for (int axis = 0; axis < shape->dimensions; axis++)
        if (fabs(self->ends[axis][0] + self->ends[axis][1] - 2 * self->point[axis]) > 1e-6 * shape->spacing[axis])
            return false;
    return true;
}

static void find_line(cut_cell *self)
{
    for (int axis = 0; axis < 3; axis++) self->ends[axis][0] = self->ends[axis][1] = self->point[axis];
    for (int side = 0; side < 2; side++) self->ends[self->along->axis][side] = find_end(self, side);
}

static double mean_towards(const cut_cell *self, int side, double parts[MOST_PHASES])
{
    const conductor *along = self->along;
    hw_lattice box = {.cells = {1, 1, 1, 1}};
    for (int axis = 0; axis < along->body->site.shape->dimensions; axis++) {
        double ends[2] = {self->ends[axis][0], self->ends[axis][1]};
        if (axis == along->axis) ends[!side] = self->point[axis];
        box.origin[axis] = ends[0];
        box.spacing[axis] = fmax(ends[1] - ends[0], 0);
    }
    conductor_split_box(along, box, self->point, parts);
    return conductor_total(along, parts);
}

/* A node may move into the next cell, whose material is then what its link loses. */
static double resistivity_beyond(const cut_cell *self, const hw_index cell[3], int side)
{
    const conductor *along = self->along;
    const geometry *shape = along->body->site.shape;
    const int axis = along->axis;
    double variables[VARIABLES];
    const double at = self->faces[axis][side] + (side ? 1 : -1) * least_node_depth * shape->spacing[axis];
    if (self->ends[axis][side] != self->faces[axis][side] || geometry_on_wall(shape, cell, 2 * axis + side) ||
        !is_in_body(self, at, variables))
        return INFINITY;
    return 1 / hw_expression_value(along->reference.formula, variables);
}

void cut_path_find(const conductor *along, const hw_index cell[3], int side, cut_path *self)
{
    const geometry *shape = along->body->site.shape;
    const int axis = along->axis;
    const bool is_inside = body_centroid(along->body, cell, self->point);
    conductor_split_point(along, self->point, self->shares);
    double own = self->least = conductor_total(along, self->shares);
    self->excess = 0;
    if (is_inside && (along->count > 1 || quantity_varies(&along->reference))) {
        cut_cell found = {.along = along, .point = self->point};
        hw_index wrapped[3];
        labels_wrap(shape, cell, wrapped);
        for (int other = 0; other < shape->dimensions; other++)
            for (int end = 0; end < 2; end++)
                found.faces[other][end] = shape->origin[other] + (double)(wrapped[other] + end) * shape->spacing[other];
        if (!find_box(&found, cell)) find_line(&found);
        double others[MOST_PHASES];
        own = mean_towards(&found, side, self->shares);
        self->least = fmin(fmin(own, mean_towards(&found, !side, others)),
                           fmin(resistivity_beyond(&found, wrapped, 0), resistivity_beyond(&found, wrapped, 1)));
        self->excess = (own - self->least) * fabs(found.ends[axis][side] - self->point[axis]) / shape->spacing[axis] *
                       metric_width(shape, axis, wrapped[axis]);
    }
    for (int phase = 0; phase < along->count; phase++) self->shares[phase] /= own;
}
