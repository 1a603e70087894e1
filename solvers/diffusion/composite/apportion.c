#include "diffusion/composite/apportion.h"

#include "diffusion/composite/cut_shares.h"
#include "diffusion/inputs/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NEIGHBOURS = 27, ITSELF = 13 };

typedef struct {
    density given;
    hw_box cells, block; /* those of the request, and a box that holds them */
    int normal;
    transfer *transfers;
    hw_index count;
} apportioning;

static int compare_places(const transfer *first, const transfer *second)
{
    return geometry_compare_cells(first->at, second->at);
}

static int compare_transfers(const void *a, const void *b)
{
    const cut_half *first = ((const transfer *)a)->half, *second = ((const transfer *)b)->half;
    hw_index order = compare_places(a, b);
    if (order == 0) order = first->face - second->face;
    for (int axis = 0; axis < 3 && order == 0; axis++) order = first->cell[axis] - second->cell[axis];
    return (order > 0) - (order < 0);
}

/* The cells that can pass something on to those of a box. */
static hw_box surround(const apportioning *self, hw_box box)
{
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] -= axis != self->normal || self->given.request.mean == HW_MEAN_SERIES;
        box.hi[axis] += axis != self->normal;
    }
    return box;
}

/* A face is cut where either of its cells is. If both are, only the lower one counts. */
static hw_status list_transfers(cut_cells *cuts, apportioning *self)
{
    const hw_means_desc *request = &self->given.request;
    const int normal = self->normal, staggered = request->mean == HW_MEAN_SERIES;
    const hw_box around = surround(self, self->cells);
    const cut_list *found;
    HW_TRY(cut_cells_find(cuts, surround(self, self->block), &found));
    transfer *listed = self->transfers = malloc(((1 + staggered) * found->count + 1) * sizeof *listed);
    if (!listed) return cut_cells_out_of_memory();
    for (hw_index which = 0; which < found->count; which++) {
        const cut_half *half = &found->halves[which];
        for (int beyond = 0; beyond <= staggered && half->face / 2 != normal && cells_hold(around, half->cell);
             beyond++) {
            *listed = (transfer){.half = half};
            for (int axis = 0; axis < 3; axis++)
                listed->at[axis] =
                    listed->half->cell[axis] - self->cells.lo[axis] + request->lo[axis] + (axis == normal ? beyond : 0);
            listed += normal == NO_NORMAL ||
                      (listed->at[normal] >= request->lo[normal] && listed->at[normal] < request->hi[normal]);
        }
    }
    qsort(self->transfers, listed - self->transfers, sizeof *listed, compare_transfers);
    for (const transfer *next = self->transfers; next < listed; next++) {
        const transfer *last = &self->transfers[self->count - (self->count > 0)];
        if (self->count == 0 || compare_places(last, next) != 0 || last->half->face != next->half->face)
            self->transfers[self->count++] = *next;
    }
    return HW_OK;
}

static hw_status measure(cut_cells *cuts, const density *given, transfer *transfers, hw_index count)
{
    HW_TRY(cut_shares_measure(&cuts->conductivity, given, transfers, count));
    qsort(transfers, count, sizeof *transfers, compare_transfers);
    return HW_OK;
}

/* The share of a cell's mean that each neighbour gains, and ITSELF keeps. Shares along the axes multiply,
 * so that what lies in a corner goes across the diagonal. Returns the next cell's first transfer. */
