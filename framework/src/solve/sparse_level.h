/* One level of a hierarchy of sparse matrices, and the arithmetic on it.
 *
 * Rows are sorted by colour, so that Gauss-Seidel never waits for the row before, and threads change none of its bits.
 * They are stored in slices whose rows are padded to one length (sliced ELLPACK), which leaves no branch to mispredict.
 * Rows of zeros fill up the last slice of each colour. */
#ifndef HWI_SOLVE_SPARSE_LEVEL_H
#define HWI_SOLVE_SPARSE_LEVEL_H

#include "solve/sparse.h"

/** The loads through `to` keep a processor from running far ahead, so entries are fetched early. */
enum { HWI_SLICE = 8, HWI_ENTRIES_AHEAD = 512 };

typedef struct {
    int rows, colours;
    int *colour_starts; /**< In slices. */
    bool is_exact;      /**< Whether neighbours on different ranks differ in colour too. */
    hw_index *first;    /**< Each slice's first entry. A row's entries lie HWI_SLICE apart. */
    int *to;            /**< Padding leads to its own row. */
    double *conductance;
    hwi_borders borders;
    double *to_walls, *mass;
    double *links;   /**< What they add to the smoother's diagonal. */
    double *row_sum; /**< to_walls + shift * mass. */
    double *inverse; /**< Of the smoother's diagonal. */
} hwi_sparse_level;

static inline hw_index hwi_sparse_level_entry(const hwi_sparse_level *self, int row)
{
    return self->first[row / HWI_SLICE] + row % HWI_SLICE;
}

/* slices.c. These are local. */

/** Give each node a colour that none of its neighbours on this rank has. Returns their number. As hwi_allocate. */
int hwi_sparse_colour(hw_status *status, const hwi_sparse *graph, int *colours);

/** Lay out a graph's links, and take over its borders. `rows` has each node's colour, and gets its row. Nodes of one
 *  colour keep their order if the level `is_exact`. Set that and `colours` first. As hwi_allocate. */
void hwi_sparse_level_create(hw_status *status, hwi_sparse *graph, int *rows, hwi_sparse_level *self);
void hwi_sparse_level_release(hwi_sparse_level *self);

/* sparse_level.c. A vector has room for the ghosts, and 0 in a right side's rows of zeros. */

/** Follow a change in the conductances. Local. */
void hwi_sparse_level_add_up_links(const hwi_sparse_level *self);

/** Follow a change in anything. A row whose diagonal is at most `negligible` is not smoothed. Returns whether every
 *  row's links are at most `dominance` times its sum. The rest are collective over the borders' communicator. */
bool hwi_sparse_level_shift(const hwi_sparse_level *self, double shift, double negligible, double dominance);

/** Gauss-Seidel: through the colours from x = 0, and back through them. */
void hwi_sparse_level_sweep_up(const hwi_sparse_level *self, const double *b, double *x);
void hwi_sparse_level_sweep_down(const hwi_sparse_level *self, const double *b, double *x);

/** The rows from here on have no residual after sweeping up, and sweeping down reads nothing of them. */
int hwi_sparse_level_unsettled_rows(const hwi_sparse_level *self);

/** In the unsettled rows: residual = b - A x, and x += coarse[aggregate]. */
void hwi_sparse_level_residual(const hwi_sparse_level *self, const double *b, double *x, double *residual);
void hwi_sparse_level_prolong(const hwi_sparse_level *self, const int *aggregate, const double *coarse, double *x);

/** product = A x, and the dot products of x with that, with `one` and with `other`. */
void hwi_sparse_level_apply(const hwi_sparse_level *self, double *x, double *product, const double *one,
                            const double *other, double dots[3]);

/** out = x_factor * x + y_factor * y, where `out` may be either. */
void hwi_sparse_level_combine(const hwi_sparse_level *self, double x_factor, const double *x, double y_factor,
                              const double *y, double *out);

#endif
