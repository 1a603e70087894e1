#include "program/pulses/pulse_watch.h"

#include "program/allocate.h"
#include "program/pulses/time_scale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PLACE_VARIABLES UINT32_C(7)
#define TIME_ALONE (UINT32_C(1) << TIME_VARIABLE)

enum { HELD_STATES = 3, REMEMBERED_SURVEYS = 32, CELLS_BESIDE_STATE = 32 };

/* The intervals that a survey may bound in all its cells, and in any one of them. */
enum { SURVEY_EFFORT = 1 << 19, MOST_CELL_EFFORT = 1 << 14 };

/* A Gaussian changes by a share of its range in this many times that share of its duration. */
static const double step_per_duration = 0.5;

/* Away from a pulse its time scale grows by this many times the distance, which resolves its tails. */
static const double relaxation = 2;

/* Among sampled cells, a pulse needs no shorter steps than one of its height with this share of the mean total. */
static const double least_total = 1.0 / 16;

typedef struct {
    double from, to, first, duration, height;
    bool fades, has_jumps, is_listed; /* the last if it is constant between listed jumps */
} pulse;

/* Of all the sampled cells, at one state. */
typedef struct {
    double held[CELL_VARIABLES];
    pulse *pulses; /* NULL until it is taken */
    int count;
    double onset, leader[CELL_VARIABLES]; /* the earliest `first`, and all the variables of that pulse */
} survey;

typedef struct {
    hw_expression *term;
    hw_quadrature *quadrature;
    uint32_t state;
    cell_sample cells;
    survey surveys[REMEMBERED_SURVEYS];
    int oldest;
    pulse *pulses; /* for the present state, and spread over the cells and states in between */
    int count;
    double leader[CELL_VARIABLES]; /* as in a survey */
    double *jumps;
    int jump_count;
} watched_term;

struct pulse_watch {
    watched_term *terms;
    int count;
    double horizon;
    uint32_t known; /* the variables whose initial range is set */
    double initial[CELL_VARIABLES][2], ranges[CELL_VARIABLES][2];
    bool is_current;
};

/* It takes the term over. */
static hw_status add_term(pulse_watch **watch, const pulse_source *source, hw_expression **term, MPI_Comm comm)
{
    const uint32_t uses = *term ? hw_expression_variables(*term) : 0, fixed = uses & ~TIME_ALONE & ~source->state;
    if (!(uses & TIME_ALONE) || !(uses & ~TIME_ALONE & ~PLACE_VARIABLES)) return HW_OK;
    pulse_watch *self = *watch = *watch ? *watch : allocate(1, sizeof *self);
    self->terms = allocated(reallocarray(self->terms, self->count + 1, sizeof *self->terms));
    watched_term *added = &self->terms[self->count++];
    *added = (watched_term){*term, .state = uses & source->state};
    *term = NULL;
    cell_sampler *sampler = cell_sampler_start(fixed, added->state ? CELLS_BESIDE_STATE : MOST_SAMPLED_CELLS);
    if (!fixed) cell_sampler_add(sampler, (const double[CELL_VARIABLES]){0});
    const hw_status status = fixed ? source->sample(source->context, fixed, sampler) : HW_OK;
    added->cells = cell_sampler_finish(sampler, comm);
    added->pulses = allocate(HELD_STATES * added->cells.count + 1, sizeof *added->pulses);
    HW_TRY(status);
    return hw_error_agree(comm, hw_quadrature_create_holding(added->term, NULL, &added->quadrature));
}

/* Factors in the place and t alone are followed by their own bounds, and those in the place alone set no time. */
hw_status pulse_watch_add(pulse_watch **self, const pulse_source *source, MPI_Comm comm)
{
    const uint32_t uses = hw_expression_variables(source->whole);
    if (!(uses & TIME_ALONE) || !(uses & ~TIME_ALONE & ~PLACE_VARIABLES)) return HW_OK;
    hw_products whole, mixed = {0};
    HW_TRY(hw_expression_expand(source->whole, PLACE_VARIABLES | TIME_ALONE, &whole));
    hw_status status = whole.rest ? hw_expression_expand(whole.rest, ~PLACE_VARIABLES, &mixed) : HW_OK;
    for (int64_t number = 0; number <= mixed.count && status == HW_OK; number++)
        status = add_term(self, source, number < mixed.count ? &mixed.terms[number].alone : &mixed.rest, comm);
    hw_products_release(&mixed);
    hw_products_release(&whole);
    return status;
}

