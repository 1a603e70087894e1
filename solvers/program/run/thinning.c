/* While a bucket is open, at least as many rows are left to keep as there are slots, so that its extremes always fit.
 * A row that is no longer an extreme stays in its slot until that is needed. So once the rows that wait and the samples
 * to come are just enough to make up the count, all of them are kept. */
#include "program/run/thinning.h"

#include "program/allocate.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { NO_SLOT = -1 };

/* A value's least and greatest in the open bucket, counting the last row kept before it, and their slots. */
typedef struct {
    double bound[2];
    int32_t slot[2];
} bucket_range;

/* After these members come each value's extremes before the open bucket. If there are slots, there follow each value's
 * bucket_range, how many extremes each slot holds, and the slots' rows. */
struct thinning {
    thinning_counts count;
    double spare_rate;  /* Rows for each sample, or unit of time, to come that no bucket may use up. */
    hw_index due;       /* The open bucket is long enough when this many samples are left. */
    double due_time;    /* Or, if their number is unknown, when this much time is. */
    hw_index unthinned; /* Of an unknown number of samples, those that are still to be kept as they come. */
    hw_index cursor;    /* The slot that was filled last. */
    hw_index needed;    /* How many slots hold an extreme. */
    int64_t started;
    double extremes[][2];
};

typedef struct {
    bucket_range *ranges;
    hw_index *uses;
    double *rows;
    hw_index width; /* of a row */
} bucket;

static bucket bucket_of(const thinning *self)
{
    bucket open = {.ranges = (bucket_range *)(self->extremes + self->count.values), .width = self->count.values + 1};
    if (self->count.slots == 0) return open;
    open.uses = (hw_index *)(open.ranges + self->count.values);
    open.rows = (double *)(open.uses + self->count.slots);
    return open;
}

size_t thinning_bytes(hw_index values, hw_index slots)
{
    const size_t open = values * sizeof(bucket_range) + slots * (sizeof(hw_index) + (values + 1) * sizeof(double));
    return sizeof(thinning) + values * sizeof(double[2]) + (slots > 0 ? open : 0);
}

thinning *thinning_start(void *memory, hw_index values, hw_index slots)
{
    thinning *self = memory;
    self->count = (thinning_counts){.values = values, .slots = slots};
    for (hw_index value = 0; value < values; value++) {
        self->extremes[value][0] = INFINITY;
        self->extremes[value][1] = -INFINITY;
        if (slots > 0) bucket_of(self).ranges[value] = (bucket_range){{INFINITY, -INFINITY}, {NO_SLOT, NO_SLOT}};
    }
    return self;
}

const thinning_counts *thinning_count(const thinning *self)
{
    return &self->count;
}

static void widen(double extremes[2], double least, double greatest)
{
    if (least < extremes[0]) extremes[0] = least;
    if (greatest > extremes[1]) extremes[1] = greatest;
}

void thinning_widen(thinning *self, hw_index value, const double extremes[2])
{
    widen(self->extremes[value], extremes[0], extremes[1]);
}

void thinning_extremes(const thinning *self, hw_index value, double extremes[2])
{
    memcpy(extremes, self->extremes[value], sizeof *self->extremes);
    if (self->count.slots == 0) return;
    const double *bound = bucket_of(self).ranges[value].bound;
    widen(extremes, bound[0], bound[1]);
}

/* As if each bucket from here on kept one row. */
static void set_due(thinning *self)
{
    const hw_index samples = self->count.samples_left, rows = self->count.rows_left - self->count.slots;
    self->due = rows > 0 ? samples - (samples + rows - 1) / rows : 0;
}

/* Buckets may run ahead of an even pace by as many rows as there are slots. So a burst of extremes leaves no gap. */
void thinning_expect(thinning *self, hw_index samples, hw_index rows)
{
    self->count.samples_left = samples;
    self->count.rows_left = rows;
    self->spare_rate = samples > 0 ? fmax(0, (double)(rows - 2 * self->count.slots) / (double)samples) : 0;
    set_due(self);
}

void thinning_expect_until(thinning *self, double end, hw_index unthinned, hw_index rows)
{
    self->count.samples_left = -1;
    self->count.rows_left = unthinned + rows;
    self->count.end = end;
    self->unthinned = unthinned;
    self->spare_rate = 0;
    self->due_time = INFINITY;
}

static void open_bucket(thinning *self, const bucket *open, const double *last_row)
{
    for (hw_index value = 0; value < self->count.values; value++) {
        const double last = last_row[1 + value];
        widen(self->extremes[value], last, last);
        if (self->count.slots == 0) continue;
        bucket_range *range = &open->ranges[value];
        widen(self->extremes[value], range->bound[0], range->bound[1]);
        *range = (bucket_range){{INFINITY, -INFINITY}, {NO_SLOT, NO_SLOT}};
        widen(range->bound, last, last);
    }
    for (hw_index slot = 0; slot < self->count.waiting; slot++) open->uses[slot] = 0;
    self->count.waiting = self->needed = 0;
    self->started = true;
    set_due(self);
}

static int compare_times(const void *left, const void *right)
{
    const double a = **(const double *const *)left, b = **(const double *const *)right;
    return (a > b) - (a < b);
}

/* The latest row, those that hold an extreme, and if `all` the others too. Returns their number. */
static hw_index list_rows(const thinning *self, const bucket *open, bool all, thinning_sink *take, void *context)
{
    const double **rows = (const double **)allocate(self->count.waiting, sizeof *rows);
    hw_index count = 0;
    for (hw_index slot = 0; slot < self->count.waiting; slot++)
        if (all || open->uses[slot] > 0 || slot == self->cursor) rows[count++] = open->rows + slot * open->width;
    qsort((void *)rows, count, sizeof *rows, compare_times);
    for (hw_index row = 0; row < count; row++) take(context, rows[row]);
    free((void *)rows);
    return count;
}

