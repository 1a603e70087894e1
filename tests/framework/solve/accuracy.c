/* hw_multigrid_solve against a dense solve and analytic answers. */
#include "dense.h"

#include <float.h>
#include <omp.h>

static void random_problems_match_gaussian_elimination(void **state)
{
    (void)state;
    static problem task;
    static const double zeros[MOST_CELLS];
    for (int number = 0; number < 72; number++) {
        problem_create(number, number / 18 % 2, &task);
        double expected[MOST_CELLS], found[MOST_CELLS], flows[6];
        problem_solve(&task, 1, 0, task.b, expected, flows);
        hw_multigrid *solver;
        hw_solve_report report;
        hw_field *b = field_of(task.grid, task.b, 0), *x = number % 5 ? field_of(task.grid, NULL, NAN) : b;
        assert_ok(hw_multigrid_create(task.grid, &task.desc, &solver));
        assert_ok(hw_multigrid_solve(solver, b, x, NULL, &report));
        gather(x, found);
        assert_near(largest_difference(found, expected, task.count), 0,
                    1e-8 * largest_difference(expected, zeros, task.count));
        assert_near(largest_difference(report.flows, flows, 6), 0, 1e-8 * (1 + largest_difference(flows, zeros, 6)));
        assert_true(report.iterations > 0 && report.residual < 1e-9);
        hw_multigrid_destroy(solver);
        if (x != b) hw_field_destroy(x);
        hw_field_destroy(b);
        problem_release(&task);
    }
}

/* u = exp(x) sin(y) solves 3 u - div((1 + x) grad u) = 2 u. */
static double exact(void *context, const hw_index at[3])
{
    return exp(hw_cell_centre(context, 0, at[0])) * sin(hw_cell_centre(context, 1, at[1]));
}

static double twice_exact(void *context, const hw_index at[3])
{
    return 2 * exact(context, at);
}

static double rising(void *context, const hw_index at[3])
{
    return 1 + hw_cell_centre(context, 0, at[0]);
}

static hw_status exact_walls(void *context, hw_face face, const hw_interval *when, const hw_view *values)
{
    (void)when;
    EACH_CELL (values->owned, at) {
        const double x = hw_cell_centre(context, 0, at[0]), y = hw_cell_centre(context, 1, at[1]);
        const double by_face[] = {sin(y), exp(1) * sin(y) * (1 + 2. / 5), 0, (1 + x) * exp(x) * cos(1)};
        *cell_of(values, at) = by_face[face];
    }
    return HW_OK;
}

typedef struct {
    hw_grid_desc shape;
    hw_grid *grid;
    hw_field *k, *b, *u;
    hw_multigrid *solver;
} helmholtz;

static void helmholtz_create(hw_index cells, const hw_options *options, helmholtz *self)
{
    self->shape =
        (hw_grid_desc){.size = sizeof self->shape, .dimensions = 2, .cells = {cells, cells, 1}, .extent = {1, 1}};
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &self->shape, options, &self->grid));
    hw_field_fill(self->k = field_of(self->grid, NULL, 0), rising, &self->shape);
    hw_field_fill(self->b = field_of(self->grid, NULL, 0), twice_exact, &self->shape);
    self->u = field_of(self->grid, NULL, 0);
    hw_multigrid_desc desc = {
        .size = sizeof desc,
        .conductivity.field = self->k,
        .diagonal.value = 3,
        .tolerance = 1e-10,
        .walls = {{.kind = HW_DIRICHLET}, {.kind = HW_ROBIN, .film = 5}, {.kind = HW_DIRICHLET}, {.kind = HW_NEUMANN}}};
    for (int face = 0; face < 4; face++) {
        desc.walls[face].function = exact_walls;
        desc.walls[face].context = &self->shape;
    }
    assert_ok(hw_multigrid_create(self->grid, &desc, &self->solver));
}

/* Returns the largest error. */
static double helmholtz_release(helmholtz *self)
{
    double *found = malloc(hw_box_cells(all_cells(&self->shape)) * sizeof *found), error = 0;
    gather(self->u, found);
    EACH_CELL (all_cells(&self->shape), at)
        error = fmax(error, fabs(found[number_of(&self->shape, at)] - exact(&self->shape, at)));
    free(found);
    hw_multigrid_destroy(self->solver);
    hw_field_destroy(self->k);
    hw_field_destroy(self->b);
    hw_field_destroy(self->u);
    hw_grid_destroy(self->grid);
    return error;
}

static void error_is_second_order_and_iterations_do_not_grow(void **state)
{
    (void)state;
    double errors[2];
    for (int level = 0; level < 2; level++) {
        helmholtz task;
        hw_solve_report report;
        helmholtz_create(level ? 148 : 37, NULL, &task);
        assert_ok(hw_multigrid_solve(task.solver, task.b, task.u, NULL, &report));
        assert_in_range(report.iterations, 2, 12);
        errors[level] = helmholtz_release(&task);
    }
    assert_near(log2(errors[0] / errors[1]) / 2, 2, 0.1);
}

static bool after_countdown(void *context)
{
    return --*(int *)context == 0;
}

