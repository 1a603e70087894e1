/* The layout of the memory file that a node's ranks share: a control block, copy buffers and bounce buffers for each
 * rank, a ring for each ordered pair, and after those the regions of transport/shared.h. All of it starts zeroed and
 * needs no setting up, so no rank waits for another, and a page costs nothing until it is used. Ranks here are node
 * ranks. */
#ifndef HWM_TRANSPORT_NODE_H
#define HWM_TRANSPORT_NODE_H

#include "transport/bounce_buffer.h"
#include "transport/doorbell.h"
#include "transport/ring.h"

#include <sys/types.h>

/** What a peer needs to test CMA with this rank. It is filled in before the rank sends any packet that leads to CMA. */
typedef struct hwm_cma_info {
    pid_t pid; /* 0 if the rank does not take part */
    uint64_t *address, cookie;
} hwm_cma_info;

typedef struct hwm_control_block {
    _Alignas(2 * HWM_CACHE_LINE) hwm_doorbell doorbell;
    _Atomic uint32_t sender_count;
    hwm_cma_info cma;
    _Atomic int32_t senders[]; /* world rank + 1 of each rank that has opened its ring to this one */
} hwm_control_block;

enum { HWM_MAX_COPY_BUFFERS = 16 };

typedef struct hwm_node_layout {
    char *base;
    size_t bytes;
    size_t control_blocks, copy_buffers, bounce_buffers, rings; /* offsets */
    size_t control_block_bytes;
    uint32_t copy_buffer_count, copy_buffer_bytes; /* for each rank; also its number of bounce buffer sets */
    uint32_t slot_count, ring_bytes; /* what the slots leave of a ring's bytes is its own small payload area */
    size_t tile, tiles_across;
    bool shared_paths;
} hwm_node_layout;

extern HWM_HIDDEN hwm_node_layout hwm_node;

void hwm_node_open(void);
void hwm_node_close(void);

static inline hwm_control_block *hwm_node_control_block(int rank)
{
    return (hwm_control_block *)(hwm_node.base + hwm_node.control_blocks + rank * hwm_node.control_block_bytes);
}

char *hwm_node_copy_buffer(int rank, uint32_t buffer);
char *hwm_node_bounce_set(int rank, uint32_t set);
hwm_ring *hwm_node_ring(int writer, int reader);

HWM_INLINE bool hwm_node_is_bounce_buffer(const void *payload)
{
    return (uintptr_t)payload - (uintptr_t)hwm_node.base - hwm_node.bounce_buffers <
           hwm_node.rings - hwm_node.bounce_buffers;
}

#endif
