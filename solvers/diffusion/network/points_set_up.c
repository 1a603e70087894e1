/* points_create: the weights of each probe's cells and facets. */
#include "diffusion/inputs/cells.h"
#include "diffusion/network/cut_paths.h"
#include "diffusion/network/nodes.h"
#include "diffusion/network/points.h"
#include "diffusion/problem/metric.h"
#include "program/allocate.h"

#include <stdlib.h>

/* A point may lie this share of a cell outside the body, as one typed for a round surface does. */
static const double slack = 0.02;

/* What the owner of a corner's cell knows about it. The other ranks have zeros. */
typedef struct {
    double is_body, holds_point, is_cut, factor, shift[3];
    contact_side solid, point_solid;
    double conductivity, is_layered; /* at its centroid, and whether its mean is far from that */
} corner_facts;

typedef struct {
    const network *net;
    const conduction_survey *survey;
    const probe_point *given;
    probe_site site;
    int axis; /* whose conductivity weighs the nodes */
    corner_facts corners[CORNERS];
    double linear[CORNERS], weights[CORNERS];
} probe_plan;

/* The corner of the same cell that lies on no wall. */
static int cell_corner(const probe_site *site, int corner)
{
    for (int axis = 0; axis < 3; axis++)
        if (site->face[axis] != INNER) corner &= ~(1 << axis);
    return corner;
}

/* The point's variables, moved by some share of a cell but kept inside a corner's. False if that is too far. */
static bool move_into(const probe_plan *self, const hw_index cell[3], int direction, double variables[VARIABLES])
{
    const geometry *shape = &self->net->problem->shape;
    maps_variables(self->net->site.maps, cell, variables);
    bool is_near = true;
    for (int axis = 0; axis < shape->dimensions; axis++, direction /= 3) {
        const double width = shape->spacing[axis], reach = (0.5 - 1e-9) * width, at = self->given->at[axis];
        variables[axis] += fmin(fmax(at + (direction % 3 - 1) * slack * width - variables[axis], -reach), reach);
        is_near &= fabs(variables[axis] - at) <= 2 * slack * width;
    }
    return is_near;
}

/* The static law at the cell's centre, over its typical value. */
static double law_factor(const conductor *along, const double variables[VARIABLES])
{
    for (int phase = 0; phase < along->count; phase++) {
        const term *own = &along->form->phases.list[phase];
        if (own->law && !law_is_dynamic(own->law) && hw_expression_value(own->where, variables) != 0)
            return fmax(hw_expression_value(own->law, variables) / along->typical[phase], lifted_zero);
    }
    return 1;
}

static bool is_layered(const probe_plan *self, const hw_index cell[3], bool is_cut, const double variables[VARIABLES])
{
    const geometry *shape = &self->net->problem->shape;
    const conductor *along = &self->survey->conductors[self->axis];
    if (!self->net->site.body || !quantity_varies(&along->reference)) return false;
    hw_lattice box = {.cells = {1, 1, 1, 1}};
    for (int face = 0; face < 2 * shape->dimensions; face++) {
        const int axis = face / 2;
        box.spacing[axis] = shape->spacing[axis];
        box.origin[axis] = variables[axis] - box.spacing[axis] / 2;
        if (!is_cut) continue;
        cut_path path;
        cut_path_find(&self->survey->conductors[axis], cell, face % 2, &path);
        if (path.excess > 0.25 * path.least * metric_width(shape, axis, cell[axis])) return true;
    }
    return !is_cut && hw_expression_value(along->reference.formula, variables) >
                          1.25 * integrand_over(&along->whole, box, HW_MEAN_HARMONIC, 0);
}

static void describe_corner(probe_plan *self, int corner, corner_facts *facts)
{
    enum { DIRECTIONS = 27, STILL = 13 };
    const body_cells *body = self->net->body;
    const contact_map *contacts = &self->survey->contacts;
    hw_index cell[3];
    probe_site_cell(&self->site, corner, cell);
    if (!cells_hold(geometry_owned(body->site.shape, self->net->grid), cell)) return;
    double variables[VARIABLES];
    move_into(self, cell, STILL, variables);
    if (contacts->label) facts->point_solid = contacts_side_at(contacts, variables);
    facts->factor = 1;
    if (body_fraction(body, cell) == 0) return;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (move_into(self, cell, direction, variables) &&
            (!body->site.body || hw_expression_value(body->site.body, variables) != 0))
            facts->holds_point = 1;
    facts->is_body = 1;
    facts->is_cut = body_fraction(body, cell) < 1;
    body_centroid(body, cell, variables);
    facts->factor = law_factor(&self->survey->conductors[self->axis], variables);
    facts->conductivity =
        facts->factor * hw_expression_value(self->survey->conductors[self->axis].reference.formula, variables);
    facts->is_layered = is_layered(self, cell, facts->is_cut, variables);
    if (contacts->label) facts->solid = contacts_side_at(contacts, variables);
    const node_shift shift = node_shift_of(self->survey->conductors, cell);
    for (int axis = 0; axis < 3; axis++) facts->shift[axis] = shift.distance * shift.inwards[axis];
}

