#include "object/comm.h"

#include "object/errhandler.h"
#include "object/topology.h"

#include <stdlib.h>
#include <string.h>

hwm_comm hwm_world, hwm_self;

enum { CONTEXT_STRIDE = 2 * HWM_CHANNELS };

/* Processes allocate from interleaved sequences, so creating a communicator needs no search for a free context and
 * threads cannot compete for one. The first round of the sequences is left to the predefined communicators. */
hwm_context hwm_context_allocate(void)
{
    static uint64_t allocated;
    return (++allocated * hwm_world.size + hwm_world.rank) * CONTEXT_STRIDE;
}

static void fill(hwm_comm *comm, hwm_errhandler *errhandler, hwm_context context, hwm_group *group, hwm_group *peers)
{
    *comm = (hwm_comm){.object.references = 1,
                       .rank = group->rank,
                       .size = group->size,
                       .context = context,
                       .group = hwm_group_retain(group),
                       .peers = hwm_group_retain(peers),
                       .is_inter = peers != group,
                       .errhandler = hwm_errhandler_retain(errhandler)};
}

hwm_comm *hwm_comm_create(const hwm_comm *parent, hwm_context context, hwm_group *group, hwm_group *remote)
{
    hwm_comm *comm = hwm_allocate(1, sizeof *comm);
    fill(comm, parent->errhandler, context, group, remote ? remote : group);
    if (remote) comm->local = hwm_comm_create(parent, context + HWM_CHANNELS, group, NULL);
    return comm;
}

static void empty(hwm_comm *comm)
{
    hwm_object_retire(&comm->object);
    if (comm->shm) comm->release_shm(comm->shm);
    if (comm->nodes) comm->release_nodes(comm->nodes);
    if (comm->local) hwm_comm_release(comm->local);
    if (comm->topology && --comm->topology->references == 0) free(comm->topology);
    hwm_group_release(comm->group);
    hwm_group_release(comm->peers);
    hwm_errhandler_release(comm->errhandler);
}

void hwm_comm_destroy(hwm_comm *comm)
{
    empty(comm);
    free(comm);
}

static void predefine(hwm_comm *comm, const char *name, hwm_context context, int first, int size)
{
    hwm_group *group = hwm_group_create(NULL, size);
    for (int rank = 0; rank < size; rank++) hwm_group_append(group, first + rank);
    fill(comm, &hwm_errors_are_fatal, context, group, group);
    hwm_group_release(group);
    memcpy(comm->name, name, strlen(name) + 1);
}

void hwm_comms_start(int world_rank, int world_size)
{
    hwm_world.rank = world_rank; /* by which a group recognises this process */
    predefine(&hwm_world, "MPI_COMM_WORLD", 0, 0, world_size);
    predefine(&hwm_self, "MPI_COMM_SELF", HWM_CHANNELS, world_rank, 1);
    hwm_object_predefine(&hwm_empty_group.object, HWM_KIND_GROUP, MPI_GROUP_EMPTY);
}

void hwm_comms_publish(void)
{
    hwm_object_predefine(&hwm_world.object, HWM_KIND_COMM, MPI_COMM_WORLD);
    hwm_object_predefine(&hwm_self.object, HWM_KIND_COMM, MPI_COMM_SELF);
}

void hwm_comms_retire(void)
{
    hwm_object_retire(&hwm_self.object);
    hwm_object_retire(&hwm_world.object);
}

/* Rank and size stay, for the messages of calls that come too late. */
static void stop(hwm_comm *comm)
{
    empty(comm);
    *comm = (hwm_comm){.object.references = 1, .rank = comm->rank, .size = comm->size};
    comm->errhandler = &hwm_errors_are_fatal;
}

void hwm_comms_stop(void)
{
    stop(&hwm_self);
    stop(&hwm_world);
}
