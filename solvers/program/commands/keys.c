/* halowave keys: the run-file keys, laid out like a run file. */
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/commands/solvers.h"
#include "program/submit/profile.h"

#include <string.h>

static void print_keys(const run_key *keys)
{
    for (const run_key *rule = keys; rule->key; rule++) {
        const int section = (int)strcspn(rule->key, ".");
        const char *name = rule->key + section + 1;
        if (rule == keys || strncmp(rule->key, rule[-1].key, section + 1) != 0) printf("[%.*s]\n", section, rule->key);
        printf("  %-17s %s", *name == '*' ? "NAME" : name, rule->help);
        if (rule->fallback) printf(" (default %s)", rule->fallback);
        putchar('\n');
    }
}

static hw_status list_keys(int argc, char **argv)
{
    int operands;
    HW_TRY(arguments_parse(argc, argv, (const command_option[]){{0}}, &operands));
    if (operands > 1) return hw_error_set(HW_ERR_ARGUMENT, "keys takes one solver's name at most.");
    const solver *only = operands ? solver_find(argv[1]) : NULL;
    if (operands && !only)
        return hw_error_set(HW_ERR_ARGUMENT, "there is no solver '%s'. halowave --help lists the solvers.", argv[1]);
    for (const solver *const *entry = solver_table; *entry; entry++) {
        if (only && only != *entry) continue;
        printf("solver = %s: %s\n\n", (*entry)->name, (*entry)->summary);
        print_keys((*entry)->keys);
        putchar('\n');
    }
    puts("Every solver has these. Tuning changes speed and never a result; each of its keys defaults to auto.\n");
    print_keys(solver_common_keys);
    if (only) return HW_OK;
    puts("\nA site profile, which halowave submit reads, has these.\n");
    print_keys(profile_keys);
    return HW_OK;
}

int command_keys(int argc, char **argv)
{
    return command_finish(list_keys(argc, argv));
}
