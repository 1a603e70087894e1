/* A command's options and operands, in any order. main.c answers -h and --help before a command starts. */
#ifndef SOLVERS_PROGRAM_COMMANDS_ARGUMENTS_H
#define SOLVERS_PROGRAM_COMMANDS_ARGUMENTS_H

#include <halowave/base.h>
#include <stdbool.h>

/** The values of an option that may be repeated. `words` has room for as many as there are arguments. */
typedef struct {
    char **words;
    int count;
} command_list;

/** Exactly one of `flag`, `text`, `list`, `count` and `number` is set, and receives the option if it is given. */
typedef struct {
    const char *name; /**< Without the dashes. */
    char letter;      /**< Or 0. */
    bool *flag;
    const char **text;
    command_list *list;
    int *count;         /**< From 1 to 2^20. */
    double *number;     /**< Finite. */
    const char *advice; /**< Only in the last entry, and optional: a sentence on unknown options. */
} command_option;

/** Read the `options`, which end with an entry without a name, and leave the `operands` others at argv[1] onwards. */
hw_status arguments_parse(int argc, char **argv, const command_option *options, int *operands);

/** Refuse a value of -t that no machine has cores for. */
hw_status arguments_check_threads(int threads);

/** Whether a word is --exec, with or without its value. The words after it are another program's. */
bool arguments_is_exec(const char *word);

#endif