static void forget_surveys(watched_term *each)
{
    for (survey *next = each->surveys; next < each->surveys + REMEMBERED_SURVEYS; next++) {
        free(next->pulses);
        next->pulses = NULL;
    }
    each->jump_count = 0;
}

void pulse_watch_destroy(pulse_watch *self)
{
    if (!self) return;
    for (watched_term *each = self->terms; each < self->terms + self->count; each++) {
        forget_surveys(each);
        hw_quadrature_destroy(each->quadrature);
        hw_expression_destroy(each->term);
        free(each->cells.values);
        free(each->pulses);
        free(each->jumps);
    }
    free(self->terms);
    free(self);
}

/* The range is rounded outwards to about an eighth of the way that the state has come, so that surveys are few. */
void pulse_watch_set_state(pulse_watch *self, int variable, const double range[2])
{
    if (!self || !isfinite(range[1] - range[0])) return;
    double *initial = self->initial[variable], *kept = self->ranges[variable];
    if (!(self->known >> variable & 1)) memcpy(initial, range, sizeof *self->initial);
    self->known |= UINT32_C(1) << variable;
    const double way = fmax(range[1], initial[1]) - fmin(range[0], initial[0]);
    const double unit = ldexp(1, ilogb(fmax(fmax(way, 0x1p-10 * fabs(range[0])), 0x1p-60)) - 3);
    const double rounded[2] = {unit * floor(range[0] / unit), unit * ceil(range[1] / unit)};
    self->is_current &= rounded[0] == kept[0] && rounded[1] == kept[1];
    memcpy(kept, rounded, sizeof rounded);
}

/* A pulse that has begun by that time is seen whole. */
void pulse_watch_look_ahead(pulse_watch *self, double time)
{
    if (!self || !(time > 0 && time < 0x1p1000) || self->horizon == ldexp(4, ilogb(time))) return;
    self->horizon = ldexp(4, ilogb(time));
    self->is_current = false;
    for (watched_term *each = self->terms; each < self->terms + self->count; each++) forget_surveys(each);
}

static void list_jumps(watched_term *each, const time_scale *found)
{
    each->jumps = allocated(reallocarray(each->jumps, each->jump_count + found->jump_count + 1, sizeof *each->jumps));
    for (int number = 0; number < found->jump_count; number++) each->jumps[each->jump_count++] = found->jumps[number];
}

static void discount_small_pulses(survey *taken)
{
    double total = 0, count = 0;
    for (const pulse *next = taken->pulses; next < taken->pulses + taken->count; next++) {
        total += isfinite(next->duration) ? next->height * next->duration : 0;
        count += isfinite(next->duration) ? 1 : 0;
    }
    for (pulse *next = taken->pulses; next < taken->pulses + taken->count && count > 0; next++)
        next->duration = fmax(next->duration, least_total * total / count / next->height);
}

static void take_survey(watched_term *each, double horizon, survey *taken)
{
    const int effort = (int)fmin(MOST_CELL_EFFORT, SURVEY_EFFORT / (1.0 + each->cells.count));
    const time_scale_search search = {each->term, each->quadrature, each->state, horizon, effort};
    const bool lists_jumps = each->cells.is_complete && !each->state;
    taken->pulses = allocate(each->cells.count + 1, sizeof *taken->pulses);
    taken->onset = INFINITY;
    for (int cell = 0; cell < each->cells.count; cell++) {
        double held[CELL_VARIABLES];
        for (int variable = 0; variable < CELL_VARIABLES; variable++)
            held[variable] = each->state >> variable & 1 ? taken->held[variable] : each->cells.values[cell][variable];
        time_scale found;
        if (time_scale_find(&search, held, &found) != HW_OK) allocated(NULL);
        if (isinf(found.first)) continue;
        if (found.first < taken->onset) memcpy(taken->leader, held, sizeof held);
        taken->onset = fmin(taken->onset, found.first);
        if (lists_jumps) list_jumps(each, &found);
        taken->pulses[taken->count++] =
            (pulse){found.from,   found.to,    found.first,     found.duration,
                    found.height, found.fades, found.has_jumps, lists_jumps && found.is_stepwise};
    }
    if (!each->cells.is_complete) discount_small_pulses(taken);
}

