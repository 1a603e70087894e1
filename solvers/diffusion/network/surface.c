/* The heat through a facet is what its wall gives at the facet's own u, and that u is what the heat needs in order to
 * be conducted to the cell's node. */
#include "diffusion/network/surface.h"

#include "diffusion/inputs/cells.h"

enum { MOST_ITERATIONS = 200 };

/* The first facet from `position` on whose cell does not come before `cell` in a field. */
static hw_index seek(const surface *self, hw_index position, const hw_index cell[3])
{
    const int *user = self->maps->names->shape->order.user;
    for (hw_index beyond = self->facets.count, reach = 1; position < beyond; reach *= 2) {
        const hw_index middle =
            position + reach <= (position + beyond) / 2 ? position + reach - 1 : (position + beyond) / 2;
        hw_index order = 0;
        for (int stored = 2; stored >= 0 && order == 0; stored--)
            order = self->facets.list[middle].cell[user[stored]] - cell[user[stored]];
        if (order < 0) position = middle + 1;
        if (order >= 0) beyond = middle;
        if (reach > beyond) reach = beyond;
    }
    return position;
}

/* The next cell of the box after one that is not in it. False if there is none. */
static bool skip_to_box(const int user[3], hw_box cells, hw_index at[3])
{
    int stored = 2;
    while (at[user[stored]] >= cells.lo[user[stored]] && at[user[stored]] < cells.hi[user[stored]]) stored--;
    if (at[user[stored]] >= cells.hi[user[stored]]) {
        for (stored++; stored < 3 && at[user[stored]] + 1 == cells.hi[user[stored]];) stored++;
        if (stored == 3) return false;
        at[user[stored--]]++;
    }
    for (; stored >= 0; stored--) at[user[stored]] = cells.lo[user[stored]];
    return true;
}

bool surface_next_batch(const surface *self, hw_box cells, const hw_view *u, hw_index *position, facet_batch *batch)
{
    batch->count = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (cells.lo[axis] < self->bounds.lo[axis]) cells.lo[axis] = self->bounds.lo[axis];
        if (cells.hi[axis] > self->bounds.hi[axis]) cells.hi[axis] = self->bounds.hi[axis];
        if (cells.lo[axis] >= cells.hi[axis]) return false;
    }
    while (*position < self->facets.count && batch->count < BATCH_FACETS) {
        const hw_index *cell = self->facets.list[*position].cell;
        if (cells_hold(cells, cell)) {
            batch->u[batch->count] = *view_at(u, cell);
            batch->facets[batch->count++] = (*position)++;
            continue;
        }
        hw_index next[3] = {cell[0], cell[1], cell[2]};
        *position = skip_to_box(self->maps->names->shape->order.user, cells, next) ? seek(self, *position, next)
                                                                                   : self->facets.count;
    }
    return batch->count > 0;
}

typedef double lanes[BATCH_FACETS];

/* Of a law's typical value, what a facet conducts at least. */
static const double least_share = 1e-12;

typedef struct {
    const surface *on;
    facet_batch *batch;
    int slot;
    lanes face; /* u on the facets */
    const double *variables[VARIABLES];
    lanes gathered[VARIABLES];
    lanes inner_laws[MOST_LAWS]; /* at the cells' u */
} evaluation;

static void evaluate(const evaluation *self, expression law, double *values)
{
    maps_values(self->on->maps, law, self->variables, self->batch->count, values);
}

static void gather_variables(evaluation *self, double time)
{
    const surface *on = self->on;
    uint32_t used = 0;
    for (int law = 0; law < on->conducts->law_count; law++) used |= hw_expression_variables(on->conducts->laws[law]);
    for (const surface_input *input = &on->film; input; input = input == &on->film ? &on->value : NULL)
        for (const input_term *next = input->form.list; next < input->form.list + input->form.count; next++)
            if (next->law) used |= hw_expression_variables(next->law);
    for (used &= ~STATE_SET; used; used &= used - 1) {
        const int variable = __builtin_ctz(used);
        self->variables[variable] = self->gathered[variable];
        for (int i = 0; i < self->batch->count; i++) {
            const facet *piece = batch_facet(on, self->batch, i);
            self->gathered[variable][i] = variable < TIME    ? piece->at[variable]
                                          : variable == TIME ? time
                                                             : *view_at(&on->maps->loaded[variable].view, piece->cell);
        }
    }
}

