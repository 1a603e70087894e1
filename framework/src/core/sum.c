/* A fixed-point number wide enough for every double. Limb i counts units of 2^(32 i - 1075); it has 64 bits, so
 * carries need to be propagated only now and then. */
#include "core/core.h"

#include <halowave/sum.h>
#include <math.h>
#include <string.h>

enum { LIMBS = 68, PENDING = LIMBS, POSITIVE_INFINITIES, NEGATIVE_INFINITIES, NANS, WORDS };
enum { MOST_PENDING = 1 << 10, BLOCK_BITS = 8, BLOCK = 1 << BLOCK_BITS, SHORTEST_BLOCK = 16 };
_Static_assert(sizeof(hw_sum) == WORDS * sizeof(int64_t), "hw_sum holds the words");

/* Leaves all limbs but the last in [0, 2^32). */
static void carry(hw_sum *sum)
{
    for (int limb = 0; limb < LIMBS - 1; limb++) {
        sum->words[limb + 1] += sum->words[limb] >> 32;
        sum->words[limb] &= UINT32_MAX;
    }
    sum->words[PENDING] = 0;
}

static inline void add_one(hw_sum *sum, double value)
{
    if (value == 0) return; /* so is a subnormal number while they are flushed, as in add_block */
    if (!isfinite(value)) {
        sum->words[isnan(value) ? NANS : value > 0 ? POSITIVE_INFINITIES : NEGATIVE_INFINITIES] = 1;
        return;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const unsigned exponent = bits >> 52 & 0x7ff, position = exponent ? exponent : 1;
    const uint64_t mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(exponent != 0) << 52;
    const int64_t sign = bits >> 63 ? -1 : 1;
    sum->words[position / 32] += sign * (int64_t)(mantissa << position % 32 & UINT32_MAX);
    sum->words[position / 32 + 1] += sign * (int64_t)(mantissa >> (32 - position % 32));
    if (++sum->words[PENDING] >= MOST_PENDING) carry(sum);
}

/* Adding and subtracting a large power of two rounds a value to a coarse grid, on which a block adds up exactly in
 * any order, and so with SIMD. Two such grids span 88 bits. Returns false, adding nothing, where that is too few. */
static bool add_block(hw_sum *sum, const double *values, int count)
{
    double bound = 0;
#pragma omp simd reduction(+ : bound) simdlen(4)
    for (int i = 0; i < count; i++) bound += fabs(values[i]);
    if (!(bound > 0x1p-800 && bound < 0x1p1000)) return bound == 0;

    const double coarse = ldexp(1, ilogb(bound) + 3), fine = coarse * 0x1p-51 * BLOCK;
    double high = 0, low = 0, lost = 0;
#pragma omp simd reduction(+ : high, low, lost) simdlen(4)
    for (int i = 0; i < count; i++) {
        const double first = (values[i] + coarse) - coarse, rest = values[i] - first;
        const double second = (rest + fine) - fine;
        high += first;
        low += second;
        lost += fabs(rest - second);
    }
    if (lost != 0) return false;
    add_one(sum, high);
    add_one(sum, low);
    return true;
}

void hw_sum_add(hw_sum *sum, const double *values, hw_index count)
{
    for (hw_index start = 0; start < count; start += BLOCK) {
        const int length = (int)hwi_min(BLOCK, count - start);
        if (length >= SHORTEST_BLOCK && add_block(sum, values + start, length)) continue;
        for (int i = 0; i < length; i++) add_one(sum, values[start + i]);
    }
}

void hw_sum_merge(hw_sum *sum, const hw_sum *other)
{
    hw_sum addend = *other;
    carry(&addend);
    for (int word = 0; word < WORDS; word++) sum->words[word] += addend.words[word];
    carry(sum);
}

/* Takes the leading 64 bits, with the last set if any bit below them is, so that one conversion rounds correctly. */
static double round_magnitude(const hw_sum *sum)
{
    int top = LIMBS - 1;
    while (top > 0 && sum->words[top] == 0) top--;
    if (sum->words[top] == 0) return 0;
    const uint64_t leading = (uint64_t)sum->words[top] << 32 | (top >= 1 ? (uint64_t)sum->words[top - 1] : 0);
    const int shift = __builtin_clzll(leading);
    const uint64_t next = (top >= 2 ? (uint64_t)sum->words[top - 2] : 0) << shift;
    bool inexact = (next & UINT32_MAX) != 0;
    for (int limb = 0; limb < top - 2; limb++) inexact |= sum->words[limb] != 0;
    return ldexp((double)(leading << shift | next >> 32 | inexact), 32 * (top - 1) - shift - 1075);
}

double hw_sum_value(const hw_sum *sum)
{
    const bool above = sum->words[POSITIVE_INFINITIES] != 0, below = sum->words[NEGATIVE_INFINITIES] != 0;
    if (sum->words[NANS] || (above && below)) return NAN;
    if (above || below) return above ? INFINITY : -INFINITY;
    hw_sum magnitude = *sum;
    carry(&magnitude);
    if (magnitude.words[LIMBS - 1] >= 0) return round_magnitude(&magnitude);
    for (int limb = 0; limb < LIMBS; limb++) magnitude.words[limb] = -magnitude.words[limb];
    carry(&magnitude);
    return -round_magnitude(&magnitude);
}

void hw_sum_reduce(MPI_Comm comm, hw_sum *sums, int count)
{
    for (int i = 0; i < count; i++) carry(&sums[i]);
    MPI_Allreduce(MPI_IN_PLACE, sums, count * WORDS, MPI_INT64_T, MPI_SUM, comm);
    for (int i = 0; i < count; i++) carry(&sums[i]);
}
