/* Checkpoints, and choosing the point to restart from. A checkpoint is itself an output, of one frame. */
#include "output/hdf5/context.h"
#include "output/output.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static hw_status commit_checkpoint(hw_output *output, hwi_store *checkpoint)
{
    HW_TRY(hwi_file_flush(output->store.file));
    HW_TRY(hwi_file_flush(checkpoint->file));
    HW_TRY(hwi_file_close(&checkpoint->file));
    HW_TRY(hwi_path_rename(output->paths[HW_FILE_TEMPORARY], output->paths[HW_FILE_CHECKPOINT]));
    return hwi_path_flush_directory(output->paths[HW_FILE_CHECKPOINT]);
}

static hw_status write_checkpoint(hw_output *output, hwi_store *checkpoint)
{
    const bool leads = output->rank == 0;
    HW_TRY(hwi_part_follow(output));
    HW_TRY(hwi_shared_sync(&output->shared_part));
    HW_TRY(hw_error_agree(output->comm, leads ? hwi_store_create(output, HWI_FOR_CHECKPOINT, 1, checkpoint) : HW_OK));
    if (hwi_output_has(output, HWI_FIELD)) HW_TRY(hwi_temporary_share(output, HW_FILE_CHECKPOINT, &checkpoint->file));
    HW_TRY(hwi_frame_write(output, checkpoint, 0, 0, NULL));
    HW_TRY(hwi_shared_close(&output->shared_temporary));
    return hw_error_agree(output->comm, leads ? commit_checkpoint(output, checkpoint) : HW_OK);
}

hw_status hw_output_checkpoint(hw_output *output)
{
    HW_TRY(hwi_output_require(output, HWI_WRITING, "hw_output_checkpoint"));
    if (!output->desc.identity) return hw_error_set(HW_ERR_STATE, "a checkpoint needs hw_output_desc.identity.");
    if (output->unchanged) return HW_OK;
    hwi_store checkpoint = {.file.descriptor = -1, .is_checkpoint = true};
    const hw_status status = write_checkpoint(output, &checkpoint);
    hwi_shared_release(&output->shared_temporary);
    hwi_store_close(&checkpoint);
    if (status != HW_OK && output->rank == 0) unlink(output->paths[HW_FILE_TEMPORARY]);
    return status;
}

/* What rank 0 decides and tells the others. */
typedef struct {
    hw_index frames; /* -1 for nothing to resume */
    hw_index path, frame;
} restart_point;

/* Make a frame the restart point and load its values, if it is intact. */
static hw_status load_restart_point(hw_output *output, const hwi_store *store, hw_index frame, restart_point *point)
{
    HW_TRY(hwi_frame_verify(output, store, frame));
    HW_TRY(hwi_resumed_log_select(output, store, frame));
    *point = (restart_point){output->record->frames, store->path, store->frames > 0 ? frame : -1};
    hwi_record_unpack(output, output->record);
    return HW_OK;
}

static hw_status verify_frames(hw_output *output, hw_index count)
{
    for (hw_index frame = 0; frame < count; frame++) HW_TRY(hwi_frame_verify(output, &output->resumed, frame));
    return HW_OK;
}

/* Verify the checkpoint and the frames before it, and that they belong together. */
static hw_status verify_checkpoint(hw_output *output, const hwi_store *checkpoint, hw_index finished)
{
    HW_TRY(hwi_frame_verify(output, checkpoint, 0));
    const hw_index frames = output->record->frames;
    if (finished < frames)
        return hw_error_set(HW_ERR_IO, "%s lacks frames that were there when the checkpoint was taken.",
                            output->resumed.file.path);
    HW_TRY(verify_frames(output, frames));
    bool follows = true;
    if (frames > 0) HW_TRY(hwi_checkpoint_follows_record(output, checkpoint, &follows));
    return follows ? HW_OK : hwi_refuse_foreign_checkpoint(output);
}

/* A checkpoint may be days ahead of a damaged frame, so the user decides whether to drop it or fetch a good copy. */
static hw_status load_checkpoint(hw_output *output, hw_index finished, restart_point *point)
{
    const char *path = output->paths[HW_FILE_CHECKPOINT];
    hwi_store checkpoint;
    hw_status status = hwi_store_open(output, HW_FILE_CHECKPOINT, &checkpoint);
    if (status == HW_OK) status = verify_checkpoint(output, &checkpoint, finished);
    if (status == HW_OK) status = load_restart_point(output, &checkpoint, 0, point);
    hwi_store_close(&checkpoint);
    if (status != HW_ERR_IO) return status;
    return hw_error_set(status, "%s Remove %s to resume from the last intact frame, or from the start.",
                        hw_error_message(), path);
}

static hw_status choose_unfinished(hw_output *output, hw_index finished, restart_point *point)
{
    if (hwi_path_exists(output->paths[HW_FILE_CHECKPOINT])) HW_TRY(load_checkpoint(output, finished, point));
    /* Frames since the checkpoint may not have reached the disk before a node failed, even if their times did.
     * From the first that is not intact, they are computed again. */
    hw_status status = HW_OK;
    for (hw_index frame = hwi_max(point->frames, 0); frame < finished && status == HW_OK; frame++)
        status = load_restart_point(output, &output->resumed, frame, point);
    return status == HW_ERR_IO ? HW_OK : status;
}

