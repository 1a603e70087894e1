#include "diffusion/readings/probe_site.h"

#include "diffusion/composite/conductivity.h"
#include "diffusion/problem/metric.h"

#include <float.h>
#include <math.h>

/* The least thickness, in cells, of a box over which the conductivity is averaged. */
static const double least_thickness = 1e-6;

static void locate_along(const heat_problem *problem, const double point[3], int axis, probe_site *self)
{
    const geometry *shape = &problem->shape;
    const hw_index cells = shape->cells[axis];
    const hw_grid_desc grid = geometry_describe(shape);
    const double rounding = 8 * DBL_EPSILON * fmax(fabs(point[axis]), fabs(shape->origin[axis])) / shape->spacing[axis];
    double position = fmin((double)cells, hw_cell_position(&grid, axis, point[axis]));
    if (fabs(position - round(2 * position) / 2) <= rounding) position = round(2 * position) / 2;
    const hw_index own = (hw_index)fmin(position, (double)(cells - 1));
    const double offset = self->offset[axis] = position - ((double)own + 0.5);
    const hw_index other = offset < 0 ? own - 1 : own + 1;
    const bool walled = (other < 0 || other == cells) && !problem_is_periodic(problem, axis);
    self->cell[0][axis] = own;
    self->cell[1][axis] = walled ? own : (other + cells) % cells;
    self->face[axis] = walled ? 2 * axis + (offset >= 0) : INNER;
}

probe_site probe_site_locate(const heat_problem *problem, const double point[3])
{
    probe_site self = {.face = {INNER, INNER, INNER}};
    for (int axis = 0; axis < problem->shape.dimensions; axis++) locate_along(problem, point, axis, &self);
    return self;
}

void probe_site_cell(const probe_site *self, int corner, hw_index index[3])
{
    for (int axis = 0; axis < 3; axis++) index[axis] = self->cell[corner >> axis & 1][axis];
}

static double linear_weight(const probe_site *self, int dimensions, int corner)
{
    double weight = 1;
    for (int axis = 0; axis < dimensions; axis++) {
        const double reach = fabs(self->offset[axis]) * (self->face[axis] == INNER ? 1 : 2);
        weight *= corner >> axis & 1 ? reach : 1 - reach;
    }
    return weight;
}

void probe_site_weigh_linearly(const probe_site *self, int dimensions, double weights[CORNERS])
{
    for (int corner = 0; corner < CORNERS; corner++)
        weights[corner] = corner >> dimensions ? 0 : linear_weight(self, dimensions, corner);
}

typedef struct {
    const probe_site *site;
    const heat_problem *problem;
    const integrand *formula;
    const double *conductivities;
} probe_context;

/* Falls back on the cell's centre where no mean exists, as where the conductivity falls to 0 on an insulated wall. */
static double conductivity_over(const probe_context *context, int corner, hw_lattice box, hw_mean mean, int axis)
{
    if (!context->formula) return context->conductivities[corner];
    const double value = integrand_over(context->formula, box, mean, axis);
    if (!isnan(value)) return value * context->conductivities[corner];
    hw_index index[3];
    probe_site_cell(context->site, corner, index);
    return quantity_at(context->formula->given, geometry_centre(&context->problem->shape, index, 0)) *
           context->conductivities[corner];
}

/* The piece of the path from the point to a node, along one axis, that lies in its own cell (0) or the next (1).
 * `ends` are measured from that cell's centre, in cells. Returns the piece's fraction of the path. */
static double piece_along(const probe_site *site, int axis, int node, int piece, double ends[2])
{
    const double near = fabs(site->offset[axis]), side = site->offset[axis] < 0 ? -1 : 1;
    const double path = node == 0 ? near : site->face[axis] == INNER ? 1 - near : 0.5 - near;
    double low = piece ? -0.5 : node ? near : 0, high = piece ? 0 : node ? 0.5 : near;
    if (piece && (node == 0 || site->face[axis] != INNER)) return 0;
    const double share = path > 0 ? (high - low) / path : 1;
    if (high - low < least_thickness) low = (high = fmax(high, least_thickness)) - least_thickness;
    ends[0] = side > 0 ? low : -high;
    ends[1] = side > 0 ? high : -low;
    return share;
}

