/* The program's requests, and the buffers that they hold. */
#include "check/loan.h"
#include "check/parts.h"
#include "p2p/p2p.h"

#include <stdlib.h>

typedef struct record {
    void *handle; /* NULL in a vacant one */
    hwm_mark mark;
    hwm_loan *loan;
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

static void vacate(record *entry)
{
    if (entry->loan) hwm_loan_release(entry->loan);
    *entry = (record){0};
}

hwm_loan *hwm_check_transfer(hwm_manner manner, const hwm_span *outgoing, int dest, const hwm_span *incoming,
                             int source)
{
    bool sends = outgoing && dest != MPI_PROC_NULL, receives = incoming && source != MPI_PROC_NULL;
    hwm_loan *loan = hwm_loan_create();
    if (sends && !(receives && outgoing == incoming)) hwm_loan_add(loan, *outgoing, HWM_READ);
    if (receives) hwm_loan_add(loan, *incoming, HWM_WRITTEN);
    hwm_loan_settle(loan);
    if (manner == HWM_NONBLOCKING) hwm_loan_open(loan);
    if (manner == HWM_BLOCKING) hwm_loan_pass(loan);
    if (receives) hwm_messages_take_in();
    if (sends) hwm_next_piggyback = hwm_piggyback_for(outgoing);
    return manner == HWM_BLOCKING ? NULL : loan;
}

void hwm_check_request(const hwm_request *request, hwm_loan *loan)
{
    if (!request) {
        vacate(&(record){.loan = loan});
        return;
    }
    uint32_t index = index_of(request);
    if (index >= capacity) {
        records = hwm_reallocate(records, 2 * (size_t)index + 1, sizeof *records);
        while (capacity <= 2 * index) records[capacity++] = (record){0};
    }
    vacate(&records[index]);
    records[index] = (record){request->object.handle, hwm_mark_here(), loan, hwm_next_piggyback};
}

void hwm_check_restart(const hwm_request *request)
{
    const record *entry = record_of(request);
    if (!entry) return;
    if (entry->loan) hwm_loan_open(entry->loan);
    hwm_next_piggyback = entry->piggyback;
    hwm_messages_take_in();
}

void hwm_check_done(const hwm_request *request, bool concluded)
{
    record *entry = record_of(request);
    if (!entry) return;
    if (entry->loan) hwm_loan_close(entry->loan);
    if (concluded && !request->persistent) vacate(entry);
}

/* The program may know from a later message that the operation is over, so its buffer is no longer watched. */
void hwm_check_forget(const hwm_request *request)
{
    record *entry = record_of(request);
    if (entry) vacate(entry);
}

void hwm_requests_report_lost(void)
{
    for (uint32_t index = 0; index < capacity; index++) {
        const hwm_request *request = hwm_object_find(records[index].handle, HWM_KIND_REQUEST);
        if (request && request->active)
            hwm_report_one_of_many(records[index].mark, "the request was neither completed nor freed before %s",
                                   hwm_mark_text(hwm_mark_here()).text);
    }
    hwm_reports_conclude();
}

const hwm_mark *hwm_request_origin(uint32_t index)
{
    index -= HWM_FIRST_USER_HANDLE;
    return index < capacity && records[index].handle ? &records[index].mark : NULL;
}

void hwm_requests_stop(void)
{
    while (capacity > 0) vacate(&records[--capacity]);
    free(records);
    records = NULL;
}
