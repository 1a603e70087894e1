/* Two threads on rings so small that they wrap and fill all the time. Payload areas and bounce buffers are plain
 * memory, so ThreadSanitizer reports any byte that the rings' atomics fail to order. */
#include "transport/ring.h"

#include "transport/bounce_buffer.h"
#include "transport/doorbell.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 8, AREA_BYTES = 8192, PACKETS = 4001, PACKETS_AN_AREA = 50 };

typedef struct side {
    hwm_ring_writer writer;
    hwm_ring_reader reader;
    hwm_bounce_pool pool;
    hwm_doorbell doorbell;
    struct side *peer;
    uint32_t spent_before[SLOTS];
    uint32_t written, to_write, read, to_read;
    uint32_t bounce_buffers_sent;
} side;

static struct {
    _Alignas(hwm_ring) char rings[2][sizeof(hwm_ring) + SLOTS * sizeof(hwm_ring_slot) + 2 * (size_t)AREA_BYTES];
    char bounce_buffers[2][HWM_BOUNCE_SET_BYTES];
} memory;

/* The counters start just short of wrapping round. */
static const uint32_t first_count = UINT32_MAX - 100;

static void require(bool holds, const char *what, uint32_t number)
{
    if (holds) return;
    fprintf(stderr, "%s: %u\n", what, number);
    _Exit(EXIT_FAILURE);
}

static uint32_t bytes_of(uint32_t number)
{
    uint32_t hash = number * 2654435761U >> 8;
    return hash % (hash % 3 ? AREA_BYTES / 2 + 1 : 2 * HWM_SMALL_PAYLOAD);
}

static bool write_packet(side *self)
{
    hwm_ring_writer *writer = &self->writer;
    uint32_t number = self->written, bytes = bytes_of(number);
    if (number == self->to_write) return false;
    char *area = (char *)&writer->ring->slots[SLOTS] + (size_t)number / PACKETS_AN_AREA % 2 * AREA_BYTES;
    if (writer->area != area) {
        if (!hwm_ring_area_is_idle(writer)) return false;
        hwm_ring_set_area(writer, area, AREA_BYTES);
    }
    if (number % 7 == 0) hwm_ring_warm(writer, bytes_of(number + 1) / 2);
    if (!hwm_ring_has_space(writer, bytes)) return false;
    /* Some packets skip the pool, so that both kinds of payload are in the ring together. */
    char *bounce_buffer = bytes > HWM_SMALL_PAYLOAD && number % 5 ? hwm_bounce_pool_take(&self->pool) : NULL;
    char *payload = hwm_ring_reserve(writer, bounce_buffer ? 0 : bytes);
    if (bounce_buffer) payload = bounce_buffer;
    memset(payload, (int)(number % 251), bytes);
    hwm_ring_commit(writer, number, 0, ~number, payload, bytes);
    hwm_doorbell_ring(&self->peer->doorbell, HWM_DOORBELL_DATA);
    self->bounce_buffers_sent += bounce_buffer != NULL;
    self->written++;
    return true;
}

static bool is_filled(const unsigned char *data, size_t bytes, uint32_t value)
{
    for (size_t i = 0; i < bytes; i++)
        if (data[i] != value) return false;
    return true;
}

static bool read_packet(side *self)
{
    hwm_packet packet;
    if (!hwm_ring_peek(&self->reader, &packet)) return false;
    uint32_t number = self->read++;
    require(packet.bytes == bytes_of(number) && packet.header[0] == number && packet.header[2] == ~number &&
                is_filled(packet.payload, packet.bytes, number % 251),
            "damaged packet", number);
    if ((const char *)packet.payload >= memory.bounce_buffers[0]) hwm_bounce_pool_put(&self->pool, packet.payload);
    hwm_ring_consume(&self->reader);
    hwm_doorbell_ring(&self->peer->doorbell, HWM_DOORBELL_SPACE);
    return true;
}

/* One idle round arms the doorbell and the next sleeps, so that the rings are polled in between. */
static void *talk(void *argument)
{
    side *self = argument;
    uint32_t token = 0;
    while (self->written < self->to_write || self->read < self->to_read) {
        bool wrote = write_packet(self);
        if (read_packet(self) || wrote) continue;
        if (token) hwm_doorbell_sleep(&self->doorbell, token, true);
        token = token ? 0 : hwm_doorbell_arm(&self->doorbell, HWM_DOORBELL_DATA | HWM_DOORBELL_SPACE);
    }
    return NULL;
}

/* Returns how many packets used a bounce buffer. */
static uint32_t exchange(uint32_t forth, uint32_t back)
{
    side sides[2] = {{.to_write = forth, .to_read = back}, {.to_write = back, .to_read = forth}};
    memset(&memory, 0, sizeof memory);
    for (int i = 0; i < 2; i++) {
        hwm_ring *ring = (hwm_ring *)memory.rings[i];
        hwm_ring_writer *writer = &sides[i].writer;
        *writer = (hwm_ring_writer){.ring = ring, .mask = SLOTS - 1, .spent_before = sides[i].spent_before};
        ring->consumed = writer->produced = writer->consumed = writer->spent = first_count;
        sides[i].peer = &sides[1 - i];
        sides[i].peer->reader = (hwm_ring_reader){.ring = ring, .mask = SLOTS - 1, .consumed = first_count};
        hwm_bounce_pool_add_set(&sides[i].pool, memory.bounce_buffers[i]);
    }
    pthread_t thread;
    int error = pthread_create(&thread, NULL, talk, &sides[0]);
    require(!error, "no thread, error", error);
    talk(&sides[1]);
    pthread_join(thread, NULL);
    int held = sides[0].pool.count + sides[1].pool.count;
    require(held == 2 * HWM_BOUNCE_BUFFERS_PER_SET, "bounce buffers held at the end", held);
    return sides[0].bounce_buffers_sent + sides[1].bounce_buffers_sent;
}

/* One way first: packets coming back would order what the reader's count has to order alone. */
int main(void)
{
    uint32_t sent = exchange(PACKETS, 0);
    require(sent == HWM_BOUNCE_BUFFERS_PER_SET, "bounce buffers sent one way", sent);
    sent = exchange(PACKETS, PACKETS);
    require(sent > PACKETS / 10, "bounce buffers sent both ways", sent);
    return EXIT_SUCCESS;
}
