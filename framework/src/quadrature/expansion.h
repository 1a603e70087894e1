/* A graph as a sum of terms, each with a factor for every group of variables. */
#ifndef HWI_QUADRATURE_EXPANSION_H
#define HWI_QUADRATURE_EXPANSION_H

#include "quadrature/factors.h"

typedef struct {
    hwi_factors factors;
    int whole; /* Their product. A condition in one group hides a NaN in another here, but not among the factors. */
} hwi_term;

typedef struct {
    hwi_factoring nodes;
    hwi_term *terms;
    int count, visits;
} hwi_expansion;

/* Start from the groups and the rules in `nodes`. Release it after a failure too. */
hw_status hwi_expansion_compute(hwi_expansion *self, const hwi_graph *graph);
void hwi_expansion_release(hwi_expansion *self);

#endif
