/* Checkpoints, and choosing the point to restart from. A checkpoint is itself an output, of one frame. */
#include "output/output.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static hw_status commit_checkpoint(hw_output *output, hwi_store *checkpoint)
{
    HW_TRY(hwi_file_flush(output->store.file));
    HW_TRY(hwi_file_flush(checkpoint->file));
    HW_TRY(hwi_file_close(&checkpoint->file));
    return hwi_path_rename(output->paths[HWI_DRAFT_PATH], output->paths[HWI_CHECKPOINT_PATH]);
}

hw_status hw_output_checkpoint(hw_output *output)
{
    HW_TRY(hwi_output_require(output, HWI_WRITING, "hw_output_checkpoint"));
    if (!output->desc.identity) return hw_error_set(HW_ERR_STATE, "a checkpoint needs hw_output_desc.identity.");
    if (output->unchanged) return HW_OK;
    const bool writes = output->rank == 0;
    const char *path = output->paths[HWI_CHECKPOINT_PATH];
    hwi_store checkpoint = {.file.descriptor = -1, .is_checkpoint = true};
    hw_status status =
        hw_error_agree(output->comm, writes ? hwi_store_create(output, path, 1, true, &checkpoint) : HW_OK);
    if (status == HW_OK) status = hwi_frame_write(output, &checkpoint, 0, 0, NULL);
    if (status == HW_OK) status = hw_error_agree(output->comm, writes ? commit_checkpoint(output, &checkpoint) : HW_OK);
    hwi_store_close(&checkpoint);
    if (status != HW_OK && writes) unlink(output->paths[HWI_DRAFT_PATH]);
    output->checkpointed |= status == HW_OK;
    return status;
}

/* Read a frame's record into output->record, and see whether it and the frame's fields are what was written. */
static hw_status verify(hw_output *output, const hwi_store *store, hw_index frame, bool *intact)
{
    uint64_t fields = 0;
    for (int which = 0; which < output->item_count && store->frames > 0; which++) {
        const hwi_item *item = &output->items[which];
        if (item->kind != HWI_FIELD) continue;
        const hw_index size = hwi_type_size(item->type), offset = hwi_store_offset(output, store, which, frame);
        for (hw_index first = 0, count; first < hwi_item_cells(item); first += count) {
            count = hwi_min(HWI_SLAB_BYTES / size, hwi_item_cells(item) - first);
            HW_TRY(hwi_file_read(store->file, offset + first * size, output->slab, count * size));
            fields += hwi_checksum(output->slab, item->type, first, count);
        }
    }
    HW_TRY(hwi_file_read(store->file, hwi_store_offset(output, store, HWI_RECORDS, frame), output->record,
                         hwi_item_bytes(&output->items[HWI_RECORDS])));
    *intact = output->record->checksum == hwi_record_checksum(output, fields);
    return HW_OK;
}

/* What rank 0 decides and tells the others. */
typedef struct {
    hw_index frames; /* -1 for nothing to resume */
    hw_index path, frame;
} restart_point;

/* Make a frame the restart point and load its state, if it is intact. */
static hw_status adopt(hw_output *output, const hwi_store *store, hwi_path path, hw_index frame, restart_point *point)
{
    bool intact;
    HW_TRY(verify(output, store, frame, &intact));
    if (intact) HW_TRY(hwi_earlier_log_adopt(output, store, frame, &intact));
    if (!intact) return hw_error_set(HW_ERR_IO, "%s is damaged: its checksum is wrong.", store->file.path);
    *point = (restart_point){output->record->frames, path, store->frames > 0 ? frame : -1};
    if (output->desc.state) memcpy(output->desc.state, output->record->state, output->desc.state_bytes);
    return HW_OK;
}

static hw_status adopt_checkpoint(hw_output *output, restart_point *point)
{
    hwi_store checkpoint;
    hw_status status = hwi_store_open(output, output->paths[HWI_CHECKPOINT_PATH], true, &checkpoint);
    if (status == HW_OK) status = adopt(output, &checkpoint, HWI_CHECKPOINT_PATH, 0, point);
    hwi_store_close(&checkpoint);
    if (status != HW_ERR_IO) return status;
    return hw_error_set(status, "%s Remove it to resume from the last frame.", hw_error_message());
}

