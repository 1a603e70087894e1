/* The integral of a capacity that depends on u alone, from some value of u on.
 *
 * The capacity is kept as straight segments, each with its true integral, which end at every jump and kink. So heat and
 * u determine each other to rounding, and no step can jump over a peak. Segments are made as u comes to need them, and
 * do not depend on the order in which it does. All calls are local. */
#ifndef SOLVERS_DIFFUSION_NETWORK_ENTHALPY_H
#define SOLVERS_DIFFUSION_NETWORK_ENTHALPY_H

#include "diffusion/problem/formula.h"

typedef struct {
    double from, to;        /**< Either may be infinite. */
    double at, heat;        /**< A value of u in it, and the integral up to that. */
    double capacity, slope; /**< At that value. The first is NaN where the law has no finite value. */
} enthalpy_segment;

typedef struct enthalpy enthalpy;

/** `origin` is a value of u from which all that the run meets can be reached. Destroy it after a failure too. */
hw_status enthalpy_create(expression law, double origin, formula_pool *pool, enthalpy **result);

/** The share that has melted: a heat of 1, taken up evenly between two values. */
enthalpy *enthalpy_create_melting(const double range[2]);

void enthalpy_destroy(enthalpy *self);

/** The segment that holds u, and at an end of one, the values just above or below it. `hint` is NULL or an earlier
 *  result. Threads may call it at the same time. */
const enthalpy_segment *enthalpy_search(enthalpy *self, double u, bool rising);

static inline const enthalpy_segment *enthalpy_find(enthalpy *self, double u, bool rising, const enthalpy_segment *hint)
{
    const bool holds = hint && (rising ? hint->from <= u && u < hint->to : hint->from < u && u <= hint->to);
    return holds ? hint : enthalpy_search(self, u, rising);
}

static inline double enthalpy_capacity(const enthalpy_segment *self, double u)
{
    return self->capacity + self->slope * (u - self->at);
}

/** From one value to another of the same segment. */
static inline double enthalpy_between(const enthalpy_segment *self, double from, double to)
{
    return (to - from) * enthalpy_capacity(self, (from + to) / 2);
}

static inline double enthalpy_heat(const enthalpy_segment *self, double u)
{
    return self->heat + enthalpy_between(self, self->at, u);
}

#endif
