/* The passes of each scheme in time. fixed_steps.c and adaptive.c give their weights. */
#include "equations/time/evolution.h"

#include "program/allocate.h"

#include <stdlib.h>

enum { MOST_OUTPUTS = 3 }; /* for each unknown */

/* Writes the outputs for one unknown, and returns their number. */
typedef int output_rule(const evolution *self, int number, int rate, pass_output *outputs);

static int array(const evolution *self, int number)
{
    return term_symbol(self->system->terms, HW_SYMBOL_FIELD, number);
}

static int weight(const evolution *self, int number)
{
    return term_symbol(self->system->terms, HW_SYMBOL_SCALAR, SCALAR_WEIGHTS + number);
}

static int length(const evolution *self)
{
    return term_symbol(self->system->terms, HW_SYMBOL_SCALAR, SCALAR_LENGTH);
}

/* The factor joins those that the term has already. */
static int times(const evolution *self, int factor, int term)
{
    algebra *terms = self->system->terms;
    const term_factors parts = term_factorise(terms, term);
    return term_product(terms, term_product(terms, term_product(terms, factor, parts.uniform), parts.steady),
                        parts.rest);
}

static int write_euler(const evolution *self, int number, int rate, pass_output *outputs)
{
    outputs[0] =
        (pass_output){number, term_sum(self->system->terms, array(self, number), times(self, length(self), rate)), 0};
    return 1;
}

/* The weights say whether it is the first substep, and then are those of the rate in the step and in the next substep.
 * The last has none of the latter. */
static int write_rk4(const evolution *self, int number, int rate, pass_output *outputs)
{
    algebra *terms = self->system->terms;
    const int start =
        TERM(terms, "a ? b : c", weight(self, 0), array(self, number), array(self, self->previous[number]));
    const int sum =
        TERM(terms, "(a ? 0 : b) + c*d", weight(self, 0), array(self, self->slopes[number]), weight(self, 1), rate);
    outputs[0] = (pass_output){number, TERM(terms, "a + (b ? b*c : d)", start, weight(self, 2), rate, sum), 0};
    outputs[1] = (pass_output){self->previous[number], start, 0};
    outputs[2] = (pass_output){self->slopes[number], sum, 0};
    return 3;
}

/* Leapfrog */

static int write_leapfrog(const evolution *self, int number, int rate, pass_output *outputs)
{
    algebra *terms = self->system->terms;
    const int friction = self->model.frictions[number], now = array(self, number),
              old = array(self, self->previous[number]);
    const int push = times(self, TERM(terms, "a*a", length(self)), rate);
    const int drag = times(self, TERM(terms, "a/2", length(self)), friction);
    const int next = friction == ZERO ? term_sum(terms, TERM(terms, "a + a - b", now, old), push)
                                      : TERM(terms, "b + ((a - b)*2 + c)/(1 + d)", now, old, push, drag);
    outputs[0] = (pass_output){self->previous[number], next, 0};
    return 1;
}

/* The central difference, by way of the step to come. The weights are 1, 1/length and length/2, or at the start, when
 * the previous level holds the rate itself, 0, -1 and 0. */
static int velocity(const evolution *self, int number)
{
    return TERM(self->system->terms, "(d*(c*a - b) + e*f)/(1 + e*g)", array(self, number),
                array(self, self->previous[number]), weight(self, 0), weight(self, 1), weight(self, 2),
                self->model.rates[number], self->model.frictions[number]);
}

/* The previous level for another length of step. */
static int write_new_length(const evolution *self, int number, int rate, pass_output *outputs)
{
    const int old = TERM(self->system->terms, "a - (d*b - d*d/2*(c - e*b))", array(self, number),
                         velocity(self, number), rate, length(self), self->model.frictions[number]);
    outputs[0] = (pass_output){self->previous[number], old, 0};
    return 1;
}

static int write_extremes(const evolution *self, int number, int rate, pass_output *outputs)
{
    outputs[0] =
        (pass_output){NO_ARRAY, TERM(self->system->terms, "a + 0*b", rate, array(self, number)), HW_REDUCE_EXTREMES};
    return 1;
}

/* Adaptive steps. The copy of the state is the step's start, and `slopes` holds the rates there. */

static bool has_memory(const evolution *self)
{
    return !(self->model.uses & USES_ADVECTION);
}

