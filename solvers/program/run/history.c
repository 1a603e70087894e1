/* A resumed run with the same probes and as many samples left goes on from the saved thinning, and so keeps the bits of
 * an unbroken one. Any other first thins the earlier rows to their share of the new run.
 *
 * A log's rows cannot be taken back. So a history of unknown length logs its first HISTORY_ROWS samples, and as many
 * again spread over the time that is left then. It chooses among them all when the output is finished.
 *
 * A history with a line of receivers is kept whole: its samples go straight to the log, which grows if it must. Its
 * thinning has no slots, and holds only each probe's extremes. */
#include "program/run/history.h"

#include "program/allocate.h"
#include "program/run/history_columns.h"
#include "program/run/spread.h"
#include "program/run/thinning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every frame saves the thinning's slots. Over all frames they take no more than this, unless they are fewer than 3. */
static const double slot_bytes = 256e6;

/* Times that differ by this share of themselves differ by rounding alone. */
static const double rounding = 1e-14;

enum { FEWEST_SLOTS = 3, MOST_SLOTS = (HISTORY_ROWS - 2) / 2, FRAME_BLOCK = 1024 };

/* The room that a whole history of unknown length starts with. */
enum { FIRST_ROWS = 4096, FIRST_VALUES = 1 << 20 };

/* The log's state: this, and then the thinning. */
typedef struct {
    double time; /* of the latest sample */
    uint64_t keys[];
} saved_history;

struct history {
    hw_output *output;
    int count;
    char **names;     /* the probes' own */
    hw_index *places; /* of each probe's first value in a sample, and then the sample's width */
    bool whole;
    saved_history *saved;
    size_t saved_bytes;
    thinning *thinned;
    bool unsettled; /* its length is unknown */
    double *rows;   /* those that the log starts with, or while it is unsettled all of them */
    hw_index filled;
};

static size_t header_bytes(hw_index probes)
{
    return sizeof(saved_history) + probes * sizeof(uint64_t);
}

static const thinning *thinning_of(const hw_log *log)
{
    return (const thinning *)((const char *)log->state + header_bytes(log->columns - 1));
}

/* For free(): where each column after the time starts in a row, and then the row's width. */
static hw_index *place_columns(const hw_log_points *points, hw_index columns)
{
    hw_index *places = allocate(columns, sizeof *places);
    for (hw_index column = 0, end = 0; column < columns; column++)
        places[column] = end += points[column].count > 0 ? points[column].count : 1;
    return places;
}

/* FNV-1a. */
static uint64_t hash(uint64_t sum, const void *data, size_t bytes)
{
    for (size_t byte = 0; byte < bytes; byte++) sum = (sum ^ ((const unsigned char *)data)[byte]) * 0x100000001b3U;
    return sum;
}

static uint64_t key_of(const history_probe *probe)
{
    const double place[3] = {probe->place[0] + 0.0, probe->place[1] + 0.0, probe->place[2] + 0.0}; /* never -0 */
    const double line[4] = {probe->to[0] + 0.0, probe->to[1] + 0.0, probe->to[2] + 0.0, (double)probe->count};
    uint64_t key = hash(hash(0xcbf29ce484222325U, place, sizeof place), probe->name, strlen(probe->name));
    if (probe->count > 0) key = hash(key, line, sizeof line);
    return probe->quantity ? hash(key, &probe->quantity, sizeof probe->quantity) : key;
}

static hw_index affordable_slots(const history_desc *desc)
{
    const double fit = slot_bytes / ((double)desc->frames * (desc->probe_count + 2) * sizeof(double));
    return (hw_index)fmin(fmin(2 * desc->probe_count + 1, MOST_SLOTS), fmax(FEWEST_SLOTS, fit));
}

static hw_index width_of(const history *self)
{
    return self->places[self->count];
}

static void store_row(void *context, const double *row)
{
    history *self = context;
    memcpy(self->rows + self->filled++ * width_of(self), row, width_of(self) * sizeof *row);
}

