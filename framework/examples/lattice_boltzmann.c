/* Slow flow past a square array of cylinders, by D2Q9 lattice Boltzmann. The obstacle is a mask of bytes, from which
 * the populations bounce back. Run: mpiexec -n 2 ./lattice_boltzmann */
#include "example.h"

enum { CELLS = 32, RADIUS = 6, STEPS = 1500, Q = 9, SOLID = Q };
static const int ex[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, ey[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double weight[Q] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};

typedef struct {
    double omega, force; /* the rate of relaxation, and a body force along x */
} fluid;

/* Inputs: the populations, and the mask. */
HW_INLINE void stream_and_collide(hw_point_mixed_f64 p, const fluid *k)
{
    double f[Q], density = 0, jx = 0, jy = 0;
    HW_UNROLL for (int i = 0; i < Q; i++)
    {
        const double streamed = HW_IN(p, i, -ex[i], -ey[i], 0), bounced = HW_IN(p, opposite[i], 0, 0, 0);
        f[i] = HW_IN(p, SOLID, -ex[i], -ey[i], 0) != 0 ? bounced : streamed;
        density += f[i], jx += ex[i] * f[i], jy += ey[i] * f[i];
    }
    const double ux = jx / density, uy = jy / density;
    HW_UNROLL for (int i = 0; i < Q; i++)
    {
        const double along = ex[i] * ux + ey[i] * uy;
        const double settled = weight[i] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy));
        const double collided = f[i] + k->omega * (settled - f[i]) + 3 * weight[i] * ex[i] * k->force;
        HW_OUT(p, i) = HW_IN(p, SOLID, 0, 0, 0) != 0 ? weight[i] : collided;
    }
}
#define POPULATIONS HW_F64, HW_F64, HW_F64, HW_F64, HW_F64, HW_F64, HW_F64, HW_F64, HW_F64
HW_STENCIL_MIXED(lattice_kernel, stream_and_collide, f64, (POPULATIONS, HW_U8), (POPULATIONS), fluid);

static double at_rest(void *direction, const hw_index cell[3])
{
    (void)cell;
    return weight[*(int *)direction];
}

static double cylinder(void *context, const hw_index cell[3])
{
    (void)context;
    return hypot((double)cell[0] - (CELLS - 1) / 2.0, (double)cell[1] - (CELLS - 1) / 2.0) < RADIUS;
}

int main(void)
{
    start();
    hw_grid *grid;
    const fluid water = {.omega = 1.1, .force = 1e-6};
    const hw_grid_desc torus = {.size = sizeof torus, .dimensions = 2, .cells = {CELLS, CELLS}, .periodic = {1, 1}};
    check(hw_grid_create(MPI_COMM_WORLD, &torus, NULL, &grid));
    hw_stage stage = {.size = sizeof stage, .kernel = &lattice_kernel, .params = &water, .radius = 1, .shape = HW_BOX};
    for (int i = 0; i < Q; i++) {
        check(hw_field_create(grid, (char[]){'f', (char)('0' + i), 0}, HW_F64, 0, &stage.inputs[i]));
        hw_field_fill(stage.outputs[i] = stage.inputs[i], at_rest, &i);
    }
    check(hw_field_create(grid, "solid", HW_U8, 0, &stage.inputs[SOLID]));
    hw_field_fill(stage.inputs[SOLID], cylinder, NULL);

    hw_stencil *stencil;
    check(hw_stencil_create(grid, &stencil));
    check(hw_stencil_add_stage(stencil, &stage));
    check(hw_stencil_run(stencil, 0, STEPS));
    hw_stencil_destroy(stencil);

    double speed = 0;
    for (int i = 0; i < Q; i++) {
        hw_summary population;
        check(hw_field_summarise(stage.inputs[i], &population));
        speed += ex[i] * population.sum / (CELLS * CELLS);
    }
    for (int i = 0; i <= SOLID; i++) hw_field_destroy(stage.inputs[i]);
    hw_grid_destroy(grid);

    /* The series of Hasimoto, and of Sangani and Acrivos, in the solid's share of the area. */
    const double viscosity = (1 / water.omega - 0.5) / 3, share = PI * RADIUS * RADIUS / (CELLS * CELLS);
    const double drag = 4 * PI / (-log(share) / 2 - 0.738 + share - 0.887 * pow(share, 2) + 2.039 * pow(share, 3));
    return finish("drag, over viscosity times mean speed", water.force * CELLS * CELLS / (viscosity * speed), drag,
                  0.05 * drag);
}
