#include "io/coverage.h"

#include <stdlib.h>

enum { WORD_BITS = 64 };

/* At least one bit behind the window stays clear, and ends the last run. */
static int64_t word_count(const hwm_coverage *coverage)
{
    return (coverage->window.high - coverage->window.low) / WORD_BITS + 1;
}

void hwm_coverage_reset(hwm_coverage *coverage, hwm_file_range window)
{
    coverage->window = window;
    if (coverage->capacity < word_count(coverage)) {
        coverage->capacity = word_count(coverage);
        coverage->words = hwm_reallocate(coverage->words, coverage->capacity, sizeof *coverage->words);
    }
    memset(coverage->words, 0, word_count(coverage) * sizeof *coverage->words);
}

void hwm_coverage_free(hwm_coverage *coverage)
{
    free(coverage->words);
}

static void add_run(char *address, int64_t bytes, void *context)
{
    hwm_coverage *coverage = context;
    uint64_t low = (intptr_t)address - coverage->window.low, high = low + bytes;
    uint64_t *first = &coverage->words[low / WORD_BITS], *last = &coverage->words[high / WORD_BITS];
    uint64_t head = UINT64_MAX << low % WORD_BITS, tail = ~(UINT64_MAX << high % WORD_BITS);
    if (first == last) {
        *first |= head & tail;
        return;
    }
    *first |= head;
    while (++first < last) *first = UINT64_MAX;
    *last |= tail;
}

void hwm_coverage_add(hwm_coverage *coverage, hwm_span piece)
{
    hwm_span_visit(piece, 0, hwm_span_bytes(piece), add_run, coverage);
}

/* The first offset from `from` on whose byte is `covered`, or is not; else the window's end. */
static int64_t find(const hwm_coverage *coverage, int64_t from, bool covered)
{
    uint64_t flip = covered ? 0 : UINT64_MAX;
    int64_t bit = from - coverage->window.low, index = bit / WORD_BITS, count = word_count(coverage);
    uint64_t word = (coverage->words[index] ^ flip) & UINT64_MAX << bit % WORD_BITS;
    while (!word && ++index < count) word = coverage->words[index] ^ flip;
    return word ? coverage->window.low + index * WORD_BITS + __builtin_ctzll(word) : coverage->window.high;
}

bool hwm_coverage_next(const hwm_coverage *coverage, hwm_file_range *run)
{
    run->low = find(coverage, run->high, true);
    run->high = find(coverage, run->low, false);
    return run->low < run->high;
}
