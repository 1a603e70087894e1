#include "check/accesses.h"

#include <stdlib.h>

/* Each access is compared with this many of those that follow and overlap it, which keeps a million updates of one
 * counter from taking quadratic time. */
enum { MAX_COMPARISONS = 64 };

typedef hwm_access_entry entry;

entry *hwm_access_log_extend(hwm_access_log *log, size_t count)
{
    if (log->count + count >= log->capacity) {
        log->capacity = 2 * log->count + count + 1;
        log->each = hwm_reallocate(log->each, log->capacity, sizeof *log->each);
    }
    log->count += count;
    return log->each + log->count - count;
}

static int by_address_and_time(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    if (a->run.low != b->run.low) return a->run.low > b->run.low ? 1 : -1;
    return (a->issued > b->issued) - (a->issued < b->issued);
}

/* An exclusive lock waits for earlier unlocks, so then completion alone orders the accesses of two origins. */
static bool are_concurrent(const entry *a, const entry *b, bool any_exclusive)
{
    if (a->passive != b->passive) return false;
    if (a->site.rank == b->site.rank || any_exclusive) return a->issued < b->completed && b->issued < a->completed;
    return a->acquired < b->released && b->acquired < a->released;
}

/* Why two concurrent accesses to the same bytes conflict, or NULL. */
static const char *conflict_reason(const entry *a, const entry *b)
{
    if (!hwm_access_writes(a) && !hwm_access_writes(b)) return NULL;
    if (a->kind < HWM_ACCUMULATE || b->kind < HWM_ACCUMULATE) return "nothing orders the two";
    if (a->scalar != b->scalar) return "atomic updates must use the same predefined type";
    bool differ = a->kind != b->kind || (a->kind == HWM_ACCUMULATE && a->op != b->op);
    return differ && !a->passive && a->site.rank != b->site.rank && hwm_access_writes(a) && hwm_access_writes(b)
               ? "the result of different operations depends on their order"
               : NULL;
}

void hwm_accesses_find_conflict(hwm_access_log *log)
{
    if (log->count == 0) return;
    qsort(log->each, log->count, sizeof *log->each, by_address_and_time);
    const entry *end = log->each + log->count;
    bool any_exclusive = false;
    for (const entry *a = log->each; a < end; a++) any_exclusive |= a->exclusive;
    for (const entry *a = log->each; a < end; a++)
        for (const entry *b = a + 1; b < end && b - a <= MAX_COMPARISONS && b->run.low < a->run.high; b++) {
            const char *reason = are_concurrent(a, b, any_exclusive && a->passive) ? conflict_reason(a, b) : NULL;
            if (reason)
                hwm_report_error(b->site, "it conflicts with %s at byte %zu of rank %d's window: %s",
                                 hwm_rank_site_text(a->site).text, (size_t)b->run.low, hwm_rank_site_here().rank,
                                 reason);
        }
}

/* Of writes to the same bytes, the first saw them as the epoch began and the last left them as they are now, unless
 * the target stored there. Writes that overlap in part prove nothing. Returns an access that collided, or NULL. */
static const entry *collision(const entry *first, const entry *end, const char *now, const char *old)
{
    const entry *writer = first;
    while (writer < end && !hwm_access_writes(writer)) writer++;
    if (writer == end) {
        for (const entry *read = first; read < end; read++)
            if (memcmp(now + read->run.low, old + read->run.low, read->run.high - read->run.low) != 0) return read;
        return NULL;
    }
    size_t bytes = first->run.high - first->run.low;
    uint64_t before = hwm_checksum(old + first->run.low, bytes), after = hwm_checksum(now + first->run.low, bytes);
    bool began = false, ended = false;
    for (const entry *each = first; each < end; each++) {
        if (each->run.low != first->run.low || each->run.high != first->run.high) return NULL;
        began |= each->before == before;
        ended |= each->after == after;
    }
    return began && ended ? NULL : writer;
}

void hwm_accesses_find_store(const hwm_access_log *log, const char *base, char *snapshot)
{
    for (size_t first = 0, end; first < log->count; first = end) {
        uintptr_t high = log->each[first].run.high;
        for (end = first; end < log->count && log->each[end].run.low < high; end++)
            if (log->each[end].run.high > high) high = log->each[end].run.high;
        size_t offset = log->each[first].run.low;
        const entry *hit = collision(&log->each[first], log->each + end, base, snapshot);
        if (hit)
            hwm_report_error(hit->site,
                             "it collides with a local store: rank %d changed some of bytes %zu to %zu of its window "
                             "in the epoch that %s ends",
                             hwm_rank_site_here().rank, (size_t)hit->run.low, (size_t)hit->run.high - 1,
                             hwm_rank_site_text(hwm_rank_site_here()).text);
        memcpy(snapshot + offset, base + offset, high - offset);
    }
}
