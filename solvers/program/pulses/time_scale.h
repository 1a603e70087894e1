/* When and how briefly a term changes in one cell, with all its variables held but the fourth, t. Local. */
#ifndef SOLVERS_PROGRAM_PULSES_TIME_SCALE_H
#define SOLVERS_PROGRAM_PULSES_TIME_SCALE_H

#include "program/pulses/cell_sample.h"

#include <halowave/quadrature.h>

enum { TIME_VARIABLE = 3, MOST_SCALE_JUMPS = 64 };

typedef struct {
    double from, to; /**< Between these it makes its large changes. */
    double first;    /**< When it has first changed by a quarter of its range. Infinite if it needs no following. */
    double duration; /**< That of its briefest peak or dip of that size, near the base. Infinite if it only goes one
                        way. */
    double height;
    bool fades; /**< Whether that first change is towards 0, which ends a pulse at the start. */
    bool has_jumps;
    bool is_stepwise; /**< Whether it is constant between `jumps`, and has no others. */
    int jump_count;
    double jumps[MOST_SCALE_JUMPS];
} time_scale;

typedef struct {
    const hw_expression *term;
    hw_quadrature *quadrature; /**< Of the term, from hw_quadrature_create_holding. */
    uint32_t state;            /**< The variables that answer to the term, as u does. */
    double horizon;
    int effort; /**< The most intervals to bound. What lies beyond them is taken to go on alike. */
} time_scale_search;

/** From t = 0 to the horizon. A thermostat's switching does not count: it is the state that sets its times. */
hw_status time_scale_find(const time_scale_search *search, const double held[CELL_VARIABLES], time_scale *found);

/** A bound on how widely the term ranges from t = 0 to `end`. */
hw_status time_scale_width(hw_quadrature *quadrature, const double held[CELL_VARIABLES], double end, double *width);

#endif