static double resistivity_to(const probe_context *context, int corner)
{
    const geometry *shape = &context->problem->shape;
    const hw_grid_desc grid = geometry_describe(shape);
    double sum = 0;
    for (int piece = 0; piece < 1 << shape->dimensions; piece++) {
        hw_index index[3];
        probe_site_cell(context->site, piece, index);
        hw_lattice box = {.cells = {1, 1, 1, 1}};
        double share = 1, ends[2] = {0};
        for (int axis = 0; axis < shape->dimensions; axis++) {
            share *= piece_along(context->site, axis, corner >> axis & 1, piece >> axis & 1, ends);
            const double width = hw_cell_width(&grid, axis, index[axis]);
            share *= metric_width(shape, axis, index[axis]) / metric_width(shape, axis, context->site->cell[0][axis]);
            box.origin[axis] = hw_cell_centre(&grid, axis, index[axis]) + ends[0] * width;
            box.spacing[axis] = (ends[1] - ends[0]) * width;
        }
        if (share > 0) sum += share / conductivity_over(context, piece, box, HW_MEAN_HARMONIC, 0);
    }
    return sum;
}

double probe_site_resistivity(const probe_site *self, const heat_problem *problem, const integrand *formula,
                              const double conductivities[CORNERS], int corner)
{
    return resistivity_to(&(probe_context){self, problem, formula, conductivities}, corner);
}

static wall_closure closure_at(const probe_context *context, int corner, int face)
{
    const geometry *shape = &context->problem->shape;
    const wall *edge = &context->problem->walls[face];
    const hw_grid_desc grid = geometry_describe(shape);
    hw_lattice half = conductivity_wall_lattice(shape, face);
    hw_index index[3];
    probe_site_cell(context->site, corner, index);
    for (int axis = 0; axis < 3; axis++) {
        if (axis != face / 2) half.origin[axis] = hw_cell_face(&grid, axis, index[axis]);
        half.cells[axis] = 1;
    }
    const bool needs_conductivity = edge->kind == WALL_FLUX || edge->kind == WALL_CONVECTION;
    return wall_closure_of(edge,
                           needs_conductivity ? conductivity_over(context, corner, half, HW_MEAN_SERIES, face / 2) : 1,
                           hw_cell_width(&grid, face / 2, index[face / 2]));
}

/* The order in which walls apply at an edge or corner: fixed walls after the others, and the nearest last. */
static double wall_order(const probe_context *context, int axis)
{
    const probe_site *site = context->site;
    return context->problem->walls[site->face[axis]].kind == WALL_FIXED ? fabs(site->offset[axis]) : -1;
}

/* A node on walls has its cell's value, extrapolated to each wall in turn. The weights are expanded from the last wall
 * back to the first. */
static void add_node(const probe_context *context, int corner, double weight, probe_weights *weights)
{
    const probe_site *site = context->site;
    const geometry *shape = &context->problem->shape;
    hw_index index[3];
    probe_site_cell(site, corner, index);
    const place centre = geometry_centre(shape, index, 0);
    place where = centre;
    int walled = 0;
    for (int axis = 0; axis < shape->dimensions; axis++) {
        if (!(corner >> axis & 1) || site->face[axis] == INNER) continue;
        walled |= 1 << axis;
        where.at[axis] = geometry_wall(shape, site->face[axis]);
    }
    for (int left = walled; left && weight > 0;) {
        int axis = -1;
        for (int other = 0; other < 3; other++)
            if (left >> other & 1 && (axis < 0 || wall_order(context, other) >= wall_order(context, axis)))
                axis = other;
        wall_closure closure = closure_at(context, corner, site->face[axis]);
        if (closure.gain * least_conductivity > shape->spacing[axis]) closure.gain = 0; /* a flux into no conductor */
        if (closure.gain > 0)
            weights->walls[weights->wall_count++] = (wall_term){site->face[axis], corner, where, weight * closure.gain};
        weight *= closure.keep;
        where.at[axis] = centre.at[axis];
        left &= ~(1 << axis);
    }
    weights->cells[corner & ~walled] += weight;
}

probe_weights probe_site_weigh(const probe_site *self, const heat_problem *problem, const integrand *formula,
                               const double conductivities[CORNERS])
{
    const probe_context context = {self, problem, formula, conductivities};
    double nodes[CORNERS], total = 0;
    probe_site_weigh_linearly(self, problem->shape.dimensions, nodes);
    for (int corner = 0; corner < CORNERS; corner++)
        if (nodes[corner] > 0) total += nodes[corner] /= resistivity_to(&context, corner);
    probe_weights weights = {0};
    for (int corner = 0; corner < CORNERS; corner++)
        if (nodes[corner] > 0) add_node(&context, corner, nodes[corner] / total, &weights);
    return weights;
}
