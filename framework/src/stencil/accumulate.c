/* Adding 1.5 * 2^n to a smaller value rounds it to a multiple of 2^(n - 52), and leaves that multiple in the low bits
 * of the result. Those add up exactly as integers, in any order and so with SIMD. Two such roundings take the 103 bits
 * below a block's largest value. What they leave, if anything, is summed in the same way. */
#include "stencil/accumulate.h"

#include "core/subnormals.h"
#include "field/convert.h"

#include <math.h>
#include <string.h>

/* Beyond these exponents the constants would overflow, or the units be subnormal. */
enum { LEAST_EXPONENT = -900, MOST_EXPONENT = 980 };
enum { LANES = 16, BLOCK = HWI_ACCUMULATED_BLOCK, SHORTEST_DIRECT_ROW = 128, INTEGER_BLOCK = 1 << 15 };

hwi_extremes hwi_no_extremes(void)
{
    return (hwi_extremes){INFINITY, -INFINITY, 0};
}

void hwi_extremes_merge(hwi_extremes *into, const hwi_extremes *other)
{
    if (other->min < into->min) into->min = other->min;
    if (other->max > into->max) into->max = other->max;
    if (other->unordered != 0) into->unordered = 1;
}

HW_INLINE uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

HW_INLINE double power_of_two(int exponent)
{
    const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

HW_INLINE double larger(double a, double b)
{
    return a > b ? a : b;
}

HW_INLINE double smaller(double a, double b)
{
    return a < b ? a : b;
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

/* Writes four `parts` and `count` `remainders` that add up to the values. Returns the or of the remainders' bits. */
HW_INLINE uint64_t extract(const double *values, hw_index count, int exponent, double parts[4], double *remainders)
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
    for (int part = 0; part < 2; part++) {
        const int64_t units = (int64_t)(part ? low : high);
        const double unit = power_of_two(exponent - (part ? 102 : 50));
        parts[2 * part] = (double)(units & ~(int64_t)UINT32_MAX) * unit;
        parts[2 * part + 1] = (double)(units & UINT32_MAX) * unit;
    }
    return left & INT64_MAX;
}

HW_INLINE void add_block(hw_sum *sum, const double *values, hw_index count)
{
    _Alignas(64) double remainders[2][BLOCK];
    for (int pass = 0;; values = remainders[pass++ % 2]) {
        const int exponent = (int)hwi_max(top_exponent(values, count), LEAST_EXPONENT);
        if (exponent > MOST_EXPONENT) break;
        double parts[4];
        const uint64_t left = extract(values, count, exponent, parts, remainders[pass % 2]);
        const bool may_hold_nan = left >> 52 == 0x7ff;
        if (may_hold_nan || (left && exponent == LEAST_EXPONENT)) break;
        hw_sum_add(sum, parts, 4);
        if (!left) return;
    }
    hw_sum_add(sum, values, count);
}

HW_INLINE void bound_block(hwi_extremes *extremes, const double *values, hw_index count)
{
    double min[LANES], max[LANES], nan[LANES] = {0};
    for (int lane = 0; lane < LANES; lane++) min[lane] = extremes->min, max[lane] = extremes->max;
    hw_index i = 0;
    for (; i + LANES <= count; i += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            const double value = values[i + lane];
            min[lane] = smaller(value, min[lane]);
            max[lane] = larger(value, max[lane]);
            nan[lane] += fabs(value); /* only a NaN can make this one */
        }
    }
    for (int lane = 0; lane < LANES; lane++)
        hwi_extremes_merge(extremes, &(hwi_extremes){min[lane], max[lane], isnan(nan[lane])});
    for (; i < count; i++) hwi_extremes_merge(extremes, &(hwi_extremes){values[i], values[i], isnan(values[i])});
}

/* A block of 8- or 16-bit integers adds up within 32 bits. */
#define ADD_INTEGERS(cell)                                                    \
    {                                                                         \
        const cell *values = cells;                                           \
        cell min = values[0], max = values[0];                                \
        int32_t total = 0;                                                    \
        for (hw_index i = 0; i < count; i++) {                                \
            total += values[i];                                               \
            min = values[i] < min ? values[i] : min;                          \
            max = values[i] > max ? values[i] : max;                          \
        }                                                                     \
        hw_sum_add(&partial->sum, &(double){total}, 1);                       \
        hwi_extremes_merge(&partial->extremes, &(hwi_extremes){min, max, 0}); \
    }

HW_INLINE void take_block(hwi_partial *partial, int64_t flags, hw_type type, const void *cells, hw_index count)
{
    if (type == HW_U8) ADD_INTEGERS(uint8_t)
    if (type == HW_I8) ADD_INTEGERS(int8_t)
    if (type == HW_U16) ADD_INTEGERS(uint16_t)
    if (type == HW_I16) ADD_INTEGERS(int16_t)
    if (type == HW_F64 && flags & HW_REDUCE_SUM) add_block(&partial->sum, cells, count);
    if (type == HW_F64 && flags & HW_REDUCE_EXTREMES) bound_block(&partial->extremes, cells, count);
}

#define TAKE_BLOCK(name, instructions)                                                                 \
    instructions __attribute__((noinline)) static void name(const hwi_accumulator *into, hw_type type, \
                                                            const void *cells, hw_index count)         \
    {                                                                                                  \
        take_block(into->target, into->flags, type, cells, count);                                     \
    }
TAKE_BLOCK(take_portable, )
TAKE_BLOCK(take_avx2, HW_TARGET_AVX2)
TAKE_BLOCK(take_avx512, HW_TARGET_AVX512)

/* A stage may be flushing subnormals. They count here all the same, wherever a block happens to end. */
static void take(const hwi_accumulator *into, hw_type type, const void *cells, hw_index count)
{
    const uint64_t mode = hwi_float_mode(), exact = hwi_float_mode_flushing(mode, false);
    if (mode != exact) hwi_float_mode_set(exact);
    (into->isa >= HW_ISA_AVX512 ? take_avx512
     : into->isa >= HW_ISA_AVX2 ? take_avx2
                                : take_portable)(into, type, cells, count);
    if (mode != exact) hwi_float_mode_set(mode);
}

void hwi_accumulator_flush(hwi_accumulator *into)
{
    if (into->waiting > 0) take(into, HW_F64, into->buffer, into->waiting);
    into->waiting = 0;
}

void hwi_accumulate_row(hwi_accumulator *into, hw_type type, const void *cells, hw_index count)
{
    const hw_index cell_bytes = hw_type_size(type);
    for (hw_index done = 0, part; done < count; done += part) {
        const char *start = (const char *)cells + done * cell_bytes;
        part = count - done;
        if (cell_bytes <= 2 || (type == HW_F64 && part >= SHORTEST_DIRECT_ROW)) {
            part = hwi_min(part, type == HW_F64 ? BLOCK : INTEGER_BLOCK);
            take(into, type, start, part);
        } else {
            double *values = hwi_accumulator_extend(into, &part);
            hwi_load_doubles(type, start, 1, part, values);
        }
    }
}
