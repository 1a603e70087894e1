/* A queue of packets with one writer and one reader, in memory that they share.
 *
 * A packet is a slot of one cache line, which holds a small payload itself. A longer one lies in the writer's payload
 * area, which is used as a circular buffer. The slot's sequence number publishes both, so the reader polls the very
 * line that it is about to read. The writer loads the reader's count only when its cached copy says that the ring is
 * full. */
#ifndef HWM_TRANSPORT_RING_H
#define HWM_TRANSPORT_RING_H

#include "transport/transport.h"

#include <stdatomic.h>

typedef struct hwm_ring_slot {
    _Alignas(HWM_CACHE_LINE) _Atomic uint32_t sequence; /* packets so far, this one included */
    uint32_t bytes;
    uint64_t header[HWM_HEADER_WORDS];
    union {
        char payload[HWM_SMALL_PAYLOAD];
        ptrdiff_t distance; /* from the ring to a longer payload, which is the same in every process */
    };
} hwm_ring_slot;

_Static_assert(sizeof(hwm_ring_slot) == HWM_CACHE_LINE, "a slot is one cache line");

/** Starts zeroed. The count has two lines to itself, because processors fetch lines in pairs. */
typedef struct hwm_ring {
    _Atomic uint32_t consumed;
    _Alignas(2 * HWM_CACHE_LINE) hwm_ring_slot slots[];
} hwm_ring;

typedef struct hwm_ring_reader {
    hwm_ring *ring;
    uint32_t mask; /* the number of slots, a power of two, less one */
    uint32_t consumed;
} hwm_ring_reader;

typedef struct hwm_ring_writer {
    hwm_ring *ring;
    uint32_t mask;
    uint32_t produced;
    uint32_t consumed; /* as last seen */
    uint32_t area_bytes;
    char *area;
    uint32_t head;          /* where in the area the next payload goes */
    uint32_t spent;         /* bytes of area ever used or skipped, modulo 2^32 */
    uint32_t *spent_before; /* by slot: `spent` before that packet */
} hwm_ring_writer;

/** Bytes of the payload area that the reader may still need, as last seen. */
HWM_INLINE uint32_t hwm_ring_area_in_use(const hwm_ring_writer *writer)
{
    return writer->consumed == writer->produced ? 0
                                                : writer->spent - writer->spent_before[writer->consumed & writer->mask];
}

HWM_INLINE void hwm_ring_refresh(hwm_ring_writer *writer)
{
    writer->consumed = atomic_load_explicit(&writer->ring->consumed, memory_order_acquire);
}

/** Whether the reader is done with the payload area, which may then be exchanged for another. */
static inline bool hwm_ring_area_is_idle(hwm_ring_writer *writer)
{
    if (hwm_ring_area_in_use(writer)) hwm_ring_refresh(writer);
    return hwm_ring_area_in_use(writer) == 0;
}

/** The area starts and ends on a cache line, and lies in the same mapping as the ring. */
static inline void hwm_ring_set_area(hwm_ring_writer *writer, char *area, uint32_t bytes)
{
    writer->area = area;
    writer->area_bytes = bytes;
    writer->head = 0;
}

/** Bytes of the area that a payload occupies. */
HWM_INLINE uint32_t hwm_ring_length(uint32_t bytes)
{
    return bytes <= HWM_SMALL_PAYLOAD ? 0 : (bytes + HWM_CACHE_LINE - 1) & -(uint32_t)HWM_CACHE_LINE;
}

/** Bytes to skip at the end of the area, so that a payload is in one piece. */
HWM_INLINE uint32_t hwm_ring_skip(const hwm_ring_writer *writer, uint32_t length)
{
    return length && writer->head + length > writer->area_bytes ? writer->area_bytes - writer->head : 0;
}

