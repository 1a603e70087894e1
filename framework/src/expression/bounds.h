/* Interval arithmetic on a graph: what each node and its derivatives can be inside a box of the first four variables.
 *
 * A *switch* is a node that jumps or kinks: a comparison, floor, mod, abs, min, a table and their kin. Where the box
 * lies on one side of it, the switch is *decided*. Otherwise it is *open*, and derivatives are bounded over both of its
 * sides. */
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

/* How tables are bounded where the box crosses their rows. By default they are open switches, unless seamless. */
enum {
    HWI_OPEN_SEAMS = 1,  /* even those are */
    HWI_CLOSE_KINKS = 2, /* only those that jump are */
    HWI_CLIP_SLOPES = 4  /* no scaled slope exceeds what the values really change by over that length */
};

/* Fill in a bound for each node.
 *
 * Unless it is NULL, `blur` removes the infinite derivatives of a root, a fractional power or an inverse sine. Where
 * its operand is nearly flat and close to them, it counts as the straight line that it follows over `blur` times the
 * lengths. */
void hwi_bounds_compute(const hwi_graph *graph, const hwi_region *box, const double lengths[HWI_AXES],
                        const double blur[HWI_AXES], unsigned table_rules, hwi_bound *bounds);

/* How many rows of a node's table the box crosses. It is 0 for a constant, and for any other operation. */
int hwi_rows_crossed(const hwi_graph *graph, const hwi_bound *bounds, int position);

/* Whether it is a straight line along one axis, and constant along the others. */
static inline bool hwi_bound_is_affine(const hwi_bound *bound)
{
    if (__builtin_popcount(bound->axes) != 1 || bound->is_rough || bound->may_be_nan) return false;
    const hwi_interval slope = bound->along[__builtin_ctz(bound->axes)].slope;
    return slope.lo == slope.hi && slope.lo != 0 && isfinite(hwi_width(bound->value));
}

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

/* The same as a set: bit p % 64 stands for the node at position p. */
uint64_t hwi_graph_open_set(const hwi_graph *graph, const hwi_bound *bounds, int *scratch);

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name
#define HWI_EACH_AXIS(axis, set)                \
    for (int axis = 0; axis < HWI_AXES; axis++) \
        if ((set) >> axis & 1)
// NOLINTEND(bugprone-macro-parentheses)

#endif
