/* Sends and receives, for the entry points and for the layers that build on messages. Arguments are already valid.
 * The int results are MPI error codes. Requests keep their communicator and datatype alive. */
#ifndef HWM_P2P_P2P_H
#define HWM_P2P_P2P_H

#include "p2p/request.h"

/** Set up messaging once the job is known. Collective if it has several nodes. */
void hwm_p2p_start(void);

/** A message whose envelope has just been read. */
typedef struct hwm_arrival {
    int source; /* a world rank */
    int tag;
    int64_t bytes;
    hwm_channel channel;
    bool eager;
    bool unexpected; /* no receive was posted for it */
} hwm_arrival;

/** Have `observer` see every message. Call it before hwm_p2p_start. It must not send. */
void hwm_observe_arrivals(void (*observer)(const hwm_arrival *message));

/** Wait for the sends on the session's communicators that have been released, as by MPI_Request_free. */
void hwm_finish_released_sends(MPI_Session session);

/** Wait until every rank has come here, and return whether any gave true. For the end of the job. */
bool hwm_p2p_any_rank(bool flag);

/** Wait until every rank has come here, and take messaging down. */
void hwm_p2p_stop(void);

static inline hwm_envelope hwm_envelope_on(hwm_comm *comm, hwm_channel channel, int rank, int tag)
{
    return (hwm_envelope){.comm = comm, .context = comm->context + channel, .rank = rank, .tag = tag};
}

/** With cross-rank checks on, each message of the program is sent synchronously and carries this. */
extern HWM_HIDDEN hwm_piggyback hwm_next_piggyback;

/** Start a standard send or a receive. They never block and never run tasks, so a task may call them.
 *  Watch `request->done`, then call hwm_request_finish or hwm_request_release. */
hwm_request *hwm_isend(const hwm_span *data, const hwm_envelope *to);
hwm_request *hwm_irecv(const hwm_span *data, const hwm_envelope *from);

/** The blocking forms, which are quicker than a request and a wait. `outcome` may be NULL. */
int hwm_send(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode);
int hwm_recv(const hwm_span *data, const hwm_envelope *from, hwm_outcome *outcome);
int hwm_sendrecv(const hwm_span *outgoing, const hwm_envelope *to, const hwm_span *incoming, const hwm_envelope *from,
                 hwm_outcome *outcome);

/** Whether a matching message has arrived; if so, describe it. Makes no progress by itself. */
bool hwm_iprobe(const hwm_envelope *from, hwm_outcome *outcome);

/** A message that has arrived and that no receive has taken. Its first member is an hwm_object. */
typedef struct hwm_message hwm_message;

/** Like hwm_iprobe, but removes the message from matching and returns its handle; NULL if there is none. */
MPI_Message hwm_mprobe(const hwm_envelope *from, hwm_outcome *outcome);
hwm_comm *hwm_message_comm(const hwm_message *message);

/** Receive a message from hwm_mprobe, which is gone afterwards. NULL stands for the message from MPI_PROC_NULL. */
hwm_request *hwm_imrecv(const hwm_span *data, hwm_message *message);

/** hwm_isend in any mode. Only a buffered send can fail, and then makes no request. */
int hwm_isend_as(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode, hwm_request **request);

/** Persistent requests. */
hwm_request *hwm_send_init(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode);
hwm_request *hwm_recv_init(const hwm_span *data, const hwm_envelope *from);

/** One request for a send and a receive, with the receive's outcome. With `replace` the send works from a copy, so
 *  the two spans may be the same. */
hwm_request *hwm_isendrecv(const hwm_span *outgoing, const hwm_envelope *to, const hwm_span *incoming,
                           const hwm_envelope *from, bool replace);

#endif
