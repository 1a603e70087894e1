/* The mean of a sum over one cell, a term at a time. */
#ifndef HWI_QUADRATURE_TERMS_H
#define HWI_QUADRATURE_TERMS_H

#include "quadrature/cell.h"

/* As hwi_cell_mean. The graph's bounds in the cell must be in the workspace. */
double hwi_terms_mean(const hwi_cell_task *task, const hwi_graph *graph, const hwi_region *cell);

#endif
