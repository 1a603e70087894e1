/* A hash table of first-in, first-out queues, one for each pattern that a receive can ask for. */
#ifndef HWM_P2P_QUEUE_MAP_H
#define HWM_P2P_QUEUE_MAP_H

#include "object/comm.h"
#include "util/list.h"

typedef struct hwm_match_key {
    hwm_context context;
    const struct hwm_peer *peer; /* NULL for any */
    int tag;                     /* or MPI_ANY_TAG */
} hwm_match_key;

/** Starts zeroed. Only queues that have items take memory. */
typedef struct hwm_queue_map {
    size_t count; /* of queues */
    size_t slot_count;
    struct hwm_keyed_queue **slots;
} hwm_queue_map;

void hwm_queue_map_append(hwm_queue_map *map, hwm_match_key key, hwm_link *item);

/** The oldest item of that key, or NULL. */
hwm_link *hwm_queue_map_first(const hwm_queue_map *map, hwm_match_key key);

void hwm_queue_map_remove(hwm_queue_map *map, hwm_link *item);

/** Forget all items, without touching them. */
void hwm_queue_map_clear(hwm_queue_map *map);

#endif
