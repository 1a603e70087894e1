/* An output's life on disk: begin, frames and pieces, finish. */
#include "output/output.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* Make a new PATH.part from the first `kept` frames of `from`, which may be closed. Until the rename, whatever is on
 * disk stays as it was. */
static hw_status replace_part(hw_output *output, const hwi_store *from, hw_index frames, hw_index kept)
{
    HW_TRY(hwi_store_create(output, output->desc.path, frames, false, &output->store));
    if (from->offsets) HW_TRY(hwi_store_copy(output, from, &output->store, kept));
    if (output->phase == HWI_ADDING) HW_TRY(hwi_log_begin(output, kept));
    if (from->offsets) HW_TRY(hwi_file_flush(output->store.file));
    /* A checkpoint counts on the frames and datasets that were there when it was taken. */
    if (!from->offsets || output->restored_finished) unlink(output->paths[HWI_CHECKPOINT_PATH]);
    return hwi_path_rename(output->paths[HWI_DRAFT_PATH], output->paths[HWI_PART_PATH]);
}

static bool earlier_fits(const hw_output *output, hw_index frames)
{
    const hwi_store *earlier = &output->earlier;
    if (!earlier->offsets || !earlier->same_run_file || earlier->frames != frames) return false;
    for (int which = 0; which < output->item_count; which++) {
        const hwi_item *item = &output->items[which];
        if (earlier->offsets[which] == 0 && hwi_store_rows(output, earlier, item) > 0) return false;
        if (output->restored_finished && (item->kind == HWI_DATASET || frames == 0)) return false; /* may be written */
    }
    return true;
}

static hw_status begin_file(hw_output *output, hw_index frames, hw_index kept)
{
    HW_TRY(hwi_log_match_earlier(output));
    if (!earlier_fits(output, frames)) return replace_part(output, &output->earlier, frames, kept);
    output->unchanged = output->restored_finished;
    if (output->unchanged) return HW_OK;
    output->store = output->earlier;
    output->earlier.offsets = NULL;
    HW_TRY(hwi_file_open(output->paths[HWI_PART_PATH], O_RDWR, &output->store.file));
    HW_TRY(hwi_store_clear(output, &output->store, kept));
    return hwi_log_begin(output, kept);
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
    hw_status status = output->rank == 0 ? begin_file(output, frames, kept) : HW_OK;
    hwi_store_close(&output->earlier);
    hwi_earlier_log_release(&output->earlier_log);
    if (status != HW_OK) hwi_store_close(&output->store);
    HW_TRY(hw_error_agree(output->comm, status));
    MPI_Bcast(&output->unchanged, sizeof output->unchanged, MPI_BYTE, 0, output->comm);
    output->frames = frames;
    output->written = kept;
    output->phase = HWI_WRITING;
    return HW_OK;
}

static hw_status write_field(hw_output *output, const hwi_store *store, int which, hw_index frame, uint64_t *checksum)
{
    const hwi_item *item = &output->items[which];
    hw_view view;
    HW_TRY(hw_error_agree(output->comm, hw_field_map(item->field, HW_READ, &view)));
    const hw_piece piece = {view.owned, view.data, {1, view.stride[1], view.stride[2]}};
    const hw_status status = hwi_pieces_write(output, store, which, frame, &piece, 1, checksum);
    hw_field_unmap(item->field);
    return status;
}

static hw_status write_record(hw_output *output, const hwi_store *store, hw_index row, hw_index frames, uint64_t fields)
{
    HW_TRY(hwi_log_flush(output));
    if (!output->desc.identity) return HW_OK;
    HW_TRY(hwi_log_write_record(output, store, row));
    output->record->frames = frames;
    if (output->desc.state) memcpy(output->record->state, output->desc.state, output->desc.state_bytes);
    output->record->checksum = hwi_record_checksum(output, fields);
    return hwi_file_write(store->file, hwi_store_offset(output, store, HWI_RECORDS, row), output->record,
                          hwi_item_bytes(&output->items[HWI_RECORDS]));
}

