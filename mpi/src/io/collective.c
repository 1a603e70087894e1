#include "io/collective.h"

#include "coll/collective.h"
#include "io/messages.h"
#include "p2p/progress.h"

#include <stdlib.h>

/* The sums of the survey. */
enum { BYTES, RUNS, RANGE_BYTES };

enum {
    /* From these mean lengths on, a system call for each run costs less than moving the data to an aggregator. */
    LONG_LOCAL_READ = 1 << 14,
    LONG_LOCAL_WRITE = 1 << 17,
    LONG_NETWORK_READ = 1 << 20,
    SHORTEST_DOMAIN = 1 << 18, /* unless the buffer is shorter */
};

/* Atomic mode needs one lock round all of a rank's access, and pieces need bytes that ascend. */
static bool can_offer(const hwm_file_transfer *transfer)
{
    return transfer->region.bytes > 0 && transfer->region.ascends && !transfer->file->atomic;
}

static void survey(hwm_file_collective *self)
{
    const hwm_file_transfer *transfer = self->transfer;
    hwm_agreement *mine = &self->agreement;
    *mine = (hwm_agreement){.least = INT64_MAX, .error = transfer->error};
    if (can_offer(transfer)) {
        self->offered = transfer->region.range;
        mine->least = self->offered.low;
        mine->most = self->offered.high;
        mine->sums[BYTES] = (double)transfer->region.bytes;
        mine->sums[RUNS] = (double)transfer->region.runs;
        mine->sums[RANGE_BYTES] = (double)(self->offered.high - self->offered.low);
    }
    self->request = hwm_agreement_start(transfer->file->comm, mine);
    self->step = HWM_SURVEYING;
}

/* The same on all ranks. Writes from several nodes are always buffered, so that no two write to one page or stripe. */
static bool needs_aggregators(const hwm_file_transfer *transfer, const hwm_agreement *all)
{
    const hwm_file_settings *settings = &transfer->file->settings;
    if (all->most == 0 || settings->asked.buffering == HWM_NEVER) return false;
    if (settings->asked.buffering == HWM_ALWAYS || (transfer->writes && settings->nodes > 1)) return true;
    bool interleaved = transfer->file->comm->size > 1 && all->sums[RANGE_BYTES] > all->sums[BYTES];
    int long_run = settings->nodes > 1 ? LONG_NETWORK_READ : transfer->writes ? LONG_LOCAL_WRITE : LONG_LOCAL_READ;
    return interleaved && all->sums[BYTES] < all->sums[RUNS] * long_run;
}

static void conclude(hwm_file_collective *self)
{
    self->agreement = (hwm_agreement){.error = self->transfer->error};
    self->request = hwm_agreement_start(self->transfer->file->comm, &self->agreement);
    self->step = HWM_CONCLUDING;
}

static void take_result(hwm_file_collective *self)
{
    hwm_file_transfer *transfer = self->transfer;
    hwm_error_save(&transfer->error, hwm_agreement_error(transfer->file->comm, &self->agreement));
    if (transfer->error.code) transfer->done = 0;
    self->step = HWM_CONCLUDED;
}

static void gather_ranges(hwm_file_collective *self)
{
    hwm_comm *comm = self->transfer->file->comm;
    int64_t bytes = sizeof self->offered;
    self->ranges = hwm_allocate(comm->size, bytes);
    hwm_collective call = {.comm = comm,
                           .send.first = hwm_span_of_bytes(&self->offered, bytes),
                           .receive = {.first = hwm_span_of_bytes(self->ranges, bytes), .step = bytes}};
    self->request = hwm_collective_request(&hwm_allgather_kind, &call, false);
    self->step = HWM_GATHERING;
}

