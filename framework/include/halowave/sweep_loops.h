/* What HW_FIELD_WAVE expands to. Included by sweep_kernel.h; of the names here only the types hw_site_* are public. */
#ifndef HALOWAVE_SWEEP_LOOPS_H
#define HALOWAVE_SWEEP_LOOPS_H

#include <halowave/sweep_kernel.h>

enum { hwk_type_of_f64 = HW_F64, hwk_type_of_f32 = HW_F32, hwk_type_of_i64 = HW_I64, hwk_type_of_i32 = HW_I32 };

#define HWK_SITE(type)                   \
    typedef struct hw_site_##type {      \
        const hwk_##type *read;          \
        hwk_##type *out;                 \
        const hwk_fronts *front;         \
        hw_index lane;                   \
        int fields, written, neighbours; \
    } hw_site_##type

HWK_SITE(f64);
HWK_SITE(f32);
HWK_SITE(i64);
HWK_SITE(i32);

#if __has_attribute(error)
extern void hwk_beyond_counts(void) __attribute__((error("a field or neighbour is beyond HW_FIELD_WAVE's counts")));
#else
#define hwk_beyond_counts __builtin_abort
#endif

HW_INLINE int hwk_within(int number, int count)
{
    const int beyond = number < 0 || number >= count;
    if (__builtin_constant_p(beyond) && beyond) hwk_beyond_counts();
    if (beyond) __builtin_abort();
    return number;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and attributes
#define HWK_EACH(number, count) HWK_UNROLL for (int number = 0; (number) < (count); (number)++)

/* Compute lane `lane`, and store its results at place `place` of the arrays `to`. */
#define HWK_SWEEP_CELL(name, cell, type, params_type)                                                          \
    HWK_SIMD_BODY HW_INLINE void name##_cell(const hwk_fronts *front, hwk_##type *const *from, hw_index lane,  \
                                             hwk_##type *const *to, hw_index place, const params_type *params) \
    {                                                                                                          \
        hwk_##type read[name##_reads], out[name##_written];                                                    \
        HWK_EACH(n, name##_reads) read[n] = from[n][lane];                                                     \
        HWK_EACH(n, name##_written) out[n] = read[n];                                                          \
        const hw_site_##type c = {                                                                             \
            read, out, front, lane, name##_fields, name##_written, name##_reads - name##_fields};              \
        cell(c, params);                                                                                       \
        HWK_EACH(n, name##_written) to[n][place] = out[n];                                                     \
    }

/* Define a function of fronts that runs `body` for each, with its operands in `from` and its lanes in `lo` and `hi`. */
#define HWK_EACH_FRONT(name, function, target, type, params_type, ...)                                  \
    target HWK_OPTIMISED static void function##_with(const hwk_fronts *fronts, HWK_PARAMS(params_type)) \
    {                                                                                                   \
        hwk_read_ahead(params, sizeof *params);                                                         \
        hwk_fronts front = *fronts;                                                                     \
        hwk_##type *from[name##_reads];                                                                 \
        HWK_EACH(n, name##_reads) from[n] = (hwk_##type *)front.cells[n];                               \
        for (hw_index number = 0; number < front.count; number++) {                                     \
            const hw_index lo = front.lanes[2 * number], hi = front.lanes[2 * number + 1];              \
            __VA_ARGS__                                                                                 \
            HWK_EACH(n, name##_reads) from[n] = (hwk_##type *)((char *)from[n] + front.steps[n]);       \
            HWK_EACH(axis, 3) front.index[axis] += front.per_front[axis];                               \
        }                                                                                               \
    }                                                                                                   \
    static void function(const hwk_fronts *fronts)                                                      \
    {                                                                                                   \
        function##_with(fronts, HWK_PASS(params_type, fronts->params));                                 \
    }

#define HWK_SWEEP_IN_ORDER(name, type, params_type)                                                  \
    HWK_EACH_FRONT(name, name##_in_order, , type, params_type, {                                     \
        const hw_index step = front.direction & 1 ? -1 : 1;                                          \
        for (hw_index left = hi - lo, lane = step > 0 ? lo : hi - 1; left > 0; left--, lane += step) \
            name##_cell(&front, from, lane, from, lane, params);                                     \
    })

/* A front is whole vectors, of which the last overlaps the one before. Both are computed before either is stored. The
 * empty asm keeps the loop over a shorter front from being vectorised in vain. */
#define HWK_SWEEP_AT_ONCE(name, isa, target, bytes, type, params_type)                                            \
    HWK_EACH_FRONT(name, name##_##isa, target, type, params_type, {                                               \
        enum { lanes = (bytes) / sizeof(hwk_##type) };                                                            \
        const hw_index last = hi - lanes;                                                                         \
        hw_index lane = lo;                                                                                       \
        if (last >= lo) {                                                                                         \
            hwk_##type held[name##_written][lanes], *to[name##_written];                                          \
            HWK_EACH(n, name##_written) to[n] = held[n];                                                          \
            for (; lane <= last - lanes; lane += lanes)                                                           \
                HWK_VECTOR(bytes, type) name##_cell(&front, from, lane + x, from, lane + x, params);              \
            HWK_VECTOR(bytes, type) name##_cell(&front, from, last + x, to, x, params);                           \
            if (lane < last) HWK_VECTOR(bytes, type) name##_cell(&front, from, lane + x, from, lane + x, params); \
            HWK_EACH(n, name##_written) memcpy(from[n] + last, held[n], bytes);                                   \
        } else                                                                                                    \
            for (; lane < hi; lane++) {                                                                           \
                name##_cell(&front, from, lane, from, lane, params);                                              \
                __asm__ volatile("");                                                                             \
            }                                                                                                     \
    })
// NOLINTEND(bugprone-macro-parentheses)

#endif