static hw_status choose_finished(hw_output *output, hw_index finished, restart_point *point)
{
    const hwi_store *resumed = &output->resumed;
    const char *part = output->paths[HW_FILE_PART];
    if (finished < resumed->frames)
        return hw_error_set(HW_ERR_ARGUMENT, "%s is unfinished. Rename it to %s to resume it.", resumed->file.path,
                            part);
    const hw_index last = hwi_max(resumed->frames - 1, 0);
    hw_status status = verify_frames(output, last);
    if (status == HW_OK) status = load_restart_point(output, resumed, last, point);
    if (status != HW_ERR_IO) return status;
    return hw_error_set(status, "%s Rename it to %s to resume from the last intact frame, or from the start.",
                        hw_error_message(), part);
}

/* A run that is killed just as it finishes leaves its checkpoint beside the output. That is behind the output, and
 * older unless they were copied. The checkpoint of an extension is neither. */
static bool checkpoint_is_stale(hw_output *output)
{
    const hwi_store *finished = &output->resumed;
    char *finished_run_file = output->resumed_run_file;
    output->resumed_run_file = NULL;
    hwi_store checkpoint;
    bool stale = hwi_store_open(output, HW_FILE_CHECKPOINT, &checkpoint) == HW_OK &&
                 hwi_frame_verify(output, &checkpoint, 0) == HW_OK && output->record->frames <= finished->frames;
    if (stale && strcmp(output->resumed_run_file, finished_run_file) != 0)
        stale =
            output->record->frames < hwi_max(finished->frames, 1) && hwi_file_is_older(checkpoint.file, finished->file);
    hwi_store_close(&checkpoint);
    free(output->resumed_run_file);
    output->resumed_run_file = finished_run_file;
    return stale;
}

/* Going on without PATH.part would remove a checkpoint that was copied here without its frames. */
static hw_status check_lone_checkpoint(hw_output *output)
{
    if (!hwi_path_exists(output->paths[HW_FILE_CHECKPOINT])) return HW_OK;
    if (output->resumed.offsets && checkpoint_is_stale(output)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "cannot resume from %s without %s. Put that beside it, or remove the checkpoint to do without.",
                        output->paths[HW_FILE_CHECKPOINT], output->paths[HW_FILE_PART]);
}

static hw_status open_resumed(hw_output *output, hw_output_file path, hw_index *finished)
{
    hw_status status = hwi_store_open(output, path, &output->resumed);
    if (status == HW_OK) status = hwi_store_count(output, &output->resumed, finished);
    if (status == HW_OK) status = hwi_blocks_restore(output);
    if (status != HW_ERR_IO) return status;
    return hw_error_set(status, "%s Put a good copy in its place, or start again with %s instead of %s.",
                        hw_error_message(), output->desc.replace_option, output->desc.resume_option);
}

static hw_status keep_defaults(hw_output *output)
{
    free(output->defaults);
    output->defaults = calloc(hwi_item_bytes(&output->items[HWI_RECORDS]), 1);
    if (!output->defaults) return hwi_out_of_memory("a restart");
    hwi_record_pack(output, output->defaults);
    return HW_OK;
}

static hw_status choose(hw_output *output, restart_point *point)
{
    HW_TRY(keep_defaults(output));
    const hw_output_file path = hwi_path_exists(output->paths[HW_FILE_PART]) ? HW_FILE_PART : HW_FILE_FINISHED;
    if (!hwi_path_exists(output->paths[path])) return check_lone_checkpoint(output);
    hw_index finished = 0;
    HW_TRY(open_resumed(output, path, &finished));
    if (path == HW_FILE_PART) return choose_unfinished(output, finished, point);
    HW_TRY(check_lone_checkpoint(output));
    return choose_finished(output, finished, point);
}

hw_status hw_output_restore(hw_output *output, hw_index *frames)
{
    *frames = -1;
    HW_TRY(hwi_output_require(output, HWI_ADDING, "hw_output_restore"));
    if (!(output->desc.flags & HW_OUTPUT_RESUME)) return HW_OK;
    if (output->has_log) return hw_error_set(HW_ERR_STATE, "hw_output_restore must come before hw_output_add_log.");
    HW_TRY(hw_error_agree(output->comm, hwi_h5_check_usable()));
    restart_point point = {.frames = -1};
    hwi_store_close(&output->resumed);
    hwi_delegation_begin(output);
    const hw_status status = output->rank == 0 ? choose(output, &point) : HW_OK;
    if (status != HW_OK || point.frames < 0) {
        hwi_store_close(&output->resumed);
        hwi_blocks_forget(output);
    }
    HW_TRY(hwi_delegation_end(output, status));
    MPI_Bcast(&point, sizeof point, MPI_BYTE, 0, output->comm);
    output->asked_to_restore = true;
    if (point.frames < 0) return HW_OK;

    hwi_values_broadcast(output);
    for (const hwi_item *item = output->items; item < output->items + output->item_count; item++)
        if (item->kind == HWI_FIELD && point.frame >= 0)
            HW_TRY(hwi_field_read_frame(item->field, output->paths[point.path], item->name, point.frame));
    *frames = output->restored = point.frames;
    output->restored_finished = point.path == HW_FILE_FINISHED;
    return HW_OK;
}
