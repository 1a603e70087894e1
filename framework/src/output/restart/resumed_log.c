/* Reading back the log of a file that is being resumed. */
#include "output/write/layout.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLAB_DOUBLES = HWI_SLAB_BYTES / sizeof(double) };

hsize_t hwi_dataset_last_length(hwi_h5_context *h5, hid_t file, const char *name)
{
    if (!hwi_link_exists(file, name)) return 0;
    hsize_t shape[H5S_MAX_RANK];
    const int mark = h5->count;
    const hid_t dataset = hwi_h5_keep(h5, H5Dopen2(file, name, H5P_DEFAULT));
    const int length = H5Sget_simple_extent_dims(hwi_h5_keep(h5, H5Dget_space(dataset)), shape, NULL);
    hwi_h5_release(h5, mark);
    return length > 0 ? shape[length - 1] : 0;
}

static hw_status refuse(const hwi_store *store, const char *name)
{
    return hw_error_set(HW_ERR_ARGUMENT, "cannot resume %s: its /%s is missing, or has another shape or layout.",
                        store->file.path, name);
}

/* The names follow their pointers, in one allocation. */
static hw_status split_names(hwi_resumed_log *log)
{
    hw_index columns = 0;
    for (const char *letter = log->text; *letter; letter++) columns += *letter == '\n';
    log->names = (char **)malloc(columns * sizeof *log->names + strlen(log->text) + 1);
    log->offsets = calloc(columns + 1, sizeof *log->offsets);
    log->points = calloc(columns + 1, sizeof *log->points);
    if (!log->names || !log->offsets || !log->points) return hwi_out_of_memory("a restart");
    char *rest = memcpy((void *)(log->names + columns), log->text, strlen(log->text) + 1);
    for (hw_index column = 0; column < columns; column++) log->names[column] = strsep(&rest, "\n");
    log->desc = (hw_log){
        .size = sizeof(hw_log), .names = (const char *const *)log->names, .columns = columns, .points = log->points};
    return HW_OK;
}

static hw_index locate_wide_column(hwi_h5_context *h5, hid_t file, const char *name, hsize_t rows,
                                   hw_log_points *points)
{
    char scale_name[PATH_MAX];
    snprintf(scale_name, sizeof scale_name, "%s" HW_POSITION_SUFFIX, name);
    const hsize_t shape[2] = {rows, hwi_dataset_last_length(h5, file, name)};
    if (shape[1] == 0 || hwi_dataset_locate(h5, file, scale_name, H5T_NATIVE_DOUBLE, 1, shape + 1) == 0) return 0;
    const int mark = h5->count;
    const hid_t scale = hwi_h5_keep(h5, H5Dopen2(file, scale_name, H5P_DEFAULT));
    points->count = (hw_index)shape[1];
    points->first = hwi_h5_read_value(h5, scale, 0);
    points->last = hwi_h5_read_value(h5, scale, points->count - 1);
    hwi_h5_release(h5, mark);
    return hwi_dataset_locate(h5, file, name, H5T_NATIVE_DOUBLE, 2, shape);
}

/* `values` are the column's in the first row. */
static hw_status read_column(hw_output *output, const hwi_store *store, hw_index column, double *values)
{
    const hwi_resumed_log *log = &output->resumed_log;
    const hw_index width = hwi_column_width(log->points[column]), all = log->desc.rows * width;
    const double *slab = output->slab;
    for (hw_index done = 0, row = 0, point = 0; done < all; done += SLAB_DOUBLES) {
        const hw_index more = hwi_min(SLAB_DOUBLES, all - done);
        HW_TRY(hwi_file_read(store->file, log->offsets[column] + 8 * done, output->slab, 8 * more));
        for (hw_index at = 0; at < more; at++) {
            values[row * log->width + point] = slab[at];
            if (++point == width) point = 0, row++;
        }
    }
    return HW_OK;
}

static hw_status read_rows(hw_output *output, const hwi_store *store)
{
    hwi_resumed_log *log = &output->resumed_log;
    const hw_index width = log->width, rows = log->desc.rows;
    log->desc.values = log->values = calloc(rows + 1, (width + 1) * sizeof *log->values);
    log->checksums = calloc(rows + 1, sizeof *log->checksums);
    if (!log->values || !log->checksums) return hwi_out_of_memory("a restart");
    for (hw_index column = 0, place = 0; column < log->desc.columns; place += hwi_column_width(log->points[column++]))
        HW_TRY(read_column(output, store, column, log->values + place));
    for (hw_index row = 0; row < rows; row++)
        log->checksums[row + 1] =
            log->checksums[row] + hwi_checksum(log->values + row * width, HW_F64, row * width, width);
    return HW_OK;
}

