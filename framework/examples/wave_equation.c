/* A pulse from a point in a periodic cube, heard at two receivers: fourth order in space, leapfrog in time. The new
 * level overwrites the previous one, so the run takes two arrays. The source and receivers work inside time tiling.
 * Run: mpiexec -n 2 ./wave_equation */
#include "example.h"

/* Lengths are in cells, and the speed of sound is 1. */
enum { CELLS = 64, STEPS = 130, RECEIVERS = 2 };
static const double dt = 0.25, peak_time = 13, pulse_width = 4;

HW_INLINE float ring(hw_point_f32 p, int r)
{
    return HW_IN(p, 0, -r, 0, 0) + HW_IN(p, 0, r, 0, 0) + HW_IN(p, 0, 0, -r, 0) + HW_IN(p, 0, 0, r, 0) +
           HW_IN(p, 0, 0, 0, -r) + HW_IN(p, 0, 0, 0, r);
}

/* Inputs: the present level and the previous one. */
HW_INLINE void leapfrog(hw_point_f32 p, const float *gain)
{
    const float present = HW_IN(p, 0, 0, 0, 0);
    HW_OUT(p, 0) = 2 * present - HW_IN(p, 1, 0, 0, 0) + *gain * (16 * ring(p, 1) - ring(p, 2) - 90 * present);
}
HW_STENCIL(leapfrog_kernel, leapfrog, f32, 2, 1, float);

static double pulse(double time)
{
    return exp(-pow((time - peak_time) / pulse_width, 2));
}

static hw_status emit(void *context, hw_index step, double *amplitudes)
{
    (void)context;
    amplitudes[0] = dt * dt * pulse((double)step * dt);
    return HW_OK;
}

int main(void)
{
    start();
    hw_grid *grid;
    hw_field *previous, *present;
    const hw_grid_desc cube = {
        .size = sizeof cube, .dimensions = 3, .cells = {CELLS, CELLS, CELLS}, .periodic = {1, 1, 1}};
    check(hw_grid_create(MPI_COMM_WORLD, &cube, NULL, &grid));
    check(hw_field_create(grid, "previous", HW_F32, 0, &previous));
    check(hw_field_create(grid, "present", HW_F32, 0, &present));

    hw_receivers *receivers;
    const double distances[RECEIVERS] = {8, 12.5};
    const hw_points speaker = {.size = sizeof speaker, .count = 1, .positions = (double[]){20, 20, 20}};
    const hw_points microphones = {
        .size = sizeof microphones, .count = RECEIVERS, .positions = (double[]){28, 20, 20, 20, 20, 32.5}};
    check(hw_receivers_create(grid, &microphones, &receivers));

    hw_stencil *stencil;
    const float gain = (float)(dt * dt / 12);
    const hw_stage stage = {.size = sizeof stage,
                            .kernel = &leapfrog_kernel,
                            .params = &gain,
                            .inputs = {present, previous},
                            .outputs = {previous},
                            .radius = 2,
                            .flags = HW_STAGE_FLUSH_SUBNORMALS};
    const hw_source source = {.size = sizeof source, .points = &speaker, .amplitudes = emit};
    check(hw_stencil_create(grid, &stencil));
    check(hw_stencil_add_stage(stencil, &stage));
    check(hw_stencil_add_source(stencil, previous, &source));
    check(hw_stencil_add_receivers(stencil, previous, receivers));
    check(hw_stencil_add_rotation(stencil, (hw_field *[]){previous, present}, 2));
    check(hw_stencil_run(stencil, 0, STEPS));

    /* At distance r the pulse arrives r later, and 4 pi r times weaker. */
    const double *heard = hw_receivers_read(receivers);
    double error = 0;
    for (int step = 0; step < STEPS; step++)
        for (int i = 0; i < RECEIVERS; i++) {
            const double r = distances[i];
            error = fmax(error, fabs(4 * PI * r * heard[step * RECEIVERS + i] - pulse((step + 1) * dt - r)));
        }
    hw_stencil_destroy(stencil);
    hw_receivers_destroy(receivers);
    hw_field_destroy(previous);
    hw_field_destroy(present);
    hw_grid_destroy(grid);
    return finish("largest error, over the pulse's height", error, 0, 0.025);
}
