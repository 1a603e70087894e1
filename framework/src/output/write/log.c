/* Writing a log. */
#include "output/format.h"
#include "output/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rows wait for a restart point or for this many, since each column takes a write of its own. Fewer wait if wide
 * columns would add more than PENDING_VALUES. */
enum { PENDING_ROWS = 512, PENDING_VALUES = 1 << 17, SLAB_DOUBLES = HWI_SLAB_BYTES / sizeof(double) };

uint64_t hwi_log_record_checksum(const hwi_log_record *record, hw_index words)
{
    return hwi_checksum((const char *)record + sizeof record->checksum, HW_I64, 0, words - 1);
}

static hw_status check_log(const hw_log *desc)
{
    if (desc->columns < 0 || desc->columns > 1 << 20 || desc->rows < 0 || desc->rows > INT64_C(1) << 36)
        return hw_error_set(HW_ERR_ARGUMENT, "a log has 0 to 2^20 columns and 0 to 2^36 rows.");
    if (desc->columns > 0 && (!desc->names || desc->rows == 0))
        return hw_error_set(HW_ERR_ARGUMENT, "a log's columns need names, and at least 1 row.");
    if (desc->filled < 0 || desc->filled > (desc->values ? desc->rows : 0))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_log.values is NULL, or hw_log.filled is outside 0 to hw_log.rows.");
    if (desc->state_bytes > (desc->state ? 1U << 30 : 0))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_log.state is NULL or longer than 1 GiB.");
    if (desc->grows && desc->settle) return hw_error_set(HW_ERR_ARGUMENT, "a log that grows has no hw_log.settle.");
    return HW_OK;
}

static hw_status describe_column(const hw_log *desc, hw_index column, hwi_item *item)
{
    const hw_log_points points = desc->points ? desc->points[column] : (hw_log_points){0};
    *item = (hwi_item){.kind = HWI_COLUMN, .type = HW_F64, .dimensions = 1, .cells = {desc->rows}};
    if (points.count == 0) return HW_OK;
    if (column == 0 || points.count < 0 || points.count > 1 << 22 || !isfinite(points.last - points.first))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "a wide column has 1 to 2^22 points at finite positions, and is not the log's first.");
    *item = (hwi_item){
        .kind = HWI_COLUMN, .type = HW_F64, .dimensions = 2, .cells = {points.count, desc->rows}, .points = points};
    return HW_OK;
}

bool hwi_log_has_scale(const hw_output *output, const char *name)
{
    const size_t length = strlen(name), suffix = strlen(HW_POSITION_SUFFIX);
    if (length <= suffix || strcmp(name + length - suffix, HW_POSITION_SUFFIX) != 0) return false;
    for (const hwi_item *item = output->items; item < output->items + output->item_count; item++)
        if (item->points.count > 0 && strlen(item->name) == length - suffix &&
            !strncmp(item->name, name, length - suffix))
            return true;
    return false;
}

static hw_status check_scale_names(const hw_output *output)
{
    for (const hwi_item *item = output->items; item < output->items + output->item_count; item++)
        if (hwi_log_has_scale(output, item->name))
            return hw_error_set(
                HW_ERR_ARGUMENT,
                "the name /%s is taken in the output, by the positions of a line's points. Choose another.",
                item->name);
    return HW_OK;
}

static hw_status add_columns(hw_output *output, const hw_log *desc)
{
    size_t bytes = 1;
    for (hw_index column = 0; column < desc->columns; column++) {
        const char *name = desc->names[column];
        if (name && strchr(name, '\n')) return hw_error_set(HW_ERR_ARGUMENT, "a column's name must be one line.");
        hwi_item item;
        HW_TRY(describe_column(desc, column, &item));
        HW_TRY(hwi_output_add_item(output, name, item));
        output->log.width += hwi_column_width(item.points);
        bytes += strlen(output->items[output->item_count - 1].name) + 1;
    }
    char *end = output->log.names = calloc(bytes, 1);
    if (!end) return hwi_out_of_memory("a log");
    for (int which = output->log.records_item + 1; which < output->item_count; which++)
        end = stpcpy(stpcpy(end, output->items[which].name), "\n");
    return check_scale_names(output);
}

static hw_index record_words(const hw_log *desc)
{
    return hwi_round_up((hw_index)(sizeof(hwi_log_record) + desc->state_bytes), 8) / 8;
}

