/* A difference between closed walls, as flows through faces. A mirror image would have a kink wherever a drift meets
 * the wall, so the faces near it take the highest order that needs no cell beyond it. */
#include "equations/discrete/discretiser.h"

/* Through a cell's high face: that of all the pairs of cells that straddle it. */
static int face_flow(const pair_flows *self, int axis, int order)
{
    algebra *terms = self->owner->terms;
    int sum = ZERO;
    for (int m = order / 2; m > 0; m--) {
        const int flow = self->between(self, axis, m);
        int straddling = ZERO;
        for (int back = 0; back < m; back++)
            straddling = term_sum(terms, straddling, discretiser_shift(self->owner, flow, axis, -back));
        const double rescaled = self->rule(self->owner->system->order)->divisor / self->rule(order)->divisor;
        sum = term_sum(terms, sum, term_scale(terms, rescaled * self->rule(order)->weights[m], straddling));
    }
    return sum;
}

int discretise_closed_flows(const pair_flows *self, int axis, unsigned closed)
{
    const equation_system *system = self->owner->system;
    algebra *terms = self->owner->terms;

    int flow = face_flow(self, axis, system->order);
    for (int depth = system->order / 2 - 1; depth >= 0; depth--)
        for (int side = 0; side < 2; side++) {
            if (!(closed >> (2 * axis + side) & 1)) continue;
            const hw_index cell = side ? system->grid.cells[axis] - 1 - depth : depth - 1;
            flow = TERM(terms, "a ? b : c", discretiser_is_cell(self->owner, axis, cell),
                        face_flow(self, axis, 2 * depth), flow);
        }
    return term_difference(terms, flow, discretiser_shift(self->owner, flow, axis, -1));
}

int discretise_one_sided(const pair_flows *self, int axis, unsigned faces)
{
    const equation_system *system = self->owner->system;
    algebra *terms = self->owner->terms;
    const int step = term_scale(terms, self->rule(system->order)->divisor, drop_of_pair(self, axis, 1));
    int sum = discretise_closed_flows(self, axis, faces);
    for (int side = 0; side < 2; side++)
        if (faces >> (2 * axis + side) & 1)
            sum =
                TERM(terms, "a ? b : c", discretiser_is_cell(self->owner, axis, side * (system->grid.cells[axis] - 1)),
                     discretiser_shift(self->owner, step, axis, -side), sum);
    return sum;
}
