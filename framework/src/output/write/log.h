/* An output's log, all of it on rank 0.
 *
 * A row is written once and never moved, so a kill cannot tear one that a restart point counts on. Each restart point
 * has a record in /restart/log, which says how many rows were filled then, and holds the log's state. */
#ifndef HWI_OUTPUT_LOG_H
#define HWI_OUTPUT_LOG_H

#include "core/core.h"

#include <halowave/output.h>

struct hwi_store;

typedef struct {
    uint64_t checksum; /* Of the rest of the record. */
    int64_t width, filled;
    uint64_t rows_checksum;
    int64_t state_bytes;
    unsigned char state[];
} hwi_log_record;

/* The log that is being written. Its items are the last: the records, and then the columns. */
typedef struct {
    hw_log desc;    /* Its `names` and `points` are the caller's, and are not used after hw_output_add_log. */
    char *names;    /* One on each line. */
    hw_index width; /* The values in a row. */
    int records_item;
    bool continues;         /* The resumed file holds the same log. */
    hwi_log_record *record; /* Counts the rows that have been written. */
    double *pending;        /* Rows that have not. */
    hw_index pending_rows, pending_room;
    hw_status status; /* Of hw_output_append, with its message. */
    char *message;
} hwi_log;

/* The log of the file that is being resumed. */
typedef struct {
    hw_log desc; /* At the restart point, if there is a `record`. */
    char *text, **names;
    hw_index *offsets, width;
    hw_log_points *points;
    double *values;
    uint64_t *checksums; /* Of the first 0, 1, 2 ... rows. */
    hwi_log_record *record;
} hwi_resumed_log;

static inline hw_index hwi_column_width(hw_log_points points)
{
    return hwi_max(points.count, 1);
}

static inline double hwi_column_position(hw_log_points points, hw_index point)
{
    if (point > 0 && point == points.count - 1) return points.last;
    return point ? points.first + (points.last - points.first) * (double)point / (double)(points.count - 1)
                 : points.first;
}

/* log.c. All but the first do nothing where there is no log. */

uint64_t hwi_log_record_checksum(const hwi_log_record *record, hw_index words);

/* Give the log's items their offsets in the resumed file if it holds this log, and otherwise none. */
hw_status hwi_log_match_resumed(hw_output *output);

/* Bring the log into output->store, which has `kept` frames. */
hw_status hwi_log_begin(hw_output *output, hw_index kept);

/* Make NaN of the rows of output->store that are not filled. */
hw_status hwi_log_clear_rest(hw_output *output);

/* Whether /`name` is the dimension scale of a wide column. */
bool hwi_log_has_scale(const hw_output *output, const char *name);

/* Give the columns another length, which no file has yet: output->store must be copied. */
void hwi_log_resize(hw_output *output, hw_index rows);

/* Give the log its final rows, which are then in no file: output->store must be copied. */
hw_status hwi_log_settle(hw_output *output);

/* Write the pending rows. Fails if an append has. */
hw_status hwi_log_flush(hw_output *output);

hw_status hwi_log_write_record(hw_output *output, const struct hwi_store *store, hw_index frame);
void hwi_log_release(hwi_log *log);

/* restart/resumed_log.c */

/* Take the log at a restart point of `store`, whose output->record has been read. Fails with HW_ERR_IO, changing
 * nothing, if the log is damaged up to there. */
hw_status hwi_resumed_log_select(hw_output *output, const struct hwi_store *store, hw_index frame);
void hwi_resumed_log_release(hwi_resumed_log *log);

#endif
