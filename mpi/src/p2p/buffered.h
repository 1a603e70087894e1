/* Buffered sends. An attached buffer sets how much may be in flight; the copies themselves are on the heap, so that
 * fragmentation never refuses a message that the buffer has space for. */
#ifndef HWM_P2P_BUFFERED_H
#define HWM_P2P_BUFFERED_H

#include "p2p/request.h"

typedef struct hwm_send_buffer hwm_send_buffer;

/** The process's buffer, which serves where neither a communicator nor its session has one; NULL unless one is
 * attached. */
extern HWM_HIDDEN hwm_send_buffer *hwm_process_buffer;

/** `address` may be MPI_BUFFER_AUTOMATIC, which sets no limit. */
hwm_send_buffer *hwm_buffer_create(void *address, int64_t bytes);

/** What was attached. The size of an automatic buffer is 0. */
void *hwm_buffer_address(const hwm_send_buffer *buffer);
int64_t hwm_buffer_bytes(const hwm_send_buffer *buffer);

/** A request that completes once the messages now in the buffer, which may be NULL, have left. */
hwm_request *hwm_buffer_flush(hwm_send_buffer *buffer, hwm_comm *comm);

/** Detach the buffer, if there is one, and wait for its messages to leave. */
void hwm_buffer_drop(hwm_send_buffer **buffer);

/** Fails with MPI_ERR_BUFFER if the buffer that applies has no space.
 *
 *  `owner` is NULL or the user's completed request. So that it can be cancelled, its `state` is the send of the copy
 *  while that lasts, and it then takes that send's final state. */
int hwm_buffer_send(const hwm_span *data, const hwm_envelope *to, hwm_request *owner);

#endif
