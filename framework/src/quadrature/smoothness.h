/* How finely time must be divided for an expression to be nearly a polynomial in each part, anywhere in a lattice. */
#ifndef HWI_QUADRATURE_SMOOTHNESS_H
#define HWI_QUADRATURE_SMOOTHNESS_H

#include "quadrature/workspace.h"

typedef struct {
    double most[4]; /* the first four derivatives in time, over the peak, where a whole step is the unit of time */
    int most_parts;
    hw_index most_bounds; /* to compute, before giving up */
    bool steady_jumps;    /* whether jumps and kinks are allowed where they do not move */
} hwi_smoothness;

/* The least power of two by which to shorten the unit of time, to keep within the limits in the workspace's lattice.
 * It is 0 if more than `most_parts` would be needed. The peak is that of the lattice's first step. */
int hwi_smoothness_parts(hwi_workspace *work, const hwi_graph *graph, const hwi_smoothness *limits);

/* Whether the latest bounds show an open switch that varies along just `axes`, among those `looked_at`. */
bool hwi_has_switch_along(const hwi_workspace *work, const hwi_graph *graph, unsigned looked_at, unsigned axes);

#endif
