/* Each node of a graph as a product of factors, one for each of a few groups of variables. */
#ifndef HWI_QUADRATURE_FACTORS_H
#define HWI_QUADRATURE_FACTORS_H

#include "expression/graph.h"

/* A node belongs to the first group that has all of its variables. What belongs to none is mixed. */
enum { HWI_GROUPS = 4, HWI_MIXED = HWI_GROUPS };

/* Positions of nodes, by group. */
typedef struct {
    int of[HWI_GROUPS + 1];
} hwi_factors;

/* The rules that reach inside a function. Factors of an exponential may overflow where their product does not. */
enum { HWI_SPLIT_EXPONENTIALS = 1, HWI_SPLIT_WAVES = 2 };

typedef struct {
    uint32_t groups[HWI_GROUPS];
    int rules;
    hwi_graph graph; /* the original nodes, and then new ones */
    int capacity, zero, one;
    hwi_factors *plain, *negated; /* by original node; the second are of NOT the node, for conditions */
    bool out_of_memory;           /* whatever was made since is void */
} hwi_factoring;

/* Start from the groups and the rules. Release it after a failure too. */
hw_status hwi_factoring_compute(hwi_factoring *self, const hwi_graph *graph);
void hwi_factoring_release(hwi_factoring *self);

/* These return a node's position. The second leaves out an operand of 1. */
int hwi_factoring_append(hwi_factoring *self, hwi_operation operation, int first, int second);
int hwi_factoring_join(hwi_factoring *self, hwi_operation operation, int first, int second);

/* The same node for every group. */
hwi_factors hwi_factors_all(int position);

/* Group by group, for MULTIPLY, DIVIDE, AND, and SELECT, which is a ? b : 0. */
hwi_factors hwi_factors_combine(hwi_factoring *self, hwi_operation operation, hwi_factors a, hwi_factors b);

/* A node as a sum with one part for each group. Parts that it lacks are `zero`. */
hwi_factors hwi_factoring_addends(hwi_factoring *self, int position);

/* The nodes that `root` needs, as a graph whose nodes are for free(). It borrows its tables. */
hw_status hwi_factoring_extract(const hwi_factoring *self, int root, hwi_graph *graph);

static inline bool hwi_factoring_is_zero(const hwi_factoring *self, int position)
{
    return self->graph.nodes[position].operation == HWI_NUMBER && self->graph.nodes[position].number == 0;
}

#endif