void thinning_list_waiting(const thinning *self, thinning_sink *take, void *context)
{
    const bucket open = bucket_of(self);
    list_rows(self, &open, true, take, context);
}

/* For want of slots: give up the row with the fewest extremes of the whole stream, and then of the bucket. */
static hw_index vacate_slot(thinning *self, const bucket *open)
{
    const hw_index values = self->count.values, heavy = 2 * values + 1;
    for (hw_index value = 0; value < values; value++) {
        const bucket_range *range = &open->ranges[value];
        const bool records[2] = {range->bound[0]<self->extremes[value][0], range->bound[1]> self->extremes[value][1]};
        for (int side = 0; side < 2; side++)
            if (range->slot[side] != NO_SLOT && records[side]) open->uses[range->slot[side]] += heavy;
    }
    hw_index lightest = 0;
    for (hw_index slot = 1; slot < self->count.slots; slot++)
        if (open->uses[slot] < open->uses[lightest]) lightest = slot;
    for (hw_index slot = 0; slot < self->count.slots; slot++) open->uses[slot] %= heavy;
    for (bucket_range *range = open->ranges; range < open->ranges + values; range++)
        for (int side = 0; side < 2; side++)
            if (range->slot[side] == lightest) range->slot[side] = NO_SLOT;
    open->uses[lightest] = 0;
    self->needed--;
    return lightest;
}

static inline hw_index find_slot(thinning *self, const bucket *open)
{
    if (self->count.waiting < self->count.slots) return self->count.waiting++;
    if (self->needed == self->count.slots) return vacate_slot(self, open);
    hw_index slot = self->cursor;
    while (open->uses[slot] > 0) slot = slot + 1 < self->count.slots ? slot + 1 : 0;
    return slot;
}

static inline void hold(thinning *self, const bucket *open, const double *sample)
{
    const hw_index slot = self->cursor = find_slot(self, open), values = self->count.values;
    double *row = open->rows + slot * open->width;
    hw_index gained = 0, freed = 0;
    row[0] = sample[0];
    for (hw_index value = 0; value < values; value++) {
        bucket_range *range = &open->ranges[value];
        const double reading = row[1 + value] = sample[1 + value];
        for (int side = 0; side < 2; side++) {
            if (!(side ? reading > range->bound[1] : reading < range->bound[0])) continue;
            if (range->slot[side] != NO_SLOT) freed += --open->uses[range->slot[side]] == 0;
            range->bound[side] = reading;
            range->slot[side] = (int32_t)slot;
            gained++;
        }
    }
    open->uses[slot] = gained;
    self->needed += (gained > 0) - freed;
}

static inline bool may_close(const thinning *self, const bucket *open)
{
    const thinning_counts *count = &self->count;
    if (count->samples_left > self->due && self->needed < count->slots) return false;
    const hw_index rows_after = count->rows_left - self->needed - (open->uses[self->cursor] == 0);
    return rows_after <= count->samples_left &&
           (double)(rows_after - count->slots) >= self->spare_rate * (double)count->samples_left;
}

static void add_counted(thinning *self, const double *samples, hw_index count, thinning_sink *keep, void *context)
{
    const bucket open = bucket_of(self);
    thinning_counts *left = &self->count;
    for (const double *sample = samples; count > 0; count--, sample += open.width) {
        const bool keeps_all = left->samples_left-- == left->rows_left && left->waiting == 0;
        if (keeps_all || !self->started || left->slots == 0) {
            keep(context, sample);
            left->rows_left--;
            open_bucket(self, &open, sample);
            continue;
        }
        hold(self, &open, sample);
        const bool just_enough = left->waiting + left->samples_left == left->rows_left;
        if (!just_enough && !may_close(self, &open)) continue;
        left->rows_left -= list_rows(self, &open, just_enough, keep, context);
        open_bucket(self, &open, sample);
    }
}

/* The same pace as above, with time in the place of samples. The first sample that is thinned sets it. */
static void add_timed(thinning *self, const double *samples, hw_index count, thinning_sink *keep, void *context)
{
    const bucket open = bucket_of(self);
    thinning_counts *left = &self->count;
    for (const double *sample = samples; count > 0; count--, sample += open.width) {
        const double time_left = left->end > sample[0] ? left->end - sample[0] : 0;
        if (self->unthinned > 0) {
            keep(context, sample);
            self->unthinned--;
            left->rows_left--;
        } else {
            if (self->spare_rate == 0 && time_left > 0)
                self->spare_rate = fmax(0, (double)(left->rows_left - 2 * left->slots) / time_left);
            hold(self, &open, sample);
            if (time_left > self->due_time && self->needed < left->slots) continue;
            const hw_index rows_after = left->rows_left - self->needed - (open.uses[self->cursor] == 0);
            if ((double)(rows_after - left->slots) < self->spare_rate * time_left) continue;
            left->rows_left -= list_rows(self, &open, false, keep, context);
        }
        open_bucket(self, &open, sample);
        self->due_time = time_left - time_left / fmax(1, (double)(left->rows_left - left->slots));
    }
}

void thinning_add(thinning *self, const double *samples, hw_index count, thinning_sink *keep, void *context)
{
    (self->count.samples_left < 0 ? add_timed : add_counted)(self, samples, count, keep, context);
}
