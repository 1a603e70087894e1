/* The explicit kernels for a grid that does not have the user's axes in the user's order. */
#include "diffusion/kernel_forms.h"

/* Each is named for its kernel_axes. */
UNIFORM_KERNELS(212, AXES(2, 1, 2));
UNIFORM_KERNELS(310, AXES(3, 1, 0));
UNIFORM_KERNELS(312, AXES(3, 1, 2));
UNIFORM_KERNELS(320, AXES(3, 2, 0));
UNIFORM_KERNELS(321, AXES(3, 2, 1));
UNIFORM_KERNELS(322, AXES(3, 2, 2));
UNIFORM_KERNELS(330, AXES(3, 3, 0));
UNIFORM_KERNELS(331, AXES(3, 3, 1));
VARYING_KERNELS(330, 3, 0);
VARYING_KERNELS(331, 3, 1);

typedef struct {
    const hw_kernel *even, *uniform[2];
} uniform_kernels;

#define ENTRY(name)                                 \
    {                                               \
        &even_##name,                               \
        {                                           \
            &uniform_##name, &uniform_source_##name \
        }                                           \
    }

/* Axes that the grid lacks keep their order, so on a 1D grid z is first or last. */
static uniform_kernels look_up(kernel_axes axes)
{
    static const uniform_kernels in_2d = ENTRY(212);
    static const uniform_kernels in_3d[3][3] = {
        {ENTRY(310), {0}, ENTRY(312)}, {ENTRY(320), ENTRY(321), ENTRY(322)}, {ENTRY(330), ENTRY(331)}};
    return axes.dimensions == 2 ? in_2d : in_3d[axes.stored - 1][axes.z];
}

hw_kernel transposed_even_kernel(kernel_axes axes)
{
    return *look_up(axes).even;
}

hw_kernel transposed_uniform_kernel(kernel_axes axes, bool source_field)
{
    return *look_up(axes).uniform[source_field];
}

hw_kernel transposed_varying_kernel(kernel_axes axes, bool capacity_field, bool source_field)
{
    static const hw_kernel *const table[2][2][2] = {
        {{&varying_330, &varying_source_330}, {&varying_capacity_330, &varying_both_330}},
        {{&varying_331, &varying_source_331}, {&varying_capacity_331, &varying_both_331}}};
    return *table[axes.z][capacity_field][source_field];
}
