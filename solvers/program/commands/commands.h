/* The program's commands. Each has one line in main.c, gets its own name as argv[0] and returns the exit status. */
#ifndef SOLVERS_PROGRAM_COMMANDS_COMMANDS_H
#define SOLVERS_PROGRAM_COMMANDS_COMMANDS_H

#include <halowave/base.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_DIFFERENT = 3, EXIT_STOPPED = 75 };

int command_run(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_submit(int argc, char **argv);
int command_info(int argc, char **argv);
int command_plot(int argc, char **argv);
int command_table(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_keys(int argc, char **argv);

/** The exit status for `status`. */
int command_status(hw_status status);

/** The same, after printing the message of a failure. */
int command_finish(hw_status status);

#endif
