/* Noting and checking what a stencil's point accesses. Nothing here is public.
 *
 * In the fast loops a point's `check` is a constant NULL, and all of this folds away. */
#ifndef HALOWAVE_KERNEL_CHECKS_H
#define HALOWAVE_KERNEL_CHECKS_H

#include <halowave/kernel.h>
#include <halowave/kernel_facts.h>

/* A stencil's own facts. HWK_MAY_EXCEED + r stands for a read more than r cells away. */
enum { HWK_MAY_READ_Y = HWK_MAY_OTHER, HWK_MAY_READ_Z, HWK_MAY_READ_DIAGONAL, HWK_MAY_EXCEED };

/* The farthest reads along each axis, whether any was diagonal, and whether any field was not the kernel's. */
typedef struct hwk_reach {
    hw_index radius[3];
    int64_t diagonal, stray_input, stray_output;
} hwk_reach;

typedef struct hwk_guard {
    hwk_reach limit;
    uint32_t exceeded;
} hwk_guard;

typedef struct hwk_inspection {
    const char *const *may; /* by fact */
    /* What the tile's first point accesses, within the guard's limit. It reads no cell, unless HWK_MAY_VARY. */
    hwk_reach (*trial)(const struct hw_tile *tile);
} hwk_inspection;

typedef struct hwk_check {
    hwk_reach limit, seen;
    int inputs, outputs;
    uint32_t exceeded;
} hwk_check;

HW_INLINE hwk_reach hwk_any_reach(void)
{
    const hwk_reach any = {{1 << 30, 1 << 30, 1 << 30}, 1, 0, 0};
    return any;
}

HW_INLINE hwk_check hwk_check_within(hwk_reach limit, int inputs, int outputs)
{
    const hwk_check check = {limit, {{0, 0, 0}, 0, 0, 0}, inputs, outputs, 0};
    return check;
}

/* The result does not depend on `check`, or clang could not keep a point's arrays in registers. */
HW_INLINE int hwk_check_field(hwk_check *check, int field, int count, int64_t *stray)
{
    const int outside = field < 0 || field >= count;
    *stray |= outside;
    check->exceeded |= outside;
    return field & (8 - 1);
}

HW_INLINE int hwk_check_output(hwk_check *check, int field)
{
    return check ? hwk_check_field(check, field, check->outputs, &check->seen.stray_output) : field;
}

HW_INLINE hw_index hwk_check_offset(hwk_check *check, int axis, hw_index offset)
{
    const hw_index distance = offset < 0 ? -offset : offset;
    check->seen.radius[axis] = distance > check->seen.radius[axis] ? distance : check->seen.radius[axis];
    if (__builtin_constant_p(offset) && offset == 0) return 0;
    /* In 32 bits, for a vector's sake. The last term folds away for an int. */
    const uint32_t radius = (uint32_t)check->limit.radius[axis], given = (uint32_t)offset + radius;
    const uint32_t allowed = given < 2 * radius ? given : 2 * radius;
    check->exceeded |= (given ^ allowed) | (offset != (int32_t)offset);
    return (int32_t)(allowed - radius);
}

/* A read outside the limit is moved inside it, so that it stays within the arrays. */
HW_INLINE void hwk_check_input(hwk_check *check, int *field, hw_index *dx, hw_index *dy, hw_index *dz)
{
    const int diagonal = (*dx != 0) + (*dy != 0) + (*dz != 0) > 1;
    check->seen.diagonal |= diagonal;
    check->exceeded |= diagonal & !check->limit.diagonal;
    *field = hwk_check_field(check, *field, check->inputs, &check->seen.stray_input);
    *dx = hwk_check_offset(check, 0, *dx);
    *dy = hwk_check_offset(check, 1, *dy);
    *dz = hwk_check_offset(check, 2, *dz);
}

HW_INLINE int hwk_reached(const hwk_reach *seen, int fact)
{
    const hw_index radius = fact - HWK_MAY_EXCEED;
    switch (fact) {
    case HWK_MAY_STRAY: return seen->stray_input || seen->stray_output;
    case HWK_MAY_READ_Y: return seen->radius[1] > 0;
    case HWK_MAY_READ_Z: return seen->radius[2] > 0;
    case HWK_MAY_READ_DIAGONAL: return seen->diagonal != 0;
    default: return seen->radius[0] > radius || seen->radius[1] > radius || seen->radius[2] > radius;
    }
}

#endif
