/* What each collective reads and writes, and what its ranks must agree on. */
#include "check/calls.h"
#include "check/collective_match.h"
#include "check/order.h"
#include "topo/topo.h"

/* How many blocks of each side this rank uses: none, one for all peers, or one for each. */
typedef struct shape {
    const hwm_blocks *sides[HWM_USES];
    int blocks[HWM_USES];
    bool rooted;
} shape;

static shape shape_of(const hwm_collective_kind *kind, const hwm_collective *call)
{
    const hwm_comm *comm = call->comm;
    int peers = comm->peers->size;
    bool root = comm->is_inter ? call->root == MPI_ROOT : call->root == comm->rank, member = call->root >= 0;
    shape used = {{&call->send, &call->receive}, {1, 1}, false};
#define ROOTED(sent, received) ((shape){{used.sides[0], used.sides[1]}, {sent, received}, true})
    if (kind == &hwm_bcast_kind) return (shape){{&call->receive, &call->receive}, {root, member && !root}, true};
    if (kind == &hwm_gather_kind) return ROOTED(member, root * peers);
    if (kind == &hwm_scatter_kind) return ROOTED(root * peers, member);
    if (kind == &hwm_reduce_kind) return ROOTED(member, root);
    if (kind == &hwm_barrier_kind) used.blocks[HWM_READ] = used.blocks[HWM_WRITTEN] = 0;
    if (kind == &hwm_allgather_kind || kind == &hwm_alltoall_kind) used.blocks[HWM_WRITTEN] = peers;
    if (kind == &hwm_alltoall_kind) used.blocks[HWM_READ] = peers;
    if (kind == &hwm_reduce_scatter_kind) used.blocks[HWM_READ] = comm->size;
    if (kind == &hwm_neighbourhood_kind) {
        used.blocks[HWM_READ] = comm->topology->destinations.count;
        used.blocks[HWM_WRITTEN] = comm->topology->sources.count;
    }
    return used;
}

/* The peer of a neighbourhood collective's block. */
static int neighbour(const hwm_comm *comm, hwm_use use, int block)
{
    return (use == HWM_READ ? comm->topology->destinations : comm->topology->sources).ranks[block];
}

/* The one block of a root that says MPI_IN_PLACE is part of its other side. */
static bool is_own_block(const hwm_collective_kind *kind, const hwm_collective *call, const shape *used, hwm_use use)
{
    if (kind != (use == HWM_READ ? &hwm_gather_kind : &hwm_scatter_kind) || call->root != call->comm->rank ||
        call->comm->is_inter)
        return false;
    return used->sides[use]->first.base == hwm_block(used->sides[!use], call->root).base;
}

static hwm_footprint *footprint_of(const hwm_collective_kind *kind, const hwm_collective *call, const shape *used)
{
    hwm_footprint *footprint = hwm_footprint_create();
    for (hwm_use use = call->in_place ? HWM_WRITTEN : HWM_READ; use < HWM_USES; use++) {
        const hwm_blocks *side = used->sides[use];
        int count = used->blocks[use];
        if (count == 0 || is_own_block(kind, call, used, use)) continue;
        if (kind != &hwm_neighbourhood_kind && !side->each) {
            hwm_footprint_add(footprint, hwm_span_slice(side->first, 0, count * side->first.count), use);
            continue;
        }
        for (int block = 0; block < count; block++)
            if (kind != &hwm_neighbourhood_kind || neighbour(call->comm, use, block) != MPI_PROC_NULL)
                hwm_footprint_add(footprint, hwm_block(side, block), use);
    }
    return hwm_footprint_finish(footprint);
}

static hwm_signature signature_of_block(const hwm_blocks *side, int block)
{
    hwm_span data = hwm_block(side, block);
    return hwm_signature_of(data.type, hwm_span_bytes(data));
}

