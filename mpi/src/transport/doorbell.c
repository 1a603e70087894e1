#include "transport/doorbell.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_SLEEP_NANOSECONDS = 2000000, SLEEP_NANOSECONDS = 250000000 };

void hwm_doorbell_wake(hwm_doorbell *doorbell)
{
    uint32_t word = atomic_load(doorbell);
    while (word & HWM_DOORBELL_FLAGS) {
        if (!atomic_compare_exchange_weak(doorbell, &word, (word | HWM_DOORBELL_FLAGS) + 1)) continue;
        syscall(SYS_futex, doorbell, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
        return;
    }
}

uint32_t hwm_doorbell_arm(hwm_doorbell *doorbell, uint32_t reasons)
{
    return atomic_fetch_or(doorbell, reasons) | reasons;
}

void hwm_doorbell_timed_sleep(hwm_doorbell *doorbell, uint32_t token, long nanoseconds)
{
    struct timespec limit = {.tv_nsec = nanoseconds};
    syscall(SYS_futex, doorbell, FUTEX_WAIT, token, &limit, NULL, 0);
}

void hwm_doorbell_sleep(hwm_doorbell *doorbell, uint32_t token, bool first)
{
    hwm_doorbell_timed_sleep(doorbell, token, first ? FIRST_SLEEP_NANOSECONDS : SLEEP_NANOSECONDS);
}
