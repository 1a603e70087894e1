/* surfaces_create: sorting the facets by wall, and the resistance behind each. */
#include "diffusion/composite/conductivity.h"
#include "diffusion/inputs/cells.h"
#include "diffusion/network/cut_paths.h"
#include "diffusion/network/nodes.h"
#include "diffusion/network/surface.h"
#include "diffusion/problem/metric.h"
#include "diffusion/readings/balance.h"
#include "program/allocate.h"

#include <stdlib.h>

/* The resistivity between a facet and the node of its cell, by phase, for a whole cell. */
static void split_behind(const conduction_survey *survey, const facet *piece, int axis, double point[VARIABLES],
                         double parts[MOST_PHASES])
{
    const conductor *along = &survey->conductors[axis];
    const body_cells *body = along->body;
    const geometry *shape = body->site.shape;
    maps_variables(body->site.maps, piece->cell, point);
    hw_lattice half = {.cells = {1, 1, 1, 1}};
    for (int other = 0; other < shape->dimensions; other++) {
        half.spacing[other] = shape->spacing[other] / (other == axis ? 2 : 1);
        half.origin[other] = point[other] - (other == axis && piece->face % 2 ? 0 : shape->spacing[other] / 2);
    }
    conductor_split_box(along, half, point, parts);
    const hw_view *faces = &survey->faces[axis];
    const bool is_wall = geometry_on_wall(shape, piece->cell, piece->face) && !problem_is_periodic(body->problem, axis);
    if (!faces->data || !is_wall || !conductivity_acts_on(body->problem, piece->face)) return;
    const double scale =
        1 / (conductor_total(along, parts) * view_at(faces, piece->cell)[piece->face % 2 * faces->stride[axis]]);
    for (int phase = 0; phase < along->count; phase++) parts[phase] *= scale;
}

/* The same for a cut cell. Returns the depth of that material which resists as much as the layers before the facet. */
static double split_behind_cut(const conduction_survey *survey, const facet *piece, int axis, double point[VARIABLES],
                               double parts[MOST_PHASES])
{
    const conductor *along = &survey->conductors[axis];
    cut_path path;
    cut_path_find(along, piece->cell, piece->normal[axis] > 0, &path);
    memcpy(point, path.point, sizeof path.point);
    const double scale =
        hw_expression_value(along->reference.formula, point) / node_conductivity(survey->conductors, piece, point);
    for (int phase = 0; phase < along->count; phase++) parts[phase] = path.shares[phase] * path.least * scale;
    return fabs(piece->normal[axis]) * path.excess / path.least;
}

static void describe_facet(const conduction_survey *survey, surface *self, hw_index number)
{
    const conductor *along = &survey->conductors[self->axis];
    const geometry *shape = along->body->site.shape;
    facet *piece = &self->facets.list[number];
    double point[VARIABLES], parts[MOST_PHASES], *resistance = &self->resistances[number];
    if (body_fraction(along->body, piece->cell) < 1)
        self->coats[number] = split_behind_cut(survey, piece, self->axis, point, parts);
    else
        split_behind(survey, piece, self->axis, point, parts);
    self->areas[number] = piece->area / metric_unit_volume(shape);
    const double width = metric_width(shape, self->axis, piece->cell[self->axis]);
    double *depth = &self->depths[number];
    *depth = node_depth(survey->conductors, piece) + self->coats[number];
    if (fabs(*depth) < 1e-9 * width) *depth = 1e-9 * width;
    if (conductor_total(along, parts) * (1 + self->coats[number] / width) * least_conductivity > 1 ||
        !conductor_add(along, parts, *depth, point, resistance, resistance + self->facets.count, self->facets.count))
        *resistance = INFINITY;
    for (int axis = 0; axis < shape->dimensions; axis++) piece->at[axis] = metric_to_grid(shape, axis, piece->at[axis]);
}

static hw_status take_facets(const conduction_survey *survey, const facet_list *all, surface *self)
{
    hw_index count = 0;
    for (const facet *piece = all->list; piece < all->list + all->count; piece++)
        count += piece->region == self->owner.region && facet_axis(piece) == self->axis;
    self->facets.list = malloc((count + 1) * sizeof *self->facets.list);
    self->areas = calloc((4 + self->conducts->law_count) * count + 1, sizeof *self->areas);
    if (!self->facets.list || !self->areas) return hw_error_set(HW_ERR_MEMORY, "out of memory for the walls.");
    self->depths = self->areas + count;
    self->coats = self->depths + count;
    self->resistances = self->coats + count;
    for (const facet *piece = all->list; piece < all->list + all->count; piece++) {
        if (piece->region != self->owner.region || facet_axis(piece) != self->axis) continue;
        const hw_index *at = piece->cell;
        self->facets.list[self->facets.count++] = *piece;
        self->bounds =
            cells_around_both(self->bounds, (hw_box){{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}});
    }
#pragma omp parallel for schedule(dynamic, 64) if (count > 256)
    for (hw_index number = 0; number < count; number++) describe_facet(survey, self, number);
    return HW_OK;
}

