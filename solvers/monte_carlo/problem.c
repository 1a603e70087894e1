#include "monte_carlo/problem.h"

#include "program/allocate.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST = HW_INTEGRAL_MAX_DIMENSIONS };
_Static_assert((int)MOST <= (int)HW_EXPRESSION_MAX_VARIABLES, "an expression can name every axis");

static const char INTEGRAND[] = "monte-carlo.integrand", LOWER[] = "monte-carlo.lower", UPPER[] = "monte-carlo.upper",
                  SAMPLES[] = "monte-carlo.samples", TOLERANCE[] = "monte-carlo.tolerance";
static const char *const methods[] = {"plain", "stratified", "vegas", NULL};

const char *const monte_carlo_variables[] = {"x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",
                                             "x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18",
                                             "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27",
                                             "x28", "x29", "x30", "x31", "x32", NULL};

typedef struct {
    hw_expression *formula;
    hw_isa isa;
    double least_expected; /* samples for which compiling is considered again */
} integrand;

static void formula_values(void *context, const double *const *x, hw_index count, double *values)
{
    const integrand *self = context;
    if (hw_expression_values(self->formula, self->isa, x, count, values) != HW_OK) allocated(NULL);
}

static hw_status read_box(const run_file *file, int variables, hw_integral_desc *desc)
{
    int lowers, uppers;
    HW_TRY(run_file_numbers(file, LOWER, MOST, desc->lower, &lowers));
    HW_TRY(run_file_numbers(file, UPPER, MOST, desc->upper, &uppers));
    if (lowers > variables) HW_TRY(run_file_refuse_tight_comma(file, LOWER));
    if (uppers > variables) HW_TRY(run_file_refuse_tight_comma(file, UPPER));
    if (lowers > 1 && uppers > 1 && lowers != uppers)
        return run_file_error(file, UPPER, "has %d limits, but lower has %d. Give as many of each, or one for all.",
                              uppers, lowers);
    const int listed = lowers > uppers ? lowers : uppers;
    if (listed > 1 && listed < variables)
        return run_file_error(file, lowers > 1 ? LOWER : UPPER, "has %d limits, but the integrand uses x%d.", listed,
                              variables);
    desc->dimensions = listed > 1 ? listed : variables;
    double volume = 1;
    for (int axis = 0; axis < desc->dimensions; axis++) {
        if (lowers == 1) desc->lower[axis] = desc->lower[0];
        if (uppers == 1) desc->upper[axis] = desc->upper[0];
        if (desc->upper[axis] <= desc->lower[axis])
            return run_file_error(file, UPPER, "must be above lower, but x%d would run from %g to %g.", axis + 1,
                                  desc->lower[axis], desc->upper[axis]);
        volume *= desc->upper[axis] - desc->lower[axis];
    }
    if (isnormal(volume)) return HW_OK;
    return run_file_error(file, UPPER, "makes a box whose volume is beyond double precision. Rescale the variables.");
}

static hw_status check_unit_square(const run_file *file, const hw_integral_desc *desc)
{
    for (int axis = 0; axis < desc->dimensions; axis++)
        if (desc->lower[axis] != 0 || desc->upper[axis] != 1 || axis >= 2)
            return run_file_error(file, INTEGRAND,
                                  "is a quarter circle in the unit square. Leave out lower and upper.");
    return HW_OK;
}

static hw_status read_integrand(const run_file *file, const char *text, hw_isa isa, hw_integral_desc *desc)
{
    integrand *self = desc->context = allocate(1, sizeof *self);
    self->isa = isa;
    desc->batch = formula_values;
    HW_TRY(run_file_expression(file, INTEGRAND, text, monte_carlo_variables, &self->formula));
    int last_named = MOST;
    while (last_named > 1 && !hw_expression_uses(self->formula, last_named - 1)) last_named--;
    return read_box(file, last_named, desc);
}

