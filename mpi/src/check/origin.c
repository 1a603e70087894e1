/* The origin's side of the one-sided checks: lending buffers and logging accesses.
 *
 * Each operation is finished within its call. Whatever changes its buffers afterwards is therefore the program. */
#include "check/agreement.h"
#include "check/window_state.h"
#include "coll/coll.h"
#include "rma/origin_side.h"
#include "transport/shared.h"
#include "util/clock.h"

#include <stdlib.h>

enum { MAX_ENTRIES = 1 << 18 }; /* that a window's logs hold */

hwm_link hwm_watched_windows = {&hwm_watched_windows, &hwm_watched_windows};
static int64_t last_acquired;

/* By world rank, or NULL: when the latest passive write to any of its windows was issued. A rank that polls its own
 * memory learns of that without a call. */
static _Atomic int64_t *last_written;

void hwm_windows_start(void)
{
    if (!hwm_cross_rank_checks) return;
    size_t bytes = hwm_world.size * sizeof *last_written;
    hwm_shared_key key = hwm_world.rank == 0 ? hwm_shared_create(bytes) : 0;
    hwm_bcast(&hwm_world, &key, sizeof key, 0);
    if (key) last_written = hwm_shared_map(key, bytes, NULL);
}

static void date_passive_access(const hwm_win *window, int rank, hwm_access_entry *entry)
{
    entry->acquired = last_acquired;
    if (!last_written) return;
    int64_t polled = last_written[hwm_world.rank];
    if (polled > entry->acquired) entry->acquired = polled;
    if (rank == window->comm->rank || !hwm_access_writes(entry)) return;
    _Atomic int64_t *written = &last_written[window->comm->group->world_ranks[rank]];
    for (int64_t seen = *written; seen < entry->issued;)
        if (atomic_compare_exchange_weak(written, &seen, entry->issued)) break;
}

static int finish(hwm_win *window, int rank, MPI_Aint displacement, hwm_operation *operation, hwm_request *request)
{
    int error = hwm_win_access(window, rank, displacement, operation, request);
    if (!error && window->origin_side) hwm_origin_side_flush(window, rank, true);
    return error;
}

/* Checksum what the target holds in each of the entries' runs, as `before` or `after`. */
static void sample(hwm_win *window, int rank, hwm_access_entry *entries, size_t count, bool after)
{
    for (hwm_access_entry *entry = entries; entry < entries + count; entry++) {
        int64_t bytes = entry->run.high - entry->run.low;
        char *copy = hwm_reallocate(NULL, bytes, 1);
        hwm_operation get = {.kind = HWM_GET,
                             .origin = hwm_span_of_bytes(NULL, 0),
                             .result = hwm_span_of_bytes(copy, bytes),
                             .target = hwm_span_of_bytes(NULL, bytes)};
        hwm_win_issue(window, rank, (MPI_Aint)entry->run.low, &get, NULL);
        if (window->origin_side) hwm_origin_side_flush(window, rank, false);
        *(after ? &entry->after : &entry->before) = hwm_checksum(copy, bytes);
        free(copy);
    }
}

static void compare_signatures(const char *name, hwm_span local, hwm_span target, int64_t bytes)
{
    hwm_signature ours = hwm_signature_of(local.type, bytes), theirs = hwm_signature_of(target.type, bytes);
    if (!hwm_signatures_match(ours, theirs))
        hwm_report_error(hwm_mark_here(), "the type signatures differ: the %s is %s, but the target is %s", name,
                         hwm_signature_text(ours).text, hwm_signature_text(theirs).text);
}

static hwm_loan *borrow(const hwm_win *window, int rank, MPI_Aint displacement, const hwm_operation *operation)
{
    compare_signatures("origin", operation->origin, operation->target, hwm_span_bytes(operation->origin));
    if (operation->result.count)
        compare_signatures("result", operation->result, operation->target, hwm_span_bytes(operation->target));
    hwm_loan *loan = hwm_loan_create();
    hwm_loan_add(loan, operation->origin, HWM_READ);
    hwm_loan_add(loan, operation->result, HWM_WRITTEN);
    uint64_t facts[] = {(uintptr_t)window, rank, displacement, (uintptr_t)operation->target.type};
    if (operation->kind == HWM_GET) loan->source = hwm_checksum(facts, sizeof facts);
    hwm_loan_open(hwm_loan_settle(loan));
    return loan;
}

/* Returns how many entries it added. */
static size_t log_access(hwm_win *window, hwm_access_log *log, int rank, MPI_Aint displacement,
                         const hwm_operation *operation)
{
    const hwm_target *target = &window->targets[rank];
    hwm_span there = operation->target;
    there.base = hwm_displace(NULL, displacement * target->part.disp_unit);
    hwm_runs runs = {0};
    hwm_runs_add(&runs, there);
    hwm_access_entry entry = {.mark = hwm_mark_here(),
                              .issued = hwm_nanoseconds(),
                              .completed = HWM_NOT_YET,
                              .released = HWM_NOT_YET,
                              .kind = operation->kind,
                              .op = operation->op,
                              .scalar = there.type->scalar,
                              .passive = target->access >= HWM_ACCESS_UNCHECKED,
                              .exclusive = target->access == HWM_ACCESS_EXCLUSIVE};
    if (entry.passive) date_passive_access(window, rank, &entry);
    if (hwm_runs_normalise(&runs) && hwm_access_writes(&entry))
        hwm_report_error(entry.mark, "parts of the target's datatype overlap each other");
    hwm_window_watch *watch = window->watch;
    /* A put may be shorter than its target, which is rare enough to leave out. */
    bool whole = operation->result.count || hwm_span_bytes(operation->origin) == hwm_span_bytes(there);
    if (!hwm_cross_rank_checks || !whole || watch->entries + runs.count > MAX_ENTRIES) runs.count = 0;
    watch->incomplete |= runs.count == 0;
    watch->entries += runs.count;
    hwm_access_entry *added = hwm_access_log_extend(log, runs.count);
    for (size_t i = 0; i < runs.count; i++) {
        added[i] = entry;
        added[i].run = runs.each[i];
    }
    free(runs.each);
    return runs.count;
}

