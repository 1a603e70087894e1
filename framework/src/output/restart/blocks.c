/* Keeping, saving and verifying the tables of block checksums. In this file `item` is a table's position. */
#include "output/format.h"
#include "output/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A row is what solvers write at once, and a block that is written whole need not be read back for its checksum. */
static hw_index choose_block_cells(const hwi_item *dataset)
{
    enum { SHORTEST = 32, LONGEST = 1 << 20, OTHERWISE = 4096 };
    return dataset->dimensions > 1 && dataset->cells[0] >= SHORTEST && dataset->cells[0] <= LONGEST ? dataset->cells[0]
                                                                                                    : OTHERWISE;
}

hw_status hwi_blocks_add(hw_output *output)
{
    const hwi_item *dataset = &output->items[output->item_count - 1];
    const hw_index cells = choose_block_cells(dataset), count = (hwi_item_cells(dataset) + cells - 1) / cells;
    hwi_item table = {.kind = HWI_BLOCK_SUMS, .type = HW_I64, .dimensions = 1, .cells = {count}};
    table.blocks = (hwi_block_sums){calloc(output->rank == 0 ? count : 1, sizeof(uint64_t)), .block_cells = cells};
    char *name = NULL;
    const bool made = table.blocks.sums && asprintf(&name, HWI_RESTART_GROUP "/blocks/%s", dataset->name) >= 0;
    const hw_status status = made ? hwi_output_append_item(output, name, table) : hwi_out_of_memory("an output");
    if (made) free(name);
    if (status == HW_OK) return HW_OK;
    free(table.blocks.sums);
    free(output->items[--output->item_count].name);
    return status;
}

/* A long block is summed a slab at a time, as it is read. */
static uint64_t sum_slab(const void *data, hw_index bytes, hw_index block, hw_index offset)
{
    return hwi_checksum_bytes(data, bytes, (uint64_t)block << 8 | (uint64_t)offset / HWI_SLAB_BYTES);
}

static uint64_t as_entry(uint64_t sum)
{
    return sum == HWI_BLOCK_UNWRITTEN || sum == HWI_BLOCK_CHANGING ? 1 : sum;
}

uint64_t hwi_block_checksum(const void *data, hw_index bytes, hw_index block)
{
    uint64_t sum = 0;
    for (hw_index done = 0; done < bytes; done += HWI_SLAB_BYTES)
        sum += sum_slab((const char *)data + done, hwi_min(HWI_SLAB_BYTES, bytes - done), block, done);
    return as_entry(sum);
}

/* In bytes from the dataset's start; its end for a block past the last. */
static hw_index block_start(const hw_output *output, int item, hw_index block)
{
    const hwi_item *dataset = &output->items[item - 1];
    const hw_index cell = hwi_min(block * output->items[item].blocks.block_cells, hwi_item_cells(dataset));
    return cell * hw_type_size(dataset->type);
}

static hw_status read_checksum(hw_output *output, const hwi_store *store, int item, hw_index block, uint64_t *entry)
{
    const hw_index start = block_start(output, item, block), bytes = block_start(output, item, block + 1) - start;
    uint64_t sum = 0;
    for (hw_index done = 0; done < bytes; done += HWI_SLAB_BYTES) {
        const hw_index more = hwi_min(HWI_SLAB_BYTES, bytes - done);
        HW_TRY(hwi_file_read(store->file, store->offsets[item - 1] + start + done, output->slab, more));
        sum += sum_slab(output->slab, more, block, done);
    }
    *entry = as_entry(sum);
    return HW_OK;
}

hwi_block_count hwi_blocks_count(const hw_output *output)
{
    hwi_block_count count = {0};
    for (const hwi_item *item = output->items; item < output->items + output->item_count; item++) {
        count.datasets += item->kind == HWI_BLOCK_SUMS;
        count.blocks += item->blocks.written;
    }
    return count;
}

void hwi_block_set(hwi_block_sums *table, hw_index block, uint64_t sum)
{
    table->written += table->sums[block] == HWI_BLOCK_UNWRITTEN;
    table->sums[block] = sum;
    table->unsaved_first = table->unsaved_end > 0 ? hwi_min(table->unsaved_first, block) : block;
    table->unsaved_end = hwi_max(table->unsaved_end, block + 1);
}

static hw_status write_entries(const hw_output *output, int item, hw_index first, hw_index end)
{
    return hwi_file_write(output->store.file, output->store.offsets[item] + 8 * first,
                          output->items[item].blocks.sums + first, 8 * (end - first));
}