static const transfer *share_out(const apportioning *self, const transfer *first, double gains[NEIGHBOURS])
{
    double shares[3][3] = {{0}};
    const transfer *next = first;
    for (; next < self->transfers + self->count && compare_places(first, next) == 0; next++)
        if (next->mean != 0)
            shares[next->half->face / 2][next->half->face % 2 ? 2 : 0] = fmin(fmax(next->moved / next->mean, 0), 1);
    for (int axis = 0; axis < 3; axis++) {
        const double leaving = shares[axis][0] + shares[axis][2];
        for (int side = 0; side < 3 && leaving > 1; side += 2) shares[axis][side] /= leaving;
        shares[axis][1] = 1 - fmin(leaving, 1);
    }
    for (int which = 0; which < NEIGHBOURS; which++)
        gains[which] = shares[0][which % 3] * shares[1][which / 3 % 3] * shares[2][which / 9];
    if (!(self->given.request.flags & (HW_MEANS_POSITIVE | HW_MEANS_EACH_CELL))) return next;

    /* Errors must not take from a centre the material that it lies in. */
    const integrand *formula = self->given.formula;
    const double at_centre = quantity_at(formula->given, geometry_centre(formula->shape, first->half->cell, 0));
    const double least = fmin(at_centre / first->mean, 1) / 8, kept = gains[ITSELF];
    for (int which = 0; which < NEIGHBOURS && kept < least; which++) gains[which] *= (1 - least) / (1 - kept);
    gains[ITSELF] = fmax(kept, least);
    return next;
}

/* NULL if that neighbour is none of the request's cells. */
static double *neighbour_in(const apportioning *self, const hw_view *view, const transfer *from, int which)
{
    hw_index to[3];
    for (int axis = 0; axis < 3; axis++, which /= 3) {
        to[axis] = from->at[axis] - self->given.request.lo[axis] + self->cells.lo[axis] + which % 3 - 1;
        if (to[axis] < self->cells.lo[axis] || to[axis] >= self->cells.hi[axis]) return NULL;
    }
    return view_at(view, to);
}

/* What a cell keeps replaces its mean before any gains are added, or at a high contrast it would be lost to rounding.
 */
static void pass_on(const apportioning *self, const hw_view *into)
{
    for (int gaining = 0; gaining < 2; gaining++)
        for (const transfer *first = self->transfers, *next; first < self->transfers + self->count; first = next) {
            double gains[NEIGHBOURS];
            next = share_out(self, first, gains);
            for (int which = 0; which < NEIGHBOURS; which++) {
                double *mean = (which != ITSELF) == gaining ? neighbour_in(self, into, first, which) : NULL;
                if (!mean) continue;
                /* A series mean may have been raised along a thin conductor, and keeps that excess. */
                const double excess = self->given.request.mean == HW_MEAN_SERIES ? *mean - first->mean : 0;
                *mean = (gaining ? *mean : excess) + gains[which] * first->mean;
            }
        }
}

static hw_status apportion(cut_cells *cuts, apportioning self, const hw_view *into)
{
    if (!cuts || hw_box_cells(self.cells) == 0) return HW_OK;
    hw_status status = list_transfers(cuts, &self);
    if (status == HW_OK) status = measure(cuts, &self.given, self.transfers, self.count);
    if (status == HW_OK) pass_on(&self, into);
    free(self.transfers);
    return status;
}

hw_status apportion_means(cut_cells *cuts, const integrand *formula, const hw_means_desc *request, int normal,
                          hw_box cells, const hw_view *into)
{
    return apportion(cuts, (apportioning){{formula, *request, NULL}, cells, cells, .normal = normal}, into);
}

hw_status apportion_part(cut_cells *cuts, const integrand *formula, const hw_means_desc *request, int normal,
                         hw_box block, const hw_view *part)
{
    return apportion(cuts, (apportioning){{formula, *request, NULL}, part->owned, block, .normal = normal}, part);
}

/* The state of what leaves a cell. The transfers of `heats` match those from `first` to before `next`. */
static double leaving_state(const transfer *first, const transfer *next, const transfer *heats, double leaving,
                            const double range[2])
{
    double capacity = 0, heat = 0;
    for (int which = 0; which < next - first; which++) {
        capacity += first[which].moved;
        heat += heats[which].moved;
    }
    const double whole = heats->mean / first->mean, staying = (whole - leaving * heat / capacity) / (1 - leaving);
    return (whole - (1 - leaving) * fmin(fmax(staying, range[0]), range[1])) / leaving;
}

