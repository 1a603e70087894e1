/* What the kernel knows about this node's network cards. */
#ifndef HWM_TRANSPORT_FABRIC_CARDS_H
#define HWM_TRANSPORT_FABRIC_CARDS_H

#include "util/base.h"

#include <sched.h>
#include <sys/socket.h>

/** Whether two local IP addresses are on different cards of one subnet, set up so that each receives its own traffic.
 */
bool hwm_cards_share_subnet(const struct sockaddr *first, const struct sockaddr *second);

/** The processors next to a card, found by its PCI address, which may be empty, or its name. None if unknown. */
cpu_set_t hwm_card_processors(const char *pci_address, const char *name);

/** Whether the node has an active InfiniBand, RoCE, Omni-Path, EFA or Slingshot device, and the name of one. */
bool hwm_find_rdma_card(char *name, size_t capacity);

#endif
