/* Sets of hashes, of a fixed size, that threads and processes can share. Start one zeroed. */
#ifndef HWM_CHECK_KEY_SET_H
#define HWM_CHECK_KEY_SET_H

#include "util/base.h"

#include <stdatomic.h>

typedef struct hwm_key_set {
    _Atomic uint64_t slots[1 << 15];
} hwm_key_set;

bool hwm_key_set_has(hwm_key_set *set, uint64_t key);

/** Returns false if the key was there, or the set is full. */
bool hwm_key_set_add(hwm_key_set *set, uint64_t key);

#endif
