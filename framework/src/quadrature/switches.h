/* Graphs that are made from an open switch: the function whose zeros set it off, and what is left on one side of it. */
#ifndef HWI_QUADRATURE_SWITCHES_H
#define HWI_QUADRATURE_SWITCHES_H

#include "quadrature/workspace.h"

typedef struct {
    int position;
    unsigned axes;
    bool jumps;
    hwi_interval
        pieces; /* for staircases their values, for mod its whole periods, for a table its own; otherwise 0 to 1 */
} hwi_switch;

/* From the bounds in the workspace. */
hwi_switch hwi_switch_describe(const hwi_workspace *work, const hwi_graph *graph, int position);

static inline bool hwi_switch_has_two_sides(const hwi_switch *self)
{
    return hwi_width(self->pieces) == 1;
}

/* Both are for hwi_graph_release. A switch with more than two sides gives the function of its middle step. */
hwi_graph hwi_switch_function(hwi_workspace *work, const hwi_graph *graph, const hwi_switch *self);

/* Not for atan2. The graph grows by seven nodes at most. */
hwi_graph hwi_switch_decide(hwi_workspace *work, const hwi_graph *graph, const hwi_switch *self, int side);

/* In powers of (argument - centre) * scale. */
typedef struct {
    int degree;
    double centre, scale, coefficients[4];
} hwi_polynomial;

/* The graph with a polynomial of a table's argument in place of the table, for hwi_graph_release. */
hwi_graph hwi_graph_replace_table(hwi_workspace *work, const hwi_graph *graph, int position,
                                  const hwi_polynomial *polynomial);

#endif
