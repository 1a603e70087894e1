/** Agreeing on when to checkpoint and when to stop: on a signal to any rank, at a wall-time limit, or on a timer. */
#ifndef HALOWAVE_STOP_H
#define HALOWAVE_STOP_H

#include <halowave/base.h>

typedef struct hw_stop hw_stop;

typedef struct hw_stop_desc {
    size_t size;
    double wall_seconds;       /**< Stop this long after hw_stop_create; 0 for no limit. */
    double checkpoint_seconds; /**< Ask for a checkpoint after each this much work; 0 for never. */
} hw_stop_desc;

typedef enum hw_verdict {
    HW_CONTINUE = 0,
    HW_CHECKPOINT = 1, /**< Checkpoint, then go on. */
    HW_STOP = 2        /**< Checkpoint, then exit with HW_EXIT_STOPPED. */
} hw_verdict;

/** The exit status of a run that stopped early and can be resumed. */
enum { HW_EXIT_STOPPED = 75 };

/** Start the clocks, and catch SIGUSR1, SIGTERM, SIGINT and SIGHUP. Collective. A process has one hw_stop at a time.
 *
 *  The signals are unblocked until hw_stop_destroy, so one that the program blocked while it started is not lost.
 *  A SIGHUP that is ignored, as under nohup, stays so. */
HW_API hw_status hw_stop_create(MPI_Comm comm, const hw_stop_desc *desc, hw_stop **stop);

/** Collective. Puts the earlier signal handlers back, unless the verdict was HW_STOP: then a repeated signal must not
 *  kill the program on its way out. */
HW_API void hw_stop_destroy(hw_stop *stop);

/** What to do now, the same on every rank. Collective: one small reduction. HW_STOP, once given, stays. */
HW_API hw_verdict hw_stop_poll(hw_stop *stop);

/** Why it is time to stop, such as "SIGTERM" or "the wall-time limit"; NULL before HW_STOP. Local.
 *
 *  A signal that a later poll finds takes the place of the wall-time limit. */
HW_API const char *hw_stop_reason(const hw_stop *stop);

#endif