/* Several edges between two ranks are compared by their sums. */
static void record_edges(hwm_call_record *record, const hwm_comm *comm, const shape *used, hwm_use use)
{
    for (int block = 0; block < used->blocks[use]; block++) {
        int peer = neighbour(comm, use, block);
        if (peer == MPI_PROC_NULL) continue;
        hwm_signature edge = signature_of_block(used->sides[use], block),
                      *sum = &record->signatures[use * record->width + peer];
        if (edge.bytes == 0) continue;
        bool typed = edge.hash && (sum->hash || !sum->bytes);
        *sum = (hwm_signature){typed ? sum->hash + edge.hash : 0, sum->bytes + edge.bytes, edge.element};
    }
}

static hwm_call_record *describe(const hwm_collective_kind *kind, const hwm_collective *call, const shape *used)
{
    const hwm_comm *comm = call->comm;
    bool edges = kind == &hwm_neighbourhood_kind;
    hwm_call_record *record = hwm_call_record_create(call->irregular || edges ? comm->peers->size : 1);
    if (used->rooted && call->root != MPI_PROC_NULL)
        record->root = call->root == MPI_ROOT ? hwm_world.rank : comm->peers->world_ranks[call->root];
    const hwm_op *op = call->reducer.op;
    if (op) record->op = (int)op->code + (op->code == HWM_USER_OP && op->commutative);
    /* The groups of an inter-communicator cut a scattered result differently. */
    if (kind == &hwm_reduce_scatter_kind && comm->is_inter) return record;
    record->reduces = op && !comm->is_inter;
    record->sends = edges || used->blocks[HWM_READ];
    record->receives = edges || used->blocks[HWM_WRITTEN];
    for (hwm_use use = 0; use < HWM_USES; use++) {
        if (edges) record_edges(record, comm, used, use);
        for (int peer = 0; !edges && used->blocks[use] && peer < record->width; peer++)
            record->signatures[use * record->width + peer] =
                signature_of_block(used->sides[use], used->blocks[use] > 1 ? peer : 0);
    }
    return record;
}

/* Of the communicator's next collective. */
static hwm_order_key key_of(const hwm_comm *comm)
{
    return hwm_cross_rank_checks ? hwm_order_key_of(HWM_KEY_COLLECTIVE, comm->context, comm->checked_calls) : 0;
}

/* Whether this rank's result does not depend on all the others. */
static bool may_return_early(const hwm_collective_kind *kind, const shape *used)
{
    if (kind == &hwm_gather_kind || kind == &hwm_reduce_kind) return !used->blocks[HWM_WRITTEN];
    return used->rooted || kind == &hwm_scan_kind || kind == &hwm_exscan_kind || kind == &hwm_neighbourhood_kind;
}

/* A collective with a root orders ranks only in the direction of its data. */
hwm_footprint *hwm_check_collective(hwm_call_mode mode, const hwm_collective_kind *kind, const hwm_collective *call)
{
    shape used = shape_of(kind, call);
    hwm_footprint *footprint = hwm_operation_begin(mode, footprint_of(kind, call, &used));
    hwm_order_key key = key_of(call->comm);
    hwm_operation_order((hwm_ordering){!used.rooted || used.blocks[HWM_READ] ? key : 0,
                                       !used.rooted || used.blocks[HWM_WRITTEN] ? key : 0});
    if (hwm_cross_rank_checks)
        hwm_match_collective(call->comm, mode, may_return_early(kind, &used), describe(kind, call, &used));
    return footprint;
}

void hwm_check_collective_order(hwm_comm *comm, hwm_call_mode mode, int assertions)
{
    if (!hwm_cross_rank_checks) return;
    hwm_order_key key = key_of(comm);
    hwm_order_release(key);
    hwm_call_record *record = hwm_call_record_create(1);
    record->assertions = assertions;
    hwm_match_collective(comm, mode, false, record);
    if (mode == HWM_BLOCKING) hwm_order_acquire(key);
}
