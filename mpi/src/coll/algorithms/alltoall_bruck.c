/* A block that has to travel d ranks on makes one hop for each bit of d, along with all others that have that bit.
 * Cost: log p messages of n/2 bytes. */
#include "coll/algorithms/algorithms.h"

/* Pack or unpack the runs of `travelling` whose distances have the bit that makes runs of `run` bytes.
 * Returns their total length. */
static int64_t copy_runs(hwm_schedule *schedule, hwm_span travelling, hwm_span message, int64_t run, bool unpack)
{
    int64_t total = 0;
    for (int64_t start = run; start < travelling.count; start += 2 * run) {
        int64_t bytes = hwm_min(run, travelling.count - start);
        hwm_span spread = hwm_span_slice(travelling, start, bytes), packed = hwm_span_slice(message, total, bytes);
        hwm_schedule_copy(schedule, unpack ? spread : packed, unpack ? packed : spread);
        total += bytes;
    }
    return total;
}

void hwm_alltoall_bruck(hwm_schedule *schedule, const hwm_blocks *send, const hwm_blocks *receive)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    int64_t block = hwm_block_bytes(receive, 0);
    hwm_span travelling = hwm_schedule_scratch(schedule, &hwm_byte, size * block);
    hwm_span outgoing = hwm_schedule_scratch(schedule, &hwm_byte, size / 2 * block);
    hwm_span incoming = hwm_schedule_scratch(schedule, &hwm_byte, size / 2 * block);
    hwm_blocks by_distance = hwm_blocks_cut(travelling, size);

    for (int distance = 0; distance < size; distance++)
        hwm_schedule_copy(schedule, hwm_block(&by_distance, distance), hwm_block(send, (rank + distance) % size));
    for (int hop = 1; hop < size; hop *= 2) {
        int64_t bytes = copy_runs(schedule, travelling, outgoing, hop * block, false);
        hwm_schedule_send(schedule, hwm_span_slice(outgoing, 0, bytes), (rank + hop) % size);
        hwm_schedule_receive(schedule, hwm_span_slice(incoming, 0, bytes), (rank - hop + size) % size);
        hwm_schedule_wait(schedule);
        copy_runs(schedule, travelling, incoming, hop * block, true);
    }
    for (int distance = 0; distance < size; distance++)
        hwm_schedule_copy(schedule, hwm_block(receive, (rank - distance + size) % size),
                          hwm_block(&by_distance, distance));
}
