/* Copying between a table's rows and a band's diagonals, which is a transposition with each row shifted by one. */
#ifndef HWI_WAVE_SKEW_H
#define HWI_WAVE_SKEW_H

#include "core/memory.h"

#include <stdbool.h>

/* One plane of the cells (i, d - i) with i in [top, bottom), d in [first, last) and d - i in [0, width). */
typedef struct hwi_skew {
    char *rows;      /* cell (0, 0) */
    char *diagonals; /* row 0 of diagonal `first` */
    hw_index row_step, diagonal_step;
    hw_index top, bottom, first, last, width;
    int size;
} hwi_skew;

void hwi_skew_to_diagonals(const hwi_skew *skew);

/* Rows are written in whole cache lines, with `stream` past the caches. Cells that do not yet fill a line wait for the
 * call that continues from `last`, in space for hwi_skew_carried diagonals before the first. */
void hwi_skew_to_rows(const hwi_skew *skew, bool stream);

static inline hw_index hwi_skew_carried(int size)
{
    return size >= 4 ? HWI_LINE / size - 1 : 0;
}

/* Order the streamed cells before later stores, as other stores already are. */
void hwi_skew_finish_streaming(void);

#endif
