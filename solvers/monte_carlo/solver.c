#include "monte_carlo/monte_carlo.h"
#include "monte_carlo/problem.h"
#include "program/run/stop_requests.h"

static const run_key keys[] = {
    {"monte-carlo.integrand", NULL, "pi, or an expression in x1, x2... up to x32", KEY_PLAIN},
    {"monte-carlo.lower", "0", "lower limit of each variable, or one for all", KEY_PLAIN},
    {"monte-carlo.upper", "1", "upper limit of each variable, or one for all", KEY_PLAIN},
    {"monte-carlo.samples", NULL, "how many, 1e6 by default; with a tolerance the most, 1e12 by default", KEY_PLAIN},
    {"monte-carlo.seed", "0", "a whole number; different seeds share no samples", KEY_PLAIN},
    {"monte-carlo.method", "plain", "plain, stratified or vegas", KEY_PLAIN},
    {"monte-carlo.tolerance", "0", "finish once the standard error is no larger; 0 draws all the samples", KEY_PLAIN},
    {"monte-carlo.schedule", "dynamic", "dynamic, block or cyclic; it never changes the result", KEY_PLAIN},
    RESTART_KEYS,
    {0},
};

static hw_status check(const run_file *file)
{
    hw_integral_desc desc;
    const hw_status status = monte_carlo_read(file, HW_ISA_PORTABLE, &desc);
    monte_carlo_release(&desc);
    return status;
}

const solver monte_carlo_solver = {
    .name = "monte-carlo",
    .summary = "pi and integrals in up to 32 dimensions, by plain, stratified or VEGAS sampling",
    .keys = keys,
    .variables = monte_carlo_variables,
    .datasets = (const char *const[]){"time", "estimate", "standard_error", "samples", NULL},
    .check = check,
    .run = &monte_carlo_run,
    .compile = monte_carlo_cache,
    .plot = monte_carlo_plot,
    .tabulate = monte_carlo_tabulate,
};
