/* What HW_STENCIL expands to. Included by kernel.h. Nothing here is public. */
#ifndef HALOWAVE_KERNEL_LOOPS_H
#define HALOWAVE_KERNEL_LOOPS_H

#include <halowave/kernel.h>
#include <halowave/kernel_point.h>

enum { HWK_MOST_ROWS = 4 };

/* A row in three parts: aligned whole vectors, and at each end one vector that overlaps them. So there is no scalar
 * remainder, unless the row is shorter than a vector. In place nothing may overlap, and the ends are just what is left.
 */
typedef struct hwk_row {
    hw_index from[3], count[3];
} hwk_row;

HW_INLINE hwk_row hwk_split_row(const hw_tile *tile, hw_index vector_bytes, hw_index cell_bytes, hw_index lanes)
{
    const hw_index width = tile->box.hi[0] - tile->box.lo[0];
    const hw_index head = (hw_index)(-(uintptr_t)tile->out[0] % (uintptr_t)vector_bytes) / cell_bytes;
    const hw_index body = (width - head) & -lanes, tail = width - head - body;
    const hwk_row whole = {{0, 0, 0}, {width, 0, 0}};
    const hwk_row disjoint = {{0, head, head + body}, {head, body, tail}};
    const hwk_row overlapping = {{0, head, width - lanes}, {head ? lanes : 0, body, tail ? lanes : 0}};
    return width < lanes ? whole : tile->in_place ? disjoint : overlapping;
}

