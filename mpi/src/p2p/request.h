/* Requests: operations in flight, of any kind. */
#ifndef HWM_P2P_REQUEST_H
#define HWM_P2P_REQUEST_H

#include "object/comm.h"
#include "object/span.h"
#include "util/list.h"

typedef struct hwm_request hwm_request;

/** The callbacks of one kind of request. Any member may be NULL. The int results are MPI error codes. */
typedef struct hwm_request_type {
    /** Begin one round of a persistent request. */
    int (*start)(hwm_request *request);
    /** NULL makes MPI_Cancel an error. */
    int (*cancel)(hwm_request *request);
    /** Replace the status that Wait, Test and MPI_Request_get_status report for a completed request. */
    int (*query)(hwm_request *request, MPI_Status *status);
    /** Release `state`, as the request is destroyed. */
    int (*destroy)(hwm_request *request);
    /** Say what the request waits for, with the hwm_depend_on functions. Sends and receives need not. */
    void (*explain)(const hwm_request *request);
} hwm_request_type;

/** What a status reports. */
typedef struct hwm_outcome {
    MPI_Count bytes;
    MPI_Count excess; /* bytes of a truncated message that did not fit */
    int source, tag;
    int error;
    bool cancelled;
} hwm_outcome;

/** The other end of a message, and what it must match. The two ints lie apart, or compilers would copy them as one
 *  word, which stalls just after they were stored as two. */
typedef struct hwm_envelope {
    hwm_comm *comm;
    int rank; /* in comm->peers; or MPI_PROC_NULL; or, to receive, MPI_ANY_SOURCE */
    hwm_context context;
    int tag; /* any value from 0 up; or, to receive, MPI_ANY_TAG */
} hwm_envelope;

typedef enum hwm_send_mode {
    HWM_SEND_STANDARD, /* ready sends too */
    HWM_SEND_SYNCHRONOUS,
    HWM_SEND_BUFFERED,
} hwm_send_mode;

/** How far a send or a receive has come. p2p/protocol.h describes the packets. */
typedef enum hwm_stage {
    HWM_STAGE_IDLE,         /* in no queue */
    HWM_STAGE_EAGER_QUEUED, /* an eager send of which nothing has left */
    HWM_STAGE_SENDING,      /* an eager send of which a part has left */
    HWM_STAGE_RTS_QUEUED,   /* a rendezvous send whose RTS has not left */
    HWM_STAGE_RTS_SENT,     /* waits for the CTS */
    HWM_STAGE_STREAMING,    /* has its CTS */
    HWM_STAGE_SENT,         /* an eager send that has left whole, and may lie unmatched at the receiver */
    HWM_STAGE_POSTED,       /* a receive that nothing has matched */
} hwm_stage;

/** What a message of the program tells its receiver under mpiexec --check. check/messages.c writes and reads it. */
typedef struct hwm_piggyback {
    const void *caller; /* NULL if there is no piggyback data */
    uint64_t signature;
    int32_t name;
    uint16_t element;
    uint16_t serial; /* among the sender's messages */
} hwm_piggyback;

/** The part of a request that only sends and receives use. Outside p2p/, only the observers look at it. */
typedef struct hwm_transfer {
    hwm_link link;
    hwm_span data;
    hwm_envelope envelope;
    int64_t position, end; /* in the message's bytes */
    uint64_t serial;       /* of a send among those to its peer; of a receive among all posted ones */
    struct hwm_peer *peer; /* of a send */
    uint64_t remote;       /* the request at the other end of a rendezvous */
    hwm_send_mode mode;
    hwm_stage stage;
    bool cancelling;
    bool indexed;            /* of a posted receive: see p2p/match.h */
    hwm_piggyback piggyback; /* of a rendezvous send */
} hwm_transfer;

struct hwm_request {
    hwm_object object;
    const hwm_request_type *type;
    hwm_comm *comm; /* retained, and where errors go; may be NULL */
    bool done;
    bool persistent;
    bool active;    /* started, and not yet seen by the user to be done */
    bool abandoned; /* destroyed on completion */
    hwm_outcome outcome;
    void *state;                   /* the type's own */
    struct hwm_task *waiting_task; /* p2p/task.h; or NULL */
    hwm_transfer transfer;
};

/** A new active request, with a handle in `object.handle` and an empty outcome. Never NULL. */
hwm_request *hwm_request_create(const hwm_request_type *type, hwm_comm *comm, void *state);

/** The same for a persistent request, which is inactive until MPI_Start calls `type->start`. */
hwm_request *hwm_request_create_persistent(const hwm_request_type *type, hwm_comm *comm, void *state);

/** Mark the request done. If it was abandoned this destroys it, so touch neither it nor its state afterwards. */
void hwm_request_complete(hwm_request *request, int error);

/** Release the request: it is destroyed now if it is done, else on completion. */
void hwm_request_release(hwm_request *request);

/** Release a send or a receive, and free `memory` once it is done. */
void hwm_request_release_with(hwm_request *request, void *memory);

/** Wait until the request is done, release it and return its error. `outcome` may be NULL. */
int hwm_request_finish(hwm_request *request, hwm_outcome *outcome);

/** The outcome's error, for a call to return. For a truncation this also formats the message, which has to be done by
 *  the thread that reports it. */
int hwm_outcome_error(const hwm_outcome *outcome);

#endif
