/* material_connect: the conductances of the faces, and the stable step that they allow. */
#include "diffusion/composite/conductivity.h"
#include "diffusion/linear/material.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

/* The mapped fields that conductances are built from and in, in the user's axes. A view without data stands for a
 * uniform value. */
typedef struct {
    const heat_problem *problem;
    grid_material *material;
    hw_view conductivity, capacity, faces[3];
} assembly_views;

typedef struct {
    const assembly_views *views;
    int axis, face; /* `face` is BODY for faces between cells */
} face_layer;

/* Visit the faces of this rank's cells: along each axis those between cells, and then each wall's. */
static void each_face_layer(const assembly_views *views, span_work *work, double greatest[3])
{
    const geometry *shape = &views->problem->shape;
    for (int axis = 0; axis < shape->dimensions && hw_box_cells(views->faces[0].owned) > 0; axis++) {
        hw_box all = views->faces[0].owned;
        all.hi[axis]++;
        hw_box inner = all;
        inner.lo[axis] += all.lo[axis] == 0;
        inner.hi[axis] -= all.hi[axis] > shape->cells[axis];
        axis_order_greatest(&shape->order, inner, work, &(face_layer){views, axis, BODY}, 3, greatest);
        for (int side = 0; side < 2; side++) {
            hw_box layer = all;
            (side ? layer.lo : layer.hi)[axis] = (side ? inner.hi : inner.lo)[axis];
            axis_order_greatest(&shape->order, layer, work, &(face_layer){views, axis, 2 * axis + side}, 3, greatest);
        }
    }
}

/* It also closes the links of no conductivity, and notes that there are any. */
static void range_span(const void *context, const span *cells, double *greatest)
{
    const face_layer *layer = context;
    if (layer->face != BODY && !conductivity_acts_on(layer->views->problem, layer->face)) return;
    const bool is_lifted = layer->views->problem->body.conductivity->flags & QUANTITY_LIFTED;
    double *values = span_in(&layer->views->faces[layer->axis], cells), least = INFINITY, most = 0;
    for (int i = 0; i < cells->count; i++) {
        if (is_lifted && values[i] < least_conductivity) values[i] = 0;
        if (values[i] == 0) greatest[2] = 1;
        least = values[i] > 0 && values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    greatest[0] = fmax(greatest[0], -least);
    greatest[1] = fmax(greatest[1], most);
}

/* Also sets the conductivity's range. A grid of one cell may have no conducting face: its centre is used then. */
static hw_status integrate_conductivity(const assembly_views *views, const hw_grid *grid)
{
    const heat_problem *problem = views->problem;
    const quantity *given = &problem->body.conductivity[0];
    integrand formula;
    hw_status status = integrand_create(given, given->formula, &problem->shape, hw_grid_options(grid), &formula);
    for (int axis = 0; axis < problem->shape.dimensions && status == HW_OK; axis++)
        status = conductivity_integrate(problem, &formula, views->material->cuts, axis, &views->faces[axis]);
    status = hw_error_agree(hw_grid_comm(grid), status);
    if (status == HW_OK) status = conductivity_follow_thin(problem, &formula, grid, views->faces);
    integrand_release(&formula);
    HW_TRY(status);
    double greatest[3] = {-INFINITY, 0, 0};
    each_face_layer(views, range_span, greatest);
    MPI_Allreduce(MPI_IN_PLACE, greatest, 3, MPI_DOUBLE, MPI_MAX, hw_grid_comm(grid));
    const place centre = geometry_centre(&problem->shape, (const hw_index[3]){0}, 0);
    coefficient *conductivity = &views->material->conductivity;
    conductivity->least = greatest[1] > 0 ? -greatest[0] : quantity_at(given, centre);
    conductivity->has_zeros = greatest[2] > 0;
    conductivity->most = fmax(greatest[1], conductivity->least);
    return quantity_allows(given, conductivity->least)
               ? HW_OK
               : quantity_refuse(given, &problem->shape, centre, conductivity->least);
}

static bool is_even(const coefficient *conductivity)
{
    return conductivity->least == conductivity->most && !conductivity->has_zeros;
}

/* Whether a convection wall's film resistance is integrated together with the conductivity. Below a Biot number of
 * 1e-15 the material's resistance is lost in rounding, so that is skipped. */
static bool integrates_film(const assembly_views *views, int face)
{
    const heat_problem *problem = views->problem;
    const coefficient *conductivity = &views->material->conductivity;
    const double biot = problem->walls[face].film.value * problem->shape.spacing[face / 2] / conductivity->least;
    return problem->walls[face].kind == WALL_CONVECTION && !problem->body.conductivity->maps &&
           !is_even(conductivity) && biot > 1e-15;
}

static hw_status add_films(const assembly_views *views, const hw_grid *grid)
{
    hw_status status = HW_OK;
    for (int face = 0; face < 2 * views->problem->shape.dimensions && status == HW_OK; face++)
        if (integrates_film(views, face))
            status = conductivity_add_film(views->problem, hw_grid_options(grid), views->material->cuts, face,
                                           &views->faces[face / 2]);
    return hw_error_agree(hw_grid_comm(grid), status);
}

static bool is_closed(const grid_material *material, double conductivity)
{
    return material->conductivity.has_zeros && conductivity < least_conductivity;
}

/* From conductivities to conductances, in place. */
static void connect_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const face_layer *layer = context;
    const heat_problem *problem = layer->views->problem;
    const grid_material *material = layer->views->material;
    const double spacing = problem->shape.spacing[layer->axis], square = spacing * spacing;
    double *values = span_in(&layer->views->faces[layer->axis], cells);
    if (is_even(&material->conductivity))
        for (int i = 0; i < cells->count; i++) values[i] = material->conductivity.least;
    const wall *edge = layer->face == BODY ? NULL : &problem->walls[layer->face];
    if (edge && !conductivity_acts_on(problem, layer->face)) {
        const double value = edge->kind == WALL_FLUX ? material_flux_conductance(problem, material, layer->axis) : 0;
        for (int i = 0; i < cells->count; i++) values[i] = value;
    } else if (edge && edge->kind != WALL_PERIODIC) {
        const wall fixed = {.kind = WALL_FIXED},
                   *condition = integrates_film(layer->views, layer->face) ? &fixed : edge;
        for (int i = 0; i < cells->count; i++)
            values[i] = is_closed(material, values[i]) ? 0 : wall_conductance(condition, values[i], spacing);
    } else {
        for (int i = 0; i < cells->count; i++) values[i] /= square;
    }
}

