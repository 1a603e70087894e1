/* The life of PATH.part: beginning it, replacing it by a copy, and finishing it. */
#include "output/output.h"

#include <fcntl.h>

/* A checkpoint depends on the frames and datasets that were there when it was taken, so it is removed first. */
static hw_status drop_checkpoint(const hw_output *output)
{
    const char *path = output->paths[HW_FILE_CHECKPOINT];
    if (!hwi_path_exists(path)) return HW_OK;
    HW_TRY(hwi_path_remove(path));
    return hwi_path_flush_directory(path);
}

/* Make a new PATH.part from the first `kept` frames of output->resumed, which may be closed. Until the rename,
 * whatever is on disk stays as it was. */
static hw_status replace_part(hw_output *output, hwi_store_use use, hw_index frames, hw_index kept)
{
    const hwi_store *from = &output->resumed;
    const bool beginning = output->phase == HWI_ADDING;
    HW_TRY(hwi_store_create(output, use, frames, &output->store));
    if (from->offsets) HW_TRY(hwi_store_copy(output, from, &output->store, kept));
    if (from->offsets) HW_TRY(hwi_blocks_take_over(output));
    const bool new_log = beginning || output->log.desc.settle;
    HW_TRY(new_log ? hwi_log_begin(output, kept) : hwi_log_clear_rest(output));
    if (from->offsets) HW_TRY(hwi_file_flush(output->store.file));
    if (beginning && (!from->offsets || output->restored_finished)) HW_TRY(drop_checkpoint(output));
    output->store.path = HW_FILE_PART;
    return hwi_path_rename(output->paths[HW_FILE_TEMPORARY], output->paths[HW_FILE_PART]);
}

/* The log gains at least a quarter of what the frames take, so that all copies together cost a few times the last. */
static hw_index grown_rows(const hw_output *output)
{
    hw_index frame_bytes = 0;
    for (const hwi_item *item = output->items; item < output->items + output->item_count; item++)
        if (hwi_item_is_field(item)) frame_bytes += hwi_item_bytes(item);
    const hw_index rows = output->log.desc.rows;
    return rows + hwi_max(rows, frame_bytes * output->written / 4 / (8 * hwi_max(output->log.width, 1)));
}

hw_status hwi_part_grow_log(hw_output *output)
{
    HW_TRY(hwi_log_flush(output));
    HW_TRY(hwi_blocks_save(output, true));
    const hw_index rows = output->log.desc.rows;
    hwi_log_resize(output, grown_rows(output));
    output->resumed = output->store;
    const hw_status status = replace_part(output, HWI_FOR_WORK, output->frames, output->written);
    output->part_replaced |= status == HW_OK;
    if (status == HW_OK) return hwi_store_close(&output->resumed);
    hwi_store_close(&output->store);
    output->store = output->resumed;
    output->resumed = (hwi_store){.file.descriptor = -1};
    hwi_log_resize(output, rows);
    return status;
}

/* An output of series alone needs no folder that all ranks see. */
static hw_status share_part(hw_output *output)
{
    if (output->unchanged || !(hwi_output_has(output, HWI_FIELD) || hwi_output_has(output, HWI_DERIVED) ||
                               hwi_output_has(output, HWI_DATASET)))
        return HW_OK;
    output->shared_part.name = output->desc.path;
    return hwi_shared_open(&output->shared_part, output->paths[HW_FILE_PART], &output->store.file);
}

hw_status hwi_part_follow(hw_output *output)
{
    if (!output->log_grows) return HW_OK;
    MPI_Bcast(&output->part_replaced, 1, MPI_C_BOOL, 0, output->comm);
    if (!output->part_replaced) return HW_OK;
    hwi_shared_release(&output->shared_part);
    HW_TRY(share_part(output));
    output->part_replaced = false;
    return HW_OK;
}

static bool resumed_fits(const hw_output *output, hw_index frames)
{
    const hwi_store *resumed = &output->resumed;
    if (!resumed->offsets || !resumed->same_run_file || resumed->other_derived || resumed->frames != frames)
        return false;
    for (int which = 0; which < output->item_count; which++) {
        const hwi_item *item = &output->items[which];
        if (output->restored_finished && hwi_item_is_checksum(item)) continue;
        if (resumed->offsets[which] == 0 && hwi_store_rows(output, resumed, item) > 0) return false;
        if (output->restored_finished && (item->kind == HWI_DATASET || frames == 0)) return false; /* may be written */
    }
    return true;
}