/* Of the values after the time in a sample. NaN is no extreme. */
static void find_extremes(const history *self, const double *values, int probe, double extremes[2])
{
    extremes[0] = INFINITY;
    extremes[1] = -INFINITY;
    for (hw_index place = self->places[probe] - 1; place < self->places[probe + 1] - 1; place++) {
        if (values[place] < extremes[0]) extremes[0] = values[place];
        if (values[place] > extremes[1]) extremes[1] = values[place];
    }
}

static void take_samples(history *self, const double *samples, hw_index count, thinning_sink *keep)
{
    if (!self->whole) thinning_add(self->thinned, samples, count, keep, self);
    for (const double *sample = samples; self->whole && count > 0; count--, sample += width_of(self)) {
        for (int probe = 0; probe < self->count; probe++) {
            double extremes[2];
            find_extremes(self, sample + 1, probe, extremes);
            thinning_widen(self->thinned, probe, extremes);
        }
        keep(self, sample);
    }
}

static hw_index smaller(hw_index a, hw_index b)
{
    return a < b ? a : b;
}

/* The rows for the `earlier` samples, and for those to come. */
static hw_index share_rows(const history_desc *desc, hw_index earlier, hw_index slots, hw_index *later_rows)
{
    const hw_index later = desc->samples_left;
    if (later < 0) {
        *later_rows = 2 * (hw_index)HISTORY_ROWS - smaller(earlier, HISTORY_ROWS);
        return earlier;
    }
    const double share = (double)later / fmax(1, (double)(desc->samples_done + later));
    /* Each part gets rows enough for several buckets, however small its share. */
    const double fewest = fmin(4 * (double)slots, MOST_SLOTS + 1);
    const hw_index fair = (hw_index)fmin(fmax(share * HISTORY_ROWS, fewest), HISTORY_ROWS - fewest);
    const hw_index earlier_rows = smaller(earlier, HISTORY_ROWS - smaller(later, slots > 0 ? fair : later));
    *later_rows = smaller(later, HISTORY_ROWS - earlier_rows);
    return earlier_rows;
}

/* The rows that a whole history needs after the `filled` ones, or else a guess. */
static hw_index whole_rows_left(const history *self, const history_desc *desc, hw_index filled)
{
    if (desc->samples_left >= 0) return desc->samples_left;
    if (filled > 0 && desc->time >= desc->end) return 0;
    return filled + 1 + smaller(FIRST_ROWS, FIRST_VALUES / width_of(self));
}

/* Start a thinning that expects the `earlier` samples, and say how many `later_rows` that leaves. */
static hw_status start(history *self, const history_desc *desc, hw_index earlier, hw_index *later_rows)
{
    self->unsettled = !self->whole && desc->samples_left < 0;
    const bool thins = self->unsettled || (!self->whole && earlier + desc->samples_left > HISTORY_ROWS);
    const hw_index slots = thins ? affordable_slots(desc) : 0;
    *later_rows = whole_rows_left(self, desc, earlier);
    const hw_index earlier_rows = self->whole ? earlier : share_rows(desc, earlier, slots, later_rows);
    self->saved_bytes = header_bytes(self->count) + thinning_bytes(self->count, slots);
    self->saved = calloc(1, self->saved_bytes);
    self->rows = calloc(earlier_rows + (self->unsettled ? *later_rows : 1), width_of(self) * sizeof *self->rows);
    if (!self->saved || !self->rows) return hw_error_set(HW_ERR_MEMORY, "out of memory for the probes' history.");
    self->saved->time = desc->time;
    for (int probe = 0; probe < self->count; probe++) self->saved->keys[probe] = key_of(&desc->probes[probe]);
    self->thinned = thinning_start(self->saved->keys + self->count, self->count, slots);
    if (!self->whole) thinning_expect(self->thinned, earlier, earlier_rows);
    return HW_OK;
}

/* Samples from the frames */

