/* In round k, the ranks that add up to k swap blocks. Cost: p messages, n bytes, and space for one block. */
#include "coll/algorithms/algorithms.h"

void hwm_alltoall_in_place(hwm_schedule *schedule, const hwm_blocks *blocks)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    hwm_span storage = hwm_schedule_scratch(schedule, &hwm_byte, hwm_blocks_largest(blocks, size));
    for (int round = 0; round < size; round++) {
        int peer = (round - rank + size) % size;
        if (peer == rank) continue;
        hwm_span block = hwm_block(blocks, peer), saved = hwm_span_slice(storage, 0, hwm_span_bytes(block));
        hwm_schedule_copy(schedule, saved, block);
        hwm_schedule_receive(schedule, block, peer);
        hwm_schedule_send(schedule, saved, peer);
        hwm_schedule_wait(schedule);
    }
}