typedef struct {
    const equation *form;
    const conduction_survey *survey;
    const axis_links *links;
    cut_cells *cuts;
    surface_list *result;
} builder;

static hw_status add_surface(const builder *self, problem_wall owner, int axis, const facet_list *all)
{
    const body_cells *body = self->survey->conductors->body;
    const wall *edge = owner.edge;
    surface *added = &self->result->list[self->result->count++];
    *added = (surface){owner, body->site.maps, &self->form->axes[axis], .axis = axis,
                       .account = balance_account_of(body->problem, &owner)};
    memcpy(added->typical, self->links[axis].typical, sizeof added->typical);
    added->iterates = edge->kind != WALL_FIXED &&
                      (edge->film.uses[STATE] || edge->value.uses[STATE] || added->conducts->given->uses[STATE]);
    HW_TRY(take_facets(self->survey, all, added));
    HW_TRY(surface_create_inputs(added, body->problem, self->cuts, self->form->samples));
    self->result->changes |= edge->film.uses[TIME] || edge->value.uses[TIME];
    for (int number = 0; number < added->film.form.count; number++)
        self->result->moves |= added->film.form.list[number].moves;
    for (int number = 0; number < added->value.form.count; number++)
        self->result->moves |= added->value.form.list[number].moves;
    return HW_OK;
}

static hw_status add_face(const builder *self, int face)
{
    const body_cells *body = self->survey->conductors->body;
    facet_list all = {0};
    bool is_found = false;
    hw_status status = HW_OK;
    problem_wall next;
    for (int position = 0; status == HW_OK && problem_next_wall(body->problem, &position, &next);) {
        if (next.face != face) continue;
        if (!is_found) status = facets_find(body, face, &all);
        is_found = true;
        for (int axis = 0; axis < body->problem->shape.dimensions && status == HW_OK; axis++)
            if (face == BODY || axis == face / 2) status = add_surface(self, next, axis, &all);
    }
    free(all.list);
    return status;
}

static hw_status check_touches(const surface_list *self, const problem_wall *given, MPI_Comm comm)
{
    bool touches = false;
    for (const surface *next = self->list; next < self->list + self->count; next++)
        touches |= next->owner.edge == given->edge && next->facets.count > 0;
    MPI_Allreduce(MPI_IN_PLACE, &touches, 1, MPI_C_BOOL, MPI_LOR, comm);
    if (touches) return HW_OK;
    return run_file_error(given->edge->value.file, given->edge->value.key, "has no effect: %s.",
                          given->face == BODY
                              ? "the region does not touch the body inside the grid, or later ones cover it"
                              : "what later regions leave of this one does not reach that wall");
}

hw_status surfaces_create(const equation *form, const conduction_survey *survey, const axis_links links[3],
                          cut_cells *cuts, surface_list *self)
{
    const body_cells *body = survey->conductors->body;
    const heat_problem *problem = body->problem;
    const MPI_Comm comm = hw_grid_comm(body->site.maps->grid);
    int most = 0;
    problem_wall next;
    for (int position = 0; problem_next_wall(problem, &position, &next); most += 3) {
        HW_TRY(maps_load(body->site.maps, next.edge->film.formula));
        HW_TRY(maps_load(body->site.maps, next.edge->value.formula));
    }
    for (int face = 0; face < 6 && problem->regions.has_walls; face++)
        HW_TRY(maps_load(body->site.maps, regions_label_wall(&problem->regions, problem->pool, face)));
    *self = (surface_list){.list = allocate(most, sizeof *self->list)};
    for (int face = BODY; face < 2 * problem->shape.dimensions; face++)
        HW_TRY(hw_error_agree(comm, add_face(&(builder){form, survey, links, cuts, self}, face)));
    for (int position = 0; problem_next_wall(problem, &position, &next);)
        if (next.region != NO_REGION) HW_TRY(check_touches(self, &next, comm));
    return HW_OK;
}

void surfaces_release(surface_list *self)
{
    for (surface *next = self->list; next < self->list + self->count; next++) {
        surface_release_inputs(next);
        free(next->facets.list);
        free(next->areas);
    }
    free(self->list);
}
