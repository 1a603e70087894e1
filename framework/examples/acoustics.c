/* A pulse from a point above faster rock, and its echo at a line of receivers: order 8 in space, leapfrog in time. The
 * source and receivers work inside time tiling, and the run takes three arrays. Run: mpiexec -n 2 ./acoustics */
#include "example.h"

/* Lengths are in cells. The rock starts at the face below cell ROCK, and sound has a speed of 1 before it. */
enum { CELLS = 48, SHOT = 24, ROCK = 36, STEPS = 164, RECEIVERS = 4 };
static const double dt = 0.25, rock_speed = 1.5, peak_time = 12, pulse_width = 4;

HW_INLINE float ring(hw_point_f32 p, int r)
{
    return HW_IN(p, 0, -r, 0, 0) + HW_IN(p, 0, r, 0, 0) + HW_IN(p, 0, 0, -r, 0) + HW_IN(p, 0, 0, r, 0) +
           HW_IN(p, 0, 0, 0, -r) + HW_IN(p, 0, 0, 0, r);
}

/* Inputs: the present level, the previous one, and (speed * dt)^2. */
HW_INLINE void leapfrog(hw_point_f32 p, const hw_no_params *none)
{
    (void)none;
    static const float weights[] = {-205.F / 72, 8.F / 5, -1.F / 5, 8.F / 315, -1.F / 560};
    float laplacian = 3 * weights[0] * HW_IN(p, 0, 0, 0, 0);
    for (int r = 1; r <= 4; r++) laplacian += weights[r] * ring(p, r);
    HW_OUT(p, 0) = 2 * HW_IN(p, 0, 0, 0, 0) - HW_IN(p, 1, 0, 0, 0) + HW_IN(p, 2, 0, 0, 0) * laplacian;
}
HW_STENCIL(leapfrog_kernel, leapfrog, f32, 3, 1, hw_no_params);

static double layers(void *context, const hw_index cell[3])
{
    (void)context;
    return pow((cell[2] < ROCK ? 1 : rock_speed) * dt, 2);
}

/* A Ricker wavelet. */
static hw_status emit(void *context, hw_index step, double *amplitudes)
{
    (void)context;
    const double phase = pow(((double)step * dt - peak_time) / pulse_width, 2);
    amplitudes[0] = dt * dt * (1 - 2 * phase) * exp(-phase);
    return HW_OK;
}

int main(void)
{
    start();
    hw_grid *grid;
    hw_field *previous, *present, *courant;
    check(hw_grid_create(MPI_COMM_WORLD, &(hw_grid_desc){sizeof(hw_grid_desc), 3, .cells = {CELLS, CELLS, CELLS}}, NULL,
                         &grid));
    check(hw_field_create(grid, "previous", HW_F32, 0, &previous));
    check(hw_field_create(grid, "present", HW_F32, 0, &present));
    check(hw_field_create(grid, "courant", HW_F32, 0, &courant));
    hw_field_fill(courant, layers, NULL);

    hw_receivers *receivers;
    const double line[RECEIVERS][3] = {{SHOT, SHOT, 20}, {SHOT, SHOT, 19.5}, {SHOT, SHOT, 19}, {SHOT, SHOT, 18}};
    const hw_points shot = {.size = sizeof shot, .count = 1, .positions = (double[]){SHOT, SHOT, SHOT}};
    check(hw_receivers_create(grid, &(hw_points){sizeof(hw_points), RECEIVERS, .positions = *line}, &receivers));

    hw_stencil *stencil;
    const hw_stage stage = {.size = sizeof stage,
                            .kernel = &leapfrog_kernel,
                            .inputs = {present, previous, courant},
                            .outputs = {previous},
                            .radius = 4,
                            .flags = HW_STAGE_FLUSH_SUBNORMALS};
    check(hw_stencil_create(grid, &stencil));
    check(hw_stencil_add_stage(stencil, &stage));
    check(
        hw_stencil_add_source(stencil, previous, &(hw_source){sizeof(hw_source), .points = &shot, .amplitudes = emit}));
    check(hw_stencil_add_receivers(stencil, previous, receivers));
    check(hw_stencil_add_rotation(stencil, (hw_field *[]){previous, present}, 2));
    check(hw_stencil_run(stencil, 0, STEPS));

    /* The echo comes from the shot's mirror image, r away. It arrives r later, and 4 pi r times weaker. */
    const double *heard = hw_receivers_read(receivers);
    double reflected = 0;
    for (int i = 0; i < RECEIVERS; i++) {
        const double r = 2 * ROCK - 1 - SHOT - line[i][2];
        const int step = (int)((peak_time + r) / dt) - 1;
        reflected += 4 * PI * r * heard[step * RECEIVERS + i] / RECEIVERS;
    }
    hw_stencil_destroy(stencil);
    hw_receivers_destroy(receivers);
    hw_field_destroy(previous);
    hw_field_destroy(present);
    hw_field_destroy(courant);
    hw_grid_destroy(grid);
    return finish("reflection coefficient", reflected, (rock_speed - 1) / (rock_speed + 1), 0.02);
}
