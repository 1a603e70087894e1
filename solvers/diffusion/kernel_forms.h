/* One point of each explicit kernel, for any axes. */
#ifndef SOLVERS_DIFFUSION_KERNEL_FORMS_H
#define SOLVERS_DIFFUSION_KERNEL_FORMS_H

#include "diffusion/kernels.h"

HW_INLINE double centre(hw_point_f64 p, int field)
{
    return HW_IN(p, field, 0, 0, 0);
}

HW_INLINE double beside(hw_point_f64 p, int field, int axis, int offset)
{
    return HW_IN(p, field, axis == 0 ? offset : 0, axis == 1 ? offset : 0, axis == 2 ? offset : 0);
}

/* Where the user's x and y are stored, in either order. */
HW_INLINE int first_axis(kernel_axes axes)
{
    return axes.z == 0;
}

HW_INLINE int second_axis(kernel_axes axes)
{
    return axes.z == 2 ? 1 : 2;
}

HW_INLINE double neighbour(hw_point_f64 p, const diffusion_params *k, kernel_axes axes, int axis, int offset)
{
    return axis < axes.stored ? beside(p, 0, axis, offset) : centre(p, 0) + k->zero;
}

HW_INLINE double pair(hw_point_f64 p, const diffusion_params *k, kernel_axes axes, int axis)
{
    return neighbour(p, k, axes, axis, -1) + neighbour(p, k, axes, axis, 1);
}

HW_INLINE double corner(hw_point_f64 p, const diffusion_params *k, kernel_axes axes, int offset)
{
    return neighbour(p, k, axes, first_axis(axes), offset) + neighbour(p, k, axes, second_axis(axes), offset);
}

/* `field` is the source's input number, or 0 if it is no field. */
HW_INLINE double source(hw_point_f64 p, const diffusion_params *k, int field)
{
    return field ? centre(p, field) : k->source[HW_STEP(p) & k->source_mask];
}

HW_INLINE double even(hw_point_f64 p, const diffusion_params *k, kernel_axes axes)
{
    double sum = axes.dimensions == 1 ? pair(p, k, axes, 0) : corner(p, k, axes, -1) + corner(p, k, axes, 1);
    if (axes.dimensions == 3) sum += pair(p, k, axes, axes.z);
    return k->keep * centre(p, 0) + k->rate[0] * sum;
}

HW_INLINE double uniform(hw_point_f64 p, const diffusion_params *k, kernel_axes axes, bool source_field)
{
    double gained = k->rate[first_axis(axes)] * pair(p, k, axes, first_axis(axes));
    if (axes.dimensions > 1) gained += k->rate[second_axis(axes)] * pair(p, k, axes, second_axis(axes));
    if (axes.dimensions > 2) gained += k->rate[axes.z] * pair(p, k, axes, axes.z);
    return k->keep * centre(p, 0) + (gained + k->gain * source(p, k, source_field));
}

/* Both cells of a face compute the same product for it, so what leaves one enters the other. */
HW_INLINE double inflow(hw_point_f64 p, int axis)
{
    const double c = centre(p, 0);
    return beside(p, 1 + axis, axis, 1) * (beside(p, 0, axis, 1) - c) -
           centre(p, 1 + axis) * (c - beside(p, 0, axis, -1));
}

HW_INLINE double varying(hw_point_f64 p, const diffusion_params *k, kernel_axes axes, bool capacity_field,
                         bool source_field)
{
    const int dimensions = axes.dimensions;
    double heat = inflow(p, first_axis(axes));
    if (dimensions > 1) heat += inflow(p, second_axis(axes));
    if (dimensions > 2) heat += inflow(p, axes.z);
    heat += source(p, k, source_field ? 1 + dimensions + capacity_field : 0);
    return centre(p, 0) + (capacity_field ? k->gain * centre(p, 1 + dimensions) : k->gain) * heat;
}

#define KERNEL(name, inputs, form, ...)                                    \
    HW_INLINE void name##_point(hw_point_f64 p, const diffusion_params *k) \
    {                                                                      \
        HW_OUT(p, 0) = form(p, k, __VA_ARGS__);                            \
    }                                                                      \
    HW_STENCIL(name, name##_point, f64, inputs, 1, diffusion_params)

#define AXES(dimensions, stored, z) ((kernel_axes){dimensions, stored, z})

#define UNIFORM_KERNELS(name, axes)                  \
    KERNEL(even_##name, 1, even, axes);              \
    KERNEL(uniform_##name, 1, uniform, axes, false); \
    KERNEL(uniform_source_##name, 2, uniform, axes, true)

#define VARYING_KERNELS(name, d, z)                                                \
    KERNEL(varying_##name, (d) + 1, varying, AXES(d, d, z), false, false);         \
    KERNEL(varying_source_##name, (d) + 2, varying, AXES(d, d, z), false, true);   \
    KERNEL(varying_capacity_##name, (d) + 2, varying, AXES(d, d, z), true, false); \
    KERNEL(varying_both_##name, (d) + 3, varying, AXES(d, d, z), true, true)

/** A 3D problem's kernels where z is not stored last, and those of any problem whose grid lacks an axis. */
hw_kernel transposed_even_kernel(kernel_axes axes);
hw_kernel transposed_uniform_kernel(kernel_axes axes, bool source_field);
hw_kernel transposed_varying_kernel(kernel_axes axes, bool capacity_field, bool source_field);

#endif