/* A contact between the point and a node counts as if it were spread along the way. */
static double contact_resistivity(const probe_plan *self, int corner)
{
    const probe_site *site = &self->site;
    const contact_side sides[2] = {self->corners->point_solid, self->corners[corner].solid};
    int across = self->axis;
    for (int axis = 0; axis < 3; axis++)
        if (corner >> axis & 1 && self->corners[1 << axis].solid.label == sides[1].label) across = axis;
    double variables[VARIABLES] = {self->given->at[0], self->given->at[1], self->given->at[2]};
    const double way = corner >> across & 1 ? 1 - fabs(site->offset[across]) : fmax(fabs(site->offset[across]), 1e-9);
    return contacts_between(&self->survey->contacts, sides, variables) /
           (way * metric_width(&self->net->problem->shape, across, site->cell[0][across]));
}

/* How far the point lies from a corner's node, in true coordinates. */
static double distance_from(const probe_plan *self, int corner, int axis)
{
    const geometry *shape = &self->net->problem->shape;
    const probe_site *site = &self->site;
    const double own = metric_width(shape, axis, site->cell[0][axis]),
                 next = metric_width(shape, axis, site->cell[1][axis]);
    return site->offset[axis] * own -
           (corner >> axis & 1) * copysign((own + next) / 2, site->offset[axis] < 0 ? -1 : 1) -
           self->corners[corner].shift[axis];
}

/* Beside an outline there is no path to weigh a node by, so one in another material than the point's has no weight to
 * speak of. Its facets still give the gradient. */
static bool is_foreign(const probe_plan *self, int corner)
{
    const corner_facts *own = self->corners, *other = &self->corners[corner];
    while (!own->holds_point) own++;
    const double ratio = other->conductivity / own->conductivity;
    return other != own && (own->is_layered || other->is_layered || ratio > 2 || ratio < 0.5);
}

/* `gap` becomes what interpolation leaves of the way to the point. */
static void weigh_corners(probe_plan *self, double gap[3])
{
    const heat_problem *problem = self->net->problem;
    const conductor *along = &self->survey->conductors[self->axis];
    double nodes[CORNERS], factors[CORNERS], ones[CORNERS], totals[2] = {0};
    bool is_cut = false;
    probe_site_weigh_linearly(&self->site, problem->shape.dimensions, nodes);
    for (int corner = 0; corner < CORNERS; corner++) {
        const corner_facts *facts = &self->corners[cell_corner(&self->site, corner)];
        factors[corner] = facts->factor * (quantity_varies(&along->reference) ? 1 : along->reference.value);
        ones[corner] = 1;
        is_cut |= nodes[corner] > 0 && facts->is_cut;
    }
    const integrand *formula = quantity_varies(&along->reference) && !is_cut ? &along->whole : NULL;
    for (int corner = 0; corner < CORNERS; corner++) {
        const int own = cell_corner(&self->site, corner);
        if (!self->corners[own].is_body || !(nodes[corner] > 0 || self->corners[own].holds_point)) continue;
        const double weight = fmax(nodes[corner], 1e-30) * (is_cut && is_foreign(self, own) ? 1e-45 : 1);
        const double linear = weight / probe_site_resistivity(&self->site, problem, NULL, ones, corner);
        const double resistivity =
            probe_site_resistivity(&self->site, problem, formula, is_cut ? ones : factors, corner);
        const double weighed =
            weight / (resistivity + (self->survey->contacts.label ? contact_resistivity(self, own) : 0));
        self->linear[own] += linear;
        self->weights[own] += weighed;
        totals[0] += linear;
        totals[1] += weighed;
    }
    for (int corner = 0; corner < CORNERS; corner++) {
        self->linear[corner] /= totals[0];
        self->weights[corner] /= totals[1];
        for (int axis = 0; axis < problem->shape.dimensions; axis++)
            gap[axis] += self->linear[corner] * distance_from(self, corner, axis);
    }
}

static bool lies_on(const probe_plan *self, const facet *piece)
{
    const geometry *shape = &self->net->problem->shape;
    double beyond = 0;
    for (int axis = 0; axis < shape->dimensions; axis++)
        beyond += piece->normal[axis] * (self->given->at[axis] - piece->at[axis]) / shape->spacing[axis];
    return beyond >= -(facet_is_aligned(piece) ? 1e-6 : slack);
}

