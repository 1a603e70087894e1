#include "diffusion/outline/facets.h"

#include "diffusion/problem/metric.h"

#include <stdlib.h>

typedef struct {
    const body_cells *body;
    const cell_labels *labels;
    int face;
    facet_list *found;
} search;

static hw_status add(const search *self, facet piece)
{
    const heat_problem *problem = self->body->problem;
    const region *owner = piece.region == NO_REGION ? NULL : &problem->regions.list[piece.region];
    const wall *edge = !owner               ? &problem->walls[self->face]
                       : self->face == BODY ? owner->outside
                                            : owner->walls[self->face];
    if (!wall_passes_heat(edge) || !(piece.area > 0)) return HW_OK;
    facet_list *found = self->found;
    if (found->count == found->reserved) {
        facet *grown = realloc(found->list, (2 * found->reserved + 64) * sizeof *grown);
        if (!grown) return hw_error_set(HW_ERR_MEMORY, "out of memory for the walls.");
        found->list = grown;
        found->reserved = 2 * found->reserved + 64;
    }
    found->list[found->count++] = piece;
    return HW_OK;
}

static facet on_face(const hw_index cell[3], int face, double area, const double at[3], int region_number)
{
    facet piece = {{cell[0], cell[1], cell[2]}, area, {at[0], at[1], at[2]}, .face = face, .region = region_number};
    piece.normal[face / 2] = face % 2 ? 1 : -1;
    return piece;
}

static hw_status search_wall_cell(const search *self, const hw_index cell[3])
{
    hw_part whole;
    const hw_part *parts;
    const int count = labels_on_face(self->labels, cell, self->face, &whole, &parts);
    for (const hw_part *part = parts; part < parts + count; part++) {
        const double area = part->size * metric_revolution(self->labels->shape, part->centroid[0]);
        if (part->label >= 0) HW_TRY(add(self, on_face(cell, self->face, area, part->centroid, (int)part->label - 1)));
    }
    return HW_OK;
}

/* Where the body is open on this side of a face and not on the other, an outline lies on the face. Two cells that a
 * curved outline crosses agree on their face only closely. */
static hw_status search_face(const search *self, const hw_index cell[3], int face)
{
    const body_cells *body = self->body;
    const geometry *shape = self->labels->shape;
    const int axis = face / 2;
    if (geometry_on_wall(shape, cell, face) && !problem_is_periodic(body->problem, axis)) return HW_OK;
    hw_index other[3] = {cell[0], cell[1], cell[2]};
    if (shape->cells[axis] > 1) other[axis] += face % 2 ? 1 : -1;
    if (body_fraction(body, other) == 1) return HW_OK;
    const double own = body_open_area(body, cell, face), closed = own - body_open_area(body, other, face ^ 1);
    if (!(closed > fmin(0.1 * own, 5e-3 * metric_face_area(shape, cell, face)))) return HW_OK;
    hw_part whole[2];
    const hw_part *near, *beyond;
    const int near_count = labels_on_face(self->labels, cell, face, &whole[0], &near);
    const int count = labels_on_face(self->labels, other, face ^ 1, &whole[1], &beyond);
    for (int part = 1; part < near_count && near->label != 0; part++) near++;
    double outside = 0;
    for (int part = 0; part < count; part++) outside += beyond[part].label != 0 ? beyond[part].size : 0;
    for (const hw_part *part = beyond; part < beyond + count; part++) {
        if (part->label == 0) continue;
        facet piece = on_face(cell, face, closed * part->size / outside,
                              (near->size < part->size ? near : part)->centroid, (int)part->label - 1);
        piece.at[axis] = near->centroid[axis];
        HW_TRY(add(self, piece));
    }
    return HW_OK;
}

bool facet_from_cut(const body_cells *body, const hw_index cell[3], const hw_facet *surface, facet *self)
{
    const geometry *shape = &body->problem->shape;
    *self = (facet){.area = surface->area * metric_revolution(shape, surface->centroid[0]),
                    .face = BODY,
                    .region = (int)surface->labels[1] - 1};
    labels_wrap(shape, cell, self->cell);
    memcpy(self->at, surface->centroid, shape->dimensions * sizeof *self->at);
    memcpy(self->normal, surface->normal, shape->dimensions * sizeof *self->normal);
    return surface->labels[0] == 0;
}

static hw_status search_outline_cell(const search *self, const hw_index cell[3])
{
    for (int face = 0; face < 2 * self->labels->shape->dimensions; face++) HW_TRY(search_face(self, cell, face));
    int label;
    const hw_cut *cut = labels_cut(self->labels, cell, &label);
    for (int64_t number = 0; cut && number < cut->facet_count; number++) {
        facet piece;
        if (facet_from_cut(self->body, cell, &cut->facets[number], &piece)) HW_TRY(add(self, piece));
    }
    return HW_OK;
}

static hw_status search_cells(const search *self, hw_box box)
{
    const int *user = self->labels->shape->order.user;
    hw_index cell[3];
    for (cell[user[2]] = box.lo[user[2]]; cell[user[2]] < box.hi[user[2]]; cell[user[2]]++)
        for (cell[user[1]] = box.lo[user[1]]; cell[user[1]] < box.hi[user[1]]; cell[user[1]]++)
            for (cell[user[0]] = box.lo[user[0]]; cell[user[0]] < box.hi[user[0]]; cell[user[0]]++)
                if (body_fraction(self->body, cell) > 0)
                    HW_TRY((self->face == BODY ? search_outline_cell : search_wall_cell)(self, cell));
    return HW_OK;
}

hw_status facets_find(const body_cells *body, int face, facet_list *self)
{
    if (face == BODY)
        return search_cells(&(search){body, &body->labels, face, self},
                            geometry_owned(&body->problem->shape, body->site.maps->grid));
    cell_labels labels;
    hw_status status = body_label_wall(body, face, &labels);
    if (status == HW_OK) status = search_cells(&(search){body, &labels, face, self}, labels.box);
    labels_release(&labels);
    return status;
}

int facet_axis(const facet *self)
{
    int nearest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (fabs(self->normal[axis]) > fabs(self->normal[nearest])) nearest = axis;
    return nearest;
}

double facet_depth(const geometry *shape, const facet *self)
{
    if (self->face != BODY) return metric_width(shape, self->face / 2, self->cell[self->face / 2]) / 2;
    double depth = 0;
    for (int axis = 0; axis < shape->dimensions; axis++)
        depth += self->normal[axis] * (self->at[axis] - metric_centre(shape, axis, self->cell[axis]));
    return depth;
}
