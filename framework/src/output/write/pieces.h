/* Writing the ranks' pieces of an array, a slab at a time. */
#ifndef HWI_OUTPUT_PIECES_H
#define HWI_OUTPUT_PIECES_H

#include "core/box.h"
#include "output/output.h"

typedef struct {
    hw_output *output;
    const hwi_item *item;
    hw_index cell_bytes;
    hwi_file file;   /* Open on the ranks that write. */
    hw_index offset; /* Of the array in the file. */
    const hw_piece *own;
    hw_index own_count;
    bool summing;
    uint64_t checksum; /* Of what this rank has written. */
    hw_status status;  /* Of its writes. After a failure it still receives, so that no rank is left waiting. */
} hwi_write_job;

/* Where a box of cells lies in memory. Strides are in bytes. */
typedef struct {
    char *first;
    hw_index row_stride, plane_stride, cell_stride;
} hwi_placement;

static inline hw_index hwi_extent(hw_box box, int axis)
{
    return box.hi[axis] - box.lo[axis];
}

/* slab.c */

hwi_placement hwi_piece_place(const hw_piece *piece, hw_box part, hw_index cell_bytes);

/* The same for one of the transfer's own pieces. That of a transposed field may have any stride along x. */
hwi_placement hwi_own_place(const hwi_write_job *job, hw_index piece, hw_box part);

/* The same again, but with the cells of a row side by side: if need be, as a copy in the output's slab buffer. */
hwi_placement hwi_own_rows(const hwi_write_job *job, hw_index piece, hw_box part);

void hwi_copy_part(hwi_placement to, hwi_placement from, hw_box part, hw_index cell_bytes);

/* How many cells of a box follow one another in the file. */
hw_index hwi_run_cells(const hwi_item *item, hw_box box);

/* Step `slab`, which starts as zeros, through `region` in boxes of HWI_SLAB_BYTES at most; false past the end. */
bool hwi_slab_next(hw_box region, hw_index cell_bytes, hw_box *slab);

void hwi_slab_write(hwi_write_job *job, hw_box slab, hwi_placement cells);

/* gather.c */

/* Bring all pieces to rank 0, which writes them. Collective. A failure to write is left in `transfer`. */
hw_status hwi_gather(hwi_write_job *transfer);

#endif
