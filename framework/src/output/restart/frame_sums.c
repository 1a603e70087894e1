/* The checksums of each frame's time and series. A value is placed by its series' name, so their order is free. */
#include "output/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLAB_DOUBLES = HWI_SLAB_BYTES / sizeof(double) };

static uint64_t first_place(const char *name)
{
    return hwi_checksum_bytes(name, (hw_index)strlen(name), 0);
}

static bool is_summed(const hw_output *output, const hwi_store *store, int item)
{
    return store->offsets[item] != 0 && (item == HWI_TIME || output->items[item].kind == HWI_SERIES);
}

static uint64_t row_checksum(uint64_t series_sum, const hwi_frame_sum *row)
{
    return hwi_checksum_bytes(&row->written, sizeof row->written, series_sum + row->follows);
}

static hw_status write_row(const hw_output *output, const hwi_store *store, hw_index frame, uint64_t series_sum)
{
    hwi_frame_sum row = {.written = hwi_blocks_count(output)};
    if (store->is_checkpoint && output->written > 0)
        HW_TRY(hwi_file_read(output->store.file,
                             hwi_store_offset(output, &output->store, HWI_RECORDS, output->written - 1), &row.follows,
                             sizeof row.follows));
    row.checksum = row_checksum(series_sum, &row);
    return hwi_file_write(store->file, hwi_store_offset(output, store, HWI_FRAME_SUMS, frame), &row, sizeof row);
}

hw_status hwi_series_sum(hw_output *output, hwi_file file, const char *name, hw_index offset, hw_index frames,
                         uint64_t *sums)
{
    const double *values = output->slab;
    const uint64_t place = first_place(name);
    for (hw_index first = 0; first < frames; first += SLAB_DOUBLES) {
        const hw_index end = hwi_min(first + SLAB_DOUBLES, frames);
        HW_TRY(hwi_file_read(file, offset + 8 * first, output->slab, 8 * (end - first)));
        for (hw_index frame = first; frame < end; frame++)
            sums[frame] += hwi_checksum_bytes(&values[frame - first], 8, place + frame);
    }
    return HW_OK;
}

hw_status hwi_frame_sum_write(const hw_output *output, const hwi_store *store, hw_index frame, double time,
                              const double *series)
{
    if (!output->desc.identity) return HW_OK;
    const double blank = NAN;
    uint64_t sum = 0;
    for (int item = 0; item < output->item_count; item++) {
        if (!is_summed(output, store, item)) continue;
        const double *value = item == HWI_TIME ? &time : series ? series++ : &blank;
        sum += hwi_checksum_bytes(value, 8, first_place(output->items[item].name) + frame);
    }
    return write_row(output, store, frame, sum);
}

hw_status hwi_frame_sums_renew(hw_output *output, const hwi_store *store, hw_index frames)
{
    if (!output->desc.identity) return HW_OK;
    uint64_t *sums = calloc(frames + 1, sizeof *sums);
    if (!sums) return hwi_out_of_memory("an output");
    hw_status status = HW_OK;
    for (int item = 0; item < output->item_count && status == HW_OK; item++)
        if (is_summed(output, store, item))
            status = hwi_series_sum(output, store->file, output->items[item].name, store->offsets[item], frames, sums);
    for (hw_index frame = 0; frame < frames && status == HW_OK; frame++)
        status = write_row(output, store, frame, sums[frame]);
    free(sums);
    return status;
}

hw_status hwi_frame_sum_check(const hw_output *output, const hwi_store *store, hw_index frame, bool *intact,
                              hwi_block_count *written)
{
    hwi_frame_sum row;
    HW_TRY(hwi_file_read(store->file, hwi_store_offset(output, store, HWI_FRAME_SUMS, frame), &row, sizeof row));
    *intact = row.checksum == row_checksum(store->series_sums[frame], &row);
    *written = row.written;
    return HW_OK;
}

hw_status hwi_checkpoint_follows_record(const hw_output *output, const hwi_store *checkpoint, bool *follows)
{
    hwi_frame_sum row = {.follows = output->record->checksum}; /* release 0.1.0 did not say */
    if (checkpoint->series_sums)
        HW_TRY(
            hwi_file_read(checkpoint->file, hwi_store_offset(output, checkpoint, HWI_FRAME_SUMS, 0), &row, sizeof row));
    *follows = row.follows == output->record->checksum;
    return HW_OK;
}
