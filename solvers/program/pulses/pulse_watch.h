/* The time scales of terms in which t does not separate from maps or from the state, such as a pulse that reaches each
 * cell at the time that a map gives. Schemes only sample such a term, so their steps must resolve it.
 *
 * A term is examined in a sample of the cells, and at the ends and the middle of the state's present range. The answers
 * depend on the horizon and on that range, but not on earlier calls. Calls are local, and take NULL for no terms. */
#ifndef SOLVERS_PROGRAM_PULSES_PULSE_WATCH_H
#define SOLVERS_PROGRAM_PULSES_PULSE_WATCH_H

#include "program/pulses/cell_sample.h"

typedef struct pulse_watch pulse_watch;

/** An expression in x, y, z and t, and then in maps and the state. */
typedef struct {
    const hw_expression *whole;
    uint32_t state;

    /** Add this rank's cells to a sampler, with the values of a set of variables. It may be collective. */
    hw_status (*sample)(void *context, uint32_t variables, cell_sampler *into);
    void *context;
} pulse_source;

/** Watch the parts of it that need that. `*self` starts as NULL, and stays so until there is one. Collective. */
hw_status pulse_watch_add(pulse_watch **self, const pulse_source *source, MPI_Comm comm);
void pulse_watch_destroy(pulse_watch *self);

/** Set the range of a variable of the state. The first call must give the initial one. */
void pulse_watch_set_state(pulse_watch *self, int variable, const double range[2]);

/** Examine the terms from t = 0 to somewhat beyond a time. */
void pulse_watch_look_ahead(pulse_watch *self, double time);

/** The longest step between two times in which no term changes by much more than a share of its range, if the steps
 *  also end at the next call's jumps. It may be infinite. */
double pulse_watch_step(pulse_watch *self, double start, double end, double share);

/** The first time after `start` at which a term jumps in some cell, or infinity. Only terms with few such times count.
 */
double pulse_watch_next_jump(pulse_watch *self, double start);

/** How many times wider the terms range from 0 to `later` than from 0 to `now`, each in the cell where it changes
 * first: the least over those that have begun to change, or infinity. */
double pulse_watch_growth(pulse_watch *self, double now, double later);

/** The same step for a whole run of equal ones, which end at no jumps. It is also within the second share of the time
 *  between two jumps in a cell. */
double pulse_watch_even_step(pulse_watch *self, double share, double jump_share);

#endif
