/* The cases of a sweep: the product of each swept key's values, with the last key changing fastest. */
#ifndef SOLVERS_PROGRAM_SUBMIT_SWEEP_H
#define SOLVERS_PROGRAM_SUBMIT_SWEEP_H

#include <halowave/base.h>
#include <stdbool.h>
#include <stdio.h>

enum { SWEEP_CASES = 10000 };

typedef struct {
    char **assignments; /**< Each "section.key=value". */
    int count;
    int stride; /**< Cases from one value to the next. */
} sweep_axis;

/** Without axes there is one case. */
typedef struct {
    sweep_axis *axes;
    int axis_count, cases;
} sweep;

/** Group `count` assignments and ranges by key. Release the sweep after a failure too. */
hw_status sweep_create(int count, char *const *words, sweep *self);
void sweep_release(sweep *self);

/** The assignment that an axis makes in a case. */
char *sweep_choice(const sweep *self, int axis, int which);

/** Print a case's assignments, each after two spaces, and end the line. */
void sweep_print_choices(const sweep *self, int which, FILE *stream);

/** The axis of an assignment's key, or NULL. */
sweep_axis *sweep_find(const sweep *self, const char *assignment);

/** The output of a case, for free(): STEM_WHICH.EXTENSION, or without axes STEM.EXTENSION. */
char *sweep_output(const sweep *self, const char *stem, const char *extension, int which);

/** Print a line with the command that tabulates the outputs, ready for bash. */
void sweep_print_table_advice(const sweep *self, const char *stem, const char *extension, FILE *stream);

#endif