HWM_INLINE bool hwm_ring_seems_free(const hwm_ring_writer *writer, uint32_t cost)
{
    return writer->produced - writer->consumed <= writer->mask &&
           (cost == 0 || hwm_ring_area_in_use(writer) + cost <= writer->area_bytes);
}

/** Whether a packet fits whose payload has `bytes`, which is at most half the area. */
HWM_INLINE bool hwm_ring_has_space(hwm_ring_writer *writer, uint32_t bytes)
{
    uint32_t length = hwm_ring_length(bytes), cost = length + hwm_ring_skip(writer, length);
    if (HWM_LIKELY(hwm_ring_seems_free(writer, cost))) return true;
    hwm_ring_refresh(writer);
    return hwm_ring_seems_free(writer, cost);
}

/** Begin a packet that fits. Returns where to write its payload. */
HWM_INLINE char *hwm_ring_reserve(hwm_ring_writer *writer, uint32_t bytes)
{
    uint32_t index = writer->produced & writer->mask, length = hwm_ring_length(bytes);
    writer->spent_before[index] = writer->spent;
    if (length == 0) return writer->ring->slots[index].payload;
    writer->spent += length + hwm_ring_skip(writer, length);
    if (writer->head + length > writer->area_bytes) writer->head = 0;
    writer->head += length;
    return writer->area + writer->head - length;
}

/** Publish the packet. The slot is written in one go, so that the polling reader does not take its cache line back in
 *  between. */
HWM_INLINE void hwm_ring_commit(hwm_ring_writer *writer, uint64_t first, uint64_t second, uint64_t third,
                                const char *payload, uint32_t bytes)
{
    hwm_ring_slot *slot = &writer->ring->slots[writer->produced & writer->mask];
    uint32_t sequence = ++writer->produced;
    if (bytes > HWM_SMALL_PAYLOAD) slot->distance = payload - (char *)writer->ring;
    slot->bytes = bytes;
    slot->header[0] = first;
    slot->header[1] = second;
    slot->header[2] = third;
    atomic_store_explicit(&slot->sequence, sequence, memory_order_release);
}

/** Write to the lines that the next payload will take, if it has `bytes`, so that they are in the writer's cache by
 *  then. It starts on a new page, where the reader's prefetcher does not follow. The area is whole pages, at least
 *  four times `bytes`. Does nothing while the area is busy. */
static inline void hwm_ring_warm(hwm_ring_writer *writer, uint32_t bytes)
{
    enum { PAGE = 4096 };
    uint32_t start = (writer->head + PAGE - 1) & -(uint32_t)PAGE, length = hwm_ring_length(bytes);
    uint32_t gap = (start + length > writer->area_bytes ? writer->area_bytes : start) - writer->head;
    if (!hwm_ring_seems_free(writer, gap + length)) hwm_ring_refresh(writer);
    if (!hwm_ring_seems_free(writer, gap + length)) return;
    writer->spent += gap;
    writer->head = writer->head + gap == writer->area_bytes ? 0 : start;
    for (uint32_t i = 0; i < length; i += HWM_CACHE_LINE) ((volatile char *)writer->area)[writer->head + i] = 0;
}

/** Look at the oldest packet, if there is one. It stays valid until hwm_ring_consume. */
HWM_INLINE bool hwm_ring_peek(const hwm_ring_reader *reader, hwm_packet *packet)
{
    hwm_ring_slot *slot = &reader->ring->slots[reader->consumed & reader->mask];
    if (atomic_load_explicit(&slot->sequence, memory_order_acquire) != reader->consumed + 1) return false;
    *packet = (hwm_packet){slot->header, slot->payload, slot->bytes};
    if (packet->bytes > HWM_SMALL_PAYLOAD) packet->payload = (char *)reader->ring + slot->distance;
    return true;
}

HWM_INLINE void hwm_ring_consume(hwm_ring_reader *reader)
{
    atomic_store_explicit(&reader->ring->consumed, ++reader->consumed, memory_order_release);
}

#endif
