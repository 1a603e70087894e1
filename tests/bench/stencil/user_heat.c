/* The 2D heat step as a user writes it with HW_STENCIL. */
#include "user.h"

HW_INLINE void heat(hw_point_f64 p, const double *rate)
{
    const double along = HW_IN(p, 0, -1, 0, 0) + HW_IN(p, 0, 1, 0, 0),
                 across = HW_IN(p, 0, 0, -1, 0) + HW_IN(p, 0, 0, 1, 0);
    HW_OUT(p, 0) = (1 - 4 * *rate) * HW_IN(p, 0, 0, 0, 0) + *rate * (along + across);
}
HW_STENCIL(heat_kernel, heat, f64, 1, 1, double);

static double ripple(void *context, const hw_index cell[3])
{
    (void)context;
    return 1 + (double)((cell[0] + 7 * cell[1]) % 64);
}

int main(int argc, char **argv)
{
    job work = create_job(argc, argv, 2, 0);
    const double rate = 0.2;
    hw_field *u = add_field(&work, "u", HW_F64);
    check(
        hw_stencil_add_stage(work.stencil, &(hw_stage){sizeof(hw_stage), &heat_kernel, &rate, {u}, {u}, .radius = 1}));
    hw_field_fill(u, ripple, NULL);
    time_steps(&work);
    return report(&work, total(u));
}
