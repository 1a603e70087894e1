/* What HW_STENCIL expands to. Included by kernel.h; of the names here only hw_point_f64 and hw_point_f32 are public. */
#ifndef HALOWAVE_KERNEL_LOOPS_H
#define HALOWAVE_KERNEL_LOOPS_H

#include <halowave/kernel.h>
#include <halowave/kernel_checks.h>
#include <halowave/kernel_compile.h>

#define HWK_TYPE_f64 HW_F64
#define HWK_TYPE_f32 HW_F32
typedef double hwk_f64;
typedef float hwk_f32;

enum { HWK_MOST_ROWS = 4 };

/* Keeps a row's address in one piece. gcc would otherwise spend a register on each neighbour instead of each row. */
#ifdef __clang__
#define HWK_ROW(address) (address)
#else
#define HWK_ROW(address) ((__typeof__(address))__builtin_assume_aligned(address, sizeof(float)))
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes
#define HWK_EIGHT(a)                                   \
    {                                                  \
        a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7] \
    }

/* Points are passed by value, so that after inlining their members are locals that no store can alias.
 * Within a group of rows `y` is a constant, so two rows that read one cell do so by the same expression. */
#define HWK_POINT(type)                                                                                                \
    typedef struct hw_point_##type {                                                                                   \
        const hwk_##type *in[8];                                                                                       \
        hwk_##type *targets[8], *out;                                                                                  \
        hw_index old[8], offset, x, y, sy, sz, index[3], step;                                                         \
        hwk_check *check;                                                                                              \
    } hw_point_##type;                                                                                                 \
    HW_INLINE hw_point_##type hwk_first_##type(const hw_tile *t, hw_index zero)                                        \
    {                                                                                                                  \
        const hw_point_##type p = {HWK_EIGHT((const hwk_##type *)t->in),                                               \
                                   HWK_EIGHT((hwk_##type *)t->out),                                                    \
                                   NULL,                                                                               \
                                   HWK_EIGHT(zero + t->old),                                                           \
                                   0,                                                                                  \
                                   0,                                                                                  \
                                   0,                                                                                  \
                                   t->stride[1],                                                                       \
                                   t->stride[2],                                                                       \
                                   {t->box.lo[0], t->box.lo[1], t->box.lo[2]},                                         \
                                   t->step,                                                                            \
                                   NULL};                                                                              \
        return p;                                                                                                      \
    }                                                                                                                  \
    HW_INLINE hw_point_##type hwk_row_##type(hw_point_##type p, hw_index y, hw_index z)                                \
    {                                                                                                                  \
        p.offset = y * p.sy + z * p.sz;                                                                                \
        p.index[1] += y;                                                                                               \
        p.index[2] += z;                                                                                               \
        return p;                                                                                                      \
    }                                                                                                                  \
    HW_INLINE hw_point_##type hwk_cell_##type(hw_point_##type p, hw_index x, hw_index y, hwk_##type *out, int outputs) \
    {                                                                                                                  \
        p.index[0] += p.x = x;                                                                                         \
        p.index[1] += p.y = y;                                                                                         \
        p.out = out;                                                                                                   \
        HWK_UNROLL for (int i = 0; i < outputs; i++) out[i] =                                                          \
            ((const hwk_##type *)((const char *)p.targets[i] + p.old[i]) + p.offset + y * p.sy)[x];                    \
        return p;                                                                                                      \
    }                                                                                                                  \
    HW_INLINE hwk_##type hwk_read_##type(const hw_point_##type *p, int field, hw_index dx, hw_index dy, hw_index dz)   \
    {                                                                                                                  \
        if (p->check) hwk_check_input(p->check, &field, &dx, &dy, &dz);                                                \
        return HWK_ROW(p->in[field] + p->offset + (p->y + dy) * p->sy + dz * p->sz)[p->x + dx];                        \
    }

HWK_POINT(f64)
HWK_POINT(f32)

#ifdef __cplusplus
#define HWK_READ(p) hwk_read
HW_INLINE double hwk_read(const hw_point_f64 *p, int field, hw_index dx, hw_index dy, hw_index dz)
{
    return hwk_read_f64(p, field, dx, dy, dz);
}
HW_INLINE float hwk_read(const hw_point_f32 *p, int field, hw_index dx, hw_index dy, hw_index dz)
{
    return hwk_read_f32(p, field, dx, dy, dz);
}
#else
#define HWK_READ(p) _Generic((p), hw_point_f64 : hwk_read_f64, hw_point_f32 : hwk_read_f32)
#endif

/* A row in three parts: aligned whole vectors, and at each end one vector that overlaps them. So there is no scalar
 * remainder, unless the row is shorter than a vector. */
typedef struct hwk_row {
    hw_index from[3], count[3];
} hwk_row;

HW_INLINE hwk_row hwk_split_row(const hw_tile *tile, hw_index cell_bytes, hw_index lanes)
{
    const hw_index width = tile->box.hi[0] - tile->box.lo[0];
    const hw_index head = -(hw_index)((uintptr_t)tile->out[0] / (uintptr_t)cell_bytes) & (lanes - 1);
    const hw_index body = (width - head) & -lanes;
    const hwk_row whole = {{0, 0, 0}, {width, 0, 0}};
    const hwk_row parts = {{0, head, width - lanes}, {head ? lanes : 0, body, head + body < width ? lanes : 0}};
    return width < lanes ? whole : parts;
}

/* Several rows are computed before any is stored, so that the compiler loads the cells they share only once. The loads
 * of the outputs' old values vanish where the point overwrites them. */
#define HWK_LOOPS(name, point, type, inputs, outputs, params_type)                                                     \
    HWK_LOOP void name##_column(hw_point_##type top, hw_index x, int rows, const params_type *params)                  \
    {                                                                                                                  \
        hwk_##type results[HWK_MOST_ROWS][8];                                                                          \
        HWK_UNROLL for (int y = 0; y < rows; y++) point(hwk_cell_##type(top, x, y, results[y], outputs), params);      \
        HWK_UNROLL for (int y = 0; y < rows; y++)                                                                      \
        {                                                                                                              \
            HWK_UNROLL for (int i = 0; i < (outputs); i++)(top.targets[i] + top.offset + y * top.sy)[x] =              \
                results[y][i];                                                                                         \
        }                                                                                                              \
    }                                                                                                                  \
    HWK_LOOP void name##_rows(hw_point_##type top, const hwk_row *row, hw_index mask, int rows,                        \
                              const params_type *params)                                                               \
    {                                                                                                                  \
        for (int part = 0; part < 3; part++) {                                                                         \
            const hw_index from = row->from[part], count = row->count[part] & mask;                                    \
            hw_point_##type start = top;                                                                               \
            start.offset += from;                                                                                      \
            start.index[0] += from;                                                                                    \
            HWK_SIMD for (hw_index x = 0; x < count; x++) name##_column(start, x, rows, params);                       \
        }                                                                                                              \
    }                                                                                                                  \
    HWK_LOOP void name##_box(const hw_tile *tile, hw_index vector_bytes, const params_type *params)                    \
    {                                                                                                                  \
        hwk_read_ahead(params, sizeof *params);                                                                        \
        const hw_point_##type first = hwk_first_##type(tile, 0);                                                       \
        const hw_index lanes = vector_bytes / (hw_index)sizeof(hwk_##type);                                            \
        const hwk_row row = hwk_split_row(tile, sizeof(hwk_##type), lanes);                                            \
        const hw_index height = tile->box.hi[1] - tile->box.lo[1], planes = tile->box.hi[2] - tile->box.lo[2];         \
        const int rows = (inputs) + (outputs) <= 2 ? HWK_MOST_ROWS : 2;                                                \
        const hw_index grouped = tile->box.hi[0] - tile->box.lo[0] < lanes ? 0 : height - height % rows;               \
        for (hw_index z = 0; z < planes; z++) {                                                                        \
            for (hw_index y = 0; y < grouped; y += rows)                                                               \
                name##_rows(hwk_row_##type(first, y, z), &row, -lanes, rows, params);                                  \
            for (hw_index y = grouped; y < height; y++) name##_rows(hwk_row_##type(first, y, z), &row, -1, 1, params); \
        }                                                                                                              \
    }                                                                                                                  \
    HWK_LOOP uint32_t name##_checked_point(hw_point_##type start, hw_index x, hwk_reach limit,                         \
                                           const params_type *params)                                                  \
    {                                                                                                                  \
        hwk_check check = hwk_check_within(limit, inputs, outputs);                                                    \
        start.check = &check;                                                                                          \
        name##_column(start, x, 1, params);                                                                            \
        return check.exceeded;                                                                                         \
    }                                                                                                                  \
    HWK_LOOP void name##_checked_box(const hw_tile *tile, const params_type *params)                                   \
    {                                                                                                                  \
        hwk_read_ahead(params, sizeof *params);                                                                        \
        const hw_point_##type first = hwk_first_##type(tile, 0);                                                       \
        const hwk_reach limit = tile->guard->limit;                                                                    \
        const hw_box box = tile->box;                                                                                  \
        uint32_t exceeded = 0;                                                                                         \
        for (hw_index z = 0; z < box.hi[2] - box.lo[2]; z++)                                                           \
            for (hw_index y = 0; y < box.hi[1] - box.lo[1]; y++)                                                       \
                HWK_INDEPENDENT for (hw_index x = 0; x < box.hi[0] - box.lo[0]; x++) exceeded |=                       \
                    name##_checked_point(hwk_row_##type(first, y, z), x, limit, params);                               \
        tile->guard->exceeded |= exceeded;                                                                             \
    }

/* The trial computes no result, so that only what decides the accesses is left of it. */
#define HWK_INSPECTION(name, point, type, inputs, outputs, params_type)                       \
    HWK_FACT_TABLE(name)                                                                      \
    HWK_OPTIMISED __attribute__((used)) static void name##_survey(const hw_tile *tile)        \
    {                                                                                         \
        hwk_check check = hwk_check_within(hwk_any_reach(), inputs, outputs);                 \
        hw_index zero = 0;                                                                    \
        HWK_MAY_IF_USED(name, 0, zero);                                                       \
        hw_point_##type p = hwk_first_##type(tile, zero);                                     \
        p.check = &check;                                                                     \
        name##_column(p, 0, 1, (const params_type *)tile->params);                            \
        HWK_EACH_TESTED(HWK_MAY_IF_TRUE, name, hwk_reached, &check.seen)                      \
    }                                                                                         \
    HWK_OPTIMISED static hwk_reach name##_trial(const hw_tile *tile)                          \
    {                                                                                         \
        hwk_##type results[8];                                                                \
        hwk_check check = hwk_check_within(tile->guard->limit, inputs, outputs);              \
        const hw_tile *anywhere = tile;                                                       \
        HWK_MAY_IF_USED(name, 1, anywhere);                                                   \
        hw_point_##type p = hwk_first_##type(anywhere, 0);                                    \
        p.step = tile->step;                                                                  \
        p.check = &check;                                                                     \
        point(hwk_cell_##type(p, 0, 0, results, outputs), (const params_type *)tile->params); \
        return check.seen;                                                                    \
    }                                                                                         \
    static const hwk_inspection name##_inspection = {name##_may, name##_trial};

#define HWK_TILE(name, isa, target, vector_bytes, params_type)                                                  \
    target HWK_OPTIMISED static void name##_##isa##_box(const hw_tile *tile, HWK_PARAMS(params_type))           \
    {                                                                                                           \
        name##_box(tile, vector_bytes, params);                                                                 \
    }                                                                                                           \
    target HWK_OPTIMISED static void name##_##isa##_checked(const hw_tile *tile, HWK_PARAMS(params_type))       \
    {                                                                                                           \
        name##_checked_box(tile, params);                                                                       \
    }                                                                                                           \
    static void name##_##isa(const hw_tile *tile)                                                               \
    {                                                                                                           \
        (tile->guard ? name##_##isa##_checked : name##_##isa##_box)(tile, HWK_PASS(params_type, tile->params)); \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
