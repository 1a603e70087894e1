/* One rod by two steppers: du/dt = u'' + cos(t) sin(x) on 0 < x < pi, from u = 0 and with both ends held at 0.
 * RK4 takes any right-hand side that a stage can write. Crank-Nicolson takes only diffusion, but in far longer steps.
 * Run: mpiexec -n 2 ./time_steppers */
#include "example.h"

enum { CELLS = 64 };

static const hw_grid_desc rod = {.size = sizeof rod, .dimensions = 1, .cells = {CELLS}, .extent = {PI}};

HW_INLINE void rate(hw_point_f64 p, const hw_clock *clock)
{
    const double h = PI / CELLS, x = (HW_INDEX(p, 0) + 0.5) * h, t = hw_clock_time(clock, HW_STEP(p));
    const double curvature = (HW_IN(p, 0, -1, 0, 0) - 2 * HW_IN(p, 0, 0, 0, 0) + HW_IN(p, 0, 1, 0, 0)) / (h * h);
    HW_OUT(p, 0) = curvature + cos(t) * sin(x);
}
HW_STENCIL(rate_kernel, rate, f64, 1, 1, hw_clock);

static void by_rk4(hw_grid *grid, hw_field *u)
{
    hw_field *dudt;
    check(hw_field_create(grid, "du/dt", HW_F64, 0, &dudt));
    const hw_boundary cold = {.size = sizeof cold, .mirror = -1};
    check(hw_field_set_boundary(u, HW_XMIN, &cold));
    check(hw_field_set_boundary(u, HW_XMAX, &cold));

    hw_explicit *stepper;
    hw_clock clock = {.step = 1e-3};
    const hw_stage stage = {
        .size = sizeof stage, .kernel = &rate_kernel, .params = &clock, .inputs = {u}, .outputs = {dudt}, .radius = 1};
    const hw_explicit_desc desc = {.size = sizeof desc,
                                   .method = HW_RK4,
                                   .clock = &clock,
                                   .fields = (hw_field *[]){u, NULL},
                                   .rates = (hw_field *[]){dudt, NULL},
                                   .stages = (const hw_stage *[]){&stage, NULL}};
    check(hw_explicit_create(grid, &desc, &stepper));
    check(hw_explicit_run(stepper, 0, 1000));
    hw_explicit_destroy(stepper);
    hw_field_destroy(dudt);
}

static hw_status heat(void *context, const hw_interval *when, const hw_view *b)
{
    (void)context;
    for (hw_index i = b->owned.lo[0]; i < b->owned.hi[0]; i++)
        HW_AT(*b, double, i, 0, 0) += cos(when->time) * sin(hw_cell_centre(&rod, 0, i));
    return HW_OK;
}

static void by_crank_nicolson(hw_grid *grid, hw_field *u)
{
    hw_multigrid *solver;
    const hw_multigrid_desc body = {.size = sizeof body,
                                    .conductivity.value = 1,
                                    .diagonal.value = 1, /* the capacity */
                                    .walls = {{.kind = HW_DIRICHLET}, {.kind = HW_DIRICHLET}}};
    check(hw_multigrid_create(grid, &body, &solver));

    hw_implicit *stepper;
    const hw_clock clock = {.step = 0.02};
    const hw_implicit_desc desc = {
        .size = sizeof desc, .method = HW_CRANK_NICOLSON, .clock = &clock, .u = u, .load = heat};
    check(hw_implicit_create(solver, &desc, &stepper));
    check(hw_implicit_run(stepper, 0, 50, NULL, NULL));
    hw_implicit_destroy(stepper);
    hw_multigrid_destroy(solver);
}

static double error_of(void (*advance)(hw_grid *, hw_field *), hw_grid *grid)
{
    hw_field *u;
    hw_summary summary;
    check(hw_field_create(grid, "u", HW_F64, 0, &u));
    advance(grid, u);
    check(hw_field_summarise(u, &summary));
    hw_field_destroy(u);
    return fabs(summary.sum / CELLS - (cos(1) + sin(1) - exp(-1)) / PI);
}

int main(void)
{
    start();
    hw_grid *grid;
    check(hw_grid_create(MPI_COMM_WORLD, &rod, NULL, &grid));
    const double errors = error_of(by_rk4, grid) + error_of(by_crank_nicolson, grid);
    hw_grid_destroy(grid);
    return finish("errors in the mean at t = 1", errors, 0, 3e-4);
}