static hw_status reopen_part(hw_output *output, hwi_store_use use, hw_index kept)
{
    output->store = output->resumed;
    output->resumed = (hwi_store){.file = output->resumed.file};
    HW_TRY(hwi_file_open(output->paths[HW_FILE_PART], O_RDWR, &output->store.file));
    if (use == HWI_FOR_WORK) HW_TRY(hwi_space_check_checkpoints(output));
    HW_TRY(hwi_store_clear(output, &output->store, kept));
    HW_TRY(hwi_blocks_clear_unwritten(output));
    return hwi_log_begin(output, kept);
}

static hw_status begin_file(hw_output *output, hw_index frames, hw_index kept)
{
    const hwi_store_use use = kept == frames && frames > 0 ? HWI_FOR_RESULT : HWI_FOR_WORK;
    HW_TRY(hwi_log_match_resumed(output));
    bool in_place = resumed_fits(output, frames);
    output->unchanged = in_place && output->restored_finished;
    if (output->unchanged) return drop_checkpoint(output);
    /* Go on in a copy if the file has a link, which may be another run's, or other records, or damaged metadata. */
    in_place = in_place && !output->resumed.other_records && hwi_file_has_one_name(output->resumed.file);
    if (in_place) HW_TRY(hwi_metadata_sum_check(output, &output->resumed, &in_place));
    return in_place ? reopen_part(output, use, kept) : replace_part(output, use, frames, kept);
}

hw_status hw_output_begin(hw_output *output, hw_index frames)
{
    HW_TRY(hwi_output_require(output, HWI_ADDING, "hw_output_begin"));
    if ((output->desc.flags & HW_OUTPUT_RESUME) && !output->asked_to_restore)
        return hw_error_set(HW_ERR_STATE, "with HW_OUTPUT_RESUME, hw_output_restore must succeed before beginning.");
    const hw_index kept = hwi_max(output->restored, 0);
    if (frames < kept)
        return hw_error_set(HW_ERR_ARGUMENT, "%s cannot have %lld frames: it has %lld already.", output->desc.path,
                            (long long)frames, (long long)kept);
    hwi_delegation_begin(output);
    hw_status status = output->rank == 0 ? begin_file(output, frames, kept) : HW_OK;
    hwi_store_close(&output->resumed);
    hwi_resumed_log_release(&output->resumed_log);
    if (status != HW_OK) hwi_store_close(&output->store);
    HW_TRY(hwi_delegation_end(output, status));
    bool flags[] = {output->unchanged, output->log.desc.grows};
    MPI_Bcast(flags, 2, MPI_C_BOOL, 0, output->comm);
    output->unchanged = flags[0];
    output->log_grows = flags[1];
    output->frames = frames;
    output->written = kept;
    output->has_progress = output->restored >= 0;
    output->phase = HWI_WRITING;
    return share_part(output);
}

/* The data reaches the disk before the name does, and the name before the checkpoint goes. */
static hw_status finish_file(hw_output *output)
{
    HW_TRY(hwi_log_flush(output));
    HW_TRY(hwi_blocks_save(output, true));
    const hwi_log *log = &output->log;
    const bool trims = log->desc.grows && hwi_max(log->record->filled, 1) < log->desc.rows;
    if (trims) hwi_log_resize(output, hwi_max(log->record->filled, 1));
    if (log->desc.settle) HW_TRY(hwi_log_settle(output));
    if (output->written < output->frames || log->desc.settle || trims) {
        output->resumed = output->store; /* destroying the output closes it */
        HW_TRY(replace_part(output, HWI_FOR_RESULT, output->written, output->written));
    }
    if (output->written == 0) {
        HW_TRY(hwi_records_write(output, &output->store, 0, 0, 0));
        HW_TRY(hwi_frame_sum_write(output, &output->store, 0, 0, NULL));
    }
    HW_TRY(hwi_file_flush(output->store.file));
    HW_TRY(hwi_file_close(&output->store.file));
    HW_TRY(hwi_path_rename(output->paths[HW_FILE_PART], output->desc.path));
    HW_TRY(hwi_path_flush_directory(output->desc.path));
    return drop_checkpoint(output);
}

hw_status hw_output_finish(hw_output *output)
{
    HW_TRY(hwi_output_require(output, HWI_WRITING, "hw_output_finish"));
    output->phase = HWI_FINISHED;
    if (output->unchanged) return HW_OK;
    HW_TRY(hwi_part_follow(output));
    HW_TRY(hwi_shared_close(&output->shared_part));
    hwi_delegation_begin(output);
    return hwi_delegation_end(output, output->rank == 0 ? finish_file(output) : HW_OK);
}
