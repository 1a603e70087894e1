#include "diffusion/outline/contacts.h"

#include "diffusion/problem/metric.h"
#include "program/allocate.h"

#include <stdlib.h>

enum { TOUCHED = 1, NOT_ALLOWED = 2, MOST_CROSSINGS = 32 };

/* A surface whose normal is this close to an axis lies across it. */
static const double aligned = 1 - 1e-9;

hw_status contacts_create(const body_cells *body, contact_map *self)
{
    const heat_problem *problem = body->problem;
    const region_list *regions = &problem->regions;
    cell_maps *maps = body->site.maps;
    *self = (contact_map){.body = body};
    if (!regions->has_contacts) return HW_OK;
    self->label = regions_label_solid(regions, &problem->reader);
    self->findings = allocate(regions->count * regions->count, sizeof *self->findings);
    HW_TRY(maps_load(maps, self->label));
    for (const region *next = regions->list; next < regions->list + regions->count; next++)
        for (int which = 0; which < next->contact_count; which++)
            HW_TRY(maps_load(maps, next->contacts[which].resistance.formula));
    return hw_error_agree(hw_grid_comm(maps->grid), labels_create(maps, self->label, labels_surround(maps),
                                                                  regions->list->shape_key, &self->labels));
}

void contacts_release(contact_map *self)
{
    labels_release(&self->labels);
    free(self->findings);
    *self = (contact_map){0};
}

static int label_at(const contact_map *self, const double variables[VARIABLES])
{
    const geometry *shape = &self->body->problem->shape;
    double point[VARIABLES];
    memcpy(point, variables, sizeof point);
    for (int axis = 0; axis < shape->dimensions; axis++) point[axis] = metric_from_grid(shape, axis, point[axis]);
    return (int)hw_expression_value(self->label, point);
}

static contact_side side_with_label(const contact_map *self, int label, const double variables[VARIABLES])
{
    const region_list *regions = &self->body->problem->regions;
    contact_side side = {.label = label};
    for (int number = 0; number < label; number++)
        if (number == label - 1 || hw_expression_value(regions->list[number].on_grid, variables) != 0)
            side.within[number / 8] |= 1 << number % 8;
    return side;
}

contact_side contacts_side_at(const contact_map *self, const double variables[VARIABLES])
{
    return side_with_label(self, label_at(self, variables), variables);
}

static bool is_within(const contact_side *side, int number)
{
    return side->within[number / 8] >> number % 8 & 1;
}

/* Whether one side is in the later of two regions, and the other is in the earlier alone. So a region has the contacts
 * of those that it covers, as it has their other keys. */
static bool parts(const contact_side sides[2], int earlier, int later)
{
    const contact_side *other = &sides[is_within(sides, later)];
    return is_within(sides, later) != is_within(sides + 1, later) && is_within(other, earlier);
}

double contacts_between(const contact_map *self, const contact_side sides[2], const double variables[VARIABLES])
{
    const region_list *regions = &self->body->problem->regions;
    if (sides[0].label <= 0 || sides[1].label <= 0 || sides[0].label == sides[1].label) return 0;
    const contact *found = NULL;
    int pair = -1; /* that of the latest regions holds */
    for (int own = 0; own < regions->count; own++)
        for (int which = 0; which < regions->list[own].contact_count; which++) {
            const contact *given = &regions->list[own].contacts[which];
            const int later = own > given->other ? own : given->other, earlier = own + given->other - later;
            if (later * regions->count + earlier < pair || !parts(sides, earlier, later)) continue;
            pair = later * regions->count + earlier;
            found = given;
        }
    if (!found) return 0;
    const double value = hw_expression_value(found->resistance.formula, variables);
    const bool is_allowed = quantity_allows(&found->resistance, value);
    atomic_fetch_or(&self->findings[pair], TOUCHED | (is_allowed ? 0 : NOT_ALLOWED));
    return is_allowed ? value : 0;
}

/* Where a link passes from one solid to another. */
typedef struct {
    double at, area;   /* along the link; true */
    double resistance; /* times area */
    double share;      /* of the link's conductance that passes there */
} crossing;

typedef struct {
    const contact_map *map;
    const contact_link *link;
    hw_index cells[2][3];
    double centres[2][VARIABLES];
    crossing found[MOST_CROSSINGS];
    int count;
} link_survey;

