/* A fixed-point number wide enough for every double. Limb i counts units of 2^(32 i - 1075); it has 64 bits, so
 * carries need to be propagated only now and then. */
#include "core/sum.h"

#include "core/core.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LIMBS = 68, PENDING = LIMBS, POSITIVE_INFINITIES, NEGATIVE_INFINITIES, NANS, WORDS };
enum { MOST_PENDING = 1 << 10, BLOCK = 512, SHORTEST_BLOCK = 16, LANES = 16, PASS_BITS = 103 };
/* A pass takes at most 2^51 units from a value, so those of this many fit 63 bits. It may assume that none is more than
 * 2^HEADROOM times those that it has seen. */
enum { MOST_ALIKE = 2048, HEADROOM = 14, VECTOR = 8 };
/* Above these exponents a block's constants would overflow. Below them a normal value could leave a subnormal
 * remainder, which a thread that flushes would lose. */
enum { LEAST_EXPONENT = -860, MOST_EXPONENT = 980 };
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

HW_INLINE uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

HW_INLINE double double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

HW_INLINE double power_of_two(int exponent)
{
    return double_of((uint64_t)(exponent + 1023) << 52);
}

static inline void add_one(hw_sum *sum, double value)
{
    if (value == 0) return; /* so is a subnormal number while they are flushed, as in add_block */
    if (!isfinite(value)) {
        sum->words[isnan(value) ? NANS : value > 0 ? POSITIVE_INFINITIES : NEGATIVE_INFINITIES] = 1;
        return;
    }
    const uint64_t bits = bits_of(value);
    const unsigned exponent = bits >> 52 & 0x7ff, position = exponent ? exponent : 1;
    const uint64_t mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(exponent != 0) << 52;
    const int64_t sign = bits >> 63 ? -1 : 1;
    sum->words[position / 32] += sign * (int64_t)(mantissa << position % 32 & UINT32_MAX);
    sum->words[position / 32 + 1] += sign * (int64_t)(mantissa >> (32 - position % 32));
    if (++sum->words[PENDING] >= MOST_PENDING) carry(sum);
}

static void add_each(hw_sum *sum, const double *values, hw_index count)
{
    for (hw_index i = 0; i < count; i++) add_one(sum, values[i]);
}

HW_INLINE double larger(double a, double b)
{
    return a > b ? a : b;
}

/* Of the largest magnitude, passing over NaN. Separate lanes hide the latency of each comparison. */
HW_INLINE int top_exponent(const double *values, hw_index count)
{
    double top[LANES] = {0};
    hw_index i = 0;
    for (; i + LANES <= count; i += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) top[lane] = larger(fabs(values[i + lane]), top[lane]);
    }
    for (; i < count; i++) top[0] = larger(fabs(values[i]), top[0]);
    uint32_t exponent = 0;
    for (int lane = 0; lane < LANES; lane++) {
        const uint32_t own = (uint32_t)(bits_of(top[lane]) >> 52);
        exponent = own > exponent ? own : exponent;
    }
    return (int)exponent - 1023;
}

/* Of the smallest magnitude other than 0. */
HW_INLINE int bottom_exponent(const double *values, hw_index count)
{
    uint32_t least = UINT32_MAX;
    for (hw_index i = 0; i < count; i++) {
        const uint32_t leading = (uint32_t)(bits_of(values[i]) >> 31) - 1; /* drops the sign; 0 becomes the greatest */
        least = leading < least ? leading : least;
    }
    return (int)(least >> 21) - 1023;
}

/* Adding 1.5 * 2^n to a smaller value rounds it to a multiple of 2^(n - 52), and leaves that multiple in the low bits
 * of the result. Those add up exactly as integers, in any order and so with SIMD. Two such roundings take the 103 bits
 * below a block's largest value.
 *
 * Writes the `units` of the two roundings and `count` `remainders` that add up to the values. Returns the or of the
 * remainders' bits. */
