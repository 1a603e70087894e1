/* Replaces this folder's other files in a build without libfabric's headers. */
#include "transport/fabric/fabric.h"

#include "boot/foreign.h"

bool hwm_multi_node;

void hwm_fabric_start(hwm_packet_handler *handler)
{
    (void)handler;
    hwm_fail_start("SLURM_PROCID", "this job has several nodes, but halowave was built without libfabric's headers. "
                                   "Install them (Debian's libfabric-dev) and build again, or use one node.");
}

const char *hwm_transport_network(void)
{
    return NULL;
}

/* Nothing calls the rest. */

void hwm_fabric_stop(void)
{
}

hwm_route *hwm_fabric_connect(int world_rank)
{
    (void)world_rank;
    return NULL;
}

bool hwm_fabric_poll(bool node_was_busy)
{
    return node_was_busy;
}

long hwm_fabric_sleep_nanoseconds(bool first)
{
    (void)first;
    return 0;
}
