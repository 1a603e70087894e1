/** Kernels of sweeps over fields: write one cell, and HW_FIELD_WAVE stamps out its loops for each instruction set.
 *
 *      enum { U, SOURCE };
 *      static const hw_neighbour star[] = {{U, {-1, 0}}, {U, {1, 0}}, {U, {0, -1}}, {U, {0, 1}}};
 *      HW_INLINE void relax(hw_site_f64 c, const hw_no_params *k)
 *      {
 *          HW_SET(c, U) = (HW_NEAR(c, 0) + HW_NEAR(c, 1) + HW_NEAR(c, 2) + HW_NEAR(c, 3) + HW_OWN(c, SOURCE)) / 4;
 *      }
 *      HW_FIELD_WAVE(relax_kernel, relax, f64, 2, 1, 4, hw_no_params);
 *
 *  A cell sets its fields and does nothing else, for it may be computed twice. Compile as kernel.h says. */
#ifndef HALOWAVE_SWEEP_KERNEL_H
#define HALOWAVE_SWEEP_KERNEL_H

#include <halowave/wave_kernel.h>

/** A field at the cell, from before this sweep. */
#define HW_OWN(c, field) ((c).read[hwk_within(field, (c).fields)])

/** The descriptor's neighbour of that number: new if the sweep has passed it, and otherwise old. */
#define HW_NEAR(c, neighbour) ((c).read[(c).fields + hwk_within(neighbour, (c).neighbours)])

/** A written field at the cell. It holds the old value until it is assigned to. */
#define HW_SET(c, field) ((c).out[hwk_within(field, (c).written)])

/** The cell's index along an axis, the number of the sweep, and its direction. */
#define HW_POSITION(c, axis) ((c).front->index[axis] + (c).lane * (c).front->per_lane[axis])
#define HW_SWEEP_NUMBER(c) ((c).front->sweep)
#define HW_DIRECTION(c) ((int)(c).front->direction)

/* Fronts are runs of cells that are computed one after another: rows, or the diagonals of a band. Front f has the lanes
 * from lanes[2 f] to before lanes[2 f + 1], and lane 0 of its operand n is at cells[n] + f steps[n]. The first operands
 * are the ones to write. A formula needs no steps for a single front.
 * A macro, since generated code needs the same text. */
#define HWK_FRONTS                                    \
    struct hwk_fronts {                               \
        hw_index count;                               \
        const hw_index *lanes;                        \
        char *const *cells;                           \
        const hw_index *steps;                        \
        hw_index index[3], per_front[3], per_lane[3]; \
        hw_index sweep, direction;                    \
        const void *params;                           \
    }
typedef HWK_FRONTS hwk_fronts;

/** Made by HW_FIELD_WAVE. Its members are not for direct use. */
typedef struct hw_sweep_kernel {
    size_t size;
    int64_t type, fields, written, neighbours, params_bytes;
    void (*in_order)(const hwk_fronts *fronts);   /* lane by lane, from the last if x falls */
    void (*at_once[3])(const hwk_fronts *fronts); /* by hw_isa, for lanes that do not depend on each other */
} hw_sweep_kernel;

/** Define `static const hw_sweep_kernel name` from the function `cell`, which takes an hw_site_<type> and a pointer to
 *  `params_type`. `type` is f64, f32, i64 or i32. Of the `fields`, it sets the first `written`. A constant number
 * beyond those, or beyond `neighbours`, does not compile with optimisation; any other such number aborts. */
#define HW_FIELD_WAVE(name, cell, type, fields, written, neighbours, params_type)                          \
    HWK_REQUIRE_EXACT_ARITHMETIC                                                                           \
    HWK_QUIET                                                                                              \
    enum { name##_fields = (fields), name##_written = (written), name##_reads = (fields) + (neighbours) }; \
    HWK_SWEEP_CELL(name, cell, type, params_type)                                                          \
    HWK_SWEEP_IN_ORDER(name, type, params_type)                                                            \
    HWK_SWEEP_AT_ONCE(name, portable, , 16, type, params_type)                                             \
    HWK_SWEEP_AT_ONCE(name, avx2, HW_TARGET_AVX2, 32, type, params_type)                                   \
    HWK_SWEEP_AT_ONCE(name, avx512, HW_TARGET_AVX512, 64, type, params_type)                               \
    HWK_END_QUIET                                                                                          \
    static const hw_sweep_kernel name = {sizeof(hw_sweep_kernel),                                          \
                                         hwk_type_of_##type,                                               \
                                         fields,                                                           \
                                         written,                                                          \
                                         neighbours,                                                       \
                                         sizeof(params_type),                                              \
                                         name##_in_order,                                                  \
                                         {name##_portable, name##_avx2, name##_avx512}}

#include <halowave/sweep_loops.h>

#endif
