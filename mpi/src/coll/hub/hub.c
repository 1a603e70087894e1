#include "coll/hub/hub.h"

#include "coll/hub/paths.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    FIRST_ATTEMPT = 4,     /* calls; a communicator that sees fewer would not repay the page faults */
    MAX_RANKS = 256,       /* a meeting reads every rank's flag */
    ROW_BYTES = 128 << 10, /* of all the mailboxes that a rank holds, which should stay in its cache */
    MAX_HUBS_A_RANK = 64,
    MAX_SEATS = 1024, /* ranks times their hubs. A seat takes up to 210 KiB */
};

static int hubs;

static void leave(hwm_hub *hub)
{
    bool last = atomic_fetch_add(&hub->departures->value, 1) == (uint64_t)hub->size - 1;
    munmap(hub->departures, hub->bytes);
    if (last) hwm_shared_destroy(hub->key, hub->bytes);
    free(hub);
    hubs--;
}

static void *carve(hwm_hub *hub, void *region, size_t bytes)
{
    void *part = hwm_displace(region, hub->bytes);
    hub->bytes += (bytes + HWM_CACHE_LINE - 1) & -(size_t)HWM_CACHE_LINE;
    return part;
}

/* With a NULL region it only measures. */
static void lay_out(hwm_hub *hub, void *region)
{
    size_t size = hub->size;
    hub->bytes = 0;
    hub->mailbox_bytes = hwm_min(HWM_NOTICE_BYTES, ROW_BYTES / hub->size & -HWM_CACHE_LINE);
    hub->departures = carve(hub, region, 2 * sizeof(hwm_counter)); /* processors fetch lines in pairs */
    hub->flags = carve(hub, region, (size + 2) * sizeof(hwm_flag));
    hub->bulletins_read = carve(hub, region, size * sizeof(hwm_counter));
    hub->bulletins = carve(hub, region, HWM_BULLETINS * sizeof(hwm_bulletin));
    hub->notices = carve(hub, region, 2 * size * HWM_NOTICE_BYTES);
    hub->mailboxes = carve(hub, region, size * size * (HWM_CACHE_LINE + hub->mailbox_bytes));
}

static uint64_t largest_of_all(hwm_comm *comm, uint64_t value)
{
    hwm_span span = {(char *)&value, 1, hwm_datatype_find(MPI_UINT64_T)};
    hwm_collective call = {.comm = comm, .send.first = span, .receive.first = span, .in_place = true};
    hwm_reducer_init(&call.reducer, &hwm_ops[HWM_MAX], span.type);
    hwm_collective_run_by_messages(&hwm_allreduce_kind, &call);
    return value;
}

/* If any rank is short of memory or has hubs enough, all go on without one. */
static hwm_hub *open_hub(hwm_comm *comm)
{
    hwm_hub *hub = hwm_allocate(1, sizeof *hub + comm->size * sizeof *hub->words);
    hub->comm = comm;
    hub->rank = comm->rank;
    hub->size = comm->size;
    hub->world_ranks = comm->group->world_ranks;
    lay_out(hub, NULL);

    bool allowed = ++hubs <= MAX_HUBS_A_RANK && (comm == &hwm_world || hubs <= MAX_SEATS / hwm_world.size);
    hub->key = largest_of_all(comm, allowed && comm->rank == 0 ? hwm_shared_create(hub->bytes) : 0);
    void *region = allowed && hub->key ? hwm_shared_map(hub->key, hub->bytes, NULL) : NULL;
    if (hub->key && !largest_of_all(comm, !region)) {
        lay_out(hub, region);
        return hub;
    }
    if (region) munmap(region, hub->bytes);
    if (hub->key && comm->rank == 0) hwm_shared_destroy(hub->key, hub->bytes);
    free(hub);
    hubs--;
    return NULL;
}

/* Attempts come at powers of two, so refusals cost next to nothing and room that becomes free is still found. */
hwm_hub *hwm_hub_consider(hwm_comm *comm)
{
    uint64_t calls = ++comm->calls_without_hub;
    if (calls < FIRST_ATTEMPT || (calls & (calls - 1)) || comm->size < 2 || comm->size > MAX_RANKS) return NULL;
    for (int rank = 0; rank < comm->size; rank++)
        if (!hwm_shares_memory(comm->group->world_ranks[rank])) return NULL;
    comm->leave_hub = leave;
    return comm->hub = open_hub(comm);
}

void hwm_hub_wake_all(const hwm_hub *hub)
{
    for (int distance = 1; distance < hub->size; distance++) hwm_wake(hub->world_ranks[hwm_hub_peer(hub, distance)]);
}

HWM_COLD static int disagreement(int peer, uint32_t theirs, hwm_purpose purpose, int64_t bytes)
{
    static const char *const names[HWM_PURPOSES] = {"MPI_Barrier",   "MPI_Bcast",         "MPI_Allgather",
                                                    "MPI_Alltoall",  "MPI_Alltoallv",     "MPI_Reduce",
                                                    "MPI_Allreduce", "MPI_Reduce_scatter"};
    if (theirs % HWM_PURPOSES != purpose)
        return hwm_fail(MPI_ERR_OTHER, "rank %d called %s instead: all ranks must call collectives in the same order",
                        peer, names[theirs % HWM_PURPOSES]);
    return hwm_fail(MPI_ERR_TRUNCATE, "this rank's counts come to %lld bytes, but rank %d's do not: they must agree",
                    (long long)bytes, peer);
}

int hwm_hub_await(hwm_hub *hub)
{
    uint64_t round = hub->round;
    uint32_t signature = hwm_hub_signature(hub);
    int error = MPI_SUCCESS;
    for (int distance = 1; distance < hub->size; distance++) {
        int peer = hwm_hub_peer(hub, distance);
        hwm_flag *flag = &hub->flags[peer];
        HWM_WAIT_FOR(atomic_load_explicit(&flag->round, memory_order_acquire) >= round,
                     hwm_depend_on_rank(HWM_WAITS_FOR_COLLECTIVE, hub->comm, peer, 0));
        hub->words[peer] = flag->words[round & 1];
        if (HWM_UNLIKELY(flag->signatures[round & 1] != signature) && !error)
            error = disagreement(peer, flag->signatures[round & 1], hub->purpose, hub->stated_bytes);
    }
    /* The last rank to come finds every flag raised. Waking any sooner would only interrupt the sleepers. */
    hwm_hub_wake_all(hub);
    return error;
}

int hwm_hub_barrier(const hwm_collective *call)
{
    hwm_hub *hub = hwm_hub_of(call->comm);
    return hub ? hwm_hub_meet(hub, HWM_FOR_BARRIER, 0, 0) : HWM_DECLINED;
}
