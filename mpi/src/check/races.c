#include "check/races.h"

#include "boot/boot.h"
#include "check/order.h"

#include <stdio.h>
#include <stdlib.h>

void hwm_open_accesses_add(hwm_open_accesses *open, int owner, hwm_ticket ticket)
{
    if (open->count == open->capacity) {
        open->capacity = 2 * open->capacity + 1;
        open->each = hwm_reallocate(open->each, open->capacity, sizeof *open->each);
    }
    open->each[open->count++] = (struct hwm_open_access){owner, ticket};
}

void hwm_open_accesses_complete(hwm_open_accesses *open)
{
    if (open->count == 0) return;
    HWM_HOLD_CHECK_LOCK;
    hwm_order_flush();
    hwm_stamp now = hwm_clock_now(hwm_strand());
    for (size_t i = 0; i < open->count; i++) {
        hwm_history *history = hwm_history_lock(open->each[i].owner);
        hwm_history_entry *entry = hwm_history_entry_of(history, open->each[i].ticket);
        if (entry && !entry->access.done.time) entry->access.done = now;
        hwm_history_unlock(history);
    }
    free(open->each);
    *open = (hwm_open_accesses){0};
}

static bool is_instruction(const hwm_memory_access *access)
{
    return access->manner.by <= HWM_BY_VOLATILE_INSTRUCTION;
}

static bool is_one_sided(const hwm_memory_access *access)
{
    return access->manner.by >= HWM_BY_COPY;
}

/* The standard lets a rank poll its window for another's passive write, and C defines atomic accesses. */
static bool is_signalling(hwm_manner own, hwm_manner other)
{
    if (own.by != HWM_BY_VOLATILE_INSTRUCTION) return false;
    if (other.by == HWM_BY_VOLATILE_INSTRUCTION) return true;
    return other.passive && (!own.writes || (other.by == HWM_BY_ATOMIC && !other.writes));
}

/* Why two unordered accesses, whose first bytes lie `shift` apart, conflict; or NULL. */
static const char *conflict_reason(const hwm_memory_access *first, const hwm_memory_access *second, intptr_t shift)
{
    hwm_manner a = first->manner, b = second->manner;
    bool same_rank = first->site.rank == second->site.rank;
    if ((!a.writes && !b.writes) || is_signalling(a, b) || is_signalling(b, a)) return NULL;
    /* Footprints compare a rank's buffers with each other, and races between its instructions are not about MPI. */
    if (same_rank && !is_one_sided(first) && !is_one_sided(second) && is_instruction(first) == is_instruction(second))
        return NULL;
    if (a.by != HWM_BY_ATOMIC || b.by != HWM_BY_ATOMIC) return "nothing orders the two";
    if (a.scalar != b.scalar) return "atomic updates must use the same predefined type";
    if (shift % a.unit != 0) return "the elements of atomic updates must coincide";
    return a.op != b.op && a.writes && b.writes && !a.passive && !b.passive && !same_rank
               ? "the result of different operations depends on their order"
               : NULL;
}

/* `subject` is the instruction, if either is one. */
static hwm_finding_kind kind_of(const hwm_memory_access *subject, const hwm_memory_access *other)
{
    if (!is_instruction(subject)) return HWM_FINDING_CONFLICT;
    if (other->manner.by == HWM_BY_BUFFER && other->site.rank == subject->site.rank) return HWM_FINDING_PENDING_BUFFER;
    return subject->manner.writes ? HWM_FINDING_WINDOW_STORE : HWM_FINDING_WINDOW_LOAD;
}

/* Any rank may be the one that notices, so this names the other's unless the line starts with it. */
static hwm_report_text other_text(const hwm_memory_access *subject, const hwm_memory_access *other)
{
    hwm_report_text site = hwm_rank_site_text(other->site), whole;
    char rank[32] = "";
    if (other->site.rank == hwm_this_job.rank && other->site.rank != subject->site.rank)
        snprintf(rank, sizeof rank, "rank %d's ", other->site.rank);
    snprintf(whole.text, sizeof whole.text, "%s%s%.260s", other->manner.by == HWM_BY_BUFFER ? "the buffer of " : "",
             rank, site.text);
    return whole;
}

