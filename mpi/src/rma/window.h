/* Windows.
 *
 * An origin reaches a target's memory by the first of these routes that is open:
 *   mapped    it is the origin's own, or comes from the library and lies on the same node: plain loads and stores
 *   CMA       it lies on the same node and the kernel agrees to copy it (rma/typed_cma.h)
 *   packets   messages that the target carries out (rma/server.h), if need be on a progress thread
 * The first two finish an operation within its call. Locks are in shared memory if all the window's ranks share it,
 * and are otherwise requested in packets. */
#ifndef HWM_RMA_WINDOW_H
#define HWM_RMA_WINDOW_H

#include "object/span.h"
#include "p2p/p2p.h"
#include "rma/locks.h"
#include "rma/memory.h"

#include <sys/types.h>

/** Tags on the window's own communicator. */
enum { HWM_TAG_POST, HWM_TAG_COMPLETE, HWM_TAG_PACKET, HWM_TAG_BULK, HWM_TAG_REPLY };

/** What this rank may do to a target, fences apart. */
typedef enum hwm_access {
    HWM_ACCESS_NONE,
    HWM_ACCESS_UNPOSTED, /* named in MPI_Win_start, but its MPI_Win_post has not been seen */
    HWM_ACCESS_POSTED,
    HWM_ACCESS_UNCHECKED, /* from here on passive: locked with MPI_MODE_NOCHECK, so no ticket is held */
    HWM_ACCESS_SHARED,
    HWM_ACCESS_EXCLUSIVE,
} hwm_access;

/** One rank's part of a window, as it tells the others. */
typedef struct hwm_window_part {
    char *address; /* in its own process */
    MPI_Aint size, disp_unit;
    hwm_shared_location location;
    pid_t pid;
} hwm_window_part;

/** One of the window's ranks, as this rank knows it. */
typedef struct hwm_target {
    hwm_window_part part;
    char *mapped; /* its part in this process; mapped on first use */
    hwm_access access;
    bool unconfirmed;      /* packets have gone to it since the last one that it must answer */
    int pending;           /* transfers to and from it that are not locally complete */
    uint64_t sent, served; /* packets to it, and from it */
} hwm_target;

/** One side of a post-start-complete-wait epoch. */
typedef struct hwm_epoch {
    bool open;
    int count;
    struct hwm_partner {
        int rank;
        hwm_request *signal; /* exposure: the partner's MPI_Win_complete */
        uint64_t packets;    /* exposure: how many it had sent by then */
    } * partners;
} hwm_epoch;

typedef struct hwm_win {
    hwm_object object;
    hwm_comm *comm; /* a private duplicate */
    hwm_target *targets;
    bool fenced; /* a fence has opened an epoch on all targets */
    bool locked_all;
    int locked; /* targets */
    unsigned passive_calls;
    hwm_epoch access, exposure;

    hwm_window_locks *locks; /* by rank if `locks_key` is set; else only this rank's */
    hwm_shared_key locks_key;
    bool uses_cma;                       /* the CMA route is available */
    bool needs_progress_thread;          /* passive access depends on packets */
    struct hwm_origin_side *origin_side; /* NULL if every part is mapped */
    struct hwm_server *server;           /* likewise */
    void *allocation;                    /* that goes with the window, or NULL */
    void *attached;                      /* a dynamic window's ranges */
    hwm_window_part whole;               /* all parts of a shared window, at this process's address */

    /* MPI_Win_get_attr hands out the addresses of these. */
    void *base;
    MPI_Aint size;
    int disp_unit, flavor, model;

    struct hwm_window_check_state *check; /* under mpiexec --check; else NULL */
    struct hwm_attribute *attributes;
    struct hwm_errhandler *errhandler;
    hwm_info *hints;
    char name[MPI_MAX_OBJECT_NAME];
} hwm_win;

/** Collective, and fails on all ranks or none. `base` is read only for MPI_WIN_FLAVOR_CREATE. */
int hwm_win_create(hwm_comm *comm, int flavor, void *base, MPI_Aint size, MPI_Aint disp_unit, const hwm_info *hints,
                   hwm_win **window);

/** Collective. No epoch but a fence's may be open. */
void hwm_win_free(hwm_win *window);

/** Apply the hints that windows support. */
void hwm_win_set_hints(hwm_win *window, const hwm_info *hints);

/** The address of a rank's part in this process, or NULL if it cannot be mapped. */
char *hwm_win_map(hwm_win *window, int rank);

/** Whether a dynamic window's memory on this rank has all of a contiguous `span`, or both ends of any other.
 *  Always true of the other kinds. */
bool hwm_win_has_attached(const hwm_win *window, const hwm_span *span);

/** NULL if this process cannot reach them. */
static inline hwm_window_locks *hwm_win_locks(const hwm_win *window, int rank)
{
    return window->locks_key ? &window->locks[rank] : rank == window->comm->rank ? window->locks : NULL;
}

static inline hwm_envelope hwm_win_envelope(const hwm_win *window, int rank, int tag)
{
    return hwm_envelope_on(window->comm, HWM_CHANNEL_USER, rank, tag);
}

#endif
