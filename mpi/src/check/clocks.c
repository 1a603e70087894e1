#include "check/clocks.h"

#include "boot/boot.h"
#include "check/node_state.h"
#include "check/runs.h"

enum { TIMES_IN_TABLE = 1 << 19, FEWEST_SLOTS = 4096 }; /* for each strand in use */

static size_t ranks, slots;
static _Atomic uint64_t *table; /* [strand][slot][rank], so that unused strands cost no memory */
static uint64_t *clocks;        /* [this rank's strand][strand][rank] */

static uint64_t *clock_of(int strand)
{
    return clocks + (size_t)strand * HWM_STRANDS * ranks;
}

static size_t index_of(int strand)
{
    return strand * ranks + hwm_this_job.node_rank;
}

static _Atomic uint64_t *times_in(hwm_order_key key, int strand)
{
    return table + (strand * slots + key % slots) * ranks;
}

void hwm_clocks_start(void)
{
    ranks = hwm_this_job.node_size;
    slots = TIMES_IN_TABLE / ranks > FEWEST_SLOTS ? TIMES_IN_TABLE / ranks : FEWEST_SLOTS;
    table = hwm_node_region(&hwm_node_checks->clocks, HWM_STRANDS * slots * ranks * sizeof *table);
    clocks = hwm_allocate(ranks * HWM_STRANDS * HWM_STRANDS, sizeof *clocks);
    for (int strand = 0; strand < HWM_STRANDS; strand++) clock_of(strand)[index_of(strand)] = 1;
}

hwm_order_key hwm_order_key_of(hwm_key_kind kind, uint64_t object, uint64_t index)
{
    uint64_t facts[] = {kind, object};
    return (hwm_checksum(facts, sizeof facts) >> 1) + index + 1;
}

int hwm_strand_count(void)
{
    return 1 + hwm_node_checks->extra_strands;
}

hwm_stamp hwm_clock_now(int strand)
{
    return (hwm_stamp){index_of(strand), clock_of(strand)[index_of(strand)]};
}

bool hwm_clock_knows(int strand, hwm_stamp stamp)
{
    return stamp.time && clock_of(strand)[stamp.strand] >= stamp.time;
}

static void raise_to(_Atomic uint64_t *time, uint64_t least)
{
    for (uint64_t seen = *time; seen < least && !atomic_compare_exchange_weak(time, &seen, least);) continue;
}

void hwm_clock_release(int strand, hwm_order_key key)
{
    uint64_t *clock = clock_of(strand);
    for (int each = 0, count = hwm_strand_count(); each < count; each++) {
        _Atomic uint64_t *times = times_in(key, each);
        for (size_t rank = 0; rank < ranks; rank++) raise_to(&times[rank], clock[each * ranks + rank]);
    }
    clock[index_of(strand)]++;
}

void hwm_clock_acquire(int strand, hwm_order_key key)
{
    uint64_t *known = clock_of(strand);
    for (int each = 0, count = hwm_strand_count(); each < count; each++) {
        const _Atomic uint64_t *times = times_in(key, each);
        for (size_t rank = 0; rank < ranks; rank++, known++) {
            uint64_t time = times[rank];
            if (time > *known) *known = time;
        }
    }
}

void hwm_clock_forward(hwm_order_key from, hwm_order_key to)
{
    for (int each = 0, count = hwm_strand_count(); each < count; each++)
        for (size_t rank = 0; rank < ranks; rank++) raise_to(times_in(to, each) + rank, times_in(from, each)[rank]);
}

/* A strand comes into use by learning from strand 0. */
void hwm_clock_learn(int strand, int from)
{
    _Atomic int *extra = &hwm_node_checks->extra_strands;
    for (int seen = *extra; seen < strand && !atomic_compare_exchange_weak(extra, &seen, strand);) continue;
    uint64_t *ours = clock_of(strand), *theirs = clock_of(from);
    for (size_t i = 0, end = hwm_strand_count() * ranks; i < end; i++)
        if (theirs[i] > ours[i]) ours[i] = theirs[i];
    theirs[index_of(from)]++;
}
