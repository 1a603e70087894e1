/* Noting and checking what a stencil's point accesses. Nothing here is public.
 *
 * In the fast loops a point's `check` is a constant NULL, and all of this folds away. */
#ifndef HALOWAVE_KERNEL_CHECKS_H
#define HALOWAVE_KERNEL_CHECKS_H

#include <halowave/kernel.h>
#include <halowave/kernel_compile.h>
#include <halowave/kernel_facts.h>

/* A stencil's own facts. HWK_MAY_EXCEED + r stands for a read more than r cells away. */
enum { HWK_MAY_READ_DIAGONAL = HWK_MAY_OTHER, HWK_MAY_EXCEED };

/* Fact 100 * (axis + 1) + input: that input may be read at an offset other than 0 along that axis. */
// clang-format off
#define HWK_EACH_OF_TEN(f, name, tens, ...) \
    f(name, tens##0, __VA_ARGS__) f(name, tens##1, __VA_ARGS__) f(name, tens##2, __VA_ARGS__) \
    f(name, tens##3, __VA_ARGS__) f(name, tens##4, __VA_ARGS__) f(name, tens##5, __VA_ARGS__) \
    f(name, tens##6, __VA_ARGS__) f(name, tens##7, __VA_ARGS__) f(name, tens##8, __VA_ARGS__) \
    f(name, tens##9, __VA_ARGS__)
#define HWK_EACH_INPUT(f, name, hundreds, ...) \
    HWK_EACH_OF_TEN(f, name, hundreds##0, __VA_ARGS__) HWK_EACH_OF_TEN(f, name, hundreds##1, __VA_ARGS__) \
    HWK_EACH_OF_TEN(f, name, hundreds##2, __VA_ARGS__) \
    f(name, hundreds##30, __VA_ARGS__) f(name, hundreds##31, __VA_ARGS__)
#define HWK_EACH_SHIFT(f, name, ...) \
    HWK_EACH_INPUT(f, name, 1, __VA_ARGS__) HWK_EACH_INPUT(f, name, 2, __VA_ARGS__) \
    HWK_EACH_INPUT(f, name, 3, __VA_ARGS__)
#define HWK_SHIFT_TABLE(name) \
    HWK_EACH_SHIFT(HWK_DECLARE, name, ) \
    static const char *const name##_may_shift[3][HW_MAX_FIELDS] = {{HWK_EACH_INPUT(HWK_ADDRESS, name, 1, )}, \
        {HWK_EACH_INPUT(HWK_ADDRESS, name, 2, )}, {HWK_EACH_INPUT(HWK_ADDRESS, name, 3, )}};
// clang-format on

#define HWK_MAY_IF_SHIFTED(name, fact, inputs, seen)                                     \
    if ((fact) % 100 < (inputs) && (seen).shifted[(fact) / 100 - 1] >> (fact) % 100 & 1) \
        __asm__ volatile(HWK_DEFINE(HWK_SYMBOL(name, fact)));

/* What a stage lets its kernel read. */
typedef struct hwk_limit {
    uint32_t radius[HW_MAX_FIELDS][3];
    int64_t diagonal;
} hwk_limit;

/* What a point accessed. Without a limit it has `radius` and `shifted`, and with one `excess`. */
typedef struct hwk_reach {
    hw_index radius;     /* the farthest read along any axis */
    uint32_t shifted[3]; /* by axis, a bit for each input that was read at an offset */
    uint64_t excess;     /* the farthest read beyond the limit: (distance * HW_MAX_FIELDS + input) * 4 + axis, or 0 */
    int64_t diagonal, invalid_input, invalid_output;
} hwk_reach;

typedef struct hwk_guard {
    const hwk_limit *limit;
    uint32_t exceeded;
} hwk_guard;

typedef struct hwk_inspection {
    const char *const *may; /* by fact */
    const char *const (*may_shift)[HW_MAX_FIELDS];
    /* What the tile's first point accesses, within the guard's limit. It reads no cell, unless HWK_MAY_VARY. */
    hwk_reach (*check_point)(const struct hw_tile *tile);
    hw_tile_function *functions[3];
} hwk_inspection;

typedef struct hwk_check {
    const hwk_limit *limit; /* NULL for the compiler's proofs */
    hwk_reach seen;
    int inputs, outputs;
    uint32_t exceeded;
} hwk_check;

HW_INLINE hwk_check hwk_check_within(const hwk_limit *limit, int inputs, int outputs)
{
    const hwk_check check = {limit, {0, {0, 0, 0}, 0, 0, 0, 0}, inputs, outputs, 0};
    return check;
}

/* A local copy, which no store of the kernel's can alias. */
HW_INLINE void hwk_copy_limit(hwk_limit *to, const hwk_limit *from, int inputs)
{
    to->diagonal = from->diagonal;
    HWK_UNROLL for (int i = 0; i < inputs; i++)
    {
        to->radius[i][0] = from->radius[i][0];
        to->radius[i][1] = from->radius[i][1];
        to->radius[i][2] = from->radius[i][2];
    }
}

HW_INLINE int hwk_is_invalid(hwk_check *check, int field, int count, int64_t *invalid)
{
    const int outside = field < 0 || field >= count;
    *invalid |= outside;
    check->exceeded |= outside;
    return outside;
}

/* The result does not depend on what `check` holds, or clang could not keep a point's outputs in registers. */
HW_INLINE int hwk_check_output(hwk_check *check, int field)
{
    if (!check) return field;
    hwk_is_invalid(check, field, check->outputs, &check->seen.invalid_output);
    return field & (HW_MAX_FIELDS - 1);
}

HW_INLINE hw_index hwk_check_offset(hwk_check *check, int field, int axis, hw_index offset)
{
    if (__builtin_constant_p(offset) && offset == 0) return 0;
    const hw_index distance = offset < 0 ? -offset : offset;
    if (!check->limit) {
        check->seen.radius = distance > check->seen.radius ? distance : check->seen.radius;
        check->seen.shifted[axis] |= (uint32_t)(offset != 0) << field;
        return offset;
    }
    /* In 32 bits, for a vector's sake. The last term folds away for an int. */
    const uint32_t radius = check->limit->radius[field][axis], given = (uint32_t)offset + radius;
    const uint32_t allowed = given < 2 * radius ? given : 2 * radius;
    check->exceeded |= (given ^ allowed) | (offset != (int32_t)offset);
    const uint64_t excess = (uint64_t)(distance > radius) * (((uint64_t)distance * HW_MAX_FIELDS + field) * 4 + axis);
    check->seen.excess = excess > check->seen.excess ? excess : check->seen.excess;
    return (int32_t)(allowed - radius);
}

/* A read outside the limit is moved inside it, so that it stays within the arrays. Returns 0 if there is no such input.
 */
HW_INLINE int hwk_check_input(hwk_check *check, int field, hw_index *dx, hw_index *dy, hw_index *dz)
{
    if (hwk_is_invalid(check, field, check->inputs, &check->seen.invalid_input)) return 0;
    const int diagonal = (*dx != 0) + (*dy != 0) + (*dz != 0) > 1;
    check->seen.diagonal |= diagonal;
    if (check->limit) check->exceeded |= diagonal & !check->limit->diagonal;
    *dx = hwk_check_offset(check, field, 0, *dx);
    *dy = hwk_check_offset(check, field, 1, *dy);
    *dz = hwk_check_offset(check, field, 2, *dz);
    return 1;
}

HW_INLINE int hwk_reached(const hwk_reach *seen, int fact)
{
    if (fact == HWK_MAY_BE_INVALID) return seen->invalid_input || seen->invalid_output;
    return fact == HWK_MAY_READ_DIAGONAL ? seen->diagonal != 0 : seen->radius > fact - HWK_MAY_EXCEED;
}

#endif
