/* Beginning an output, writing its frames and datasets, and finishing it. */
#include "field/field.h"
#include "output/output.h"

#include <fcntl.h>
#include <math.h>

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
    if (status == HW_OK) return hwi_store_close(&output->resumed);
    hwi_store_close(&output->store);
    output->store = output->resumed;
    output->resumed = (hwi_store){.file.descriptor = -1};
    hwi_log_resize(output, rows);
    return status;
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
    hw_status status = output->rank == 0 ? begin_file(output, frames, kept) : HW_OK;
    hwi_store_close(&output->resumed);
    hwi_resumed_log_release(&output->resumed_log);
    if (status != HW_OK) hwi_store_close(&output->store);
    HW_TRY(hw_error_agree(output->comm, status));
    MPI_Bcast(&output->unchanged, sizeof output->unchanged, MPI_BYTE, 0, output->comm);
    output->frames = frames;
    output->written = kept;
    output->has_progress = output->restored >= 0;
    output->phase = HWI_WRITING;
    return HW_OK;
}

static hw_status write_field(hw_output *output, const hwi_store *store, int which, hw_index frame, uint64_t *checksum)
{
    const hwi_item *item = &output->items[which];
    hw_view view;
    HW_TRY(hw_error_agree(output->comm, hwi_field_map_original(item->field, HW_READ, &view)));
    const hw_piece piece = {view.owned, view.data, {view.stride[0], view.stride[1], view.stride[2]}};
    const hw_status status = hwi_pieces_write(output, store, which, frame, &piece, 1, checksum);
    hw_field_unmap(item->field);
    return status;
}

static hw_status write_derived(hw_output *output, const hwi_store *store, int which, hw_index frame)
{
    uint64_t sum = 0;
    HW_TRY(write_field(output, store, which, frame, output->desc.identity ? &sum : NULL));
    return hw_error_agree(output->comm,
                          output->rank == 0 ? hwi_derived_write_sum(output, store, which, frame, sum) : HW_OK);
}

static hw_status write_record(hw_output *output, const hwi_store *store, hw_index row, hw_index frames, uint64_t fields)
{
    HW_TRY(hwi_log_flush(output));
    if (!output->desc.identity) return HW_OK;
    HW_TRY(hwi_log_write_record(output, store, row));
    output->record->frames = frames;
    hwi_record_pack(output, output->record);
    output->record->checksum = hwi_record_checksum(output, fields);
    return hwi_record_write(output, store, row);
}

static hw_status close_frame(hw_output *output, const hwi_store *store, hw_index frame, double time,
                             const double *series, uint64_t fields)
{
    const double *value = series;
    for (int item = 0; series && item < output->item_count; item++)
        if (output->items[item].kind == HWI_SERIES)
            HW_TRY(hwi_file_write(store->file, hwi_store_offset(output, store, item, frame), value++, sizeof *value));
    HW_TRY(hwi_blocks_save(output, store->is_checkpoint));
    HW_TRY(write_record(output, store, frame, store->is_checkpoint ? output->written : frame + 1, fields));
    HW_TRY(hwi_frame_sum_write(output, store, frame, time, series));
    return hwi_file_write(store->file, hwi_store_offset(output, store, HWI_TIME, frame), &time, sizeof time);
}

hw_status hwi_frame_write(hw_output *output, const hwi_store *store, hw_index frame, double time, const double *series)
{
    HW_TRY(hwi_values_check_alike(output));
    uint64_t fields = 0;
    for (int item = 0; item < output->item_count; item++) {
        const hwi_item_kind kind = output->items[item].kind;
        if (kind == HWI_FIELD) HW_TRY(write_field(output, store, item, frame, output->desc.identity ? &fields : NULL));
        if (kind == HWI_DERIVED && !store->is_checkpoint) HW_TRY(write_derived(output, store, item, frame));
    }
    return hw_error_agree(output->comm,
                          output->rank == 0 ? close_frame(output, store, frame, time, series, fields) : HW_OK);
}

/* Start a flush after every few megabytes, so that writing overlaps the computation. */
static void note_written(hw_output *output, hw_index bytes)
{
    enum { WRITE_BEHIND_BYTES = 8 << 20 };
    output->unflushed_bytes += bytes;
    if (output->rank != 0 || output->unflushed_bytes < WRITE_BEHIND_BYTES) return;
    hwi_file_start_flush(output->store.file);
    output->unflushed_bytes = 0;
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
    output->has_progress |=
        output->written > 1 || (output->desc.identity && !hwi_is_starting_state(time, output->frames));
    for (const hwi_item *item = output->items; item < output->items + output->item_count; item++)
        if (hwi_item_is_field(item)) note_written(output, hwi_item_bytes(item));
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
    HW_TRY(output->desc.identity ? hwi_blocks_write(output, which, pieces, count)
                                 : hwi_pieces_write(output, &output->store, which, 0, pieces, count, NULL));
    for (hw_index piece = 0; piece < count; piece++) /* rank 0's pieces stand for each rank's */
        note_written(output, hw_box_cells(pieces[piece].box) * hw_type_size(output->items[which].type) * output->ranks);
    return HW_OK;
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
        HW_TRY(write_record(output, &output->store, 0, 0, 0));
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
    return hw_error_agree(output->comm, output->rank == 0 && !output->unchanged ? finish_file(output) : HW_OK);
}
