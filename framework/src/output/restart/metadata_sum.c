/* The checksum of the bytes that never change once a file is made. HDF5's own leave out text attributes and axes. */
#include "output/output.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    hw_index first, end;
} byte_range;

static int by_first(const void *one, const void *other)
{
    const hw_index a = ((const byte_range *)one)->first, b = ((const byte_range *)other)->first;
    return (a > b) - (a < b);
}

static hw_status sum_range(hw_output *output, hwi_file file, byte_range range, uint64_t *sum)
{
    for (hw_index offset = range.first; offset < range.end; offset += HWI_SLAB_BYTES) {
        const hw_index bytes = hwi_min(HWI_SLAB_BYTES, range.end - offset);
        HW_TRY(hwi_file_read(file, offset, output->slab, bytes));
        *sum += hwi_checksum_bytes(output->slab, bytes, offset);
    }
    return HW_OK;
}

static hw_status sum_metadata(hw_output *output, const hwi_store *store, uint64_t *sum)
{
    const int count = output->item_count;
    byte_range *items = calloc(count + 1, sizeof *items);
    if (!items) return hwi_out_of_memory("an output");
    for (int which = 0; which < count; which++) {
        const hw_index rows = hwi_store_rows(output, store, &output->items[which]);
        items[which] = (byte_range){store->offsets[which], hwi_store_offset(output, store, which, rows)};
    }
    qsort(items, count, sizeof *items, by_first);
    items[count].first = lseek(store->file.descriptor, 0, SEEK_END);
    *sum = 0;
    hw_status status = HW_OK;
    for (int next = 0; next <= count && status == HW_OK; next++)
        status = sum_range(output, store->file, (byte_range){next ? items[next - 1].end : 0, items[next].first}, sum);
    free(items);
    return status;
}

hw_status hwi_metadata_sum_write(hw_output *output, const hwi_store *store)
{
    if (store->offsets[HWI_METADATA_SUM] == 0) return HW_OK;
    uint64_t sum;
    HW_TRY(sum_metadata(output, store, &sum));
    return hwi_file_write(store->file, store->offsets[HWI_METADATA_SUM], &sum, sizeof sum);
}

hw_status hwi_metadata_sum_check(hw_output *output, const hwi_store *store, bool *intact)
{
    uint64_t sum = 0, saved;
    HW_TRY(sum_metadata(output, store, &sum));
    HW_TRY(hwi_file_read(store->file, store->offsets[HWI_METADATA_SUM], &saved, sizeof saved));
    *intact = sum == saved;
    return HW_OK;
}