hw_status hwi_blocks_save(hw_output *output, bool durable)
{
    for (int item = 0; item < output->item_count; item++) {
        hwi_block_sums *table = &output->items[item].blocks;
        if (table->unsaved_end == 0) continue;
        for (hw_index block = table->unsaved_first; block < table->unsaved_end; block++)
            if (table->sums[block] == HWI_BLOCK_CHANGING)
                HW_TRY(read_checksum(output, &output->store, item, block, &table->sums[block]));
        if (durable) HW_TRY(hwi_file_flush(output->store.file));
        HW_TRY(write_entries(output, item, table->unsaved_first, table->unsaved_end));
        table->unsaved_end = 0;
    }
    return HW_OK;
}

/* Release 0.1.0 wrote no table. Its blocks get their checksums at the next restart point, like those left changing. */
static hw_status restore_table(hw_output *output, int item)
{
    const hwi_store *resumed = &output->resumed;
    hwi_block_sums *table = &output->items[item].blocks;
    const hw_index count = output->items[item].cells[0];
    if (resumed->offsets[item] != 0)
        HW_TRY(hwi_file_read(resumed->file, resumed->offsets[item], table->sums, 8 * count));
    for (hw_index block = 0; block < count && resumed->offsets[item] == 0; block++)
        table->sums[block] = HWI_BLOCK_CHANGING;
    for (hw_index block = 0; block < count; block++) {
        uint64_t found = table->sums[block];
        if (found == HWI_BLOCK_UNWRITTEN) continue;
        table->written++;
        if (found == HWI_BLOCK_CHANGING)
            hwi_block_set(table, block, found);
        else
            HW_TRY(read_checksum(output, resumed, item, block, &found));
        if (found != table->sums[block])
            return hw_error_set(HW_ERR_IO, "%s is damaged: the checksum of /%s is wrong from cell %lld on.",
                                resumed->file.path, output->items[item - 1].name,
                                (long long)block * table->block_cells);
    }
    return HW_OK;
}

hw_status hwi_blocks_restore(hw_output *output)
{
    hwi_blocks_forget(output);
    for (int item = 0; item < output->item_count; item++)
        if (output->items[item].kind == HWI_BLOCK_SUMS) HW_TRY(restore_table(output, item));
    return HW_OK;
}

void hwi_blocks_forget(hw_output *output)
{
    for (hwi_item *item = output->items; item < output->items + output->item_count; item++) {
        if (item->kind != HWI_BLOCK_SUMS || output->rank != 0) continue;
        memset(item->blocks.sums, 0, hwi_item_bytes(item));
        item->blocks.written = item->blocks.unsaved_end = 0;
    }
}

hw_status hwi_blocks_check_count(const hw_output *output, hwi_block_count written)
{
    const hwi_block_count found = hwi_blocks_count(output);
    if (found.datasets != written.datasets || found.blocks >= written.blocks) return HW_OK;
    return hw_error_set(HW_ERR_IO, "%s lacks data that was there at the restart point.", output->resumed.file.path);
}

static hw_status clear_bytes(hw_output *output, hw_index offset, hw_index end)
{
    char *slab = output->slab;
    for (; offset < end; offset += HWI_SLAB_BYTES) {
        const hw_index bytes = hwi_min(HWI_SLAB_BYTES, end - offset);
        HW_TRY(hwi_file_read(output->store.file, offset, slab, bytes));
        if (slab[0] == 0 && memcmp(slab, slab + 1, bytes - 1) == 0) continue;
        HW_TRY(hwi_file_write(output->store.file, offset, memset(slab, 0, bytes), bytes));
    }
    return HW_OK;
}

hw_status hwi_blocks_clear_unwritten(hw_output *output)
{
    for (int item = 0; item < output->item_count; item++) {
        const hwi_item *table = &output->items[item];
        if (table->kind != HWI_BLOCK_SUMS) continue;
        const hw_index start = output->store.offsets[item - 1];
        for (hw_index first = 0, end = 0; first < table->cells[0]; first = ++end) {
            while (end < table->cells[0] && table->blocks.sums[end] == HWI_BLOCK_UNWRITTEN) end++;
            HW_TRY(
                clear_bytes(output, start + block_start(output, item, first), start + block_start(output, item, end)));
        }
    }
    return HW_OK;
}

hw_status hwi_blocks_take_over(hw_output *output)
{
    for (int item = 0; item < output->item_count; item++)
        if (output->items[item].kind == HWI_BLOCK_SUMS)
            HW_TRY(write_entries(output, item, 0, output->items[item].cells[0]));
    return hwi_blocks_clear_unwritten(output);
}
