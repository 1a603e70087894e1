/* halowave keys: the run-file keys, laid out like a run file. */
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/commands/solvers.h"
#include "program/submit/profile.h"

#include <string.h>

enum { NAME_WIDTH = 17 };

/* Each * is shown as NAME. Returns the width. */
static int print_pattern(const char *pattern, int length)
{
    int width = 0;
    for (int i = 0; i < length; i++) width += pattern[i] == '*' ? printf("NAME") : printf("%c", pattern[i]);
    return width;
}

static void print_keys(const run_key *keys)
{
    for (const run_key *rule = keys; rule->key; rule++) {
        const char *name = strstr(rule->key, ".*.") ? strstr(rule->key, ".*.") + 3 : strchr(rule->key, '.') + 1;
        const int section = (int)(name - rule->key) - 1;
        if (rule == keys || strncmp(rule->key, rule[-1].key, section + 1) != 0) {
            putchar('[');
            print_pattern(rule->key, section);
            puts("]");
        }
        printf("  ");
        const int width = print_pattern(name, (int)strlen(name));
        printf("%*s %s", width < NAME_WIDTH ? NAME_WIDTH - width : 0, "", rule->help);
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
    puts("Every solver has these. Tuning changes speed, and no bit of an explicit result; its keys default to auto.\n");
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
