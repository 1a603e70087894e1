/* What the entry points tell the checker of mpiexec --check. They call these only while hwm_checking is set, and with
 * valid arguments. A finding ends the job. */
#ifndef HWM_CHECK_CHECK_H
#define HWM_CHECK_CHECK_H

#include "observe/site.h"
#include "p2p/request.h"
#include "util/check_mode.h"

/** At the end of MPI_Init, once hwm_checking is set; and in MPI_Finalize, while messages still work. Collective. */
void hwm_check_start(hwm_site init);
void hwm_check_finalize(void);

/* Point-to-point, in requests.c. */

typedef enum hwm_call_mode { HWM_BLOCKING, HWM_NONBLOCKING, HWM_PERSISTENT } hwm_call_mode;
typedef struct hwm_footprint hwm_footprint;

/** Before a send, a receive or both begin. The side that is missing is NULL; both are the same span in a call that
 *  replaces. Returns what hwm_check_request needs, or NULL for a blocking call. */
hwm_footprint *hwm_check_transfer(hwm_call_mode mode, const hwm_span *outgoing, int dest, const hwm_span *incoming,
                                  int source);

/** The current call has made a request, or NULL if it failed to. Takes over a reference to `footprint`, which may be
 *  NULL. */
void hwm_check_request(const hwm_request *request, hwm_footprint *footprint);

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

/** The same for one that moves none of the program's data. All ranks must have the same `assertions`. */
void hwm_check_collective_order(hwm_comm *comm, hwm_call_mode mode, int assertions);

#endif
