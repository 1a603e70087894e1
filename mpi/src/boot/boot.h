/* How a process joins its job: its rank, the node's shared memory, and a small key-value store for exchanging
 * addresses. The launcher is the bundled mpiexec or Slurm's srun; a process started without one is a job of one
 * rank. */
#ifndef HWM_BOOT_BOOT_H
#define HWM_BOOT_BOOT_H

#include "util/base.h"

#include <sched.h>

enum {
    HWM_BOOT_KEY_LIMIT = 32,    /* bytes of a key, with its terminator */
    HWM_BOOT_VALUE_LIMIT = 256, /* bytes of a value */
    HWM_BOOT_ENTRY_LIMIT = 8    /* keys that one rank may put */
};

typedef struct {
    int rank;
    int size;
    int node_rank; /* among the ranks that share `memory` */
    int node_size;
    int application; /* which program of `A : B` this is, from 0 */
    int cores;       /* that the node's ranks may use between them; fewer than node_size means oversubscription */
    int memory;      /* a memfd, empty at first, that the node's ranks share; the transport lays it out */
} hwm_job;

/** Valid from hwm_boot_start on, also after hwm_boot_finish. */
extern hwm_job hwm_this_job;

/** Joins the job. Local. If that is impossible, as under another MPI's launcher, says why and exits. */
void hwm_boot_start(void);

/** Tells the launcher that this rank is done with MPI, so that its exit no longer ends the others. Local.
 *  Call it once no other rank can be waiting for this one. */
void hwm_boot_finish(void);

/** The node that a rank is on, identified by the lowest rank there. */
int hwm_boot_node(int rank);

/** A rank's node_rank if it shares this rank's memory, or -1. */
int hwm_boot_node_rank(int rank);

/** The processors that each rank of this node could use at its start, by node_rank. Only under srun. */
const cpu_set_t *hwm_boot_node_processors(void);

/** Lets the job's other processes copy to and from this one's memory, where the kernel's Yama module would allow that
 *  only to its ancestors. */
void hwm_boot_allow_cma(void);

/** Publishes a value under a key of this rank. The others see it after the next hwm_boot_fence.
 *  False if one of the limits above is exceeded. */
bool hwm_boot_put(const char *key, const void *value, size_t bytes);

/** Sleeps until every rank of the job has called it. It makes no progress on messages. */
void hwm_boot_fence(void);

/** Reads what `rank` put. False if it put no value of that size under the key. */
bool hwm_boot_get(int rank, const char *key, void *value, size_t bytes);

/** Flushes this rank's output and ends the whole job, which exits with `status`. The caller has said why:
 *  the launcher adds nothing. Works before hwm_boot_start and after hwm_boot_finish too. */
_Noreturn void hwm_boot_abort(int status);

/** Call before printing why the job ends. Ranks usually fail for the same reason, so this returns only in the node's
 *  first caller. The others wait until that one aborts, since it may read their memory maps to find source lines. */
void hwm_boot_elect_reporter(void);

/** Like hwm_die, for a failure at the start that usually hits every node. It gives rank 0 time to report it alone. */
HWM_PRINTF(1, 2) _Noreturn void hwm_die_together(const char *format, ...);

/** For the checker: from now on, an abort or mpiexec ends the job with 1 in place of 0. */
void hwm_boot_forbid_success(void);

/** Count a report that is being written, with 1 and then -1. It takes milliseconds, and may read other ranks' memory
 *  maps, so a rank that is about to end the job first waits for it. hwm_boot_abort does so. */
void hwm_boot_count_report(int change);
void hwm_boot_await_reports(void);

/* For the transport between nodes, which detects lost ranks and forwards aborts, as mpiexec does within a node. */

/** Print the reason and have the job killed. They return, having done nothing, if the job is ending anyway. */
void hwm_boot_kill_job(const char *reason);
void hwm_boot_report_lost_rank(int rank, const char *what_happened);

/** From now on, an abort waits for the transport to forward it to the other nodes. */
void hwm_boot_enable_abort_forwarding(void);

/** The status with which a rank of this node has aborted, while it waits for the other nodes to be told; or -1. */
int hwm_boot_abort_to_forward(void);

/** All nodes know of an abort, or soon will: let the ranks of this one exit with its status. */
void hwm_boot_release_node(int status);

#endif
