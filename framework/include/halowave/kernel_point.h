/* What a stencil's point is, for each type. Of the names here only those that start with hw_point_ are public. */
#ifndef HALOWAVE_KERNEL_POINT_H
#define HALOWAVE_KERNEL_POINT_H

#include <halowave/kernel.h>
#include <halowave/kernel_checks.h>
#include <halowave/kernel_compile.h>

/* The hw_type of each input or output, or 0 for the point's own. */
typedef int64_t hwk_types[HW_MAX_FIELDS];

/* A kernel's fields. This is a constant, so loops over them unroll before the compiler looks at anything else. */
typedef struct hwk_fields {
    int input_count, output_count;
    hw_index own_bytes; /* of the point's own type */
    hwk_types types[2]; /* of the inputs, then the outputs */
} hwk_fields;

HW_INLINE hw_index hwk_input_bytes(const hwk_fields *fields, int input)
{
    return fields->types[0][input] ? hw_type_size((hw_type)fields->types[0][input]) : fields->own_bytes;
}

HW_INLINE hw_index hwk_output_bytes(const hwk_fields *fields, int output)
{
    return fields->types[1][output] ? hw_type_size((hw_type)fields->types[1][output]) : fields->own_bytes;
}

/* A local copy of as many of a tile's arrays as the kernel has. No store can alias it, so it ends up in registers. */
typedef struct hwk_arrays {
    const void *in[HW_MAX_FIELDS], *old[HW_MAX_FIELDS];
    void *out[HW_MAX_FIELDS];
    const hwk_types *types;
} hwk_arrays;

HW_INLINE void hwk_copy_arrays(hwk_arrays *to, const hw_tile *tile, const hwk_fields *fields, hw_index zero)
{
    to->types = fields->types;
    HWK_UNROLL for (int i = 0; i < fields->input_count; i++) to->in[i] = tile->in[i];
    HWK_UNROLL for (int i = 0; i < fields->output_count; i++)
    {
        to->out[i] = tile->out[i];
        to->old[i] = (const char *)tile->out[i] + (tile->old[i] + zero);
    }
}

/* Narrow inputs may be widened to the point's type, a piece of a row at a time, with the cells around that piece. */
enum { HWK_MOST_WIDENED = 2, HWK_WIDENED_CELLS = 256, HWK_WIDENED_MARGIN = 16 };
enum { HWK_WIDENED_ROW = HWK_WIDENED_CELLS + HWK_WIDENED_MARGIN };
enum { HWK_WIDENED_SIZE = HWK_WIDENED_MARGIN + HWK_MOST_WIDENED * 9 * HWK_WIDENED_ROW };

/* Where a row's piece starts among the copies. `widened` has a bit for each input that has them. */
HW_INLINE hw_index hwk_widened_row(uint32_t widened, int field, hw_index dy, hw_index dz)
{
    const hw_index earlier = __builtin_popcount(widened & ((UINT32_C(1) << field) - 1));
    return HWK_WIDENED_MARGIN + (9 * earlier + 3 * (dz + 1) + dy + 1) * HWK_WIDENED_ROW;
}

/* Keeps a row's address in one piece. gcc would otherwise spend a register on each neighbour instead of each row. */
#ifdef __clang__
#define HWK_ROW(address) (address)
#else
#define HWK_ROW(address) ((__typeof__(address))__builtin_assume_aligned(address, sizeof *(address)))
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types

