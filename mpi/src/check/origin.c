/* The origin's side of the one-sided checks: tracking local buffers and recording accesses.
 *
 * Each operation is finished within its call. Whatever changes its buffers afterwards is therefore the program. */
#include "check/node_state.h"
#include "check/order.h"
#include "check/signature.h"
#include "check/window_state.h"
#include "rma/origin_side.h"

#include <stdlib.h>

/* One operation, as the checker sees it. */
typedef struct issued {
    hwm_win *window;
    int rank, owner; /* of the target, in the window and in MPI_COMM_WORLD */
    hwm_target_check_state *target;
    hwm_runs runs; /* in bytes from the target's base */
    hwm_memory_access access;
    hwm_access_log log; /* one entry for each run, or none */
} issued;

static hwm_manner manner_of(const hwm_operation *operation, hwm_access access)
{
    const hwm_datatype *element = operation->target.type->element;
    hwm_manner manner = {.by = HWM_BY_COPY, .writes = operation->kind == HWM_PUT};
    manner.passive = access >= HWM_ACCESS_UNCHECKED;
    if (operation->kind < HWM_ACCUMULATE) return manner;
    manner.by = HWM_BY_ATOMIC;
    manner.op = operation->kind == HWM_ACCUMULATE ? operation->op : UINT8_MAX;
    manner.writes = manner.op != HWM_NO_OP;
    manner.scalar = operation->target.type->scalar;
    manner.unit = element && element->dense ? element->size : 1;
    return manner;
}

static issued describe(hwm_win *window, int rank, MPI_Aint displacement, const hwm_operation *operation)
{
    const hwm_target *target = &window->targets[rank];
    issued self = {.window = window,
                   .rank = rank,
                   .owner = window->comm->group->world_ranks[rank],
                   .target = &window->check->targets[rank],
                   .access = {.site = hwm_rank_site_here(), .manner = manner_of(operation, target->access)}};
    hwm_span there = operation->target;
    there.base = hwm_displace(NULL, displacement * target->part.disp_unit);
    hwm_runs_add(&self.runs, there, hwm_span_bytes(operation->result.count ? there : operation->origin));
    if (hwm_runs_normalise(&self.runs) && self.access.manner.writes)
        HWM_REPORT(HWM_FINDING_OVERLAP, self.access.site, HWM_NO_SITE,
                   "parts of the target's datatype overlap each other");
    return self;
}

/* An access to this rank itself is an error of the call, which the program may handle. */
static bool report_unattached(const issued *self)
{
    if (self->window->flavor != MPI_WIN_FLAVOR_DYNAMIC || !hwm_cross_rank_checks ||
        self->rank == self->window->comm->rank || !hwm_looks_for(HWM_FINDING_UNATTACHED))
        return false;
    for (size_t i = 0; i < self->runs.count; i++) {
        hwm_run run = self->runs.each[i];
        uintptr_t gap = hwm_first_unattached(self->window, self->owner, run);
        if (gap == run.high) continue;
        HWM_REPORT(HWM_FINDING_UNATTACHED, self->access.site, HWM_NO_SITE,
                   "rank %d has attached no memory for byte %zu of the %zu at target_disp = %p", self->owner,
                   (size_t)(gap - run.low), (size_t)(run.high - run.low), (void *)run.low);
        return true;
    }
    return false;
}

static void compare_signatures(const char *name, hwm_span local, hwm_span target, int64_t bytes)
{
    hwm_signature ours = hwm_signature_of(local.type, bytes), theirs = hwm_signature_of(target.type, bytes);
    if (!hwm_signatures_match(ours, theirs))
        HWM_REPORT(HWM_FINDING_SIGNATURE, hwm_rank_site_here(), HWM_NO_SITE,
                   "the type signatures differ: the %s is %s, but the target is %s", name,
                   hwm_signature_text(ours).text, hwm_signature_text(theirs).text);
}

static hwm_footprint *footprint_of(const hwm_operation *operation)
{
    compare_signatures("origin", operation->origin, operation->target, hwm_span_bytes(operation->origin));
    if (operation->result.count)
        compare_signatures("result", operation->result, operation->target, hwm_span_bytes(operation->target));
    hwm_footprint *footprint = hwm_footprint_create();
    footprint->one_sided = true;
    hwm_footprint_add(footprint, operation->origin, HWM_READ);
    hwm_footprint_add(footprint, operation->result, HWM_WRITTEN);
    if (operation->compare && operation->compare != operation->result.base)
        hwm_footprint_add(footprint, (hwm_span){(char *)operation->compare, 1, operation->origin.type}, HWM_READ);
    hwm_footprint_open(hwm_footprint_finish(footprint), false);
    return footprint;
}

static hwm_window_bytes bytes_of(const issued *self, hwm_run run)
{
    uintptr_t base = self->target->base;
    return (hwm_window_bytes){self->owner, base, {base + run.low, base + run.high}};
}

/* More than a history holds would only push the earlier ones out. */
static void record(issued *self)
{
    hwm_window_check_state *check = self->window->check;
    bool passive = self->access.manner.passive;
    size_t waiting = passive ? self->target->passive.count : check->entries;
    if (!hwm_cross_rank_checks || self->runs.count == 0 || waiting + self->runs.count > HWM_POOL_ENTRIES) {
        check->incomplete = true;
        return;
    }
    HWM_HOLD_CHECK_LOCK;
    hwm_access_entry *entries = hwm_access_log_extend(&self->log, self->runs.count);
    for (size_t i = 0; i < self->runs.count; i++) {
        hwm_run run = self->runs.each[i];
        hwm_ticket ticket = hwm_race_check(bytes_of(self, run), &self->access, hwm_strand());
        entries[i] = (hwm_access_entry){run, self->access.site, ticket, .writes = self->access.manner.writes};
    }
}

