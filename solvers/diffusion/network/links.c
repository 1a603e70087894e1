#include "diffusion/network/links.h"

#include "diffusion/composite/conductivity.h"
#include "diffusion/inputs/inspect.h"
#include "diffusion/network/cut_paths.h"
#include "diffusion/network/nodes.h"
#include "diffusion/problem/metric.h"

#include <stdlib.h>

static hw_status out_of_memory(void)
{
    return hw_error_set(HW_ERR_MEMORY, "out of memory for the means of the conductivity.");
}

static hw_status integrate_axis(const conductor *along, cut_cells *cuts, hw_view *faces)
{
    const heat_problem *problem = along->body->problem;
    const hw_box owned = geometry_owned(&problem->shape, along->body->site.maps->grid);
    hw_box all = owned;
    all.hi[along->axis]++;
    *faces = axis_order_packed(&problem->shape.order, calloc(hw_box_cells(all) + 1, sizeof(double)), all);
    faces->owned = owned;
    return faces->data ? conductivity_integrate(problem, &along->whole, cuts, along->axis, faces) : out_of_memory();
}

hw_status links_survey(const equation *form, const body_cells *body, hw_field *u, conduction_survey *survey,
                       cut_cells **cuts)
{
    const heat_problem *problem = body->problem;
    const hw_grid *grid = body->site.maps->grid;
    conductor *conductors = survey->conductors;
    for (int axis = 0; axis < problem->shape.dimensions; axis++)
        HW_TRY(conductor_create(&form->axes[axis], body, axis, u, &conductors[axis]));
    if (form->may_be_cut && quantity_varies(&conductors->reference)) {
        quantity *kept = formula_pool_allocate(problem->pool, 1, sizeof *kept);
        *kept = conductors->reference;
        HW_TRY(cut_cells_survey(kept, &problem->shape, grid, cuts));
    }
    for (int axis = 0; axis < problem->shape.dimensions; axis++)
        if (quantity_varies(&conductors[axis].reference))
            HW_TRY(hw_error_agree(hw_grid_comm(grid), integrate_axis(&conductors[axis], *cuts, &survey->faces[axis])));
    if (problem->body.is_isotropic && survey->faces->data)
        HW_TRY(conductivity_follow_thin(problem, &conductors->whole, grid, survey->faces));
    return contacts_create(body, &survey->contacts);
}

void links_release_survey(conduction_survey *survey)
{
    for (int axis = 0; axis < 3; axis++) {
        conductor_release(&survey->conductors[axis]);
        free(survey->faces[axis].data);
    }
    contacts_release(&survey->contacts);
    *survey = (conduction_survey){0};
}

typedef struct {
    const conduction_survey *survey;
    const conductor *along;
    /* The resistivities of the half cells 2i - 1 and 2i of link i, by phase, with the axis varying slowest. No data
     * where the halves do not matter. */
    hw_view halves;
    hw_index phase_stride;
    hw_view fields[LINK_FIELDS];
} link_builder;

static hw_status split_layers(const link_builder *self, hw_index first, hw_index beyond, hw_index shift)
{
    const int axis = self->along->axis;
    hw_lattice lattice = geometry_lattice(self->along->body->site.shape, BODY);
    lattice.spacing[axis] /= 2;
    lattice.cells[axis] *= 2;
    hw_box layers = self->halves.owned;
    layers.lo[axis] = first;
    layers.hi[axis] = beyond;
    if (hw_box_cells(layers) == 0) return HW_OK;
    hw_means_desc request = integrand_request(lattice, layers, &self->halves);
    request.lo[axis] += shift;
    request.hi[axis] += shift;
    return conductor_split_cells(self->along, request, self->phase_stride);
}

static hw_status split_halves(link_builder *self, hw_box box)
{
    const conductor *along = self->along;
    const heat_problem *problem = along->body->problem;
    const int axis = along->axis;
    const bool matters = along->count > 1 || problem->shape.faces[axis] || problem->regions.has_outside ||
                         law_is_local(along->form->phases.list->law);
    if (!matters || (along->count == 1 && !self->survey->faces[axis].data) || hw_box_cells(box) == 0) return HW_OK;
    box.lo[axis] = 2 * box.lo[axis] - 1;
    box.hi[axis] = 2 * box.hi[axis] - 1;
    self->halves.owned = box;
    self->phase_stride = 1;
    for (int turn = 1; turn <= 3; turn++) {
        const int next = (axis + turn) % 3;
        self->halves.stride[next] = self->phase_stride;
        self->phase_stride *= box.hi[next] - box.lo[next];
    }
    if (!(self->halves.data = malloc(along->count * self->phase_stride * sizeof(double)))) return out_of_memory();
    const bool wraps = box.lo[axis] < 0 && problem_is_periodic(problem, axis);
    if (wraps) HW_TRY(split_layers(self, -1, 0, 2 * problem->shape.cells[axis]));
    return split_layers(self, box.lo[axis] > 0 ? box.lo[axis] : !wraps, box.hi[axis], 0);
}

