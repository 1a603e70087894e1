/* A long message within a node, copied once by the kernel instead of twice through shared memory.
 *
 * Two cores have more memory bandwidth than one, so the receiver answers the RTS with SINGLE_COPY and reads the first
 * half, while the sender writes the second and sends SINGLE_COPY_DONE. An ordinary CTS then ends the send. It asks for
 * no bytes, or for all of them if the kernel has refused either half. The receiver decides
 * whether a message goes this way: see p2p/copy_choice.h. */
#include "p2p/copy_choice.h"
#include "p2p/pool.h"
#include "p2p/protocol.h"
#include "transport/cma.h"
#include "transport/shared.h"
#include "util/clock.h"

/* Below this, the system calls cost more than the second copy. Each size class is twice the one before. */
enum { MIN_BYTES = 64 << 10, SIZE_CLASSES = 8 };

/* One receive at a time is timed, from the answer to its RTS until its end. */
typedef struct hwm_copy_timing {
    const hwm_request *receive;
    hwm_copy_choice *choice;
    int64_t start, bytes;
    hwm_copy_choice choices[SIZE_CLASSES];
} hwm_copy_timing;

static int rank_of(const hwm_peer *peer)
{
    return (int)(peer - hwm_protocol.peers);
}

static bool is_long_run(const hwm_transfer *transfer)
{
    return transfer->end >= MIN_BYTES && hwm_span_is_contiguous(transfer->data);
}

/* The halves meet on a cache line of the receive buffer. */
static int64_t first_half(uint64_t buffer, int64_t bytes)
{
    return (int64_t)(((buffer + bytes / 2) & -(uint64_t)HWM_CACHE_LINE) - buffer);
}

bool hwm_single_copy_suits(const hwm_peer *peer, const hwm_request *send)
{
    return is_long_run(&send->transfer) && hwm_shares_memory(rank_of(peer)) && hwm_cma_enable();
}

static bool choose_single_copy(hwm_peer *peer, const hwm_request *receive)
{
    hwm_copy_timing *timing = peer->copy_timing;
    if (!timing) {
        timing = peer->copy_timing = hwm_allocate(1, sizeof *timing);
        for (int i = 0; i < SIZE_CLASSES; i++) timing->choices[i] = hwm_copy_choice_initial((int64_t)MIN_BYTES << i);
    }
    int64_t bytes = receive->transfer.end;
    hwm_copy_choice *choice = &timing->choices[hwm_min(63 - __builtin_clzll(bytes / MIN_BYTES), SIZE_CLASSES - 1)];
    if (timing->receive) return choice == timing->choice ? hwm_copy_choice_next(choice) : choice->single;
    timing->receive = receive;
    timing->choice = choice;
    timing->bytes = bytes;
    timing->start = hwm_nanoseconds();
    return hwm_copy_choice_next(choice);
}

void hwm_copy_timing_stop(hwm_peer *peer, const hwm_request *receive)
{
    hwm_copy_timing *timing = peer->copy_timing;
    if (!timing || timing->receive != receive) return;
    timing->receive = NULL;
    hwm_copy_choice_record(timing->choice, (double)(hwm_nanoseconds() - timing->start + 1) / (double)timing->bytes);
}

bool hwm_single_copy_start(hwm_peer *peer, hwm_request *receive, uint64_t send, uint64_t buffer)
{
    hwm_transfer *transfer = &receive->transfer;
    if (!is_long_run(transfer) || !hwm_cma_reaches(rank_of(peer)) || !choose_single_copy(peer, receive)) return false;
    char *start = hwm_span_start(transfer->data);
    hwm_send_control(peer, HWM_PACKET_SINGLE_COPY, send, transfer->end, (uintptr_t)start);
    hwm_list_append(&peer->single_copies, &transfer->link);
    int64_t half = first_half((uintptr_t)start, transfer->end);
    transfer->position = hwm_cma_copy(rank_of(peer), buffer, start, half, false) ? half : 0;
    return true;
}

void hwm_single_copy_write(hwm_peer *peer, const hwm_request *send, int64_t bytes, uint64_t buffer)
{
    int64_t half = first_half(buffer, bytes);
    char *rest = hwm_displace(hwm_span_start(send->transfer.data), half);
    bool pushed = hwm_cma_copy(rank_of(peer), buffer + half, rest, bytes - half, true);
    hwm_send_control(peer, HWM_PACKET_SINGLE_COPY_DONE, (uintptr_t)send, pushed, 0);
}

void hwm_single_copy_finish(hwm_peer *peer, uint64_t send, bool pushed)
{
    hwm_request *receive = hwm_request_of(peer->single_copies.next);
    hwm_transfer *transfer = &receive->transfer;
    hwm_list_remove(&transfer->link);
    bool whole = pushed && transfer->position > 0;
    transfer->position = 0;
    hwm_send_control(peer, HWM_PACKET_CTS, send, whole ? 0 : transfer->end, (uintptr_t)receive);
    if (!whole) return;
    hwm_copy_timing_stop(peer, receive);
    hwm_protocol.receive_completed = true;
    hwm_pool_complete(receive);
}
