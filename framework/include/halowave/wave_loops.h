/* What HW_WAVE expands to. Included by wave_kernel.h; of the names here only the types hw_cell_* are public. */
#ifndef HALOWAVE_WAVE_LOOPS_H
#define HALOWAVE_WAVE_LOOPS_H

#include <halowave/wave_band.h>
#include <halowave/wave_checks.h>
#include <halowave/wave_kernel.h>

typedef int64_t hwk_i64;
typedef int32_t hwk_i32;
typedef int16_t hwk_i16;
typedef int8_t hwk_i8;

#define HWK_CELL(type)              \
    typedef struct hw_cell_##type { \
        const hwk_cell_run *run;    \
        hw_index lane;              \
        hwk_##type *out;            \
        hwk_wave_check *check;      \
    } hw_cell_##type

HWK_CELL(f64);
HWK_CELL(f32);
HWK_CELL(i64);
HWK_CELL(i32);
HWK_CELL(i16);
HWK_CELL(i8);

#define HWK_LANE(c, first) (((const __typeof__(*(c).out) *)(first))[(c).lane])

/* A read that is refused gets the west neighbour instead, which every form has. */
HW_INLINE const void *hwk_wave_neighbour(const hwk_cell_run *run, hwk_wave_check *check, int plane, hw_index dx,
                                         hw_index dy)
{
    if (!hwk_check_neighbour(check, dx, dy) || !hwk_check_plane(check, plane)) return run->neighbours[1][0];
    const int x = (dx > 0) - (dx < 0) + 1, y = (dy > 0) - (dy < 0) + 1;
    return run->neighbours[y][x] + plane * run->neighbour_step[y][x];
}

HW_INLINE int hwk_wave_written(hwk_wave_check *check, int plane)
{
    if (!hwk_check_plane(check, plane)) return 0;
    if (check) check->written[plane] = 1;
    return plane;
}

HW_INLINE const void *hwk_wave_data(const hwk_cell_run *run, hwk_wave_check *check, int axis, int array)
{
    if (!hwk_check_data(check, axis, array)) return run->neighbours[1][0];
    return run->data[axis] + array * run->data_step[axis];
}

HW_INLINE hw_index hwk_wave_index(const hwk_cell_run *run, int axis, hw_index lane)
{
    return run->index[axis] + lane * run->slope[axis];
}

/* The columns [place->lo, place->hi) of a band's row `i`, counted from the band's first column. Returns the west. */
HW_INLINE const char *hwk_row_enter(hwk_cell_run *run, const hwk_band *b, int form, int size, int planes, hw_index i)
{
    if (form != HW_WAVE_LINE) {
        run->lo = 0;
        run->hi = b->width;
        return b->west + i * planes * size;
    }
    run->lo = hwk_wave_max(-i, 1 - b->index[0]);
    run->hi = hwk_wave_min(b->width - i, b->end - b->index[0]);
    return b->cells + hwk_line_offset(b->origin, b->row_step, size, b->index[0] + run->lo - 1);
}

HW_INLINE void hwk_diagonal_enter(hwk_cell_run *run, const hwk_band *b, const hwk_cursor *at, int form, int size,
                                  int planes)
{
    if (form == HW_WAVE_LINE)
        hwk_line_enter(run, b, size, at->diagonal);
    else
        hwk_table_enter(run, b, at, size, planes, form == HW_WAVE_IN_PLACE);
}

HW_INLINE int hwk_bytes_differ(const void *a, const void *b, size_t bytes)
{
    return memcmp(a, b, bytes) != 0;
}

#define HWK_PLANES(planes) _Pragma("GCC unroll 8") for (int plane = 0; plane < (planes); plane++)

#define HWK_TEXT_PRAGMA(text) _Pragma(#text)

/* With a cheap kernel, the mispredicted loop exit is a large part of a diagonal's cost. Unrolling leaves few enough
 * iterations for the branch predictor to learn. */