/* One side of a link. */
typedef struct {
    double variables[VARIABLES], parts[MOST_PHASES], length, resistivity;
    bool is_cut;
    double least; /* the resistivity of what a node's move takes from the link */
} half_link;

static void describe_cut_half(const conductor *along, const hw_index cell[3], int side, half_link *half)
{
    cut_path path;
    cut_path_find(along, cell, !side, &path);
    memcpy(half->variables, path.point, sizeof path.point);
    half->least = path.least;
    for (int phase = 0; phase < along->count; phase++)
        half->parts[phase] = path.shares[phase] * (path.least + path.excess / half->length);
}

static void describe_half(const link_builder *self, const hw_index link[3], int side, half_link *half)
{
    const conductor *along = self->along;
    const geometry *shape = along->body->site.shape;
    const int axis = along->axis;
    hw_index cell[3] = {link[0], link[1], link[2]}, at[3] = {link[0], link[1], link[2]}, wrapped[3];
    cell[axis] += side - 1;
    at[axis] = 2 * link[axis] + side - 1;
    labels_wrap(shape, cell, wrapped);
    half->length = metric_width(shape, axis, wrapped[axis]) / 2;
    half->is_cut = body_fraction(along->body, cell) < 1;
    if (half->is_cut) {
        describe_cut_half(along, cell, side, half);
    } else if (self->halves.data) {
        for (int phase = 0; phase < along->count; phase++)
            half->parts[phase] = view_at(&self->halves, at)[phase * self->phase_stride];
    } else {
        half->parts[0] = self->survey->faces[axis].data ? 1 : 1 / along->reference.value;
    }
    if (!half->is_cut && along->form->given->maps) maps_variables(along->body->site.maps, cell, half->variables);
    half->resistivity = conductor_total(along, half->parts);
    if (!half->is_cut) half->least = half->resistivity;
}

/* `resistances` start as zeros. Returns the side whose law is not allowed, or -1. */
static int resist(const link_builder *self, const hw_index cell[3], double resistances[LINK_FIELDS])
{
    const conductor *along = self->along;
    const int axis = along->axis;
    const hw_view *faces = &self->survey->faces[axis];
    const double area = body_link_area(along->body, cell, 2 * axis);
    *resistances = INFINITY;
    if (area == 0) return -1;
    half_link halves[2];
    for (int side = 0; side < 2; side++) describe_half(self, cell, side, &halves[side]);
    const bool is_cut = halves[0].is_cut || halves[1].is_cut;
    const double length = halves[0].length + halves[1].length,
                 mean = (halves[0].resistivity + halves[1].resistivity) / 2;
    const double conductivity = faces->data && !is_cut ? *view_at(faces, cell) : 1 / mean;
    if (conductivity < least_conductivity) return -1;
    const double whole = halves[0].length * halves[0].resistivity + halves[1].length * halves[1].resistivity;
    const double lost = is_cut ? length * (1 - node_link_share(self->survey->conductors, cell, axis, length)) : 0;
    const double factor = (1 - lost * fmin(halves[0].least, halves[1].least) / whole) / (conductivity * mean * area);
    const double own = factor * whole, unit = metric_unit_volume(along->body->site.shape);
    *resistances = unit * contacts_resistance(&self->survey->contacts,
                                              &(contact_link){cell, axis, area, length, own, along->reference.formula});
    for (int side = 0; side < 2; side++)
        if (!conductor_add(along, halves[side].parts, unit * factor * halves[side].length, halves[side].variables,
                           resistances, resistances + 1 + side, 2))
            return side;
    return -1;
}

static void store(const link_builder *self, const hw_index cell[3], double resistances[LINK_FIELDS])
{
    const conduction *form = self->along->form;
    if (form->form == LINKS_FACTORED) {
        *view_at(self->fields, cell) = 1 / (resistances[0] + 2 * (resistances[1] + resistances[2]));
        return;
    }
    *view_at(self->fields, cell) = *resistances;
    for (int field = 1; field < 1 + 2 * form->law_count; field += 2) {
        const bool is_local = law_is_local(form->laws[field / 2]);
        *view_at(&self->fields[field], cell) = 2 * (resistances[field] + (is_local ? 0 : resistances[field + 1]));
        if (is_local) *view_at(&self->fields[field + 1], cell) = 2 * resistances[field + 1];
    }
}

