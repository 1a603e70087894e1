/* Sleeping on a word, which may lie in shared memory. Time limits run on the monotonic clock, which the C library's
 * semaphores offer only from glibc 2.30. */
#ifndef HWM_UTIL_FUTEX_H
#define HWM_UTIL_FUTEX_H

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { HWM_FUTEX_FOR_EVER = -1 };

/** Sleeps if the word is `expected`, and may wake spuriously. Returns whether the time ran out. */
static inline bool hwm_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t nanoseconds)
{
    struct timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    return syscall(SYS_futex, word, FUTEX_WAIT, expected, nanoseconds < 0 ? NULL : &limit) && errno == ETIMEDOUT;
}

static inline void hwm_futex_wake_all(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

#endif