static hw_status read_sampling(const run_file *file, hw_integral_desc *desc)
{
    int method, schedule;
    int64_t seed;
    HW_TRY(run_file_choice(file, "monte-carlo.method", methods, &method));
    HW_TRY(run_file_choice(file, "monte-carlo.schedule", (const char *const[]){"dynamic", "block", "cyclic", NULL},
                           &schedule));
    HW_TRY(run_file_integer(file, "monte-carlo.seed", 0, INT64_MAX, &seed));
    desc->method = method;
    desc->schedule = schedule;
    desc->seed = (uint64_t)seed;
    HW_TRY(run_file_number(file, TOLERANCE, &desc->tolerance));
    if (desc->tolerance < 0) return run_file_error(file, TOLERANCE, "must be positive, or 0 to draw all the samples.");
    desc->samples = desc->tolerance > 0 ? 1000000000000 : 1000000;
    return run_file_find(file, SAMPLES) ? run_file_integer(file, SAMPLES, 2, INT64_C(1) << 62, &desc->samples) : HW_OK;
}

hw_status monte_carlo_read(const run_file *file, hw_isa isa, hw_integral_desc *desc)
{
    *desc = (hw_integral_desc){.size = sizeof *desc};
    HW_TRY(read_sampling(file, desc));
    const char *text;
    HW_TRY(run_file_text(file, INTEGRAND, &text));
    if (!run_file_is(file, INTEGRAND, "pi")) return read_integrand(file, text, isa, desc);
    HW_TRY(read_integrand(file, "4*(x1^2 + x2^2 < 1)", isa, desc));
    return check_unit_square(file, desc);
}

/* A tolerance may be met long before the last sample. So such a run expects as many samples again as it has drawn, and
 * asks anew each time that number has doubled. */
void monte_carlo_compile(const hw_integral_desc *desc, MPI_Comm comm, const hw_options *options, int64_t drawn)
{
    integrand *self = desc->context;
    const double left = (double)(desc->samples - drawn);
    const double expected = desc->tolerance > 0 ? fmin(left, (double)drawn) : left;
    if (expected < self->least_expected) return;
    int ranks;
    MPI_Comm_size(comm, &ranks);
    hw_expression_compile(self->formula, comm, options, expected / ranks);
    self->least_expected = 2 * expected + 1;
}

hw_status monte_carlo_cache(const run_file *file, const hw_options *options)
{
    hw_integral_desc desc;
    const hw_status status = monte_carlo_read(file, HW_ISA_PORTABLE, &desc);
    const integrand *self = desc.context;
    if (status == HW_OK) hw_expression_cache(self->formula, options, (double)desc.samples);
    monte_carlo_release(&desc);
    return status;
}

void monte_carlo_release(hw_integral_desc *desc)
{
    integrand *self = desc->context;
    if (self) hw_expression_destroy(self->formula);
    free(self);
    desc->context = NULL;
}

static void print_numbers(FILE *text, const char *key, const double *numbers, int64_t count)
{
    fprintf(text, "\n%s =", key);
    for (int64_t which = 0; which < count; which++) fprintf(text, " %.17g", numbers[which]);
}

char *monte_carlo_identity(const run_file *file, const hw_integral_desc *desc)
{
    char *identity;
    size_t length;
    FILE *text = allocated(open_memstream(&identity, &length));
    fprintf(text, "run.solver = monte-carlo\nmonte-carlo.method = %s\n%s =", methods[desc->method], INTEGRAND);
    run_print_squeezed(text, run_file_find(file, INTEGRAND));
    const integrand *self = desc->context;
    run_file_print_parameters(file, (const hw_expression *const[]){self->formula}, 1, text);
    print_numbers(text, LOWER, desc->lower, desc->dimensions);
    print_numbers(text, UPPER, desc->upper, desc->dimensions);
    print_numbers(text, TOLERANCE, &desc->tolerance, 1);
    fprintf(text, "\n%s = %" PRId64 "\nmonte-carlo.seed = %" PRIu64 "\n", SAMPLES, desc->samples, desc->seed);
    fclose(text);
    return allocated(identity);
}