/* The greatest is the negative of the position of the first cell with a law that is not allowed. */
static void link_row(const void *context, const row *next)
{
    const link_builder *self = context;
    const geometry *shape = self->along->body->site.shape;
    for (int i = 0; i < next->cells.count; i++) {
        hw_index cell[3];
        row_cell(&shape->order, &next->cells, i, cell);
        double resistances[LINK_FIELDS] = {0};
        const int faulty = resist(self, cell, resistances);
        store(self, cell, resistances);
        if (faulty < 0) continue;
        cell[self->along->axis] += faulty - 1;
        labels_wrap(shape, cell, cell);
        *next->greatest = greater(*next->greatest, -inspect_position(shape, cell));
    }
}

static hw_status refuse_map(const conductor *along, double position)
{
    const geometry *shape = along->body->site.shape;
    const quantity *given = along->form->given;
    hw_index cell[3];
    inspect_cell_at(shape, position, cell);
    return run_file_error(given->file, given->key,
                          "or a region's own is negative or not finite at %s, by a map's value there.",
                          geometry_name(shape, geometry_centre(shape, cell, 0), false).text);
}

hw_status links_create_field(hw_grid *grid, int stored, hw_field **field)
{
    HW_TRY(hw_field_create(grid, "conductance", HW_F64, 1, field));
    if (hw_grid_describe(grid)->periodic[stored]) return HW_OK;
    return hw_field_set_boundary(*field, 2 * stored + 1,
                                 &(hw_boundary){sizeof(hw_boundary), .flags = HW_BOUNDARY_STORED});
}

static hw_status create_fields(const conductor *along, axis_links *links)
{
    const conduction *form = along->form;
    hw_grid *grid = along->body->site.maps->grid;
    if (form->form == LINKS_FACTORED)
        return links_create_field(grid, along->body->site.shape->order.stored[along->axis], links->fields);
    for (int field = 0; field < 1 + 2 * form->law_count; field++)
        if (field == 0 || field % 2 || law_is_local(form->laws[field / 2 - 1]))
            HW_TRY(hw_field_create(grid, "resistance", HW_F64, 0, &links->fields[field]));
    return HW_OK;
}

static hw_status link_axis(const conduction_survey *survey, const conductor *along, axis_links *links)
{
    const geometry *shape = along->body->site.shape;
    const hw_grid *grid = along->body->site.maps->grid;
    link_builder self = {.survey = survey, .along = along};
    HW_TRY(create_fields(along, links));
    for (int field = 0; field < LINK_FIELDS; field++)
        if (links->fields[field])
            HW_TRY(axis_order_map(&shape->order, links->fields[field], HW_WRITE, &self.fields[field]));
    hw_status status = hw_error_agree(hw_grid_comm(grid), split_halves(&self, geometry_owned(shape, grid)));
    row_totals found;
    if (status == HW_OK) status = rows_each(&(row_pass){&shape->order, link_row, &self, 1, {*links->fields}}, &found);
    free(self.halves.data);
    for (int field = 0; field < LINK_FIELDS; field++)
        if (links->fields[field]) hw_field_unmap(links->fields[field]);
    HW_TRY(status);
    return isinf(*found.greatest) ? HW_OK : refuse_map(along, -*found.greatest);
}

hw_status links_create(const conduction_survey *survey, axis_links links[3])
{
    const geometry *shape = survey->conductors->body->site.shape;
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const conductor *along = &survey->conductors[axis];
        const term *phases = along->form->phases.list;
        for (int phase = 0, law = 0; phase < along->count; phase++)
            if (law_is_dynamic(phases[phase].law)) links[axis].typical[law++] = along->typical[phase];
        if (along->form->form == LINKS_UNIFORM)
            links[axis].uniform =
                phases->profile.value / (shape->spacing[axis] * shape->spacing[axis]) / (phases->law ? 2 : 1);
        else if (shape->order.stored[axis] < shape->order.dimensions)
            HW_TRY(link_axis(survey, along, &links[axis]));
    }
    return contacts_check(&survey->contacts);
}

void links_release(axis_links links[3])
{
    for (int axis = 0; axis < 3; axis++)
        for (int field = 0; field < LINK_FIELDS; field++) hw_field_destroy(links[axis].fields[field]);
}