static const survey *survey_at(const pulse_watch *self, watched_term *each, double share)
{
    survey wanted = {0};
    for (uint32_t left = each->state; left; left &= left - 1) {
        const double *range = self->ranges[__builtin_ctz(left)];
        wanted.held[__builtin_ctz(left)] = range[0] + share * (range[1] - range[0]);
    }
    for (const survey *next = each->surveys; next < each->surveys + REMEMBERED_SURVEYS; next++) {
        bool is_same = next->pulses != NULL;
        for (int variable = 0; variable < CELL_VARIABLES; variable++)
            is_same &= next->held[variable] == wanted.held[variable];
        if (is_same) return next;
    }
    survey *slot = &each->surveys[each->oldest];
    each->oldest = (each->oldest + 1) % REMEMBERED_SURVEYS;
    free(slot->pulses);
    take_survey(each, self->horizon, &wanted);
    *slot = wanted;
    return slot;
}

/* In the cells between those that were examined, any of the pulses may come at any of their times, or a little outside.
 */
static void spread_pulses(watched_term *each, double horizon)
{
    double earliest = INFINITY, latest = 0;
    for (const pulse *next = each->pulses; next < each->pulses + each->count; next++) {
        earliest = fmin(earliest, next->first);
        latest = fmax(latest, next->first);
    }
    const double margin = each->count == 1 ? horizon : (latest - earliest) * fmin(1, 8.0 / (each->count + 1));
    for (pulse *next = each->pulses; next < each->pulses + each->count; next++) {
        next->from -= next->first - earliest + margin;
        next->to += latest - next->first + margin;
    }
}

static void update(pulse_watch *self)
{
    if (self->is_current || self->horizon == 0) return;
    for (watched_term *each = self->terms; each < self->terms + self->count; each++) {
        double onset = INFINITY;
        each->count = 0;
        for (int state = 0; state < (each->state ? HELD_STATES : 1); state++) {
            const survey *taken = survey_at(self, each, state / (HELD_STATES - 1.0));
            memcpy(each->pulses + each->count, taken->pulses, taken->count * sizeof *each->pulses);
            each->count += taken->count;
            if (taken->onset < onset) memcpy(each->leader, taken->leader, sizeof each->leader);
            onset = fmin(onset, taken->onset);
        }
        if (each->state || !each->cells.is_complete) spread_pulses(each, self->horizon);
    }
    self->is_current = true;
}

/* A change that is never undone has the time since the start as its scale. A jump inside a step costs an error of the
 * first order. */
static double scale_between(const pulse *given, double start, double end)
{
    if (given->is_listed) return INFINITY;
    const double distance = fmax(0, fmax(given->from - end, start - given->to));
    const double own = fmin(given->duration, fmax(given->first, start));
    return (given->has_jumps ? own / 2 : own) + relaxation * distance;
}

double pulse_watch_step(pulse_watch *self, double start, double end, double share)
{
    double least = INFINITY;
    if (!self) return least;
    update(self);
    for (const watched_term *each = self->terms; each < self->terms + self->count; each++)
        for (const pulse *next = each->pulses; next < each->pulses + each->count; next++)
            least = fmin(least, scale_between(next, start, end));
    return step_per_duration * share * least;
}

double pulse_watch_next_jump(pulse_watch *self, double start)
{
    double next = INFINITY;
    if (!self) return next;
    update(self);
    for (const watched_term *each = self->terms; each < self->terms + self->count; each++)
        for (const double *time = each->jumps; time && time < each->jumps + each->jump_count; time++)
            if (*time > start && *time < next) next = *time;
    return next;
}

double pulse_watch_growth(pulse_watch *self, double now, double later)
{
    double growth = INFINITY, so_far, to_come;
    if (!self) return growth;
    update(self);
    for (const watched_term *each = self->terms; each < self->terms + self->count; each++) {
        if (each->count == 0) continue;
        if (time_scale_width(each->quadrature, each->leader, now, &so_far) != HW_OK ||
            time_scale_width(each->quadrature, each->leader, later, &to_come) != HW_OK)
            allocated(NULL);
        else if (so_far > 0)
            growth = fmin(growth, fmax(1, to_come / so_far));
    }
    return growth;
}

double pulse_watch_even_step(pulse_watch *self, double share, double jump_share)
{
    double step = INFINITY;
    if (!self) return step;
    update(self);
    for (const watched_term *each = self->terms; each < self->terms + self->count; each++)
        for (const pulse *next = each->pulses; next < each->pulses + each->count; next++) {
            const double scale = fmin(next->duration, next->fades ? next->first : self->horizon);
            step = fmin(step, step_per_duration * share * scale);
            if (next->has_jumps) step = fmin(step, jump_share * fmin(scale, self->horizon / 4));
        }
    return step;
}
