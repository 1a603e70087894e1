/* Writing frames and datasets. */
#include "field/field.h"
#include "output/output.h"

#include <math.h>

static hw_status write_field(hw_output *output, const hwi_store *store, int which, hw_index frame, uint64_t *checksum)
{
    const hwi_item *item = &output->items[which];
    uint64_t sum = 0;
    if (output->desc.identity) HW_TRY(hw_field_checksum(item->field, &sum));
    *checksum += sum;
    hw_view view;
    HW_TRY(hwi_field_map_original(item->field, HW_READ, &view));
    const hw_piece piece = {view.owned, view.data, {view.stride[0], view.stride[1], view.stride[2]}};
    const hw_status status = hwi_pieces_write(output, store, which, frame, &piece, 1);
    hw_field_unmap(item->field);
    return status;
}

static hw_status write_derived(hw_output *output, const hwi_store *store, int which, hw_index frame)
{
    uint64_t sum = 0;
    HW_TRY(write_field(output, store, which, frame, &sum));
    return hw_error_agree(output->comm,
                          output->rank == 0 ? hwi_derived_write_sum(output, store, which, frame, sum) : HW_OK);
}

hw_status hwi_records_write(hw_output *output, const hwi_store *store, hw_index row, hw_index frames, uint64_t fields)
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
    HW_TRY(hwi_records_write(output, store, frame, store->is_checkpoint ? output->written : frame + 1, fields));
    HW_TRY(hwi_frame_sum_write(output, store, frame, time, series));
    return hwi_file_write(store->file, hwi_store_offset(output, store, HWI_TIME, frame), &time, sizeof time);
}

hw_status hwi_frame_write(hw_output *output, const hwi_store *store, hw_index frame, double time, const double *series)
{
    HW_TRY(hwi_values_check_alike(output));
    uint64_t fields = 0;
    for (int item = 0; item < output->item_count; item++) {
        const hwi_item_kind kind = output->items[item].kind;
        if (kind == HWI_FIELD) HW_TRY(write_field(output, store, item, frame, &fields));
        if (kind == HWI_DERIVED && !store->is_checkpoint) HW_TRY(write_derived(output, store, item, frame));
    }
    if (!store->is_checkpoint && (output->log_grows || output->datasets_unread))
        HW_TRY(hwi_shared_sync(&output->shared_part));
    output->datasets_unread = false;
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
    HW_TRY(hwi_part_follow(output));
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
    HW_TRY(hwi_part_follow(output));
    HW_TRY(output->desc.identity ? hwi_blocks_write(output, which, pieces, count)
                                 : hwi_pieces_write(output, &output->store, which, 0, pieces, count));
    output->datasets_unread = output->desc.identity;
    if (output->log_grows) HW_TRY(hwi_shared_sync(&output->shared_part));
    for (hw_index piece = 0; piece < count; piece++) /* rank 0's pieces stand for each rank's */
        note_written(output, hw_box_cells(pieces[piece].box) * hw_type_size(output->items[which].type) * output->ranks);
    return HW_OK;
}