/* A line has no series. */
static hw_status read_frames(const history *self, const history_desc *desc, hw_index first, hw_index count,
                             double *samples)
{
    const hw_index width = width_of(self);
    double values[FRAME_BLOCK];
    for (hw_index value = 0; value < count * width; value++) samples[value] = NAN;
    for (int column = 0; column <= self->count; column++) {
        if (column > 0 && desc->probes[column - 1].count > 0) continue;
        char *name = column ? allocate_text("probes/%s", desc->probes[column - 1].name) : allocate_text("time");
        const hw_status status = hw_output_restored_series(desc->output, name, first, count, values);
        free(name);
        HW_TRY(status);
        const hw_index place = column ? self->places[column - 1] : 0;
        for (hw_index frame = 0; frame < count; frame++) samples[frame * width + place] = values[frame];
    }
    return HW_OK;
}

static hw_status start_from_frames(history *self, const history_desc *desc, hw_index *later_rows)
{
    HW_TRY(start(self, desc, desc->frames_restored + (desc->reading != NULL), later_rows));
    double *samples = allocate(smaller(FRAME_BLOCK, desc->frames_restored), width_of(self) * sizeof *samples);
    hw_status status = HW_OK;
    for (hw_index first = 0; first < desc->frames_restored && status == HW_OK; first += FRAME_BLOCK) {
        const hw_index count = smaller(FRAME_BLOCK, desc->frames_restored - first);
        status = read_frames(self, desc, first, count, samples);
        if (status == HW_OK) take_samples(self, samples, count, store_row);
    }
    free(samples);
    if (status == HW_OK && desc->reading) take_samples(self, desc->reading, 1, store_row);
    return status;
}

/* Samples from an earlier history */

typedef struct {
    history *self;
    int *sources;     /* each probe's number in the earlier history, or -1 */
    hw_index *places; /* in the earlier history */
    double until, *sample;
    hw_index count;
} replay;

static void count_row(void *context, const double *row)
{
    replay *job = context;
    job->count += row[0] <= job->until;
}

static void replay_row(void *context, const double *row)
{
    replay *job = context;
    if (row[0] > job->until) return;
    job->sample[0] = row[0];
    const hw_index *places = job->self->places;
    for (int probe = 0; probe < job->self->count; probe++)
        for (hw_index point = 0; point < places[probe + 1] - places[probe]; point++)
            job->sample[places[probe] + point] =
                job->sources[probe] < 0 ? NAN : row[job->places[job->sources[probe]] + point];
    take_samples(job->self, job->sample, 1, store_row);
}

static void list_earlier(const hw_log *log, thinning_sink *take, replay *job)
{
    for (hw_index row = 0; row < log->filled; row++) take(job, log->values + row * job->places[log->columns - 1]);
    thinning_list_waiting(thinning_of(log), take, job);
}

/* The log is ahead of a frame that it was given to. What lies beyond that frame will be computed again. */
static hw_status start_from_log(history *self, const history_desc *desc, const hw_log *log, hw_index *later_rows)
{
    const saved_history *before = log->state;
    replay job = {
        .self = self, .places = place_columns(log->points, log->columns), .until = desc->time * (1 + rounding)};
    list_earlier(log, count_row, &job);
    const hw_status status = start(self, desc, job.count, later_rows);
    if (status != HW_OK) free(job.places);
    HW_TRY(status);
    job.sources = allocate(self->count, sizeof *job.sources);
    job.sample = allocate(width_of(self), sizeof *job.sample);
    for (int probe = 0; probe < self->count; probe++) {
        job.sources[probe] = (int)log->columns - 2;
        while (job.sources[probe] >= 0 && before->keys[job.sources[probe]] != self->saved->keys[probe])
            job.sources[probe]--;
    }
    list_earlier(log, replay_row, &job);
    for (int probe = 0; probe < self->count && before->time <= job.until; probe++) {
        double extremes[2];
        if (job.sources[probe] < 0) continue;
        thinning_extremes(thinning_of(log), job.sources[probe], extremes);
        thinning_widen(self->thinned, probe, extremes);
    }
    free(job.places);
    free(job.sources);
    free(job.sample);
    return HW_OK;
}

