/* [time], and which method suits the equations. */
#include "equations/problem/problem.h"

#include <math.h>

const char *const time_method_names[] = {"adaptive", "euler", "rk4", "leapfrog", NULL};

/* The first field that leapfrog cannot step, or NULL. A rate may only damp its own field, in proportion to itself. */
static const unknown *find_obstacle(const equation_system *self)
{
    for (const unknown *field = self->unknowns; field < self->unknowns + self->field_count; field++) {
        if (field->partner < 0) return field;
        for (int rate = self->field_count; rate < self->unknown_count; rate++) {
            int factor, rest;
            if (!term_separate(self->terms, self->unknowns[field->partner].value,
                               term_symbol(self->terms, HW_SYMBOL_FIELD, rate), &factor, &rest) ||
                (rate != field->partner && factor != ZERO))
                return field;
        }
    }
    return NULL;
}

static hw_status choose_method(equation_system *self)
{
    const run_file *file = self->file;
    const bool is_given = run_file_find(file, "time.scheme");
    if (self->method == METHOD_UPDATES)
        return is_given ? run_file_error(file, "time.scheme", "does not suit [updates], which are their own scheme.")
                        : HW_OK;
    const unknown *obstacle = find_obstacle(self);
    int method = !obstacle ? METHOD_LEAPFROG : self->steps >= 0 ? METHOD_RK4 : METHOD_ADAPTIVE;
    if (is_given) HW_TRY(run_file_choice(file, "time.scheme", time_method_names, &method));
    self->method = method;
    if (method == METHOD_LEAPFROG && obstacle)
        return run_file_error(file, "time.scheme",
                              "cannot step %s. It needs equations of second order, whose only rate is a damping term "
                              "such as -g*%s'. Use adaptive or rk4.",
                              obstacle->name, obstacle->name);
    if (method != METHOD_ADAPTIVE || self->steps < 0) return HW_OK;
    return run_file_error(file, "time.steps", "does not suit scheme = adaptive, which chooses them. Give time.end.");
}

static hw_status read_length(equation_system *self)
{
    const run_file *file = self->file;
    self->end = (double)(self->steps = -1);
    if (run_file_find(file, "time.end") && run_file_find(file, "time.steps"))
        return run_file_error(file, "time.steps", "conflicts with time.end. Give one of the two.");
    if (run_file_find(file, "time.steps"))
        return run_file_integer(file, "time.steps", 0, INT64_C(1) << 53, &self->steps);
    if (!run_file_find(file, "time.end"))
        return run_file_error(file, "time.end", "is missing. Give it, or time.steps.");
    HW_TRY(run_file_number(file, "time.end", &self->end));
    return self->end >= 0 ? HW_OK : run_file_error(file, "time.end", "must not be negative.");
}

static hw_status read_accuracy(equation_system *self)
{
    const double least = self->type == HW_F32 ? 1e-6 : 1e-9;
    self->accuracy = self->default_accuracy = self->method == METHOD_ADAPTIVE ? 1e-3 : 1e-2;
    if (!run_file_find(self->file, "time.accuracy")) return HW_OK;
    HW_TRY(run_file_number(self->file, "time.accuracy", &self->accuracy));
    if (self->accuracy >= least && self->accuracy < 1) return HW_OK;
    return run_file_error(self->file, "time.accuracy", "must be from %g to below 1%s.", least,
                          self->type == HW_F32 ? ", in single precision" : "");
}

/* An update has no shorter step. */
static hw_status check_whole_steps(const equation_system *self, const char *key, double time)
{
    const double steps = time / self->step;
    if (time <= 0 || (steps > 0.5 && fabs(steps - round(steps)) <= 1e-9 * steps)) return HW_OK;
    return run_file_error(self->file, key, "must be a whole number of updates, each of which lasts %g.", self->step);
}

hw_status system_read_time(equation_system *self)
{
    const run_file *file = self->file;
    HW_TRY(read_length(self));
    HW_TRY(choose_method(self));
    HW_TRY(read_accuracy(self));
    if (!run_file_is(file, "time.step", "auto")) HW_TRY(run_file_positive(file, "time.step", &self->step));
    if (run_file_find(file, "output.every")) HW_TRY(run_file_positive(file, "output.every", &self->every));
    if (self->method == METHOD_ADAPTIVE) self->step = 0;
    if (self->method != METHOD_UPDATES) return HW_OK;
    if (self->step == 0) self->step = 1;
    HW_TRY(check_whole_steps(self, "time.end", self->end));
    return check_whole_steps(self, "output.every", self->every);
}
