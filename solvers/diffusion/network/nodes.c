#include "diffusion/network/nodes.h"

#include "diffusion/problem/metric.h"

/* As a share of its length, for the sake of explicit steps. */
static const double least_link = 0.25;

double node_conductivity(const conductor axes[3], const facet *piece, const double point[VARIABLES])
{
    double conductivity = 0;
    for (int axis = 0; axis < axes->body->site.shape->dimensions; axis++)
        conductivity +=
            piece->normal[axis] * piece->normal[axis] * hw_expression_value(axes[axis].reference.formula, point);
    return conductivity;
}

/* The links are made before a film's maps are loaded. */
static double starting_film(const body_cells *body, const wall *edge, const facet *piece)
{
    if (edge->film.maps) return 0;
    double variables[VARIABLES] = {[STATE] = body->filler};
    for (int axis = 0; axis < 3; axis++) variables[axis] = metric_to_grid(body->site.shape, axis, piece->at[axis]);
    return hw_expression_value(edge->film.formula, variables);
}

/* `cell` is the facet's, with its indices as this rank knows them. */
static double depth_in(const conductor axes[3], const facet *piece, const hw_index cell[3])
{
    const body_cells *body = axes->body;
    const geometry *shape = body->site.shape;
    const double depth = facet_depth(shape, piece);
    if (piece->face != BODY) return depth;
    const wall *edge = body->problem->regions.list[piece->region].outside;
    double squares = 0, least = -INFINITY, point[VARIABLES];
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double extent = piece->normal[axis] * metric_width(shape, axis, piece->cell[axis]);
        squares += extent * extent;
    }
    const double width = sqrt(squares);
    if (edge->kind == WALL_FIXED) least = least_node_depth * width;
    const double film = edge->kind == WALL_CONVECTION ? starting_film(body, edge, piece) : 0;
    if (film > 0) {
        body_centroid(body, cell, point);
        least = least_node_depth * width - 0.5 * node_conductivity(axes, piece, point) / film;
    }
    return fmax(depth, least);
}

double node_depth(const conductor axes[3], const facet *piece)
{
    return depth_in(axes, piece, piece->cell);
}

node_shift node_shift_of(const conductor axes[3], const hw_index cell[3])
{
    const body_cells *body = axes->body;
    node_shift shift = {0};
    int label;
    const hw_cut *cut = labels_cut(&body->labels, cell, &label);
    for (int64_t number = 0; cut && number < cut->facet_count; number++) {
        facet piece;
        if (!facet_from_cut(body, cell, &cut->facets[number], &piece)) continue;
        const double distance = depth_in(axes, &piece, cell) - facet_depth(body->site.shape, &piece);
        if (distance > shift.distance)
            shift = (node_shift){distance, {-piece.normal[0], -piece.normal[1], -piece.normal[2]}};
    }
    return shift;
}

/* The link then carries the true flow of a solution that is linear along the normal. */
double node_link_share(const conductor axes[3], const hw_index cell[3], int axis, double length)
{
    hw_index before[3] = {cell[0], cell[1], cell[2]};
    before[axis]--;
    const node_shift low = node_shift_of(axes, before), high = node_shift_of(axes, cell);
    const double along = (low.distance > high.distance ? low : high).inwards[axis];
    if (fabs(along) < 0.05) return 1;
    return fmin(fmax(1 + (high.distance - low.distance) / (along * length), least_link), 1);
}