static void an_interrupted_solve_goes_on_from_its_guess(void **state)
{
    (void)state;
    helmholtz task;
    hw_solve_report report;
    int countdown = 2;
    hw_interruption interruption = {after_countdown, &countdown, false};
    hw_solve_desc desc = {.size = sizeof desc, .interruption = &interruption};
    helmholtz_create(37, NULL, &task);
    assert_ok(hw_multigrid_solve(task.solver, task.b, task.u, &desc, &report));
    assert_true(interruption.happened && report.iterations == 2 && report.residual > 1e-8);
    desc.flags = HW_SOLVE_FROM_GUESS;
    desc.iterations = report.iterations;
    assert_ok(hw_multigrid_solve(task.solver, task.b, task.u, &desc, &report));
    assert_true(!interruption.happened && report.iterations > 3 && report.residual <= 1e-10);
    desc.iterations = 0;
    assert_ok(hw_multigrid_solve(task.solver, task.b, task.u, &desc, &report));
    assert_in_range(report.iterations, 0, 1);
    assert_near(helmholtz_release(&task), 0, 5e-4);
}

static void a_singular_system_keeps_its_mean(void **state)
{
    (void)state;
    hw_grid *grid = grid_of((hw_grid_desc){.dimensions = 2, .cells = {23, 11}, .periodic = {0, 1}, .extent = {1, 1}});
    const hw_multigrid_desc desc = {
        .size = sizeof desc, .conductivity.value = 2, .walls = {{.value = 6}, {.value = -6}}};
    hw_multigrid *solver;
    hw_field *x = field_of(grid, NULL, 7);
    double found[23 * 11];
    assert_ok(hw_multigrid_create(grid, &desc, &solver));
    assert_ok(hw_multigrid_solve(solver, NULL, x, NULL, NULL));
    gather(x, found);
    for (int i = 0; i < 23 * 11; i++) assert_near(found[i], 7 - 3 * ((i % 23 + 0.5) / 23 - 0.5), 1e-7);
    hw_multigrid_destroy(solver);
    hw_field_destroy(x);
    hw_grid_destroy(grid);
}

static bool flushes(void)
{
    volatile double least = DBL_MIN, half = least / 2;
    return half == 0;
}

static hw_status note_settings(void *context, const hw_interval *when, const hw_view *b)
{
    (void)when, (void)b;
    *(int *)context = flushes() ? omp_get_max_threads() : 0;
    return HW_OK;
}

static void threads_and_floating_point_mode_are_put_back(void **state)
{
    (void)state;
    hw_options *options;
    helmholtz task;
    int threads_inside = 0, flushing = 0;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "threads", "2"));
    omp_set_num_threads(3);
    omp_set_dynamic(true);
    helmholtz_create(20, options, &task);
    const hw_solve_desc desc = {.size = sizeof desc, .load = note_settings, .context = &threads_inside};
    assert_ok(hw_multigrid_solve(task.solver, task.b, task.u, &desc, NULL));
    assert_int_equal(threads_inside, 2);
    assert_true(omp_get_max_threads() == 3 && omp_get_dynamic());
    omp_set_dynamic(false);
#pragma omp parallel reduction(+ : flushing)
    flushing += flushes();
    assert_int_equal(flushing, 0);
    helmholtz_release(&task);
    hw_options_destroy(options);
}

HW_INLINE void blur(hw_point_f64 p, const hw_no_params *none)
{
    (void)none;
    HW_OUT(p, 0) = HW_IN(p, 0, -9, 0, 0) + HW_IN(p, 0, 0, 9, 0);
}
HW_STENCIL(blur_kernel, blur, f64, 1, 1, hw_no_params);

/* Widening its ghost cells moves the field. */
static void a_stencil_may_read_the_diagonal_between_solves(void **state)
{
    (void)state;
    hw_grid *grid = grid_of((hw_grid_desc){.dimensions = 2, .cells = {23, 19}});
    hw_field *diagonal = field_of(grid, NULL, 4), *b = field_of(grid, NULL, 2), *x = field_of(grid, NULL, 0);
    const hw_multigrid_desc desc = {.size = sizeof desc, .conductivity.value = 1, .diagonal.field = diagonal};
    const hw_stage stage = {
        .size = sizeof stage, .kernel = &blur_kernel, .inputs = {diagonal}, .outputs = {x}, .radius = 9};
    hw_multigrid *solver;
    hw_stencil *stencil;
    hw_summary found;
    assert_ok(hw_multigrid_create(grid, &desc, &solver));
    assert_ok(hw_stencil_create(grid, &stencil));
    assert_ok(hw_stencil_add_stage(stencil, &stage));
    assert_ok(hw_stencil_run(stencil, 0, 1));
    assert_ok(hw_multigrid_solve(solver, b, x, NULL, NULL));
    assert_ok(hw_field_summarise(x, &found));
    assert_near(found.min, 0.5, 1e-7);
    assert_near(found.max, 0.5, 1e-7);
    hw_stencil_destroy(stencil);
    hw_multigrid_destroy(solver);
    hw_field_destroy(diagonal);
    hw_field_destroy(b);
    hw_field_destroy(x);
    hw_grid_destroy(grid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_problems_match_gaussian_elimination),
        cmocka_unit_test(error_is_second_order_and_iterations_do_not_grow),
        cmocka_unit_test(an_interrupted_solve_goes_on_from_its_guess),
        cmocka_unit_test(a_singular_system_keeps_its_mean),
        cmocka_unit_test(a_stencil_may_read_the_diagonal_between_solves),
        cmocka_unit_test(threads_and_floating_point_mode_are_put_back),
    };
    return run_on_ranks("multigrid accuracy", tests, sizeof tests / sizeof *tests);
}