static bool goes_on(const history *self, const history_desc *desc, const hw_log *log)
{
    const saved_history *before = log->state;
    const thinning_counts *count = thinning_count(thinning_of(log));
    const bool same_end = count->samples_left < 0  ? desc->samples_left < 0 && count->end == desc->end
                          : desc->samples_left < 0 ? count->samples_left == 0 && before->time >= desc->end
                                                   : count->samples_left == desc->samples_left;
    bool same = count->values == desc->probe_count && (self->whole || same_end) &&
                count->slots <= affordable_slots(desc) && before->time <= desc->time * (1 + rounding);
    for (int probe = 0; same && probe < desc->probe_count; probe++)
        same = before->keys[probe] == key_of(&desc->probes[probe]);
    return same;
}

static hw_status check_earlier(const history_desc *desc, const hw_log *log)
{
    const hw_index probes = log->columns - 1;
    if (log->state_bytes >= header_bytes(probes) + thinning_bytes(probes, 0)) {
        const thinning_counts *count = thinning_count(thinning_of(log));
        const bool reaches = ((const saved_history *)log->state)->time >= desc->time * (1 - rounding);
        if (reaches && log->state_bytes == header_bytes(probes) + thinning_bytes(probes, count->slots)) return HW_OK;
    }
    return hw_error_set(HW_ERR_IO,
                        "the history in the .part file does not reach the checkpoint: one of them is damaged, or from "
                        "another run. Remove the checkpoint to resume from the last frame.");
}

static hw_status go_on(history *self, const history_desc *desc, const hw_log *earlier, hw_log *log)
{
    *log = *earlier;
    log->state = self->saved = memcpy(allocate(1, earlier->state_bytes), earlier->state, earlier->state_bytes);
    self->thinned = (thinning *)thinning_of(log);
    if (self->whole) {
        const bool has_room = desc->samples_left < 0 && log->filled < log->rows;
        if (!has_room) log->rows = log->filled + whole_rows_left(self, desc, log->filled);
        return HW_OK;
    }
    log->rows = log->filled + thinning_count(self->thinned)->rows_left;
    self->unsettled = thinning_count(self->thinned)->samples_left < 0;
    if (!self->unsettled) return HW_OK;
    self->rows = calloc(log->rows, log->columns * sizeof *self->rows);
    if (!self->rows) return hw_error_set(HW_ERR_MEMORY, "out of memory for the probes' history.");
    self->filled = log->filled;
    memcpy(self->rows, log->values, log->filled * log->columns * sizeof *self->rows);
    return HW_OK;
}

static bool has_moved(const history_desc *desc, const hw_log *earlier, int probe)
{
    if (!earlier) return desc->moved && desc->moved[probe];
    for (hw_index column = 1; column < earlier->columns; column++)
        if (((const saved_history *)earlier->state)->keys[column - 1] == key_of(&desc->probes[probe])) return false;
    return true;
}

/* The frames would otherwise hold another place's values under the probe's name. A new probe has none to lose. */
static hw_status forget_moved_probes(const history_desc *desc, const hw_log *earlier)
{
    hw_status status = HW_OK;
    for (int probe = 0; probe < desc->probe_count && desc->frames_restored > 0 && status == HW_OK; probe++) {
        if (desc->probes[probe].count > 0 || !has_moved(desc, earlier, probe)) continue;
        char *name = allocate_text("probes/%s", desc->probes[probe].name);
        status = hw_output_forget_series(desc->output, name);
        free(name);
    }
    return status;
}

