/* Collective matching. Each rank sends a record of its call to the communicator's leader, which compares them once it
 * has all. In a blocking call the others wait for its answer, which makes every collective a barrier. */
#ifndef HWM_CHECK_COLLECTIVE_MATCH_H
#define HWM_CHECK_COLLECTIVE_MATCH_H

#include "check/check.h"
#include "check/report.h"
#include "check/signature.h"

enum { HWM_UNSTATED = -1 };

typedef struct hwm_call_record {
    hwm_rank_site site;
    int root; /* in MPI_COMM_WORLD, or HWM_UNSTATED */
    int op;   /* an hwm_op_code, one more for a user's commutative one; or HWM_UNSTATED */
    int assertions;
    int width; /* of each side: 1 if it is the same for all peers */
    bool sends, receives;
    bool reduces;               /* what ranks send is compared with what others send, not with what they receive */
    hwm_signature signatures[]; /* by peer: all that are sent, then all that are received */
} hwm_call_record;

/** A record of the current call, with no root, operation or data. */
hwm_call_record *hwm_call_record_create(int width);

/** Takes ownership of the record. Where this rank's blocking call `may_return_early`, its wait for the others is a hold
 *  of check/buffering.h. */
void hwm_match_collective(hwm_comm *comm, hwm_call_mode mode, bool may_return_early, hwm_call_record *record);

#endif
