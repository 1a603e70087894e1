/* How stencil and wavefront kernels are compiled, whatever the user's flags. Nothing here is public. */
#ifndef HALOWAVE_KERNEL_COMPILE_H
#define HALOWAVE_KERNEL_COMPILE_H

#include <halowave/base.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define HWK_SANITIZED
#endif
#endif

/* Nothing vectorises in a debugging build, where inlining a kernel into every loop would take minutes to compile. */
#if defined(HWK_SANITIZED) || defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__)
#define HWK_DEBUGGING
#define HWK_LOOP static __attribute__((noinline))
#define HWK_SIMD
#define HWK_INDEPENDENT
#define HWK_UNROLL
#define HWK_ROLLED
#define HWK_ROLLED_SIMD
#elif defined(__clang__)
#define HWK_LOOP HW_INLINE
#define HWK_SIMD _Pragma("clang loop vectorize(assume_safety) interleave(disable)")
#define HWK_INDEPENDENT HWK_SIMD
#define HWK_UNROLL _Pragma("clang loop unroll(full)")
#define HWK_ROLLED _Pragma("clang loop unroll(disable)")
#define HWK_ROLLED_SIMD HWK_SIMD HWK_ROLLED /* a loop of one vector would be unrolled before it was vectorised */
#else
#define HWK_LOOP HW_INLINE
#define HWK_SIMD _Pragma("omp simd")
#define HWK_INDEPENDENT _Pragma("GCC ivdep") /* for a loop with a reduction */
#define HWK_UNROLL _Pragma("GCC unroll 32")
#define HWK_ROLLED _Pragma("GCC unroll 1")
#define HWK_ROLLED_SIMD HWK_SIMD
#endif

/* HWK_OPTIMISED marks each function that a kernel is inlined into. A contracted multiply and add would round otherwise
 * in one loop than in the next. gcc vectorises a point's own loops only at -O3, whose splitting of paths would turn a
 * maximum into a branch. So would threading jumps from one row of a stencil to the next, which HWK_VECTORISED forbids.
 *
 * Where clang cannot vectorise a point the loop is only slower, which is no cause for a warning. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#define HWK_OPTIMISED __attribute__((noinline))
#define HWK_QUIET _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wpass-failed\"")
#define HWK_END_QUIET _Pragma("clang diagnostic pop")
#else
#ifdef HWK_DEBUGGING
#define HWK_OPTIMISED __attribute__((noinline, optimize("fp-contract=off")))
#else
#define HWK_OPTIMISED __attribute__((noinline, flatten, optimize("O3", "no-split-paths", "fp-contract=off")))
#endif
#define HWK_QUIET
#define HWK_END_QUIET
#endif

#if defined(__clang__) || defined(HWK_DEBUGGING)
#define HWK_VECTORISED HWK_OPTIMISED
#else
#define HWK_VECTORISED \
    __attribute__((noinline, flatten, optimize("O3", "no-split-paths", "no-thread-jumps", "fp-contract=off")))
#endif

/* Marks the function that an HWK_SIMD loop calls. clang would otherwise rewrite the call to drop an argument that is
 * unused or constant, and forget that the loop is safe. It would then run an update in place without vectors. */
#ifdef __clang__
#define HWK_SIMD_BODY __attribute__((used))
#else
#define HWK_SIMD_BODY
#endif

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || __FINITE_MATH_ONLY__
#define HWK_EXACT_ARITHMETIC 0
#else
#define HWK_EXACT_ARITHMETIC 1
#endif
#ifdef __cplusplus
#define HWK_STATIC_ASSERT static_assert
#else
#define HWK_STATIC_ASSERT _Static_assert
#endif
#define HWK_REQUIRE_EXACT_ARITHMETIC                                                            \
    HWK_STATIC_ASSERT(HWK_EXACT_ARITHMETIC,                                                     \
                      "-Ofast and -ffast-math would make the results of this kernel depend on " \
                      "the ranks and threads. Compile this file with -O3, or add -fno-fast-math.");

/* On x86-64, gcc calls the C library for these, which keeps a loop from vectorising. Like the library's, they pass over
 * a NaN. They also settle which of two zeros is the result, which C leaves to each compiled copy. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators
#define HWK_EXTREME(name, type, beats, exceptions)                                                 \
    extern inline __attribute__((gnu_inline, always_inline)) type(name)(type a, type b) exceptions \
    {                                                                                              \
        const type chosen = a beats b ? a : b;                                                     \
        return __builtin_isunordered(b, b) ? a : chosen;                                           \
    }
#define HWK_EXTREMES(exceptions)             \
    HWK_EXTREME(fmin, double, <, exceptions) \
    HWK_EXTREME(fmax, double, >, exceptions) \
    HWK_EXTREME(fminf, float, <, exceptions) \
    HWK_EXTREME(fmaxf, float, >, exceptions)
// NOLINTEND(bugprone-macro-parentheses)
#ifdef __cplusplus
extern "C" {
HWK_EXTREMES(noexcept)
}
#else
HWK_EXTREMES()
#endif

/* Params are read in place: a copy would cost their whole size for each tile, and cut off an array that runs past their
 * type. But a loop vectorises only if reads of them can be moved out of its conditions. So clang is told how many bytes
 * exist, and gcc is shown a read of the words at both ends, where the scalars lie, which costs no instruction. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#if !defined(__clang__)
#define HWK_PARAMS(type) const type *__restrict params
#define HWK_PASS(type, address) (const type *)(address)
#elif defined(__cplusplus)
#define HWK_PARAMS(type) const type(&__restrict params)[1]
#define HWK_PASS(type, address) *(const type(*)[1])(address)
#else
#define HWK_PARAMS(type) const type params[static restrict 1]
#define HWK_PASS(type, address) (const type *)(address)
#endif

#define HWK_READ_AHEAD(params, bytes, type)                                           \
    {                                                                                 \
        typedef type __attribute__((may_alias, aligned(1))) word;                     \
        const size_t count = (bytes) / sizeof(type), read = count < 64 ? count : 64;  \
        _Pragma("GCC unroll 64") for (size_t i = 0; i != read; i++) __asm__ volatile( \
            "" : : "X"(((const word *)(params))[i < 48 ? i : count - read + i]));     \
    }
// NOLINTEND(bugprone-macro-parentheses)

HW_INLINE void hwk_read_ahead(const void *params, size_t bytes)
{
#if defined(HWK_DEBUGGING) || defined(__clang__)
    (void)params, (void)bytes;
#else
    HWK_READ_AHEAD(params, bytes, double)
    HWK_READ_AHEAD(params, bytes, float)
    HWK_READ_AHEAD(params, bytes, int16_t)
    HWK_READ_AHEAD(params, bytes, int8_t)
#endif
}

#endif
