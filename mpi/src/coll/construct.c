/* One process allocates a new communicator's context and broadcasts it. Communicators with disjoint groups can share a
 * context, so one serves all the parts of a split. */
#include "coll/construct.h"

#include "coll/algorithms/algorithms.h"
#include "coll/coll.h"
#include "object/topology.h"
#include "p2p/p2p.h"

#include <stdlib.h>

/* An order between the groups of an inter-communicator that both can work out alone. */
static bool comes_first(const hwm_comm *inter)
{
    return inter->group->world_ranks[0] < inter->peers->world_ranks[0];
}

/* Leaves a fresh context in contexts[0] on all processes, and in contexts[1] the one for its `local`. */
static hwm_span plan_agreement(hwm_schedule *schedule, hwm_context contexts[2])
{
    hwm_comm *comm = schedule->owner;
    hwm_span both = hwm_span_of_bytes(contexts, 2 * sizeof *contexts);
    contexts[0] = hwm_context_allocate();
    contexts[1] = contexts[0] + HWM_CHANNELS;
    if (comm->is_inter) {
        if (comm->rank == 0) (comes_first(comm) ? hwm_schedule_send : hwm_schedule_receive)(schedule, both, 0);
        hwm_schedule_wait(schedule);
        schedule->comm = comm->local;
    }
    hwm_bcast_binomial(schedule, both, 0);
    return both;
}

/* A communicator of these groups on the processes that are in `group`, unless `remote` is empty. */
static int create(hwm_comm *comm, hwm_group *group, hwm_group *remote, hwm_comm **result)
{
    hwm_context contexts[2];
    hwm_schedule schedule;
    hwm_schedule_init(&schedule, comm, NULL);
    plan_agreement(&schedule, contexts);
    int error = hwm_schedule_run(&schedule);
    bool member = group->rank != MPI_UNDEFINED && (!remote || remote->size > 0);
    *result = member && !error ? hwm_comm_create(comm, contexts[0], group, remote) : NULL;
    return error;
}

static void share_topology(hwm_comm *copy, const hwm_comm *original)
{
    copy->topology = original->topology;
    if (copy->topology) copy->topology->references++;
}

hwm_request *hwm_comm_start_duplicate(hwm_comm *comm, hwm_comm **copy)
{
    hwm_comm *made = *copy = hwm_comm_create(comm, 0, comm->group, comm->is_inter ? comm->peers : NULL);
    share_topology(made, comm);

    hwm_schedule *schedule = hwm_allocate(1, sizeof *schedule);
    int64_t bytes = sizeof(hwm_context);
    hwm_schedule_init(schedule, comm, NULL);
    hwm_span both = plan_agreement(schedule, (hwm_context *)hwm_schedule_scratch(schedule, &hwm_byte, 2 * bytes).base);
    hwm_schedule_copy(schedule, hwm_span_of_bytes(&made->context, bytes), hwm_span_slice(both, 0, bytes));
    if (made->local)
        hwm_schedule_copy(schedule, hwm_span_of_bytes(&made->local->context, bytes),
                          hwm_span_slice(both, bytes, bytes));
    schedule->new_comm = made;
    hwm_comm_retain(made);
    return hwm_schedule_request(schedule, false);
}

int hwm_comm_duplicate(hwm_comm *comm, hwm_comm **copy)
{
    int error = create(comm, comm->group, comm->is_inter ? comm->peers : NULL, copy);
    if (!error) share_topology(*copy, comm);
    return error;
}

typedef struct choice {
    int colour, key, rank;
} choice;

static int by_key_then_rank(const void *first, const void *second)
{
    const choice *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->rank - b->rank;
}

/* The processes of `comm->peers` that chose the same colour, in their new order. */
static int gather_same_colour(hwm_comm *comm, choice mine, hwm_group **group)
{
    choice *choices = hwm_allocate(comm->peers->size, sizeof *choices);
    int count = 0, error = hwm_allgather(comm, &mine, sizeof mine, choices);
    for (int rank = 0; !error && mine.colour != MPI_UNDEFINED && rank < comm->peers->size; rank++)
        if (choices[rank].colour == mine.colour) choices[count++] = choices[rank];
    qsort(choices, count, sizeof *choices, by_key_then_rank);
    *group = hwm_group_create(comm->group, count);
    for (int i = 0; i < count; i++) hwm_group_append(*group, comm->peers->world_ranks[choices[i].rank]);
    free(choices);
    return error;
}