/* `surface` has a true area, and its first label lies against its normal. `cells` are those of its two sides. */
static void add_crossing(link_survey *self, const hw_facet *surface, const int cells[2], double at, bool is_whole)
{
    const geometry *shape = self->map->labels.shape;
    const contact_link *link = self->link;
    double sides[2][VARIABLES], resistivity = 0;
    for (int side = 0; side < 2; side++) {
        memcpy(sides[side], self->centres[cells[side]], sizeof *sides);
        for (int axis = 0; axis < shape->dimensions; axis++) {
            const double position = metric_to_grid(shape, axis, surface->centroid[axis]) +
                                    (side ? 1e-6 : -1e-6) * surface->normal[axis] * shape->spacing[axis];
            const double length = shape->size[axis], low = shape->origin[axis];
            sides[side][axis] = position + (position < low ? length : position > low + length ? -length : 0);
        }
        resistivity += 0.5 / hw_expression_value(link->conductivity, sides[side]);
    }
    const contact_side solids[2] = {side_with_label(self->map, (int)surface->labels[0], sides[0]),
                                    side_with_label(self->map, (int)surface->labels[1], sides[1])};
    const double resistance = contacts_between(self->map, solids, sides[solids[1].label > solids[0].label]);
    if (resistance == 0 || self->count == MOST_CROSSINGS) return;
    const double share = surface->area * link->resistance / (link->length * resistivity);
    self->found[self->count++] =
        (crossing){at, surface->area, resistance, is_whole || surface->area > 0.999 * link->area ? 1 : fmin(share, 1)};
}

static double excess_of(const hw_part *part, const hw_part *others, int count)
{
    double excess = part->size;
    for (const hw_part *other = others; other < others + count; other++)
        if (other->label == part->label) excess -= other->size;
    return fmax(excess, 0);
}

static void survey_face(link_survey *self)
{
    const cell_labels *labels = &self->map->labels;
    const int axis = self->link->axis;
    hw_part whole[2];
    const hw_part *low, *high;
    const int lows = labels_on_face(labels, self->cells[0], 2 * axis + 1, &whole[0], &low);
    const int highs = labels_on_face(labels, self->cells[1], 2 * axis, &whole[1], &high);
    double changed = 0, all = 0;
    for (int part = 0; part < lows; part++) changed += excess_of(&low[part], high, highs);
    for (int part = 0; part < lows; part++) all += low[part].size;
    for (const hw_part *first = low; first < low + lows && changed > 5e-3 * all; first++)
        for (const hw_part *second = high; second < high + highs; second++) {
            hw_facet surface = {.labels = {first->label, second->label}};
            memcpy(surface.centroid, (first->size < second->size ? first : second)->centroid, sizeof surface.centroid);
            surface.normal[axis] = 1;
            surface.area = excess_of(first, high, highs) * excess_of(second, low, lows) / changed *
                           metric_revolution(labels->shape, surface.centroid[0]);
            if (surface.area > 0) add_crossing(self, &surface, (const int[]){0, 1}, 0, false);
        }
}

static bool is_slanted(const hw_facet *surface, int dimensions)
{
    for (int axis = 0; axis < dimensions; axis++)
        if (fabs(surface->normal[axis]) > aligned) return false;
    return true;
}

/* A slanted surface is a staircase of whole links, with its true area: each link that it crosses has the share that
 * its normal has of the link's axis. Whether it parts the two centres is decided by their labels, so no link is missed.
 */
