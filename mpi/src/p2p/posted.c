/* The index of posted receives, for when their lists grow long. */
#include "p2p/match.h"

void hwm_index_posted(hwm_link *queue)
{
    while (!hwm_list_empty(queue)) {
        hwm_transfer *transfer = &hwm_request_of(queue->next)->transfer;
        hwm_list_remove(&transfer->link);
        hwm_queue_map_append(&hwm_queues.posted_index, hwm_key_of(&transfer->envelope), &transfer->link);
        transfer->indexed = true;
    }
}

void hwm_unpost(hwm_request *receive)
{
    if (receive->transfer.indexed)
        hwm_queue_map_remove(&hwm_queues.posted_index, &receive->transfer.link);
    else
        hwm_list_remove(&receive->transfer.link);
    receive->transfer.indexed = false;
}

hwm_request *hwm_take_indexed(hwm_request *listed, hwm_match_key exact)
{
    hwm_request *first = listed;
    for (int pattern = 0; pattern < HWM_PATTERNS; pattern++) {
        hwm_link *link = hwm_queue_map_first(&hwm_queues.posted_index, hwm_key_in_pattern(exact, pattern));
        if (link) first = hwm_earlier_posted(first, hwm_request_of(link));
    }
    if (first) hwm_unpost(first);
    return first;
}