/* How many entries of a cell's matrix row hold a face's conductance: 2 between cells, and 1 or 0 on a wall. */
static double row_multiplicity(const heat_problem *problem, int axis, int side, hw_index cell)
{
    const bool on_wall = cell == (side ? problem->shape.cells[axis] - 1 : 0);
    return !on_wall || problem_is_periodic(problem, axis) ? 2 : conductivity_acts_on(problem, 2 * axis + side);
}

/* Gershgorin's bound on the operator's eigenvalues. For the explicit scheme, this pass also inverts the capacities. */
static void bound_span(const void *context, const span *cells, double *greatest)
{
    const assembly_views *views = context;
    const heat_problem *problem = views->problem;
    const int along = problem->shape.order.user[0];
    double rows[SPAN_CELLS], bound = 0;
    for (int i = 0; i < cells->count; i++) rows[i] = 0;
    for (int face = 0; face < 2 * problem->shape.dimensions; face++) {
        const int axis = face / 2, side = face % 2, end = side ? cells->count - 1 : 0;
        const double *values = span_in(&views->faces[axis], cells) + side * views->faces[axis].stride[axis];
        const double multiplicity = axis == along ? 2 : row_multiplicity(problem, axis, side, cells->at[axis]);
        const double at_end =
            rows[end] + row_multiplicity(problem, axis, side, cells->at[axis] + (axis == along) * end) * values[end];
        for (int i = 0; i < cells->count; i++) rows[i] += multiplicity * values[i];
        rows[end] = at_end;
    }
    double *capacity = views->capacity.data ? span_in(&views->capacity, cells) : NULL;
    const double uniform = views->material->capacity.least;
    for (int i = 0; i < cells->count; i++) {
        const double row = rows[i] / (capacity ? capacity[i] : uniform);
        bound = row > bound ? row : bound;
    }
    for (int i = 0; capacity && problem->scheme == SCHEME_EXPLICIT && i < cells->count; i++)
        capacity[i] = 1 / capacity[i];
    greatest[0] = fmax(greatest[0], bound);
}

static bool is_uniform(const grid_material *self)
{
    return is_even(&self->conductivity) && !self->capacity.field;
}

