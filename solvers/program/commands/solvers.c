#include "program/commands/solvers.h"

#include "diffusion/diffusion.h"
#include "equations/equations.h"
#include "image/image.h"
#include "mandelbrot/mandelbrot.h"
#include "monte_carlo/monte_carlo.h"
#include "program/run/stop_requests.h"
#include "wavefront/wavefront.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

const solver *const solver_table[] = {
    &diffusion_solver,
    &equations_solver,
    &wavefront_solver,
    &mandelbrot_solver,
    &monte_carlo_solver,
    &image_solver,
    NULL,
};

enum { SOLVERS = sizeof solver_table / sizeof *solver_table - 1 };

const run_key solver_common_keys[] = {
    {"run.solver", NULL, "which solver runs the file", KEY_PLAIN},
    {"parameters.*", NULL, "an expression, which any value and any other parameter may use by this name", KEY_PLAIN},
    {"tables.*", NULL, "a function NAME(a), linear between rows: 300 15, 800 22, or FILE.csv[:COLUMN]", KEY_TABLE},
    {"tuning.threads", NULL, "threads of each rank, unless -t is given", KEY_PLAIN},
    {"tuning.layout", NULL, "ranks along x [y [z]]; 0 leaves an axis open", KEY_PLAIN},
    {"tuning.tile", NULL, "cells of a cache tile along x [y [z]]; 0 leaves an axis open", KEY_PLAIN},
    {"tuning.depth", NULL, "steps between halo exchanges", KEY_PLAIN},
    {"tuning.overlap", NULL, "on computes the interior during an exchange; off waits", KEY_PLAIN},
    {"tuning.halo", NULL, "messages or one-sided", KEY_PLAIN},
    {"tuning.isa", NULL, "instruction set: portable, avx2 or avx512", KEY_PLAIN},
    {"tuning.compile", NULL, "expressions become machine code: always, never, or where it pays", KEY_PLAIN},
    {0},
};

const solver *solver_find(const char *name)
{
    for (const solver *const *entry = solver_table; *entry; entry++)
        if (strcasecmp(name, (*entry)->name) == 0) return *entry;
    return NULL;
}

static hw_status choose(run_file *file, const solver **chosen)
{
    const char *names[SOLVERS + 1] = {NULL};
    const run_key *tables[SOLVERS + 2] = {solver_common_keys};
    for (int i = 0; i < SOLVERS; i++) {
        names[i] = solver_table[i]->name;
        tables[i + 1] = solver_table[i]->keys;
    }
    /* If the key is missing because it is misspelt, that is the more useful thing to say. */
    if (!run_file_find(file, "run.solver")) HW_TRY(run_file_resolve(file, tables));
    int choice;
    HW_TRY(run_file_choice(file, "run.solver", names, &choice));
    *chosen = solver_table[choice];
    return HW_OK;
}

hw_status solver_load(const char *path, const char *text, int count, char *const *overrides, run_file **file,
                      const solver **chosen)
{
    HW_TRY(run_file_parse(path, text, file));
    for (int i = 0; i < count; i++) HW_TRY(run_file_override(*file, overrides[i]));
    HW_TRY(choose(*file, chosen));
    HW_TRY(run_file_resolve(*file, (const run_key *const[]){solver_common_keys, (*chosen)->keys, NULL}));
    run_file_define_names(*file, (*chosen)->variables);
    return HW_OK;
}

hw_status solver_check(const run_file *file, const solver *chosen)
{
    HW_TRY(run_file_check_names(file, chosen->datasets));
    if (!chosen->has_language) HW_TRY(run_file_check_parameters(file));
    HW_TRY(chosen->check(file));
    HW_TRY(restart_read(chosen, file, &(hw_stop_desc){0}));
    return run_file_check_added_names(file);
}

hw_status solver_check_comparable(const run_file *file, const solver *chosen)
{
    if (chosen->compare) return HW_OK;
    return run_file_error(file, "run.solver", "has no schedules to compare. Use halowave run.");
}

/* The library takes plain numbers only. */
static bool set_computed_option(const run_file *file, const char *key, hw_options *options)
{
    int64_t numbers[3];
    int count;
    char text[3 * 24] = "";
    if (run_file_integers(file, key, 0, INT64_MAX, 3, numbers, &count) != HW_OK) return false;
    for (int i = 0, used = 0; i < count; i++)
        used += snprintf(text + used, sizeof text - used, "%" PRId64 " ", numbers[i]);
    return hw_options_set(options, strchr(key, '.') + 1, text) == HW_OK;
}

hw_status solver_tune(const run_file *file, hw_options *options)
{
    const char *key;
    for (int i = 0; (key = run_file_key_at(file, "tuning", i)); i++) {
        const char *name = strchr(key, '.') + 1, *value = run_file_find(file, key);
        if (set_computed_option(file, key, options) || hw_options_set(options, name, value) == HW_OK) continue;
        /* Both messages start with "name = value ". */
        const char *reason = hw_error_message();
        return run_file_error(file, key, "%s", reason + strnlen(reason, strlen(name) + strlen(value) + strlen(" =  ")));
    }
    return HW_OK;
}

int solver_tuned_threads(const run_file *file, const hw_options *options)
{
    const bool given = run_file_find(file, "tuning.threads") && !run_file_is(file, "tuning.threads", "auto");
    return given ? hw_options_threads(options) : 0;
}