static hw_status close_frame(hw_output *output, const hwi_store *store, hw_index frame, double time,
                             const double *series, uint64_t fields)
{
    for (int item = 0; series && item < output->item_count; item++)
        if (output->items[item].kind == HWI_SERIES)
            HW_TRY(hwi_file_write(store->file, hwi_store_offset(output, store, item, frame), series++, sizeof *series));
    HW_TRY(write_record(output, store, frame, store->is_checkpoint ? output->written : frame + 1, fields));
    return hwi_file_write(store->file, hwi_store_offset(output, store, HWI_TIME, frame), &time, sizeof time);
}

hw_status hwi_frame_write(hw_output *output, const hwi_store *store, hw_index frame, double time, const double *series)
{
    uint64_t fields = 0;
    for (int item = 0; item < output->item_count; item++)
        if (output->items[item].kind == HWI_FIELD)
            HW_TRY(write_field(output, store, item, frame, output->desc.identity ? &fields : NULL));
    return hw_error_agree(output->comm,
                          output->rank == 0 ? close_frame(output, store, frame, time, series, fields) : HW_OK);
}

hw_status hw_output_write_frame(hw_output *output, double time, const double *series)
{
    HW_TRY(hwi_output_require(output, HWI_WRITING, "hw_output_write_frame"));
    if (output->written == output->frames)
        return hw_error_set(HW_ERR_STATE, "all %lld frames that hw_output_begin reserved are written.",
                            (long long)output->frames);
    if (!isfinite(time)) return hw_error_set(HW_ERR_ARGUMENT, "a frame's time is %g; it must be finite.", time);
    HW_TRY(hwi_frame_write(output, &output->store, output->written, time, series));
    output->written++;
    return HW_OK;
}

static hw_status check_pieces(const hwi_item *item, const hw_piece *pieces, hw_index count)
{
    if (count < 0 || (count > 0 && !pieces))
        return hw_error_set(HW_ERR_ARGUMENT, "the pieces of /%s are NULL or fewer than none.", item->name);
    for (const hw_piece *piece = pieces; count > 0; piece++, count--) {
        if (hw_box_cells(piece->box) == 0) continue;
        if (!piece->data) return hw_error_set(HW_ERR_ARGUMENT, "a piece of /%s has no data.", item->name);
        for (int axis = 0; axis < 3; axis++)
            if (piece->box.lo[axis] < 0 || piece->box.hi[axis] > item->cells[axis])
                return hw_error_set(HW_ERR_ARGUMENT, "a piece spans [%lld, %lld) along %c, where /%s has %lld cells.",
                                    (long long)piece->box.lo[axis], (long long)piece->box.hi[axis], "xyz"[axis],
                                    item -> name, (long long)item -> cells[axis]);
    }
    return HW_OK;
}

hw_status hw_output_write(hw_output *output, const char *name, const hw_piece *pieces, hw_index count)
{
    HW_TRY(hwi_output_require(output, HWI_WRITING, "hw_output_write"));
    const int which = hwi_output_find(output, name);
    if (which < 0 || output->items[which].kind != HWI_DATASET)
        return hw_error_set(HW_ERR_ARGUMENT, "no dataset %s was added to the output.", name ? name : "(null)");
    HW_TRY(hw_error_agree(output->comm, check_pieces(&output->items[which], pieces, count)));
    return hwi_pieces_write(output, &output->store, which, 0, pieces, count, NULL);
}

static hw_status finish_file(hw_output *output)
{
    HW_TRY(hwi_log_flush(output));
    if (output->written < output->frames) {
        output->earlier = output->store; /* destroying the output closes it */
        HW_TRY(replace_part(output, &output->earlier, output->written, output->written));
    }
    if (output->written == 0) HW_TRY(write_record(output, &output->store, 0, 0, 0));
    /* Where a file is about to be lost, its successor must survive a power cut. */
    if (hwi_path_exists(output->desc.path)) HW_TRY(hwi_file_flush(output->store.file));
    HW_TRY(hwi_file_close(&output->store.file));
    HW_TRY(hwi_path_rename(output->paths[HWI_PART_PATH], output->desc.path));
    unlink(output->paths[HWI_CHECKPOINT_PATH]);
    return HW_OK;
}

hw_status hw_output_finish(hw_output *output)
{
    HW_TRY(hwi_output_require(output, HWI_WRITING, "hw_output_finish"));
    output->phase = HWI_FINISHED;
    return hw_error_agree(output->comm, output->rank == 0 && !output->unchanged ? finish_file(output) : HW_OK);
}
