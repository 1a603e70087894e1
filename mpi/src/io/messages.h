/* The messages that the ranks of a file exchange, on its own communicator. */
#ifndef HWM_IO_MESSAGES_H
#define HWM_IO_MESSAGES_H

#include "p2p/p2p.h"

typedef enum hwm_file_tag {
    HWM_TAG_POINTER_STEP, /* io/shared_pointer.h */
    HWM_TAG_POINTER_VALUE,
    HWM_TAG_PIECE_HEADER, /* io/two_phase.h */
    HWM_TAG_PIECE_TYPE,
    HWM_TAG_PIECE_DATA,
} hwm_file_tag;

static inline hwm_envelope hwm_file_envelope(hwm_comm *comm, int rank, hwm_file_tag tag)
{
    return hwm_envelope_on(comm, HWM_CHANNEL_CORE, rank, (int)tag);
}

static inline hwm_request *hwm_file_isend(hwm_comm *comm, hwm_span data, int rank, hwm_file_tag tag)
{
    hwm_envelope to = hwm_file_envelope(comm, rank, tag);
    return hwm_isend(&data, &to);
}

static inline hwm_request *hwm_file_irecv(hwm_comm *comm, hwm_span data, int rank, hwm_file_tag tag)
{
    hwm_envelope from = hwm_file_envelope(comm, rank, tag);
    return hwm_irecv(&data, &from);
}

/** Release a request if it is done, and set it to NULL. Returns whether it is NULL now. */
static inline bool hwm_retire(hwm_request **request)
{
    if (*request && !(*request)->done) return false;
    if (*request) hwm_request_release(*request);
    *request = NULL;
    return true;
}

#endif
