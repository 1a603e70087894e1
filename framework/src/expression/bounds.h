/* Interval arithmetic on a graph: what each node and its derivatives can be inside a box of the first four variables.
 *
 * A *switch* is a node that jumps or kinks: a comparison, floor, mod, abs, min and their kin. Where the box lies on one
 * side of it, the switch is *decided*. Otherwise it is *open*, and derivatives are bounded over both of its sides. */
#ifndef HWI_BOUNDS_H
#define HWI_BOUNDS_H

#include "expression/graph.h"
#include "expression/interval.h"

enum { HWI_AXES = 4 };

typedef struct {
    double lo[HWI_AXES], hi[HWI_AXES];
} hwi_region;

/* Derivatives along an axis, times the powers of a length that the caller chooses. */
typedef struct {
    hwi_interval slope;
    double second, third, fourth; /* bounds on their magnitudes */
} hwi_derivatives;

typedef struct {
    hwi_interval value; /* NaN at both ends where the node is NaN throughout */
    uint8_t axes;       /* a bit for each along which it varies; none if it is constant */
    bool may_be_nan;
    bool is_open;  /* it is an open switch */
    bool is_rough; /* it is an open switch, or depends on one */
    int same_as;   /* the earliest node that it equals throughout, or -1 */
    hwi_derivatives along[HWI_AXES];
} hwi_bound;

/* Fill in a bound for each node.
 *
 * Unless it is NULL, `blur` removes the infinite derivatives of a root, a fractional power or an inverse sine. Where
 * its operand is nearly flat and close to them, it counts as the straight line that it follows over `blur` times the
 * lengths. */
void hwi_bounds_compute(const hwi_graph *graph, const hwi_region *box, const double lengths[HWI_AXES],
                        const double blur[HWI_AXES], hwi_bound *bounds);

static inline bool hwi_may_be_root(const hwi_node *node)
{
    return node->operation == HWI_SQRT || node->operation == HWI_POWER || node->operation == HWI_ASIN ||
           node->operation == HWI_ACOS;
}

/* Simplify the graph for the box of `bounds`, into `pruned`, which has room for as many nodes and may be `graph`
 * itself. The bounds are moved to match it. `scratch` has room for one int per node. */
void hwi_graph_prune(const hwi_graph *graph, hwi_bound *bounds, int *scratch, hwi_graph *pruned);

/* A hash of the open switches that the result depends on. `scratch` has room for an int a node. */
uint64_t hwi_graph_open_switches(const hwi_graph *graph, const hwi_bound *bounds, int *scratch);

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name
#define HWI_EACH_AXIS(axis, set)                \
    for (int axis = 0; axis < HWI_AXES; axis++) \
        if ((set) >> axis & 1)
// NOLINTEND(bugprone-macro-parentheses)

#endif
