/** Time stepping: a step is a list of stages, each a kernel applied to every cell. */
#ifndef HALOWAVE_STENCIL_H
#define HALOWAVE_STENCIL_H

#include <halowave/halo.h>
#include <halowave/kernel.h>
#include <halowave/points.h>
#include <halowave/reduction.h>
#include <halowave/source.h>
#include <halowave/visitor.h>

typedef struct hw_stencil hw_stencil;

enum {
    HW_STAGE_FLUSH_SUBNORMALS = 1, /**< Treat subnormal inputs and results as zero, alike on every path. */
    HW_STAGE_RADII = 2             /**< Use `radii` in place of `radius`. */
};

/** A stage reads the values that its fields had before it, so one field may be both input and output. */
typedef struct hw_stage {
    size_t size;
    const hw_kernel *kernel;
    const void *params; /**< Not copied: it must outlive the stencil, and may change between runs. */
    hw_field *inputs[HW_MAX_FIELDS];
    hw_field *outputs[HW_MAX_FIELDS];
    hw_index radius; /**< The farthest that the kernel reads along any axis. */
    int64_t shape;   /**< An hw_shape. */
    int64_t flags;
    hw_index radii[HW_MAX_FIELDS][3]; /**< By input and axis: the farthest that the kernel reads. */
    /** By output: what takes its value at each cell. Where `outputs` has NULL, the values are not stored. */
    hw_reduction *reductions[HW_MAX_FIELDS];
} hw_stage;

/** Create a stencil with no stages, tuned by the grid's options. Collective, like all that follow. */
HW_API hw_status hw_stencil_create(hw_grid *grid, hw_stencil **stencil);
HW_API void hw_stencil_destroy(hw_stencil *stencil);

/** Append a stage to the step. A stencil has at most 64 stages and 256 fields. */
HW_API hw_status hw_stencil_add_stage(hw_stencil *stencil, const hw_stage *stage);

/** Add a source to `output`, a field of doubles or floats that the latest stage writes. Sources are added after the
 *  kernel, in the order of these calls, and before the stage's receivers and reductions take the output. */
HW_API hw_status hw_stencil_add_source(hw_stencil *stencil, hw_field *output, const hw_source *source);

/** In every step, call a visitor on the cells that the latest stage has just computed. Visitors run in the order of
 *  these calls, after the stage's sources and before its receivers and reductions. */
HW_API hw_status hw_stencil_add_visitor(hw_stencil *stencil, const hw_visitor *visitor);

/** In every step, let `receivers` record what the latest stage writes to `output`. */
HW_API hw_status hw_stencil_add_receivers(hw_stencil *stencil, hw_field *output, hw_receivers *receivers);

/** In every step, give a reduction the flows through a wall, from the values that the latest stage starts with. */
HW_API hw_status hw_stencil_add_wall_flow(hw_stencil *stencil, const hw_wall_flow *flow);

/** End every step by moving the values of each of `count` time levels to the one before it, and those of the first to
 *  the last. Nothing is copied. The fields have one type, and keep their own names and walls.
 *
 *  For a leapfrog, a stage overwrites `previous` with the new values, and the levels are {previous, present}. */
HW_API hw_status hw_stencil_add_rotation(hw_stencil *stencil, hw_field *const levels[], int count);

/** Allocate what running needs. Optional: the first run does it otherwise. */
HW_API hw_status hw_stencil_prepare(hw_stencil *stencil);

/** Advance the stencil's fields by `steps` steps, numbered from `first`.
 *
 *  The result does not depend on ranks, threads, tuning options or how steps are grouped into runs. Ghost cells are
 *  undefined afterwards. Fails with HW_ERR_STATE, changing nothing, while one of the fields is mapped.
 *  Fails with HW_ERR_ARGUMENT if an HW_STENCIL kernel reads beyond its stage's radius or shape, in any step and at any
 *  cell. Where that only shows as it runs, the fields that the stencil writes are left as NaN, or 0 if integers. */
HW_API hw_status hw_stencil_run(hw_stencil *stencil, hw_index first, hw_index steps);

/** The steps taken between halo exchanges, once prepared. Runs of a multiple of it are the fastest. Local. */
HW_API hw_index hw_stencil_depth(const hw_stencil *stencil);

#endif
