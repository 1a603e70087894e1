#include "check/history.h"

#include "boot/boot.h"
#include "check/node_state.h"

#include <sched.h>

struct hwm_history {
    atomic_bool locked;
    uint64_t additions;
    struct pool {
        hwm_intervals set;
        uint32_t used;       /* entries past this have never been touched */
        uint32_t first_free; /* plus one */
        uint64_t dropped;
    } pools[HWM_POOLS];
    hwm_history_entry entries[HWM_POOLS * HWM_POOL_ENTRIES];
};

/* A ticket is the entry's index, plus this many times the number of its addition. */
enum { ENTRIES = HWM_POOLS * HWM_POOL_ENTRIES };

hwm_history *hwm_history_lock(int rank)
{
    static hwm_history **mapped;
    if (!mapped) mapped = hwm_allocate(hwm_this_job.size, sizeof *mapped);
    if (!mapped[rank]) mapped[rank] = hwm_node_region(&hwm_node_checks->ranks[rank].history, sizeof **mapped);
    while (atomic_exchange_explicit(&mapped[rank]->locked, true, memory_order_acquire)) sched_yield();
    return mapped[rank];
}

void hwm_history_unlock(hwm_history *history)
{
    atomic_store_explicit(&history->locked, false, memory_order_release);
}

static uint32_t take_index(hwm_history *history, hwm_pool which)
{
    struct pool *pool = &history->pools[which];
    uint32_t first = which * HWM_POOL_ENTRIES;
    if (!pool->first_free && pool->used < HWM_POOL_ENTRIES) return first + pool->used++;
    if (!pool->first_free) hwm_history_remove(history, &history->entries[first + pool->dropped++ % HWM_POOL_ENTRIES]);
    uint32_t index = pool->first_free - 1;
    pool->first_free = history->entries[index].next_free;
    return index;
}

hwm_history_entry *hwm_history_add(hwm_history *history, hwm_pool pool, uintptr_t low, uintptr_t high)
{
    uint32_t index = take_index(history, pool);
    hwm_history_entry *entry = &history->entries[index];
    entry->ticket = ++history->additions * ENTRIES + index;
    entry->bytes = (hwm_interval){.low = low, .high = high};
    hwm_intervals_add(&history->pools[pool].set, &entry->bytes);
    return entry;
}

void hwm_history_remove(hwm_history *history, hwm_history_entry *entry)
{
    uint32_t index = entry - history->entries;
    struct pool *pool = &history->pools[index / HWM_POOL_ENTRIES];
    hwm_intervals_remove(&pool->set, &entry->bytes);
    entry->ticket = 0;
    entry->next_free = pool->first_free;
    pool->first_free = index + 1;
}

hwm_history_entry *hwm_history_entry_of(hwm_history *history, hwm_ticket ticket)
{
    hwm_history_entry *entry = &history->entries[ticket % ENTRIES];
    return entry->ticket == ticket ? entry : NULL;
}

static bool append(hwm_interval *member, void *context)
{
    hwm_history_entry ***end = context, *entry = HWM_CONTAINER(member, hwm_history_entry, bytes);
    **end = entry;
    *end = &entry->next;
    return false;
}

hwm_history_entry *hwm_history_search(hwm_history *history, hwm_pool pool, uintptr_t low, uintptr_t high)
{
    hwm_history_entry *first, **end = &first;
    hwm_intervals_find(&history->pools[pool].set, low, high, append, &end);
    *end = NULL;
    return first;
}

bool hwm_history_has_overflowed(const hwm_history *history, hwm_pool pool)
{
    return history->pools[pool].dropped;
}
