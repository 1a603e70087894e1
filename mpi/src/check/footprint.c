#include "check/footprint.h"

#include "check/exposure.h"
#include "check/order.h"
#include "check/variables.h"
#include "check/watch.h"

#include <stdlib.h>

enum { MAX_CLOSED = 256 };

typedef struct hwm_footprint_part part;

static const char *const verbs[HWM_USES] = {"reads", "writes"};
static hwm_intervals listed_parts[HWM_USES];
static hwm_link closed = {&closed, &closed};
static _Atomic int closed_count;

hwm_footprint *hwm_footprint_create(void)
{
    hwm_footprint *footprint = hwm_allocate(1, sizeof *footprint);
    footprint->site = hwm_rank_site_here();
    footprint->references = 1;
    return footprint;
}

void hwm_footprint_add(hwm_footprint *footprint, hwm_span buffer, hwm_use use)
{
    if (buffer.count == 0 || hwm_span_bytes(buffer) == 0) return;
    /* The handle of a freed type works for as long as something else keeps the type alive. */
    if (!buffer.type->predefined && buffer.type->user_references == 0)
        HWM_REPORT(HWM_FINDING_FREED_TYPE, footprint->site, HWM_NO_SITE, "the datatype has been freed");
    hwm_variable_verify(buffer);
    hwm_runs_add(&footprint->parts[use].runs, buffer, hwm_span_bytes(buffer));
}

hwm_footprint *hwm_footprint_finish(hwm_footprint *footprint)
{
    for (hwm_use use = 0; use < HWM_USES; use++) {
        part *each = &footprint->parts[use];
        if (hwm_runs_normalise(&each->runs) && use == HWM_WRITTEN)
            HWM_REPORT(HWM_FINDING_OVERLAP, footprint->site, HWM_NO_SITE,
                       "parts of the receive buffer overlap each other; check the datatype's strides and the "
                       "displacements");
        if (each->runs.count == 0) continue;
        each->hull = (hwm_interval){.low = each->runs.each[0].low, .high = each->runs.each[each->runs.count - 1].high};
        each->footprint = footprint;
    }
    if (hwm_runs_overlap(&footprint->parts[HWM_READ].runs, &footprint->parts[HWM_WRITTEN].runs))
        HWM_REPORT(HWM_FINDING_OVERLAP, footprint->site, HWM_NO_SITE,
                   "the buffer that it reads overlaps the one that it writes");
    return footprint;
}

/* Memory that a strand is about to use. */
typedef struct intruder {
    const hwm_runs *runs;
    int strand;
} intruder;

static bool is_hit(hwm_interval *member, void *context)
{
    const part *each = HWM_CONTAINER(member, part, hull);
    const intruder *user = context;
    return (each->footprint->open || !hwm_clock_knows(user->strand, each->footprint->done)) &&
           hwm_runs_overlap(&each->runs, user->runs);
}

/* The part of a pending operation that rules out this use of the memory, or NULL. */
static part *obstacle(const hwm_runs *runs, hwm_use use, int strand)
{
    if (runs->count == 0) return NULL;
    uintptr_t low = runs->each[0].low, high = runs->each[runs->count - 1].high;
    intruder user = {runs, strand};
    hwm_interval *found = hwm_intervals_find(&listed_parts[HWM_WRITTEN], low, high, is_hit, &user);
    if (!found && use == HWM_WRITTEN) found = hwm_intervals_find(&listed_parts[HWM_READ], low, high, is_hit, &user);
    return found ? HWM_CONTAINER(found, part, hull) : NULL;
}

static const char *verb_of(const part *pending)
{
    return verbs[pending - pending->footprint->parts];
}

static const char *remark_on(const part *pending)
{
    return pending->footprint->open ? "" : "; another thread completed it, but nothing orders this one after that";
}

void hwm_footprints_check_instruction(hwm_run run, hwm_rank_site site, bool writes, int strand)
{
    part *pending = obstacle(&(hwm_runs){&run, 1, 1}, writes ? HWM_WRITTEN : HWM_READ, strand);
    if (!pending) return;
    if (writes) pending->has_checksum = false; /* which would only say the same, with less detail */
    HWM_REPORT(HWM_FINDING_PENDING_BUFFER, site, pending->footprint->site, "it %s the buffer that the pending %s %s%s",
               verbs[writes], hwm_rank_site_text(pending->footprint->site).text, verb_of(pending), remark_on(pending));
}

/* Returns whether there is one. */
static bool report_overlaps(hwm_footprint *footprint, int strand)
{
    bool any = false;
    for (hwm_use use = 0; use < HWM_USES; use++) {
        part *pending = obstacle(&footprint->parts[use].runs, use, strand);
        if (!pending) continue;
        any = true;
        pending->has_checksum = false;
        HWM_REPORT(HWM_FINDING_OVERLAP, hwm_rank_site_here(), pending->footprint->site,
                   "it %s a buffer that overlaps the one that the pending %s %s%s", verbs[use],
                   hwm_rank_site_text(pending->footprint->site).text, verb_of(pending), remark_on(pending));
    }
    return any;
}

static void watch(const hwm_footprint *footprint, int change)
{
    for (const part *each = footprint->parts; footprint->watched && each < footprint->parts + HWM_USES; each++)
        for (size_t i = 0; i < each->runs.count; i++) hwm_watch(each->runs.each[i], change);
}

static void set_listed(hwm_footprint *footprint, bool listed)
{
    if (footprint->listed == listed) return;
    footprint->listed = listed;
    if (listed) footprint->watched = hwm_instrumented;
    watch(footprint, listed ? 1 : -1);
    for (hwm_use use = 0; use < HWM_USES; use++)
        if (footprint->parts[use].runs.count)
            (listed ? hwm_intervals_add : hwm_intervals_remove)(&listed_parts[use], &footprint->parts[use].hull);
}

