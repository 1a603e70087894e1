/* Time is bisected until the term's bounds are narrow, so no pulse can hide between the values that are looked at. */
#include "program/pulses/time_scale.h"

#include <math.h>
#include <string.h>

/* Shares of the term's range. */
static const double resolved_share = 0.125, turn_share = 0.25;

enum { MOST_TURNS = 64 };

/* A peak or a dip that has turned back lasts until it passes the level at which it began, or for so many times as long
 * as it had lasted by then. */
static const double longest_tail = 5;

typedef struct {
    double start, end, latest, level;
} excursion;

typedef struct {
    const time_scale_search *search;
    time_scale *found;
    double point[CELL_VARIABLES];
    int effort, turns;
    double value, marked;  /* the last value, and that at the last large change */
    double low, high;      /* since the last turn */
    int direction, sense;  /* of the last turn; see sense_of */
    double turned;         /* its time */
    double level;          /* and where it passed the share */
    excursion last;        /* the one that it has ended */
    bool has_pole, is_cut; /* the second if the search has ended early */
} tracer;

static hw_lattice lattice_during(const double *point, double start, double end)
{
    return (hw_lattice){{point[0], point[1], point[2], start}, {0, 0, 0, end - start}, {1, 1, 1, 1}};
}

static double value_at(tracer *self, double time)
{
    self->point[TIME_VARIABLE] = time;
    return hw_expression_value(self->search->term, self->point);
}

/* At a jump: 1 or -1 if a slightly higher state makes the term jump up or down too, and otherwise 0. */
static int sense_of(const tracer *self)
{
    double change = 0, point[CELL_VARIABLES];
    for (int side = -1; side <= 1; side += 2) {
        memcpy(point, self->point, sizeof point);
        for (uint32_t left = self->search->state; left; left &= left - 1)
            point[__builtin_ctz(left)] += side * 1e-8 * fmax(fabs(point[__builtin_ctz(left)]), 1e-3);
        change += side * hw_expression_value(self->search->term, point);
    }
    return fabs(change) > resolved_share * self->found->height ? (change > 0) - (change < 0) : 0;
}

static void close_excursion(tracer *self)
{
    if (self->last.end > self->last.start)
        self->found->duration = fmin(self->found->duration, self->last.end - self->last.start);
    self->last = (excursion){0};
}

/* A change of state moves the two ends of a pulse the same way, and those of a thermostat's interval apart. */
static void turn(tracer *self, double time, int direction, int sense)
{
    time_scale *found = self->found;
    const bool ends_pulse = self->turns > 0 && (sense == 0 || sense != self->sense);
    close_excursion(self);
    if (ends_pulse)
        self->last = (excursion){self->turned, time, self->turned + longest_tail * (time - self->turned), self->level};
    self->level = (direction > 0 ? self->low : self->high) + direction * turn_share * found->height;
    if (ends_pulse || sense == 0) found->first = fmin(found->first, ends_pulse ? self->turned : time);
    if (self->turns == 0) found->fades = sense == 0 && fabs(self->value) < fabs(direction > 0 ? self->low : self->high);
    self->turned = time;
    self->direction = direction;
    self->sense = sense;
    self->low = self->high = self->value;
    self->is_cut |= ++self->turns == MOST_TURNS;
}

/* A large change since the last visit is a jump. */
static void visit(tracer *self, double time, double value)
{
    time_scale *found = self->found;
    const double before = self->value;
    if (!isfinite(value) || self->effort < 0) return;
    self->value = value;
    self->low = fmin(self->low, value);
    self->high = fmax(self->high, value);
    if (isnan(self->marked)) self->marked = value;
    if (fabs(value - self->marked) >= resolved_share * found->height) {
        self->marked = value;
        found->from = fmin(found->from, time);
        found->to = time;
    }
    const bool jumps = fabs(value - before) > resolved_share * found->height;
    found->has_jumps |= jumps;
    if (jumps && found->jump_count < MOST_SCALE_JUMPS)
        found->jumps[found->jump_count++] = time;
    else if (value != before && isfinite(before))
        found->is_stepwise = false;
    if (self->direction * (before - self->last.level) < 0) self->last.end = fmin(time, self->last.latest);
    const bool rises = self->direction <= 0 && value - self->low >= turn_share * found->height;
    if (rises || (self->direction >= 0 && self->high - value >= turn_share * found->height))
        turn(self, time, rises ? 1 : -1, jumps ? sense_of(self) : 0);
}

/* Bounds leave out a jump that lies within rounding of an end, so the values themselves locate it. */
static void advance(tracer *self, double start, double end)
{
    const double value = value_at(self, end), middle = start + (end - start) / 2;
    if (fabs(value - self->value) > resolved_share * self->found->height && middle > start && middle < end &&
        self->effort-- > 0) {
        advance(self, start, middle);
        advance(self, middle, end);
    } else {
        visit(self, end, value);
    }
}

static hw_status trace(tracer *self, double start, double end)
{
    if (self->is_cut || self->effort-- <= 0) return HW_OK;
    const hw_lattice lattice = lattice_during(self->point, start, end);
    hw_bounds bounds;
    HW_TRY(hw_quadrature_bounds(self->search->quadrature, &lattice, &bounds));
    const double width = bounds.most - bounds.least, middle = start + (end - start) / 2;
    const bool is_instant = end - start <= 0x1p-44 * end;
    if (width > resolved_share * self->found->height && !is_instant) {
        HW_TRY(trace(self, start, middle));
        return trace(self, middle, end);
    }
    self->has_pole |= isinf(width) && fabs(self->value) > self->found->height;
    self->found->is_stepwise &= is_instant || width <= 1e-12 * self->found->height;
    advance(self, start, middle);
    advance(self, middle, end);
    return HW_OK;
}

hw_status time_scale_width(hw_quadrature *quadrature, const double held[CELL_VARIABLES], double end, double *width)
{
    const hw_lattice lattice = lattice_during(held, 0, end);
    hw_bounds bounds;
    hw_quadrature_hold(quadrature, held);
    HW_TRY(hw_quadrature_bounds(quadrature, &lattice, &bounds));
    *width = bounds.most - bounds.least;
    return HW_OK;
}

hw_status time_scale_find(const time_scale_search *search, const double held[CELL_VARIABLES], time_scale *found)
{
    tracer self = {search,        found,           .effort = search->effort, .value = NAN,
                   .marked = NAN, .low = INFINITY, .high = -INFINITY};
    memcpy(self.point, held, sizeof self.point);
    *found = (time_scale){.from = INFINITY, .first = INFINITY, .duration = INFINITY, .is_stepwise = true};
    hw_quadrature_hold(search->quadrature, held);
    const hw_lattice whole = lattice_during(held, 0, search->horizon);
    double range[2] = {INFINITY, -INFINITY};
    HW_TRY(hw_quadrature_range(search->quadrature, &whole, range));
    found->height = range[1] - range[0];
    if (!(found->height > fmax(1e-12 * fabs(range[0]), 1e-280)) || isinf(found->height)) return HW_OK;
    const double start = 0x1p-60 * search->horizon; /* beyond a jump at 0 */
    visit(&self, start, value_at(&self, start));
    HW_TRY(trace(&self, start, search->horizon));
    close_excursion(&self);
    self.is_cut |= self.effort < 0;
    if (self.is_cut) found->to = search->horizon;
    found->is_stepwise &= !self.is_cut;
    /* No step resolves a pole, whose peak is as brief as rounding lets it be. */
    if (self.has_pole || found->duration < 0x1p-36 * found->first) found->duration = INFINITY;
    return HW_OK;
}