static void survey_inside(link_survey *self, int side, int centre_labels[3])
{
    const geometry *shape = self->map->labels.shape;
    const int axis = self->link->axis;
    int label;
    const hw_cut *cut = labels_cut(&self->map->labels, self->cells[side], &label);
    hw_index cell[3];
    labels_wrap(shape, self->cells[side], cell);
    const double half = metric_width(shape, axis, cell[axis]) / 2;
    for (int64_t number = 0; cut && number < cut->facet_count; number++) {
        hw_facet surface = cut->facets[number];
        const bool slanted = is_slanted(&surface, shape->dimensions);
        if (!slanted && fabs(surface.normal[axis]) < 0.5) continue;
        double depth = 0;
        for (int along = 0; along < shape->dimensions; along++)
            depth += surface.normal[along] * (surface.centroid[along] - metric_centre(shape, along, cell[along]));
        const double from_centre = depth / surface.normal[axis], at = from_centre + (side ? half : -half);
        const int first = (int)surface.labels[0], second = (int)surface.labels[1];
        const bool has_first = centre_labels[0] == first || centre_labels[1] == first;
        const bool has_second = centre_labels[0] == second || centre_labels[1] == second;
        const bool is_between = side ? from_centre <= 1e-9 * half && at >= 0 : from_centre > 1e-9 * half && at <= 0;
        if (slanted && has_first && has_second ? centre_labels[2] : !is_between) continue;
        if (slanted && has_first && has_second) centre_labels[2] = true;
        surface.area = slanted ? self->link->area * fmax(fabs(surface.normal[axis]), 0.01)
                               : surface.area * metric_revolution(shape, surface.centroid[0]);
        add_crossing(self, &surface, (const int[]){side, side}, slanted ? NAN : at, slanted);
    }
}

/* Crossings in one plane are in parallel, and those planes in series. */
static double combine(link_survey *self)
{
    const contact_link *link = self->link;
    double added = 0;
    for (crossing *first = self->found; first < self->found + self->count; first++) {
        if (first->area == 0) continue;
        crossing *plane[MOST_CROSSINGS];
        int count = 0;
        double shares = 0, area = 0, conductance = 0;
        for (crossing *next = first; next < self->found + self->count; next++) {
            if (next > first && !(next->area > 0 && fabs(next->at - first->at) <= 1e-9 * link->length)) continue;
            plane[count++] = next;
            shares += next->share;
            area += next->area;
        }
        const double whole = area > 0.999 * link->area ? shares : fmax(shares, 1);
        for (int which = 0; which < count; plane[which++]->area = 0)
            conductance +=
                1 / (link->resistance * whole / plane[which]->share + plane[which]->resistance / plane[which]->area);
        conductance += (1 - shares / whole) / link->resistance;
        added += fmax(1 / conductance - link->resistance, 0);
    }
    return added;
}

double contacts_resistance(const contact_map *self, const contact_link *link)
{
    if (!self->label) return 0;
    hw_index before[3] = {link->cell[0], link->cell[1], link->cell[2]};
    before[link->axis]--;
    int labels[3] = {0}; /* of the two centres, and whether the surface between those has been counted */
    const bool is_cut =
        labels_cut(&self->labels, before, &labels[0]) || labels_cut(&self->labels, link->cell, &labels[1]);
    if (!is_cut && labels[0] == labels[1]) return 0;
    link_survey survey = {.map = self, .link = link};
    for (int side = 0; side < 2; side++) {
        memcpy(survey.cells[side], side ? link->cell : before, sizeof before);
        maps_variables(self->body->site.maps, survey.cells[side], survey.centres[side]);
        labels[side] = label_at(self, survey.centres[side]);
    }
    survey_face(&survey);
    for (int side = 0; side < 2; side++) survey_inside(&survey, side, labels);
    return combine(&survey);
}

hw_status contacts_check(const contact_map *self)
{
    if (!self->label) return HW_OK;
    const heat_problem *problem = self->body->problem;
    const region_list *regions = &problem->regions;
    const int count = regions->count;
    unsigned char *found = allocate(count * count, 1);
    for (int pair = 0; pair < count * count; pair++) found[pair] = (unsigned char)atomic_load(&self->findings[pair]);
    MPI_Allreduce(MPI_IN_PLACE, found, count * count, MPI_UNSIGNED_CHAR, MPI_BOR,
                  hw_grid_comm(self->body->site.maps->grid));
    hw_status status = HW_OK;
    for (int own = 0; own < count; own++)
        for (int which = 0; which < regions->list[own].contact_count && status == HW_OK; which++) {
            const contact *given = &regions->list[own].contacts[which];
            const int finding = found[own * count + given->other] | found[given->other * count + own];
            if (finding != TOUCHED)
                status = run_file_error(
                    problem->file, given->resistance.key, "%s",
                    finding ? "is negative or not finite on a part of the contact."
                            : "has no effect: the two regions do not touch between any two cells' "
                              "centres. Check their shapes and units, as one may cover the other, or use finer cells.");
        }
    free(found);
    return status;
}
