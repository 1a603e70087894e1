/* Checks that accesses to a dynamic window hit attached memory. The check runs later than the access, so detachments
 * are logged with their times. */
#include "check/window_state.h"
#include "util/clock.h"

enum { MAX_DETACHMENTS = 1024 }; /* after more, a window's accesses are not checked */

typedef struct hwm_detachment {
    hwm_range range;
    int64_t time;
} detachment;

void hwm_check_detach(hwm_win *window, hwm_range range)
{
    hwm_window_check_state *check = window->check;
    if (!check->detachments) check->detachments = hwm_allocate(MAX_DETACHMENTS, sizeof *check->detachments);
    if (check->detachment_count < MAX_DETACHMENTS)
        check->detachments[check->detachment_count] = (detachment){range, hwm_nanoseconds()};
    check->detachment_count++;
}

/* Memory at `address` that was detached only after `time`, or NULL. */
static const hwm_range *detached_later(const hwm_window_check_state *check, uintptr_t address, int64_t time)
{
    for (size_t i = 0; i < check->detachment_count; i++) {
        const detachment *each = &check->detachments[i];
        if (each->time >= time && address - each->range.start < each->range.bytes) return &each->range;
    }
    return NULL;
}

void hwm_require_attached(const hwm_win *window, const hwm_access_entry *entry)
{
    if (window->flavor != MPI_WIN_FLAVOR_DYNAMIC || window->check->detachment_count > MAX_DETACHMENTS) return;
    uintptr_t low = entry->run.low, high = entry->run.high;
    for (uintptr_t gap = low; (gap = hwm_ranges_first_gap(&window->attached, gap, high)) < high;) {
        const hwm_range *former = detached_later(window->check, gap, entry->issued);
        if (!former)
            hwm_report_error(entry->site, "rank %d has attached no memory for byte %zu of the %zu at target_disp = %p",
                             hwm_world.rank, (size_t)(gap - low), (size_t)(high - low), (void *)low);
        gap = former->start + former->bytes;
    }
}
