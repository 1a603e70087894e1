#include "object/op_kernels.h"

#include <limits.h>
#include <stdint.h>

#if defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed" /* no instruction set has vectors of long double */
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes
#define LOOP(name, attributes, type, expression)                                              \
    attributes static void name(const void *left, const void *right, void *out, size_t count) \
    {                                                                                         \
        typedef type element __attribute__((aligned(1)));                                     \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++)                                \
        {                                                                                     \
            type a = ((const element *)left)[i], b = ((const element *)right)[i];             \
            ((element *)out)[i] = (type)(expression);                                         \
        }                                                                                     \
    }

/* Member by member, because the padding of the last pair may lie outside the buffer. */
#define LOCATION_LOOP(name, value_type, index_type, better)                                                         \
    static void name(const void *left, const void *right, void *out, size_t count)                                  \
    {                                                                                                               \
        typedef struct {                                                                                            \
            value_type value;                                                                                       \
            index_type index;                                                                                       \
        } aligned_pair;                                                                                             \
        typedef aligned_pair pair __attribute__((aligned(1)));                                                      \
        for (size_t at = 0; at < count * sizeof(pair); at += sizeof(pair)) {                                        \
            const pair *a = (const pair *)((const char *)left + at), *b = (const pair *)((const char *)right + at); \
            const pair *best = a->value better b->value || (a->value == b->value && a->index < b->index) ? a : b;   \
            ((pair *)((char *)out + at))->value = best->value;                                                      \
            ((pair *)((char *)out + at))->index = best->index;                                                      \
        }                                                                                                           \
    }

