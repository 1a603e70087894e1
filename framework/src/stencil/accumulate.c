#include "stencil/accumulate.h"

#include "core/subnormals.h"
#include "core/sum.h"
#include "field/convert.h"

#include <math.h>

enum { LANES = 16, FEWEST_DIRECT = 128, INTEGER_BLOCK = 1 << 15 };

hwi_extremes hwi_no_extremes(void)
{
    return (hwi_extremes){INFINITY, -INFINITY, 0};
}

void hwi_extremes_merge(hwi_extremes *into, const hwi_extremes *other)
{
    if (other->min < into->min) into->min = other->min;
    if (other->max > into->max) into->max = other->max;
    if (other->unordered != 0) into->unordered = 1;
}

HW_INLINE void bound_block(hwi_extremes *extremes, const double *values, hw_index count)
{
    double min[LANES], max[LANES], nan[LANES] = {0};
    for (int lane = 0; lane < LANES; lane++) min[lane] = extremes->min, max[lane] = extremes->max;
    hw_index i = 0;
    for (; i + LANES <= count; i += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            const double value = values[i + lane];
            min[lane] = value < min[lane] ? value : min[lane];
            max[lane] = value > max[lane] ? value : max[lane];
            nan[lane] += fabs(value); /* only a NaN can make this one */
        }
    }
    for (int lane = 0; lane < LANES; lane++)
        hwi_extremes_merge(extremes, &(hwi_extremes){min[lane], max[lane], isnan(nan[lane])});
    for (; i < count; i++) hwi_extremes_merge(extremes, &(hwi_extremes){values[i], values[i], isnan(values[i])});
}

/* A block of 8- or 16-bit integers adds up within 32 bits. */
#define ADD_INTEGERS(cell)                                                    \
    {                                                                         \
        const cell *values = cells;                                           \
        cell min = values[0], max = values[0];                                \
        int32_t total = 0;                                                    \
        for (hw_index i = 0; i < count; i++) {                                \
            total += values[i];                                               \
            min = values[i] < min ? values[i] : min;                          \
            max = values[i] > max ? values[i] : max;                          \
        }                                                                     \
        hw_sum_add(&partial->sum, &(double){total}, 1);                       \
        hwi_extremes_merge(&partial->extremes, &(hwi_extremes){min, max, 0}); \
    }

/* Of doubles, only the extremes. */
HW_INLINE void take_block(const hwi_accumulator *into, hw_type type, const void *cells, hw_index count)
{
    hwi_partial *partial = into->target;
    if (type == HW_U8) ADD_INTEGERS(uint8_t)
    if (type == HW_I8) ADD_INTEGERS(int8_t)
    if (type == HW_U16) ADD_INTEGERS(uint16_t)
    if (type == HW_I16) ADD_INTEGERS(int16_t)
    if (type == HW_F64) bound_block(&partial->extremes, cells, count);
}

#define TAKE_BLOCK(name, instructions)                                                                 \
    instructions __attribute__((noinline)) static void name(const hwi_accumulator *into, hw_type type, \
                                                            const void *cells, hw_index count)         \
    {                                                                                                  \
        take_block(into, type, cells, count);                                                          \
    }
TAKE_BLOCK(take_portable, )
TAKE_BLOCK(take_avx2, HW_TARGET_AVX2)
TAKE_BLOCK(take_avx512, HW_TARGET_AVX512)

static void take(const hwi_accumulator *into, hw_type type, const void *cells, hw_index count)
{
    (into->isa >= HW_ISA_AVX512 ? take_avx512
     : into->isa >= HW_ISA_AVX2 ? take_avx2
                                : take_portable)(into, type, cells, count);
}

/* A stage may be flushing subnormals. They count here all the same, wherever a block happens to end. */
static void take_doubles(const hwi_accumulator *into, const hwi_rows *rows)
{
    const uint64_t mode = hwi_float_mode(), exact = hwi_float_mode_flushing(mode, false);
    if (mode != exact) hwi_float_mode_set(exact);
    if (into->flags & HW_REDUCE_SUM) hwi_sum_add(&into->target->sum, into->isa, rows);
    for (hw_index row = 0; into->flags & HW_REDUCE_EXTREMES && row < rows->count; row++)
        take(into, HW_F64, rows->values + row * rows->pitch, rows->length);
    if (mode != exact) hwi_float_mode_set(mode);
}

void hwi_accumulator_flush(hwi_accumulator *into)
{
    if (into->waiting > 0) take_doubles(into, &(hwi_rows){into->buffer, into->waiting, 1, 0});
    into->waiting = 0;
}

static void accumulate_row(hwi_accumulator *into, hw_type type, const char *cells, hw_index count)
{
    const hw_index cell_bytes = hw_type_size(type);
    for (hw_index done = 0, part; done < count; done += part) {
        const char *start = cells + done * cell_bytes;
        part = count - done;
        if (cell_bytes <= 2) {
            part = hwi_min(part, INTEGER_BLOCK);
            take(into, type, start, part);
        } else {
            double *values = hwi_accumulator_extend(into, &part);
            hwi_load_doubles(type, start, 1, part, values);
        }
    }
}

void hwi_accumulate_rows(hwi_accumulator *into, hw_type type, const void *cells, hw_index length, hw_index count,
                         hw_index pitch)
{
    const bool long_enough =
        into->flags & HW_REDUCE_EXTREMES ? length >= FEWEST_DIRECT : length >= LANES && length * count >= FEWEST_DIRECT;
    if (type == HW_F64 && long_enough) {
        take_doubles(into, &(hwi_rows){cells, length, count, pitch});
        return;
    }
    for (hw_index row = 0; row < count; row++)
        accumulate_row(into, type, (const char *)cells + row * pitch * hw_type_size(type), length);
}
