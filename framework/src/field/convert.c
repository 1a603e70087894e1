#include "field/convert.h"

#include <math.h>

const hwi_type_info *hwi_type_describe(hw_type type)
{
    static const hwi_type_info types[] = {
        [HW_F64] = {"HW_F64", false, 0, 0},
        [HW_F32] = {"HW_F32", false, 0, 0},
        [HW_I32] = {"HW_I32", true, INT32_MIN, INT32_MAX},
        [HW_I64] = {"HW_I64", true, -0x1p63, 0x1p63 - 1024},
        [HW_U8] = {"HW_U8", true, 0, UINT8_MAX},
        [HW_I8] = {"HW_I8", true, INT8_MIN, INT8_MAX},
        [HW_U16] = {"HW_U16", true, 0, UINT16_MAX},
        [HW_I16] = {"HW_I16", true, INT16_MIN, INT16_MAX},
        [HW_U32] = {"HW_U32", true, 0, UINT32_MAX},
    };
    return &types[type];
}

int64_t hwi_nearest_integer(const hwi_type_info *type, double value)
{
    if (isnan(value)) return 0;
    if (value > type->greatest) return type->greatest > UINT32_MAX ? INT64_MAX : (int64_t)type->greatest;
    const double held = value < type->least ? type->least : value;
    const int64_t whole = (int64_t)held;
    return (double)whole == held ? whole : (int64_t)nearbyint(held);
}

/* The cases of a switch, each with `LOOP` for its C type. */
#define INTEGER_CASES(LOOP)             \
    case HW_I32: LOOP(int32_t); break;  \
    case HW_I64: LOOP(int64_t); break;  \
    case HW_U8: LOOP(uint8_t); break;   \
    case HW_I8: LOOP(int8_t); break;    \
    case HW_U16: LOOP(uint16_t); break; \
    case HW_I16: LOOP(int16_t); break;  \
    case HW_U32:                        \
        LOOP(uint32_t);                 \
        break

#define LOAD(cell) \
    for (hw_index i = 0; i < count; i++) values[i] = (__typeof__(*values))((const cell *)cells)[i * stride]
#define STORE(cell) \
    for (hw_index i = 0; i < count; i++) ((cell *)cells)[i * stride] = (cell)values[i]
#define STORE_NEAREST(cell) \
    for (hw_index i = 0; i < count; i++) ((cell *)cells)[i * stride] = (cell)hwi_nearest_integer(info, values[i])

void hwi_load_doubles(hw_type type, const void *cells, hw_index stride, hw_index count, double *values)
{
    switch (type) {
        INTEGER_CASES(LOAD);
    case HW_F64: LOAD(double); break;
    case HW_F32: LOAD(float); break;
    }
}

void hwi_store_doubles(hw_type type, void *cells, hw_index stride, hw_index count, const double *values)
{
    const hwi_type_info *info = hwi_type_describe(type);
    switch (type) {
        INTEGER_CASES(STORE_NEAREST);
    case HW_F64: STORE(double); break;
    case HW_F32: STORE(float); break;
    }
}

void hwi_load_integers(hw_type type, const void *cells, hw_index stride, hw_index count, int64_t *values)
{
    switch (type) {
        INTEGER_CASES(LOAD);
    default: __builtin_unreachable();
    }
}

void hwi_store_integers(hw_type type, void *cells, hw_index stride, hw_index count, const int64_t *values)
{
    switch (type) {
        INTEGER_CASES(STORE);
    default: __builtin_unreachable();
    }
}
