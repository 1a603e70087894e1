/* Allgather and all-to-all through shared memory, a piece of every block in each round. */
#include "coll/shm/paths.h"
#include "coll/shm/shm_coll.h"

/* Where a few blocks are far larger than a mailbox, all ranks would take part in rounds that move only those. */
enum { MAX_IRREGULAR_ROUNDS = 8 };

static int64_t piece_of(hwm_span block, int64_t done, int64_t limit)
{
    int64_t left = hwm_span_bytes(block) - done;
    return left > 0 ? hwm_min(left, limit) : 0;
}

/* Copies this rank's own block while the others arrive. */
static int copy_own_and_wait(hwm_shm_coll *shm, const hwm_collective *call, bool first_round)
{
    hwm_span to = hwm_block(&call->receive, shm->rank), from = hwm_block(&call->send, shm->rank);
    if (first_round && (to.base != from.base || to.type != from.type)) hwm_span_copy(to, from, hwm_span_bytes(to));
    return hwm_shm_coll_wait(shm);
}

int hwm_shm_coll_allgather(const hwm_collective *call)
{
    hwm_shm_coll *shm = hwm_shm_coll_of(call->comm);
    if (!shm) return HWM_DECLINED;
    const hwm_blocks *all = &call->receive;
    int64_t largest = hwm_blocks_largest(all, shm->size), total = hwm_blocks_bytes(all, 0, shm->size, shm->size);
    bool by_words = largest <= (int64_t)sizeof(uint64_t);
    int64_t done = 0;
    do {
        uint64_t word = 0;
        hwm_span mine = call->send.first;
        hwm_pack(mine, done, by_words ? (char *)&word : hwm_shm_coll_own_buffer(shm),
                 piece_of(mine, done, HWM_PUBLIC_BUFFER_BYTES));
        hwm_shm_coll_arrive(shm, HWM_SHM_ALLGATHER, total, word);
        int error = copy_own_and_wait(shm, call, done == 0);
        if (error) return error;
        for (int distance = 1; distance < shm->size; distance++) {
            int peer = hwm_shm_coll_peer(shm, distance);
            hwm_span block = hwm_block(all, peer);
            const void *piece = by_words ? (const void *)&shm->words[peer] : hwm_shm_coll_peer_buffer(shm, peer);
            hwm_unpack(block, done, piece, piece_of(block, done, HWM_PUBLIC_BUFFER_BYTES));
        }
    } while ((done += HWM_PUBLIC_BUFFER_BYTES) < largest);
    return MPI_SUCCESS;
}

/* In the v and w forms, the size of the whole block travels in front of its first piece. */
static int64_t *stated_bytes(const hwm_shm_coll *shm, int peer)
{
    return (int64_t *)hwm_shm_coll_mailbox(shm, peer) - 1;
}

static void post_pieces(const hwm_shm_coll *shm, const hwm_collective *call, int64_t done)
{
    for (int distance = 1; distance < shm->size; distance++) {
        int peer = hwm_shm_coll_peer(shm, distance);
        hwm_span block = hwm_block(&call->send, peer);
        if (call->irregular) *stated_bytes(shm, peer) = hwm_span_bytes(block);
        hwm_pack(block, done, hwm_shm_coll_mailbox(shm, peer), piece_of(block, done, shm->mailbox_bytes));
    }
}

static int collect_pieces(const hwm_shm_coll *shm, const hwm_collective *call, int64_t done)
{
    int error = MPI_SUCCESS;
    for (int distance = 1; distance < shm->size; distance++) {
        int peer = hwm_shm_coll_peer(shm, distance);
        hwm_span block = hwm_block(&call->receive, peer);
        int64_t capacity = hwm_span_bytes(block), sent = call->irregular ? *stated_bytes(shm, peer) : capacity;
        if (sent > capacity)
            error = hwm_fail(MPI_ERR_TRUNCATE, "rank %d sends %lld bytes but this rank has room for %lld", peer,
                             (long long)sent, (long long)capacity);
        if (sent > done)
            hwm_unpack(block, done, hwm_shm_coll_mailbox(shm, peer),
                       piece_of(block, done, hwm_min(sent - done, shm->mailbox_bytes)));
    }
    return error;
}

/* A piece leaves before its replacement arrives, so this also works in place. */
int hwm_shm_coll_alltoall(const hwm_collective *call)
{
    hwm_shm_coll *shm = hwm_shm_coll_of(call->comm);
    if (!shm) return HWM_DECLINED;
    int64_t limit = call->irregular && shm->size > 2 ? MAX_IRREGULAR_ROUNDS * shm->mailbox_bytes : INT64_MAX;
    int64_t largest = hwm_blocks_largest(&call->send, shm->size), done = 0;
    int truncation = MPI_SUCCESS;
    do {
        if (largest <= limit) post_pieces(shm, call, done);
        hwm_shm_coll_arrive(shm, call->irregular ? HWM_SHM_ALLTOALLV : HWM_SHM_ALLTOALL, call->irregular ? 0 : largest,
                            largest);
        int error = copy_own_and_wait(shm, call, done == 0);
        if (error) return error;
        for (int rank = 0; rank < shm->size; rank++)
            if ((int64_t)shm->words[rank] > largest) largest = (int64_t)shm->words[rank];
        if (largest > limit) return HWM_DECLINED;
        truncation = collect_pieces(shm, call, done);
    } while ((done += shm->mailbox_bytes) < largest);
    return truncation;
}
