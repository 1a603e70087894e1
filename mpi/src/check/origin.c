/* The origin's side of the one-sided checks: tracking local buffers and logging accesses.
 *
 * Each operation is finished within its call. Whatever changes its buffers afterwards is therefore the program. */
#include "check/collective_match.h"
#include "check/window_state.h"
#include "coll/coll.h"
#include "rma/origin_side.h"
#include "transport/shared.h"
#include "util/clock.h"

#include <stdlib.h>

enum { MAX_ENTRIES = 1 << 18 }; /* that a window's logs hold */

hwm_link hwm_checked_windows = {&hwm_checked_windows, &hwm_checked_windows};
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

static void timestamp_passive_access(const hwm_win *window, int rank, hwm_access_entry *entry)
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
        hwm_report_error(hwm_rank_site_here(), "the type signatures differ: the %s is %s, but the target is %s", name,
                         hwm_signature_text(ours).text, hwm_signature_text(theirs).text);
}

static hwm_footprint *footprint_of(const hwm_win *window, int rank, MPI_Aint displacement,
                                   const hwm_operation *operation)
{
    compare_signatures("origin", operation->origin, operation->target, hwm_span_bytes(operation->origin));
    if (operation->result.count)
        compare_signatures("result", operation->result, operation->target, hwm_span_bytes(operation->target));
    hwm_footprint *footprint = hwm_footprint_create();
    hwm_footprint_add(footprint, operation->origin, HWM_READ);
    hwm_footprint_add(footprint, operation->result, HWM_WRITTEN);
    uint64_t facts[] = {(uintptr_t)window, rank, displacement, (uintptr_t)operation->target.type};
    if (operation->kind == HWM_GET) footprint->source = hwm_checksum(facts, sizeof facts);
    hwm_footprint_open(hwm_footprint_finish(footprint));
    return footprint;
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
    hwm_access_entry entry = {.site = hwm_rank_site_here(),
                              .issued = hwm_nanoseconds(),
                              .completed = HWM_NOT_YET,
                              .released = HWM_NOT_YET,
                              .kind = operation->kind,
                              .op = operation->op,
                              .scalar = there.type->scalar,
                              .passive = target->access >= HWM_ACCESS_UNCHECKED,
                              .exclusive = target->access == HWM_ACCESS_EXCLUSIVE};
    if (entry.passive) timestamp_passive_access(window, rank, &entry);
    if (hwm_runs_normalise(&runs) && hwm_access_writes(&entry))
        hwm_report_error(entry.site, "parts of the target's datatype overlap each other");
    hwm_window_check_state *check = window->check;
    /* A put may be shorter than its target, which is rare enough to leave out. */
    bool whole = operation->result.count || hwm_span_bytes(operation->origin) == hwm_span_bytes(there);
    if (!hwm_cross_rank_checks || !whole || check->entries + runs.count > MAX_ENTRIES) runs.count = 0;
    check->incomplete |= runs.count == 0;
    check->entries += runs.count;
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
    hwm_target_check_state *target = &window->check->targets[rank];
    hwm_access_log *log = passive ? &target->passive : &target->active;
    hwm_footprint *footprint = footprint_of(window, rank, displacement, operation);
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
        hwm_footprint_release(footprint);
        return error;
    }
    hwm_footprint_checksum_result(footprint);
    hwm_pending_operation *pending = hwm_allocate(1, sizeof *pending);
    *pending = (hwm_pending_operation){
        .footprint = footprint, .first = first, .count = passive && operation->result.count ? count : 0};
    hwm_list_append(&target->pending, &pending->link);
    if (access == HWM_ACCESS_NONE) window->check->unfenced = footprint->site;
    if (request) {
        footprint->references++;
        hwm_check_request(request, footprint);
    }
    return MPI_SUCCESS;
}

/* An operation that has fetched its result is complete at the target too. If the program has completed its request,
 * assume that it completed when issued. */
void hwm_complete_pending(hwm_target_check_state *target)
{
    int64_t now = hwm_nanoseconds();
    for (hwm_link *link = target->pending.next, *next; link != &target->pending; link = next) {
        next = link->next;
        hwm_pending_operation *pending = HWM_CONTAINER(link, hwm_pending_operation, link);
        for (size_t i = pending->first; i < pending->first + pending->count && i < target->passive.count; i++) {
            hwm_access_entry *entry = &target->passive.each[i];
            entry->completed = entry->released = pending->footprint->open ? now : entry->issued;
        }
        hwm_footprint_close(pending->footprint);
        hwm_footprint_release(pending->footprint);
        free(pending);
    }
    hwm_list_init(&target->pending);
}

void hwm_check_flush(hwm_win *window, int rank, bool remotely)
{
    bool all = rank == HWM_ALL_TARGETS;
    for (int each = all ? 0 : rank, end = all ? window->comm->size : rank + 1; each < end; each++) {
        hwm_target_check_state *target = &window->check->targets[each];
        hwm_complete_pending(target);
        int64_t now = hwm_nanoseconds();
        for (; remotely && target->completed < target->passive.count; target->completed++) {
            hwm_access_entry *entry = &target->passive.each[target->completed];
            if (entry->completed == HWM_NOT_YET) entry->completed = now;
            window->check->unreleased = true;
        }
    }
}

static bool begins_with(const hwm_site *site, const char *prefix)
{
    return strncmp(site->name, prefix, strlen(prefix)) == 0;
}

/* Lock, unlock and flush calls do not synchronise with other origins. */
static bool is_unsynchronising(const hwm_site *site)
{
    return begins_with(site, "MPI_Win_lock") || begins_with(site, "MPI_Win_unlock") ||
           begins_with(site, "MPI_Win_flush");
}

void hwm_windows_enter(const hwm_site *site)
{
    for (hwm_link *link = hwm_checked_windows.next; link != &hwm_checked_windows; link = link->next) {
        hwm_window_check_state *check = HWM_CONTAINER(link, hwm_window_check_state, link);
        if (!check->unreleased || is_unsynchronising(site)) continue;
        check->unreleased = false;
        int64_t now = hwm_nanoseconds();
        for (hwm_target_check_state *target = check->targets; target < check->targets + check->window->comm->size;
             target++)
            for (; target->released < target->completed; target->released++) {
                hwm_access_entry *entry = &target->passive.each[target->released];
                if (entry->released == HWM_NOT_YET) entry->released = now;
            }
    }
}

/* A collective acquires only what was released before all ranks had entered it, however late this rank leaves. */
void hwm_windows_leave(const hwm_site *site)
{
    int64_t synchronised = hwm_take_sync_time();
    if (!hwm_list_empty(&hwm_checked_windows) && !is_unsynchronising(site) && !begins_with(site, "MPI_Put"))
        last_acquired = synchronised ? synchronised : hwm_nanoseconds();
}