int hwm_comm_split(hwm_comm *comm, int colour, int key, hwm_comm **part)
{
    choice mine = {colour, key, comm->rank};
    hwm_group *group, *remote = NULL;
    *part = NULL;
    int error = gather_same_colour(comm->is_inter ? comm->local : comm, mine, &group);
    if (!error && comm->is_inter) error = gather_same_colour(comm, mine, &remote);
    if (!error) error = create(comm, group, remote, part);
    hwm_group_release(group);
    hwm_group_release(remote);
    return error;
}

int hwm_comm_select(hwm_comm *comm, hwm_group *group, hwm_comm **part)
{
    if (!comm->is_inter) return create(comm, group, NULL, part);
    return hwm_comm_split(comm, group->rank == MPI_UNDEFINED ? MPI_UNDEFINED : 0, group->rank, part);
}

/* The context goes down a binary tree of the group. Messages name ranks of `comm`, because ranks of different
 * groups could be mistaken for each other. */
int hwm_comm_select_alone(hwm_comm *comm, hwm_group *group, int tag, hwm_comm **part)
{
    *part = NULL;
    if (group->rank == MPI_UNDEFINED) return MPI_SUCCESS;
    hwm_context context = hwm_context_allocate();
    hwm_span message = hwm_span_of_bytes(&context, sizeof context);
    hwm_envelope relative = hwm_envelope_on(comm, HWM_CHANNEL_SUBGROUP, MPI_PROC_NULL, tag);
    int error = MPI_SUCCESS;
    if (group->rank > 0) {
        relative.rank = hwm_group_find(comm->group, group->world_ranks[(group->rank - 1) / 2]);
        error = hwm_recv(&message, &relative, NULL);
    }
    for (int child = 2 * group->rank + 1; !error && child <= 2 * group->rank + 2 && child < group->size; child++) {
        relative.rank = hwm_group_find(comm->group, group->world_ranks[child]);
        error = hwm_send(&message, &relative, HWM_SEND_STANDARD);
    }
    if (!error) *part = hwm_comm_create(comm, context, group, NULL);
    return error;
}

/* The leaders swap their descriptions, and each passes the other's on to its group. */
static int exchange_through_leaders(hwm_comm *comm, int leader, const hwm_envelope *bridge, hwm_span ours,
                                    hwm_span theirs)
{
    int error = comm->rank == leader ? hwm_sendrecv(&ours, bridge, &theirs, bridge, NULL) : MPI_SUCCESS;
    return error ? error : hwm_bcast(comm, theirs.base, theirs.count, leader);
}

int hwm_comm_join(hwm_comm *comm, int leader, const hwm_envelope *bridge, hwm_comm **inter)
{
    struct {
        hwm_context context;
        int64_t size;
    } ours = {hwm_context_allocate(), comm->size}, theirs;
    *inter = NULL;
    int error = exchange_through_leaders(comm, leader, bridge, hwm_span_of_bytes(&ours, sizeof ours),
                                         hwm_span_of_bytes(&theirs, sizeof theirs));
    if (!error) error = hwm_bcast(comm, &ours.context, sizeof ours.context, leader);
    if (error) return error;

    hwm_group *remote = hwm_group_create(comm->group, (int)theirs.size);
    remote->size = (int)theirs.size;
    error = exchange_through_leaders(comm, leader, bridge,
                                     hwm_span_of_bytes(comm->group->world_ranks, comm->size * sizeof(int)),
                                     hwm_span_of_bytes(remote->world_ranks, remote->size * sizeof(int)));
    int shared = error ? MPI_UNDEFINED : hwm_group_first(remote, comm->group, true);
    if (shared != MPI_UNDEFINED)
        error = hwm_fail(MPI_ERR_COMM, "rank %d of MPI_COMM_WORLD is in both groups, which must be disjoint",
                         remote->world_ranks[shared]);
    hwm_context context = ours.context < theirs.context ? ours.context : theirs.context;
    if (!error) *inter = hwm_comm_create(comm, context, comm->group, remote);
    hwm_group_release(remote);
    return error;
}

int hwm_comm_merge(hwm_comm *inter, bool high, hwm_comm **merged)
{
    int they_are_high = high;
    *merged = NULL;
    int error = hwm_allreduce(inter, &they_are_high, 1, MPI_INT, HWM_MAX);
    if (error) return error;
    bool first = high == they_are_high ? comes_first(inter) : !high;
    const hwm_group *halves[] = {first ? inter->group : inter->peers, first ? inter->peers : inter->group};
    hwm_group *group = hwm_group_create(inter->group, inter->size + inter->peers->size);
    for (int half = 0; half < 2; half++)
        for (int rank = 0; rank < halves[half]->size; rank++) hwm_group_append(group, halves[half]->world_ranks[rank]);
    error = create(inter, group, NULL, merged);
    hwm_group_release(group);
    return error;
}
