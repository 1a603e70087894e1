/* What the checkers of one node's ranks share in memory. It needs no collective to set up. */
#ifndef HWM_CHECK_NODE_STATE_H
#define HWM_CHECK_NODE_STATE_H

#include "check/key_set.h"
#include "transport/shared.h"

#include <sys/types.h>

typedef struct hwm_rank_check_state {
    _Atomic pid_t pid;
    _Atomic bool instrumented;      /* some of its code was built with mpicc --check */
    _Atomic hwm_shared_key history; /* check/history.h */

    /* check/buffering.h */
    _Atomic unsigned release_holds;
    _Atomic bool released_messages[1 << 16]; /* by serial */
} hwm_rank_check_state;

typedef struct hwm_node_check_state {
    hwm_key_set findings;
    _Atomic hwm_shared_key clocks; /* check/clocks.h */
    _Atomic int extra_strands;
    hwm_rank_check_state ranks[]; /* by rank within the node */
} hwm_node_check_state;

/** They stay mapped for good, since messages match until the end. */
extern HWM_HIDDEN hwm_node_check_state *hwm_node_checks;
extern HWM_HIDDEN hwm_rank_check_state *hwm_own_checks;

void hwm_node_checks_start(void);

/** Map the zeroed region that `key` names. Whichever rank comes first makes it. */
void *hwm_node_region(_Atomic hwm_shared_key *key, size_t bytes);

#endif
