/* Finding the raw data in a file that an earlier run wrote. */
#include "output/layout.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

char *hwi_restart_text(hwi_scope *scope, hid_t file, const char *name)
{
    const hid_t attribute = hwi_scope_keep(scope, H5Aopen_by_name(file, "restart", name, H5P_DEFAULT, H5P_DEFAULT));
    const hid_t type = hwi_scope_keep(scope, H5Aget_type(attribute));
    char *text = scope->failed ? NULL : calloc(H5Aget_storage_size(attribute) + 1, 1);
    if (text) H5Aread(attribute, type, text);
    return text;
}

static int read_version(hwi_scope *scope, hid_t file)
{
    const hid_t attribute = hwi_scope_keep(scope, H5Aopen(file, "format_version", H5P_DEFAULT));
    int version = 0;
    if (H5Sget_simple_extent_npoints(hwi_scope_keep(scope, H5Aget_space(attribute))) == 1)
        H5Aread(attribute, H5T_NATIVE_INT, &version);
    return version;
}

static hw_index count_frames(hwi_scope *scope, hid_t file)
{
    if (!hwi_link_exists(file, "time")) return 0;
    const hid_t time = hwi_scope_keep(scope, H5Dopen2(file, "time", H5P_DEFAULT));
    return H5Sget_simple_extent_npoints(hwi_scope_keep(scope, H5Dget_space(time)));
}

hw_index hwi_dataset_locate(hwi_scope *scope, hid_t file, const char *name, hid_t type, int length,
                            const hsize_t *shape)
{
    if (!hwi_link_exists(file, name)) return 0;
    hsize_t found[H5S_MAX_RANK];
    const int mark = scope->count;
    const hid_t dataset = hwi_scope_keep(scope, H5Dopen2(file, name, H5P_DEFAULT));
    const bool fits = H5Sget_simple_extent_dims(hwi_scope_keep(scope, H5Dget_space(dataset)), found, NULL) == length &&
                      memcmp(shape, found, length * sizeof *found) == 0 &&
                      H5Tequal(hwi_scope_keep(scope, H5Dget_type(dataset)), type) > 0;
    const haddr_t offset = fits ? H5Dget_offset(dataset) : HADDR_UNDEF;
    hwi_scope_release(scope, mark);
    return offset == HADDR_UNDEF ? 0 : (hw_index)offset;
}

static hw_status sum_series(hwi_scope *scope, hid_t file, hw_output *output, hwi_store *store)
{
    const hsize_t frames = store->frames;
    char *names = hwi_restart_text(scope, file, "series"), *rest = names;
    store->series_sums = calloc(frames + 1, sizeof *store->series_sums);
    hw_status status = names && store->series_sums ? HW_OK : hwi_out_of_memory("a restart");
    while (status == HW_OK && rest && *rest) {
        const char *name = strsep(&rest, "\n");
        const hw_index offset = hwi_dataset_locate(scope, file, name, H5T_NATIVE_DOUBLE, 1, &frames);
        status = offset == 0 ? hw_error_set(HW_ERR_IO, "%s is damaged: its /%s is missing.", store->file.path, name)
                             : hwi_series_sum(output, store->file, name, offset, store->frames, store->series_sums);
    }
    free(names);
    return status;
}

hw_status hwi_refuse_foreign_checkpoint(const hw_output *output)
{
    return hw_error_set(HW_ERR_IO, "%s is from another run than %s.", output->paths[HWI_CHECKPOINT_PATH],
                        output->earlier.file.path);
}

