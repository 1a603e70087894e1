/* The parts of the equations and walls in which t does not separate from the maps or the fields. */
#ifndef SOLVERS_EQUATIONS_TIME_PULSES_H
#define SOLVERS_EQUATIONS_TIME_PULSES_H

#include "equations/engine/steady_terms.h"
#include "program/pulses/pulse_watch.h"

/** Set the first member, and leave the others 0. */
typedef struct {
    const equation_system *system;
    pulse_watch *watch;                /**< NULL if there are none. */
    hw_symbol symbols[CELL_VARIABLES]; /**< Of the variables after t. */
    int symbol_count;
} equation_pulses;

/** Collective. Destroy the watch after a failure too. */
hw_status equation_pulses_find(equation_pulses *self, steady_terms *maps);

/** Give the watch the unknowns' extremes. Local. */
void equation_pulses_set_state(const equation_pulses *self, double (*extremes)[2]);

#endif
