#include "transport/copy.h"

#include "util/move.h"

#ifdef __x86_64__
#include <emmintrin.h>

enum { CALIBRATION_PERIOD = 31, STABLE_CALIBRATION_PERIOD = 255, MAX_SCORE = 2 };

static void copy_non_temporal(char *to, const char *from, size_t bytes)
{
    size_t done = 0;
    for (; done + HWM_CACHE_LINE <= bytes; done += HWM_CACHE_LINE) {
        const __m128i *source = (const __m128i *)(from + done);
        __m128i *target = (__m128i *)(to + done);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
    }
    if (done < bytes) memcpy(to + done, from + done, bytes - done);
    _mm_sfence();
}

static uint64_t ticks_after_stores(void)
{
    _mm_mfence();
    _mm_lfence();
    return __builtin_ia32_rdtsc();
}

/* Times half the copy with each kind of store. Non-temporal stores must be 1.5 times faster to win, since the reader
 * then loads from memory. */
static void calibrate(hwm_copier *copier, char *to, const char *from, size_t bytes)
{
    size_t half = bytes / 2 & -(size_t)HWM_CACHE_LINE;
    uint64_t start = ticks_after_stores();
    hwm_move(to, from, half);
    uint64_t middle = ticks_after_stores();
    copy_non_temporal(to + half, from + half, bytes - half);
    uint64_t end = ticks_after_stores();
    int before = copier->score;
    if (2 * (middle - start) > 3 * (end - middle))
        copier->score += copier->score < MAX_SCORE;
    else
        copier->score -= copier->score > 1 - MAX_SCORE;
    copier->until_calibration = copier->score == before ? STABLE_CALIBRATION_PERIOD : CALIBRATION_PERIOD;
}

void hwm_copier_copy(hwm_copier *copier, char *to, const char *from, size_t bytes)
{
    if (--copier->until_calibration <= 0)
        calibrate(copier, to, from, bytes);
    else if (copier->score > 0)
        copy_non_temporal(to, from, bytes);
    else
        hwm_move(to, from, bytes);
}

#else

void hwm_copier_copy(hwm_copier *copier, char *to, const char *from, size_t bytes)
{
    (void)copier;
    hwm_move(to, from, bytes);
}

#endif
