/* Bounce buffers hold one payload each, and two ranks pass them back and forth with their packets.
 *
 * A rank that has read a payload holds its cache lines, so writing its own next payload there costs no miss, whereas a
 * copy buffer has to be taken back from the reader line by line. Two-way traffic such as a halo exchange keeps both
 * pools supplied. One-way traffic leaves all bounce buffers with the receiver, and continues through the copy buffer.
 *
 * Ownership passes with the packet, so the ring orders all accesses to a bounce buffer. */
#ifndef HWM_TRANSPORT_BOUNCE_BUFFER_H
#define HWM_TRANSPORT_BOUNCE_BUFFER_H

#include "util/base.h"

enum {
    HWM_BOUNCE_BUFFER_BYTES = 8192,
    HWM_BOUNCE_BUFFERS_PER_SET = 4, /* each of the two ranks may contribute one set */
    HWM_BOUNCE_SET_BYTES = HWM_BOUNCE_BUFFERS_PER_SET * HWM_BOUNCE_BUFFER_BYTES,
};

/** The bounce buffers that this rank holds for one peer. Starts zeroed. */
typedef struct hwm_bounce_pool {
    int count;
    bool has_own_set;
    char *held[2 * HWM_BOUNCE_BUFFERS_PER_SET];
} hwm_bounce_pool;

HWM_INLINE void hwm_bounce_pool_put(hwm_bounce_pool *pool, const void *bounce_buffer)
{
    pool->held[pool->count++] = (char *)bounce_buffer;
}

/** The one that came last, which is the likeliest to be in the cache; or NULL. */
HWM_INLINE char *hwm_bounce_pool_take(hwm_bounce_pool *pool)
{
    return pool->count ? pool->held[--pool->count] : NULL;
}

static inline void hwm_bounce_pool_add_set(hwm_bounce_pool *pool, char *set)
{
    pool->has_own_set = true;
    for (size_t i = 0; i < HWM_BOUNCE_BUFFERS_PER_SET; i++)
        hwm_bounce_pool_put(pool, set + i * HWM_BOUNCE_BUFFER_BYTES);
}

#endif