static hw_status carry_heat(const apportioning *self, const transfer *heats, const initial_state *state)
{
    const hw_view changes = view_packed(calloc(hw_box_cells(self->cells), sizeof(double)), self->cells);
    if (!changes.data) return cut_cells_out_of_memory();
    for (const transfer *first = self->transfers, *next; first < self->transfers + self->count; first = next) {
        double gains[NEIGHBOURS];
        next = share_out(self, first, gains);
        if (gains[ITSELF] == 1) continue;
        gains[ITSELF] -= 1;
        const double leaving =
            leaving_state(first, next, &heats[first - self->transfers], -gains[ITSELF], state->range);
        for (int which = 0; which < NEIGHBOURS; which++) {
            const double *u = neighbour_in(self, &state->u, first, which);
            if (u) *neighbour_in(self, &changes, first, which) += gains[which] * first->mean * (leaving - *u);
        }
    }
    for (const transfer *from = self->transfers; from < self->transfers + self->count; from++)
        for (int which = 0; which < NEIGHBOURS; which++) {
            double *change = neighbour_in(self, &changes, from, which);
            if (!change) continue;
            const double capacity = *neighbour_in(self, &state->capacities, from, which);
            *neighbour_in(self, &state->u, from, which) += state->reciprocals ? *change * capacity : *change / capacity;
            *change = 0;
        }
    free(changes.data);
    return HW_OK;
}

/* Drop the cells in which the state is its value at the centre. */
static hw_status keep_jumps(apportioning *self, const integrand *initial)
{
    hw_box around = self->cells;
    for (int axis = 0; axis < 3; axis++) {
        around.lo[axis] -= around.lo[axis] > 0;
        around.hi[axis] += around.hi[axis] < initial->shape->cells[axis];
    }
    const hw_view states = view_packed(malloc(hw_box_cells(around) * sizeof(double)), around);
    if (!states.data) return cut_cells_out_of_memory();
    hw_means_desc request = integrand_request(self->given.request.lattice, around, &states);
    request.mean = HW_MEAN_STATE;
    const hw_status status = integrand_means(initial, &request, NULL);
    transfer *kept = self->transfers;
    for (const transfer *next = kept; next < self->transfers + self->count && status == HW_OK; next++) {
        const double centre = quantity_at(initial->given, geometry_centre(initial->shape, next->at, 0));
        if (!(fabs(HW_AT(states, double, next->at[0], next->at[1], next->at[2]) - centre) <= 1e-12 * fabs(centre)))
            *kept++ = *next;
    }
    self->count = kept - self->transfers;
    free(states.data);
    return status;
}

static hw_status measure_heats(cut_cells *cuts, apportioning *self, const initial_state *state)
{
    HW_TRY(list_transfers(cuts, self));
    if (self->count > 0 && !state->averaged) HW_TRY(keep_jumps(self, state->initial));
    if (self->count == 0) return HW_OK;
    HW_TRY(measure(cuts, &self->given, self->transfers, self->count));
    transfer *heats = malloc(self->count * sizeof *heats);
    if (!heats) return cut_cells_out_of_memory();
    memcpy(heats, self->transfers, self->count * sizeof *heats);
    hw_status status =
        measure(cuts, &(density){state->capacity, self->given.request, state->initial}, heats, self->count);
    if (status == HW_OK) status = carry_heat(self, heats, state);
    free(heats);
    return status;
}

hw_status apportion_state(cut_cells *cuts, const initial_state *state)
{
    if (hw_box_cells(state->u.owned) == 0) return HW_OK;
    apportioning self = {
        .given.formula = state->capacity, .cells = state->u.owned, .block = state->u.owned, .normal = NO_NORMAL};
    self.given.request = integrand_request(geometry_lattice(state->capacity->shape, BODY), self.cells, &state->u);
    self.given.request.flags = HW_MEANS_POSITIVE;
    const hw_status status = measure_heats(cuts, &self, state);
    free(self.transfers);
    return status;
}