static void choose_path(hwm_file_collective *self)
{
    if (self->agreement.error.code) {
        take_result(self);
    } else if (needs_aggregators(self->transfer, &self->agreement)) {
        gather_ranges(self);
    } else {
        hwm_file_transfer *transfer = self->transfer;
        transfer->contended = transfer->writes && self->agreement.sums[BYTES] > 1.5 * (double)transfer->region.bytes;
        hwm_transfer_independently(transfer);
        conclude(self);
    }
}

static hwm_domains cut_domains(const hwm_file_settings *settings, int64_t low, int64_t high)
{
    int64_t unit = settings->alignment, start = low / unit * unit;
    int64_t share = (high - start - 1) / settings->aggregator_count + 1;
    share = hwm_min(hwm_max(share, hwm_min(SHORTEST_DOMAIN, settings->buffer_bytes)), INT64_MAX - unit);
    return (hwm_domains){start, (share + unit - 1) / unit * unit};
}

static void begin_exchange(hwm_file_collective *self)
{
    hwm_file_transfer *transfer = self->transfer;
    hwm_domains domains = cut_domains(&transfer->file->settings, self->agreement.least, self->agreement.most);
    self->aggregator = hwm_aggregator_create(transfer, domains, self->ranges);
    free(self->ranges);
    if (can_offer(transfer))
        self->client = hwm_client_create(transfer, domains);
    else
        hwm_transfer_independently(transfer);
    self->step = HWM_EXCHANGING;
}

static bool exchange(hwm_file_collective *self)
{
    bool any = self->client && hwm_client_advance(self->client);
    any |= self->aggregator && hwm_aggregator_advance(self->aggregator);
    if (self->client && !hwm_client_has_finished(self->client)) return any;
    if (self->aggregator && !hwm_aggregator_has_finished(self->aggregator)) return any;
    free(self->client);
    free(self->aggregator);
    conclude(self);
    return true;
}

/* Takes one step if it can, and returns whether it did. */
static bool advance(hwm_file_collective *self)
{
    if (!hwm_retire(&self->request)) return false;
    switch (self->step) {
    case HWM_NOT_BEGUN: survey(self); break;
    case HWM_SURVEYING: choose_path(self); break;
    case HWM_GATHERING: begin_exchange(self); break;
    case HWM_EXCHANGING: return exchange(self);
    default: take_result(self);
    }
    return true;
}

/* All ranks have begun before the exchange does, so only the steps with a request can be part of a deadlock. */
void hwm_file_collective_run(hwm_file_transfer *transfer)
{
    hwm_file_collective self = {.transfer = transfer};
    hwm_file_drain(transfer->file);
    while (self.step != HWM_CONCLUDED) HWM_WAIT_FOR(advance(&self), hwm_depend_on_request(self.request));
}

static hwm_file_collective *oldest(const hwm_file *file)
{
    return hwm_list_empty(&file->collectives) ? NULL : HWM_CONTAINER(file->collectives.next, hwm_file_collective, link);
}

static bool advance_task(hwm_task *task)
{
    hwm_file_collective *self = HWM_CONTAINER(task, hwm_file_collective, task);
    bool any = false;
    while (self->step != HWM_CONCLUDED && advance(self)) any = true;
    if (self->step == HWM_EXCHANGING) return any;
    hwm_task_remove(task);
    if (self->request) {
        hwm_task_await_request(task, self->request);
        return any;
    }
    hwm_list_remove(&self->link);
    hwm_file_collective *next = oldest(self->transfer->file);
    if (next) hwm_task_add(&next->task);
    self->on_end(self);
    return true;
}

void hwm_file_collective_start(hwm_file_collective *collective)
{
    hwm_file *file = collective->transfer->file;
    collective->transfer->in_task = true;
    collective->task.advance = advance_task;
    hwm_list_append(&file->collectives, &collective->link);
    if (oldest(file) != collective) return;
    survey(collective);
    hwm_task_add(&collective->task);
}

void hwm_file_collectives_explain(const hwm_file *file)
{
    if (oldest(file)) hwm_depend_on_request(oldest(file)->request);
}
