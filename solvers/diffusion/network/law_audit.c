#include "diffusion/network/law_audit.h"

#include "diffusion/network/audited_law.h"
#include "program/allocate.h"

#include <stdlib.h>

/* The errors that fail a run: in the heat of a source or a wall, and in a material, where a jump that lies inside a
 * cell has an error of the first order. */
static const double most_heat_error = 0.05, most_material_error = 0.1;

/* An audit costs about as much as five explicit steps under such a law, and an implicit step as much as twenty. On a
 * grid of more than these cells, marks are so many explicit steps apart. */
enum { FEW_CELLS = 4096, STEPS_BETWEEN = 256, IMPLICIT_STEP = 20 };

/* A front is unresolved while it crosses its first cell, so one audit or two prove nothing before the end. */
enum { TELLING_AUDITS = 3 };

/* Sums over the audits, each by its share of the run. */
typedef struct {
    double size, error;
    int unresolved;
    double worst_error;
    place worst;
    bool is_cut; /* whether the worst error is that of heat in cut cells */
} law_record;

struct law_audit {
    network *net;
    const scheme_context *run;
    audited_laws laws;
    law_record *records;
    sampling_memory *memories;
    double least_share, stable;
    double progress, audited; /* before the present steps, and at the last audit */
    double seen[2];           /* the range of u in the audits */
};

/* Marks are closer at the start, where u changes fastest. */
static double next_mark(const law_audit *self, double progress)
{
    double early = 0x1p-10, spacing = 0x1p-4;
    while (early < spacing && (early <= progress || early < self->least_share)) early *= 4;
    if (early < spacing) return early;
    while (spacing < 1 && spacing < self->least_share) spacing *= 2;
    return fmin((floor(progress / spacing) + 1) * spacing, 1);
}

/* `steps` more than the run has counted are done. */
static double progress_of(const law_audit *self, hw_index first, hw_index steps)
{
    const heat_problem *problem = self->run->problem;
    const saved_state *saved = self->run->saved;
    const double share = !problem->chooses_steps ? (double)(first + steps) / (double)self->run->plan->steps
                         : problem->steps >= 0   ? (double)(saved->steps + steps) / (double)problem->steps
                                                 : saved->time / self->run->plan->end;
    return share < 1 - PLAN_ROUNDING ? share : 1;
}

static hw_index step_at(const law_audit *self, double progress)
{
    return (hw_index)ceil(progress * (double)self->run->plan->steps);
}

/* Where a number of chosen steps ends the run, it is a guess. */
static double time_at_mark(const law_audit *self, double mark, double time, double progress)
{
    const heat_problem *problem = self->run->problem;
    if (!problem->chooses_steps) return plan_time(self->run->plan, step_at(self, mark));
    if (problem->steps < 0) return mark * self->run->plan->end;
    const double guess = progress > 0 ? time * mark / progress : self->stable * mark * (double)problem->steps;
    return isfinite(guess) ? guess : time;
}

static const char *what_it_mixes(expression law)
{
    return formula_uses(law, STATE_SET) ? "u" : formula_uses(law, MAP_SET) ? "a map" : "t";
}

static const char *key_at(const audited_law *law, place where)
{
    return quantity_key_at(law->given, (const double[VARIABLES]){where.at[0], where.at[1], where.at[2]});
}

static hw_status refuse_cells(const law_audit *self, const audited_law *law, const law_record *record)
{
    const char *mixed = what_it_mixes(law->law);
    const place_name near = geometry_name(self->net->site.shape, record->worst, false);
    const bool came_late = law->owner == LAW_OF_SOURCE && !record->is_cut;
    run_file_error(law->given->file, key_at(law, record->worst),
                   "has a part in which %s and the place do not separate, and near %s it %s. Use more cells there, or "
                   "write it as a function of the place times a function of %s.",
                   mixed, near.text,
                   record->is_cut ? "varies too fast inside cells that hold several materials"
                   : came_late    ? "became narrower than the cells so suddenly that heat was lost"
                                  : "varies too fast inside a cell to be taken at the centre",
                   mixed);
    return hw_error_set(HW_ERR_FAILED, "%s", hw_error_message());
}

static hw_status refuse_steps(const audited_law *law, place worst)
{
    return run_file_error(law->given->file, key_at(law, worst),
                          "has a part in which %s and t do not separate, and near t = %g it varies too fast for "
                          "time.step. Use a shorter step or step = auto, or write it as a function of t times a "
                          "function of %s.",
                          what_it_mixes(law->law), worst.at[TIME], what_it_mixes(law->law));
}

/* Automatic steps follow the inputs. With given ones, a thermostat may make a short pulse at one u and a long one at
 * another. So before the run it must be unresolved at each of three, and after it beside the largest total. */
