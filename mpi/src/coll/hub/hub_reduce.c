/* Reductions through a hub. Items lie in shared memory as they would in an array, and are combined right there. */
#include "coll/hub/hub.h"
#include "coll/hub/paths.h"
#include "coll/tree.h"

enum {
    WHOLE_BYTES = 4 << 10, /* from all ranks together, which take less time to combine than one more meeting */
    MANY_RANKS = 32,       /* beyond this, p tiny mailboxes lose to log p messages */
    SMALLEST_SLICE = 256,
    EVERYONE = MPI_ANY_SOURCE, /* as a root */
};

/* The hub, if the call's items can be laid out in its mailboxes. */
HWM_INLINE hwm_hub *hub_for(const hwm_collective *call, int64_t bytes)
{
    const hwm_datatype *type = call->reducer.type;
    hwm_hub *hub = hwm_hub_of(call->comm);
    if (!hub || type->size == 0 || type->extent > hub->mailbox_bytes) return NULL;
    if (type->true_lower_bound < 0 || type->true_lower_bound + type->true_extent > type->extent) return NULL;
    bool in_words = bytes <= (int64_t)sizeof(uint64_t);
    return hub->size <= MANY_RANKS || in_words || bytes >= hub->size * SMALLEST_SLICE ? hub : NULL;
}

HWM_INLINE void copy_items(const void *to, const void *from, hwm_span like)
{
    hwm_span target = {(char *)to, like.count, like.type}, source = {(char *)from, like.count, like.type};
    if (like.count == 0) return;
    if (like.type->dense)
        hwm_move(hwm_span_start(target), hwm_span_start(source), hwm_span_bytes(like));
    else
        hwm_span_copy(target, source, hwm_span_bytes(like));
}

/* Up to `limit` items from `first` on. */
static hwm_span piece_of(hwm_span span, int64_t first, int64_t limit)
{
    return hwm_span_slice(span, first, first < span.count ? hwm_min(span.count - first, limit) : 0);
}

/* Work through the reduction tree. Rank r's operand lies at `operands + r * stride`, which is overwritten, except that
 * this rank's is `mine` to begin with. */
HWM_INLINE void combine_all(const hwm_hub *hub, const hwm_reducer *reducer, char *operands, int64_t stride,
                            hwm_span mine, void *out)
{
    hwm_tree tree = hwm_tree_of(hub->size);
    for (int index = 0; index < hub->size - 1; index++) {
        hwm_merge merge = hwm_tree_merge(tree, index);
        char *left = operands + merge.left * stride, *right = operands + merge.right * stride;
        hwm_combine(reducer, merge.left == hub->rank ? mine.base : left, merge.right == hub->rank ? mine.base : right,
                    index == hub->size - 2 ? out : right, mine.count);
        if (merge.right == hub->rank) mine.base = right;
    }
}

static void combine_mailboxes(const hwm_hub *hub, const hwm_reducer *reducer, hwm_span mine, void *out)
{
    char *first = hwm_hub_mailbox(hub, 0);
    combine_all(hub, reducer, first, hwm_hub_mailbox(hub, 1) - first, mine, out);
}

static int by_words(hwm_hub *hub, const hwm_collective *call)
{
    hwm_span input = call->send.first;
    uint64_t word = 0;
    if (hwm_span_bytes(input) == sizeof word) /* a copy of known size is one instruction */
        memcpy(&word, input.base, sizeof word);
    else
        copy_items(&word, input.base, input);
    int error = hwm_hub_meet(hub, HWM_FOR_ALLREDUCE, hwm_span_bytes(input), word);
    if (!error) combine_all(hub, &call->reducer, (char *)hub->words, sizeof word, input, call->receive.first.base);
    return error;
}

static int meet(hwm_hub *hub, hwm_span input, int root)
{
    return hwm_hub_meet(hub, root == EVERYONE ? HWM_FOR_ALLREDUCE : HWM_FOR_REDUCE, hwm_span_bytes(input), 0);
}

/* Whoever wants the result gets all the operands. Cost: p n bytes. */
static __attribute__((noinline)) int by_wholes(hwm_hub *hub, const hwm_collective *call, int root)
{
    hwm_span input = call->send.first;
    int64_t room = hub->mailbox_bytes / input.type->extent;
    for (int64_t done = 0; done < input.count; done += room) {
        hwm_span piece = piece_of(input, done, room);
        for (int distance = 1; distance < hub->size; distance++) {
            int peer = hwm_hub_peer(hub, distance);
            if (root == EVERYONE || root == peer) copy_items(hwm_hub_mailbox(hub, peer), piece.base, piece);
        }
        int error = meet(hub, input, root);
        if (error) return error;
        if (root == EVERYONE || root == hub->rank)
            combine_mailboxes(hub, &call->reducer, piece, piece_of(call->receive.first, done, room).base);
    }
    return MPI_SUCCESS;
}

