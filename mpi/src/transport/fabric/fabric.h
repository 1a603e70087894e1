/* The transport between nodes, on libfabric's reliable datagrams. It is used only if hwm_multi_node. */
#ifndef HWM_TRANSPORT_FABRIC_FABRIC_H
#define HWM_TRANSPORT_FABRIC_FABRIC_H

#include "transport/transport.h"

/** Collective. Starting sets hwm_multi_node. */
void hwm_fabric_start(hwm_packet_handler *handler);
void hwm_fabric_stop(void);

hwm_route *hwm_fabric_connect(int world_rank);

/** Follows a poll of the node, which took packets if `node_was_busy`. Returns whether either took any. */
bool hwm_fabric_poll(bool node_was_busy);

/** Network traffic does not wake a sleeping rank. This is how many nanoseconds an idle rank may sleep before it polls
 *  again. */
long hwm_fabric_sleep_nanoseconds(bool first);

#endif
