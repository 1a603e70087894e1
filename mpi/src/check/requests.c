/* The program's requests, and the buffers that they hold. */
#include "check/calls.h"
#include "check/order.h"
#include "check/parts.h"
#include "check/variables.h"
#include "p2p/p2p.h"

#include <stdlib.h>

typedef struct record {
    void *handle; /* NULL if the record is free */
    hwm_rank_site site;
    hwm_ordering ordering;
    hwm_piggyback piggyback; /* of a send */
    hwm_footprint *footprint;
    hwm_footprint **partitions;
    int partition_count;
    bool sends_partitions;
} record;

/* By the handle's index, less that of the first one that users get. */
static record *records;
static uint32_t capacity;

/* Of the request that the current call is about to make. */
static hwm_piggyback next_piggyback;

static uint32_t index_of(const hwm_request *request)
{
    return hwm_handle_to_int(request->object.handle) - HWM_FIRST_USER_HANDLE;
}

static record *record_of(const hwm_request *request)
{
    uint32_t index = index_of(request);
    return index < capacity && records[index].handle == request->object.handle ? &records[index] : NULL;
}

static void clear_record(record *entry)
{
    if (entry->footprint) hwm_footprint_release(entry->footprint);
    for (int i = 0; i < entry->partition_count; i++) hwm_footprint_release(entry->partitions[i]);
    free(entry->partitions);
    *entry = (record){0};
}

hwm_footprint *hwm_check_transfer(hwm_call_mode mode, const hwm_span *outgoing, int dest, const hwm_span *incoming,
                                  int source)
{
    bool sends = outgoing && dest != MPI_PROC_NULL, receives = incoming && source != MPI_PROC_NULL;
    hwm_footprint *footprint = hwm_footprint_create();
    if (sends && !(receives && outgoing == incoming)) hwm_footprint_add(footprint, *outgoing, HWM_READ);
    if (receives) hwm_footprint_add(footprint, *incoming, HWM_WRITTEN);
    footprint = hwm_operation_begin(mode, hwm_footprint_finish(footprint));
    if (receives) hwm_messages_progress();
    hwm_piggyback piggyback = sends ? hwm_piggyback_for(outgoing) : (hwm_piggyback){0};
    hwm_order_key matched = sends && mode != HWM_PERSISTENT ? hwm_message_prepare(piggyback) : 0;
    hwm_operation_order((hwm_ordering){.acquired = receives ? hwm_received_key() : matched});
    if (mode == HWM_PERSISTENT) next_piggyback = piggyback;
    return footprint;
}

static record *add_record(const hwm_request *request)
{
    uint32_t index = index_of(request);
    if (index >= capacity) {
        records = hwm_reallocate(records, 2 * (size_t)index + 1, sizeof *records);
        while (capacity <= 2 * index) records[capacity++] = (record){0};
    }
    clear_record(&records[index]);
    records[index] = (record){.handle = request->object.handle, .site = hwm_rank_site_here()};
    return &records[index];
}

void hwm_check_request(const hwm_request *request, hwm_footprint *footprint)
{
    if (!request) {
        clear_record(&(record){.footprint = footprint});
        return;
    }
    record *entry = add_record(request);
    entry->footprint = footprint;
    entry->ordering = hwm_take_ordering();
    entry->piggyback = next_piggyback;
    next_piggyback = (hwm_piggyback){0};
    hwm_order_key message = hwm_message_claim(request);
    if (message) entry->ordering.acquired = message;
}

bool hwm_request_matched(const hwm_request *receive, hwm_order_key key)
{
    record *entry = record_of(receive);
    if (entry) entry->ordering.acquired = key;
    return entry;
}

/* Partitions carry no piggyback data. */
void hwm_check_partitioned(const hwm_request *request, hwm_span first, int partitions, bool sending)
{
    record *entry = add_record(request);
    entry->sends_partitions = sending;
    entry->ordering =
        sending ? (hwm_ordering){.released = hwm_other_calls_key()} : (hwm_ordering){.acquired = hwm_other_calls_key()};
    hwm_variable_verify(hwm_span_slice(first, 0, partitions * first.count));
    entry->partition_count = partitions;
    entry->partitions = hwm_allocate(partitions, sizeof *entry->partitions);
    for (int i = 0; i < partitions; i++) {
        hwm_footprint *footprint = hwm_footprint_create();
        hwm_footprint_add(footprint, hwm_span_slice(first, i * first.count, first.count),
                          sending ? HWM_READ : HWM_WRITTEN);
        entry->partitions[i] = hwm_footprint_finish(footprint);
    }
}

void hwm_check_partition(const hwm_request *request, int partition)
{
    const record *entry = record_of(request);
    if (!entry || partition >= entry->partition_count) return;
    if (entry->sends_partitions) {
        hwm_footprint_open(entry->partitions[partition], false);
        hwm_order_release(entry->ordering.released);
    } else {
        hwm_order_acquire(entry->ordering.acquired);
        hwm_footprint_close(entry->partitions[partition]);
    }
}

void hwm_check_restart(const hwm_request *request)
{
    hwm_messages_progress();
    record *entry = record_of(request);
    if (!entry) return;
    if (entry->footprint) hwm_footprint_open(entry->footprint, false);
    for (int i = 0; !entry->sends_partitions && i < entry->partition_count; i++)
        hwm_footprint_open(entry->partitions[i], false);
    hwm_order_release(entry->ordering.released);
    if (entry->piggyback.caller) entry->ordering.acquired = hwm_message_prepare(entry->piggyback);
}

void hwm_check_done(const hwm_request *request, bool concluded)
{
    record *entry = record_of(request);
    if (!entry) return;
    hwm_messages_acquire(entry->ordering.acquired);
    if (entry->footprint) hwm_footprint_close(entry->footprint);
    for (int i = 0; i < entry->partition_count; i++) hwm_footprint_close(entry->partitions[i]);
    if (concluded && !request->persistent) clear_record(entry);
}

/* The program may know from a later message that the operation is over, so its buffer is no longer watched. */
void hwm_check_request_free(const hwm_request *request)
{
    record *entry = record_of(request);
    if (entry) clear_record(entry);
}

void hwm_requests_report_lost(void)
{
    for (uint32_t index = 0; index < capacity; index++) {
        const hwm_request *request = hwm_object_find(records[index].handle, HWM_KIND_REQUEST);
        if (request && request->active)
            HWM_REPORT(HWM_FINDING_UNFINISHED, records[index].site, HWM_NO_SITE,
                       "the request was neither completed nor freed before %s",
                       hwm_rank_site_text(hwm_rank_site_here()).text);
    }
}

const hwm_rank_site *hwm_request_origin(uint32_t index)
{
    index -= HWM_FIRST_USER_HANDLE;
    return index < capacity && records[index].handle ? &records[index].site : NULL;
}

void hwm_requests_stop(void)
{
    while (capacity > 0) clear_record(&records[--capacity]);
    free(records);
    records = NULL;
}