static void find_amounts(const surface_term *term, int slot, const hw_index *facets, int count, double *amounts)
{
    for (int i = 0; i < count; i++) amounts[i] = *term->values ? 0 : term->factors[0][slot];
    for (int sample = 0; sample < MOST_SAMPLES && term->values[sample]; sample++)
        for (int i = 0; i < count; i++) amounts[i] += term->factors[sample][slot] * term->values[sample][facets[i]];
}

/* An input at the facets' u, and its derivative in that. */
static void sum_terms(const evaluation *self, const surface_input *input, double *values, double *slopes)
{
    const int count = self->batch->count;
    for (int i = 0; i < count; i++) values[i] = slopes[i] = 0;
    for (const surface_term *next = input->terms; next < input->terms + input->form.count; next++) {
        lanes amounts, law;
        find_amounts(next, self->slot, self->batch->facets, count, amounts);
        if (next->form->law) evaluate(self, next->form->law, law);
        for (int i = 0; i < count; i++)
            values[i] += next->form->law && amounts[i] != 0 ? amounts[i] * law[i] : amounts[i];
        if (!next->form->slope) continue;
        evaluate(self, next->form->slope, law);
        for (int i = 0; i < count; i++) slopes[i] += isfinite(law[i]) ? amounts[i] * law[i] : 0;
    }
}

/* Each law takes its mean between node and facet. Where that is 0, a little conduction lets the facet's u depart from
 * the cell's, and so lets a front start. A facet is idle if only that conducts, and no front is expected. */
static void find_resistances(const evaluation *self, double *resistances, bool *is_idle)
{
    const surface *on = self->on;
    facet_batch *batch = self->batch;
    for (int i = 0; i < batch->count; i++) resistances[i] = on->resistances[batch->facets[i]];
    for (int i = 0; i < batch->count; i++) batch->least_law[i] = 1;
    memset(is_idle, 0, batch->count * sizeof *is_idle);
    for (int law = 0; law < on->conducts->law_count; law++) {
        const double *parts = on->resistances + (law + 1) * on->facets.count, least = least_share * on->typical[law];
        const expression sharp = on->conducts->means[law], reach = on->conducts->reaches[law];
        lanes outer, means, reaches;
        bool has_reaches = false;
        evaluate(self, on->conducts->laws[law], outer);
        if (sharp) maps_values(on->maps, sharp, (const double *[VARIABLES]){batch->u, self->face}, batch->count, means);
        for (int i = 0; i < batch->count; i++) {
            if (parts[batch->facets[i]] == 0) continue;
            if (!(outer[i] >= batch->least_law[i])) batch->least_law[i] = outer[i];
            const double mean = sharp ? means[i] : (self->inner_laws[law][i] + outer[i]) / 2;
            const bool asks_reach = reach && !(mean >= least);
            if (asks_reach && !has_reaches) evaluate(self, reach, reaches);
            has_reaches |= asks_reach;
            const double own_least = asks_reach && reaches[i] > 0 ? fmin(least, least_share * reaches[i]) : least;
            resistances[i] += parts[batch->facets[i]] / greater(mean, own_least);
            is_idle[i] |= mean == 0 && (on->is_unhelped || (asks_reach && reaches[i] == 0));
        }
    }
}

static void conduct_from_fixed(evaluation *self)
{
    facet_batch *batch = self->batch;
    lanes values, unused, resistances;
    bool is_idle[BATCH_FACETS];
    sum_terms(self, &self->on->value, values, unused);
    memcpy(self->face, values, batch->count * sizeof *values);
    find_resistances(self, resistances, is_idle);
    for (int i = 0; i < batch->count; i++) {
        batch->film[i] = 0;
        batch->rise[i] = values[i] - batch->u[i];
        batch->sink[i] = batch->conductance[i] = is_idle[i] ? 0 : 1 / resistances[i];
        batch->inflow[i] = batch->sink[i] * batch->rise[i];
    }
}

/* What the wall gives at the facets' u, and how fast that falls as it rises. */
static void find_fluxes(const evaluation *self, double *fluxes, double *falls, double *films)
{
    const int count = self->batch->count;
    lanes slopes, film_slopes;
    sum_terms(self, &self->on->value, fluxes, slopes);
    sum_terms(self, &self->on->film, films, film_slopes);
    const bool is_flux = self->on->owner.edge->kind == WALL_FLUX;
    for (int i = 0; i < count; i++) {
        const double difference = fluxes[i] - self->face[i], film = films[i] < 0 ? 0 : films[i];
        falls[i] = is_flux ? -slopes[i] : film * (1 - slopes[i]) - film_slopes[i] * difference;
        fluxes[i] = is_flux ? fluxes[i] : film * difference;
    }
}

