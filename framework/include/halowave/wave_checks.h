/* Recording and checking what a wavefront's cell accesses. Nothing here is public.
 *
 * In the fast loops a cell's `check` is a constant NULL, so the compiler removes all of this. */
#ifndef HALOWAVE_WAVE_CHECKS_H
#define HALOWAVE_WAVE_CHECKS_H

#include <halowave/kernel_facts.h>
#include <halowave/wave_kernel.h>

/* A wavefront's own facts: add HW_WAVE_MAX_DATA for row data, and the array's number. */
enum { HWK_MAY_READ_DATA = HWK_MAY_OTHER };

enum { HWK_NO_VIOLATION, HWK_INVALID_NEIGHBOUR, HWK_INVALID_PLANE, HWK_MISSING_DATA, HWK_UNWRITTEN_PLANE };

/* By kind, `what` holds dx and dy, the plane, or the axis and the array. */
typedef struct hwk_violation {
    int64_t kind;
    hw_index what[2];
} hwk_violation;

/* One for all the threads of a rank. */
typedef struct hwk_wave_guard {
    unsigned given[2]; /* by axis, a bit for each data array */
    int uses_old;      /* a table's kernel may read a plane before it assigns to it */
    int violated;      /* atomic; the thread that sets it fills in the rest */
    hwk_violation violation;
    hw_index index[3];
} hwk_wave_guard;

typedef struct hwk_wave_check {
    int form, planes;
    unsigned given[2];
    int invalid_access, read[2][HW_WAVE_MAX_DATA], written[HW_WAVE_MAX_PLANES];
    hwk_violation violation; /* the first */
} hwk_wave_check;

HW_INLINE hwk_wave_check hwk_wave_check_for(int form, int planes, const hwk_wave_guard *guard)
{
    const hwk_wave_check check = {form, planes, {guard->given[0], guard->given[1]}, 0, {{0}, {0}}, {0}, {0, {0, 0}}};
    return check;
}

HW_INLINE void hwk_record_violation(hwk_wave_check *check, int kind, hw_index first, hw_index second)
{
    const hwk_violation violation = {kind, {first, second}};
    if (!check->violation.kind) check->violation = violation;
}

HW_INLINE int hwk_form_allows(int form, hw_index dx, hw_index dy)
{
    if (form == HW_WAVE_TABLE) return dx >= -1 && dx <= 0 && dy >= -1 && dy <= 0 && (dx || dy);
    return dx >= -1 && dx <= 1 && dy >= -1 && dy <= 1 && (!dy || (form == HW_WAVE_IN_PLACE && !dx));
}

/* Each of these says whether the access may go ahead. */
HW_INLINE int hwk_check_neighbour(hwk_wave_check *check, hw_index dx, hw_index dy)
{
    if (!check || hwk_form_allows(check->form, dx, dy)) return 1;
    check->invalid_access = 1;
    hwk_record_violation(check, HWK_INVALID_NEIGHBOUR, dx, dy);
    return 0;
}

HW_INLINE int hwk_check_plane(hwk_wave_check *check, int plane)
{
    if (!check || (plane >= 0 && plane < check->planes)) return 1;
    check->invalid_access = 1;
    hwk_record_violation(check, HWK_INVALID_PLANE, plane, 0);
    return 0;
}

HW_INLINE int hwk_check_data(hwk_wave_check *check, int axis, int array)
{
    if (!check) return 1;
    const int exists = array >= 0 && array < HW_WAVE_MAX_DATA;
    if (exists)
        check->read[axis][array] = 1;
    else
        check->invalid_access = 1;
    if (exists && check->given[axis] >> array & 1) return 1;
    hwk_record_violation(check, HWK_MISSING_DATA, axis, array);
    return 0;
}

/* After the cell has returned. */
HW_INLINE void hwk_check_written(hwk_wave_check *check, int plane)
{
    if (check->form != HW_WAVE_TABLE || check->written[plane]) return;
    check->invalid_access = 1;
    hwk_record_violation(check, HWK_UNWRITTEN_PLANE, plane, 0);
}

HW_INLINE int hwk_wave_reached(const hwk_wave_check *check, int fact)
{
    const int array = fact - HWK_MAY_READ_DATA;
    if (fact == HWK_MAY_BE_INVALID) return check->invalid_access;
    return array < 2 * HW_WAVE_MAX_DATA && check->read[array / HW_WAVE_MAX_DATA][array % HW_WAVE_MAX_DATA];
}

HW_INLINE void hwk_publish_violation(hwk_wave_guard *guard, hwk_violation violation, hw_index column, hw_index row,
                                     hw_index sweep)
{
    if (__atomic_load_n(&guard->violated, __ATOMIC_RELAXED)) return;
    if (__atomic_exchange_n(&guard->violated, 1, __ATOMIC_RELAXED)) return;
    guard->violation = violation;
    guard->index[0] = column;
    guard->index[1] = row;
    guard->index[2] = sweep;
}

#endif
