/* Tables that a box crosses along one axis alone. A sweep takes their pieces one after another, at far less cost than
 * a cut at each row. */
#ifndef HWI_QUADRATURE_ROWS_H
#define HWI_QUADRATURE_ROWS_H

#include "quadrature/survey.h"

typedef struct {
    const hwi_table *table;
    hwi_graph argument;
    bool is_affine;
    double first_argument, last_argument;
    int piece, last_piece;
    double at; /* where it leaves the piece, or infinity */
} hwi_row_cursor;

typedef struct {
    hwi_workspace *work;
    int axis, count;
    hwi_interval ends;
    hwi_row_cursor cursors[HWI_MOST_SWEPT_TABLES];
} hwi_row_walk;

/* Through the rows of the survey's swept tables, between the ends of `inside` along the axis. */
void hwi_row_walk_start(hwi_row_walk *self, hwi_workspace *work, const hwi_survey *survey, const hwi_region *inside,
                        int axis);

/* The next row's coordinate, in rising order. It is infinite after the last. */
double hwi_row_walk_next(hwi_row_walk *self);

/* Give the survey's bound the derivatives that hold between two rows, scaled by that distance. The bounds of its graph
 * in the box must be in the workspace. */
void hwi_rows_rescale(hwi_workspace *work, hwi_survey *survey, const hwi_region *box);

/* How many rows a box crosses. Rows that lie aslant cut it into more pieces, so the first few count as their square. */
int64_t hwi_rows_count(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box);

/* The axes along which the rows of seamless tables lie in the middle of the lattice's cells. If they lie neither there
 * nor on faces, the workspace is set to take them like any others. */
unsigned hwi_rows_locate_seams(hwi_workspace *work, const hwi_graph *graph);

#endif