/* Not a comparison, at which gcc would split a loop in two and so compile the point once more. */
HW_INLINE int hwk_is_negative(hw_index value)
{
    return (int)((uint64_t)value >> 63);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes

/* Several rows are computed before any is stored, so that the compiler loads the cells they share only once. The loads
 * of the outputs' old values vanish where the point overwrites them. */
#define HWK_LOOPS(name, point, type, inputs, outputs, params_type)                                                    \
    HWK_LOOP HWK_SIMD_BODY void name##_column(hw_point_##type top, hw_index x, int rows, const params_type *params)   \
    {                                                                                                                 \
        hwk_##type results[HWK_MOST_ROWS][HW_MAX_FIELDS];                                                             \
        HWK_UNROLL for (int y = 0; y < rows; y++) point(hwk_cell_##type(top, x, y, results[y], outputs), params);     \
        HWK_UNROLL for (int y = 0; y < rows; y++)                                                                     \
        {                                                                                                             \
            HWK_UNROLL for (int i = 0; i < (outputs); i++)                                                            \
                hwk_store_##type(top.arrays->out[i], name##_types[1][i], top.offset + y * top.sy, x, results[y][i]);  \
        }                                                                                                             \
    }                                                                                                                 \
    HWK_LOOP void name##_rows(hw_point_##type top, const hwk_row *row, hw_index mask, int rows, int skip,             \
                              const params_type *params)                                                              \
    {                                                                                                                 \
        for (int part = 0; part < 3; part += skip) {                                                                  \
            const hw_index from = row->from[part], count = row->count[part] & mask;                                   \
            hw_point_##type start = top;                                                                              \
            start.offset += from;                                                                                     \
            start.index[0] += from;                                                                                   \
            HWK_SIMD for (hw_index x = 0; x < count; x++) name##_column(start, x, rows, params);                      \
        }                                                                                                             \
    }                                                                                                                 \
    HWK_LOOP void name##_box(const hw_tile *tile, hw_index vector_bytes, const params_type *params)                   \
    {                                                                                                                 \
        hwk_read_ahead(params, sizeof *params);                                                                       \
        hwk_arrays arrays;                                                                                            \
        hwk_copy_arrays(&arrays, tile, name##_types, inputs, outputs, 0);                                             \
        const hw_point_##type first = hwk_first_##type(tile, &arrays);                                                \
        const hw_index lanes = vector_bytes / hwk_least_bytes_##type(name##_types, inputs, outputs);                  \
        const hwk_row row =                                                                                           \
            hwk_split_row(tile, vector_bytes, hwk_cell_bytes(name##_types[1][0], sizeof(hwk_##type)), lanes);         \
        const hw_index height = tile->box.hi[1] - tile->box.lo[1], planes = tile->box.hi[2] - tile->box.lo[2];        \
        const int rows = (inputs) + (outputs) <= 2 ? HWK_MOST_ROWS : (inputs) + (outputs) <= 16 ? 2 : 1;              \
        const hw_index grouped = rows == 1 || tile->box.hi[0] - tile->box.lo[0] < lanes ? 0 : height - height % rows; \
        /* Groups take whole vectors only, so in place the ends of their rows are left to the second loop. */         \
        const hw_index single = (row.count[0] | row.count[2]) & (lanes - 1) ? 0 : grouped;                            \
        for (hw_index z = 0; z < planes; z++) {                                                                       \
            for (hw_index y = 0; y < grouped; y += rows)                                                              \
                name##_rows(hwk_row_##type(first, y, z), &row, -lanes, rows, 1, params);                              \
            for (hw_index y = single; y < height; y++)                                                                \
                name##_rows(hwk_row_##type(first, y, z), &row, -1, 1, 1 + hwk_is_negative(y - grouped), params);      \
        }                                                                                                             \
    }                                                                                                                 \
    HWK_LOOP uint32_t name##_checked_point(hw_point_##type start, hw_index x, const hwk_limit *limit,                 \
                                           const params_type *params)                                                 \
    {                                                                                                                 \
        hwk_check check = hwk_check_within(limit, inputs, outputs);                                                   \
        start.check = &check;                                                                                         \
        name##_column(start, x, 1, params);                                                                           \
        return check.exceeded;                                                                                        \
    }                                                                                                                 \
    HWK_LOOP void name##_checked_box(const hw_tile *tile, const params_type *params)                                  \
    {                                                                                                                 \
        hwk_read_ahead(params, sizeof *params);                                                                       \
        hwk_arrays arrays;                                                                                            \
        hwk_limit limit;                                                                                              \
        hwk_copy_arrays(&arrays, tile, name##_types, inputs, outputs, 0);                                             \
        hwk_copy_limit(&limit, tile->guard->limit, inputs);                                                           \
        const hw_point_##type first = hwk_first_##type(tile, &arrays);                                                \
        const hw_box box = tile->box;                                                                                 \
        uint32_t exceeded = 0;                                                                                        \
        for (hw_index z = 0; z < box.hi[2] - box.lo[2]; z++)                                                          \
            for (hw_index y = 0; y < box.hi[1] - box.lo[1]; y++)                                                      \
                HWK_INDEPENDENT for (hw_index x = 0; x < box.hi[0] - box.lo[0]; x++) exceeded |=                      \
                    name##_checked_point(hwk_row_##type(first, y, z), x, &limit, params);                             \
        tile->guard->exceeded |= exceeded;                                                                            \
    }

/* check_point computes no result, so that only what decides the accesses is left of it. */
#define HWK_INSPECTION(name, point, type, inputs, outputs, params_type)                       \
    HWK_FACT_TABLE(name)                                                                      \
    HWK_SHIFT_TABLE(name)                                                                     \
    HWK_OPTIMISED __attribute__((used)) static void name##_proof(const hw_tile *tile)         \
    {                                                                                         \
        hwk_check check = hwk_check_within(NULL, inputs, outputs);                            \
        hwk_arrays arrays;                                                                    \
        hw_index zero = 0;                                                                    \
        HWK_MAY_IF_USED(name, 0, zero);                                                       \
        hwk_copy_arrays(&arrays, tile, name##_types, inputs, outputs, zero);                  \
        hw_point_##type p = hwk_first_##type(tile, &arrays);                                  \
        p.check = &check;                                                                     \
        name##_column(p, 0, 1, (const params_type *)tile->params);                            \
        HWK_EACH_TESTED(HWK_MAY_IF_TRUE, name, hwk_reached, &check.seen)                      \
        HWK_EACH_SHIFT(HWK_MAY_IF_SHIFTED, name, inputs, check.seen)                          \
    }                                                                                         \
    HWK_OPTIMISED static hwk_reach name##_check_point(const hw_tile *tile)                    \
    {                                                                                         \
        hwk_##type results[HW_MAX_FIELDS];                                                    \
        hwk_arrays hwk_own_arrays;                                                            \
        hwk_limit hwk_own_limit;                                                              \
        hwk_copy_limit(&hwk_own_limit, tile->guard->limit, inputs);                           \
        hwk_check check = hwk_check_within(&hwk_own_limit, inputs, outputs);                  \
        const hw_tile *anywhere = tile;                                                       \
        HWK_MAY_IF_USED(name, 1, anywhere);                                                   \
        hwk_copy_arrays(&hwk_own_arrays, anywhere, name##_types, inputs, outputs, 0);         \
        hw_point_##type p = hwk_first_##type(anywhere, &hwk_own_arrays);                      \
        p.step = tile->step;                                                                  \
        p.check = &check;                                                                     \
        point(hwk_cell_##type(p, 0, 0, results, outputs), (const params_type *)tile->params); \
        return check.seen;                                                                    \
    }                                                                                         \
    static const hwk_inspection name##_inspection = {                                         \
        name##_may, name##_may_shift, name##_check_point, {name##_portable, name##_avx2, name##_avx512}};

#define HWK_TILE(name, isa, target, vector_bytes, params_type)                                                  \
    target HWK_VECTORISED static void name##_##isa##_box(const hw_tile *tile, HWK_PARAMS(params_type))          \
    {                                                                                                           \
        name##_box(tile, vector_bytes, params);                                                                 \
    }                                                                                                           \
    target HWK_VECTORISED static void name##_##isa##_checked(const hw_tile *tile, HWK_PARAMS(params_type))      \
    {                                                                                                           \
        name##_checked_box(tile, params);                                                                       \
    }                                                                                                           \
    static void name##_##isa(const hw_tile *tile)                                                               \
    {                                                                                                           \
        (tile->guard ? name##_##isa##_checked : name##_##isa##_box)(tile, HWK_PASS(params_type, tile->params)); \
    }

#define HWK_LIST(...) __VA_ARGS__
#define HWK_COUNT(list) ((int)(sizeof(list) / sizeof *(list)) - 1)

// clang-format off
#define HWK_STENCIL(name, point, type, inputs, outputs, input_types, output_types, params_type) \
    HWK_REQUIRE_EXACT_ARITHMETIC \
    HWK_STATIC_ASSERT((int)(inputs) <= (int)HW_MAX_FIELDS && (int)(outputs) <= (int)HW_MAX_FIELDS, \
                      "A kernel has at most 32 inputs and 32 outputs."); \
    static const hwk_types name##_types[2] = {{HWK_LIST input_types}, {HWK_LIST output_types}}; \
    HWK_QUIET \
    HWK_LOOPS(name, point, type, inputs, outputs, params_type) \
    HWK_TILE(name, portable, , 16, params_type) \
    HWK_TILE(name, avx2, HW_TARGET_AVX2, 32, params_type) \
    HWK_TILE(name, avx512, HW_TARGET_AVX512, 64, params_type) \
    HWK_INSPECTION(name, point, type, inputs, outputs, params_type) \
    HWK_END_QUIET \
    static const hw_kernel name = {sizeof(hw_kernel), hwk_type_##type, inputs, outputs, name##_portable, name##_avx2, \
                                   name##_avx512, &name##_inspection, sizeof(params_type), {HWK_LIST input_types}, \
                                   {HWK_LIST output_types}, 0}
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#endif
