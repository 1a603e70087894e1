/* Choosing, as they arrive, which samples of a long stream to keep. A sample is a row: its time, and some values.
 *
 * The stream is cut into buckets. Of each, the last row is kept, and the rows at which a value is least or greatest.
 * Buckets are as short as the rows allowed permit, and exactly that many rows are kept, in order. If only the
 * stream's end in time is known, buckets are spread over the time instead, and fewer rows may be kept. */
#ifndef SOLVERS_PROGRAM_RUN_THINNING_H
#define SOLVERS_PROGRAM_RUN_THINNING_H

#include <halowave/base.h>

typedef void thinning_sink(void *context, const double *row);

/** All of its state is one block of plain data: a copy of thinning_bytes bytes goes on as the original would. */
typedef struct thinning thinning;

/** The open bucket's rows wait in `slots`. With 2 * values + 1 no extreme is lost. With fewer, a bucket's extremes give
 *  way first, and then the rows at which the whole stream has its own. With 0, every row must be kept. */
size_t thinning_bytes(hw_index values, hw_index slots);

/** `memory` is zeroed, and aligned for doubles. */
thinning *thinning_start(void *memory, hw_index values, hw_index slots);

/** Keep `rows` of the next `samples`, the last among them: all, or else more than there are slots.
 *  The samples expected before must all have come. */
void thinning_expect(thinning *self, hw_index samples, hw_index rows);

/** Likewise for any number of samples up to the time `end`: keep the next `unthinned` as they come, and then up to
 *  `rows` more. Those that wait at the end count among them, and are for thinning_list_waiting. */
void thinning_expect_until(thinning *self, double end, hw_index unthinned, hw_index rows);

/** Take `count` samples, and pass on the rows that are settled. NaN is no extreme. */
void thinning_add(thinning *self, const double *samples, hw_index count, thinning_sink *keep, void *context);

/** Pass on all the rows that wait, of which the latest sample is the last, and change nothing. */
void thinning_list_waiting(const thinning *self, thinning_sink *take, void *context);

/** The least and greatest of a value so far; infinities in the wrong order if it has only been NaN. */
void thinning_extremes(const thinning *self, hw_index value, double extremes[2]);

/** Count these among the extremes of a value. */
void thinning_widen(thinning *self, hw_index value, const double extremes[2]);

typedef struct {
    hw_index values, slots;
    hw_index samples_left; /**< -1 if only the `end` is known. */
    hw_index rows_left;
    double end;
    hw_index waiting; /**< Rows in the slots. */
} thinning_counts;
const thinning_counts *thinning_count(const thinning *self);

#endif
