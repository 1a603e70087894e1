/* halowave run --sweep: the cases one after another, each in a process of its own, so that none can lose the others. */
#ifndef SOLVERS_PROGRAM_COMMANDS_RUN_SWEEP_H
#define SOLVERS_PROGRAM_COMMANDS_RUN_SWEEP_H

#include "program/commands/cases.h"

typedef struct {
    case_list cases; /**< With the members from the command line. */
    command_list swept;
    const char *output;
    int ranks; /**< Of -n, or 0. */
    bool json, quiet;
} sweep_request;

/** Check every case, run them and report. Returns the exit status, and leaves standard output to be flushed.
 *  MPI is not running, and the stop signals are held. */
int run_sweep(sweep_request *request);

/** As run_file_read. In a case of a sweep it gives the text that the sweep started with, despite later edits. */
hw_status run_sweep_read_text(const char *path, char **text);

#endif
