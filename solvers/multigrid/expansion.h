/* A solution held as the unevaluated sum of up to three vectors, each with the digits that the one before it lacks.
 *
 * A good conductor passes the flow of a poor one on differences of x that one double cannot hold. */
#ifndef SOLVERS_MULTIGRID_EXPANSION_H
#define SOLVERS_MULTIGRID_EXPANSION_H

#include "multigrid/lattice.h"

enum { MOST_TERMS = 3 };

/** The first term is borrowed, and has the walls' values in its ghost cells. The others are made on first use, and are
 *  kept when `count` is set back. */
typedef struct {
    int count;
    vector terms[MOST_TERMS];
    const hw_view *sides; /**< By hw_face, the values on the side walls. Any other face has no data. */
} expansion;

/** Add a term of zeros. Collective, like the next two. */
hw_status expansion_extend(expansion *self);
void expansion_release(expansion *self);

/** Move what has been added to the last term up into the others, as far as they can hold it, and fill the ghosts. */
hw_status expansion_normalise(const expansion *self);

/** Where corrections are added. */
static inline const hw_view *expansion_last(const expansion *self)
{
    return &self->terms[self->count - 1].view;
}

/** heat = b - shift * mass * x: what each cell must conduct away. */
void expansion_heat(const expansion *self, const lattice *matrix, const span *cells, const hw_view *b, double *heat);

/** What flows into each cell from all the walls, if it holds 0. */
void expansion_inflow(const expansion *self, const lattice *matrix, const span *cells, double *inflow);

/** residual = b - A x. With several terms, the flows through a cell's faces are summed in twice the precision. */
void expansion_residual(const expansion *self, const lattice *matrix, const span *cells, const hw_view *b,
                        double *residual);

typedef struct {
    double net[6]; /**< Inwards, by hw_face; in twice the precision until they are rounded. */
    double gross;  /**< The sum of the sizes of the flows through all the walls' faces. */
} wall_flows;

/** Collective. */
wall_flows expansion_flows(const expansion *self, const lattice *matrix);

#endif
