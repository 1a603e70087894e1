/* Opening a file that is to be resumed, and finding where its datasets lie. */
#include "output/write/layout.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

char *hwi_restart_text(hwi_h5_context *h5, hid_t file, const char *name)
{
    const hid_t attribute = hwi_h5_keep(h5, H5Aopen_by_name(file, HWI_RESTART_GROUP, name, H5P_DEFAULT, H5P_DEFAULT));
    const hid_t type = hwi_h5_keep(h5, H5Aget_type(attribute));
    char *text = h5->failed ? NULL : calloc(H5Aget_storage_size(attribute) + 1, 1);
    if (text) H5Aread(attribute, type, text);
    return text;
}

static hw_index count_frames(hwi_h5_context *h5, hid_t file)
{
    if (!hwi_link_exists(file, HWI_TIME_NAME)) return 0;
    const hid_t time = hwi_h5_keep(h5, H5Dopen2(file, HWI_TIME_NAME, H5P_DEFAULT));
    return H5Sget_simple_extent_npoints(hwi_h5_keep(h5, H5Dget_space(time)));
}

hw_index hwi_dataset_locate(hwi_h5_context *h5, hid_t file, const char *name, hid_t type, int length,
                            const hsize_t *shape)
{
    if (!hwi_link_exists(file, name)) return 0;
    hsize_t found[H5S_MAX_RANK];
    const int mark = h5->count;
    const hid_t dataset = hwi_h5_keep(h5, H5Dopen2(file, name, H5P_DEFAULT));
    const bool fits = H5Sget_simple_extent_dims(hwi_h5_keep(h5, H5Dget_space(dataset)), found, NULL) == length &&
                      memcmp(shape, found, length * sizeof *found) == 0 &&
                      H5Tequal(hwi_h5_keep(h5, H5Dget_type(dataset)), type) > 0;
    const haddr_t offset = fits ? H5Dget_offset(dataset) : HADDR_UNDEF;
    hwi_h5_release(h5, mark);
    return offset == HADDR_UNDEF ? 0 : (hw_index)offset;
}

static hw_status sum_series(hwi_h5_context *h5, hid_t file, hw_output *output, hwi_store *store)
{
    const hsize_t frames = store->frames;
    char *names = hwi_restart_text(h5, file, "series"), *rest = names;
    store->series_sums = calloc(frames + 1, sizeof *store->series_sums);
    hw_status status = names && store->series_sums ? HW_OK : hwi_out_of_memory("a restart");
    while (status == HW_OK && rest && *rest) {
        const char *name = strsep(&rest, "\n");
        const hw_index offset = hwi_dataset_locate(h5, file, name, H5T_NATIVE_DOUBLE, 1, &frames);
        status = offset == 0 ? hw_error_set(HW_ERR_IO, "%s is damaged: its /%s is missing.", store->file.path, name)
                             : hwi_series_sum(output, store->file, name, offset, store->frames, store->series_sums);
    }
    free(names);
    return status;
}

hw_status hwi_refuse_foreign_checkpoint(const hw_output *output)
{
    return hw_error_set(HW_ERR_IO, "%s is from another run than %s.", output->paths[HW_FILE_CHECKPOINT],
                        output->resumed.file.path);
}

static hw_status locate_items(hwi_h5_context *h5, hw_output *output, hwi_store *store)
{
    const char *path = store->file.path;
    const hid_t file = hwi_h5_open_file(h5, path);
    if (!h5->failed && H5Lexists(file, HWI_RESTART_GROUP, H5P_DEFAULT) == 0)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot resume %s: it has no restart points. Replace it with %s.", path,
                            output->desc.replace_option);
    if (!h5->failed) HW_TRY(hwi_format_check_version(file, path));
    char *identity = hwi_restart_text(h5, file, "identity"), *run_file = hwi_restart_text(h5, file, "run_file");
    const hw_status status =
        identity && run_file ? hwi_identity_compare(&output->desc, identity, path) : hwi_out_of_memory("a restart");
    store->same_run_file = run_file && strcmp(run_file, output->desc.run_file) == 0;
    free(identity);
    free(output->resumed_run_file);
    output->resumed_run_file = run_file;
    /* The frames were opened first, and did fit this run. */
    if (status == HW_ERR_ARGUMENT && store->is_checkpoint) return hwi_refuse_foreign_checkpoint(output);
    HW_TRY(status);

    store->frames = count_frames(h5, file);
    HW_TRY(hwi_records_locate(h5, file, output, store));
    for (int which = 0; which < output->item_count; which++) {
        const hwi_item *item = &output->items[which];
        if (hwi_store_rows(output, store, item) == 0) continue;
        hsize_t shape[4];
        const int length = hwi_item_shape(output, store, item, shape);
        if (which != HWI_RECORDS)
            store->offsets[which] = hwi_dataset_locate(h5, file, item->name, hwi_item_type(item), length, shape);
        /* What is new is NaN in the earlier frames. Release 0.1.0 wrote none of the checksums. */
        const bool may_be_new = item->kind == HWI_SERIES || item->kind == HWI_DERIVED || item->kind == HWI_DERIVED_SUMS;
        const bool old =
            hwi_item_is_checksum(item) && H5Aexists_by_name(file, HWI_RESTART_GROUP, "series", H5P_DEFAULT) == 0;
        if (store->offsets[which] == 0 && !may_be_new && !old)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "cannot resume %s: its /%s is missing, or has another type, shape or layout.", path,
                                item->name);
    }
    HW_TRY(hwi_derived_match(file, output, store));
    if (store->offsets[HWI_FRAME_SUMS] != 0) HW_TRY(sum_series(h5, file, output, store));
    return hwi_resumed_log_read(h5, file, output, store);
}

hw_status hwi_store_open(hw_output *output, hw_output_file which, hwi_store *store)
{
    const char *path = output->paths[which];
    *store = (hwi_store){.path = which, .is_checkpoint = which == HW_FILE_CHECKPOINT};
    HW_TRY(hwi_file_open(path, O_RDONLY, &store->file));
    store->offsets = calloc(output->item_count, sizeof *store->offsets);
    if (!store->offsets) return hwi_out_of_memory("a restart");
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const hw_status status = locate_items(&h5, output, store);
    hwi_h5_leave(&h5);
    return h5.failed ? hw_error_set(HW_ERR_IO, "%s is damaged: %s.", path, h5.reason) : status;
}

static double frame_time(hwi_h5_context *h5, hid_t file, hw_index frame)
{
    return hwi_h5_read_value(h5, hwi_h5_keep(h5, H5Dopen2(file, HWI_TIME_NAME, H5P_DEFAULT)), frame);
}

/* The datasets of a resumable output without frames may be needed by a checkpoint that was moved elsewhere. */
static bool holds_progress(hwi_h5_context *h5, hid_t file)
{
    const hw_index frames = count_frames(h5, file);
    if (frames > 1 && !isnan(frame_time(h5, file, 1))) return true;
    if (!hwi_link_exists(file, HWI_RESTART_GROUP)) return false;
    if (frames == 0) return true;
    const double first = frame_time(h5, file, 0);
    return !isnan(first) && !hwi_is_starting_state(first, frames);
}

bool hwi_part_has_progress(const char *path)
{
    if (!hwi_path_exists(path)) return false;
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const hid_t file = hwi_h5_open_file(&h5, path);
    const bool progress = hwi_format_version(file) != HWI_FORMAT_VERSION || holds_progress(&h5, file);
    hwi_h5_leave(&h5);
    return h5.failed || progress;
}