HW_INLINE uint64_t extract(const double *values, hw_index count, int exponent, uint64_t units[2], double *remainders)
{
    const double coarse = 1.5 * power_of_two(exponent + 2), fine = 1.5 * power_of_two(exponent - 50);
    uint64_t high = -(uint64_t)count * bits_of(coarse), low = -(uint64_t)count * bits_of(fine), left = 0;
#pragma GCC unroll 2
    for (hw_index i = 0; i < count; i++) {
        const double first = values[i] + coarse, rest = values[i] - (first - coarse);
        const double second = rest + fine, remainder = rest - (second - fine);
        high += bits_of(first);
        low += bits_of(second);
        left |= bits_of(remainder);
        remainders[i] = remainder;
    }
    units[0] = high;
    units[1] = low;
    return left & INT64_MAX;
}

/* The units are signed. */
HW_INLINE void add_units(hw_sum *sum, const uint64_t units[2], int exponent)
{
    for (int part = 0; part < 2; part++) {
        const int position = exponent - (part ? 102 : 50) + 1075, limb = position / 32, shift = position % 32;
        const int64_t upper = (int64_t)units[part] >> (32 - shift);
        sum->words[limb] += (int64_t)(units[part] << shift & UINT32_MAX);
        sum->words[limb + 1] += upper & UINT32_MAX;
        sum->words[limb + 2] += upper >> 32;
    }
    if ((sum->words[PENDING] += 2) >= MOST_PENDING) carry(sum);
}

/* Each pass sums what the one before it left. It costs an eighth of adding 64 more values than it has one by one,
 * which is therefore faster where the range is very wide. */
HW_INLINE void add_block(hw_sum *sum, const double *values, hw_index count)
{
    _Alignas(64) double remainders[2][BLOCK];
    const int most_passes = 8 * (int)count / ((int)count + 64);
    for (int pass = 0; pass < most_passes; values = remainders[pass++ % 2]) {
        const int exponent = (int)hwi_max(top_exponent(values, count), LEAST_EXPONENT);
        if (exponent > MOST_EXPONENT) break;
        if (pass == 2 && exponent - bottom_exponent(values, count) > (most_passes - pass) * PASS_BITS) break;
        uint64_t units[2];
        const uint64_t left = extract(values, count, exponent, units, remainders[pass % 2]);
        const bool may_hold_nan = left >> 52 == 0x7ff;
        if (may_hold_nan || (left && exponent == LEAST_EXPONENT)) break;
        add_units(sum, units, exponent);
        if (!left) return;
    }
    add_each(sum, values, count);
}

/* What extract finds, in each lane, and whether it was right to assume the exponent. */
typedef struct {
    uint64_t high[VECTOR], low[VECTOR];
    uint64_t changed[VECTOR]; /* has a bit of sign or exponent if a value was too large */
    uint64_t left[VECTOR];    /* has a bit other than the sign if a value has a remainder */
} lane_sums;

/* Takes the lanes in which `mask` is all ones. */
HW_INLINE void extract_vector(lane_sums *sums, const double *values, const uint64_t *mask, double coarse, double fine)
{
#pragma omp simd
    for (int lane = 0; lane < VECTOR; lane++) {
        const double value = mask ? double_of(bits_of(values[lane]) & mask[lane]) : values[lane];
        const double first = value + coarse, rest = value - (first - coarse), second = rest + fine;
        sums->high[lane] += bits_of(first);
        sums->low[lane] += bits_of(second);
        sums->changed[lane] |= bits_of(first) ^ bits_of(coarse);
        sums->left[lane] |= bits_of(rest) ^ bits_of(second - fine);
    }
}

/* From a vector at each end. Returns false if those alone span too much for one pass. */
HW_INLINE bool guess_exponent(const hwi_rows *block, int *exponent)
{
    const double *last = block->values + (block->count - 1) * block->pitch + block->length - VECTOR;
    uint64_t ends[2] = {0, 0};
    for (int end = 0; end < 2; end++)
        for (int lane = 0; lane < VECTOR; lane++) {
            const uint64_t own = bits_of((end ? last : block->values)[lane]) << 1;
            ends[end] = own > ends[end] ? own : ends[end];
        }
    const int first = (int)(ends[0] >> 53), second = (int)(ends[1] >> 53);
    *exponent = (int)hwi_max(hwi_max(first, second) - 1023 + HEADROOM, LEAST_EXPONENT);
    return *exponent <= MOST_EXPONENT && (!first || !second || abs(first - second) < PASS_BITS - 53 - HEADROOM);
}