static hw_status check_steps(const law_audit *self, const audited_law *law, bool is_over)
{
    const heat_problem *problem = self->run->problem;
    const time_plan *plan = self->run->plan;
    if (law->owner > LAW_OF_WALL || !formula_uses(law->law, TIME_SET) || problem->chooses_steps ||
        problem->scheme == SCHEME_STEADY || problem->step == 0 || plan->steps == 0)
        return HW_OK;
    const double middle = (self->seen[0] + self->seen[1]) / 2;
    const double reach = self->seen[1] - middle + (is_over ? 0 : (1 + fabs(middle)) / 2);
    sampling_error most = {0};
    const int sides = formula_uses(law->law, STATE_SET);
    for (int side = -sides; side <= sides; side++) {
        const sampling_error own = audited_law_error_in_time(law, middle + side * reach, plan->step, plan->steps);
        if (!is_over && !(own.error > most_material_error * own.size)) return HW_OK;
        if (own.error > most.error) most.worst = own.worst;
        most.error = fmax(most.error, own.error);
        most.size = fmax(most.size, own.size);
    }
    if (!(most.error > most_material_error * most.size)) return HW_OK;
    const hw_status status = refuse_steps(law, most.worst);
    return is_over ? hw_error_set(HW_ERR_FAILED, "%s", hw_error_message()) : status;
}

static bool is_integrated(const law_audit *self)
{
    return self->net->heated.negligible > 0;
}

/* A source's and a wall's errors count by the heat. A material's count by the time for which they last. A barrier is
 * far off both where the flux is even and where the gradient is; a jump or a law that is nearly 0, only in one. */
static void record_error(const law_audit *self, const audited_law *law, sampling_error found, double share,
                         law_record *record, double *size)
{
    const bool is_cut =
        law->owner == LAW_OF_SOURCE && (is_integrated(self) || found.in_cuts > resolved_share * found.size);
    double error = law->owner == LAW_OF_SOURCE && is_integrated(self) ? found.in_cuts : found.error;
    *size = fmax(found.size, found.whole);
    if (law->owner > LAW_OF_WALL) {
        error = error > 0 ? fmin(error / *size, 1) : 0;
        if (law->owner == LAW_OF_RESISTIVITY) error = fmin(error, found.inverse_error / found.inverse_size);
        *size = 1;
    }
    record->size += share * *size;
    record->error += share * error;
    record->unresolved += error > most_heat_error * *size;
    if (!(share * error > record->worst_error)) return;
    *record = (law_record){record->size, record->error, record->unresolved, share * error, found.worst, is_cut};
}

static bool calls_for_integration(const audited_law *law, sampling_error found)
{
    return law->owner == LAW_OF_SOURCE && !sampling_is_resolved(found) &&
           !(found.in_cuts > resolved_share * found.size);
}

/* The range is wider than u's, which may be in the middle of a peak. */
static bool stores_right_heat(const law_audit *self, const audited_law *law, sampling_error found, double time)
{
    if (law->given != &self->run->problem->body.capacity || found.error == 0 || formula_uses(law->law, MAP_SET))
        return false;
    const double width = self->seen[1] - self->seen[0];
    found.worst.at[TIME] = time;
    return audited_law_is_right_over(law, found.worst, (double[]){self->seen[0] - width, self->seen[1] + width},
                                     most_material_error);
}

typedef struct {
    double time, progress;
    double ahead, next; /* the time and the progress at the next mark */
    double least_size;  /* of the source's terms that are not 0 */
    bool integrates;
} audit_moment;

/* Each audit stands for the way to the next mark, at the time when the law is largest there. Where it is the last, or
 * the first to find a source unresolved, the present state also stands for half of the way from the audit before. */
static hw_status audit_law(law_audit *self, int number, audit_moment *now)
{
    const audited_law *law = &self->laws.list[number];
    law_record *record = &self->records[number];
    const bool looks_ahead = formula_uses(law->law, TIME_SET) && now->ahead > now->time, is_over = now->progress == 1;
    double held[VARIABLES];
    for (int variable = 0; variable < VARIABLES; variable++) held[variable] = variable == STATE ? self->seen[1] : 1;
    const double time = looks_ahead ? audited_law_peak(law, held, now->time, now->ahead).at[TIME] : now->time;
    sampling_error found;
    double size;
    /* What is negligible must not depend on what this attempt remembers. */
    const bool sets_floor = law->owner == LAW_OF_SOURCE && is_integrated(self);
    HW_TRY(audited_law_error(law, self->net, time, sets_floor ? NULL : &self->memories[number], &found));
    if (stores_right_heat(self, law, found, time)) found.error = 0;
    if (law->owner == LAW_OF_SOURCE && found.dormant_size > 0 && !self->net->site.cuts) {
        now->integrates = true;
        now->least_size = fmin(now->least_size, 1e-6 * found.dormant_size);
    }
    const bool starts = !is_integrated(self) && calls_for_integration(law, found);
    now->integrates |= starts;
    if ((starts || sets_floor) && found.size > 0) now->least_size = fmin(now->least_size, found.size);
    if (starts || is_over) {
        sampling_error present = found;
        if (looks_ahead) HW_TRY(audited_law_error(law, self->net, now->time, NULL, &present));
        record_error(self, law, present, (now->progress - self->audited) / 2, record, &size);
        if (starts) found.error = 0;
    }
    record_error(self, law, found, now->next - now->progress, record, &size);
    const double allowed = law->owner > LAW_OF_WALL ? most_material_error : most_heat_error;
    const bool solves_again = starts && self->run->problem->scheme == SCHEME_STEADY;
    if (solves_again || (!is_over && record->unresolved < TELLING_AUDITS)) return HW_OK;
    return record->error > allowed * (record->size + (1 - now->next) * size) ? refuse_cells(self, law, record) : HW_OK;
}

