#include "check/footprint.h"

#include "check/variables.h"

#include <stdlib.h>

typedef struct hwm_footprint_part part;

static hwm_interval *open_parts[HWM_USES];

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
        hwm_report_error(footprint->site, "the datatype has been freed");
    hwm_variable_verify(buffer);
    hwm_runs_add(&footprint->parts[use].runs, buffer);
}

hwm_footprint *hwm_footprint_finish(hwm_footprint *footprint)
{
    for (hwm_use use = 0; use < HWM_USES; use++) {
        part *each = &footprint->parts[use];
        if (hwm_runs_normalise(&each->runs) && use == HWM_WRITTEN)
            hwm_report_error(footprint->site,
                             "parts of the receive buffer overlap each other; check the datatype's strides "
                             "and the displacements");
        if (each->runs.count == 0) continue;
        each->hull = (hwm_interval){.low = each->runs.each[0].low, .high = each->runs.each[each->runs.count - 1].high};
        each->footprint = footprint;
    }
    if (hwm_runs_overlap(&footprint->parts[HWM_READ].runs, &footprint->parts[HWM_WRITTEN].runs))
        hwm_report_error(footprint->site, "the buffer that it reads overlaps the one that it writes");
    return footprint;
}

static bool collides(const hwm_interval *member, const void *context)
{
    const part *pending = HWM_CONTAINER(member, part, hull), *added = context;
    return hwm_runs_overlap(&pending->runs, &added->runs);
}

static bool is_identical_get(const part *first, const part *second)
{
    return first->footprint->source && first->footprint->source == second->footprint->source &&
           first->hull.low == second->hull.low && first->hull.high == second->hull.high;
}

static void require_no_overlap(const hwm_footprint *footprint)
{
    static const char *const verbs[] = {"reads", "writes"};
    for (hwm_use ours = 0; ours < HWM_USES; ours++) {
        const part *added = &footprint->parts[ours];
        for (hwm_use theirs = ours == HWM_READ ? HWM_WRITTEN : HWM_READ; added->runs.count && theirs < HWM_USES;
             theirs++) {
            hwm_interval *found =
                hwm_intervals_find(open_parts[theirs], added->hull.low, added->hull.high, collides, added);
            const part *pending = found ? HWM_CONTAINER(found, part, hull) : NULL;
            if (pending && !is_identical_get(pending, added))
                hwm_report_error(hwm_rank_site_here(), "it %s a buffer that overlaps the one that the pending %s %s",
                                 verbs[ours], hwm_rank_site_text(pending->footprint->site).text, verbs[theirs]);
        }
    }
}

void hwm_footprint_check_blocking(hwm_footprint *footprint)
{
    require_no_overlap(footprint);
    hwm_footprint_release(footprint);
}

static void take_checksum(part *each)
{
    each->checksum = hwm_runs_checksum(&each->runs);
    each->has_checksum = true;
}

void hwm_footprint_open(hwm_footprint *footprint)
{
    require_no_overlap(footprint);
    footprint->open = true;
    take_checksum(&footprint->parts[HWM_READ]);
    for (hwm_use use = 0; use < HWM_USES; use++) {
        part *each = &footprint->parts[use];
        if (each->runs.count) hwm_intervals_add(&open_parts[use], &each->hull);
        hwm_frame_watch_begin(&each->watch, &each->runs, "the operation was complete");
    }
}

void hwm_footprint_checksum_result(hwm_footprint *footprint)
{
    take_checksum(&footprint->parts[HWM_WRITTEN]);
}

static void withdraw(hwm_footprint *footprint)
{
    footprint->open = false;
    for (hwm_use use = 0; use < HWM_USES; use++) {
        part *each = &footprint->parts[use];
        if (each->runs.count) hwm_intervals_remove(&open_parts[use], &each->hull);
        hwm_frame_watch_end(&each->watch);
        each->has_checksum = false;
    }
}

void hwm_footprint_close(hwm_footprint *footprint)
{
    if (!footprint->open) return;
    for (hwm_use use = 0; use < HWM_USES; use++) {
        const part *each = &footprint->parts[use];
        if (each->has_checksum && each->checksum != hwm_runs_checksum(&each->runs))
            hwm_report_error(footprint->site, "the %s buffer was changed before %s completed the operation",
                             use == HWM_READ ? "send" : "result", hwm_rank_site_text(hwm_rank_site_here()).text);
    }
    withdraw(footprint);
}

void hwm_footprint_release(hwm_footprint *footprint)
{
    if (--footprint->references > 0) return;
    if (footprint->open) withdraw(footprint);
    for (hwm_use use = 0; use < HWM_USES; use++) free(footprint->parts[use].runs.each);
    free(footprint);
}
