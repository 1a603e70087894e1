/* An output's run file says how accurate it is, so a resume must not change that in name only. */
#ifndef SOLVERS_PROGRAM_RUN_ACCURACY_H
#define SOLVERS_PROGRAM_RUN_ACCURACY_H

#include "program/run/loop.h"

typedef struct {
    const char *key;
    double unset;    /**< Its value in a run file that lacks it. */
    bool is_overall; /**< It bounds the error of the whole run, and not that of each solve. */
} accuracy_key;

/** Refuse any change of the key if the restored run has no work left, and a stricter overall one if it has taken
 *  steps. Collective, from a solver's `start`. */
hw_status accuracy_check_resumed(const run_loop *loop, accuracy_key bound, bool has_steps, bool has_work);

#endif