static hw_status choose_unfinished(hw_output *output, restart_point *point)
{
    const hwi_store *part = &output->earlier;
    hw_index marked;
    HW_TRY(hwi_store_count(output, part, &marked));
    if (hwi_path_exists(output->paths[HWI_CHECKPOINT_PATH])) HW_TRY(adopt_checkpoint(output, point));
    if (marked < point->frames)
        return hw_error_set(HW_ERR_IO, "%s lacks frames that were there when %s was taken. Remove the checkpoint.",
                            part->file.path, output->paths[HWI_CHECKPOINT_PATH]);
    /* Frames since the checkpoint may not have reached the disk before a node failed, whatever their marks say.
     * From the first that is not intact, they are computed again. */
    for (hw_index frame = hwi_max(point->frames, 0); frame < marked; frame++)
        if (adopt(output, part, HWI_PART_PATH, frame, point) != HW_OK) break;
    return HW_OK;
}

/* Starting from the beginning would remove a checkpoint that was copied here without its frames. */
static hw_status check_nothing_saved(const hw_output *output)
{
    if (!hwi_path_exists(output->paths[HWI_CHECKPOINT_PATH])) return HW_OK;
    return hw_error_set(
        HW_ERR_ARGUMENT,
        "cannot resume from %s without %s. Put that beside it, or remove the checkpoint to start again.",
        output->paths[HWI_CHECKPOINT_PATH], output->paths[HWI_PART_PATH]);
}

static hw_status choose(hw_output *output, restart_point *point)
{
    const hwi_path path = hwi_path_exists(output->paths[HWI_PART_PATH]) ? HWI_PART_PATH : HWI_FINISHED_PATH;
    if (!hwi_path_exists(output->paths[path])) return check_nothing_saved(output);
    hwi_store *earlier = &output->earlier;
    HW_TRY(hwi_store_open(output, output->paths[path], false, earlier));
    if (path == HWI_PART_PATH) return choose_unfinished(output, point);
    hw_index marked;
    HW_TRY(hwi_store_count(output, earlier, &marked));
    if (marked < earlier->frames)
        return hw_error_set(HW_ERR_ARGUMENT, "%s is unfinished. Rename it to %s to resume it.", output->paths[path],
                            output->paths[HWI_PART_PATH]);
    return adopt(output, earlier, path, hwi_max(earlier->frames - 1, 0), point);
}

hw_status hw_output_restore(hw_output *output, hw_index *frames)
{
    *frames = -1;
    HW_TRY(hwi_output_require(output, HWI_ADDING, "hw_output_restore"));
    if (!(output->desc.flags & HW_OUTPUT_RESUME)) return HW_OK;
    if (output->has_log) return hw_error_set(HW_ERR_STATE, "hw_output_restore must come before hw_output_add_log.");
    restart_point point = {.frames = -1};
    hwi_store_close(&output->earlier);
    const hw_status status = output->rank == 0 ? choose(output, &point) : HW_OK;
    if (status != HW_OK || point.frames < 0) hwi_store_close(&output->earlier);
    HW_TRY(hw_error_agree(output->comm, status));
    MPI_Bcast(&point, sizeof point, MPI_BYTE, 0, output->comm);
    output->asked_to_restore = true;
    if (point.frames < 0) return HW_OK;

    MPI_Bcast(output->desc.state, (int)output->desc.state_bytes, MPI_BYTE, 0, output->comm);
    for (const hwi_item *item = output->items; item < output->items + output->item_count; item++)
        if (item->kind == HWI_FIELD && point.frame >= 0)
            HW_TRY(hwi_field_read_frame(item->field, output->paths[point.path], item->name, point.frame));
    *frames = output->restored = point.frames;
    output->restored_finished = point.path == HWI_FINISHED_PATH;
    return HW_OK;
}

const char *hw_output_restored_run_file(const hw_output *output)
{
    return output->restored >= 0 ? output->earlier_run_file : NULL;
}

hw_status hw_output_restored_series(hw_output *output, const char *name, hw_index first, hw_index count, double *values)
{
    const hwi_store *earlier = &output->earlier;
    if (output->restored < 0 || !earlier->offsets)
        return hw_error_set(HW_ERR_STATE, "only rank 0 reads restored series, and only before hw_output_begin.");
    const int which = hwi_output_find(output, name);
    if (which < 0 || (which != HWI_TIME && output->items[which].kind != HWI_SERIES))
        return hw_error_set(HW_ERR_ARGUMENT, "no series %s was added to the output.", name ? name : "(null)");
    if (first < 0 || count < 0 || count > output->restored - first)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot read %lld frames from number %lld on: %lld were restored.",
                            (long long)count, (long long)first, (long long)output->restored);
    if (earlier->offsets[which] != 0)
        return hwi_file_read(earlier->file, hwi_store_offset(output, earlier, which, first), values, 8 * count);
    for (hw_index frame = 0; frame < count; frame++) values[frame] = NAN;
    return HW_OK;
}