static int write_opening(const evolution *self, int number, int rate, pass_output *outputs)
{
    (void)rate;
    const int now = array(self, number);
    outputs[0] = (pass_output){
        number, TERM(self->system->terms, "a + b*c", now, weight(self, 0), array(self, self->slopes[number])), 0};
    outputs[1] = (pass_output){self->copies[number], now, 0};
    outputs[2] = (pass_output){self->previous[number], now, 0};
    return 2 + has_memory(self);
}

/* The weights are those of the last stage, its rate, the stage before it, and the first rate. The fifth asks to keep
 * the weighted rate in place of the stage. */
static int write_stage(const evolution *self, int number, int rate, pass_output *outputs)
{
    algebra *terms = self->system->terms;
    const int now = array(self, number), start = array(self, self->copies[number]),
              gain = times(self, weight(self, 1), rate);
    const int memory = TERM(terms, "a*(b - c) + d*e", weight(self, 2), array(self, self->previous[number]), start,
                            weight(self, 3), array(self, self->slopes[number]));
    const int next = has_memory(self)
                         ? TERM(terms, "b + (c*(a - b) + d + e)", now, start, weight(self, 0), gain, memory)
                         : TERM(terms, "(c == 1 ? a : b + c*(a - b)) + d", now, start, weight(self, 0), gain);
    outputs[0] = (pass_output){number, next, 0};
    outputs[1] = (pass_output){self->previous[number], TERM(terms, "a ? b : c", weight(self, 4), gain, now), 0};
    return 1 + has_memory(self);
}

/* The first error is the difference from the trapezoidal rule, as in the code RKC. The second is that of RK4 from the
 * method of third order which takes the new rate for the last stage's. */
static int write_closing(const evolution *self, int number, int rate, pass_output *outputs)
{
    algebra *terms = self->system->terms;
    const int rough = TERM(terms, "0.4*e*(c + d) - 0.8*(a - b)", array(self, number), array(self, self->copies[number]),
                           array(self, self->slopes[number]), rate, length(self));
    const int fine = TERM(terms, "a - c/6*b", array(self, self->previous[number]), rate, length(self));
    outputs[0] = (pass_output){self->slopes[number], rate, 0};
    outputs[1] = (pass_output){NO_ARRAY, rough, HW_REDUCE_EXTREMES};
    outputs[2] = (pass_output){NO_ARRAY, fine, HW_REDUCE_EXTREMES};
    return 2 + has_memory(self);
}

/* The power method: the rates at the state, and their change where it has been moved along `directions`. */

static int write_baseline(const evolution *self, int number, int rate, pass_output *outputs)
{
    outputs[0] = (pass_output){self->bases[number], rate, 0};
    return 1;
}

static int write_displacement(const evolution *self, int number, int rate, pass_output *outputs)
{
    algebra *terms = self->system->terms;
    (void)rate;
    outputs[0] = (pass_output){number,
                               TERM(terms, "a + b*c", array(self, self->copies[number]),
                                    term_symbol(terms, HW_SYMBOL_SCALAR, SCALAR_FACTORS + number),
                                    array(self, self->directions[number])),
                               0};
    return 1;
}

static int write_response(const evolution *self, int number, int rate, pass_output *outputs)
{
    const int change = term_difference(self->system->terms, rate, array(self, self->bases[number]));
    outputs[0] = (pass_output){self->directions[number], change, 0};
    outputs[1] = (pass_output){NO_ARRAY, change, HW_REDUCE_EXTREMES};
    return 2;
}

typedef enum { SEPARATELY, TOGETHER } grouping;

static hw_status add_outputs(const evolution *self, grid_pass *pass, output_rule *rule, const int *rates, grouping how)
{
    pass_output outputs[MOST_OUTPUTS * MOST_UNKNOWNS];
    int count = 0, each = 0;
    for (int i = 0; i < self->model.rate_count; i++, count += each) each = rule(self, i, rates[i], outputs + count);
    return pass_add(pass, outputs, count, how == TOGETHER ? count : each, false);
}

