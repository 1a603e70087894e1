#include "check/watch.h"

_Atomic uint32_t hwm_watched[HWM_GRANULES];
atomic_bool hwm_instrumented;

/* The end of the granules from `first` to the one before `high`, with none counted twice. */
static uintptr_t end_of(uintptr_t first, uintptr_t high)
{
    return first + hwm_min(((high - 1) >> HWM_GRANULE_BITS) + 1 - first, HWM_GRANULES);
}

void hwm_watch(hwm_run run, int change)
{
    uintptr_t first = (run.low > HWM_WIDEST_ACCESS ? run.low - HWM_WIDEST_ACCESS : 0) >> HWM_GRANULE_BITS;
    for (uintptr_t granule = first, end = end_of(first, run.high); granule < end; granule++) {
        _Atomic uint32_t *count = &hwm_watched[granule % HWM_GRANULES];
        atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + change, memory_order_relaxed);
    }
}

bool hwm_is_watched(hwm_run run)
{
    uintptr_t first = run.low >> HWM_GRANULE_BITS;
    for (uintptr_t granule = first, end = end_of(first, run.high); granule < end; granule++)
        if (atomic_load_explicit(&hwm_watched[granule % HWM_GRANULES], memory_order_relaxed)) return true;
    return false;
}
