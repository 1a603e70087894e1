/* This rank's libfabric endpoint. Only this file and provider.c know libfabric.
 * One thread at a time may call these functions. */
#ifndef HWM_TRANSPORT_FABRIC_ENDPOINT_H
#define HWM_TRANSPORT_FABRIC_ENDPOINT_H

#include "util/base.h"

/** A memory region registered with the provider. Zero if the provider needs no registration. */
typedef struct hwm_registration {
    void *region, *descriptor;
} hwm_registration;

/** One send or receive, which must stay in place until it completes. */
typedef struct hwm_work_request {
    void *context[8]; /* the provider's: it may ask for FI_CONTEXT or FI_CONTEXT2 */
    void *data;
    size_t bytes;
    hwm_registration memory;
    uint64_t tag; /* 0 pairs any send with any receive */
} hwm_work_request;

typedef struct hwm_completion {
    hwm_work_request *work; /* NULL for a failure that concerns none */
    size_t bytes;           /* received */
    const char *failure;    /* or NULL */
} hwm_completion;

typedef struct hwm_endpoint_limits {
    size_t inject;     /* bytes of the longest hwm_endpoint_inject */
    size_t eager;      /* of the longest send that the provider is likely to make without a round trip */
    size_t message;    /* of the longest send */
    bool binds_memory; /* registered memory is bound to the endpoint, and must be deregistered before it closes */
    bool uses_sockets; /* perhaps one for each peer */
} hwm_endpoint_limits;

typedef struct hwm_endpoint_peer {
    uint64_t address;
    size_t frame_bytes; /* that it has published */
} hwm_endpoint_peer;

typedef enum hwm_memory_use { HWM_FOR_SENDS = 1, HWM_FOR_RECEIVES = 2 } hwm_memory_use;

typedef enum hwm_post_result {
    HWM_POSTED,
    HWM_BUSY,     /* as while the provider connects */
    HWM_REJECTED, /* for a reason that may last */
} hwm_post_result;

/** Loads libfabric and opens a provider. Ends the job with a message if it cannot. */
hwm_endpoint_limits hwm_endpoint_open(void);

/** The provider and the card, as in "tcp on eth0". */
const char *hwm_endpoint_description(void);

/** Publishes the address and the size of this rank's receive buffers, for after the next hwm_boot_fence. */
void hwm_endpoint_publish(size_t frame_bytes);

/** For a rank that is done: cancel each receive, whether it is posted or not, and then wait for all work to end. */
void hwm_endpoint_cancel(hwm_work_request *work);
void hwm_endpoint_drain(void);

/** The first discards all work requests, and the second frees the rest. Deregister memory between the two, or, if the
 *  provider binds it, drain and deregister before the first. */
void hwm_endpoint_shutdown(void);
void hwm_endpoint_close(void);

/** How to send to a rank. Once for each. */
hwm_endpoint_peer hwm_endpoint_resolve(int world_rank);

/** False if the provider needs registered memory and cannot have this, which may be read-only or beyond ulimit -l. */
bool hwm_endpoint_register(void *data, size_t bytes, hwm_memory_use use, hwm_registration *memory);
void hwm_endpoint_deregister(hwm_registration memory);

hwm_post_result hwm_endpoint_send(hwm_work_request *work, uint64_t address);

/* These return false if the provider does not take the operation now. */
bool hwm_endpoint_receive(hwm_work_request *work);

/** Copies the data, and has no completion. */
bool hwm_endpoint_inject(const void *data, size_t bytes, uint64_t address);

enum { HWM_MAX_COMPLETIONS = 16 };

/** Drives the provider's progress, and returns the number of completions. They come in any order. */
int hwm_endpoint_poll(hwm_completion completions[HWM_MAX_COMPLETIONS]);

#endif
