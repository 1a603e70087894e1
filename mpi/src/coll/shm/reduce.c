/* Reductions through shared memory. Items are laid out there as in an array, and are combined without another copy. */
#include "coll/shm/paths.h"
#include "coll/shm/shm_coll.h"
#include "coll/tree.h"

enum {
    WHOLE_BYTES = 4 << 10, /* from all ranks together, which take less time to combine than one more round */
    MANY_RANKS = 32,       /* beyond this, p tiny mailboxes lose to log p messages */
    SMALLEST_SLICE = 256,
    ALL_RANKS = MPI_ANY_SOURCE, /* as a root */
};

/* The shared-memory state, if the call's items can be laid out in its mailboxes. */
HWM_INLINE hwm_shm_coll *shm_for(const hwm_collective *call, int64_t bytes)
{
    const hwm_datatype *type = call->reducer.type;
    hwm_shm_coll *shm = hwm_shm_coll_of(call->comm);
    if (!shm || type->size == 0 || type->extent > shm->mailbox_bytes) return NULL;
    if (type->true_lower_bound < 0 || type->true_lower_bound + type->true_extent > type->extent) return NULL;
    bool in_words = bytes <= (int64_t)sizeof(uint64_t);
    return shm->size <= MANY_RANKS || in_words || bytes >= shm->size * SMALLEST_SLICE ? shm : NULL;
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
HWM_INLINE void combine_all(const hwm_shm_coll *shm, const hwm_reducer *reducer, char *operands, int64_t stride,
                            hwm_span mine, void *out)
{
    hwm_tree tree = hwm_tree_of(shm->size);
    for (int index = 0; index < shm->size - 1; index++) {
        hwm_merge merge = hwm_tree_merge(tree, index);
        char *left = operands + merge.left * stride, *right = operands + merge.right * stride;
        hwm_combine(reducer, merge.left == shm->rank ? mine.base : left, merge.right == shm->rank ? mine.base : right,
                    index == shm->size - 2 ? out : right, mine.count);
        if (merge.right == shm->rank) mine.base = right;
    }
}

static void combine_mailboxes(const hwm_shm_coll *shm, const hwm_reducer *reducer, hwm_span mine, void *out)
{
    char *first = hwm_shm_coll_mailbox(shm, 0);
    combine_all(shm, reducer, first, hwm_shm_coll_mailbox(shm, 1) - first, mine, out);
}

static int by_words(hwm_shm_coll *shm, const hwm_collective *call)
{
    hwm_span input = call->send.first;
    uint64_t word = 0;
    if (hwm_span_bytes(input) == sizeof word) /* a copy of known size is one instruction */
        memcpy(&word, input.base, sizeof word);
    else
        copy_items(&word, input.base, input);
    int error = hwm_shm_coll_sync(shm, HWM_SHM_ALLREDUCE, hwm_span_bytes(input), word);
    if (!error) combine_all(shm, &call->reducer, (char *)shm->words, sizeof word, input, call->receive.first.base);
    return error;
}

static int sync_round(hwm_shm_coll *shm, hwm_span input, int root)
{
    return hwm_shm_coll_sync(shm, root == ALL_RANKS ? HWM_SHM_ALLREDUCE : HWM_SHM_REDUCE, hwm_span_bytes(input), 0);
}

/* Whoever wants the result gets all the operands. Cost: p n bytes. */
static __attribute__((noinline)) int by_whole_operands(hwm_shm_coll *shm, const hwm_collective *call, int root)
{
    hwm_span input = call->send.first;
    int64_t capacity = shm->mailbox_bytes / input.type->extent;
    for (int64_t done = 0; done < input.count; done += capacity) {
        hwm_span piece = piece_of(input, done, capacity);
        for (int distance = 1; distance < shm->size; distance++) {
            int peer = hwm_shm_coll_peer(shm, distance);
            if (root == ALL_RANKS || root == peer) copy_items(hwm_shm_coll_mailbox(shm, peer), piece.base, piece);
        }
        int error = sync_round(shm, input, root);
        if (error) return error;
        if (root == ALL_RANKS || root == shm->rank)
            combine_mailboxes(shm, &call->reducer, piece, piece_of(call->receive.first, done, capacity).base);
    }
    return MPI_SUCCESS;
}

static void post_slices(const hwm_shm_coll *shm, const hwm_blocks *slices, int64_t first, int64_t capacity)
{
    for (int distance = 1; distance < shm->size; distance++) {
        int peer = hwm_shm_coll_peer(shm, distance);
        hwm_span piece = piece_of(hwm_block(slices, peer), first, capacity);
        copy_items(hwm_shm_coll_mailbox(shm, peer), piece.base, piece);
    }
}

static void collect_slices(const hwm_shm_coll *shm, const hwm_blocks *slices, int64_t first, int64_t capacity)
{
    for (int distance = 1; distance < shm->size; distance++) {
        int peer = hwm_shm_coll_peer(shm, distance);
        hwm_span piece = piece_of(hwm_block(slices, peer), first, capacity);
        copy_items(piece.base, hwm_shm_coll_peer_buffer(shm, peer), piece);
    }
}

/* Each rank reduces one slice and publishes the result. A round carries one piece's operands and the results of the
 * piece before. Cost: 2n bytes. */
static __attribute__((noinline)) int by_slices(hwm_shm_coll *shm, const hwm_collective *call, int root)
{
    hwm_span input = call->send.first;
    bool wanted = root == ALL_RANKS || root == shm->rank;
    hwm_blocks slices = hwm_blocks_cut(input, shm->size);
    hwm_blocks results = hwm_blocks_cut(wanted ? call->receive.first : input, shm->size);
    int64_t capacity = shm->mailbox_bytes / input.type->extent, longest = hwm_block(&slices, 0).count;
    for (int64_t done = 0; done < longest + capacity; done += capacity) {
        post_slices(shm, &slices, done, capacity);
        int error = sync_round(shm, input, root);
        if (error) return error;
        if (wanted && done > 0) collect_slices(shm, &results, done - capacity, capacity);
        hwm_span mine = piece_of(hwm_block(&slices, shm->rank), done, capacity);
        if (mine.count == 0) continue;
        combine_mailboxes(shm, &call->reducer, mine, hwm_shm_coll_own_buffer(shm));
        if (wanted)
            copy_items(piece_of(hwm_block(&results, shm->rank), done, capacity).base, hwm_shm_coll_own_buffer(shm),
                       mine);
    }
    return MPI_SUCCESS;
}

static int reduce(const hwm_collective *call, int root)
{
    int64_t bytes;
    if (__builtin_mul_overflow(call->send.first.count, call->reducer.type->extent, &bytes)) return HWM_DECLINED;
    hwm_shm_coll *shm = shm_for(call, bytes);
    if (!shm) return HWM_DECLINED;
    if (bytes <= (int64_t)sizeof(uint64_t)) return by_words(shm, call);
    return (shm->size == 2 || bytes <= WHOLE_BYTES / shm->size ? by_whole_operands : by_slices)(shm, call, root);
}

int hwm_shm_coll_allreduce(const hwm_collective *call)
{
    return reduce(call, ALL_RANKS);
}

int hwm_shm_coll_reduce(const hwm_collective *call)
{
    return hwm_span_bytes(call->send.first) > HWM_SMALL_ROOTED ? reduce(call, call->root) : HWM_DECLINED;
}

/* In place, a result overwrites only input that has been posted in this round or an earlier one. */
int hwm_shm_coll_reduce_scatter(const hwm_collective *call)
{
    int64_t total = hwm_blocks_bytes(&call->send, 0, call->comm->size, call->comm->size);
    hwm_shm_coll *shm = shm_for(call, total);
    if (!shm) return HWM_DECLINED;
    const hwm_datatype *type = call->reducer.type;
    int64_t capacity = shm->mailbox_bytes / type->extent,
            longest = hwm_blocks_largest(&call->send, shm->size) / type->size;
    for (int64_t done = 0; done < longest; done += capacity) {
        post_slices(shm, &call->send, done, capacity);
        int error = hwm_shm_coll_sync(shm, HWM_SHM_REDUCE_SCATTER, total, 0);
        if (error) return error;
        hwm_span mine = piece_of(hwm_block(&call->send, shm->rank), done, capacity);
        if (call->in_place) {
            copy_items(hwm_shm_coll_mailbox(shm, shm->rank), mine.base, mine);
            mine.base = hwm_shm_coll_mailbox(shm, shm->rank);
        }
        combine_mailboxes(shm, &call->reducer, mine, piece_of(call->receive.first, done, capacity).base);
    }
    return MPI_SUCCESS;
}
