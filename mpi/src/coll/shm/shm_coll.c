#include "coll/shm/shm_coll.h"

#include "coll/shm/paths.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    FIRST_ATTEMPT = 4,     /* calls; a communicator that sees fewer would not repay the page faults */
    MAX_RANKS = 256,       /* a round reads every rank's flag */
    ROW_BYTES = 128 << 10, /* of all the mailboxes that a rank holds, which should stay in its cache */
    MAX_REGIONS_PER_RANK = 64,
    MAX_RANK_REGIONS = 1024, /* ranks times their regions, at up to 210 KiB each */
};

static int region_count;

static void release(hwm_shm_coll *shm)
{
    bool last = atomic_fetch_add(&shm->released->value, 1) == (uint64_t)shm->size - 1;
    munmap(shm->released, shm->bytes);
    if (last) hwm_shared_destroy(shm->key, shm->bytes);
    free(shm);
    region_count--;
}

static void *carve(hwm_shm_coll *shm, void *region, size_t bytes)
{
    void *part = hwm_displace(region, shm->bytes);
    shm->bytes += (bytes + HWM_CACHE_LINE - 1) & -(size_t)HWM_CACHE_LINE;
    return part;
}

/* With a NULL region it only measures. */
static void lay_out(hwm_shm_coll *shm, void *region)
{
    size_t size = shm->size;
    shm->bytes = 0;
    shm->mailbox_bytes = hwm_min(HWM_PUBLIC_BUFFER_BYTES, ROW_BYTES / shm->size & -HWM_CACHE_LINE);
    shm->released = carve(shm, region, 2 * sizeof(hwm_padded_counter)); /* processors fetch lines in pairs */
    shm->flags = carve(shm, region, (size + 2) * sizeof(hwm_barrier_flag));
    shm->bcasts_read = carve(shm, region, size * sizeof(hwm_padded_counter));
    shm->bcast_slots = carve(shm, region, HWM_BCAST_SLOTS * sizeof(hwm_bcast_slot));
    shm->public_buffers = carve(shm, region, 2 * size * HWM_PUBLIC_BUFFER_BYTES);
    shm->mailboxes = carve(shm, region, size * size * (HWM_CACHE_LINE + shm->mailbox_bytes));
}

static uint64_t allreduce_max(hwm_comm *comm, uint64_t value)
{
    hwm_span span = {(char *)&value, 1, hwm_datatype_find(MPI_UINT64_T)};
    hwm_collective call = {.comm = comm, .send.first = span, .receive.first = span, .in_place = true};
    hwm_reducer_init(&call.reducer, &hwm_ops[HWM_MAX], span.type);
    hwm_collective_run_by_messages(&hwm_allreduce_kind, &call);
    return value;
}

/* If any rank is short of memory or is at its limit of regions, all continue with messages. */
static hwm_shm_coll *create_region(hwm_comm *comm)
{
    hwm_shm_coll *shm = hwm_allocate(1, sizeof *shm + comm->size * sizeof *shm->words);
    shm->comm = comm;
    shm->rank = comm->rank;
    shm->size = comm->size;
    shm->world_ranks = comm->group->world_ranks;
    lay_out(shm, NULL);

    bool allowed = ++region_count <= MAX_REGIONS_PER_RANK &&
                   (comm == &hwm_world || region_count <= MAX_RANK_REGIONS / hwm_world.size);
    shm->key = allreduce_max(comm, allowed && comm->rank == 0 ? hwm_shared_create(shm->bytes) : 0);
    void *region = allowed && shm->key ? hwm_shared_map(shm->key, shm->bytes, NULL) : NULL;
    if (shm->key && !allreduce_max(comm, !region)) {
        lay_out(shm, region);
        return shm;
    }
    if (region) munmap(region, shm->bytes);
    if (shm->key && comm->rank == 0) hwm_shared_destroy(shm->key, shm->bytes);
    free(shm);
    region_count--;
    return NULL;
}

/* Attempts come at powers of two, so failures cost little, and a region is still created once another is freed. */
hwm_shm_coll *hwm_shm_coll_try_create(hwm_comm *comm)
{
    uint64_t calls = ++comm->calls_without_shm;
    if (calls < FIRST_ATTEMPT || (calls & (calls - 1)) || comm->size < 2 || comm->size > MAX_RANKS) return NULL;
    for (int rank = 0; rank < comm->size; rank++)
        if (!hwm_shares_memory(comm->group->world_ranks[rank])) return NULL;
    comm->release_shm = release;
    return comm->shm = create_region(comm);
}

void hwm_shm_coll_wake_all(const hwm_shm_coll *shm)
{
    for (int distance = 1; distance < shm->size; distance++)
        hwm_wake(shm->world_ranks[hwm_shm_coll_peer(shm, distance)]);
}

HWM_COLD static int report_mismatch(int peer, uint32_t theirs, hwm_shm_coll_kind kind, int64_t bytes)
{
    static const char *const names[HWM_SHM_KINDS] = {"MPI_Barrier",   "MPI_Bcast",         "MPI_Allgather",
                                                     "MPI_Alltoall",  "MPI_Alltoallv",     "MPI_Reduce",
                                                     "MPI_Allreduce", "MPI_Reduce_scatter"};
    if (theirs % HWM_SHM_KINDS != kind)
        return hwm_fail(MPI_ERR_OTHER, "rank %d called %s instead: all ranks must call collectives in the same order",
                        peer, names[theirs % HWM_SHM_KINDS]);
    return hwm_fail(MPI_ERR_TRUNCATE, "this rank's counts come to %lld bytes, but rank %d's do not: they must agree",
                    (long long)bytes, peer);
}

int hwm_shm_coll_wait(hwm_shm_coll *shm)
{
    uint64_t round = shm->round;
    uint32_t signature = hwm_shm_coll_signature(shm);
    int error = MPI_SUCCESS;
    for (int distance = 1; distance < shm->size; distance++) {
        int peer = hwm_shm_coll_peer(shm, distance);
        hwm_barrier_flag *flag = &shm->flags[peer];
        HWM_WAIT_FOR(atomic_load_explicit(&flag->round, memory_order_acquire) >= round,
                     hwm_depend_on_rank(HWM_WAITS_FOR_COLLECTIVE, shm->comm, peer, 0));
        shm->words[peer] = flag->words[round & 1];
        if (HWM_UNLIKELY(flag->signatures[round & 1] != signature) && !error)
            error = report_mismatch(peer, flag->signatures[round & 1], shm->kind, shm->stated_bytes);
    }
    /* The last rank to arrive finds every flag set and wakes the others. An earlier wake-up would be wasted. */
    hwm_shm_coll_wake_all(shm);
    return error;
}

int hwm_shm_coll_barrier(const hwm_collective *call)
{
    hwm_shm_coll *shm = hwm_shm_coll_of(call->comm);
    return shm ? hwm_shm_coll_sync(shm, HWM_SHM_BARRIER, 0, 0) : HWM_DECLINED;
}
