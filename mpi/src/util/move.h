/* Copying the program's data, whose alignment the library cannot choose.
 *
 * From about 2 KiB up to the size of the level 2 cache, glibc copies with `rep movsb`. On AMD's Zen 3 that runs 20
 * times slower if the target lies a few bytes further into its page than the source. This is common: a large block from
 * malloc starts 16 bytes into a page, and the library's buffers at the top of one. Elsewhere glibc's memmove is used,
 * which is up to twice as fast on copies beyond the caches. */
#ifndef HWM_UTIL_MOVE_H
#define HWM_UTIL_MOVE_H

#include "util/base.h"

#include <string.h>

enum { HWM_SHORT_MOVE = 2048, HWM_LONG_MOVE = 1 << 20 };

/** For more than HWM_SHORT_MOVE bytes. */
void hwm_move_by_vectors(char *to, const char *from, size_t bytes);

/** As memmove. */
HWM_INLINE void hwm_move(void *to, const void *from, size_t bytes)
{
#ifdef __x86_64__
    const size_t further = ((uintptr_t)to - (uintptr_t)from) % 4096;
    if (bytes > HWM_SHORT_MOVE && bytes <= HWM_LONG_MOVE && further > 0 && further < HWM_CACHE_LINE &&
        __builtin_cpu_is("amd")) {
        hwm_move_by_vectors(to, from, bytes);
        return;
    }
#endif
    memmove(to, from, bytes);
}

#endif
