#include "equations/readings/receivers.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_NODES = 8 };

/* The part of a point's value that a ghost cell takes from its wall. */
struct wall_share {
    hw_index column, cell[3];
    int field, face;
    double weight;
};

typedef struct {
    hw_index first;
    int count;
    double weights[MOST_NODES];
} axis_nodes;

typedef struct {
    receiver_set *set;
    const equation_system *system;
    int field;
    hw_point_weight *entries;
    hw_index count;
} entry_list;

/* Lagrange's weights. A point within rounding of a centre takes that cell alone. */
static axis_nodes find_nodes(const equation_system *system, int axis, double coordinate)
{
    const double position = axis < system->dimensions ? hw_cell_position(&system->grid, axis, coordinate) - 0.5 : 0;
    if (fabs(position - round(position)) < 1e-11) return (axis_nodes){(hw_index)round(position), 1, {1}};
    const int reach = system_point_reach(system, axis);
    axis_nodes nodes = {(hw_index)floor(position) + 1 - reach, 2 * reach, {0}};
    for (int i = 0; i < nodes.count; i++) {
        nodes.weights[i] = 1;
        for (int j = 0; j < nodes.count; j++)
            if (j != i) nodes.weights[i] *= (position - (double)(nodes.first + j)) / (i - j);
    }
    return nodes;
}

static void *room_for(void *list, hw_index count, size_t size)
{
    return count & (count - 1) ? list : allocated(reallocarray(list, 2 * count + 1, size));
}

/* Corners take the rule for x, then y, then z, so they are undone from z. */
static void add_entry(entry_list *self, hw_index column, hw_point_weight entry)
{
    const equation_system *system = self->system;
    receiver_set *set = self->set;
    for (int axis = system->dimensions - 1; axis >= 0; axis--) {
        const hw_index cells = system->grid.cells[axis], index = entry.cell[axis];
        if (system->grid.periodic[axis]) entry.cell[axis] = (index + cells) % cells;
        if (system->grid.periodic[axis] || (index >= 0 && index < cells)) continue;
        const int face = 2 * axis + (index >= 0);
        const edge_rule *edge = &system->unknowns[self->field].edges[face];
        const hw_index layer = index < 0 ? -1 - index : index - cells;
        wall_share share = {column, .field = self->field, .face = face,
                            .weight = entry.weight * edge_gain(edge, layer, system->spacing[axis])};
        for (int other = 0; other < 3; other++) {
            const hw_index count = system->grid.cells[other], at = entry.cell[other];
            share.cell[other] = system->grid.periodic[other] ? (at + count) % count
                                : at < 0                     ? 0
                                : at < count                 ? at
                                                             : count - 1;
        }
        if (share.weight != 0 && edge->value != ZERO) {
            set->shares = room_for(set->shares, set->share_count, sizeof share);
            set->shares[set->share_count++] = share;
        }
        entry.cell[axis] = index < 0 ? layer : cells - 1 - layer;
        entry.weight *= edge_mirror(edge);
    }
    self->entries = room_for(self->entries, self->count, sizeof entry);
    self->entries[self->count++] = entry;
}

static void add_point(entry_list *self, const reading *probe, hw_index number)
{
    receiver_set *set = self->set;
    const double share = probe->count > 1 ? (double)number / (double)(probe->count - 1) : 0;
    const hw_index point = set->counts[self->field]++;
    axis_nodes nodes[3];
    for (int axis = 0; axis < 3; axis++)
        nodes[axis] = find_nodes(self->system, axis, probe->from[axis] + share * (probe->to[axis] - probe->from[axis]));
    set->columns[self->field] = room_for(set->columns[self->field], point, sizeof(hw_index));
    set->columns[self->field][point] = probe->column + number;
    for (int i = 0; i < nodes[0].count * nodes[1].count * nodes[2].count; i++) {
        hw_point_weight entry = {.point = point, .weight = 1};
        for (int axis = 0, rest = i; axis < 3; rest /= nodes[axis++].count) {
            entry.cell[axis] = nodes[axis].first + rest % nodes[axis].count;
            entry.weight *= nodes[axis].weights[rest % nodes[axis].count];
        }
        add_entry(self, probe->column + number, entry);
    }
}

hw_status receivers_create(const workspace *work, receiver_set *self)
{
    const equation_system *system = work->system;
    for (int field = 0; field < system->field_count; field++) {
        entry_list list = {self, system, field, NULL, 0};
        for (const reading *probe = system->readings; probe < system->readings + system->reading_count; probe++)
            for (hw_index i = 0; i < reading_width(probe) && probe->kind == READING_POINTS && probe->field == field;
                 i++)
                add_point(&list, probe, i);
        const hw_points points = {
            .size = sizeof points, .count = self->counts[field], .weights = list.entries, .weight_count = list.count};
        const hw_status status = list.count > 0 ? hw_receivers_create(work->grid, &points, &self->of[field]) : HW_OK;
        self->entry_count += list.count;
        free(list.entries);
        HW_TRY(status);
    }
    return HW_OK;
}

void receivers_release(receiver_set *self)
{
    for (int field = 0; field < MOST_FIELDS; field++) {
        hw_receivers_destroy(self->of[field]);
        free(self->columns[field]);
    }
    free(self->shares);
}

void receivers_place(const receiver_set *self, int field, const double *values, double *sample)
{
    for (hw_index point = 0; point < self->counts[field]; point++) sample[self->columns[field][point]] = values[point];
}

void receivers_add_walls(const receiver_set *self, const workspace *work, hw_index substep, double *sample)
{
    for (hw_index i = 0; i < self->share_count; i++) {
        const wall_share *share = &self->shares[i];
        sample[share->column] +=
            share->weight * workspace_wall_value(work, share->field, share->face, share->cell, substep);
    }
}
