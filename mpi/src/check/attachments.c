/* Whether accesses to a dynamic window met attached memory. They are judged late, when it may have been detached. */
#include "check/window_state.h"
#include "util/clock.h"

enum { MAX_DETACHMENTS = 1024 }; /* after more, a window's accesses are not judged */

typedef struct hwm_detachment {
    hwm_range range;
    int64_t time;
} detachment;

void hwm_check_detach(hwm_win *window, hwm_range range)
{
    hwm_window_watch *watch = window->watch;
    if (!watch->detachments) watch->detachments = hwm_allocate(MAX_DETACHMENTS, sizeof *watch->detachments);
    if (watch->detachment_count < MAX_DETACHMENTS)
        watch->detachments[watch->detachment_count] = (detachment){range, hwm_nanoseconds()};
    watch->detachment_count++;
}

/* Memory at `address` that was detached only after `time`, or NULL. */
static const hwm_range *detached_later(const hwm_window_watch *watch, uintptr_t address, int64_t time)
{
    for (size_t i = 0; i < watch->detachment_count; i++) {
        const detachment *each = &watch->detachments[i];
        if (each->time >= time && address - each->range.start < each->range.bytes) return &each->range;
    }
    return NULL;
}

void hwm_require_attached(const hwm_win *window, const hwm_access_entry *entry)
{
    if (window->flavor != MPI_WIN_FLAVOR_DYNAMIC || window->watch->detachment_count > MAX_DETACHMENTS) return;
    uintptr_t low = entry->run.low, high = entry->run.high;
    for (uintptr_t gap = low; (gap = hwm_ranges_first_gap(&window->attached, gap, high)) < high;) {
        const hwm_range *former = detached_later(window->watch, gap, entry->issued);
        if (!former)
            hwm_report_error(entry->mark, "rank %d has attached no memory for byte %zu of the %zu at target_disp = %p",
                             hwm_world.rank, (size_t)(gap - low), (size_t)(high - low), (void *)low);
        gap = former->start + former->bytes;
    }
}
