/* Copying between the rows of a field and the diagonals of a band, a square of vectors at a time. */
#ifndef HWI_SWEEP_TRANSPOSE_H
#define HWI_SWEEP_TRANSPOSE_H

#include "wave/sweep/cut.h"

/* The cells of the rows [top, bottom) on the diagonals [first, last) that lie in the slice, where column c of row r is
 * on diagonal c + slope r. The diagonals need room for whole squares, counted from row 0 and from `first`. */
typedef struct hwi_transposition {
    char *rows;        /* row 0 on diagonal 0 */
    hw_index row_step; /* to the next row on the same diagonal */
    bool falling;      /* the next diagonal is the cell before, in memory */
    char *diagonals;   /* row 0 on diagonal `first` */
    hw_index diagonal_step;
    hw_index top, bottom, first, last, slope;
    hwi_slice slice;
    hw_type type;
    bool may_overread;  /* whole squares lie in the array, so cells outside the slice may be loaded too */
    hw_index next_band; /* for prefetching: the bytes from a row's end to its start in the band that comes next */
    int *changes;       /* optional: storing adds HWI_CHANGED and HWI_MADE_NAN */
} hwi_transposition;

typedef struct hwi_transposer {
    hw_index vector_bytes;
    void (*to_diagonals)(const hwi_transposition *job), (*to_rows)(const hwi_transposition *job);
} hwi_transposer;

const hwi_transposer *hwi_transposer_for(hw_isa isa);

#endif
