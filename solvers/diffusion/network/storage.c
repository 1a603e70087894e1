#include "diffusion/network/storage.h"

/* How often, at most, a capacity with no enthalpy is taken again at the middle of a change. */
enum { SECANT_ROUNDS = 60 };

enum { BLOCK_CELLS = 32 };

/* A store's amounts in a span: amounts[i * stride]. */
typedef struct {
    const double *amounts;
    hw_index stride;
    enthalpy *table;
    const enthalpy_segment *segment; /* the last that was found */
} store_row;

static store_row row_of(const heat_store *store, const span *cells)
{
    if (!store->amounts.field) return (store_row){&store->uniform, 0, .table = store->table};
    return (store_row){span_in(&store->amounts.view, cells), 1, .table = store->table};
}

static void add_laws(const storage *self, const span *cells, double time, const double *from, const double *to,
                     double *capacity)
{
    double middle[SPAN_CELLS], values[SPAN_CELLS];
    for (int i = 0; i < cells->count; i++) middle[i] = (from[i] + to[i]) / 2;
    for (const heat_store *store = self->stores; store < self->stores + self->count; store++) {
        if (!store->law) continue;
        const store_row own = row_of(store, cells);
        maps_evaluate(self->maps, store->law, cells, time, middle, values);
        for (int i = 0; i < cells->count; i++)
            if (own.amounts[i * own.stride] != 0) capacity[i] += own.amounts[i * own.stride] * values[i];
    }
}

/* All that has no table. */
static void find_secant(const storage *self, const span *cells, double time, const double *from, const double *to,
                        double *capacity)
{
    if (self->constant.amounts.field)
        memcpy(capacity, span_in(&self->constant.amounts.view, cells), cells->count * sizeof *capacity);
    else
        for (int i = 0; i < cells->count; i++) capacity[i] = self->constant.uniform;
    if (self->has_laws) add_laws(self, cells, time, from, to, capacity);
}

static double capacity_at(store_row *own, double u, bool rising)
{
    own->segment = enthalpy_find(own->table, u, rising, own->segment);
    return enthalpy_capacity(own->segment, u);
}

void storage_capacity(const storage *self, const span *cells, double time, const double *u, const double *trend,
                      double *capacity)
{
    find_secant(self, cells, time, u, u, capacity);
    for (const heat_store *store = self->stores; store < self->stores + self->count; store++) {
        store_row own = row_of(store, cells);
        for (int i = 0; store->table && (trend || !store->is_latent) && i < cells->count; i++) {
            const double amount = own.amounts[i * own.stride];
            if (amount == 0) continue;
            double value = capacity_at(&own, u[i], !trend || trend[i] >= 0);
            /* With no trend, a cell at the edge of melting is the harder to move. */
            if (trend && trend[i] == 0 && u[i] == own.segment->from)
                value = fmax(value, capacity_at(&own, u[i], false));
            capacity[i] += amount * value;
        }
    }
}

void storage_heat(const storage *self, const span *cells, double time, const double *from, const double *to,
                  double *heat)
{
    find_secant(self, cells, time, from, to, heat);
    for (int i = 0; i < cells->count; i++) heat[i] *= to[i] - from[i];
    for (const heat_store *store = self->stores; store < self->stores + self->count; store++) {
        store_row own = row_of(store, cells);
        for (int i = 0; store->table && i < cells->count; i++) {
            const double amount = own.amounts[i * own.stride];
            if (amount == 0 || from[i] == to[i]) continue;
            const enthalpy_segment *first = enthalpy_find(own.table, from[i], to[i] > from[i], own.segment);
            const enthalpy_segment *last = own.segment = enthalpy_find(own.table, to[i], to[i] < from[i], first);
            heat[i] += amount * (first == last ? enthalpy_between(first, from[i], to[i])
                                               : enthalpy_heat(last, to[i]) - enthalpy_heat(first, from[i]));
        }
    }
}

/* Through one set of segments after another, in each of which the heat is a quadratic. */
static double walk(store_row *rows, int count, int cell, double constant, double u, double heat)
{
    const bool rising = heat > 0;
    for (;;) {
        double capacity = constant, slope = 0, end = rising ? INFINITY : -INFINITY;
        for (store_row *own = rows; own < rows + count; own++) {
            const double amount = own->amounts[cell * own->stride];
            if (amount == 0) continue;
            capacity += amount * capacity_at(own, u, rising);
            slope += amount * own->segment->slope;
            const double own_end = rising ? own->segment->to : own->segment->from;
            end = (own_end < end) == rising ? own_end : end;
        }
        if (!(capacity > 0)) return isfinite(end) ? u + (end - u) * 0x1p-10 : u;
        const double square = capacity * capacity + 2 * slope * heat;
        const double change = slope == 0   ? heat / capacity
                              : square > 0 ? 2 * heat / (capacity + sqrt(square))
                                           : -capacity / slope * (1 + 0x1p-20);
        if (!(fabs(change) > fabs(end - u))) return u + change;
        heat -= (end - u) * (capacity + slope * (end - u) / 2);
        u = end;
        if (rising ? heat <= 0 : heat >= 0) return u;
    }
}

/* Most cells stay within the segments of the first cell of their block. For those this is `walk` in vectors, with its
 * bits. It gives NaN for the rest. */
