/* The cases of a job array: the product of each swept key's values, with the last key changing fastest. */
#ifndef SOLVERS_PROGRAM_SUBMIT_SWEEP_H
#define SOLVERS_PROGRAM_SUBMIT_SWEEP_H

#include <halowave/base.h>
#include <stdbool.h>

enum { SWEEP_CASES = 10000 };

typedef struct {
    char **assignments; /**< Each "section.key=value", as typed. */
    int count;
    int stride; /**< Cases from one value to the next. */
} sweep_axis;

/** Without axes there is one case. */
typedef struct {
    sweep_axis *axes;
    int axis_count, cases;
} sweep;

/** Group `count` assignments, which are not copied, by key. Release the sweep after a failure too. */
hw_status sweep_create(int count, char *const *assignments, sweep *self);
void sweep_release(sweep *self);

/** The assignment that an axis makes in a case. */
char *sweep_choice(const sweep *self, int axis, int which);

/** The axis of an assignment's key, or NULL. */
sweep_axis *sweep_find(const sweep *self, const char *assignment);

#endif