static hw_status audit(law_audit *self, double time, double progress)
{
    const bool is_steady = self->run->problem->scheme == SCHEME_STEADY;
    audit_moment now = {time, progress, time, is_steady ? progress : next_mark(self, progress), .least_size = INFINITY};
    if (now.next > progress) now.ahead = time_at_mark(self, now.next, time, progress);
    hw_summary u;
    HW_TRY(body_summarise(self->net->body, self->net->fields[WORK_U], &u));
    self->seen[0] = fmin(self->seen[0], u.min);
    self->seen[1] = fmax(self->seen[1], u.max);
    for (int number = 0; number < self->laws.count; number++) {
        if (progress == 0 || progress == 1) HW_TRY(check_steps(self, &self->laws.list[number], progress == 1));
        memcpy(self->memories[number].present, (double[]){u.min, u.max}, sizeof self->seen);
        HW_TRY(audit_law(self, number, &now));
    }
    self->audited = progress;
    if ((now.integrates || is_integrated(self)) && isfinite(now.least_size))
        self->run->saved->negligible_source = sampling_negligible(self->net->site.shape, now.least_size);
    return HW_OK;
}

hw_status law_audit_create(network *net, const scheme_context *run, double stable, law_audit **result)
{
    const hw_index *cells = net->site.shape->cells;
    const double work = (double)net->expected_steps * (run->problem->scheme == SCHEME_EXPLICIT ? 1 : IMPLICIT_STEP);
    law_audit *self = *result = allocate(1, sizeof *self);
    *self = (law_audit){net, run, .least_share = cells[0] * cells[1] * cells[2] > FEW_CELLS ? STEPS_BETWEEN / work : 0,
                        .stable = stable, .seen = {INFINITY, -INFINITY}};
    HW_TRY(audited_laws_find(net, &self->laws));
    self->records = allocate(self->laws.count + 1, sizeof *self->records);
    self->memories = allocate(self->laws.count + 1, sizeof *self->memories);
    if (self->laws.count == 0) {
        law_audit_destroy(self);
        *result = NULL;
        return HW_OK;
    }
    HW_TRY(audit(self, 0, 0));
    return law_audit_apply(self);
}

void law_audit_destroy(law_audit *self)
{
    if (!self) return;
    audited_laws_release(&self->laws);
    free(self->records);
    free(self->memories);
    free(self);
}

hw_status law_audit_apply(const law_audit *self)
{
    const double negligible = self ? self->run->saved->negligible_source : 0;
    return negligible > 0 ? sources_integrate(&self->net->heated, negligible) : HW_OK;
}

void law_audit_limit_steps(law_audit *self, stepping *request)
{
    if (!self) return;
    self->progress = progress_of(self, request->first, 0);
    const double mark = next_mark(self, self->progress);
    /* A resumed run has had its last audit no more than a mark ago. */
    if (next_mark(self, self->audited) < mark) self->audited = self->progress;
    if (self->run->problem->chooses_steps) return;
    const hw_index left = step_at(self, mark) - request->first;
    if (left > 0 && left < request->steps) request->steps = left;
}

hw_status law_audit_follow(law_audit *self, const stepping *taken)
{
    if (!self || taken->steps == 0) return HW_OK;
    const double progress = progress_of(self, taken->first, taken->steps);
    if (progress < next_mark(self, self->progress)) return HW_OK;
    const bool chooses = self->run->problem->chooses_steps;
    return audit(self, chooses ? self->run->saved->time : plan_time(self->run->plan, taken->first + taken->steps),
                 progress);
}

hw_status law_audit_steady_state(law_audit *self, bool *is_wrong)
{
    *is_wrong = false;
    if (!self) return HW_OK;
    const bool was_integrated = is_integrated(self);
    memset(self->records, 0, self->laws.count * sizeof *self->records);
    self->audited = 0;
    HW_TRY(audit(self, 0, 1));
    *is_wrong = !was_integrated && self->run->saved->negligible_source > 0;
    return HW_OK;
}
