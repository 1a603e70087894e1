#include "transport/cma.h"

#include "boot/boot.h"
#include "transport/node.h"
#include "util/clock.h"

#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

typedef enum cma_state { UNTRIED, YES, NO } cma_state;

static cma_state enabled;
static uint8_t *peer_states; /* cma_state, by node rank */

bool hwm_cma_enable(void)
{
    static uint64_t cookie;
    if (enabled) return enabled == YES;
    enabled = hwm_setting("HALOWAVE_MPI_CROSS_MEMORY", 1, 1) ? YES : NO;
    if (enabled == NO) return false;
    hwm_boot_allow_cma();
    cookie = (uint64_t)(hwm_this_job.rank + 1) << 32 | (uint32_t)hwm_nanoseconds();
    hwm_node_control_block(hwm_this_job.node_rank)->cma = (hwm_cma_info){getpid(), &cookie, cookie};
    peer_states = hwm_allocate(hwm_this_job.node_size, sizeof *peer_states);
    return true;
}

/* The kernel moves under 2 GiB at a time. */
static bool copy(pid_t pid, uintptr_t remote, char *local, int64_t bytes, bool writing)
{
    for (ssize_t done = 0, moved; done < bytes; done += moved) {
        struct iovec here = {local + done, bytes - done}, there = {(void *)(remote + done), bytes - done};
        moved = (writing ? process_vm_writev : process_vm_readv)(pid, &here, 1, &there, 1, 0);
        if (moved <= 0) return false;
    }
    return true;
}

/* In another PID namespace the pid may name some other process, so read and compare its cookie before writing. */
static bool test_cma(const hwm_cma_info *cma)
{
    uint64_t seen = 0;
    uintptr_t address = (uintptr_t)cma->address;
    return cma->pid && copy(cma->pid, address, (char *)&seen, sizeof seen, false) && seen == cma->cookie &&
           copy(cma->pid, address, (char *)&seen, sizeof seen, true);
}

bool hwm_cma_reaches(int world_rank)
{
    int rank = hwm_boot_node_rank(world_rank);
    if (!hwm_cma_enable()) return false;
    if (!peer_states[rank]) peer_states[rank] = test_cma(&hwm_node_control_block(rank)->cma) ? YES : NO;
    return peer_states[rank] == YES;
}

bool hwm_cma_copy(int world_rank, uintptr_t remote, void *local, int64_t bytes, bool writing)
{
    return hwm_cma_reaches(world_rank) &&
           copy(hwm_node_control_block(hwm_boot_node_rank(world_rank))->cma.pid, remote, local, bytes, writing);
}

void hwm_cma_stop(void)
{
    free(peer_states);
}