static hw_status add_log(hw_output *output, const hw_log *given)
{
    hwi_log *log = &output->log;
    HW_TRY(hwi_read_descriptor("hw_log", given, &log->desc, sizeof log->desc));
    HW_TRY(check_log(&log->desc));
    const hw_index words = record_words(&log->desc);
    const hwi_item records = {.kind = HWI_LOG_RECORDS, .type = HW_I64, .dimensions = 1, .cells = {words}};
    HW_TRY(hwi_output_append_item(output, HWI_RESTART_GROUP "/log", records));
    HW_TRY(add_columns(output, &log->desc));
    log->record = calloc(words, 8);
    log->pending_room =
        hwi_clamp((PENDING_ROWS * log->desc.columns + PENDING_VALUES) / hwi_max(log->width, 1), 1, PENDING_ROWS);
    log->pending = calloc(log->pending_room * log->width + 1, sizeof *log->pending);
    if (!log->record || !log->pending) return hwi_out_of_memory("a log");
    log->record->width = log->width;
    log->record->filled = log->desc.filled;
    log->record->state_bytes = (int64_t)log->desc.state_bytes;
    return HW_OK;
}

hw_status hw_output_add_log(hw_output *output, const hw_log *log)
{
    HW_TRY(hwi_output_require(output, HWI_ADDING, "hw_output_add_log"));
    if (output->has_log) return hw_error_set(HW_ERR_STATE, "an output has one log at most.");
    output->log.records_item = output->item_count;
    const hw_status status = hw_error_agree(output->comm, output->rank == 0 ? add_log(output, log) : HW_OK);
    output->has_log = status == HW_OK;
    if (output->has_log) return HW_OK;
    while (output->item_count > output->log.records_item) free(output->items[--output->item_count].name);
    hwi_log_release(&output->log);
    return status;
}

static bool same_points(hw_log_points a, hw_log_points b)
{
    return a.count == b.count && a.first == b.first && (a.count < 2 || a.last == b.last);
}

static bool is_resumed(const hw_output *output)
{
    const hw_log *now = &output->log.desc, *before = hw_output_restored_log(output);
    if (!before || strcmp(output->log.names, output->resumed_log.text) != 0) return false;
    if (now->rows != before->rows || now->filled != before->filled || now->state_bytes != before->state_bytes)
        return false;
    for (hw_index column = 0; column < now->columns; column++)
        if (!same_points(output->items[output->log.records_item + 1 + column].points, before->points[column]))
            return false;
    return output->resumed.log_words == output->items[output->log.records_item].cells[0] &&
           (now->filled == 0 || now->values == before->values ||
            memcmp((void *)now->values, (void *)before->values, 8 * now->filled * output->log.width) == 0) &&
           (now->state_bytes == 0 || memcmp(now->state, before->state, now->state_bytes) == 0);
}

hw_status hwi_log_match_resumed(hw_output *output)
{
    hwi_log *log = &output->log;
    hwi_store *resumed = &output->resumed;
    log->continues = false;
    if (!output->has_log || !resumed->offsets) return HW_OK;
    hw_index *offsets = realloc(resumed->offsets, output->item_count * sizeof *offsets);
    if (!offsets) return hwi_out_of_memory("a log");
    resumed->offsets = offsets;
    log->continues = is_resumed(output);
    offsets[log->records_item] = log->continues ? resumed->log_offset : 0;
    for (hw_index column = 0; column < log->desc.columns; column++)
        offsets[log->records_item + 1 + column] = log->continues ? output->resumed_log.offsets[column] : 0;
    return HW_OK;
}

/* `values` are the column's in the first of the `count` rows, or NULL for NaN. */
static hw_status write_column(hw_output *output, int item, const double *values, hw_index first, hw_index count)
{
    const hw_index width = hwi_column_width(output->items[item].points);
    double *slab = output->slab;
    for (hw_index done = 0, row = 0, point = 0; done < count * width; done += SLAB_DOUBLES) {
        const hw_index more = hwi_min(SLAB_DOUBLES, count * width - done);
        for (hw_index at = 0; at < more; at++) {
            slab[at] = values ? values[row * output->log.width + point] : NAN;
            if (++point == width) point = 0, row++;
        }
        HW_TRY(hwi_file_write(output->store.file, output->store.offsets[item] + 8 * (first * width + done), slab,
                              8 * more));
    }
    return HW_OK;
}

/* The first column is filled last and cleared first, so a reader can tell filled rows by it. */
static hw_status write_rows(hw_output *output, const double *rows, hw_index first, hw_index count)
{
    hw_index place = output->log.width;
    for (int item = output->item_count - 1; item > output->log.records_item && count > 0; item--) {
        place -= hwi_column_width(output->items[item].points);
        HW_TRY(write_column(output, item, rows + place, first, count));
    }
    return HW_OK;
}

static void count_rows(hwi_log_record *record, const double *rows, hw_index count)
{
    record->rows_checksum += hwi_checksum(rows, HW_F64, record->filled * record->width, count * record->width);
    record->filled += count;
}

