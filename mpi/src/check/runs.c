#include "check/runs.h"

#include <stdlib.h>

enum { MAX_RUNS = 1 << 21, BYTES_PER_VISIT = 1 << 20 };

static void append(char *address, int64_t bytes, void *context)
{
    hwm_runs *runs = context;
    if (runs->count && runs->each[runs->count - 1].high == (uintptr_t)address) {
        runs->each[runs->count - 1].high += bytes;
        return;
    }
    if (runs->count == runs->capacity) {
        runs->capacity = 2 * runs->capacity + 1;
        runs->each = hwm_reallocate(runs->each, runs->capacity, sizeof *runs->each);
    }
    runs->each[runs->count++] = (hwm_run){(uintptr_t)address, (uintptr_t)address + bytes};
}

void hwm_runs_add(hwm_runs *runs, hwm_span span, int64_t bytes)
{
    if (bytes == 0) return;
    if (hwm_span_is_contiguous(span)) {
        append(hwm_span_start(span), bytes, runs);
        return;
    }
    size_t before = runs->count;
    for (int64_t done = 0; done < bytes && runs->count <= MAX_RUNS; done += BYTES_PER_VISIT)
        hwm_span_visit(span, done, bytes - done < BYTES_PER_VISIT ? bytes - done : BYTES_PER_VISIT, append, runs);
    if (runs->count > MAX_RUNS) runs->count = before;
}

static int by_address(const void *first, const void *second)
{
    const hwm_run *a = first, *b = second;
    return (a->low > b->low) - (a->low < b->low);
}

bool hwm_runs_normalise(hwm_runs *runs)
{
    size_t ordered = 1, last = 0;
    while (ordered < runs->count && runs->each[ordered - 1].high < runs->each[ordered].low) ordered++;
    if (ordered >= runs->count) return false;
    qsort(runs->each, runs->count, sizeof *runs->each, by_address);
    bool twice = false;
    for (size_t i = 1; i < runs->count; i++) {
        hwm_run next = runs->each[i], *kept = &runs->each[last];
        twice |= next.low < kept->high;
        if (next.low > kept->high)
            runs->each[++last] = next;
        else if (next.high > kept->high)
            kept->high = next.high;
    }
    runs->count = last + 1;
    return twice;
}

static size_t first_ending_after(const hwm_runs *runs, uintptr_t address)
{
    size_t first = 0;
    for (size_t end = runs->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (runs->each[middle].high > address)
            end = middle;
        else
            first = middle + 1;
    }
    return first;
}

bool hwm_runs_overlap(const hwm_runs *first, const hwm_runs *second)
{
    if (first->count == 0 || second->count == 0) return false;
    size_t i = first_ending_after(first, second->each->low), j = first_ending_after(second, first->each->low);
    while (i < first->count && j < second->count) {
        if (first->each[i].high <= second->each[j].low)
            i++;
        else if (second->each[j].high <= first->each[i].low)
            j++;
        else
            return true;
    }
    return false;
}

/* One-to-one in either argument. */
static uint64_t mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * 0x9e3779b97f4a7c15;
    return sum << 29 | sum >> 35;
}

/* Four lanes keep the multiplier busy. */
uint64_t hwm_checksum(const void *data, size_t bytes)
{
    const char *next = data;
    uint64_t lanes[4] = {1, 2, 3, 4}, word;
    for (; bytes >= sizeof lanes; bytes -= sizeof lanes)
        for (int lane = 0; lane < 4; lane++, next += sizeof word) {
            memcpy(&word, next, sizeof word);
            lanes[lane] = mix(lanes[lane], word);
        }
    uint64_t sum = mix(mix(mix(mix(0, lanes[0]), lanes[1]), lanes[2]), lanes[3]);
    for (; bytes >= sizeof word; bytes -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        sum = mix(sum, word);
    }
    for (word = 0; bytes > 0; bytes--) word = word << 8 | (unsigned char)*next++;
    return mix(sum, word);
}

uint64_t hwm_runs_checksum(const hwm_runs *runs)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < runs->count; i++)
        sum = mix(sum, hwm_checksum((const void *)runs->each[i].low, runs->each[i].high - runs->each[i].low));
    return sum;
}
