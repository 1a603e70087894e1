/* After round k a rank holds the reduction of the 2^k ranks up to itself. Cost: log p messages of n bytes. */
#include "coll/algorithms/algorithms.h"
#include "coll/algorithms/partial.h"

void hwm_scan_doubling(hwm_schedule *schedule, hwm_span data, int first)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    hwm_partial partial = {.value = data, .storage = data};
    for (int distance = 1; distance < size - first; distance *= 2) {
        if (rank + distance < size) hwm_schedule_send(schedule, data, rank + distance);
        if (rank - distance >= first) hwm_partial_merge(schedule, &partial, rank - distance);
    }
    hwm_schedule_wait(schedule);
}
