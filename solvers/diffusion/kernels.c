#include "diffusion/kernels.h"

#include "diffusion/tuned.h"

#include <math.h>

HW_INLINE double centre(hw_point_f64 p, int field)
{
    return HW_IN(p, field, 0, 0, 0);
}

HW_INLINE double beside(hw_point_f64 p, int field, int axis, int offset)
{
    return HW_IN(p, field, axis == 0 ? offset : 0, axis == 1 ? offset : 0, axis == 2 ? offset : 0);
}

HW_INLINE double pair(hw_point_f64 p, int axis)
{
    return beside(p, 0, axis, -1) + beside(p, 0, axis, 1);
}

/* `field` is the source's input number, or 0 if it is no field. */
HW_INLINE double source(hw_point_f64 p, const diffusion_params *k, int field)
{
    return field ? centre(p, field) : k->source[HW_STEP(p) & k->source_mask];
}

HW_INLINE double even(hw_point_f64 p, const diffusion_params *k, int dimensions)
{
    double sum = dimensions == 1
                     ? pair(p, 0)
                     : (beside(p, 0, 0, -1) + beside(p, 0, 1, -1)) + (beside(p, 0, 0, 1) + beside(p, 0, 1, 1));
    if (dimensions == 3) sum += pair(p, 2);
    return k->keep * centre(p, 0) + k->rate[0] * sum;
}

HW_INLINE double uniform(hw_point_f64 p, const diffusion_params *k, int dimensions, bool source_field)
{
    double gained = k->rate[0] * pair(p, 0);
    if (dimensions > 1) gained += k->rate[1] * pair(p, 1);
    if (dimensions > 2) gained += k->rate[2] * pair(p, 2);
    return k->keep * centre(p, 0) + (gained + k->gain * source(p, k, source_field));
}

/* Both cells of a face compute the same product for it, so what leaves one enters the other. */
HW_INLINE double inflow(hw_point_f64 p, int axis)
{
    const double c = centre(p, 0);
    return beside(p, 1 + axis, axis, 1) * (beside(p, 0, axis, 1) - c) -
           centre(p, 1 + axis) * (c - beside(p, 0, axis, -1));
}

HW_INLINE double varying(hw_point_f64 p, const diffusion_params *k, int dimensions, bool capacity_field,
                         bool source_field)
{
    double heat = inflow(p, 0);
    if (dimensions > 1) heat += inflow(p, 1);
    if (dimensions > 2) heat += inflow(p, 2);
    heat += source(p, k, source_field ? 1 + dimensions + capacity_field : 0);
    return centre(p, 0) + (capacity_field ? k->gain * centre(p, 1 + dimensions) : k->gain) * heat;
}

#define KERNEL(name, inputs, form, ...)                                    \
    HW_INLINE void name##_point(hw_point_f64 p, const diffusion_params *k) \
    {                                                                      \
        HW_OUT(p, 0) = form(p, k, __VA_ARGS__);                            \
    }                                                                      \
    HW_STENCIL(name, name##_point, f64, inputs, 1, diffusion_params)

#define KERNELS(d)                                                  \
    KERNEL(uniform_##d, 1, uniform, d, false);                      \
    KERNEL(uniform_source_##d, 2, uniform, d, true);                \
    KERNEL(varying_##d, (d) + 1, varying, d, false, false);         \
    KERNEL(varying_source_##d, (d) + 2, varying, d, false, true);   \
    KERNEL(varying_capacity_##d, (d) + 2, varying, d, true, false); \
    KERNEL(varying_both_##d, (d) + 3, varying, d, true, true)

KERNEL(even_1, 1, even, 1);
KERNEL(even_2, 1, even, 2);
KERNEL(even_3, 1, even, 3);
KERNELS(1);
KERNELS(2);
KERNELS(3);

/* Rounding the rates to multiples of 2^-54 makes the weights add up to exactly 1, so that no heat leaks away. A tiny
 * rate is left as it is: its step may be a brief pulse, all of whose heat comes in through it. */
void diffusion_set_rates(diffusion_params *params, const double rate[3], int dimensions)
{
    params->keep = 1;
    for (int axis = 0; axis < dimensions; axis++) {
        params->rate[axis] = rate[axis] < 0x1p-26 ? rate[axis] : round(rate[axis] * 0x1p54) * 0x1p-54;
        params->keep -= 2 * params->rate[axis];
    }
}

const hw_kernel *diffusion_generated_kernel(int form)
{
    static const hw_kernel *const table[TUNED_FORMS] = {
        &varying_2, &varying_source_2, &varying_capacity_2, &varying_both_2, &even_1, &even_2, &even_3};
    return table[form];
}

hw_kernel diffusion_even_kernel(int dimensions)
{
    return tuned_kernel(TUNED_EVEN_1D + dimensions - 1);
}

hw_kernel diffusion_uniform_kernel(int dimensions, bool source_field)
{
    static const hw_kernel *const table[][2] = {
        {&uniform_1, &uniform_source_1}, {&uniform_2, &uniform_source_2}, {&uniform_3, &uniform_source_3}};
    return *table[dimensions - 1][source_field];
}

hw_kernel diffusion_varying_kernel(int dimensions, bool capacity_field, bool source_field)
{
    static const hw_kernel *const in_1d[] = {&varying_1, &varying_source_1, &varying_capacity_1, &varying_both_1};
    static const hw_kernel *const in_3d[] = {&varying_3, &varying_source_3, &varying_capacity_3, &varying_both_3};
    const int form = TUNED_VARYING_2D + capacity_field * TUNED_CAPACITY + source_field * TUNED_SOURCE;
    return dimensions == 2 ? tuned_kernel(form) : *(dimensions == 1 ? in_1d : in_3d)[form];
}
