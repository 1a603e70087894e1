/** Kernels: write one point, and HW_STENCIL stamps out a vectorised tile loop for each instruction set.
 *
 *      HW_INLINE void heat(hw_point_f64 p, const heat_params *k)
 *      {
 *          double c = HW_IN(p, 0, 0, 0, 0);
 *          double sum = HW_IN(p, 0, -1, 0, 0) + HW_IN(p, 0, 1, 0, 0) + HW_IN(p, 0, 0, -1, 0) + HW_IN(p, 0, 0, 1, 0);
 *          HW_OUT(p, 0) = c + k->rate * (sum - 4 * c);
 *      }
 *      HW_STENCIL(heat_kernel, heat, f64, 1, 1, heat_params);
 *
 *  A point sets its outputs and does nothing else. It may be computed more than once, in any order, and for cells that
 *  another rank owns, so a table that it indexes with HW_INDEX must cover the whole grid.
 *  Compile with the flags of the CMake target or of pkg-config for speed. -ffast-math and -Ofast are refused, because
 *  they would make the bits depend on the tiling. Names that start with hwk_ or HWK_ are not for direct use. */
#ifndef HALOWAVE_KERNEL_H
#define HALOWAVE_KERNEL_H

#include <halowave/options.h>

/** The most inputs of a stage, and the most outputs. */
enum { HW_MAX_FIELDS = 32 };

/** The value of the stage's input number `field`, at an offset from the point. */
#define HW_IN(p, field, dx, dy, dz) HWK_READ(p)(&(p), field, dx, dy, dz)

/** The point's value in the stage's output number `field`. Until assigned to, it is the value from before the stage. */
#define HW_OUT(p, field) ((p).out[hwk_check_output((p).check, field)])

/** The point's global index along an axis, and the number of the step being taken. */
#define HW_INDEX(p, axis) ((p).index[axis])
#define HW_STEP(p) ((p).step)

/** Goes before a point's `for` over its fields or directions, of a fixed length up to 32. Unless such a loop is
 * unrolled, the point neither vectorises nor has its accesses proved. */
#define HW_UNROLL HWK_UNROLL

/** What a tile function is asked to compute. */
typedef struct hw_tile {
    hw_box box;                    /**< Not empty, and inside the grid. */
    const void *in[HW_MAX_FIELDS]; /**< Each input's cell at box.lo. */
    void *out[HW_MAX_FIELDS];      /**< Each output's cell at box.lo. See HW_KERNEL_IN_PLACE. */
    hw_index stride[3]; /**< In cells, for all fields. Rows of one type are aligned alike, modulo 64 bytes. */
    hw_index step;
    const void *params;
    const hw_box *owned; /**< Cells of `box` outside this are copies of cells that another tile also computes. */
    hw_index old[HW_MAX_FIELDS]; /**< Private: the bytes from each output to its values from before the stage. */
    struct hwk_guard *guard;     /**< Private: set where each access must be checked. */
    int64_t
        in_place; /**< Whether an output overwrites values that the kernel reads, so no cell may be computed twice. */
} hw_tile;

typedef void hw_tile_function(const hw_tile *tile);

struct hwk_inspection;

enum {
    /** The tile functions are right even if an output is the very memory of an input that they read at the point alone.
     *  Such a field then needs no second array. Without this flag, no output overlaps an input. */
    HW_KERNEL_IN_PLACE = 1
};

/** A table of tile functions. Fill one in yourself to plug in hand-tuned code: only `portable` is required, and all
 *  must give the same bits. Such code is not checked: it must write every output, and keep to the stage's radius. */
typedef struct hw_kernel {
    size_t size;
    int64_t type; /**< The hw_type of its fields, except as `input_types` and `output_types` say. */
    int64_t inputs, outputs;
    hw_tile_function *portable, *avx2, *avx512;
    const struct hwk_inspection *inspection; /**< Set by HW_STENCIL, otherwise NULL. */
    size_t params_size;
    int64_t input_types[HW_MAX_FIELDS], output_types[HW_MAX_FIELDS]; /**< Each an hw_type, or 0 for `type`. */
    int64_t flags;
} hw_kernel;

/** The params type of a kernel that has none; its stage leaves `params` NULL. */
typedef char hw_no_params;

/** Define `static const hw_kernel name` from the function `point`, which takes an hw_point_<type>.
 *  `type` is that of all its fields: f64, f32, i64, i32, u32, i16, u16, i8 or u8. */
#define HW_STENCIL(name, point, type, inputs, outputs, params_type) \
    HWK_STENCIL(name, point, type, inputs, outputs, (0), (0), params_type)

/** The same for fields of several types, listed in brackets:
 *
 *      HW_STENCIL_MIXED(masked_kernel, masked, f32, (HW_F32, HW_U8), (HW_F32), masked_params);
 *
 *  `point` takes an hw_point_mixed_<type>, and HW_IN and HW_OUT have that `type`: f64, f32, i64 or i32. It must hold
 *  every value of each field exactly. An output of integers wraps an integer around. It clamps a real number to its
 *  range and drops the fraction, and takes its least value for NaN. */
#define HW_STENCIL_MIXED(name, point, type, input_types, output_types, params_type)                          \
    __attribute__((unused)) static const int64_t name##_inputs[] = {0, HWK_LIST input_types},                \
                                                 name##_outputs[] = {0, HWK_LIST output_types};              \
    HWK_STENCIL(name, point, mixed_##type, HWK_COUNT(name##_inputs), HWK_COUNT(name##_outputs), input_types, \
                output_types, params_type)

#include <halowave/kernel_loops.h>

#endif
