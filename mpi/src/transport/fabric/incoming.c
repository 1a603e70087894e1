/* Frames that have arrived: putting them in order, and keeping the provider supplied with buffers. */
#include "transport/fabric/traffic.h"

#include "boot/boot.h"

#include <stdlib.h>
#include <string.h>

static hwm_link unposted = {&unposted, &unposted}; /* entries that the provider has yet to take */

void hwm_incoming_repost(void)
{
    while (!hwm_list_empty(&unposted) && hwm_endpoint_receive(&hwm_fabric_entry_of(unposted.next)->work))
        hwm_list_remove(unposted.next);
}

void hwm_incoming_recycle(hwm_fabric_entry *entry)
{
    if (entry->kind != HWM_ENTRY_INCOMING)
        free(entry);
    else if (!hwm_endpoint_receive(&entry->work))
        hwm_list_append(&unposted, &entry->link);
}

/* Puts a copy of an incoming entry, which is in no list, before `place`. */
static void insert_copy(hwm_fabric_entry *entry, hwm_link *place)
{
    hwm_fabric_entry *copy = hwm_fabric_entry_create(HWM_ENTRY_HEAP_COPY, entry->remote, entry->payload_bytes);
    memcpy(copy->frame, entry->frame, sizeof(hwm_frame) + entry->payload_bytes);
    hwm_list_append(place, &copy->link);
    hwm_incoming_recycle(entry);
}

void hwm_incoming_move_to_heap(void)
{
    for (hwm_link *link = hwm_traffic.arrived.next, *next; link != &hwm_traffic.arrived; link = next) {
        next = link->next;
        if (hwm_fabric_entry_of(link)->kind != HWM_ENTRY_INCOMING) continue;
        hwm_list_remove(link);
        insert_copy(hwm_fabric_entry_of(link), next);
    }
}

static uint32_t sequence_gap(hwm_link *link)
{
    return hwm_fabric_entry_of(link)->frame->number - hwm_fabric_entry_of(link)->remote->packets_received;
}

static void put_in_order(hwm_fabric_entry *entry)
{
    hwm_remote *remote = entry->remote;
    hwm_link *out_of_order = &remote->out_of_order;
    if (HWM_UNLIKELY(sequence_gap(&entry->link) != 0)) {
        hwm_link *place = out_of_order;
        while (place->previous != out_of_order && sequence_gap(place->previous) > sequence_gap(&entry->link))
            place = place->previous;
        insert_copy(entry, place);
        return;
    }
    for (hwm_link *due = &entry->link;; hwm_list_remove(due = out_of_order->next)) {
        hwm_list_append(&hwm_traffic.arrived, due);
        remote->packets_received++;
        if (hwm_list_empty(out_of_order) || sequence_gap(out_of_order->next) != 0) return;
    }
}

void hwm_incoming_take(hwm_fabric_entry *entry, size_t bytes)
{
    const hwm_frame *frame = entry->frame;
    if (bytes < sizeof *frame || frame->source >= hwm_this_job.size)
        hwm_die("the network has delivered %zu bytes that no rank of this job has sent", bytes);
    entry->remote = hwm_remote_of(frame->source);
    entry->payload_bytes = bytes - sizeof *frame;
    entry->remote->heard = true;
    entry->remote->silent_for = 0;
    if (frame->kind == HWM_FRAME_PACKET) {
        put_in_order(entry);
        return;
    }
    if (frame->kind == HWM_FRAME_ABORT) hwm_traffic.abort_status = (int)frame->header[0];
    hwm_incoming_recycle(entry);
}
