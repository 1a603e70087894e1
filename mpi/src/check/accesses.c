#include "check/accesses.h"

#include <stdlib.h>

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

static int by_address(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    return (a->run.low > b->run.low) - (a->run.low < b->run.low);
}

/* Of writes to the same bytes, the first saw them as the epoch began and the last left them as they are now, unless
 * the target stored there. Writes that overlap in part prove nothing. Returns an access that collided, or NULL. */
static const entry *collision(const entry *first, const entry *end, const char *now, const char *old)
{
    const entry *writer = first;
    while (writer < end && !writer->writes) writer++;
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

void hwm_accesses_update_snapshot(hwm_access_log *log, const char *base, char *snapshot, bool report)
{
    if (log->count) qsort(log->each, log->count, sizeof *log->each, by_address);
    for (size_t first = 0, end; first < log->count; first = end) {
        uintptr_t high = log->each[first].run.high;
        for (end = first; end < log->count && log->each[end].run.low < high; end++)
            if (log->each[end].run.high > high) high = log->each[end].run.high;
        size_t offset = log->each[first].run.low;
        const entry *hit = report ? collision(&log->each[first], log->each + end, base, snapshot) : NULL;
        if (hit && !hwm_has_raced(hit->ticket))
            HWM_REPORT(HWM_FINDING_WINDOW_STORE, hit->site, HWM_NO_SITE,
                       "it collides with a local store: rank %d changed some of bytes %zu to %zu of its window "
                       "in the epoch that %s ends",
                       hwm_rank_site_here().rank, (size_t)hit->run.low, (size_t)hit->run.high - 1,
                       hwm_rank_site_text(hwm_rank_site_here()).text);
        memcpy(snapshot + offset, base + offset, high - offset);
    }
}
