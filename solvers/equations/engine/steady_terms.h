/* Discrete terms in the coordinates and maps alone, evaluated at the cells as a run is set up. The maps are read when
 * they are first needed. All calls are collective. */
#ifndef SOLVERS_EQUATIONS_ENGINE_STEADY_TERMS_H
#define SOLVERS_EQUATIONS_ENGINE_STEADY_TERMS_H

#include "equations/engine/workspace.h"

/** Set the first member, and leave the others 0. */
typedef struct {
    workspace *work;
    hw_field *maps[2 * EXTRAPOLATED]; /**< By the index of their symbols. */
    hw_index ghosts[2 * EXTRAPOLATED];
    uint64_t checksums[MOST_CELL_MAPS]; /**< Of those that have been read. */
} steady_terms;

/** Fill a field, and `reach` of its ghost cells beyond the walls. It refuses values that the field's type would lose.
 */
hw_status steady_fill(steady_terms *self, int term, hw_field *field, hw_index reach);

/** The least and the greatest value over the cells. */
hw_status steady_range(steady_terms *self, int term, double range[2]);

/** Set the weight of each entry to the value at its cell. */
hw_status steady_weigh(steady_terms *self, int term, hw_point_weight *entries, int count);

/** A map's field, by the index of its symbol. It lasts until a term is next evaluated. */
hw_status steady_map(steady_terms *self, int number, hw_field **field);

/** Free the maps. The checksums stay. */
void steady_release(steady_terms *self);

#endif
