/* The implicit steppers against dense solves and analytic answers. */
#include "dense.h"

static hw_status add_b(void *context, const hw_interval *when, const hw_view *b)
{
    const problem *task = context;
    EACH_CELL (b->owned, at) *cell_of(b, at) += when->time * task->b[number_of(hw_grid_describe(task->grid), at)];
    return HW_OK;
}

/* Steps from number 2 on are not damped. */
static void steps_match_the_theta_method(void **state)
{
    (void)state;
    static problem task;
    for (int number = 0; number < 18; number++) {
        const double theta = number % 2 ? 0.5 : 1;
        const hw_clock clock = {.start = 0.3, .step = 0.05, .first = 5};
        problem_create(100 + number, true, &task);
        double expected[MOST_CELLS], b[MOST_CELLS], x[MOST_CELLS], flows[6], totals[6] = {0};
        for (int i = 0; i < task.count; i++) expected[i] = sin(i);
        hw_field *u = field_of(task.grid, expected, 0);
        for (int step = 0; step < 3; step++) {
            const double shift = 1 / (theta * clock.step), time = clock.start + (step + 0.5) * clock.step;
            for (int i = 0; i < task.count; i++) b[i] = shift * task.diagonal[i] * expected[i] + time * task.b[i];
            problem_solve(&task, shift, time, b, x, flows);
            for (int i = 0; i < task.count; i++) expected[i] += (x[i] - expected[i]) / theta;
            for (int face = 0; face < 6; face++) totals[face] += clock.step * flows[face];
        }
        const hw_implicit_desc desc = {.size = sizeof desc,
                                       .method = theta == 1 ? HW_BACKWARD_EULER : HW_CRANK_NICOLSON,
                                       .clock = &clock,
                                       .u = u,
                                       .load = add_b,
                                       .context = &task};
        hw_multigrid *solver;
        hw_implicit *stepper;
        hw_step_report report;
        assert_ok(hw_multigrid_create(task.grid, &task.desc, &solver));
        assert_ok(hw_implicit_create(solver, &desc, &stepper));
        assert_ok(hw_implicit_run(stepper, 5, 3, NULL, &report));
        gather(u, x);
        assert_int_equal(report.steps, 3);
        assert_near(largest_difference(x, expected, task.count), 0, 1e-8);
        assert_near(largest_difference(report.flows, totals, 6), 0,
                    1e-8 * (1 + largest_difference(totals, (double[6]){0}, 6)));
        hw_implicit_destroy(stepper);
        hw_multigrid_destroy(solver);
        hw_field_destroy(u);
        problem_release(&task);
    }
}

enum { WIDTH = 17, HEIGHT = 11, CELLS = WIDTH * HEIGHT };

/* Both walls across x have the value `wall(t)`, and the load is `load(t)` everywhere. */
typedef struct {
    double (*wall)(double), (*load)(double);
    hw_index jump_step, monitored;
    hw_clock clock;
    hw_grid *grid;
    hw_multigrid *solver;
    hw_implicit_desc desc;
    hw_implicit *stepper;
    double values[CELLS];
} plate;

static hw_status give_wall(void *context, hw_face face, const hw_interval *when, const hw_view *values)
{
    (void)face;
    *(double *)values->data = ((plate *)context)->wall(when->time);
    return HW_OK;
}

static hw_status give_load(void *context, const hw_interval *when, const hw_view *b)
{
    const plate *self = context;
    EACH_CELL (b->owned, at) *cell_of(b, at) += self->load ? self->load(when->time) : 0;
    return HW_OK;
}

/* Only one rank knows. */
static hw_status tell_jump(void *context, hw_index step, bool *found)
{
    *found = world_rank() == 0 && step == ((plate *)context)->jump_step;
    return HW_OK;
}

static void count_step(void *context, hw_index step, const hw_view *u, const hw_step_report *report)
{
    (void)step, (void)u;
    ((plate *)context)->monitored += report->steps;
}

static void plate_create(hw_time_method method, plate *self)
{
    const hw_condition wall = {
        .kind = HW_DIRICHLET, .function = give_wall, .context = self, .flags = HW_BOUNDARY_UNIFORM};
    const hw_multigrid_desc body = {
        .size = sizeof body, .conductivity.value = 1, .diagonal.value = 1, .walls = {wall, wall}, .tolerance = 1e-11};
    self->grid = grid_of((hw_grid_desc){.dimensions = 2, .cells = {WIDTH, HEIGHT}, .extent = {1, 1}});
    self->desc = (hw_implicit_desc){sizeof self->desc, method,    &self->clock, field_of(self->grid, NULL, 0),
                                    give_load,         tell_jump, count_step,   self};
    assert_ok(hw_multigrid_create(self->grid, &body, &self->solver));
    assert_ok(hw_implicit_create(self->solver, &self->desc, &self->stepper));
}

static void plate_finish(plate *self)
{
    gather(self->desc.u, self->values);
    hw_implicit_destroy(self->stepper);
    hw_multigrid_destroy(self->solver);
    hw_field_destroy(self->desc.u);
    hw_grid_destroy(self->grid);
}

/* u = exp(t) - 1 everywhere, so the grid adds no error. */
static double error_with(hw_time_method method, int steps)
{
    plate run = {.wall = expm1, .load = exp, .clock.step = 1. / steps};
    run.jump_step = -1;
    plate_create(method, &run);
    assert_ok(hw_implicit_run(run.stepper, 0, steps, NULL, NULL));
    plate_finish(&run);
    double error = 0;
    for (int i = 0; i < CELLS; i++) error = fmax(error, fabs(run.values[i] - expm1(1)));
    return error;
}

