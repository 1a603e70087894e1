/* The connected parts of a matrix's graph, which faces of conductance 0 keep apart.
 *
 * Each thread has a box of cells, and a *piece* is what is connected within one box. Every piece holds the totals of
 * its whole part. A *lone* cell has no link to any other, and is in no piece. */
#ifndef HWI_SOLVE_PARTS_H
#define HWI_SOLVE_PARTS_H

#include "solve/double_double.h"
#include "solve/matrix.h"

enum { HWI_LONE = -1, HWI_PART_SIZES = 3 };

typedef struct {
    double_double net;
    double sizes[HWI_PART_SIZES];
} hwi_part_sums;

typedef struct {
    const hwi_matrix *matrix;
    int boxes, pieces;
    int *labels; /**< Each cell's piece, x fastest. NULL if no face is 0: then each box is a piece of the one part. */
    int *shared; /**< By piece: its part's number among those that several boxes share, or -1. */
    int shared_count;
    hwi_part_sums *sums, *shared_sums;
    double *to_walls, *mass, *links; /**< By piece, the totals of its part. */
    double *amounts, *shares; /**< By piece: what one pass adds to a part, and what a whole solve takes from b. */
    MPI_Datatype sums_type;
    MPI_Op add_sums;
} hwi_parts;

/** Collective. Start from zeros, and release after a failure too. `scratch` is NULL if no face between cells is 0. */
hw_status hwi_parts_create(const hwi_matrix *matrix, const hwi_vector *scratch, hwi_parts *self);
void hwi_parts_release(hwi_parts *self);

/** For hwi_parts_create: set the labels, the pieces and what is shared. Collective. */
hw_status hwi_parts_label(hwi_parts *self, const hwi_vector *scratch);

/** Add up to_walls and mass, and the links if asked. Collective. */
void hwi_parts_measure(hwi_parts *self, bool with_links);

/** The sum of all the entries of a piece's part. If that is 0, the part *floats*. */
static inline double hwi_parts_row_sum(const hwi_parts *self, int piece)
{
    return self->to_walls[piece] + self->matrix->shift * self->mass[piece];
}

/** Whether some part's row sum is at most `limit`. Collective. */
bool hwi_parts_any_within(const hwi_parts *self, double limit);

/** What each cell of a span adds to its part's sums. */
typedef struct {
    double high[SPAN_CELLS], low[SPAN_CELLS], sizes[HWI_PART_SIZES][SPAN_CELLS];
} hwi_part_terms;

typedef struct {
    void (*work)(const void *context, const span *cells, hwi_part_terms *terms);
    const void *context;
    bool has_net; /**< Whether the work sets `high` and `low`. */
    int sizes;    /**< How many of those it sets. */
} hwi_part_summation;

/** Set self->sums. Collective. */
void hwi_parts_total(const hwi_parts *self, const hwi_part_summation *job);

/** The pieces of a span's cells, or NULL if there is only one part. */
static inline int *hwi_parts_labels(const hwi_parts *self, const span *cells)
{
    return self->labels ? self->labels + hwi_cell_number(self->matrix->box, cells->at) : NULL;
}

/** Give each cell of a span its piece's value, or 0 if it is lone. */
void hwi_parts_spread(const hwi_parts *self, const span *cells, const double *by_piece, double *values);

/** Add self->amounts to the cells of their pieces. Local. */
void hwi_parts_add_amounts(const hwi_parts *self, const hw_view *x);

/** The first of this rank's cells in a piece. It is slow. */
void hwi_parts_find_cell(const hwi_parts *self, int piece, hw_index cell[3]);

#endif