static void advance_block(store_row *rows, int stores, int first, int count, const double *constant, const double *from,
                          const double *heat, double *to)
{
    double capacity[BLOCK_CELLS], slope[BLOCK_CELLS], change[BLOCK_CELLS], low = -INFINITY, high = INFINITY;
    bool is_sloped = false;
    for (int i = 0; i < count; i++) {
        capacity[i] = constant[i];
        slope[i] = 0;
    }
    for (store_row *own = rows; own < rows + stores; own++) {
        const enthalpy_segment piece = *(own->segment = enthalpy_find(own->table, *from, *heat >= 0, own->segment));
        low = greater(piece.from, low);
        high = -greater(-piece.to, -high);
        is_sloped |= piece.slope != 0;
        const double *amounts = own->amounts + first * own->stride, uniform = *amounts;
        for (int i = 0; i < count && (piece.capacity != 0 || piece.slope != 0); i++) {
            const double amount = own->stride ? amounts[i] : uniform;
            capacity[i] += amount * enthalpy_capacity(&piece, from[i]);
            slope[i] += amount * piece.slope;
        }
    }
    for (int i = 0; i < count && !is_sloped; i++) change[i] = heat[i] / capacity[i];
    for (int i = 0; i < count && is_sloped; i++)
        change[i] = 2 * heat[i] / (capacity[i] + sqrt(capacity[i] * capacity[i] + 2 * slope[i] * heat[i]));
    for (int i = 0; i < count; i++) {
        const bool stays =
            (from[i] >= low) & (from[i] <= high) & (change[i] >= low - from[i]) & (change[i] <= high - from[i]);
        to[i] = heat[i] == 0 ? from[i] : (stays & (capacity[i] > 0) & (change[i] != 0)) ? from[i] + change[i] : NAN;
    }
}

/* The search for a change whose middle has the capacity that gives that change. Sizes are measured from the start. */
typedef struct {
    double short_of, beyond, last_miss, stride;
} secant_search;

/* False once it is found. Taking the last result again would swing to and fro across a peak. */
static bool guess_again(secant_search *self, double from, double reached, double *guess)
{
    const double tried = fabs(*guess - from), found = fabs(reached - from), miss = fabs(found - tried);
    if (!(miss > 1e-13 * found + 0x1p-51 * fabs(from))) return false;
    *(found > tried ? &self->short_of : &self->beyond) = tried;
    const bool is_closing = found > self->short_of && found < self->beyond && miss < self->last_miss / 2;
    self->last_miss = miss;
    self->stride *= is_closing ? 1 : 2;
    const double next = isinf(self->beyond) ? tried + self->stride * miss : (self->short_of + self->beyond) / 2;
    *guess = is_closing ? reached : from + copysign(next, *guess - from);
    return true;
}

void storage_advance(const storage *self, const span *cells, double time, const double *from, const double *heat,
                     double *to)
{
    store_row rows[MOST_STORES];
    int count = 0;
    for (const heat_store *store = self->stores; store < self->stores + self->count; store++)
        if (store->table) rows[count++] = row_of(store, cells);
    double capacity[SPAN_CELLS], reached[SPAN_CELLS], guesses[SPAN_CELLS];
    secant_search searches[SPAN_CELLS];
    for (int i = 0; self->has_laws && i < cells->count; i++) {
        guesses[i] = from[i];
        searches[i] = (secant_search){0, INFINITY, INFINITY, 1};
    }
    for (int round = 0, left = 1; left > 0 && round < SECANT_ROUNDS; round++) {
        find_secant(self, cells, time, from, round ? guesses : from, capacity);
        for (int i = 0; i < cells->count; i += BLOCK_CELLS)
            advance_block(rows, count, i, cells->count - i < BLOCK_CELLS ? cells->count - i : BLOCK_CELLS, capacity + i,
                          from + i, heat + i, reached + i);
        for (int i = 0; i < cells->count; i++)
            if (isnan(reached[i]) && isfinite(heat[i]))
                reached[i] = walk(rows, count, i, capacity[i], from[i], heat[i]);
        left = 0;
        for (int i = 0; self->has_laws && i < cells->count; i++)
            left += guess_again(&searches[i], from[i], reached[i], &guesses[i]);
    }
    memcpy(to, reached, cells->count * sizeof *to);
}

void storage_add_by_laws(const storage *self, const span *cells, double time, const double *from, const double *to,
                         hw_sum *total)
{
    double heat[SPAN_CELLS];
    memset(heat, 0, cells->count * sizeof *heat);
    add_laws(self, cells, time, from, to, heat);
    for (int i = 0; i < cells->count; i++) heat[i] *= to[i] - from[i];
    hw_sum_add(total, heat, cells->count);
}

static void add_content(const void *context, const row *next)
{
    const storage *self = context;
    const double *u = next->values[0];
    const store_row constant = row_of(&self->constant, &next->cells);
    double heat[SPAN_CELLS];
    for (int i = 0; i < next->cells.count; i++) heat[i] = constant.amounts[i * constant.stride] * u[i];
    for (const heat_store *store = self->stores; store < self->stores + self->count; store++) {
        store_row own = row_of(store, &next->cells);
        for (int i = 0; store->table && i < next->cells.count; i++) {
            if (own.amounts[i * own.stride] == 0) continue;
            own.segment = enthalpy_find(own.table, u[i], true, own.segment);
            heat[i] += own.amounts[i * own.stride] * enthalpy_heat(own.segment, u[i]);
        }
    }
    hw_sum_add(next->exact, heat, next->cells.count);
}

hw_status storage_content(const storage *self, hw_field *u, double *content)
{
    row_totals found;
    HW_TRY(rows_each(&(row_pass){&self->maps->names->shape->order, add_content, self, .fields = {u}}, &found));
    *content = found.exact;
    return HW_OK;
}
