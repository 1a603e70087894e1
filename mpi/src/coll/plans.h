/* What the choices of algorithm have in common. A choice may depend only on what all ranks know. */
#ifndef HWM_COLL_PLANS_H
#define HWM_COLL_PLANS_H

#include "coll/schedule.h"

/** Bytes that take about as long to move as a message takes to start. */
enum { HWM_WORTH_A_MESSAGE = 2048 };

/** Whether bandwidth matters more than the p messages of an algorithm that cuts the data into p slices. */
static inline bool hwm_worth_slicing(int64_t bytes, int size)
{
    return bytes / size >= HWM_WORTH_A_MESSAGE;
}

/** The best algorithm for this size, on `schedule->comm`. */
void hwm_plan_bcast(hwm_schedule *schedule, hwm_span data, int root);
void hwm_plan_reduce(hwm_schedule *schedule, hwm_span input, hwm_span output, int root);
void hwm_plan_allreduce(hwm_schedule *schedule, hwm_span input, hwm_span output);

/** Each returns false, on all ranks alike and having added no step, where the ranks' placement offers no gain. */
bool hwm_barrier_by_nodes(hwm_schedule *schedule);
bool hwm_bcast_by_nodes(hwm_schedule *schedule, hwm_span data, int root);
bool hwm_allgather_by_nodes(hwm_schedule *schedule, hwm_span mine, const hwm_blocks *all);
bool hwm_reduce_by_nodes(hwm_schedule *schedule, hwm_span input, hwm_span output, int root);
bool hwm_allreduce_by_nodes(hwm_schedule *schedule, hwm_span input, hwm_span output);

#endif
