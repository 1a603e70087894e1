#include "p2p/buffered.h"

#include "object/session.h"
#include "p2p/pool.h"
#include "p2p/progress.h"
#include "p2p/protocol.h"
#include "util/check_mode.h"

#include <stdlib.h>

struct hwm_send_buffer {
    void *address;
    int64_t bytes, in_use;
    hwm_link entries; /* oldest first */
};

/* A message in flight, or a flush that waits for the entries before it. */
typedef struct entry {
    hwm_link link;
    hwm_send_buffer *buffer;
    hwm_request *flush;
    MPI_Request owner; /* a handle, since the user may free it first */
    int64_t charge;    /* what it takes of the buffer */
    char data[];
} entry;

hwm_send_buffer *hwm_process_buffer;

hwm_send_buffer *hwm_buffer_create(void *address, int64_t bytes)
{
    hwm_send_buffer *buffer = hwm_allocate(1, sizeof *buffer);
    buffer->address = address;
    buffer->bytes = address == MPI_BUFFER_AUTOMATIC ? 0 : bytes;
    hwm_list_init(&buffer->entries);
    return buffer;
}

void *hwm_buffer_address(const hwm_send_buffer *buffer)
{
    return buffer->address;
}

int64_t hwm_buffer_bytes(const hwm_send_buffer *buffer)
{
    return buffer->bytes;
}

static void complete_flushes(hwm_send_buffer *buffer)
{
    while (!hwm_list_empty(&buffer->entries)) {
        entry *first = HWM_CONTAINER(buffer->entries.next, entry, link);
        if (!first->flush) return;
        hwm_list_remove(&first->link);
        hwm_request_complete(first->flush, MPI_SUCCESS);
        free(first);
    }
}

hwm_request *hwm_buffer_flush(hwm_send_buffer *buffer, hwm_comm *comm)
{
    hwm_request *request = hwm_request_create(NULL, comm, NULL);
    if (!buffer || hwm_list_empty(&buffer->entries)) {
        request->done = true;
        return request;
    }
    entry *marker = hwm_allocate(1, sizeof *marker);
    marker->flush = request;
    hwm_list_append(&buffer->entries, &marker->link);
    return request;
}

void hwm_buffer_drop(hwm_send_buffer **buffer)
{
    hwm_send_buffer *detached = *buffer;
    if (!detached) return;
    *buffer = NULL;
    HWM_WAIT_UNTIL(hwm_list_empty(&detached->entries));
    free(detached);
}

static void copy_state_to_owner(hwm_request *owner, const hwm_request *send)
{
    if (!owner || owner->state != send) return;
    owner->state = NULL;
    owner->transfer.peer = send->transfer.peer;
    owner->transfer.stage = send->transfer.stage;
    owner->transfer.serial = send->transfer.serial;
    owner->outcome.cancelled = send->outcome.cancelled;
    if (!owner->done) hwm_request_complete(owner, MPI_SUCCESS);
}

static int end_message(hwm_request *send)
{
    entry *message = send->state;
    hwm_send_buffer *buffer = message->buffer;
    copy_state_to_owner(hwm_object_find(message->owner, HWM_KIND_REQUEST), send);
    buffer->in_use -= message->charge;
    hwm_list_remove(&message->link);
    free(message);
    complete_flushes(buffer);
    return MPI_SUCCESS;
}

static bool has_space(const hwm_send_buffer *buffer, int64_t bytes)
{
    return buffer->address == MPI_BUFFER_AUTOMATIC || bytes <= buffer->bytes - buffer->in_use - MPI_BSEND_OVERHEAD;
}

static hwm_send_buffer *buffer_for(const hwm_comm *comm)
{
    if (comm->send_buffer) return comm->send_buffer;
    const hwm_session *session = hwm_object_find(comm->group->session, HWM_KIND_SESSION);
    return session && session->send_buffer ? session->send_buffer : hwm_process_buffer;
}

int hwm_buffer_send(const hwm_span *data, const hwm_envelope *to, hwm_request *owner)
{
    static const hwm_request_type message_type = {.destroy = end_message};
    if (to->rank == MPI_PROC_NULL) return MPI_SUCCESS;
    long long bytes = hwm_span_bytes(*data);
    hwm_send_buffer *buffer = buffer_for(to->comm);
    if (!buffer)
        return hwm_fail(MPI_ERR_BUFFER, "no buffer is attached for this message of %lld bytes; use MPI_Buffer_attach",
                        bytes);
    while (!has_space(buffer, bytes)) {
        if (hwm_progress()) continue;
        return hwm_fail(MPI_ERR_BUFFER,
                        "the message needs %lld bytes and MPI_BSEND_OVERHEAD = %d more, but the attached buffer of "
                        "%lld bytes has %lld free",
                        bytes, MPI_BSEND_OVERHEAD, (long long)buffer->bytes,
                        (long long)(buffer->bytes - buffer->in_use));
    }

    entry *message = malloc(sizeof *message + bytes);
    if (!message) return hwm_fail(MPI_ERR_NO_MEM, "there is no memory to buffer a message of %lld bytes", bytes);
    /* Under --check, short messages stay in the buffer until received too. That must not exhaust a buffer whose size
     * assumes another MPI's smaller overhead. */
    int64_t charge = hwm_cross_rank_checks && bytes <= hwm_protocol.eager_limit ? 0 : bytes + MPI_BSEND_OVERHEAD;
    *message = (entry){.buffer = buffer, .owner = owner ? owner->object.handle : NULL, .charge = charge};
    hwm_pack(*data, 0, message->data, bytes);
    hwm_list_append(&buffer->entries, &message->link);
    buffer->in_use += charge;
    hwm_span copy = hwm_span_of_bytes(message->data, bytes);
    hwm_request *send = hwm_isend(&copy, to);
    if (owner) owner->state = send;
    hwm_request_adopt(send, &message_type, message);
    /* A program that only calls MPI_Bsend would otherwise never progress a rendezvous. */
    if (!hwm_list_empty(&buffer->entries)) hwm_progress();
    return MPI_SUCCESS;
}
