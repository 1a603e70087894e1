/* The equations, linearised with their coefficients frozen: how each unknown's derivative in time follows a small wave
 * in another. All of it is local. */
#ifndef SOLVERS_EQUATIONS_STABILITY_JACOBIAN_H
#define SOLVERS_EQUATIONS_STABILITY_JACOBIAN_H

#include "equations/problem/problem.h"

enum { MOST_COUPLINGS = 1024 };

typedef enum { DIFFERENCE_FIRST, DIFFERENCE_SECOND, DIFFERENCE_UPWIND, DIFFERENCE_KINDS } difference_kind;

/** Leapfrog takes a friction apart from the rest, and is stable for any. */
typedef enum { COUPLING_WRITTEN, COUPLING_LAYER, COUPLING_FRICTION } coupling_role;

/** A coefficient times a product of differences of the unknown `column`. */
typedef struct {
    int row, column;
    uint8_t powers[DIFFERENCE_KINDS][3];
    int coefficient;  /**< A written term, until the model discretises it. */
    bool is_enclosed; /**< The coefficient varies, and stands inside a derivative. */
    coupling_role role;
    double least, most; /**< Over the cells, as last surveyed. */
} coupling;

typedef struct {
    coupling *list;
    int count;
    bool is_full;
} jacobian;

/** With `bounding`, a coefficient inside a derivative is the largest of those that the derivative meets. */
void jacobian_create(const equation_system *system, bool bounding, jacobian *self);
void jacobian_release(jacobian *self);

/** A coupling with the same unknowns and differences takes up the coefficient. */
void jacobian_add(jacobian *self, algebra *terms, coupling added);

/** The order of the derivative along an axis, and in all. */
static inline int coupling_axis_order(const coupling *self, int axis)
{
    return self->powers[DIFFERENCE_FIRST][axis] + 2 * self->powers[DIFFERENCE_SECOND][axis] +
           self->powers[DIFFERENCE_UPWIND][axis];
}

static inline int coupling_order(const coupling *self)
{
    return coupling_axis_order(self, 0) + coupling_axis_order(self, 1) + coupling_axis_order(self, 2);
}

#endif