static void report(hwm_window_bytes bytes, const hwm_memory_access *access, const hwm_history_entry *old,
                   const char *reason)
{
    const hwm_memory_access *subject = access, *other = &old->access;
    if (is_instruction(other) && (!is_instruction(subject) || !other->manner.writes)) subject = other, other = access;
    uintptr_t byte = (bytes.run.low > old->bytes.low ? bytes.run.low : old->bytes.low) - bytes.base;
    bool may_poll = subject->manner.by == HWM_BY_INSTRUCTION && !subject->manner.writes && other->manner.passive;
    HWM_REPORT(kind_of(subject, other), subject->site, other->site,
               bytes.base ? "%s conflicts with %s at byte %zu of rank %d's window: %s%s"
                          : "%s conflicts with %s at address %#zx of rank %d's window: %s%s",
               subject->manner.by == HWM_BY_BUFFER ? "its buffer" : "it", other_text(subject, other).text, (size_t)byte,
               bytes.owner, reason, may_poll ? "; if it polls a flag, make it volatile or atomic" : "");
}

/* Whatever would race with such an entry races with the new access as well, and gives the same report. */
static bool is_repeated_by(const hwm_history_entry *old, hwm_run run, const hwm_memory_access *access, bool ordered)
{
    const hwm_memory_access *earlier = &old->access;
    return earlier->site.caller == access->site.caller && earlier->site.rank == access->site.rank &&
           memcmp(&earlier->manner, &access->manner, sizeof access->manner) == 0 && run.low <= old->bytes.low &&
           old->bytes.high <= run.high && (ordered || !earlier->done.time);
}

hwm_ticket hwm_race_check(hwm_window_bytes bytes, const hwm_memory_access *access, int strand)
{
    hwm_run run = bytes.run;
    bool raced = false;
    hwm_history *history = hwm_history_lock(bytes.owner);
    for (hwm_pool pool = HWM_POOL_ONE_SIDED; pool <= HWM_POOL_LOCAL; pool++)
        for (hwm_history_entry *old = hwm_history_search(history, pool, run.low, run.high); old; old = old->next) {
            bool ordered = hwm_clock_knows(strand, old->access.done) || hwm_clock_knows(strand, old->access.seen);
            const char *reason =
                ordered ? NULL : conflict_reason(&old->access, access, (intptr_t)(run.low - old->bytes.low));
            if (reason) {
                report(bytes, access, old, reason);
                raced = old->access.raced = true;
            }
            if (is_repeated_by(old, run, access, ordered)) hwm_history_remove(history, old);
        }
    hwm_history_entry *entry =
        hwm_history_add(history, is_one_sided(access) ? HWM_POOL_ONE_SIDED : HWM_POOL_LOCAL, run.low, run.high);
    entry->access = *access;
    entry->access.raced = raced;
    hwm_ticket ticket = entry->ticket;
    hwm_history_unlock(history);
    return ticket;
}

bool hwm_has_raced(hwm_ticket ticket)
{
    HWM_HOLD_CHECK_LOCK;
    hwm_history *history = hwm_history_lock(hwm_this_job.rank);
    const hwm_history_entry *entry = hwm_history_entry_of(history, ticket);
    bool raced = entry && entry->access.raced;
    hwm_history_unlock(history);
    return raced;
}

hwm_order_key hwm_flag_key(int owner)
{
    return hwm_order_key_of(HWM_KEY_FLAG, 0, owner);
}

void hwm_race_poll(hwm_window_bytes bytes, hwm_ticket own, int strand)
{
    hwm_clock_acquire(strand, hwm_flag_key(bytes.owner));
    hwm_history *history = hwm_history_lock(bytes.owner);
    for (hwm_history_entry *old = hwm_history_search(history, HWM_POOL_ONE_SIDED, bytes.run.low, bytes.run.high); old;
         old = old->next) {
        hwm_memory_access *write = &old->access;
        if (write->manner.passive && write->manner.writes && !write->seen.time && old->ticket != own)
            write->seen = hwm_clock_now(strand);
    }
    hwm_history_unlock(history);
}

void hwm_race_forget(hwm_run run)
{
    HWM_HOLD_CHECK_LOCK;
    hwm_history *history = hwm_history_lock(hwm_this_job.rank);
    for (hwm_pool pool = HWM_POOL_ONE_SIDED; pool <= HWM_POOL_LOCAL; pool++)
        for (hwm_history_entry *old = hwm_history_search(history, pool, run.low, run.high); old; old = old->next)
            hwm_history_remove(history, old);
    hwm_history_unlock(history);
}
