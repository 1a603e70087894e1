/* Telling the user's code from what was compiled out of system headers, such as the C++ library's templates. */
#ifndef HWM_OBSERVE_USER_CODE_H
#define HWM_OBSERVE_USER_CODE_H

#include <stdint.h>

/** A return address of this thread. If its code is from a system header, and was not inlined into the user's, this
 *  gives the innermost return address above it that is the user's. Otherwise, or if there is none, it gives `caller`.
 *  The first sight of an address takes up to milliseconds, and each search of the stack microseconds. */
const void *hwm_user_caller(const void *caller);

/** What one thread's searches have found. Start it zeroed. */
typedef struct hwm_caller_cache {
    struct hwm_known_caller {
        const void *caller, *frame;
        const uintptr_t *slot; /* where the user's return address is on the stack */
        uintptr_t word;        /* what that held */
        const void *user;
    } by_frame[256], by_word[1024];
} hwm_caller_cache;

/** The same, in nanoseconds where the same calls have led to `caller` before. */
const void *hwm_cached_user_caller(hwm_caller_cache *cache, const void *caller);

#endif
