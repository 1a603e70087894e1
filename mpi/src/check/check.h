/* What the entry points tell the checker of mpiexec --check. They call these only while hwm_checking is set, and with
 * valid arguments. */
#ifndef HWM_CHECK_CHECK_H
#define HWM_CHECK_CHECK_H

#include "observe/site.h"
#include "p2p/request.h"
#include "util/check_mode.h"

/** As MPI starts, once hwm_checking is set; and as it ends, while messages still work. Both are collective. */
void hwm_check_start(hwm_site init);
void hwm_check_finalize(void);

/** For the hooks of mpicc --check, at any time. NULL unless the job is checked. */
const struct hwm_checker *hwm_check_connect_hooks(void);

/* Point-to-point, in requests.c. */

typedef enum hwm_call_mode { HWM_BLOCKING, HWM_NONBLOCKING, HWM_PERSISTENT } hwm_call_mode;
typedef struct hwm_footprint hwm_footprint;

/** Before a send, a receive or both begin. The side that is missing is NULL; both are the same span in a call that
 *  replaces. Returns what hwm_check_request needs, or NULL for a blocking call. */
hwm_footprint *hwm_check_transfer(hwm_call_mode mode, const hwm_span *outgoing, int dest, const hwm_span *incoming,
                                  int source);

/** After hwm_check_transfer: a request for a send that other MPIs would buffer, which is started unless it is
 *  persistent. NULL for any other send, which the caller then makes. See check/buffering.h. */
hwm_request *hwm_held_send(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode, bool persistent);

struct hwm_message;

/** A probe has found a message. */
void hwm_check_probed(const struct hwm_message *message);

/** The current call has made a request, or NULL if it failed to. Takes over a reference to `footprint`, which may be
 *  NULL. */
void hwm_check_request(const hwm_request *request, hwm_footprint *footprint);

/** The same for a partitioned request, whose first partition is `first`. */
void hwm_check_partitioned(const hwm_request *request, hwm_span first, int partitions, bool sending);

/** The program marks a partition ready, or learns that it has arrived. */
void hwm_check_partition(const hwm_request *request, int partition);

/** What the current call's message tells its receiver. */
hwm_piggyback hwm_piggyback_for(const hwm_span *data);

/** A persistent request is about to start. */
void hwm_check_restart(const hwm_request *request);

/** The program learns that a request is done. Unless `concluded`, the call was MPI_Request_get_status and the program
 *  must still complete the request. */
void hwm_check_done(const hwm_request *request, bool concluded);

/** MPI_Request_free. */
void hwm_check_request_free(const hwm_request *request);

/* Collectives, in collectives.c. */

struct hwm_collective;
struct hwm_collective_kind;

/** Before a collective begins. Returns the same as hwm_check_transfer. */
hwm_footprint *hwm_check_collective(hwm_call_mode mode, const struct hwm_collective_kind *kind,
                                    const struct hwm_collective *call);

/** Returns the request to give the program in place of a non-blocking collective's. See check/buffering.h. */
hwm_request *hwm_hold_collective(hwm_request *collective);

/** hwm_check_collective for one that moves none of the program's data. All ranks must have the same `assertions`. A
 * blocking one is a barrier. */
void hwm_check_collective_order(hwm_comm *comm, hwm_call_mode mode, int assertions);

#endif