/* Arithmetic gets a second loop for AVX2. It is bound by memory from there on, so wider vectors gain nothing. */
#define NARROW(name, type, expression) LOOP(name, , type, expression)
#if defined(__x86_64__)
#define WIDE(name, type, expression)                                                               \
    LOOP(name##_portable, , type, expression)                                                      \
    LOOP(name##_avx2, __attribute__((target("avx2"))), type, expression)                           \
    static void name(const void *left, const void *right, void *out, size_t count)                 \
    {                                                                                              \
        (__builtin_cpu_supports("avx2") ? name##_avx2 : name##_portable)(left, right, out, count); \
    }
#else
#define WIDE NARROW
#endif
// NOLINTEND(bugprone-macro-parentheses)

#define ORDERED(KIND, suffix, type)         \
    KIND(min_##suffix, type, a < b ? a : b) \
    KIND(max_##suffix, type, a > b ? a : b)

typedef __int128_t int128_t;
typedef __uint128_t uint128_t;

/* Unsigned arithmetic wraps to the bits of signed arithmetic, so one loop serves both. */
#define INTEGER(KIND, bits)                                  \
    KIND(sum_##bits, uint##bits##_t, a + b)                  \
    NARROW(product_##bits, uint##bits##_t, 1U * a * b)       \
    NARROW(land_##bits, uint##bits##_t, (a != 0) & (b != 0)) \
    NARROW(lor_##bits, uint##bits##_t, (a | b) != 0)         \
    NARROW(lxor_##bits, uint##bits##_t, (a != 0) ^ (b != 0)) \
    BITWISE(band, bits)                                      \
    BITWISE(bor, bits)                                       \
    BITWISE(bxor, bits)                                      \
    ORDERED(KIND, signed_##bits, int##bits##_t)

#define BITWISE(name, bits)                                                                 \
    static void name##_##bits(const void *left, const void *right, void *out, size_t count) \
    {                                                                                       \
        name(left, right, out, count *(bits) / CHAR_BIT);                                   \
    }

#define ARITHMETIC(KIND, suffix, type) \
    KIND(sum_##suffix, type, a + b)    \
    KIND(product_##suffix, type, (a) * (b))

#define LOCATION(suffix, value_type, index_type)              \
    LOCATION_LOOP(minloc_##suffix, value_type, index_type, <) \
    LOCATION_LOOP(maxloc_##suffix, value_type, index_type, >)

WIDE(band, uint8_t, (a) & (b))
WIDE(bor, uint8_t, a | b)
WIDE(bxor, uint8_t, a ^ b)
INTEGER(NARROW, 8)
INTEGER(NARROW, 16)
INTEGER(WIDE, 32)
INTEGER(WIDE, 64)
INTEGER(NARROW, 128)
ARITHMETIC(WIDE, float, float)
ARITHMETIC(WIDE, double, double)
ARITHMETIC(NARROW, long_double, long double)
ARITHMETIC(NARROW, float_complex, float _Complex)
ARITHMETIC(NARROW, double_complex, double _Complex)
ARITHMETIC(NARROW, long_double_complex, long double _Complex)
ARITHMETIC(NARROW, quad, hwm_quad)
ARITHMETIC(NARROW, quad_complex, hwm_quad_complex)
ORDERED(NARROW, unsigned_8, uint8_t)
ORDERED(NARROW, unsigned_16, uint16_t)
ORDERED(NARROW, unsigned_32, uint32_t)
ORDERED(NARROW, unsigned_64, uint64_t)
ORDERED(NARROW, quad, hwm_quad)
ORDERED(WIDE, float, float)
ORDERED(WIDE, double, double)
ORDERED(NARROW, long_double, long double)
LOCATION(short_int, short, int)
LOCATION(int_int, int, int)
LOCATION(long_int, long, int)
LOCATION(float_int, float, int)
LOCATION(double_int, double, int)
LOCATION(long_double_int, long double, int)
LOCATION(float_float, float, float)
LOCATION(double_double, double, double)

#define LOGICAL_ROW(bits) [HWM_LAND] = land_##bits, [HWM_LOR] = lor_##bits, [HWM_LXOR] = lxor_##bits
#define BITWISE_ROW(bits) [HWM_BAND] = band_##bits, [HWM_BOR] = bor_##bits, [HWM_BXOR] = bxor_##bits
#define ARITHMETIC_ROW(suffix) [HWM_SUM] = sum_##suffix, [HWM_PROD] = product_##suffix
#define ORDERED_ROW(suffix) [HWM_MIN] = min_##suffix, [HWM_MAX] = max_##suffix
#define LOCATION_ROW(suffix) [HWM_MINLOC] = minloc_##suffix, [HWM_MAXLOC] = maxloc_##suffix
#define INTEGER_ROW(sign, bits) ARITHMETIC_ROW(bits), ORDERED_ROW(sign##_##bits), LOGICAL_ROW(bits), BITWISE_ROW(bits)

hwm_kernel *const hwm_kernels[HWM_SCALARS][HWM_ARITHMETIC_OPS] = {
    [HWM_INT8] = {INTEGER_ROW(signed, 8)},
    [HWM_UINT8] = {INTEGER_ROW(unsigned, 8)},
    [HWM_INT16] = {INTEGER_ROW(signed, 16)},
    [HWM_UINT16] = {INTEGER_ROW(unsigned, 16)},
    [HWM_INT32] = {INTEGER_ROW(signed, 32)},
    [HWM_UINT32] = {INTEGER_ROW(unsigned, 32)},
    [HWM_INT64] = {INTEGER_ROW(signed, 64)},
    [HWM_UINT64] = {INTEGER_ROW(unsigned, 64)},
    [HWM_FLOAT] = {ARITHMETIC_ROW(float), ORDERED_ROW(float)},
    [HWM_DOUBLE] = {ARITHMETIC_ROW(double), ORDERED_ROW(double)},
    [HWM_LONG_DOUBLE] = {ARITHMETIC_ROW(long_double), ORDERED_ROW(long_double)},
    [HWM_INT128] = {INTEGER_ROW(signed, 128)},
    [HWM_QUAD] = {ARITHMETIC_ROW(quad), ORDERED_ROW(quad)},
    [HWM_QUAD_COMPLEX] = {ARITHMETIC_ROW(quad_complex)},
    [HWM_FLOAT_COMPLEX] = {ARITHMETIC_ROW(float_complex)},
    [HWM_DOUBLE_COMPLEX] = {ARITHMETIC_ROW(double_complex)},
    [HWM_LONG_DOUBLE_COMPLEX] = {ARITHMETIC_ROW(long_double_complex)},
    [HWM_FLOAT_INT] = {LOCATION_ROW(float_int)},
    [HWM_DOUBLE_INT] = {LOCATION_ROW(double_int)},
    [HWM_LONG_INT] = {LOCATION_ROW(long_int)},
    [HWM_INT_INT] = {LOCATION_ROW(int_int)},
    [HWM_SHORT_INT] = {LOCATION_ROW(short_int)},
    [HWM_LONG_DOUBLE_INT] = {LOCATION_ROW(long_double_int)},
    [HWM_FLOAT_FLOAT] = {LOCATION_ROW(float_float)},
    [HWM_DOUBLE_DOUBLE] = {LOCATION_ROW(double_double)},
};
