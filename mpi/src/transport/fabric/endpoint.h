/* This rank's libfabric endpoint. No other file knows libfabric. One thread at a time may call these functions. */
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
    size_t inject;  /* bytes of the longest hwm_endpoint_inject */
    size_t eager;   /* of the longest send that the provider is likely to make without a round trip */
    size_t message; /* of the longest send */
    bool must_register;
} hwm_endpoint_limits;

/** Loads libfabric, opens the provider that it prefers and publishes the address, for after the next hwm_boot_fence.
 *  Ends the job with a message if it cannot. */
hwm_endpoint_limits hwm_endpoint_open(void);

/** The first cancels all work requests, and the second frees the rest. Deregister memory between the two. */
void hwm_endpoint_shutdown(void);
void hwm_endpoint_close(void);

/** The address by which to send to a rank. Once for each. */
uint64_t hwm_endpoint_resolve(int world_rank);

hwm_registration hwm_endpoint_register(void *data, size_t bytes);
void hwm_endpoint_deregister(hwm_registration memory);

/* These return false if the provider cannot take the operation now, as while it connects. */
bool hwm_endpoint_send(hwm_work_request *work, uint64_t address);
bool hwm_endpoint_receive(hwm_work_request *work);

/** Copies the data, and has no completion. */
bool hwm_endpoint_inject(const void *data, size_t bytes, uint64_t address);

enum { HWM_MAX_COMPLETIONS = 16 };

/** Drives the provider's progress, and returns the number of completions. They come in any order. */
int hwm_endpoint_poll(hwm_completion completions[HWM_MAX_COMPLETIONS]);

#endif
