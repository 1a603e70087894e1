/* The program's requests, and the buffers that they hold. */
#include "check/footprint.h"
#include "check/parts.h"
#include "p2p/p2p.h"

#include <stdlib.h>

typedef struct record {
    void *handle; /* NULL if the record is free */
    hwm_rank_site site;
    hwm_footprint *footprint;
    hwm_piggyback piggyback;
} record;

/* By the handle's index, less that of the first one that users get. */
static record *records;
static uint32_t capacity;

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
    *entry = (record){0};
}

hwm_footprint *hwm_check_transfer(hwm_call_mode mode, const hwm_span *outgoing, int dest, const hwm_span *incoming,
                                  int source)
{
    bool sends = outgoing && dest != MPI_PROC_NULL, receives = incoming && source != MPI_PROC_NULL;
    hwm_footprint *footprint = hwm_footprint_create();
    if (sends && !(receives && outgoing == incoming)) hwm_footprint_add(footprint, *outgoing, HWM_READ);
    if (receives) hwm_footprint_add(footprint, *incoming, HWM_WRITTEN);
    hwm_footprint_finish(footprint);
    if (mode == HWM_NONBLOCKING) hwm_footprint_open(footprint);
    if (mode == HWM_BLOCKING) hwm_footprint_check_blocking(footprint);
    if (receives) hwm_messages_progress();
    if (sends) hwm_next_piggyback = hwm_piggyback_for(outgoing);
    return mode == HWM_BLOCKING ? NULL : footprint;
}

void hwm_check_request(const hwm_request *request, hwm_footprint *footprint)
{
    if (!request) {
        clear_record(&(record){.footprint = footprint});
        return;
    }
    uint32_t index = index_of(request);
    if (index >= capacity) {
        records = hwm_reallocate(records, 2 * (size_t)index + 1, sizeof *records);
        while (capacity <= 2 * index) records[capacity++] = (record){0};
    }
    clear_record(&records[index]);
    records[index] = (record){request->object.handle, hwm_rank_site_here(), footprint, hwm_next_piggyback};
}

void hwm_check_restart(const hwm_request *request)
{
    const record *entry = record_of(request);
    if (!entry) return;
    if (entry->footprint) hwm_footprint_open(entry->footprint);
    hwm_next_piggyback = entry->piggyback;
    hwm_messages_progress();
}

void hwm_check_done(const hwm_request *request, bool concluded)
{
    record *entry = record_of(request);
    if (!entry) return;
    if (entry->footprint) hwm_footprint_close(entry->footprint);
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
            hwm_report_one_of_many(records[index].site, "the request was neither completed nor freed before %s",
                                   hwm_rank_site_text(hwm_rank_site_here()).text);
    }
    hwm_reports_conclude();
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