hw_status hwi_log_clear_rest(hw_output *output)
{
    const hwi_log *log = &output->log;
    for (int item = log->records_item + 1; output->has_log && item < output->item_count; item++)
        HW_TRY(write_column(output, item, NULL, log->record->filled, log->desc.rows - log->record->filled));
    return HW_OK;
}

void hwi_log_resize(hw_output *output, hw_index rows)
{
    output->log.desc.rows = rows;
    for (hwi_item *item = output->items + output->log.records_item + 1; item < output->items + output->item_count;
         item++)
        item->cells[item->dimensions - 1] = rows;
}

hw_status hwi_log_begin(hw_output *output, hw_index kept)
{
    if (!output->has_log) return HW_OK;
    hwi_log *log = &output->log;
    const hw_index filled = log->desc.filled;
    log->record->filled = 0;
    log->record->rows_checksum = 0;
    count_rows(log->record, log->desc.values, filled);
    HW_TRY(hwi_log_clear_rest(output));
    if (log->continues) return HW_OK;
    HW_TRY(write_rows(output, log->desc.values, 0, filled));
    /* With no frames, the first record serves a checkpoint that is older than this log. */
    const bool has_restart_points = output->desc.identity && (output->restored >= 0 || output->phase == HWI_FINISHED);
    for (hw_index frame = 0; has_restart_points && frame < hwi_max(kept, 1); frame++)
        HW_TRY(hwi_log_write_record(output, &output->store, frame));
    return HW_OK;
}

hw_status hwi_log_settle(hw_output *output)
{
    hwi_log *log = &output->log;
    hw_log settled = log->desc;
    settled.settle(settled.context, &settled);
    if (settled.columns != log->desc.columns || settled.state_bytes > log->desc.state_bytes)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_log.settle may neither change the columns nor lengthen the state.");
    settled.rows = hwi_max(settled.filled, 1);
    HW_TRY(check_log(&settled));
    memset(log->record->state, 0, log->desc.state_bytes);
    log->record->state_bytes = (int64_t)settled.state_bytes;
    log->desc = settled;
    log->continues = false;
    output->items[log->records_item].cells[0] = record_words(&settled);
    hwi_log_resize(output, settled.rows);
    for (int which = log->records_item; which < output->item_count; which++) output->store.offsets[which] = 0;
    return HW_OK;
}

hw_status hwi_log_flush(hw_output *output)
{
    hwi_log *log = &output->log;
    if (log->status != HW_OK) return hw_error_set(log->status, "%s", log->message ? log->message : "a log failed.");
    if (log->pending_rows == 0) return HW_OK;
    HW_TRY(write_rows(output, log->pending, log->record->filled, log->pending_rows));
    count_rows(log->record, log->pending, log->pending_rows);
    log->pending_rows = 0;
    return HW_OK;
}

static hw_status append(hw_output *output, const double *row)
{
    hwi_log *log = &output->log;
    HW_TRY(hwi_output_require(output, HWI_WRITING, "hw_output_append"));
    if (!output->has_log || !row) return hw_error_set(HW_ERR_ARGUMENT, "hw_output_append needs a log and a row.");
    if (log->record->filled + log->pending_rows == log->desc.rows && log->desc.grows) HW_TRY(hwi_part_grow_log(output));
    if (log->record->filled + log->pending_rows == log->desc.rows)
        return hw_error_set(HW_ERR_STATE, "all %lld rows of the log are filled.", (long long)log->desc.rows);
    memcpy(log->pending + log->pending_rows++ * log->width, row, log->width * sizeof *row);
    return log->pending_rows == log->pending_room ? hwi_log_flush(output) : HW_OK;
}

void hw_output_append(hw_output *output, const double *row)
{
    hwi_log *log = &output->log;
    if (output->rank != 0 || output->unchanged || log->status != HW_OK) return;
    log->status = append(output, row);
    if (log->status != HW_OK) log->message = strdup(hw_error_message());
}

hw_status hwi_log_write_record(hw_output *output, const hwi_store *store, hw_index frame)
{
    if (!output->has_log) return HW_OK;
    const hwi_log *log = &output->log;
    const hw_index words = output->items[log->records_item].cells[0];
    if (log->desc.state) memcpy(log->record->state, log->desc.state, log->desc.state_bytes);
    log->record->checksum = hwi_log_record_checksum(log->record, words);
    return hwi_file_write(store->file, hwi_store_offset(output, store, log->records_item, frame), log->record,
                          8 * words);
}

void hwi_log_release(hwi_log *log)
{
    free(log->names);
    free(log->record);
    free(log->pending);
    free(log->message);
    *log = (hwi_log){0};
}