static void forget(hwm_footprint *footprint)
{
    hwm_list_remove(&footprint->closed);
    closed_count--;
    set_listed(footprint, false);
    hwm_footprint_release(footprint);
}

void hwm_footprints_forget_closed(void)
{
    if (closed_count == 0) return;
    HWM_HOLD_CHECK_LOCK;
    hwm_order_flush();
    while (closed_count) forget(HWM_CONTAINER(closed.next, hwm_footprint, closed));
}

void hwm_footprints_check_free(hwm_run block, hwm_rank_site site, int strand)
{
    for (part *pending; (pending = obstacle(&(hwm_runs){&block, 1, 1}, HWM_WRITTEN, strand));) {
        hwm_footprint *footprint = pending->footprint;
        if (!footprint->open) {
            forget(footprint);
            continue;
        }
        HWM_REPORT(HWM_FINDING_PENDING_BUFFER, site, footprint->site, "it frees the buffer that the pending %s %s",
                   hwm_rank_site_text(footprint->site).text, verb_of(pending));
        pending->has_checksum = false;
        set_listed(footprint, false);
    }
}

/* For the bytes of one part that lie in a window. A message is ordered with what its other side does, so it counts
 * only at the moment when its buffer is certain to be in use: the start for reading, the end for writing. */
static void check_window_races(hwm_footprint *footprint, hwm_use use, int strand)
{
    hwm_memory_access access = {.site = footprint->site, .manner = {.by = HWM_BY_BUFFER, .writes = use == HWM_WRITTEN}};
    if (!footprint->one_sided) access.done = hwm_clock_now(strand);
    const hwm_runs *runs = &footprint->parts[use].runs;
    for (size_t i = 0; i < runs->count; i++) {
        hwm_run run = runs->each[i];
        for (hwm_window_bytes bytes; hwm_take_exposed(&run, &bytes);) {
            hwm_ticket ticket = hwm_race_check(bytes, &access, strand);
            if (footprint->one_sided) hwm_open_accesses_add(&footprint->accesses, bytes.owner, ticket);
        }
    }
}

static void take_checksum(part *each)
{
    each->checksum = hwm_runs_checksum(&each->runs);
    each->has_checksum = true;
}

void hwm_footprint_open(hwm_footprint *footprint, bool blocking)
{
    HWM_HOLD_CHECK_LOCK;
    hwm_order_flush();
    int strand = hwm_strand();
    if (footprint->open) return;
    if (footprint->listed) forget(footprint);
    bool overlaps = report_overlaps(footprint, strand);
    footprint->open = true;
    set_listed(footprint, !blocking || strand);
    check_window_races(footprint, HWM_READ, strand);
    if (footprint->one_sided) check_window_races(footprint, HWM_WRITTEN, strand);
    if (blocking) return;
    if (!overlaps) take_checksum(&footprint->parts[HWM_READ]);
    for (part *each = footprint->parts; each < footprint->parts + HWM_USES; each++)
        hwm_frame_watch_begin(&each->watch, &each->runs, "the operation was complete");
}

void hwm_footprint_checksum_result(hwm_footprint *footprint)
{
    HWM_HOLD_CHECK_LOCK;
    take_checksum(&footprint->parts[HWM_WRITTEN]);
}

static void end_operation(hwm_footprint *footprint)
{
    footprint->open = false;
    hwm_open_accesses_complete(&footprint->accesses);
    for (part *each = footprint->parts; each < footprint->parts + HWM_USES; each++) {
        hwm_frame_watch_end(&each->watch);
        each->has_checksum = false;
    }
}

static void keep_closed(hwm_footprint *footprint, int strand)
{
    footprint->done = hwm_clock_now(strand);
    footprint->references++;
    hwm_list_append(&closed, &footprint->closed);
    if (++closed_count > MAX_CLOSED) forget(HWM_CONTAINER(closed.next, hwm_footprint, closed));
}

void hwm_footprint_close(hwm_footprint *footprint)
{
    HWM_HOLD_CHECK_LOCK;
    if (!footprint->open) {
        hwm_team_event(HWM_LOCK_TAKEN); /* another thread may have closed it, and this one now knows that too */
        return;
    }
    hwm_order_flush();
    int strand = hwm_strand();
    for (hwm_use use = 0; use < HWM_USES; use++) {
        const part *each = &footprint->parts[use];
        if (each->has_checksum && each->checksum != hwm_runs_checksum(&each->runs))
            HWM_REPORT(HWM_FINDING_PENDING_BUFFER, footprint->site, HWM_NO_SITE,
                       "the %s buffer was changed before %s completed the operation",
                       use == HWM_READ ? "send" : "result", hwm_rank_site_text(hwm_rank_site_here()).text);
    }
    if (!footprint->one_sided) check_window_races(footprint, HWM_WRITTEN, strand);
    end_operation(footprint);
    if (strand && footprint->listed)
        keep_closed(footprint, strand);
    else
        set_listed(footprint, false);
}

void hwm_footprint_retain(hwm_footprint *footprint)
{
    HWM_HOLD_CHECK_LOCK;
    footprint->references++;
}

void hwm_footprint_release(hwm_footprint *footprint)
{
    HWM_HOLD_CHECK_LOCK;
    if (--footprint->references > 0) return;
    end_operation(footprint);
    set_listed(footprint, false);
    for (hwm_use use = 0; use < HWM_USES; use++) free(footprint->parts[use].runs.each);
    free(footprint);
}