static void orders_are_one_and_two(void **state)
{
    (void)state;
    assert_near(log2(error_with(HW_BACKWARD_EULER, 10) / error_with(HW_BACKWARD_EULER, 20)), 1, 0.1);
    assert_near(log2(error_with(HW_CRANK_NICOLSON, 10) / error_with(HW_CRANK_NICOLSON, 20)), 2, 0.1);
}

static double switched_on(double time)
{
    return time > 0.5;
}

static double overshoot(const plate *self)
{
    double most = 0;
    for (int i = 0; i < CELLS; i++) most = fmax(most, self->values[i] - 1);
    return most;
}

static void a_declared_jump_is_damped_also_after_a_restart(void **state)
{
    (void)state;
    plate unbroken = {.wall = switched_on, .jump_step = 5, .clock.step = 0.1}, restarted = unbroken,
          undeclared = unbroken;
    undeclared.jump_step = -1;
    plate *runs[] = {&unbroken, &restarted, &undeclared};
    for (int i = 0; i < 3; i++) {
        plate *run = runs[i];
        plate_create(HW_CRANK_NICOLSON, run);
        assert_ok(hw_implicit_run(run->stepper, 0, 7, NULL, NULL));
        if (run == &restarted) {
            hw_implicit_destroy(run->stepper);
            assert_ok(hw_implicit_create(run->solver, &run->desc, &run->stepper));
        }
        assert_ok(hw_implicit_run(run->stepper, 7, 3, NULL, NULL));
        plate_finish(run);
    }
    assert_true(overshoot(&undeclared) > 0.3 && overshoot(&unbroken) == 0);
    assert_memory_equal(unbroken.values, restarted.values, sizeof unbroken.values);
}

static bool in_second_step(void *context)
{
    return ((plate *)context)->monitored == 1;
}

static void an_interrupted_step_leaves_no_trace(void **state)
{
    (void)state;
    plate unbroken = {.wall = cos, .jump_step = -1, .clock.step = 0.1}, broken = unbroken;
    hw_interruption interruption = {in_second_step, &broken, false};
    hw_step_report report;
    plate_create(HW_CRANK_NICOLSON, &unbroken);
    plate_create(HW_CRANK_NICOLSON, &broken);
    assert_ok(hw_implicit_run(unbroken.stepper, 0, 3, NULL, NULL));
    assert_ok(hw_implicit_run(broken.stepper, 0, 3, &interruption, &report));
    assert_true(interruption.happened && report.steps == 1);
    assert_ok(hw_implicit_run(broken.stepper, 1, 2, NULL, NULL));
    plate_finish(&unbroken);
    plate_finish(&broken);
    assert_int_equal(broken.monitored, 3);
    assert_memory_equal(unbroken.values, broken.values, sizeof broken.values);
}

static double overflowing(double time)
{
    return time > 0.2 ? INFINITY : 1;
}

static void mistakes_are_refused(void **state)
{
    (void)state;
    plate run = {.wall = overflowing, .clock.step = 0.1};
    hw_implicit *stepper;
    hw_step_report report;
    hw_view view;
    plate_create(HW_BACKWARD_EULER, &run);
    hw_implicit_desc desc = run.desc;
    desc.method = HW_RK4;
    assert_refused(hw_implicit_create(run.solver, &desc, &stepper), HW_ERR_ARGUMENT, "method = 2");
    desc = run.desc, desc.clock = NULL;
    assert_refused(hw_implicit_create(run.solver, &desc, &stepper), HW_ERR_ARGUMENT, "clock is NULL");
    desc = run.desc, desc.u = NULL;
    assert_refused(hw_implicit_create(run.solver, &desc, &stepper), HW_ERR_ARGUMENT, "u is NULL");
    hw_multigrid *no_capacity;
    assert_ok(hw_multigrid_create(
        run.grid, &(hw_multigrid_desc){.size = sizeof(hw_multigrid_desc), .conductivity.value = 1}, &no_capacity));
    assert_refused(hw_implicit_create(no_capacity, &run.desc, &stepper), HW_ERR_ARGUMENT, "capacity");
    assert_null(stepper);
    hw_multigrid_destroy(no_capacity);

    assert_refused(hw_implicit_run(run.stepper, 0, -1, NULL, NULL), HW_ERR_ARGUMENT, "cannot take -1 steps");
    if (world_rank() == 1) assert_ok(hw_field_map(run.desc.u, HW_READ, &view));
    assert_refused(hw_implicit_run(run.stepper, 0, 1, NULL, NULL), HW_ERR_STATE, "is mapped");
    if (world_rank() == 1) hw_field_unmap(run.desc.u);
    assert_refused(hw_implicit_run(run.stepper, 0, 5, NULL, &report), HW_ERR_FAILED, "the step to t = 0.3 ");
    assert_int_equal(report.steps, 2);
    run.clock.step = 0;
    assert_refused(hw_implicit_run(run.stepper, 0, 1, NULL, NULL), HW_ERR_ARGUMENT, "hw_clock.step = 0");
    plate_finish(&run);
    for (int i = 0; i < CELLS; i++) assert_true(run.values[i] > 0 && run.values[i] < 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_match_the_theta_method),
        cmocka_unit_test(orders_are_one_and_two),
        cmocka_unit_test(a_declared_jump_is_damped_also_after_a_restart),
        cmocka_unit_test(an_interrupted_step_leaves_no_trace),
        cmocka_unit_test(mistakes_are_refused),
    };
    return run_on_ranks("implicit steppers", tests, sizeof tests / sizeof *tests);
}