#if defined(__clang__) || defined(__SANITIZE_ADDRESS__)
#define HWK_UNROLL_LIGHT(type, planes)
#else
#define HWK_UNROLL_LIGHT(type, planes) HWK_TEXT_PRAGMA(GCC unroll((planes) == 1 ? 4 : sizeof(hwk_##type) == 1 ? 2 : 1))
#endif

/* A loop over the lanes x of one vector. Left to itself, clang unrolls so short a loop before it would vectorise it. */
#ifdef __clang__
#define HWK_VECTOR_HINT(lanes) \
    HWK_TEXT_PRAGMA(clang loop vectorize(assume_safety) vectorize_width(lanes) interleave(disable) unroll(disable))
#else
#define HWK_VECTOR_HINT(lanes) HWK_SIMD
#endif
#define HWK_VECTOR(bytes, type) HWK_VECTOR_HINT((bytes) / sizeof(hwk_##type)) for (hw_index x = 0; x < lanes; x++)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes

/* A table's cell has no old value. To detect a kernel that reads one, compute the cell from two different starting
 * values and compare. */
#define HWK_WAVE_CELLS(name, cell, form, type, planes, params_type)                                                    \
    HW_INLINE void name##_checked_lane(hw_cell_##type c, const params_type *params, hwk_wave_guard *guard)             \
    {                                                                                                                  \
        hwk_wave_check check = hwk_wave_check_for(form, planes, guard);                                                \
        c.check = &check;                                                                                              \
        cell(c, params);                                                                                               \
        HWK_PLANES(planes) hwk_check_written(&check, plane);                                                           \
        if (form == HW_WAVE_TABLE && guard->uses_old) {                                                                \
            hwk_##type other[planes];                                                                                  \
            memset(other, 0x7f, sizeof other);                                                                         \
            const hw_cell_##type again = {c.run, c.lane, other, &check};                                               \
            cell(again, params);                                                                                       \
            HWK_PLANES(planes)                                                                                         \
            if (hwk_bytes_differ(&other[plane], &c.out[plane], sizeof *other))                                         \
                hwk_record_violation(&check, HWK_UNWRITTEN_PLANE, plane, 0);                                           \
        }                                                                                                              \
        if (check.violation.kind) hwk_publish_violation(guard, check.violation, HW_COLUMN(c), HW_ROW(c), HW_SWEEP(c)); \
    }                                                                                                                  \
    /* The planes are stored once all are known, because a line's cell overwrites what it reads. */                    \
    HW_INLINE void name##_lane(const hwk_cell_run *run, hw_index lane, hwk_##type *out, const params_type *params,     \
                               int checked, hwk_wave_guard *guard)                                                     \
    {                                                                                                                  \
        const hw_cell_##type c = {run, lane, out, NULL};                                                               \
        HWK_PLANES(planes) out[plane] = form == HW_WAVE_TABLE ? 0 : HW_CELL(c, plane, 0, 0);                           \
        if (checked)                                                                                                   \
            name##_checked_lane(c, params, guard);                                                                     \
        else                                                                                                           \
            cell(c, params);                                                                                           \
        HWK_PLANES(planes)((hwk_##type *)(run->out + plane * run->out_step))[lane] = out[plane];                       \
    }                                                                                                                  \
    HW_INLINE void name##_cell(const hwk_cell_run *run, hw_index lane, const params_type *params)                      \
    {                                                                                                                  \
        hwk_##type out[planes];                                                                                        \
        name##_lane(run, lane, out, params, 0, NULL);                                                                  \
    }

/* The sweep check discards the cell's result, so the optimiser keeps only the code that decides the accesses. */
#define HWK_WAVE_INSPECTION(name, cell, form, type, planes, params_type)                                          \
    HWK_FACT_TABLE(name)                                                                                          \
    HWK_OPTIMISED __attribute__((used)) static void name##_inspect(const hwk_cell_run *run, const hwk_band *band, \
                                                                   const hwk_##type *old, hwk_##type *result)     \
    {                                                                                                             \
        hwk_##type out[planes];                                                                                   \
        hwk_wave_check check = hwk_wave_check_for(form, planes, band->guard);                                     \
        HWK_MAY_IF_USED(name, 0, old);                                                                            \
        HWK_PLANES(planes) out[plane] = old[plane];                                                               \
        const hw_cell_##type c = {run, 0, out, &check};                                                           \
        cell(c, (const params_type *)band->params);                                                               \
        HWK_PLANES(planes) hwk_check_written(&check, plane);                                                      \
        HWK_PLANES(planes) result[plane] = check.written[plane] ? out[plane] : 0;                                 \
        HWK_EACH_TESTED(HWK_MAY_IF_TRUE, name, hwk_wave_reached, &check)                                          \
    }                                                                                                             \
    HWK_OPTIMISED static void name##_check_sweep(const void *params, hw_index sweep, hwk_wave_guard *guard)       \
    {                                                                                                             \
        const hwk_cell_run *unknown = NULL;                                                                       \
        HWK_MAY_IF_USED(name, 1, unknown);                                                                        \
        hwk_cell_run run = *unknown;                                                                              \
        run.index[2] = sweep;                                                                                     \
        hwk_##type out[planes];                                                                                   \
        hwk_wave_check check = hwk_wave_check_for(form, planes, guard);                                           \
        const hw_cell_##type c = {&run, 0, out, &check};                                                          \
        HWK_PLANES(planes) out[plane] = ((const hwk_##type *)run.out)[plane];                                     \
        cell(c, (const params_type *)params);                                                                     \
        HWK_PLANES(planes) hwk_check_written(&check, plane);                                                      \
        if (check.violation.kind) hwk_publish_violation(guard, check.violation, 0, 0, sweep);                     \
    }

/* Begin the definition of a function of a band, in which `params` are known not to change. */
#define HWK_BAND_FUNCTION(function, target, params_type)                                             \
    target HWK_OPTIMISED static void function##_with(const hwk_band *band, HWK_PARAMS(params_type)); \
    static void function(const hwk_band *band)                                                       \
    {                                                                                                \
        function##_with(band, HWK_PASS(params_type, band->params));                                  \
    }                                                                                                \
    target static void function##_with(const hwk_band *band, HWK_PARAMS(params_type))

/* Row by row, the west and north-west neighbours stay in registers. */
#define HWK_WAVE_ROWS(name, suffix, checked, form, type, planes, params_type)                                        \
    HWK_BAND_FUNCTION(name##_##suffix, , params_type)                                                                \
    {                                                                                                                \
        const hwk_band b = *band;                                                                                    \
        const int size = sizeof(hwk_##type);                                                                         \
        for (hw_index i = 0; i < b.height; i++) {                                                                    \
            hwk_cell_run row, run;                                                                                   \
            const char *edge = hwk_row_enter(&row, &b, form, size, planes, i);                                       \
            hwk_##type west[planes], corner[planes], north[planes], out[planes];                                     \
            HWK_PLANES(planes)                                                                                       \
            west[plane] = *(const hwk_##type *)(edge + plane * (form == HW_WAVE_LINE ? b.plane_step : size));        \
            HWK_PLANES(planes)                                                                                       \
            corner[plane] = form == HW_WAVE_TABLE ? ((const hwk_##type *)edge)[plane - (planes)] : 0;                \
            for (hw_index j = row.lo; j < row.hi; j++) {                                                             \
                if (form == HW_WAVE_LINE)                                                                            \
                    hwk_line_run(&run, &b, size, i, b.index[0] + j);                                                 \
                else                                                                                                 \
                    hwk_row_run(&run, &b, size, i, j, form == HW_WAVE_IN_PLACE);                                     \
                HWK_PLANES(planes) north[plane] = *(const hwk_##type *)hwk_wave_neighbour(&run, NULL, plane, 0, -1); \
                hwk_set_neighbour(&run, -1, 0, west, size);                                                          \
                hwk_set_neighbour(&run, -1, -1, corner, size);                                                       \
                name##_lane(&run, 0, out, params, checked, b.guard);                                                 \
                HWK_PLANES(planes) west[plane] = out[plane], corner[plane] = north[plane];                           \
            }                                                                                                        \
            if (form == HW_WAVE_TABLE) HWK_PLANES(planes)((hwk_##type *)b.east)[i * (planes) + plane] = west[plane]; \
        }                                                                                                            \
    }

#define HWK_WAVE_CHECKED_DIAGONALS(name, form, type, planes, params_type)                                         \
    HWK_BAND_FUNCTION(name##_checked_diagonals, , params_type)                                                    \
    {                                                                                                             \
        const hwk_band b = *band;                                                                                 \
        const int size = sizeof(hwk_##type);                                                                      \
        for (hwk_cursor at = hwk_cursor_first(&b); at.diagonal < b.last; hwk_cursor_next(&at, &b)) {              \
            hwk_cell_run run;                                                                                     \
            hwk_##type out[planes];                                                                               \
            hwk_diagonal_enter(&run, &b, &at, form, size, planes);                                                \
            for (hw_index lane = run.lo; lane < run.hi; lane++) name##_lane(&run, lane, out, params, 1, b.guard); \
            if (form == HW_WAVE_TABLE) hwk_table_leave(&run, &b, at.diagonal, size, planes);                      \
        }                                                                                                         \
    }

/* A diagonal is whole vectors. The first and the last overlap their neighbours, so that the stores of all the others
 * are aligned. A line cannot compute a cell twice, so it ends in single cells, as does a diagonal shorter than a
 * vector; the empty asm keeps that loop from being unrolled and vectorised in vain. */
#define HWK_WAVE_VARIANT(name, isa, target, bytes, form, type, planes, params_type)                  \
    HWK_BAND_FUNCTION(name##_##isa, target, params_type)                                             \
    {                                                                                                \
        hwk_read_ahead(params, sizeof *params);                                                      \
        const hwk_band b = *band;                                                                    \
        const int size = sizeof(hwk_##type), lanes = (bytes) / sizeof(hwk_##type);                   \
        for (hwk_cursor at = hwk_cursor_first(&b); at.diagonal < b.last; hwk_cursor_next(&at, &b)) { \
            hwk_cell_run run;                                                                        \
            hwk_diagonal_enter(&run, &b, &at, form, size, planes);                                   \
            const hw_index hi = run.hi, last = hi - lanes;                                           \
            hw_index lane = run.lo;                                                                  \
            if (form != HW_WAVE_LINE && (lane & (lanes - 1)) && lane < last) {                       \
                HWK_VECTOR(bytes, type) name##_cell(&run, lane + x, params);                         \
                lane = (lane + lanes) & -lanes;                                                      \
            }                                                                                        \
            HWK_UNROLL_LIGHT(type, planes)                                                           \
            for (; lane < last + (form == HW_WAVE_LINE); lane += lanes) HWK_VECTOR(bytes, type)      \
            name##_cell(&run, lane + x, params);                                                     \
            if (form != HW_WAVE_LINE && last >= run.lo) {                                            \
                HWK_VECTOR(bytes, type) name##_cell(&run, last + x, params);                         \
            } else                                                                                   \
                _Pragma("GCC unroll 1") for (; lane < hi; lane++)                                    \
                {                                                                                    \
                    name##_cell(&run, lane, params);                                                 \
                    __asm__ volatile("");                                                            \
                }                                                                                    \
            if (form == HW_WAVE_TABLE) hwk_table_leave(&run, &b, at.diagonal, size, planes);         \
        }                                                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
