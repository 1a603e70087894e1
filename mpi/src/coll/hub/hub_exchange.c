/* Allgather and all-to-all through a hub, a piece of every block in each round. */
#include "coll/hub/hub.h"
#include "coll/hub/paths.h"

/* Where a few blocks are far larger than a mailbox, all ranks would attend meetings that only concern those. */
enum { MAX_IRREGULAR_ROUNDS = 8 };

static int64_t piece_of(hwm_span block, int64_t done, int64_t limit)
{
    int64_t left = hwm_span_bytes(block) - done;
    return left > 0 ? hwm_min(left, limit) : 0;
}

/* Copying this rank's own block fills the wait for the others. */
static int await_busily(hwm_hub *hub, const hwm_collective *call, bool first_round)
{
    hwm_span to = hwm_block(&call->receive, hub->rank), from = hwm_block(&call->send, hub->rank);
    if (first_round && (to.base != from.base || to.type != from.type)) hwm_span_copy(to, from, hwm_span_bytes(to));
    return hwm_hub_await(hub);
}

int hwm_hub_allgather(const hwm_collective *call)
{
    hwm_hub *hub = hwm_hub_of(call->comm);
    if (!hub) return HWM_DECLINED;
    const hwm_blocks *all = &call->receive;
    int64_t largest = hwm_blocks_largest(all, hub->size), total = hwm_blocks_bytes(all, 0, hub->size, hub->size);
    bool by_words = largest <= (int64_t)sizeof(uint64_t);
    int64_t done = 0;
    do {
        uint64_t word = 0;
        hwm_span mine = call->send.first;
        hwm_pack(mine, done, by_words ? (char *)&word : hwm_hub_draft(hub), piece_of(mine, done, HWM_NOTICE_BYTES));
        hwm_hub_arrive(hub, HWM_FOR_ALLGATHER, total, word);
        int error = await_busily(hub, call, done == 0);
        if (error) return error;
        for (int distance = 1; distance < hub->size; distance++) {
            int peer = hwm_hub_peer(hub, distance);
            hwm_span block = hwm_block(all, peer);
            const void *piece = by_words ? (const void *)&hub->words[peer] : hwm_hub_notice(hub, peer);
            hwm_unpack(block, done, piece, piece_of(block, done, HWM_NOTICE_BYTES));
        }
    } while ((done += HWM_NOTICE_BYTES) < largest);
    return MPI_SUCCESS;
}

/* In the v and w forms, the size of the whole block travels in front of its first piece. */
static int64_t *stated_bytes(const hwm_hub *hub, int peer)
{
    return (int64_t *)hwm_hub_mailbox(hub, peer) - 1;
}

static void post_pieces(const hwm_hub *hub, const hwm_collective *call, int64_t done)
{
    for (int distance = 1; distance < hub->size; distance++) {
        int peer = hwm_hub_peer(hub, distance);
        hwm_span block = hwm_block(&call->send, peer);
        if (call->irregular) *stated_bytes(hub, peer) = hwm_span_bytes(block);
        hwm_pack(block, done, hwm_hub_mailbox(hub, peer), piece_of(block, done, hub->mailbox_bytes));
    }
}

static int collect_pieces(const hwm_hub *hub, const hwm_collective *call, int64_t done)
{
    int error = MPI_SUCCESS;
    for (int distance = 1; distance < hub->size; distance++) {
        int peer = hwm_hub_peer(hub, distance);
        hwm_span block = hwm_block(&call->receive, peer);
        int64_t room = hwm_span_bytes(block), sent = call->irregular ? *stated_bytes(hub, peer) : room;
        if (sent > room)
            error = hwm_fail(MPI_ERR_TRUNCATE, "rank %d sends %lld bytes but this rank has room for %lld", peer,
                             (long long)sent, (long long)room);
        if (sent > done)
            hwm_unpack(block, done, hwm_hub_mailbox(hub, peer),
                       piece_of(block, done, hwm_min(sent - done, hub->mailbox_bytes)));
    }
    return error;
}

/* A piece leaves before its replacement arrives, so this works in place as it is. */
int hwm_hub_alltoall(const hwm_collective *call)
{
    hwm_hub *hub = hwm_hub_of(call->comm);
    if (!hub) return HWM_DECLINED;
    int64_t limit = call->irregular && hub->size > 2 ? MAX_IRREGULAR_ROUNDS * hub->mailbox_bytes : INT64_MAX;
    int64_t largest = hwm_blocks_largest(&call->send, hub->size), done = 0;
    int truncation = MPI_SUCCESS;
    do {
        if (largest <= limit) post_pieces(hub, call, done);
        hwm_hub_arrive(hub, call->irregular ? HWM_FOR_ALLTOALLV : HWM_FOR_ALLTOALL, call->irregular ? 0 : largest,
                       largest);
        int error = await_busily(hub, call, done == 0);
        if (error) return error;
        for (int rank = 0; rank < hub->size; rank++)
            if ((int64_t)hub->words[rank] > largest) largest = (int64_t)hub->words[rank];
        if (largest > limit) return HWM_DECLINED;
        truncation = collect_pieces(hub, call, done);
    } while ((done += hub->mailbox_bytes) < largest);
    return truncation;
}
