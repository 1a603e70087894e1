/* What HW_STENCIL expands to. Included by kernel.h. Nothing here is public. */
#ifndef HALOWAVE_KERNEL_LOOPS_H
#define HALOWAVE_KERNEL_LOOPS_H

#include <halowave/kernel.h>
#include <halowave/kernel_rows.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes

/* Several rows are computed before any is stored, so that the compiler loads the cells they share only once. The loads
 * of the outputs' old values vanish where the point overwrites them. */
#define HWK_LOOPS(name, point, type, inputs, outputs, params_type)                                                   \
    HWK_LOOP HWK_SIMD_BODY void name##_column(hw_point_##type top, hw_index x, int rows, const params_type *params)  \
    {                                                                                                                \
        hwk_##type results[HWK_MOST_ROWS][HW_MAX_FIELDS];                                                            \
        HWK_UNROLL for (int y = 0; y < rows; y++) point(hwk_cell_##type(top, x, y, results[y], outputs), params);    \
        HWK_UNROLL for (int y = 0; y < rows; y++)                                                                    \
        {                                                                                                            \
            HWK_UNROLL for (int i = 0; i < (outputs); i++) hwk_store_##type(                                         \
                top.arrays->out[i], hwk_##name##_fields.types[1][i], top.offset + y * top.sy, x, results[y][i]);     \
        }                                                                                                            \
    }                                                                                                                \
    HWK_LOOP void hwk_##name##_cells(const params_type *params, hw_point_##type top, hw_index from, hw_index count,  \
                                     int rows)                                                                       \
    {                                                                                                                \
        top.offset += from;                                                                                          \
        top.index[0] += from;                                                                                        \
        HWK_ROLLED_SIMD for (hw_index x = 0; x < count; x++) name##_column(top, x, rows, params);                    \
    }                                                                                                                \
    HWK_LOOP void name##_rows(const params_type *params, hw_point_##type top, const hwk_plan *plan, int loop,        \
                              hw_index lanes, int rows)                                                              \
    {                                                                                                                \
        HWK_ROLLED for (int part = 0; part < HWK_PARTS; part++)                                                      \
        {                                                                                                            \
            const hw_index from = plan->row->from[part], count = plan->row->count[part], to = from + count;          \
            if (count == 0) continue;                                                                                \
            hwk_keep(&hwk_##name##_fields, top.arrays, plan, part, top.offset, top.sy, rows, lanes, 0);              \
            if (loop == HWK_PLAIN || loop == HWK_GROUPED)                                                            \
                hwk_##name##_cells(params, top, from, loop == HWK_PLAIN ? count : count & -lanes, rows);             \
            for (hw_index x = from; loop == HWK_PREFETCHING && x < to; x += lanes) {                                 \
                hwk_prefetch(&hwk_##name##_fields, top.arrays, plan->reach, top.offset + top.sy + x, top.sz, lanes); \
                hwk_##name##_cells(params, top, x, lanes, 1);                                                        \
            }                                                                                                        \
            for (hw_index x = from; loop == HWK_WIDENING && x < to; x += HWK_WIDENED_CELLS) {                        \
                const hw_index piece = to - x < HWK_WIDENED_CELLS ? to - x : (hw_index)HWK_WIDENED_CELLS;            \
                hwk_widen_##type(&top, inputs, plan->shifted, (hwk_##type *)plan->copies, top.offset + x, piece);    \
                hwk_##name##_cells(params, top, x, piece & -lanes, 1);                                               \
            }                                                                                                        \
            hwk_keep(&hwk_##name##_fields, top.arrays, plan, part, top.offset, top.sy, rows, lanes, 1);              \
        }                                                                                                            \
    }                                                                                                                \
    HWK_LOOP hwk_reach hwk_##name##_reach(const params_type *params, hw_point_##type p)                              \
    {                                                                                                                \
        hwk_##type results[HW_MAX_FIELDS];                                                                           \
        hwk_check check = hwk_check_within(NULL, inputs, outputs);                                                   \
        p.check = &check;                                                                                            \
        point(hwk_cell_##type(p, 0, 0, results, outputs), params);                                                   \
        return check.seen;                                                                                           \
    }                                                                                                                \
    HWK_LOOP void name##_box(const hw_tile *tile, hw_index vector_bytes, const params_type *params)                  \
    {                                                                                                                \
        enum { HWK_ROWS = (inputs) + (outputs) <= 2 ? HWK_MOST_ROWS : (inputs) + (outputs) <= 16 ? 2 : 1 };          \
        __attribute__((aligned(HWK_LINE))) hwk_##type hwk_kept[HWK_ROWS * HWK_MOST_LANES * (outputs) + 1];           \
        __attribute__((aligned(HWK_LINE))) hwk_##type hwk_copies[HWK_WIDENED_SIZE];                                  \
        hwk_read_ahead(params, sizeof *params);                                                                      \
        hwk_arrays arrays;                                                                                           \
        hwk_copy_arrays(&arrays, tile, &hwk_##name##_fields, 0);                                                     \
        const hw_point_##type first = hwk_first_##type(tile, &arrays);                                               \
        const hwk_reach reach = hwk_##name##_reach(params, first);                                                   \
        hw_point_##type wide = first;                                                                                \
        wide.widened = hwk_choose_widened(&hwk_##name##_fields, vector_bytes);                                       \
        wide.copies = hwk_copies;                                                                                    \
        const int loop = hwk_choose_loop(&hwk_##name##_fields, wide.widened, &reach, HWK_ROWS);                      \
        const hw_index lanes = hwk_lanes(&hwk_##name##_fields, wide.widened, vector_bytes);                          \
        const hw_index plain_lanes = hwk_lanes(&hwk_##name##_fields, 0, vector_bytes);                               \
        const hw_box box = tile->box;                                                                                \
        uint32_t shifted[3] = {0, 0, 0};                                                                             \
        const int fits = box.hi[0] - box.lo[0] >= lanes &&                                                           \
                         (!wide.widened || hwk_can_widen(&hwk_##name##_fields, wide.widened, name##_may,             \
                                                         name##_may_shift, &reach, shifted));                        \
        const hwk_row row = hwk_split_row(tile, &hwk_##name##_fields, vector_bytes, fits ? lanes : plain_lanes);     \
        const hwk_plan plan = {&row, &reach, shifted, hwk_kept, hwk_copies};                                         \
        const hw_index height = box.hi[1] - box.lo[1], fitting = fits ? height : 0;                                  \
        for (hw_index z = 0; z < box.hi[2] - box.lo[2]; z++) {                                                       \
            hw_index y = 0;                                                                                          \
            for (; loop == HWK_GROUPED && y + HWK_ROWS <= fitting; y += HWK_ROWS)                                    \
                name##_rows(params, hwk_row_##type(first, y, z), &plan, HWK_GROUPED, lanes, HWK_ROWS);               \
            for (; loop == HWK_PREFETCHING && y < fitting; y++)                                                      \
                name##_rows(params, hwk_row_##type(first, y, z), &plan, HWK_PREFETCHING, lanes, 1);                  \
            for (; loop == HWK_WIDENING && y < fitting; y++)                                                         \
                name##_rows(params, hwk_row_##type(wide, y, z), &plan, HWK_WIDENING, lanes, 1);                      \
            for (; y < height; y++)                                                                                  \
                name##_rows(params, hwk_row_##type(first, y, z), &plan, HWK_PLAIN, plain_lanes, 1);                  \
        }                                                                                                            \
    }                                                                                                                \
    HWK_LOOP uint32_t name##_checked_point(hw_point_##type start, hw_index x, const hwk_limit *limit,                \
                                           const params_type *params)                                                \
    {                                                                                                                \
        hwk_check check = hwk_check_within(limit, inputs, outputs);                                                  \
        start.check = &check;                                                                                        \
        name##_column(start, x, 1, params);                                                                          \
        return check.exceeded;                                                                                       \
    }                                                                                                                \
    HWK_LOOP void name##_checked_box(const hw_tile *tile, const params_type *params)                                 \
    {                                                                                                                \
        hwk_read_ahead(params, sizeof *params);                                                                      \
        hwk_arrays arrays;                                                                                           \
        hwk_limit limit;                                                                                             \
        hwk_copy_arrays(&arrays, tile, &hwk_##name##_fields, 0);                                                     \
        hwk_copy_limit(&limit, tile->guard->limit, inputs);                                                          \
        const hw_point_##type first = hwk_first_##type(tile, &arrays);                                               \
        const hw_box box = tile->box;                                                                                \
        uint32_t exceeded = 0;                                                                                       \
        for (hw_index z = 0; z < box.hi[2] - box.lo[2]; z++)                                                         \
            for (hw_index y = 0; y < box.hi[1] - box.lo[1]; y++)                                                     \
                HWK_INDEPENDENT for (hw_index x = 0; x < box.hi[0] - box.lo[0]; x++) exceeded |=                     \
                    name##_checked_point(hwk_row_##type(first, y, z), x, &limit, params);                            \
        tile->guard->exceeded |= exceeded;                                                                           \
    }

/* check_point computes no result, so that only what decides the accesses is left of it. */
#define HWK_INSPECTION(name, point, type, inputs, outputs, params_type)                       \
    HWK_OPTIMISED __attribute__((used)) static void name##_proof(const hw_tile *tile)         \
    {                                                                                         \
        hwk_check check = hwk_check_within(NULL, inputs, outputs);                            \
        hwk_arrays arrays;                                                                    \
        hw_index zero = 0;                                                                    \
        HWK_MAY_IF_USED(name, 0, zero);                                                       \
        hwk_copy_arrays(&arrays, tile, &hwk_##name##_fields, zero);                           \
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
        hwk_copy_arrays(&hwk_own_arrays, anywhere, &hwk_##name##_fields, 0);                  \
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
    static const hwk_fields hwk_##name##_fields = {inputs, outputs, sizeof(hwk_##type), \
                                             {{HWK_LIST input_types}, {HWK_LIST output_types}}}; \
    HWK_FACT_TABLE(name) \
    HWK_SHIFT_TABLE(name) \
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