static void post_slices(const hwm_hub *hub, const hwm_blocks *slices, int64_t first, int64_t room)
{
    for (int distance = 1; distance < hub->size; distance++) {
        int peer = hwm_hub_peer(hub, distance);
        hwm_span piece = piece_of(hwm_block(slices, peer), first, room);
        copy_items(hwm_hub_mailbox(hub, peer), piece.base, piece);
    }
}

static void collect_slices(const hwm_hub *hub, const hwm_blocks *slices, int64_t first, int64_t room)
{
    for (int distance = 1; distance < hub->size; distance++) {
        int peer = hwm_hub_peer(hub, distance);
        hwm_span piece = piece_of(hwm_block(slices, peer), first, room);
        copy_items(piece.base, hwm_hub_notice(hub, peer), piece);
    }
}

/* Each rank reduces one slice and puts up the result. A meeting carries one piece's operands and the results of the
 * piece before. Cost: 2n bytes. */
static __attribute__((noinline)) int by_slices(hwm_hub *hub, const hwm_collective *call, int root)
{
    hwm_span input = call->send.first;
    bool wanted = root == EVERYONE || root == hub->rank;
    hwm_blocks slices = hwm_blocks_cut(input, hub->size);
    hwm_blocks results = hwm_blocks_cut(wanted ? call->receive.first : input, hub->size);
    int64_t room = hub->mailbox_bytes / input.type->extent, longest = hwm_block(&slices, 0).count;
    for (int64_t done = 0; done < longest + room; done += room) {
        post_slices(hub, &slices, done, room);
        int error = meet(hub, input, root);
        if (error) return error;
        if (wanted && done > 0) collect_slices(hub, &results, done - room, room);
        hwm_span mine = piece_of(hwm_block(&slices, hub->rank), done, room);
        if (mine.count == 0) continue;
        combine_mailboxes(hub, &call->reducer, mine, hwm_hub_draft(hub));
        if (wanted) copy_items(piece_of(hwm_block(&results, hub->rank), done, room).base, hwm_hub_draft(hub), mine);
    }
    return MPI_SUCCESS;
}

static int reduce(const hwm_collective *call, int root)
{
    int64_t bytes;
    if (__builtin_mul_overflow(call->send.first.count, call->reducer.type->extent, &bytes)) return HWM_DECLINED;
    hwm_hub *hub = hub_for(call, bytes);
    if (!hub) return HWM_DECLINED;
    if (bytes <= (int64_t)sizeof(uint64_t)) return by_words(hub, call);
    return (hub->size == 2 || bytes <= WHOLE_BYTES / hub->size ? by_wholes : by_slices)(hub, call, root);
}

int hwm_hub_allreduce(const hwm_collective *call)
{
    return reduce(call, EVERYONE);
}

int hwm_hub_reduce(const hwm_collective *call)
{
    return hwm_span_bytes(call->send.first) > HWM_SMALL_ROOTED ? reduce(call, call->root) : HWM_DECLINED;
}

/* In place, a result overwrites only input that has been posted in this round or an earlier one. */
int hwm_hub_reduce_scatter(const hwm_collective *call)
{
    int64_t total = hwm_blocks_bytes(&call->send, 0, call->comm->size, call->comm->size);
    hwm_hub *hub = hub_for(call, total);
    if (!hub) return HWM_DECLINED;
    const hwm_datatype *type = call->reducer.type;
    int64_t room = hub->mailbox_bytes / type->extent, longest = hwm_blocks_largest(&call->send, hub->size) / type->size;
    for (int64_t done = 0; done < longest; done += room) {
        post_slices(hub, &call->send, done, room);
        int error = hwm_hub_meet(hub, HWM_FOR_REDUCE_SCATTER, total, 0);
        if (error) return error;
        hwm_span mine = piece_of(hwm_block(&call->send, hub->rank), done, room);
        if (call->in_place) {
            copy_items(hwm_hub_mailbox(hub, hub->rank), mine.base, mine);
            mine.base = hwm_hub_mailbox(hub, hub->rank);
        }
        combine_mailboxes(hub, &call->reducer, mine, piece_of(call->receive.first, done, room).base);
    }
    return MPI_SUCCESS;
}