/* Leaves in `log` all but the columns. */
static hw_status restore(history *self, const history_desc *desc, hw_log *log)
{
    const hw_log *earlier = hw_output_restored_log(desc->output);
    hw_index later_rows;
    if (earlier && earlier->columns > 0) HW_TRY(check_earlier(desc, earlier));
    HW_TRY(forget_moved_probes(desc, earlier));
    if (earlier && earlier->columns > 0 && goes_on(self, desc, earlier)) return go_on(self, desc, earlier, log);
    if (!earlier)
        HW_TRY(start_from_frames(self, desc, &later_rows));
    else if (earlier->columns > 0)
        HW_TRY(start_from_log(self, desc, earlier, &later_rows));
    else
        HW_TRY(start(self, desc, 0, &later_rows));
    if (self->unsettled) {
        self->filled = spread_rows(self->rows, self->filled, self->count, HISTORY_ROWS);
        thinning_expect_until(self->thinned, desc->end, later_rows - HISTORY_ROWS, HISTORY_ROWS);
    } else if (!self->whole) {
        thinning_expect(self->thinned, desc->samples_left, later_rows);
    }
    *log = (hw_log){.rows = self->filled + later_rows,
                    .values = self->rows,
                    .filled = self->filled,
                    .state = self->saved,
                    .state_bytes = self->saved_bytes};
    return HW_OK;
}

/* The state becomes that of a history of known length at its end, which has the extremes and no slots. */
static void settle(void *context, hw_log *log)
{
    history *self = context;
    thinning_list_waiting(self->thinned, store_row, self);
    log->values = self->rows;
    log->filled = spread_rows(self->rows, self->filled, self->count, HISTORY_ROWS);
    log->state_bytes = header_bytes(self->count) + thinning_bytes(self->count, 0);
    saved_history *saved = memcpy(allocate(1, log->state_bytes), self->saved, header_bytes(self->count));
    thinning *ended = thinning_start(saved->keys + self->count, self->count, 0);
    for (int probe = 0; probe < self->count; probe++) {
        double extremes[2];
        thinning_extremes(self->thinned, probe, extremes);
        thinning_widen(ended, probe, extremes);
    }
    free(self->saved);
    log->state = self->saved = saved;
    self->thinned = ended;
}

hw_status history_create(const history_desc *desc, history **result)
{
    int rank;
    MPI_Comm_rank(desc->comm, &rank);
    history *self = *result = allocate(1, sizeof *self);
    *self = (history){.output = desc->output, .count = rank == 0 ? desc->probe_count : 0};
    self->names = (char **)allocate(self->count, sizeof *self->names);
    hw_log_points *points = allocate(self->count + 1, sizeof *points);
    for (int probe = 0; probe < self->count; probe++) {
        self->names[probe] = allocate_text("%s", desc->probes[probe].name);
        points[1 + probe] = history_line_points(&desc->probes[probe]);
        self->whole |= desc->probes[probe].count > 0;
    }
    self->places = place_columns(points, self->count + 1);
    hw_log log = {0};
    hw_status status = hw_error_agree(desc->comm, self->count > 0 ? restore(self, desc, &log) : HW_OK);
    log.size = sizeof log;
    log.settle = self->unsettled ? settle : NULL;
    log.context = self;
    log.points = points;
    log.grows = self->whole && desc->samples_left < 0;
    log.columns = log.rows > 0 ? self->count + 1 : 0;
    if (status == HW_OK && !desc->leave_output) status = history_add_columns(desc, &log);
    free(points);
    return status;
}

void history_destroy(history *self)
{
    if (!self) return;
    for (int probe = 0; probe < self->count; probe++) free(self->names[probe]);
    free((void *)self->names);
    free(self->places);
    free(self->saved);
    free(self->rows);
    free(self);
}

static void append_row(void *context, const double *row)
{
    history *self = context;
    if (self->unsettled) store_row(self, row);
    hw_output_append(self->output, row);
}

void history_add(history *self, const double *samples, hw_index count)
{
    if (self->count == 0 || count == 0) return;
    take_samples(self, samples, count, append_row);
    self->saved->time = samples[(count - 1) * width_of(self)];
}

void history_report(const history *self, const double *latest, report *result)
{
    report *all = report_object(result, "extremes");
    for (int probe = 0; probe < self->count; probe++) {
        double extremes[2];
        thinning_extremes(self->thinned, probe, extremes);
        if (extremes[0] > extremes[1]) find_extremes(self, latest, probe, extremes);
        report *pair = report_tuple(all, self->names[probe], " to ");
        for (int side = 0; side < 2; side++)
            report_number(pair, NULL, extremes[0] <= extremes[1] ? extremes[side] : NAN);
    }
}
