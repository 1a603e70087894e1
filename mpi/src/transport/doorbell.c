#include "transport/doorbell.h"

#include "util/futex.h"

enum { FIRST_SLEEP_NANOSECONDS = 2000000, SLEEP_NANOSECONDS = 250000000 };

void hwm_doorbell_wake(hwm_doorbell *doorbell)
{
    uint32_t word = atomic_load(doorbell);
    while (word & HWM_DOORBELL_FLAGS) {
        if (!atomic_compare_exchange_weak(doorbell, &word, (word | HWM_DOORBELL_FLAGS) + 1)) continue;
        hwm_futex_wake_all(doorbell);
        return;
    }
}

uint32_t hwm_doorbell_arm(hwm_doorbell *doorbell, uint32_t reasons)
{
    return atomic_fetch_or(doorbell, reasons) | reasons;
}

void hwm_doorbell_timed_sleep(hwm_doorbell *doorbell, uint32_t token, long nanoseconds)
{
    hwm_futex_wait(doorbell, token, nanoseconds);
}

void hwm_doorbell_sleep(hwm_doorbell *doorbell, uint32_t token, bool first)
{
    hwm_doorbell_timed_sleep(doorbell, token, first ? FIRST_SLEEP_NANOSECONDS : SLEEP_NANOSECONDS);
}
