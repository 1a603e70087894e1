/** Wavefront kernels: write one cell, and HW_WAVE stamps out loops along anti-diagonals for each instruction set.
 *
 *      HW_INLINE void common(hw_cell_i32 c, const hw_no_params *k)
 *      {
 *          int32_t west = HW_CELL(c, 0, -1, 0), north = HW_CELL(c, 0, 0, -1), corner = HW_CELL(c, 0, -1, -1);
 *          int32_t skip = west > north ? west : north;
 *          HW_NEW(c, 0) = HW_ROW_DATA(c, 0) == HW_COLUMN_DATA(c, 0) ? corner + 1 : skip;
 *      }
 *      HW_WAVE(common_kernel, common, HW_WAVE_TABLE, i32, 1, hw_no_params);
 *
 *  A cell sets its planes and does nothing else: it may be computed more than once, and on any rank. Reading the
 *  neighbours outside any condition helps the loops to vectorise. Compile as kernel.h says. */
#ifndef HALOWAVE_WAVE_KERNEL_H
#define HALOWAVE_WAVE_KERNEL_H

#include <halowave/kernel.h>

enum { HW_WAVE_MAX_PLANES = 8, HW_WAVE_MAX_DATA = 4 };

typedef enum hw_wave_form {
    /** The first row and column are fixed. A cell reads the new west (-1, 0), north (0, -1) and north-west (-1, -1). */
    HW_WAVE_TABLE = 1,
    /** One row with fixed ends, swept in place. A cell reads the new west, its own old value and the old east. */
    HW_WAVE_LINE = 2,
    /** A table with four fixed edges, swept in place. A cell reads the new west and north, its own old value and the
     *  old east and south. */
    HW_WAVE_IN_PLACE = 3
} hw_wave_form;

/** A plane of the neighbour `dx` columns to the east and `dy` rows to the south. */
#define HW_CELL(c, plane, dx, dy) HWK_LANE(c, hwk_wave_neighbour((c).run, (c).check, plane, dx, dy))

/** A plane of the cell being computed. A table's cell must assign to every plane before it reads that plane or returns.
 *  In the other forms it holds the cell's old value until then. */
#define HW_NEW(c, plane) ((c).out[hwk_wave_written((c).check, plane)])

/** The value for the cell's row or column in the descriptor's array number `array`. */
#define HW_ROW_DATA(c, array) HWK_LANE(c, hwk_wave_data((c).run, (c).check, 1, array))
#define HW_COLUMN_DATA(c, array) HWK_LANE(c, hwk_wave_data((c).run, (c).check, 0, array))

/** Where the cell is, and the number of the sweep. */
#define HW_COLUMN(c) hwk_wave_index((c).run, 0, (c).lane)
#define HW_ROW(c) hwk_wave_index((c).run, 1, (c).lane)
#define HW_SWEEP(c) hwk_wave_index((c).run, 2, (c).lane)

struct hwk_band;
struct hwk_wave_guard;

/** Made by HW_WAVE. Its members are not for direct use. */
typedef struct hw_wave_kernel {
    size_t size;
    int64_t form, cell_bytes, planes, params_bytes;
    const char *const *may; /* by fact */
    /* Record a sweep's invalid access in the guard, without computing cells. Only if not HWK_MAY_VARY. */
    void (*check_sweep)(const void *params, hw_index sweep, struct hwk_wave_guard *guard);
    void (*checked_rows)(const struct hwk_band *band), (*checked_diagonals)(const struct hwk_band *band);
    void (*rows)(const struct hwk_band *band);
    struct {
        int64_t vector_bytes;
        void (*diagonals)(const struct hwk_band *band);
    } variants[3]; /* by hw_isa */
} hw_wave_kernel;

/** Define `static const hw_wave_kernel name` from the function `cell`, which takes an hw_cell_<type> and a pointer to
 *  `params_type`. `type` is f64, f32, i64, i32, i16 or i8; the narrower it is, the more cells a vector holds. */
#define HW_WAVE(name, cell, form, type, planes, params_type)                              \
    HWK_REQUIRE_EXACT_ARITHMETIC                                                          \
    HWK_QUIET                                                                             \
    HWK_WAVE_CELLS(name, cell, form, type, planes, params_type)                           \
    HWK_WAVE_INSPECTION(name, cell, form, type, planes, params_type)                      \
    HWK_WAVE_ROWS(name, rows, 0, form, type, planes, params_type)                         \
    HWK_WAVE_ROWS(name, checked_rows, 1, form, type, planes, params_type)                 \
    HWK_WAVE_CHECKED_DIAGONALS(name, form, type, planes, params_type)                     \
    HWK_WAVE_VARIANT(name, portable, , 16, form, type, planes, params_type)               \
    HWK_WAVE_VARIANT(name, avx2, HW_TARGET_AVX2, 32, form, type, planes, params_type)     \
    HWK_WAVE_VARIANT(name, avx512, HW_TARGET_AVX512, 64, form, type, planes, params_type) \
    HWK_END_QUIET                                                                         \
    static const hw_wave_kernel name = {sizeof(hw_wave_kernel),                           \
                                        form,                                             \
                                        sizeof(hwk_##type),                               \
                                        planes,                                           \
                                        sizeof(params_type),                              \
                                        name##_may,                                       \
                                        name##_check_sweep,                               \
                                        name##_checked_rows,                              \
                                        name##_checked_diagonals,                         \
                                        name##_rows,                                      \
                                        {{16, name##_portable}, {32, name##_avx2}, {64, name##_avx512}}}

#include <halowave/wave_loops.h>

#endif
