/* Product integration: where an expression is A + B * table, and B is nearly a cubic along the table's axis, the table
 * may be replaced by the cubic that has its first four moments. The mean then costs the same for any number of rows. */
#ifndef HWI_QUADRATURE_PROJECTION_H
#define HWI_QUADRATURE_PROJECTION_H

#include "quadrature/workspace.h"

typedef struct {
    unsigned axes;     /* along which only the mean over the whole box is wanted */
    bool positive;     /* values must be */
    double least_size; /* as in hwi_cell_task */
    bool is_one_cell;  /* or a part of one, so that the error may be measured against the box's largest values */
} hwi_projection;

/* Replace one table of a pruned graph, whose bounds in the box are in the workspace, scaled by the box's lengths.
 *
 * Returns whether `projected` has been made, for hwi_graph_release. Otherwise `axis` is set if halving it would help.
 */
bool hwi_project_table(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box, const hwi_projection *rules,
                       hwi_graph *projected, int *axis);

#endif