/* How a point reaches cell `x` of the row at `row`, where all fields have its type. */
#define HWK_UNIFORM_CELLS(type)                                                                              \
    HW_INLINE hwk_##type hwk_load_##type(const void *cells, int64_t stored, hw_index row, hw_index x)        \
    {                                                                                                        \
        (void)stored;                                                                                        \
        return HWK_ROW((const hwk_##type *)cells + row)[x];                                                  \
    }                                                                                                        \
    HW_INLINE void hwk_store_##type(void *cells, int64_t stored, hw_index row, hw_index x, hwk_##type value) \
    {                                                                                                        \
        (void)stored;                                                                                        \
        ((hwk_##type *)cells + row)[x] = value;                                                              \
    }

/* The types that a wider one may stand for, with their ranges. */
#define HWK_EACH_NARROW_INTEGER(f, type)                                                        \
    f(type, HW_U8, uint8_t, 0, UINT8_MAX) f(type, HW_I8, int8_t, INT8_MIN, INT8_MAX)            \
        f(type, HW_U16, uint16_t, 0, UINT16_MAX) f(type, HW_I16, int16_t, INT16_MIN, INT16_MAX) \
            f(type, HW_U32, uint32_t, 0, UINT32_MAX) f(type, HW_I32, int32_t, INT32_MIN, INT32_MAX)

#define HWK_LOAD_CASE(type, code, cell, ...) \
    case code: return (hwk_##type)HWK_ROW((const cell *)cells + row)[x];

/* C leaves the conversion of a real number outside an integer's range to the processor, so it is clamped. */
#define HWK_STORE_CASE(type, code, cell, least, most)                                \
    case code:                                                                       \
        if (real) value = value > (hwk_##type)(least) ? value : (hwk_##type)(least); \
        if (real) value = value < (hwk_##type)(most) ? value : (hwk_##type)(most);   \
        ((cell *)cells + row)[x] = (cell)value;                                      \
        break;

/* The same where they differ. `stored` is a constant wherever the field's number is, and then one case is left. */
#define HWK_MIXED_CELLS(type)                                                                                \
    HW_INLINE hwk_##type hwk_load_##type(const void *cells, int64_t stored, hw_index row, hw_index x)        \
    {                                                                                                        \
        switch (stored) {                                                                                    \
            HWK_EACH_NARROW_INTEGER(HWK_LOAD_CASE, type)                                                     \
            HWK_LOAD_CASE(type, HW_F32, float, )                                                             \
        default: return HWK_ROW((const hwk_##type *)cells + row)[x];                                         \
        }                                                                                                    \
    }                                                                                                        \
    HW_INLINE void hwk_store_##type(void *cells, int64_t stored, hw_index row, hw_index x, hwk_##type value) \
    {                                                                                                        \
        const int real = (int)hwk_type_##type == (int)HW_F64 || (int)hwk_type_##type == (int)HW_F32;         \
        switch (stored) {                                                                                    \
            HWK_EACH_NARROW_INTEGER(HWK_STORE_CASE, type)                                                    \
        case HW_F32: ((float *)cells + row)[x] = (float)value; break;                                        \
        default: ((hwk_##type *)cells + row)[x] = value;                                                     \
        }                                                                                                    \
    }

#ifdef __cplusplus
#define HWK_READ_OVERLOAD(type)                                                                               \
    HW_INLINE hwk_##type hwk_read(const hw_point_##type *p, int field, hw_index dx, hw_index dy, hw_index dz) \
    {                                                                                                         \
        return hwk_read_##type(p, field, dx, dy, dz);                                                         \
    }
#else
#define HWK_READ_OVERLOAD(type)
#endif

/* Points are passed by value, so that after inlining their members are locals that no store can alias.
 * Within a group of rows `y` is a constant, so two rows that read one cell do so by the same expression. */
#define HWK_POINT(type, cell, code, CELLS)                                                                             \
    typedef cell hwk_##type;                                                                                           \
    enum { hwk_type_##type = code };                                                                                   \
    typedef struct hw_point_##type {                                                                                   \
        const hwk_arrays *arrays;                                                                                      \
        hwk_##type *out;                                                                                               \
        hw_index offset, x, y, sy, sz, index[3], step;                                                                 \
        hwk_check *check;                                                                                              \
        const hwk_##type *copies;                                                                                      \
        uint32_t widened; /* a bit for each input that is read from `copies` */                                        \
    } hw_point_##type;                                                                                                 \
    CELLS(type)                                                                                                        \
    HW_INLINE hw_point_##type hwk_first_##type(const hw_tile *t, const hwk_arrays *arrays)                             \
    {                                                                                                                  \
        const hw_point_##type p = {                                                                                    \
            arrays,  NULL, 0,    0, 0, t->stride[1], t->stride[2], {t->box.lo[0], t->box.lo[1], t->box.lo[2]},         \
            t->step, NULL, NULL, 0};                                                                                   \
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
            hwk_load_##type(p.arrays->old[i], p.arrays->types[1][i], p.offset + y * p.sy, x);                          \
        return p;                                                                                                      \
    }                                                                                                                  \
    HW_INLINE hwk_##type hwk_read_##type(const hw_point_##type *p, int field, hw_index dx, hw_index dy, hw_index dz)   \
    {                                                                                                                  \
        if (p->check && !hwk_check_input(p->check, field, &dx, &dy, &dz)) return 0;                                    \
        if (p->widened >> (field & (HW_MAX_FIELDS - 1)) & 1)                                                           \
            return p->copies[hwk_widened_row(p->widened, field, dy, dz) + p->x + dx];                                  \
        return hwk_load_##type(p->arrays->in[field], p->arrays->types[0][field],                                       \
                               p->offset + (p->y + dy) * p->sy + dz * p->sz, p->x + dx);                               \
    }                                                                                                                  \
    HW_INLINE void hwk_widen_##type(const hw_point_##type *p, int inputs, const uint32_t shifted[3],                   \
                                    hwk_##type *copies, hw_index offset, hw_index count)                               \
    {                                                                                                                  \
        HWK_UNROLL for (int i = 0; i < inputs; i++)                                                                    \
        {                                                                                                              \
            if (!(p->widened >> i & 1)) continue;                                                                      \
            const hw_index rx = shifted[0] >> i & 1, ry = shifted[1] >> i & 1, rz = shifted[2] >> i & 1;               \
            for (hw_index dz = -rz; dz <= rz; dz++)                                                                    \
                for (hw_index dy = -ry; dy <= ry; dy++) {                                                              \
                    hwk_##type *to = copies + hwk_widened_row(p->widened, i, dy, dz);                                  \
                    const hw_index row = offset + dy * p->sy + dz * p->sz;                                             \
                    HWK_SIMD for (hw_index x = -rx; x < count + rx; x++)                                               \
                    {                                                                                                  \
                        to[x] = hwk_load_##type(p->arrays->in[i], p->arrays->types[0][i], row, x);                     \
                    }                                                                                                  \
                }                                                                                                      \
        }                                                                                                              \
    }                                                                                                                  \
    HWK_READ_OVERLOAD(type)

// clang-format off
#define HWK_EACH_POINT(f) \
    f(f64, double, HW_F64, HWK_UNIFORM_CELLS) f(f32, float, HW_F32, HWK_UNIFORM_CELLS) \
    f(i64, int64_t, HW_I64, HWK_UNIFORM_CELLS) \
    f(i32, int32_t, HW_I32, HWK_UNIFORM_CELLS) f(u32, uint32_t, HW_U32, HWK_UNIFORM_CELLS) \
    f(i16, int16_t, HW_I16, HWK_UNIFORM_CELLS) f(u16, uint16_t, HW_U16, HWK_UNIFORM_CELLS) \
    f(i8, int8_t, HW_I8, HWK_UNIFORM_CELLS) f(u8, uint8_t, HW_U8, HWK_UNIFORM_CELLS) \
    f(mixed_f64, double, HW_F64, HWK_MIXED_CELLS) f(mixed_f32, float, HW_F32, HWK_MIXED_CELLS) \
    f(mixed_i64, int64_t, HW_I64, HWK_MIXED_CELLS) f(mixed_i32, int32_t, HW_I32, HWK_MIXED_CELLS)
// clang-format on

HWK_EACH_POINT(HWK_POINT)

#ifdef __cplusplus
#define HWK_READ(p) hwk_read
#else
#define HWK_READ_CASE(type, ...) , hw_point_##type : hwk_read_##type
#define HWK_READ(p) _Generic((p)HWK_EACH_POINT(HWK_READ_CASE))
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif
