/* A run file, followed by overrides that each start with a '@' line. What is accepted must survive being written out
 * and read again, as an output's record and a batch script do. */
#include "harness.h"
#include "program/commands/solvers.h"

enum { OVERRIDES = 8 };

static bool check_values(const run_file *file, const solver *chosen)
{
    hw_options *options;
    REQUIRE(hw_options_create(&options) == HW_OK);
    accepted(solver_tune(file, options));
    hw_options_destroy(options);
    return accepted(solver_check(file, chosen));
}

static void check_round_trip(const char *written)
{
    run_file *file;
    const solver *chosen;
    REQUIRE(solver_load("again.ini", written, 0, NULL, &file, &chosen) == HW_OK);
    char *again = run_file_format(file);
    REQUIRE(strcmp(written, again) == 0);
    free(again);
    run_file_destroy(file);
}

static bool has_dotted_heading(const char *text)
{
    while ((text = strchr(text, '['))) {
        text += strcspn(text, ".]");
        if (*text == '.') return true;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = as_text(bytes, size), *overrides[OVERRIDES];
    int count = 0;
    for (char *at = text; count < OVERRIDES && (at = strstr(at, "\n@")); overrides[count++] = at += 2) *at = '\0';
    run_file *file;
    const solver *chosen;
    if (accepted(solver_load("case.ini", text, count, overrides, &file, &chosen))) {
        char *written = run_file_format(file);
        /* A solver's check opens the files that are named, and those paths are absolute by now. */
        const bool checked = !strstr(written, "= /") && !strstr(written, "= \"/") && check_values(file, chosen);
        /* Only that check refuses the names of probes and parameters that an override or a heading can make and a
         * line cannot. */
        if (checked || (count == 0 && !has_dotted_heading(text))) check_round_trip(written);
        free(written);
    }
    run_file_destroy(file);
    free(text);
    return 0;
}
