/* The checksums of a resumable output's datasets, one for each block of cells.
 *
 * A dataset is written in any order, also between a restart point and a kill, so no single checksum could hold.
 * The table in the file changes at restart points, after the data. A block that is written again is first marked
 * there as changing. So after a kill every entry is still true. */
#ifndef HWI_OUTPUT_BLOCKS_H
#define HWI_OUTPUT_BLOCKS_H

#include "core/core.h"

#include <halowave/output.h>

/* The entries of a table that are not checksums. */
#define HWI_BLOCK_UNWRITTEN UINT64_C(0)
#define HWI_BLOCK_CHANGING UINT64_MAX

typedef struct {
    uint64_t *sums;
    hw_index block_cells;
    hw_index written;                    /* How many entries are not HWI_BLOCK_UNWRITTEN. */
    hw_index unsaved_first, unsaved_end; /* The entries that may differ from the file's. */
} hwi_block_sums;

/* What a restart point counts on. It tells an older copy of the file from the one that belongs to a checkpoint. */
typedef struct {
    int64_t datasets, blocks;
} hwi_block_count;

/* blocks.c. All but the first are for rank 0. */

/* Add the table of the dataset that is the last item. */
hw_status hwi_blocks_add(hw_output *output);

uint64_t hwi_block_checksum(const void *data, hw_index bytes, hw_index block);
hwi_block_count hwi_blocks_count(const hw_output *output);

/* Set an entry in memory. */
void hwi_block_set(hwi_block_sums *table, hw_index block, uint64_t sum);

/* Bring the tables of output->store up to date. `durable` flushes the data first, to be true after a power cut too. */
hw_status hwi_blocks_save(hw_output *output, bool durable);

/* Load the tables of output->resumed, and verify its datasets. hwi_blocks_forget undoes that. */
hw_status hwi_blocks_restore(hw_output *output);
void hwi_blocks_forget(hw_output *output);

/* Fails with HW_ERR_IO if output->resumed holds less than was `written` at a restart point. */
hw_status hwi_blocks_check_count(const hw_output *output, hwi_block_count written);

/* Put zeros back in the blocks of output->store that no restart point counts on. */
hw_status hwi_blocks_clear_unwritten(hw_output *output);

/* That, and write the tables, once output->store is a new copy. */
hw_status hwi_blocks_take_over(hw_output *output);

/* blocks_write.c; collective */

/* hwi_pieces_write for a dataset, which also keeps its table. */
hw_status hwi_blocks_write(hw_output *output, int item, const hw_piece *pieces, hw_index count);

#endif
