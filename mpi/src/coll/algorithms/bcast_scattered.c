/* The root scatters one slice to each rank, and the slices go round a ring. Cost: 2p messages, 2n bytes. */
#include "coll/algorithms/algorithms.h"

void hwm_bcast_scattered(hwm_schedule *schedule, hwm_span data, int root)
{
    /* Ranks may describe the data by different types, so it is cut by bytes. */
    int64_t bytes = hwm_span_bytes(data);
    bool staged = !hwm_span_is_contiguous(data), is_root = schedule->comm->rank == root;
    hwm_span whole =
        staged ? hwm_schedule_scratch(schedule, &hwm_byte, bytes) : hwm_span_of_bytes(hwm_span_start(data), bytes);
    hwm_blocks slices = hwm_blocks_cut(whole, schedule->comm->size);

    if (staged && is_root) hwm_schedule_copy(schedule, whole, data);
    hwm_scatter_direct(schedule, &slices, hwm_block(&slices, schedule->comm->rank), root);
    hwm_allgather_ring(schedule, &slices, root);
    if (staged && !is_root) hwm_schedule_copy(schedule, data, whole);
}