/* Most blocks lie within the bits of one pass, near their values at the ends. Assuming that saves the search for the
 * largest, and the remainders. Returns false, having added nothing, if it was wrong. */
HW_INLINE bool add_if_alike(hw_sum *sum, const hwi_rows *block)
{
    static const uint64_t last_lanes[2 * VECTOR] = {
        [VECTOR] = UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    int exponent;
    if (!guess_exponent(block, &exponent)) return false;
    const double coarse = 1.5 * power_of_two(exponent + 2), fine = 1.5 * power_of_two(exponent - 50);
    const hw_index whole = block->length & -VECTOR, over = block->length - whole;
    lane_sums sums = {0};
    for (hw_index row = 0; row < block->count; row++) {
        const double *values = block->values + row * block->pitch;
        for (hw_index i = 0; i < whole; i += VECTOR) extract_vector(&sums, values + i, NULL, coarse, fine);
        if (over) extract_vector(&sums, values + block->length - VECTOR, last_lanes + over, coarse, fine);
    }
    const uint64_t terms = (uint64_t)(block->count * (whole + (over ? VECTOR : 0)));
    uint64_t units[2] = {-terms * bits_of(coarse), -terms * bits_of(fine)}, wrong = 0;
    for (int lane = 0; lane < VECTOR; lane++) {
        units[0] += sums.high[lane];
        units[1] += sums.low[lane];
        wrong |= sums.changed[lane] >> 52 | sums.left[lane] << 1;
    }
    if (wrong) return false;
    add_units(sum, units, exponent);
    return true;
}

HW_INLINE void add_rows(hw_sum *sum, const hwi_rows *block)
{
    if (add_if_alike(sum, block)) return;
    for (hw_index row = 0; row < block->count; row++)
        for (hw_index start = 0; start < block->length; start += BLOCK)
            add_block(sum, block->values + row * block->pitch + start, hwi_min(BLOCK, block->length - start));
}

static void add_portable(hw_sum *sum, const hwi_rows *block)
{
    add_rows(sum, block);
}

HW_TARGET_AVX2 static void add_avx2(hw_sum *sum, const hwi_rows *block)
{
    add_rows(sum, block);
}

HW_TARGET_AVX512 static void add_avx512(hw_sum *sum, const hwi_rows *block)
{
    add_rows(sum, block);
}

void hwi_sum_add(hw_sum *sum, hw_isa isa, const hwi_rows *rows)
{
    static void (*const add[])(hw_sum *, const hwi_rows *) = {
        [HW_ISA_PORTABLE] = add_portable, [HW_ISA_AVX2] = add_avx2, [HW_ISA_AVX512] = add_avx512};
    for (hw_index start = 0; start < rows->length; start += MOST_ALIKE) {
        const hw_index length = hwi_min(MOST_ALIKE, rows->length - start);
        const hw_index together = length < SHORTEST_BLOCK ? 1 : MOST_ALIKE / (int)length;
        for (hw_index row = 0; row < rows->count; row += together) {
            const double *values = rows->values + row * rows->pitch + start;
            if (length < SHORTEST_BLOCK)
                add_each(sum, values, length);
            else
                add[isa](sum, &(hwi_rows){values, length, hwi_min(together, rows->count - row), rows->pitch});
        }
    }
}

void hw_sum_add(hw_sum *sum, const double *values, hw_index count)
{
    if (count < SHORTEST_BLOCK)
        add_each(sum, values, count);
    else
        hwi_sum_add(sum, hw_options_isa(NULL), &(hwi_rows){values, count, 1, 0});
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