/* The mean resistivity from a whole cell's centre to the point, over that from the centre to a face. */
static double layering_towards(const probe_plan *self, const facet *piece)
{
    const geometry *shape = &self->net->problem->shape;
    const int axis = piece->face / 2;
    const conductor *along = &self->survey->conductors[axis];
    const double centre = geometry_centre(shape, piece->cell, 0).at[axis];
    const double half = (piece->face % 2 - 0.5) * shape->spacing[axis], way = self->given->at[axis] - centre;
    if (!quantity_varies(&along->reference) || body_fraction(along->body, piece->cell) < 1 ||
        !(way / half > 1e-6 && way / half < 1))
        return 1;
    double means[2];
    for (int which = 0; which < 2; which++) {
        hw_lattice line = {.cells = {1, 1, 1, 1}};
        memcpy(line.origin, piece->at, sizeof piece->at);
        line.origin[axis] = centre + fmin(which ? half : way, 0);
        line.spacing[axis] = fabs(which ? half : way);
        means[which] = integrand_over(&along->whole, line, HW_MEAN_HARMONIC, 0);
    }
    return isnan(means[1] / means[0]) ? 1 : means[1] / means[0];
}

static void find_facets(const surface *on, const hw_index cell[3], facet_batch *batch)
{
    const hw_box box = {{cell[0], cell[1], cell[2]}, {cell[0] + 1, cell[1] + 1, cell[2] + 1}};
    double unused = 0;
    hw_index position = 0;
    surface_next_batch(on, box, &(hw_view){.data = &unused}, &position, batch);
}

/* Facets of a cell that face the same way give the same gradient, so they share it. This is their area. */
static double area_facing_alike(const surface_list *surfaces, const facet *piece)
{
    double area = 0;
    facet_batch batch;
    for (const surface *on = surfaces->list; on < surfaces->list + surfaces->count; on++) {
        find_facets(on, piece->cell, &batch);
        for (int i = 0; i < batch.count; i++) {
            const facet *other = batch_facet(on, &batch, i);
            double cosine = 0;
            for (int axis = 0; axis < 3; axis++) cosine += piece->normal[axis] * other->normal[axis];
            if (cosine > 0.9) area += other->area;
        }
    }
    return area;
}

/* Facets of a face count on the point's side only, each by its part of that face. The slanted facets of the cut cells
 * all have about the same normal, so together they stand for the cells that have none. */
static double facet_factor(const probe_plan *self, int corner, const surface *on, hw_index number, const double gap[3])
{
    const facet *piece = &on->facets.list[number];
    double along = lies_on(self, piece) ? on->coats[number] : 0, cut = 0;
    for (int axis = 0; axis < 3; axis++) along += piece->normal[axis] * gap[axis];
    for (int other = 0; other < CORNERS; other++) cut += self->corners[other].is_cut * self->weights[other];
    const double factor = self->weights[corner] * along / on->depths[number];
    const double alike = area_facing_alike(&self->net->surfaces, piece);
    if (piece->face == BODY) return cut > 0 ? factor / cut * (piece->area / alike) : 0;
    const double open = fmax(body_open_area(self->net->body, piece->cell, piece->face), alike);
    return along > 1e-12 * on->depths[number] ? factor * layering_towards(self, piece) * piece->area / open : 0;
}

static void add_facets(const probe_plan *self, int corner, const double gap[3], point_probes *result, probe_node *node)
{
    const network *net = self->net;
    double on_fixed = 0;
    facet_batch batch;
    for (const surface *on = net->surfaces.list; on < net->surfaces.list + net->surfaces.count; on++) {
        find_facets(on, node->cell, &batch);
        for (int i = 0; i < batch.count; i++) {
            const double factor = facet_factor(self, corner, on, batch.facets[i], gap);
            if (factor == 0) continue;
            node->facets = allocated(realloc(node->facets, (node->facet_count + 1) * sizeof *node->facets));
            node->facets[node->facet_count++] = (facet_share){on, batch.facets[i], factor};
            if (on->owner.edge->kind == WALL_FIXED && batch_facet(on, &batch, i)->face != BODY) on_fixed += factor;
            result->feels_changes |=
                on->owner.edge->film.uses[TIME] || on->owner.edge->value.uses[TIME] || on->conducts->given->uses[TIME];
        }
    }
    /* In a corner between fixed walls, a reading does not go past them. */
    for (int number = 0; number < node->facet_count && on_fixed > node->weight; number++)
        node->facets[number].factor *= node->weight / on_fixed;
}

