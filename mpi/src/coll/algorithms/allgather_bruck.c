/* Each rank holds a run of blocks that starts with its own, and doubles it in each round with the run of a rank
 * further on. Cost: log p messages, n bytes, and one local copy of n. */
#include "coll/algorithms/algorithms.h"

void hwm_allgather_bruck(hwm_schedule *schedule, hwm_span mine, const hwm_blocks *all)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    hwm_span run = hwm_schedule_scratch(schedule, &hwm_byte, hwm_blocks_bytes(all, 0, size, size));
    int64_t held = hwm_block_bytes(all, rank);
    hwm_schedule_copy(schedule, hwm_span_slice(run, 0, held), mine);

    for (int distance = 1; distance < size; distance *= 2) {
        int count = (int)hwm_min(distance, size - distance), ahead = (rank + distance) % size;
        int64_t outgoing = hwm_blocks_bytes(all, rank, count, size);
        int64_t incoming = hwm_blocks_bytes(all, ahead, count, size);
        hwm_schedule_send(schedule, hwm_span_slice(run, 0, outgoing), (rank - distance + size) % size);
        hwm_schedule_receive(schedule, hwm_span_slice(run, held, incoming), ahead);
        hwm_schedule_wait(schedule);
        held += incoming;
    }

    int64_t position = 0;
    for (int relative_rank = 0; relative_rank < size; relative_rank++) {
        hwm_span block = hwm_block(all, (rank + relative_rank) % size);
        hwm_schedule_copy(schedule, block, hwm_span_slice(run, position, hwm_span_bytes(block)));
        position += hwm_span_bytes(block);
    }
}
