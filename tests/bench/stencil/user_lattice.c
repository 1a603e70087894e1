/* D2Q9 lattice Boltzmann in doubles, on a periodic square with obstacles in a mask of bytes. */
#include "user.h"

enum { Q = 9 };
static const int ex[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, ey[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double weight[Q] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};

HW_INLINE double equilibrium(int i, double density, double ux, double uy)
{
    const double along = ex[i] * ux + ey[i] * uy;
    return weight[i] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy));
}

/* Inputs: the nine populations, and the mask. */
HW_INLINE void stream_and_collide(hw_point_mixed_f64 p, const double *omega)
{
    double f[Q], density = 0, ux = 0, uy = 0;
    HW_UNROLL for (int i = 0; i < Q; i++)
    {
        f[i] = HW_IN(p, i, -ex[i], -ey[i], 0);
        density += f[i], ux += ex[i] * f[i], uy += ey[i] * f[i];
    }
    ux /= density, uy /= density;
    HW_UNROLL for (int i = 0; i < Q; i++) HW_OUT(p, i) =
        HW_IN(p, Q, 0, 0, 0) != 0 ? f[opposite[i]] : f[i] + *omega * (equilibrium(i, density, ux, uy) - f[i]);
}
#define POPULATIONS HW_F64, HW_F64, HW_F64, HW_F64, HW_F64, HW_F64, HW_F64, HW_F64, HW_F64
HW_STENCIL_MIXED(lattice_kernel, stream_and_collide, f64, (POPULATIONS, HW_U8), (POPULATIONS), double);

static double drift(void *direction, const hw_index cell[3])
{
    return equilibrium(*(int *)direction, 1 + noise(cell) / 64, 0.05, 0.01);
}

static double discs(void *context, const hw_index cell[3])
{
    (void)context;
    return hypot((double)(cell[0] % 128 - 64), (double)(cell[1] % 128 - 64)) < 24;
}

int main(int argc, char **argv)
{
    job work = create_job(argc, argv, 2, 1);
    const double omega = 1.2;
    hw_stage stage = {.size = sizeof stage, .kernel = &lattice_kernel, .params = &omega, .radius = 1, .shape = HW_BOX};
    for (int i = 0; i < Q; i++)
        stage.inputs[i] = stage.outputs[i] = add_field(&work, (char[]){'f', (char)('0' + i), 0}, HW_F64);
    stage.inputs[Q] = add_field(&work, "solid", HW_U8);
    check(hw_stencil_add_stage(work.stencil, &stage));
    for (int i = 0; i < Q; i++) hw_field_fill(stage.inputs[i], drift, &i);
    hw_field_fill(stage.inputs[Q], discs, NULL);
    time_steps(&work);
    return report(&work, total(stage.inputs[1]));
}
