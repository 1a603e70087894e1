/* Acoustics of order 8 in floats, with a speed that varies, a point source and a line of receivers. Three arrays. */
#include "user.h"

enum { RECEIVERS = 81 };

HW_INLINE float ring(hw_point_f32 p, int r)
{
    return (HW_IN(p, 0, -r, 0, 0) + HW_IN(p, 0, r, 0, 0)) + (HW_IN(p, 0, 0, -r, 0) + HW_IN(p, 0, 0, r, 0)) +
           (HW_IN(p, 0, 0, 0, -r) + HW_IN(p, 0, 0, 0, r));
}

/* Inputs: the present level, the previous one, and (speed * step / spacing)^2. */
HW_INLINE void leapfrog(hw_point_f32 p, const hw_no_params *none)
{
    (void)none;
    const float present = HW_IN(p, 0, 0, 0, 0);
    const float laplacian =
        -205.F / 24 * present + 1.6F * ring(p, 1) - 0.2F * ring(p, 2) + 8.F / 315 * ring(p, 3) - 1.F / 560 * ring(p, 4);
    HW_OUT(p, 0) = 2 * present - HW_IN(p, 1, 0, 0, 0) + HW_IN(p, 2, 0, 0, 0) * laplacian;
}
HW_STENCIL(leapfrog_kernel, leapfrog, f32, 3, 1, hw_no_params);

static double rock(void *context, const hw_index cell[3])
{
    (void)context;
    return 0.0625 + 0.0625 * noise(cell);
}

static double murmur(void *context, const hw_index cell[3])
{
    (void)context;
    return 1e-3 * (noise(cell) - 0.5);
}

static hw_status ricker(void *context, hw_index step, double *amplitudes)
{
    (void)context;
    const double phase = pow((double)(step - 20) / 8, 2);
    amplitudes[0] = (1 - 2 * phase) * exp(-phase);
    return HW_OK;
}

int main(int argc, char **argv)
{
    job work = create_job(argc, argv, 3, 0);
    hw_field *previous = add_field(&work, "previous", HW_F32), *present = add_field(&work, "present", HW_F32);
    hw_field *courant = add_field(&work, "courant", HW_F32);

    const double side = (double)work.n - 1;
    double line[RECEIVERS][3];
    for (int i = 0; i < RECEIVERS; i++)
        memcpy(line[i], (double[]){(0.1 + 0.01 * i) * side, 0.5 * side, 0.2 * side}, sizeof *line);
    const hw_points shot = {.size = sizeof shot, .count = 1, .positions = (double[]){side / 2, side / 2, side / 5}};
    check(hw_receivers_create(work.grid, &(hw_points){sizeof(hw_points), RECEIVERS, .positions = *line},
                              &work.receivers));

    const hw_stage stage = {.size = sizeof stage,
                            .kernel = &leapfrog_kernel,
                            .inputs = {present, previous, courant},
                            .outputs = {previous},
                            .radius = 4,
                            .flags = HW_STAGE_FLUSH_SUBNORMALS};
    const hw_source source = {.size = sizeof source, .points = &shot, .amplitudes = ricker};
    check(hw_stencil_add_stage(work.stencil, &stage));
    check(hw_stencil_add_source(work.stencil, previous, &source));
    check(hw_stencil_add_receivers(work.stencil, previous, work.receivers));
    check(hw_stencil_add_rotation(work.stencil, (hw_field *[]){previous, present}, 2));
    hw_field_fill(courant, rock, NULL);
    hw_field_fill(present, murmur, NULL);
    time_steps(&work);

    double heard = total(present);
    for (hw_index i = 0; i < work.steps * RECEIVERS; i++) heard += hw_receivers_read(work.receivers)[i];
    return report(&work, heard);
}
