/* The arithmetic of one explicit step. Input 0 and output 0 are u. Every kernel is a star of radius 1. */
#ifndef SOLVERS_DIFFUSION_KERNELS_H
#define SOLVERS_DIFFUSION_KERNELS_H

#include <halowave/kernel.h>
#include <stdbool.h>

typedef struct {
    double rate[3]; /**< Uniform materials only, by stored axis: step * conductivity / (capacity * spacing^2). */
    double keep;    /**< Uniform materials only: the weight of the cell itself. */
    double gain;    /**< step / capacity, or just the step where capacity is a field. */

    double zero; /**< A cell plus this is its neighbour along an axis that the grid lacks. */

    /** A source that is no field is source[step & source_mask], so that one which changes with time can be tiled. */
    const double *source;
    hw_index source_mask;
} diffusion_params;

/** Set `rate` and `keep`, from the rates along the user's axes and the place where each is stored. */
void diffusion_set_rates(diffusion_params *params, const double rate[3], int dimensions, const int stored[3]);

/** Sums follow the user's axes however they are stored, so the order changes no bit. Those of x and y commute, and z
 *  comes last. No heat crosses the walls of an axis that the grid lacks. */
typedef struct {
    int dimensions;
    int stored; /**< How many of them the grid has. */
    int z;      /**< Where z is stored: 2 unless the problem is 3D. */
} kernel_axes;

/** A uniform material with equal spacings and no source. Uses rate[0] for all axes. */
hw_kernel diffusion_even_kernel(kernel_axes axes);

/** Any other uniform material. A source field is input 1. */
hw_kernel diffusion_uniform_kernel(kernel_axes axes, bool source_field);

/** A varying material. After u come the face conductances of each stored axis, then those of these that are fields: the
 *  reciprocal of capacity, and the source. */
hw_kernel diffusion_varying_kernel(kernel_axes axes, bool capacity_field, bool source_field);

#endif
