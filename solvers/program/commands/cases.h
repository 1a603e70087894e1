/* The runs that one command asks for: a run file, its overrides, and a sweep over it. Local; MPI is not needed. */
#ifndef SOLVERS_PROGRAM_COMMANDS_CASES_H
#define SOLVERS_PROGRAM_COMMANDS_CASES_H

#include "program/commands/arguments.h"
#include "program/commands/sweep_outputs.h"
#include "program/solver.h"

typedef struct {
    /* From the command line. */
    const char *path;
    char *const *overrides;
    int override_count;
    int threads; /**< Of -t, which outranks the run file, or 0. */
    bool compare, force, resume;

    char *text;
    sweep sweep;
    char *stem;      /**< The output's path without its extension. */
    char *extension; /**< Empty, or from the dot on. */
    sweep_outputs *existing;

    /* Of the cases checked so far. */
    bool resumable;                  /**< Whether any stops on SIGUSR1. */
    bool has_layout;                 /**< Whether any ties its rank count down. */
    int least_threads, most_threads; /**< What their [tuning] asks for; 0 leaves it open. */
} case_list;

/** Given the members from the command line, make the sweep and read the run file. Release the list in any event. */
hw_status cases_read(case_list *self, const command_list *swept);
void cases_release(case_list *self);

/** Name the cases' outputs after `output`, and note which of their files exist. */
void cases_name_outputs(case_list *self, const char *output);

/** Refuse an output, which the user calls `given`, that names a folder. If `to_write`, its folder must allow that. */
hw_status cases_check_folder(const case_list *self, const char *given, bool to_write);

/** The output of a case, for free(). */
char *cases_output(const case_list *self, int which);

/** As solver_load, for one case. The caller destroys `*file`, after a failure too. */
hw_status cases_load(const case_list *self, int which, run_file **file, const solver **chosen);

/** Refuse all that can be seen to be wrong with a case, or its output, without running it. Start with case 0. */
hw_status cases_check(case_list *self, int which);

/** Put what the cases would compile into the cache, or say on standard error why that cannot be done. */
hw_status cases_compile(const case_list *self);

/** Whether the cases choose their own threads, so that one count for all would change what was asked for. */
bool cases_have_own_threads(const case_list *self);

/** Set `*text`, for free(), to the run file with its overrides but without the sweep's values. It names no thread
 *  count unless the cases have their own. */
hw_status cases_format(const case_list *self, char **text);

#endif
