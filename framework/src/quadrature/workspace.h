/* What one thread needs to bound, prune and evaluate an expression in boxes of a lattice. */
#ifndef HWI_QUADRATURE_WORKSPACE_H
#define HWI_QUADRATURE_WORKSPACE_H

#include "backend/interpreter.h"
#include "expression/bounds.h"

#include <halowave/quadrature.h>

enum { HWI_TIME_AXIS = 3, HWI_ALL_AXES = 15 };

/* A value below this share of an expression's mean size counts as 0. */
#define HWI_NEGLIGIBLE 0x1p-53

/* Graphs that are made from an expression's have at most this many nodes more, and so many for each table. */
enum { HWI_EXTRA_NODES = 64, HWI_TABLE_NODES = 14 };

/* What a survey does about the rows of tables. */
typedef enum {
    HWI_CUT_ROWS,   /* it takes each like any other switch */
    HWI_SWEEP_ROWS, /* it leaves them to a sweep where they are many, and sees those of seamless tables too */
    HWI_IGNORE_ROWS /* it sees only jumps that lie aslant */
} hwi_row_policy;

typedef struct {
    hwi_bound *bounds;
    int *scratch;
    double *values;
    int capacity;
    hwi_interpreter *interpreter;

    const hw_lattice *lattice;
    hwi_row_policy rows;
    int64_t effort;     /* so far, in units of about one node's value */
    bool out_of_memory; /* whatever was computed since is void */
} hwi_workspace;

struct hw_quadrature {
    const hwi_graph *graph;
    const hwi_graph *given; /* the expression's */
    hwi_graph held;         /* if that has further variables: a copy with numbers in their place */
    hw_isa isa;
    int threads, tables;
    hw_lattice measured; /* the last lattice whose mean absolute value was sought, and that value */
    double size;
    hwi_workspace *workspaces[];
};

/* A thread's workspace, with room for graphs of `nodes` nodes. NULL for want of memory. */
hwi_workspace *hwi_workspace_take(hw_quadrature *quadrature, int thread, const hw_lattice *lattice, int nodes);

/* For the end of a call. The workspace may be NULL. */
static inline hw_status hwi_workspace_status(const hwi_workspace *work)
{
    return work && !work->out_of_memory ? HW_OK : hwi_out_of_memory("a quadrature");
}

hwi_region hwi_lattice_region(const hw_lattice *lattice, const hw_index lo[HWI_AXES], const hw_index hi[HWI_AXES]);
hwi_region hwi_lattice_whole(const hw_lattice *lattice);
void hwi_region_centre(const hwi_region *box, double centre[HWI_AXES]);

static inline hwi_region hwi_region_half(hwi_region box, int axis, double at, int side)
{
    (side ? box.lo : box.hi)[axis] = at;
    return box;
}

/* The box less a few roundings at each end, so that a jump on its surface is outside it. An axis that is no longer than
 * those roundings comes down to a point. */
hwi_region hwi_region_inside(const hwi_workspace *work, const hwi_region *box);

/* The axis with the highest positive score, or -1. Of equal ones it is the longest, measured in cells. */
int hwi_region_choose_axis(const hwi_workspace *work, const hwi_region *box, const double scores[HWI_AXES],
                           unsigned axes);

/* Room for `count` nodes, for hwi_graph_release. For want of memory it is a NaN that may not be written to. */
hwi_graph hwi_graph_allocate(hwi_workspace *work, int count);
void hwi_graph_release(hwi_graph *graph);

/* The graph that is left inside a box, for hwi_graph_release. Its bounds are in work->bounds until the next call, with
 * derivatives scaled by `lengths`, or if that is NULL, by the box's own. */
hwi_graph hwi_graph_narrow(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box, const double *lengths);

/* The result's bound inside a box, with derivatives scaled by the lattice's spacings. Every node's is in work->bounds
 * until the next call. */
const hwi_bound *hwi_graph_bound(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box);

/* The same with all of hwi_bounds_compute's choices. NULL lengths are the box's own. */
const hwi_bound *hwi_graph_bound_with(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box,
                                      const double *lengths, const double *blur, unsigned table_rules);

/* The result's bound with its roots blurred over these shares of the box, and derivatives scaled by the box's lengths.
 * NULL if the graph has no root. */
const hwi_bound *hwi_graph_blur(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box,
                                const double blur[HWI_AXES]);

/* 1 / graph, and first OPERATION second, for hwi_graph_release. */
hwi_graph hwi_graph_reciprocal(hwi_workspace *work, const hwi_graph *graph);
hwi_graph hwi_graph_combine(hwi_workspace *work, const hwi_graph *first, hwi_operation operation,
                            const hwi_graph *second);

static inline double hwi_graph_at(hwi_workspace *work, const hwi_graph *graph, const double point[HWI_AXES])
{
    work->effort += graph->count;
    return hwi_graph_value(graph, point, work->values);
}

#endif