/* A point that is typed for a round outline lies near it. */
static const quantity *fixed_outline_at(const probe_plan *self)
{
    const heat_problem *problem = self->net->problem;
    const geometry *shape = &problem->shape;
    if (!problem->regions.has_outside) return NULL;
    const expression label = metric_on_grid(shape, regions_label_outside(&problem->regions, problem->pool));
    for (int face = 0; face < 2 * shape->dimensions && !formula_uses(label, MAP_SET); face++) {
        double at[VARIABLES] = {self->given->at[0], self->given->at[1], self->given->at[2]};
        at[face / 2] += (face % 2 ? 1e-3 : -1e-3) * shape->spacing[face / 2];
        const int owner = (int)hw_expression_value(label, at) - 1;
        const wall *edge = owner == NO_REGION ? NULL : problem->regions.list[owner].outside;
        const bool is_in_grid = fabs((at[face / 2] - shape->origin[face / 2]) / shape->size[face / 2] - 0.5) < 0.5;
        if (is_in_grid && edge && edge->kind == WALL_FIXED && !edge->value.maps) return &edge->value;
    }
    return NULL;
}

static const quantity *fixed_wall_at(const probe_plan *self)
{
    const heat_problem *problem = self->net->problem;
    const geometry *shape = &problem->shape;
    for (int axis = shape->dimensions - 1; axis >= 0; axis--) {
        const int face = self->site.face[axis];
        if (face == INNER || fabs(self->site.offset[axis]) != 0.5) continue;
        const expression label = metric_on_grid(shape, regions_label_wall(&problem->regions, problem->pool, face));
        if (formula_uses(label, MAP_SET)) continue;
        double at[VARIABLES] = {self->given->at[0], self->given->at[1], self->given->at[2]};
        at[axis] -= self->site.offset[axis] * 1e-7 * shape->spacing[axis];
        const int owner = (int)hw_expression_value(label, at) - 1;
        const wall *edge = owner < NO_REGION    ? NULL
                           : owner == NO_REGION ? &problem->walls[face]
                                                : problem->regions.list[owner].walls[face];
        if (edge && edge->kind == WALL_FIXED && !edge->value.maps) return &edge->value;
    }
    return fixed_outline_at(self);
}

static hw_status add_probe(probe_plan *self, point_probes *result, point_reading *reading)
{
    bool is_inside = false;
    for (int corner = 0; corner < CORNERS; corner++) is_inside |= self->corners[corner].holds_point != 0;
    if (!is_inside) return run_file_error(self->net->problem->file, self->given->key, "lies outside the body.");
    double gap[3] = {0};
    weigh_corners(self, gap);
    *reading = (point_reading){result->nodes + result->node_count, .fixed = fixed_wall_at(self)};
    for (int corner = 0; corner < CORNERS && !reading->fixed; corner++) {
        if (self->linear[corner] == 0) continue;
        probe_node *node = &reading->nodes[reading->node_count++];
        *node = (probe_node){.weight = self->weights[corner], .linear_weight = self->linear[corner]};
        probe_site_cell(&self->site, corner, node->cell);
        add_facets(self, corner, gap, result, node);
    }
    result->node_count += reading->node_count;
    return HW_OK;
}

static hw_status plan_probe(const conduction_survey *survey, const probe_point *given, point_probes *result,
                            point_reading *reading)
{
    const heat_problem *problem = result->net->problem;
    probe_plan plan = {result->net, survey, given, .site = probe_site_locate(problem, given->at)};
    for (int axis = 0; axis < problem->shape.dimensions; axis++)
        if (plan.site.face[axis] == INNER &&
            (plan.site.face[plan.axis] != INNER || fabs(plan.site.offset[axis]) > fabs(plan.site.offset[plan.axis])))
            plan.axis = axis;
    for (int corner = 0; corner < 1 << problem->shape.dimensions; corner++)
        if (cell_corner(&plan.site, corner) == corner) describe_corner(&plan, corner, &plan.corners[corner]);
    MPI_Allreduce(MPI_IN_PLACE, plan.corners, sizeof plan.corners, MPI_BYTE, MPI_BOR, network_comm(result->net));
    return add_probe(&plan, result, reading);
}

hw_status points_create(network *net, const conduction_survey *survey, point_probes **result)
{
    const probe_list *probes = &net->problem->probes;
    point_probes *self = *result = allocate(1, sizeof *self);
    *self = (point_probes){net, allocate(probes->point_count, sizeof *self->readings),
                           .nodes = allocate(probes->point_count * CORNERS, sizeof *self->nodes), .flux_period = NAN};
    for (int number = 0; number < probes->point_count; number++)
        HW_TRY(plan_probe(survey, &probes->points[number], self, &self->readings[number]));
    MPI_Allreduce(MPI_IN_PLACE, &self->feels_changes, 1, MPI_C_BOOL, MPI_LOR, network_comm(net));
    self->rows = allocate(RECORDER_STEPS * self->node_count, sizeof *self->rows);
    return HW_OK;
}

void points_destroy(point_probes *self)
{
    if (!self) return;
    for (int number = 0; number < self->node_count; number++) free(self->nodes[number].facets);
    free(self->nodes);
    free(self->readings);
    free(self->rows);
    free(self);
}
