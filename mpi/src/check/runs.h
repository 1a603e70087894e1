/* The bytes that typed buffers cover, as runs of addresses. */
#ifndef HWM_CHECK_RUNS_H
#define HWM_CHECK_RUNS_H

#include "object/span.h"

typedef struct hwm_run {
    uintptr_t low, high;
} hwm_run;

/** Start it zeroed, and free `each`. */
typedef struct hwm_runs {
    hwm_run *each;
    size_t count, capacity;
} hwm_runs;

/** Append the runs of a span's first `bytes`, in stream order. A span of millions of pieces adds none, and so goes
 * unchecked. */
void hwm_runs_add(hwm_runs *runs, hwm_span span, int64_t bytes);

/** Order the runs by address and merge those that touch. Returns whether any byte was covered twice. */
bool hwm_runs_normalise(hwm_runs *runs);

/** Both are normalised. */
bool hwm_runs_overlap(const hwm_runs *first, const hwm_runs *second);

/** Of the memory's present content. A change within one 8-byte word always shows. */
uint64_t hwm_runs_checksum(const hwm_runs *runs);
uint64_t hwm_checksum(const void *data, size_t bytes);

#endif