/* The search for one facet's u, by Newton's method inside a bracket. */
typedef struct {
    double low, high, last, last_miss;
    bool is_done;
} root_search;

static double next_guess(root_search *self, double face, double miss, double slope, bool by_secant)
{
    *(miss > 0 ? &self->low : &self->high) = face;
    const double secant = (self->last_miss - miss) / (face - self->last),
                 guess = face + miss / (by_secant && secant > 0 ? secant : slope);
    const bool is_slow = fabs(miss) > 0.5 * fabs(self->last_miss) && isfinite(self->high - self->low);
    self->last = face;
    self->last_miss = miss;
    return guess > self->low && guess < self->high && !is_slow ? guess : (self->low + self->high) / 2;
}

static void balance_fluxes(evaluation *self)
{
    const surface *on = self->on;
    facet_batch *batch = self->batch;
    const bool conducts_by_state = on->conducts->given->uses[STATE], feels = wall_feels_state(on->owner.edge);
    root_search searches[BATCH_FACETS];
    for (int i = 0; i < batch->count; i++) searches[i] = (root_search){-INFINITY, INFINITY, NAN, NAN, false};
    for (int iteration = 0, left = batch->count; left > 0; iteration++) {
        lanes fluxes, falls, films, resistances;
        bool is_idle[BATCH_FACETS];
        find_fluxes(self, fluxes, falls, films);
        find_resistances(self, resistances, is_idle);
        for (int i = 0; i < batch->count; i++) {
            if (searches[i].is_done) continue;
            /* A node outside the body has a negative resistance, which must not outweigh the wall's. */
            const double resistance =
                resistances[i] < 0 && resistances[i] * falls[i] < -0.5 ? -0.5 / falls[i] : resistances[i];
            const double slope = greater(1 + resistance * falls[i], 0.25), rise = self->face[i] - batch->u[i];
            const double miss = resistance * fluxes[i] - rise;
            const bool is_found = !on->iterates || iteration == MOST_ITERATIONS ||
                                  !(fabs(miss / slope) > 1e-13 * (fabs(self->face[i]) + fabs(batch->u[i])));
            /* The wall may yet take an idle facet to a u at which it conducts. */
            const bool is_closed = isinf(resistance) || (is_idle[i] && (is_found || !feels));
            batch->film[i] = films[i];
            batch->conductance[i] = is_closed ? 0 : 1 / resistances[i];
            batch->inflow[i] = !feels ? fluxes[i] : is_closed ? 0 : fluxes[i] - falls[i] * miss / slope;
            if (rise == 0 && feels && !is_closed && slope > 0.25) batch->inflow[i] = fluxes[i] / slope;
            batch->sink[i] = is_closed ? 0 : falls[i] / slope;
            batch->rise[i] = is_closed ? 0 : rise + miss / slope;
            searches[i].is_done = is_found || is_closed;
            left -= searches[i].is_done;
            if (!searches[i].is_done)
                self->face[i] = next_guess(&searches[i], self->face[i], miss, slope, conducts_by_state);
        }
    }
}

void surface_evaluate(const surface *self, int slot, double time, facet_batch *batch)
{
    evaluation job;
    job.on = self;
    job.batch = batch;
    job.slot = slot;
    job.variables[STATE] = memcpy(job.face, batch->u, batch->count * sizeof *job.face);
    gather_variables(&job, time);
    for (int law = 0; law < self->conducts->law_count; law++)
        evaluate(&job, self->conducts->laws[law], job.inner_laws[law]);
    if (self->owner.edge->kind == WALL_FIXED)
        conduct_from_fixed(&job);
    else
        balance_fluxes(&job);
    for (int i = 0; i < batch->count; i++) {
        batch->inflow[i] *= self->areas[batch->facets[i]];
        batch->conductance[i] *= self->areas[batch->facets[i]];
        batch->sink[i] *= self->areas[batch->facets[i]];
    }
}

bool surface_may_feel(const surface *self, int slot, hw_index number)
{
    const bool is_flux = self->owner.edge->kind == WALL_FLUX;
    const surface_input *input = is_flux ? &self->value : &self->film;
    const facet *piece = &self->facets.list[number];
    double variables[VARIABLES], amount;
    maps_variables(self->maps, piece->cell, variables);
    memcpy(variables, piece->at, sizeof piece->at);
    for (const surface_term *next = input->terms; next < input->terms + input->form.count; next++) {
        if (is_flux && !next->form->slope) continue;
        find_amounts(next, slot, &number, 1, &amount);
        if (amount != 0 && (!next->form->reach || hw_expression_value(next->form->reach, variables) > 0)) return true;
    }
    return false;
}
