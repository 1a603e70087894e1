/* The origin's side of the packet route, and the transfers that a window has in flight. */
#ifndef HWM_RMA_ORIGIN_SIDE_H
#define HWM_RMA_ORIGIN_SIDE_H

#include "rma/packet.h"
#include "rma/window.h"

enum { HWM_ALL_TARGETS = -1 };

void hwm_origin_side_start(hwm_win *window);

/** Waits for the transfers that are left. */
void hwm_origin_side_stop(hwm_win *window);

/** Send an operation, whose target has the addresses of the target's process. `request`, if not NULL, is completed
 *  once the operation's local buffers are free. Blocks only while very many transfers are in flight. */
void hwm_origin_side_send(hwm_win *window, int rank, const hwm_operation *operation, hwm_request *request);

/** Send a lock or unlock packet, and wait for the reply. */
void hwm_origin_side_lock_request(hwm_win *window, int rank, hwm_rma_packet_kind kind, bool exclusive);

/** Wait until the operations on one target or on HWM_ALL_TARGETS are complete here, and if `remotely`, there too. */
void hwm_origin_side_flush(hwm_win *window, int rank, bool remotely);

/** Send the server's reply to `rank`. `owned`, which may be NULL, is freed afterwards. Never blocks. */
void hwm_origin_side_reply(hwm_win *window, int rank, hwm_span data, void *owned);

#endif