int hwm_checked_access(hwm_win *window, int rank, MPI_Aint displacement, hwm_operation *operation, hwm_request *request)
{
    if (hwm_operation_is_empty(operation)) return hwm_win_access(window, rank, displacement, operation, request);
    int error = hwm_win_check_access(window, rank, displacement, operation);
    if (error) return error;

    hwm_access access = window->targets[rank].access;
    bool passive = access >= HWM_ACCESS_UNCHECKED;
    hwm_target_watch *target = &window->watch->targets[rank];
    hwm_access_log *log = passive ? &target->passive : &target->active;
    hwm_loan *loan = borrow(window, rank, displacement, operation);
    size_t count = log_access(window, log, rank, displacement, operation), first = log->count - count;
    /* Another thread may move the log while this one waits for the target. */
    bool sampled =
        !passive && count && hwm_access_writes(&log->each[first]) && window->flavor != MPI_WIN_FLAVOR_DYNAMIC;
    hwm_access_entry *samples = sampled ? hwm_reallocate(NULL, count, sizeof *samples) : NULL;
    if (sampled) sample(window, rank, memcpy(samples, log->each + first, count * sizeof *samples), count, false);
    error = finish(window, rank, displacement, operation, request);
    if (sampled) {
        sample(window, rank, samples, count, true);
        memcpy(log->each + first, samples, count * sizeof *samples);
        free(samples);
    }
    if (error) {
        hwm_loan_release(loan);
        return error;
    }
    hwm_loan_seal(loan);
    hwm_lent_operation *lent = hwm_allocate(1, sizeof *lent);
    *lent = (hwm_lent_operation){.loan = loan, .first = first, .count = passive && operation->result.count ? count : 0};
    hwm_list_append(&target->lent, &lent->link);
    if (access == HWM_ACCESS_NONE) window->watch->unfenced = loan->mark;
    if (request) {
        loan->references++;
        hwm_check_request(request, loan);
    }
    return MPI_SUCCESS;
}

/* What has fetched its result is complete at the target too. If its request said so, that may have been at once. */
void hwm_return_loans(hwm_target_watch *target)
{
    int64_t now = hwm_nanoseconds();
    for (hwm_link *link = target->lent.next, *next; link != &target->lent; link = next) {
        next = link->next;
        hwm_lent_operation *lent = HWM_CONTAINER(link, hwm_lent_operation, link);
        for (size_t i = lent->first; i < lent->first + lent->count && i < target->passive.count; i++) {
            hwm_access_entry *entry = &target->passive.each[i];
            entry->completed = entry->released = lent->loan->open ? now : entry->issued;
        }
        hwm_loan_close(lent->loan);
        hwm_loan_release(lent->loan);
        free(lent);
    }
    hwm_list_init(&target->lent);
}

void hwm_check_flush(hwm_win *window, int rank, bool remotely)
{
    bool all = rank == HWM_ALL_TARGETS;
    for (int each = all ? 0 : rank, end = all ? window->comm->size : rank + 1; each < end; each++) {
        hwm_target_watch *target = &window->watch->targets[each];
        hwm_return_loans(target);
        int64_t now = hwm_nanoseconds();
        for (; remotely && target->completed < target->passive.count; target->completed++) {
            hwm_access_entry *entry = &target->passive.each[target->completed];
            if (entry->completed == HWM_NOT_YET) entry->completed = now;
            window->watch->unreleased = true;
        }
    }
}

static bool begins_with(const hwm_site *site, const char *prefix)
{
    return strncmp(site->name, prefix, strlen(prefix)) == 0;
}

/* Locking and flushing tell no other rank anything, and learn nothing. */
static bool is_silent(const hwm_site *site)
{
    return begins_with(site, "MPI_Win_lock") || begins_with(site, "MPI_Win_unlock") ||
           begins_with(site, "MPI_Win_flush");
}

void hwm_windows_enter(const hwm_site *site)
{
    for (hwm_link *link = hwm_watched_windows.next; link != &hwm_watched_windows; link = link->next) {
        hwm_window_watch *watch = HWM_CONTAINER(link, hwm_window_watch, link);
        if (!watch->unreleased || is_silent(site)) continue;
        watch->unreleased = false;
        int64_t now = hwm_nanoseconds();
        for (hwm_target_watch *target = watch->targets; target < watch->targets + watch->window->comm->size; target++)
            for (; target->released < target->completed; target->released++) {
                hwm_access_entry *entry = &target->passive.each[target->released];
                if (entry->released == HWM_NOT_YET) entry->released = now;
            }
    }
}

/* A collective brings only news from before all ranks were in it, however late this rank leaves. */
void hwm_windows_leave(const hwm_site *site)
{
    int64_t meeting = hwm_take_meeting_time();
    if (!hwm_list_empty(&hwm_watched_windows) && !is_silent(site) && !begins_with(site, "MPI_Put"))
        last_acquired = meeting ? meeting : hwm_nanoseconds();
}
