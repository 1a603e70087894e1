#include "p2p/queue_map.h"

#include <stdlib.h>

enum { FIRST_SLOT_COUNT = 64 };

typedef struct hwm_keyed_queue {
    hwm_link items;
    hwm_match_key key;
    struct hwm_keyed_queue *next; /* in the same slot */
} keyed_queue;

/* Where the queue of `key` is linked in, or would be. The map has slots. */
static keyed_queue **find(const hwm_queue_map *map, hwm_match_key key)
{
    const uint64_t golden = 0x9e3779b97f4a7c15U;
    uint64_t hash = ((key.context * golden + (uintptr_t)key.peer) * golden + (uint32_t)key.tag) * golden;
    keyed_queue **place = &map->slots[hash >> (64 - __builtin_ctzll(map->slot_count))];
    for (const keyed_queue *queue; (queue = *place); place = &(*place)->next)
        if (queue->key.context == key.context && queue->key.peer == key.peer && queue->key.tag == key.tag) break;
    return place;
}

static void grow(hwm_queue_map *map)
{
    hwm_queue_map old = *map;
    map->slot_count = old.slot_count ? 2 * old.slot_count : FIRST_SLOT_COUNT;
    map->slots = hwm_allocate(map->slot_count, sizeof *map->slots);
    for (size_t slot = 0; slot < old.slot_count; slot++) {
        for (keyed_queue *queue = old.slots[slot], *next; queue; queue = next) {
            next = queue->next;
            queue->next = NULL;
            *find(map, queue->key) = queue;
        }
    }
    free(old.slots);
}

void hwm_queue_map_append(hwm_queue_map *map, hwm_match_key key, hwm_link *item)
{
    if (map->count == map->slot_count) grow(map);
    keyed_queue **place = find(map, key);
    if (!*place) {
        *place = hwm_reallocate(NULL, 1, sizeof **place);
        **place = (keyed_queue){.key = key};
        hwm_list_init(&(*place)->items);
        map->count++;
    }
    hwm_list_append(&(*place)->items, item);
}

hwm_link *hwm_queue_map_first(const hwm_queue_map *map, hwm_match_key key)
{
    const keyed_queue *queue = map->count ? *find(map, key) : NULL;
    return queue ? queue->items.next : NULL;
}

void hwm_queue_map_remove(hwm_queue_map *map, hwm_link *item)
{
    hwm_list_remove(item);
    if (item->next != item->previous) return;
    keyed_queue *emptied = HWM_CONTAINER(item->next, keyed_queue, items);
    *find(map, emptied->key) = emptied->next;
    map->count--;
    free(emptied);
}

void hwm_queue_map_clear(hwm_queue_map *map)
{
    for (size_t slot = 0; slot < map->slot_count; slot++) {
        for (keyed_queue *queue = map->slots[slot], *next; queue; queue = next) {
            next = queue->next;
            free(queue);
        }
    }
    free(map->slots);
    *map = (hwm_queue_map){0};
}