/* Checksum what the target holds in each of the entries' runs, as `before` or `after`. */
static void sample(const issued *self, bool after)
{
    hwm_win *window = self->window;
    if (self->access.manner.passive || !self->access.manner.writes || window->flavor == MPI_WIN_FLAVOR_DYNAMIC) return;
    for (size_t i = 0; i < self->log.count && !hwm_node_checks->ranks[self->owner].instrumented; i++) {
        hwm_access_entry *entry = &self->log.each[i];
        int64_t bytes = entry->run.high - entry->run.low;
        char *copy = hwm_reallocate(NULL, bytes, 1);
        hwm_operation get = {.kind = HWM_GET,
                             .origin = hwm_span_of_bytes(NULL, 0),
                             .result = hwm_span_of_bytes(copy, bytes),
                             .target = hwm_span_of_bytes(NULL, bytes)};
        hwm_win_issue(window, self->rank, (MPI_Aint)entry->run.low, &get, NULL);
        if (window->origin_side) hwm_origin_side_flush(window, self->rank, false);
        *(after ? &entry->after : &entry->before) = hwm_checksum(copy, bytes);
        free(copy);
    }
}

/* Ranks build their own locks and flags from passive writes and the atomic operations that fetch. */
static int carry_out(const issued *self, MPI_Aint displacement, hwm_operation *operation, hwm_request *request)
{
    hwm_manner manner = self->access.manner;
    bool signals = manner.passive && hwm_cross_rank_checks;
    if (signals && manner.writes) hwm_order_release(hwm_flag_key(self->owner));
    sample(self, false);
    int error = hwm_win_access(self->window, self->rank, displacement, operation, request);
    if (!error && self->window->origin_side) hwm_origin_side_flush(self->window, self->rank, true);
    sample(self, true);
    if (!signals || manner.by != HWM_BY_ATOMIC || !operation->result.count) return error;
    HWM_HOLD_CHECK_LOCK;
    hwm_order_acquire(hwm_flag_key(self->owner));
    for (size_t i = 0; i < self->log.count; i++)
        hwm_race_poll(bytes_of(self, self->log.each[i].run), self->log.each[i].ticket, hwm_strand());
    return error;
}

/* An operation that has fetched its result is complete at the target too. Others wait for a flush, or for the target to
 * end its epoch. */
static void await_completion(const issued *self, hwm_footprint *footprint, bool fetches)
{
    size_t count = self->log.count;
    bool passive = self->access.manner.passive;
    for (size_t i = 0; i < count && (fetches || passive); i++)
        hwm_open_accesses_add(fetches ? &footprint->accesses : &self->target->passive, self->owner,
                              self->log.each[i].ticket);
    if (count && !passive) {
        memcpy(hwm_access_log_extend(&self->target->active, count), self->log.each, count * sizeof *self->log.each);
        self->window->check->entries += count;
    }
    hwm_pending_operation *pending = hwm_allocate(1, sizeof *pending);
    pending->footprint = footprint;
    hwm_list_append(&self->target->pending, &pending->link);
}

static int check_and_issue(issued *self, MPI_Aint displacement, hwm_operation *operation, hwm_request *request)
{
    hwm_access access = self->window->targets[self->rank].access;
    if (access == HWM_ACCESS_POSTED) hwm_order_acquire(hwm_window_key(HWM_KEY_POST, self->window, self->rank));
    hwm_footprint *footprint = footprint_of(operation);
    record(self);
    int error = carry_out(self, displacement, operation, request);
    await_completion(self, footprint, operation->result.count);
    if (error) {
        hwm_footprint_close(footprint);
        return error;
    }
    hwm_footprint_checksum_result(footprint);
    if (access == HWM_ACCESS_NONE) self->window->check->unfenced = footprint->site;
    if (request) {
        hwm_footprint_retain(footprint);
        hwm_check_request(request, footprint);
    }
    return MPI_SUCCESS;
}

/* An operation on memory that is not attached is left out, so that the job can go on. */
int hwm_checked_access(hwm_win *window, int rank, MPI_Aint displacement, hwm_operation *operation, hwm_request *request)
{
    if (hwm_operation_is_empty(operation)) return hwm_win_access(window, rank, displacement, operation, request);
    int error = hwm_win_check_access(window, rank, displacement, operation);
    if (error) return error;
    issued self = describe(window, rank, displacement, operation);
    if (!report_unattached(&self))
        error = check_and_issue(&self, displacement, operation, request);
    else if (request)
        hwm_request_complete(request, MPI_SUCCESS);
    free(self.runs.each);
    free(self.log.each);
    return error;
}

void hwm_complete_pending(hwm_target_check_state *target)
{
    for (hwm_link *link = target->pending.next, *next; link != &target->pending; link = next) {
        next = link->next;
        hwm_pending_operation *pending = HWM_CONTAINER(link, hwm_pending_operation, link);
        hwm_footprint_close(pending->footprint);
        hwm_footprint_release(pending->footprint);
        free(pending);
    }
    hwm_list_init(&target->pending);
}
