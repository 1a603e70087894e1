/* A solution in extended precision: the unevaluated sum of up to three vectors, each with the digits that the one
 * before it lacks.
 *
 * A good conductor passes the flow of a poor one on differences of x that one double cannot hold. */
#ifndef HWI_SOLVE_EXTENDED_H
#define HWI_SOLVE_EXTENDED_H

#include "solve/matrix.h"

enum { HWI_MOST_TERMS = 3 };

/** The first term is borrowed, and has the walls' values in its ghost cells. The others are made on first use, and are
 *  kept when `count` is set back. */
typedef struct {
    int count;
    hwi_vector terms[HWI_MOST_TERMS];
    const hw_view *sides; /**< By hw_face, the values on the side walls. Any other face has no data. */
} hwi_extended;

/** Add a term of zeros. Collective, like the next two. */
hw_status hwi_extended_extend(hwi_extended *self);
void hwi_extended_release(hwi_extended *self);

/** Move what has been added to the last term up into the others, as far as they can hold it, and fill the ghosts. */
hw_status hwi_extended_normalise(const hwi_extended *self);

/** Where corrections are added. */
static inline const hw_view *hwi_extended_last(const hwi_extended *self)
{
    return &self->terms[self->count - 1].view;
}

/** What each cell must conduct to other cells, in twice the precision. `b` may be NULL for 0. */
void hwi_extended_net_input(const hwi_extended *self, const hwi_matrix *matrix, const span *cells, const hw_view *b,
                            double *high, double *low);

/** What flows into each cell from all the walls, if it holds 0. */
void hwi_extended_inflow(const hwi_extended *self, const hwi_matrix *matrix, const span *cells, double *inflow);

/** residual = b - A x. With several terms, the flows through a cell's faces are summed in twice the precision. */
void hwi_extended_residual(const hwi_extended *self, const hwi_matrix *matrix, const span *cells, const hw_view *b,
                           double *residual);

typedef struct {
    double net[6]; /**< Inwards, by hw_face; in twice the precision until they are rounded. */
    double gross;  /**< The sum of the sizes of the flows through all the walls' faces. */
} hwi_wall_flows;

/** Collective. */
hwi_wall_flows hwi_extended_flows(const hwi_extended *self, const hwi_matrix *matrix);

#endif
