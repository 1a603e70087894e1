#include "diffusion/kernels.h"

#include "diffusion/kernel_forms.h"
#include "diffusion/tuned.h"

#include <math.h>

UNIFORM_KERNELS(1, AXES(1, 1, 2));
UNIFORM_KERNELS(2, AXES(2, 2, 2));
UNIFORM_KERNELS(3, AXES(3, 3, 2));
VARYING_KERNELS(1, 1, 2);
VARYING_KERNELS(2, 2, 2);
VARYING_KERNELS(3, 3, 2);

/* Rounding the rates to multiples of 2^-54 makes the weights add up to exactly 1, so that no heat leaks away. A tiny
 * rate is left as it is: its step may be a brief pulse, all of whose heat comes in through it. */
void diffusion_set_rates(diffusion_params *params, const double rate[3], int dimensions, const int stored[3])
{
    params->keep = 1;
    for (int axis = 0; axis < dimensions; axis++) {
        params->rate[stored[axis]] = rate[axis] < 0x1p-26 ? rate[axis] : round(rate[axis] * 0x1p54) * 0x1p-54;
        params->keep -= 2 * params->rate[stored[axis]];
    }
}

const hw_kernel *diffusion_generated_kernel(int form)
{
    static const hw_kernel *const table[TUNED_FORMS] = {
        &varying_2, &varying_source_2, &varying_capacity_2, &varying_both_2, &even_1, &even_2, &even_3};
    return table[form];
}

static bool is_transposed(kernel_axes axes)
{
    return axes.stored < axes.dimensions || axes.z != 2;
}

hw_kernel diffusion_even_kernel(kernel_axes axes)
{
    return is_transposed(axes) ? transposed_even_kernel(axes) : tuned_kernel(TUNED_EVEN_1D + axes.dimensions - 1);
}

hw_kernel diffusion_uniform_kernel(kernel_axes axes, bool source_field)
{
    static const hw_kernel *const table[][2] = {
        {&uniform_1, &uniform_source_1}, {&uniform_2, &uniform_source_2}, {&uniform_3, &uniform_source_3}};
    return is_transposed(axes) ? transposed_uniform_kernel(axes, source_field)
                               : *table[axes.dimensions - 1][source_field];
}

/* Nothing flows along an axis that the grid lacks, and a sum of two flows has no order. */
hw_kernel diffusion_varying_kernel(kernel_axes axes, bool capacity_field, bool source_field)
{
    static const hw_kernel *const in_1d[] = {&varying_1, &varying_source_1, &varying_capacity_1, &varying_both_1};
    static const hw_kernel *const in_3d[] = {&varying_3, &varying_source_3, &varying_capacity_3, &varying_both_3};
    const int form = TUNED_VARYING_2D + capacity_field * TUNED_CAPACITY + source_field * TUNED_SOURCE;
    if (axes.stored == 3 && axes.z != 2) return transposed_varying_kernel(axes, capacity_field, source_field);
    return axes.stored == 2 ? tuned_kernel(form) : *(axes.stored == 1 ? in_1d : in_3d)[form];
}
