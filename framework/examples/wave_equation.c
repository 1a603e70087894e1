/* A standing wave in a periodic square: fourth order in space, leapfrog in time. The new level overwrites the previous
 * one, and the two then change places, so nothing is copied. Run: mpiexec -n 2 ./wave_equation */
#include "example.h"

/* Lengths are in cells, and the speed of sound is 1. */
enum { CELLS = 64, STEPS = 520 };
static const double dt = 0.25, wavenumber = 2 * PI / CELLS;

HW_INLINE double ring(hw_point_f64 p, int r)
{
    return HW_IN(p, 0, -r, 0, 0) + HW_IN(p, 0, r, 0, 0) + HW_IN(p, 0, 0, -r, 0) + HW_IN(p, 0, 0, r, 0);
}

/* Inputs: the present level and the previous one. */
HW_INLINE void leapfrog(hw_point_f64 p, const double *gain)
{
    const double present = HW_IN(p, 0, 0, 0, 0);
    HW_OUT(p, 0) = 2 * present - HW_IN(p, 1, 0, 0, 0) + *gain * (16 * ring(p, 1) - ring(p, 2) - 60 * present);
}
HW_STENCIL(leapfrog_kernel, leapfrog, f64, 2, 1, double);

static double exact(void *time, const hw_index cell[3])
{
    const double shape = cos(wavenumber * (double)cell[0]) * cos(wavenumber * (double)cell[1]);
    return shape * cos(sqrt(2) * wavenumber * *(double *)time);
}

int main(void)
{
    start();
    hw_grid *grid;
    hw_field *previous, *present;
    const hw_grid_desc torus = {.size = sizeof torus, .dimensions = 2, .cells = {CELLS, CELLS}, .periodic = {1, 1}};
    check(hw_grid_create(MPI_COMM_WORLD, &torus, NULL, &grid));
    check(hw_field_create(grid, "previous", HW_F64, 0, &previous));
    check(hw_field_create(grid, "present", HW_F64, 0, &present));
    hw_field_fill(previous, exact, &(double){-dt});
    hw_field_fill(present, exact, &(double){0});

    hw_stencil *stencil;
    hw_summary wave;
    const double gain = dt * dt / 12;
    const hw_stage stage = {.size = sizeof stage,
                            .kernel = &leapfrog_kernel,
                            .params = &gain,
                            .inputs = {present, previous},
                            .outputs = {previous},
                            .radius = 2};
    check(hw_stencil_create(grid, &stencil));
    check(hw_stencil_add_stage(stencil, &stage));
    check(hw_stencil_add_rotation(stencil, (hw_field *[]){previous, present}, 2));
    check(hw_stencil_run(stencil, 0, STEPS));
    check(hw_field_summarise(present, &wave));

    hw_stencil_destroy(stencil);
    hw_field_destroy(previous);
    hw_field_destroy(present);
    hw_grid_destroy(grid);
    return finish("height", wave.max, fabs(exact(&(double){STEPS * dt}, (hw_index[3]){0})), 1e-3);
}
