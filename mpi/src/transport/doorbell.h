/* A doorbell is what a rank sleeps on: one futex word in shared memory, with a count of wake-ups above two flags.
 *
 * A waker stores its data and then loads the word with no fence between, since a fence would stall every send until the
 * cache line has moved. It can therefore miss a rank that arms the doorbell at that moment. So the first sleep after
 * arming is short: by its end the data is visible, and later wakers see the flag. */
#ifndef HWM_TRANSPORT_DOORBELL_H
#define HWM_TRANSPORT_DOORBELL_H

#include "util/base.h"

#include <stdatomic.h>

typedef _Atomic uint32_t hwm_doorbell;

enum { HWM_DOORBELL_DATA = 1, HWM_DOORBELL_SPACE = 2, HWM_DOORBELL_FLAGS = 3 };

void hwm_doorbell_wake(hwm_doorbell *doorbell);

/** Wake the doorbell's owner if it sleeps for `reason`. */
HWM_INLINE void hwm_doorbell_ring(hwm_doorbell *doorbell, uint32_t reason)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (HWM_UNLIKELY(atomic_load_explicit(doorbell, memory_order_relaxed) & reason)) hwm_doorbell_wake(doorbell);
}

/** Returns the token for hwm_doorbell_sleep, which returns at once if the doorbell has rung since. */
uint32_t hwm_doorbell_arm(hwm_doorbell *doorbell, uint32_t reasons);
void hwm_doorbell_sleep(hwm_doorbell *doorbell, uint32_t token, bool first);

/** A sleep of under a second, for a rank that must also poll the network, which rings no doorbell. */
void hwm_doorbell_timed_sleep(hwm_doorbell *doorbell, uint32_t token, long nanoseconds);

#endif
