/* Creating a file, and copying, clearing and counting its frames. */
#include "output/output.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { SLAB_DOUBLES = HWI_SLAB_BYTES / sizeof(double) };

static hw_status open_temporary(const hw_output *output, int flags, hwi_file *file)
{
    const char *name = file->path;
    const hw_status status = hwi_file_open(output->paths[HW_FILE_TEMPORARY], flags, file);
    file->path = name;
    return status;
}

hw_status hwi_store_create(hw_output *output, hwi_store_use use, hw_index frames, hwi_store *store)
{
    const bool is_checkpoint = use == HWI_FOR_CHECKPOINT;
    const char *name = output->paths[is_checkpoint ? HW_FILE_CHECKPOINT : HW_FILE_FINISHED];
    *store = (hwi_store){{name, .descriptor = -1}, HW_FILE_TEMPORARY, .frames = frames, .is_checkpoint = is_checkpoint};
    store->offsets = calloc(output->item_count, sizeof *store->offsets);
    if (!store->offsets) return hwi_out_of_memory("an output");

    /* HDF5 cannot close a file that it has failed to write, so find a full disk or quota before it does. */
    unlink(output->paths[HW_FILE_TEMPORARY]);
    HW_TRY(open_temporary(output, O_RDWR | O_CREAT | O_EXCL, &store->file));
    HW_TRY(hwi_space_check_new(output, store, use));
    HW_TRY(hwi_file_reserve(store->file, hwi_space_for_metadata(output)));
    HW_TRY(hwi_file_close(&store->file));

    HW_TRY(hwi_layout_write(output, store));
    HW_TRY(open_temporary(output, O_RDWR, &store->file));
    HW_TRY(hwi_file_reserve(store->file, lseek(store->file.descriptor, 0, SEEK_END)));
    HW_TRY(hwi_axes_write(output, store));
    HW_TRY(hwi_metadata_sum_write(output, store));
    return hwi_store_clear(output, store, 0);
}

hw_status hwi_temporary_share(hw_output *output, hw_output_file becomes, hwi_file *own)
{
    output->shared_temporary.name = output->paths[becomes];
    return hwi_shared_open(&output->shared_temporary, output->paths[HW_FILE_TEMPORARY], own);
}

hw_status hwi_store_clear(hw_output *output, const hwi_store *store, hw_index first)
{
    double *blanks = output->slab;
    for (hw_index frame = 0; frame < hwi_min(SLAB_DOUBLES, store->frames); frame++) blanks[frame] = NAN;
    for (int item = 0; item < output->item_count; item++) {
        const hwi_item_kind kind = output->items[item].kind;
        if (store->offsets[item] == 0 || (kind != HWI_TIME && kind != HWI_SERIES)) continue;
        for (hw_index frame = first; frame < store->frames; frame += SLAB_DOUBLES)
            HW_TRY(hwi_file_write(store->file, hwi_store_offset(output, store, item, frame), blanks,
                                  8 * hwi_min(SLAB_DOUBLES, store->frames - frame)));
    }
    return HW_OK;
}

hw_status hwi_store_count(hw_output *output, const hwi_store *store, hw_index *frames)
{
    double *times = output->slab;
    for (*frames = 0; *frames < store->frames;) {
        const hw_index count = hwi_min(SLAB_DOUBLES, store->frames - *frames);
        HW_TRY(hwi_file_read(store->file, hwi_store_offset(output, store, HWI_TIME, *frames), times, 8 * count));
        for (hw_index frame = 0; frame < count; frame++, ++*frames)
            if (isnan(times[frame])) return HW_OK;
    }
    return HW_OK;
}

static hw_status convert_records(hw_output *output, const hwi_store *from, const hwi_store *to, hw_index frames)
{
    for (hw_index frame = 0; frame < frames; frame++) {
        HW_TRY(hwi_record_read(output, from, frame));
        HW_TRY(hwi_record_write(output, to, frame));
    }
    return HW_OK;
}

/* With no frames, the log's first record may still serve a checkpoint. */
static hw_index bytes_to_copy(const hw_output *output, const hwi_item *item, hw_index frames)
{
    if (item->kind == HWI_COLUMN) return 8 * output->log.record->filled * hwi_column_width(item->points);
    if (item->kind == HWI_LOG_RECORDS) return hwi_item_bytes(item) * hwi_max(frames, 1);
    return hwi_item_bytes(item) * (hwi_item_has_frames(item) ? frames : 1);
}

hw_status hwi_store_copy(hw_output *output, const hwi_store *from, hwi_store *to, hw_index frames)
{
    for (int which = 0; which < output->item_count; which++) {
        const hwi_item *item = &output->items[which];
        if (item->kind == HWI_DERIVED && from->offsets[which] == 0)
            HW_TRY(hwi_derived_blank(output, to, which, frames));
        if (from->offsets[which] == 0 || to->offsets[which] == 0 || hwi_item_is_checksum(item)) continue;
        if (which == HWI_RECORDS && from->other_records) {
            HW_TRY(convert_records(output, from, to, frames));
            continue;
        }
        HW_TRY(hwi_item_copy(output, from, to, which, bytes_to_copy(output, item, frames)));
    }
    return hwi_frame_sums_renew(output, to, frames);
}

hw_status hwi_store_close(hwi_store *store)
{
    free(store->offsets);
    free(store->series_sums);
    free(store->other_records);
    store->other_records = NULL;
    store->offsets = NULL;
    store->series_sums = NULL;
    return hwi_file_close(&store->file);
}