static hw_status assemble(const assembly_views *views, const hw_grid *grid)
{
    const heat_problem *problem = views->problem;
    if (quantity_is_integrated(&problem->body.conductivity[0])) HW_TRY(integrate_conductivity(views, grid));
    if (is_uniform(views->material)) return HW_OK;
    for (int axis = 0; axis < problem->shape.dimensions && views->conductivity.data; axis++)
        conductivity_combine(problem, &views->conductivity, axis, &views->faces[axis]);
    HW_TRY(add_films(views, grid));
    double bound[3] = {0};
    each_face_layer(views, connect_span, bound);
    axis_order_greatest(&problem->shape.order, views->faces[0].owned, bound_span, views, 1, bound);
    MPI_Allreduce(MPI_IN_PLACE, bound, 1, MPI_DOUBLE, MPI_MAX, hw_grid_comm(grid));
    views->material->limit = 2 / bound[0];
    return HW_OK;
}

static bool conducts_across(const heat_problem *problem, int axis)
{
    return conductivity_acts_on(problem, 2 * axis) || conductivity_acts_on(problem, 2 * axis + 1);
}

/* The wall conductances of an axis that is not stored: one layer for each wall, or one of zeros if neither conducts. */
static hw_status create_side(const heat_problem *problem, const hw_grid *grid, int stored, hw_view *side)
{
    const hw_box block = hw_grid_owned(grid);
    const hw_index cells = hw_box_cells(block),
                   layers = 1 + conducts_across(problem, problem->shape.order.user[stored]);
    HW_TRY(hw_memory_check(hw_grid_comm(grid), (double)(layers * cells) * sizeof(double), "the walls' conductances"));
    *side = view_packed(allocate(layers * cells, sizeof(double)), block);
    side->stride[stored] = (layers - 1) * cells;
    return HW_OK;
}

static hw_status create_faces(const heat_problem *problem, hw_grid *grid, grid_material *self)
{
    static const char *const names[] = {"x conductance", "y conductance", "z conductance"};
    const hw_boundary kept = {.size = sizeof kept, .flags = HW_BOUNDARY_STORED};
    const axis_order *order = &problem->shape.order;
    for (int stored = 0; stored < order->dimensions; stored++) {
        const int axis = order->user[stored];
        HW_TRY(hw_field_create(grid, names[axis], HW_F64, 1, &self->faces[stored]));
        if (!problem_is_periodic(problem, axis))
            HW_TRY(hw_field_set_boundary(self->faces[stored], 2 * stored + 1, &kept));
    }
    for (int stored = order->dimensions; stored < problem->shape.dimensions; stored++)
        HW_TRY(create_side(problem, grid, stored, &self->sides[stored]));
    if (!self->conductivity.field) return HW_OK;
    HW_TRY(hw_halo_begin(self->conductivity.field, 1, HW_STAR, 0));
    return hw_halo_end(self->conductivity.field);
}

static hw_status connect_faces(const heat_problem *problem, hw_grid *grid, grid_material *self)
{
    HW_TRY(create_faces(problem, grid, self));
    const axis_order *order = &problem->shape.order;
    assembly_views all = {.problem = problem, .material = self};
    for (int axis = 0; axis < 3; axis++)
        all.faces[axis] = axis_order_user_view(order, self->sides[order->stored[axis]]);
    enum { FIELDS = 5 };
    hw_field *fields[FIELDS] = {self->conductivity.field, self->capacity.field, self->faces[order->stored[0]],
                                self->faces[order->stored[1]], self->faces[order->stored[2]]};
    hw_view *views[FIELDS] = {&all.conductivity, &all.capacity, &all.faces[0], &all.faces[1], &all.faces[2]};
    for (int i = 0; i < FIELDS; i++)
        if (fields[i]) HW_TRY(axis_order_map(order, fields[i], HW_READ_WRITE, views[i]));
    const hw_status status = assemble(&all, grid);
    for (int i = 0; i < FIELDS; i++)
        if (fields[i]) hw_field_unmap(fields[i]);
    return status;
}

hw_status material_connect(const heat_problem *problem, hw_grid *grid, grid_material *self)
{
    if (quantity_is_integrated(&problem->body.conductivity[0]) || !is_uniform(self))
        HW_TRY(connect_faces(problem, grid, self));
    hw_field_destroy(self->conductivity.field);
    self->conductivity.field = NULL;
    for (int axis = 0; axis < problem->shape.dimensions; axis++) {
        if (conducts_across(problem, axis)) continue;
        hw_view *side = &self->sides[problem->shape.order.stored[axis]];
        free(side->data);
        side->data = NULL;
    }
    if (!is_uniform(self)) return HW_OK;
    material_release_faces(self);
    self->limit = material_uniform_limit(problem, self->conductivity.least, self->capacity.least);
    return HW_OK;
}
