/* Conjugate gradients for Poisson's equation in 2D, with exact dot products. A step is an iteration. */
#include "user.h"

/* Inputs: the direction and the residual. */
HW_INLINE void turn(hw_point_f64 p, const double *beta)
{
    HW_OUT(p, 0) = HW_IN(p, 1, 0, 0, 0) + *beta * HW_IN(p, 0, 0, 0, 0);
}
HW_STENCIL(turn_kernel, turn, f64, 2, 1, double);

HW_INLINE void apply(hw_point_f64 p, const hw_no_params *none)
{
    (void)none;
    const double around = HW_IN(p, 0, -1, 0, 0) + HW_IN(p, 0, 1, 0, 0) + HW_IN(p, 0, 0, -1, 0) + HW_IN(p, 0, 0, 1, 0);
    HW_OUT(p, 0) = 4 * HW_IN(p, 0, 0, 0, 0) - around;
    HW_OUT(p, 1) = HW_OUT(p, 0) * HW_IN(p, 0, 0, 0, 0);
}
HW_STENCIL(apply_kernel, apply, f64, 1, 2, hw_no_params);

/* Inputs: the direction and its product. Outputs: the solution, the residual and its square. */
HW_INLINE void advance(hw_point_f64 p, const double *alpha)
{
    HW_OUT(p, 0) += *alpha * HW_IN(p, 0, 0, 0, 0);
    HW_OUT(p, 1) -= *alpha * HW_IN(p, 1, 0, 0, 0);
    HW_OUT(p, 2) = HW_OUT(p, 1) * HW_OUT(p, 1);
}
HW_STENCIL(advance_kernel, advance, f64, 2, 3, double);

static double load(void *context, const hw_index cell[3])
{
    (void)context;
    return sqrt(noise(cell)) - 2.0 / 3;
}

int main(int argc, char **argv)
{
    job work = create_job(argc, argv, 2, 0);
    hw_field *x = add_field(&work, "x", HW_F64), *r = add_field(&work, "r", HW_F64);
    hw_field *p = add_field(&work, "p", HW_F64), *q = add_field(&work, "q", HW_F64);
    hw_stencil *search = work.stencil, *update;
    double alpha = 0, beta = 0, squares;
    check(hw_reduction_create(work.grid, HW_REDUCE_SUM, &work.reduction));
    hw_reduction *dot = work.reduction;
    check(hw_stencil_create(work.grid, &update));
    check(hw_stencil_add_stage(search, &(hw_stage){sizeof(hw_stage), &turn_kernel, &beta, {p, r}, {p}, .radius = 0}));
    check(hw_stencil_add_stage(
        search, &(hw_stage){sizeof(hw_stage), &apply_kernel, NULL, {p}, {q}, 1, .reductions = {NULL, dot}}));
    check(hw_stencil_add_stage(
        update, &(hw_stage){sizeof(hw_stage), &advance_kernel, &alpha, {p, q}, {x, r}, .reductions = {[2] = dot}}));
    for (int face = HW_XMIN; face <= HW_YMAX; face++)
        check(hw_field_set_boundary(p, (hw_face)face, &(hw_boundary){.size = sizeof(hw_boundary), .mirror = -1}));
    hw_field_fill(r, load, NULL);
    check(hw_field_dot(r, r, &squares));

    for (hw_index step = -WARM_UP; step < work.steps; step++) {
        if (step == 0) start_clock(&work);
        check(hw_stencil_run(search, 0, 1));
        alpha = squares / hw_reduction_read(dot)->sum;
        check(hw_stencil_run(update, 0, 1));
        beta = hw_reduction_read(dot)->sum / squares;
        squares = hw_reduction_read(dot)->sum;
    }
    stop_clock(&work);
    hw_stencil_destroy(update);
    return report(&work, squares);
}
