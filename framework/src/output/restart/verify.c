/* Checking a frame of a file that is being resumed against its checksums. */
#include "output/reader/reader.h"
#include "output/write/layout.h"

#include <stdlib.h>
#include <string.h>

static hw_status check_record(hw_output *output, const hwi_store *store, hw_index frame, bool *intact)
{
    uint64_t fields = 0;
    for (int which = 0; which < output->item_count && store->frames > 0; which++)
        if (output->items[which].kind == HWI_FIELD) HW_TRY(hwi_field_sum(output, store, which, frame, &fields));
    HW_TRY(hwi_record_read(output, store, frame));
    const bool in_place = store->is_checkpoint || output->record->frames == hwi_min(frame + 1, store->frames);
    *intact = in_place && output->record->checksum == hwi_record_checksum(output, fields);
    return HW_OK;
}

/* The rows are verified once, with the record of the restart point. */
static hw_status check_log_record(const hwi_store *store, hw_index frame, bool *intact)
{
    const hw_index bytes = 8 * store->log_words;
    hwi_log_record *record = malloc(bytes);
    if (!record) return hwi_out_of_memory("a restart");
    const hw_status status = hwi_file_read(store->file, store->log_offset + frame * bytes, record, bytes);
    *intact = status == HW_OK && record->checksum == hwi_log_record_checksum(record, store->log_words);
    free(record);
    return status;
}

static bool is_state(const hw_reader *reader, const hw_array *array)
{
    return array->in_time && array->dimensions > 1 &&
           !hwi_derived_is_in(((const hwi_reader *)reader)->file, array->name);
}

/* One checksum covers all the fields, so a run that lacks one would take every frame for damaged, and start again. */
static hw_status check_no_other_field(const hw_output *output, const char *path)
{
    hw_reader *reader;
    if (hw_reader_open(path, &reader) != HW_OK) return HW_OK;
    hw_status status = HW_OK;
    for (hw_index which = 0; which < reader->array_count && status == HW_OK; which++) {
        const hw_array *array = reader->arrays[which];
        const int item = hwi_output_find(output, array->name);
        if (is_state(reader, array) && (item < 0 || output->items[item].kind != HWI_FIELD))
            status =
                hw_error_set(HW_ERR_ARGUMENT, "cannot resume %s: it has a field %s, and this run has not added one.",
                             path, array->name);
    }
    hw_reader_close(reader);
    return status;
}

static hw_status verify(hw_output *output, const hwi_store *store, hw_index frame)
{
    bool intact;
    hwi_block_count written = {0};
    HW_TRY(check_record(output, store, frame, &intact));
    if (!intact) HW_TRY(check_no_other_field(output, store->file.path));
    if (intact) HW_TRY(hwi_derived_check(output, store, frame, &intact));
    if (intact && store->log_offset != 0) HW_TRY(check_log_record(store, frame, &intact));
    if (intact && store->series_sums) HW_TRY(hwi_frame_sum_check(output, store, frame, &intact, &written));
    if (intact) return hwi_blocks_check_count(output, written);
    if (store->is_checkpoint || store->frames == 0)
        return hw_error_set(HW_ERR_IO, "%s is damaged: its checksum is wrong.", store->file.path);
    return hw_error_set(HW_ERR_IO, "%s is damaged: the checksum of frame %lld is wrong.", store->file.path,
                        (long long)frame);
}

/* Another rank may fail to read a frame that is sound, so only rank 0's own reading finds one damaged. */
hw_status hwi_frame_verify(hw_output *output, const hwi_store *store, hw_index frame)
{
    hw_status status = verify(output, store, frame);
    if (status == HW_OK || !output->can_delegate) return status;
    output->can_delegate = false;
    status = verify(output, store, frame);
    output->can_delegate = true;
    return status;
}
