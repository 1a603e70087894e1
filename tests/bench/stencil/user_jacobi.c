/* Jacobi's iteration in 2D, with the exact norm of the change at every step. */
#include "user.h"

HW_INLINE void jacobi(hw_point_f64 p, const hw_no_params *none)
{
    (void)none;
    const double mean =
        (HW_IN(p, 0, -1, 0, 0) + HW_IN(p, 0, 1, 0, 0) + HW_IN(p, 0, 0, -1, 0) + HW_IN(p, 0, 0, 1, 0)) / 4;
    const double change = mean - HW_IN(p, 0, 0, 0, 0);
    HW_OUT(p, 0) = mean;
    HW_OUT(p, 1) = change * change;
}
HW_STENCIL(jacobi_kernel, jacobi, f64, 1, 2, hw_no_params);

static double guess(void *context, const hw_index cell[3])
{
    (void)context;
    return sqrt(noise(cell));
}

int main(int argc, char **argv)
{
    job work = create_job(argc, argv, 2, 0);
    hw_field *u = add_field(&work, "u", HW_F64);
    check(hw_reduction_create(work.grid, HW_REDUCE_SUM | HW_REDUCE_EACH_STEP, &work.reduction));
    hw_reduction *squares = work.reduction;
    const hw_stage stage = {sizeof stage, &jacobi_kernel, NULL, {u}, {u}, .radius = 1, .reductions = {NULL, squares}};
    check(hw_stencil_add_stage(work.stencil, &stage));
    hw_field_fill(u, guess, NULL);
    time_steps(&work);

    double norms = 0;
    for (hw_index step = 0; step < work.steps; step++) norms += sqrt(hw_reduction_read(squares)[step].sum);
    return report(&work, norms);
}
