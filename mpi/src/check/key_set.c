#include "check/key_set.h"

enum { MAX_PROBES = 128 };

/* The slot that holds a key which is not 0, or where it would go; NULL if there is no space. */
static _Atomic uint64_t *slot_of(hwm_key_set *set, uint64_t key)
{
    uint64_t first = key * 0x9e3779b97f4a7c15 >> 32;
    for (int probe = 0; probe < MAX_PROBES; probe++) {
        _Atomic uint64_t *slot = &set->slots[(first + probe) % (sizeof set->slots / sizeof *set->slots)];
        uint64_t held = *slot;
        if (!held || held == key) return slot;
    }
    return NULL;
}

bool hwm_key_set_has(hwm_key_set *set, uint64_t key)
{
    key += !key;
    _Atomic uint64_t *slot = slot_of(set, key);
    return slot && *slot == key;
}

bool hwm_key_set_add(hwm_key_set *set, uint64_t key)
{
    key += !key;
    for (_Atomic uint64_t *slot; (slot = slot_of(set, key));) {
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(slot, &held, key)) return true;
        if (held == key) break;
    }
    return false;
}