/* A scheme that writes the fields must read them all first. Where one stage cannot, the rates become arrays. */
static hw_status add_simultaneous(evolution *self, output_rule *rule)
{
    const int count = self->model.rate_count;
    pass_output outputs[MOST_OUTPUTS];
    const int each = rule(self, 0, ZERO, outputs);
    if (count == 1 || pass_fits(&self->work, self->model.rates, count, (each + 1) * count))
        return add_outputs(self, &self->step, rule, self->model.rates, TOGETHER);
    int rates[MOST_UNKNOWNS];
    for (int i = 0; i < count; i++)
        rates[i] = discretiser_add_array(&self->model.form, ARRAY_DERIVED, self->model.rates[i], NULL);
    return add_outputs(self, &self->step, rule, rates, SEPARATELY);
}

/* Inside a run of steps they read the state that each step starts from. */
static hw_status add_readings(evolution *self, grid_pass *pass)
{
    const equation_system *system = self->system;
    algebra *terms = system->terms;
    pass_output *outputs = allocate(system->reading_count + system->field_count, sizeof *outputs);
    int count = 0;
    for (const reading *next = system->readings; next < system->readings + system->reading_count; next++) {
        if (next->kind == READING_POINTS) continue;
        int term = discretise(&self->model.form, next->term);
        if (!(term_uses(terms, term) & USES_FIELD)) term = TERM(terms, "a + 0*b", term, array(self, 0));
        outputs[count++] = (pass_output){
            NO_ARRAY, term, HW_REDUCE_EACH_STEP | (next->kind <= READING_MIN ? HW_REDUCE_EXTREMES : HW_REDUCE_SUM)};
    }
    for (int i = 0; i < system->field_count && system->wants_peaks; i++) {
        const int counts = system->method == METHOD_RK4 ? weight(self, 0) : ONE;
        outputs[count++] = (pass_output){
            self->peaks[i], TERM(terms, "c and a > b ? a : b", array(self, i), array(self, self->peaks[i]), counts), 0};
    }
    const hw_status status = pass_add(pass, outputs, count, 1, true);
    free(outputs);
    return status;
}

static hw_status plan_adaptive(evolution *self)
{
    HW_TRY(add_outputs(self, &self->opening, write_opening, self->model.rates, SEPARATELY));
    HW_TRY(add_simultaneous(self, write_stage));
    return add_outputs(self, &self->closing, write_closing, self->model.rates, SEPARATELY);
}

static hw_status plan_leapfrog(evolution *self)
{
    HW_TRY(add_outputs(self, &self->step, write_leapfrog, self->model.rates, SEPARATELY));
    return add_outputs(self, &self->opening, write_new_length, self->model.rates, SEPARATELY);
}

static hw_status plan_updates(evolution *self)
{
    for (int i = 0; i < self->model.rate_count; i++)
        HW_TRY(pass_add(&self->step, &(pass_output){i, self->model.rates[i], 0}, 1, 1, true));
    return HW_OK;
}

static hw_status plan_power_method(evolution *self)
{
    HW_TRY(add_outputs(self, &self->baseline, write_baseline, self->model.rates, SEPARATELY));
    HW_TRY(add_outputs(self, &self->response, write_displacement, self->model.rates, SEPARATELY));
    return add_outputs(self, &self->response, write_response, self->model.rates, SEPARATELY);
}

hw_status schemes_plan(evolution *self)
{
    const equation_system *system = self->system;
    for (int i = 0; i < system->field_count && system->method == METHOD_LEAPFROG; i++) {
        array_form *rate = &self->model.form.arrays[system->unknowns[i].partner];
        rate->role = ARRAY_DERIVED;
        rate->definition = velocity(self, i);
    }
    HW_TRY(add_readings(self, &self->readings));
    if (system->method == METHOD_LEAPFROG || (system->type == HW_F32 && system->method != METHOD_UPDATES))
        HW_TRY(add_outputs(self, &self->forces, write_extremes, self->model.rates, SEPARATELY));
    if (system->method == METHOD_ADAPTIVE) return plan_adaptive(self);
    HW_TRY(add_readings(self, &self->step));
    if (system->method == METHOD_UPDATES) return plan_updates(self);
    if (system->step > 0) HW_TRY(plan_power_method(self));
    if (system->method == METHOD_LEAPFROG) return plan_leapfrog(self);
    return add_simultaneous(self, system->method == METHOD_EULER ? write_euler : write_rk4);
}
