/* What is left of a node where a condition on the place holds, or fails. Equal results are one node of the builder. */
#ifndef HWI_SPECIALISE_H
#define HWI_SPECIALISE_H

#include "expression/builder.h"

/* It starts as zeros, but for `place` and a builder that sorts operands. Memory runs out as in the builder. */
typedef struct {
    hwi_builder builder;
    uint32_t place;

    struct hwi_node_note *notes; /* by node */
    int *order, *stack;          /* the chosen node and all that it needs, each after its operands */
    int count, capacity, choices;
} hwi_specialiser;

/* Choose the node to specialise, in time linear in the nodes that it needs. Returns its outermost condition on the
 * place alone, or -1. */
int hwi_specialiser_choose(hwi_specialiser *self, int node);

/* The chosen node, given the truth of one of its conditions, or with -1 of none. It folds 0 * a, 1 * a and a + 0. */
int hwi_specialise(hwi_specialiser *self, int condition, bool holds);

void hwi_specialiser_release(hwi_specialiser *self);

#endif
