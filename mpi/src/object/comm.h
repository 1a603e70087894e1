/* Communicators. */
#ifndef HWM_OBJECT_COMM_H
#define HWM_OBJECT_COMM_H

#include "object/group.h"

#include <mpi.h>

/** Messages match only within one context. A communicator's is the same on all its processes, in both groups of an
 *  inter-communicator. 64 bits leave space for a creator's world rank and its counter, so ids need never be reused. */
typedef uint64_t hwm_context;

/** A communicator owns the contexts from `context` to `context + HWM_CHANNELS - 1`. */
typedef enum hwm_channel {
    HWM_CHANNEL_USER,
    HWM_CHANNEL_COLLECTIVE,
    HWM_CHANNEL_SUBGROUP,    /* MPI_Comm_create_group, whose tags are the user's */
    HWM_CHANNEL_BRIDGE,      /* MPI_Intercomm_create, likewise */
    HWM_CHANNEL_PARTITIONED, /* pairs MPI_Psend_init with MPI_Precv_init, likewise */
    HWM_CHANNEL_CORE,        /* the barrier of MPI_Finalize */
    HWM_CHANNEL_CHECK,       /* the checker's messages under mpiexec --check */
    HWM_CHANNELS
} hwm_channel;

typedef struct hwm_comm {
    hwm_object object;
    int rank, size; /* in the local group */
    hwm_context context;
    hwm_group *group;
    hwm_group *peers; /* whom source and destination ranks name: `group`, or an inter-communicator's remote group */
    bool is_inter;
    struct hwm_errhandler *errhandler;
    struct hwm_send_buffer *send_buffer; /* p2p/buffered.h; NULL unless one is attached */
    struct hwm_attribute *attributes;
    struct hwm_topology *topology; /* or NULL */
    struct hwm_comm *local;        /* an inter-communicator's own group, as a private intra-communicator */
    unsigned assertions;           /* the mpi_assert_ hints that are true, one bit each */

    /* Counts of collective calls, which all processes make in the same order. */
    unsigned schedules[3]; /* blocking, non-blocking and persistent */
    unsigned checked_calls;
    uint64_t calls_without_shm;
    struct hwm_shm_coll *shm; /* coll/shm/shm_coll.h, or NULL */
    void (*release_shm)(struct hwm_shm_coll *shm);
    struct hwm_nodes *nodes; /* coll/nodes.h, or NULL */
    void (*release_nodes)(struct hwm_nodes *nodes);

    char name[MPI_MAX_OBJECT_NAME];
} hwm_comm;

extern HWM_HIDDEN hwm_comm hwm_world, hwm_self;

/** Set up hwm_world and hwm_self, and take them down. Local. */
void hwm_comms_start(int world_rank, int world_size);
void hwm_comms_stop(void);

/** Give them their handles, and take those back. The library uses them without, in a program that has only sessions. */
void hwm_comms_publish(void);
void hwm_comms_retire(void);

/** A context that no other process will ever allocate. It has space for an inter-communicator's `local` too. */
hwm_context hwm_context_allocate(void);

/** A communicator with one reference, no handle and the error handler of `parent`. Local. `remote` is NULL for an
 *  intra-communicator. Both groups are retained, and `group` must contain this process. */
hwm_comm *hwm_comm_create(const hwm_comm *parent, hwm_context context, hwm_group *group, hwm_group *remote);

/** Free a communicator whose last reference has gone. */
void hwm_comm_destroy(hwm_comm *comm);

/** Every pending request holds a reference, so a communicator outlives MPI_Comm_free while it is in use. */
static inline void hwm_comm_retain(hwm_comm *comm)
{
    comm->object.references++;
}

static inline void hwm_comm_release(hwm_comm *comm)
{
    if (HWM_UNLIKELY(--comm->object.references == 0)) hwm_comm_destroy(comm);
}

#endif