static hw_status survey(hwi_scope *scope, hw_output *output, hwi_store *store)
{
    const char *path = store->file.path;
    const hid_t file = hwi_scope_open_file(scope, path);
    if (!scope->failed && H5Lexists(file, "restart", H5P_DEFAULT) == 0)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot resume %s: it has no restart points. Replace it with --force.",
                            path);
    const int version = read_version(scope, file);
    if (version > 1)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "%s has format version %d; halowave %s resumes version 1. Use a newer one.", path, version,
                            hw_version());
    char *identity = hwi_restart_text(scope, file, "identity"), *run_file = hwi_restart_text(scope, file, "run_file");
    const hw_status status = identity && run_file ? hwi_identity_compare(output->desc.identity, identity, path)
                                                  : hwi_out_of_memory("a restart");
    store->same_run_file = run_file && strcmp(run_file, output->desc.run_file) == 0;
    free(identity);
    free(output->earlier_run_file);
    output->earlier_run_file = run_file;
    /* The frames were opened first, and did fit this run. */
    if (status == HW_ERR_ARGUMENT && store->is_checkpoint) return hwi_refuse_foreign_checkpoint(output);
    HW_TRY(status);

    store->frames = count_frames(scope, file);
    HW_TRY(hwi_records_locate(scope, file, output, store));
    for (int which = 0; which < output->item_count; which++) {
        const hwi_item *item = &output->items[which];
        if (hwi_store_rows(output, store, item) == 0) continue;
        hsize_t shape[4];
        const int length = hwi_item_shape(output, store, item, shape);
        if (which != HWI_RECORDS)
            store->offsets[which] = hwi_dataset_locate(scope, file, item->name, hwi_item_type(item), length, shape);
        /* A series may be new, and is then NaN in the earlier frames. Release 0.1.0 wrote none of the checksums. */
        const bool old = hwi_item_is_checksum(item) && H5Aexists_by_name(file, "restart", "series", H5P_DEFAULT) == 0;
        if (store->offsets[which] == 0 && item->kind != HWI_SERIES && !old)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "cannot resume %s: its /%s is missing, or has another shape or layout.", path,
                                item->name);
    }
    if (store->offsets[HWI_FRAME_SUMS] != 0) HW_TRY(sum_series(scope, file, output, store));
    return hwi_earlier_log_survey(scope, file, output, store);
}

hw_status hwi_store_open(hw_output *output, const char *path, bool is_checkpoint, hwi_store *store)
{
    *store = (hwi_store){.is_checkpoint = is_checkpoint};
    HW_TRY(hwi_file_open(path, O_RDONLY, &store->file));
    store->offsets = calloc(output->item_count, sizeof *store->offsets);
    if (!store->offsets) return hwi_out_of_memory("a restart");
    hwi_scope scope;
    hwi_scope_enter(&scope);
    const hw_status status = survey(&scope, output, store);
    hwi_scope_leave(&scope);
    return scope.failed ? hw_error_set(HW_ERR_IO, "%s is damaged: %s.", path, scope.reason) : status;
}

static double frame_time(hwi_scope *scope, hid_t file, hsize_t frame)
{
    double value = NAN;
    const hid_t time = hwi_scope_keep(scope, H5Dopen2(file, "time", H5P_DEFAULT));
    const hid_t space = hwi_scope_keep(scope, H5Dget_space(time));
    H5Sselect_elements(space, H5S_SELECT_SET, 1, (hsize_t[H5S_MAX_RANK]){frame});
    H5Dread(time, H5T_NATIVE_DOUBLE, hwi_scope_keep(scope, H5Screate(H5S_SCALAR)), space, H5P_DEFAULT, &value);
    return value;
}

/* The datasets of a resumable output without frames may be what a checkpoint in another place counts on. */
static bool holds_progress(hwi_scope *scope, hid_t file)
{
    const hw_index frames = count_frames(scope, file);
    if (frames > 1 && !isnan(frame_time(scope, file, 1))) return true;
    if (!hwi_link_exists(file, "restart")) return false;
    if (frames == 0) return true;
    const double first = frame_time(scope, file, 0);
    return !isnan(first) && !hwi_is_starting_state(first, frames);
}

bool hwi_part_has_progress(const char *path)
{
    if (!hwi_path_exists(path)) return false;
    hwi_scope scope;
    hwi_scope_enter(&scope);
    const hid_t file = hwi_scope_open_file(&scope, path);
    const bool progress = read_version(&scope, file) != HWI_FORMAT_VERSION || holds_progress(&scope, file);
    hwi_scope_leave(&scope);
    return scope.failed || progress;
}
