/* An operator's argument as a discrete term that is ready to be shifted, and so has the right values beyond a wall.
 *
 * A field has its ghost cells there. An expression of fields mostly follows from those, with its coordinates running
 * on. These are the exceptions. */
#ifndef SOLVERS_EQUATIONS_DISCRETE_OPERANDS_H
#define SOLVERS_EQUATIONS_DISCRETE_OPERANDS_H

#include "equations/discrete/discretiser.h"

enum { EVERY_FACE = 63 };

/** With no exception. */
int operand_as_written(discretiser *self, int argument);

/** A function such as sqrt(u) may have no value at a fixed wall's ghost cells, so it is reflected about its own value
 *  on the wall. */
int operand_of_first_derivative(discretiser *self, int argument);

/** So is anything not linear, or u^2 would have no gradient at a wall fixed at 0. Where the fields are insulated the
 *  whole is mirrored, so that nothing diffuses through. */
int operand_of_second_derivative(discretiser *self, int argument);

/** For what is carried or conducts: mirrored likewise, and with a fixed wall's own value beyond it. */
int operand_of_flux(discretiser *self, int argument);

/** Likewise, but never as an array of its own, so that its place and its state can be shifted apart. */
int operand_of_mixture(discretiser *self, int argument);

/** The faces at which it is its own mirror image, as the operand of a second derivative or of a flux. */
unsigned operand_even_faces(discretiser *self, int argument);

/** The faces at which one of its fields is closed. */
unsigned operand_closed_faces(discretiser *self, int argument);

/** A written term with its coordinates mirrored at a set of faces. */
int operand_mirror(discretiser *self, int argument, unsigned faces);

#endif
