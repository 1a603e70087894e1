/* The collectives, each with one description of its arguments for the blocking, non-blocking and persistent form. */
#ifndef HWM_COLL_COLLECTIVE_H
#define HWM_COLL_COLLECTIVE_H

#include "coll/schedule.h"

/** A side that has one buffer keeps it in `first`; a side that does not apply to this rank is zero. Under
 *  MPI_IN_PLACE the missing side describes the same memory as the other. A broadcast uses `receive` on all ranks. */
typedef struct hwm_collective {
    hwm_comm *comm;
    hwm_blocks send, receive;
    hwm_reducer reducer;
    int root;
    bool in_place;
    bool irregular; /* a v or w form, where a rank may not know the sizes of others' blocks */
} hwm_collective;

/** Make `call` empty. Member by member, because for an initialiser of this size gcc emits a string instruction that
 *  takes a quarter as long as a whole barrier. */
HWM_INLINE void hwm_collective_clear(hwm_collective *call, int root, bool irregular)
{
    call->send = call->receive = (hwm_blocks){0};
    call->reducer = (hwm_reducer){0};
    call->root = root;
    call->in_place = false;
    call->irregular = irregular;
}

typedef void hwm_planner(hwm_schedule *schedule, const hwm_collective *call);

/** What a shared-memory path returns, on all ranks alike, to leave a call to messages. */
enum { HWM_DECLINED = -1 };

typedef struct hwm_collective_kind {
    hwm_planner *plan, *plan_inter;                 /* the second is NULL where inter-communicators are not allowed */
    int (*through_shm)(const hwm_collective *call); /* for blocking calls on intra-communicators; may be NULL */
} hwm_collective_kind;

extern HWM_HIDDEN const hwm_collective_kind hwm_barrier_kind, hwm_bcast_kind, hwm_gather_kind, hwm_scatter_kind,
    hwm_allgather_kind, hwm_alltoall_kind, hwm_reduce_kind, hwm_allreduce_kind, hwm_reduce_scatter_kind, hwm_scan_kind,
    hwm_exscan_kind;

int hwm_collective_run_by_messages(const hwm_collective_kind *kind, const hwm_collective *call);

/** The blocking form. */
HWM_INLINE int hwm_collective_run(const hwm_collective_kind *kind, const hwm_collective *call)
{
    int error = kind->through_shm && !call->comm->is_inter ? kind->through_shm(call) : HWM_DECLINED;
    return error == HWM_DECLINED ? hwm_collective_run_by_messages(kind, call) : error;
}

/** The other two forms. Local. `call` and its lists of blocks are not needed afterwards. */
hwm_request *hwm_collective_request(const hwm_collective_kind *kind, const hwm_collective *call, bool persistent);

#endif