hw_status hwi_resumed_log_read(hwi_h5_context *h5, hid_t file, hw_output *output, hwi_store *store)
{
    hwi_resumed_log *log = &output->resumed_log;
    if (!store->is_checkpoint) hwi_resumed_log_release(log);
    const hsize_t shape[2] = {hwi_max(store->frames, 1), hwi_dataset_last_length(h5, file, HWI_RESTART_GROUP "/log")};
    if (shape[1] == 0) return HW_OK;
    store->log_words = (hw_index)shape[1];
    store->log_offset = hwi_dataset_locate(h5, file, HWI_RESTART_GROUP "/log", H5T_NATIVE_INT64, 2, shape);
    if (store->log_offset == 0 || 8 * shape[1] < sizeof(hwi_log_record)) return refuse(store, HWI_RESTART_GROUP "/log");
    if (store->is_checkpoint) return HW_OK;

    if (!(log->text = hwi_restart_text(h5, file, "log_columns"))) return hwi_out_of_memory("a restart");
    HW_TRY(split_names(log));
    const hsize_t rows = log->desc.columns > 0 ? hwi_dataset_last_length(h5, file, log->names[0]) : 0;
    log->desc.rows = (hw_index)rows;
    for (hw_index column = 0; column < log->desc.columns; column++) {
        log->offsets[column] = hwi_dataset_locate(h5, file, log->names[column], H5T_NATIVE_DOUBLE, 1, &rows);
        if (log->offsets[column] == 0)
            log->offsets[column] = locate_wide_column(h5, file, log->names[column], rows, &log->points[column]);
        if (log->offsets[column] == 0) return refuse(store, log->names[column]);
        log->width += hwi_column_width(log->points[column]);
    }
    return read_rows(output, store);
}

typedef enum { RECORD_DAMAGED, RECORD_OF_OTHER_ROWS, RECORD_TAKEN } record_match;

static record_match check_record(const hwi_resumed_log *log, const hwi_log_record *record, hw_index words)
{
    if (record->checksum != hwi_log_record_checksum(record, words) || record->state_bytes < 0 ||
        record->state_bytes > 8 * words - (hw_index)sizeof *record)
        return RECORD_DAMAGED;
    const bool fits = record->width == log->width && record->filled >= 0 && record->filled <= log->desc.rows;
    return fits && record->rows_checksum == log->checksums[record->filled] ? RECORD_TAKEN : RECORD_OF_OTHER_ROWS;
}

static hw_status take_record(hwi_resumed_log *log, const hwi_store *store, hw_index frame, record_match *match)
{
    const hw_index bytes = 8 * store->log_words;
    hwi_log_record *record = malloc(bytes);
    if (!record) return hwi_out_of_memory("a restart");
    const hw_status status = hwi_file_read(store->file, store->log_offset + frame * bytes, record, bytes);
    *match = status == HW_OK ? check_record(log, record, store->log_words) : RECORD_DAMAGED;
    if (*match != RECORD_TAKEN) {
        free(record);
        return status;
    }
    free(log->record);
    log->record = record;
    log->desc.filled = record->filled;
    log->desc.state = record->state;
    log->desc.state_bytes = record->state_bytes;
    return HW_OK;
}

hw_status hwi_resumed_log_select(hw_output *output, const hwi_store *store, hw_index frame)
{
    hwi_resumed_log *log = &output->resumed_log;
    const hwi_store *resumed = &output->resumed;
    if (resumed->log_offset == 0) return HW_OK;
    record_match match = RECORD_OF_OTHER_ROWS;
    if (store->log_offset != 0) HW_TRY(take_record(log, store, frame, &match));
    /* A checkpoint that is older than this log has the record that the log gave to all frames before it. */
    const hw_index before = hwi_max(output->record->frames - 1, 0);
    if (store->is_checkpoint && match == RECORD_OF_OTHER_ROWS && before < hwi_max(resumed->frames, 1))
        HW_TRY(take_record(log, resumed, before, &match));
    if (match == RECORD_TAKEN) return HW_OK;
    return hw_error_set(HW_ERR_IO, "%s is damaged: the checksum of its history is wrong.",
                        (match == RECORD_DAMAGED ? store : resumed)->file.path);
}

const hw_log *hw_output_restored_log(const hw_output *output)
{
    return output->restored >= 0 && output->resumed_log.record ? &output->resumed_log.desc : NULL;
}

void hwi_resumed_log_release(hwi_resumed_log *log)
{
    free(log->text);
    free((void *)log->names);
    free(log->offsets);
    free(log->points);
    free(log->values);
    free(log->checksums);
    free(log->record);
    *log = (hwi_resumed_log){0};
}
