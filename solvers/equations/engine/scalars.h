/* The numbers that stages and walls read as they run. Each run counts its substeps from 0. All calls are local. */
#ifndef SOLVERS_EQUATIONS_ENGINE_SCALARS_H
#define SOLVERS_EQUATIONS_ENGINE_SCALARS_H

#include "equations/problem/problem.h"

#include <halowave/quadrature.h>
#include <halowave/text_stage.h>

enum { MOST_SUBSTEPS = 1024, MOST_SCALARS = HW_MAX_SCALARS };

/** A term in t alone, which is computed once for each substep. */
typedef struct {
    int term;
    hw_expression *value;
    hw_quadrature *jumps; /**< NULL if it has none. */
} timed_input;

typedef struct {
    algebra *terms;
    double fixed[SCALAR_TIME];
    hw_scalar list[MOST_SCALARS];
    timed_input inputs[MOST_SCALARS - SCALAR_INPUTS];
    int count; /**< Of scalars. */
} scalar_set;

void scalars_start(scalar_set *self, algebra *terms);
void scalars_release(scalar_set *self);

/** The scalar that holds a term in t alone, or -1 if there is no room for it. */
int scalars_add_input(scalar_set *self, int term);

/** The values of a scalar from SCALAR_TIME on. */
static inline double *scalars_table(const scalar_set *self, int scalar)
{
    return (double *)self->list[scalar].values;
}

/** Set the time of a substep, and the inputs at that time. */
void scalars_set_time(const scalar_set *self, hw_index substep, double time);

/** For `count` substeps from `first`: where an input jumps between the two times, give it its mean over them. So a
 *  pulse delivers its true total, however the steps fall. */
void scalars_spread_jumps(const scalar_set *self, hw_index first, hw_index count, double start, double end);

/** Whether any input may jump between the two times. */
bool scalars_may_jump(const scalar_set *self, double start, double end);

#endif
