/* Each allocation of the solver and the steppers fails in turn, on one rank. All ranks must then get HW_ERR_MEMORY.
 * The sanitiser's build finds what a failure leaks. */
#include "cells.h"

#include <omp.h>

void *__real_calloc(size_t count, size_t size), *__real_malloc(size_t size),
    *__real_hwi_pages_create(size_t bytes, int threads);

static long countdown;

/* The linker wraps the sanitisers' own references to these two as well, so they cannot be hidden. */
HW_API void *__wrap_calloc(size_t count, size_t size)
{
    return --countdown == 0 ? NULL : __real_calloc(count, size);
}

HW_API void *__wrap_malloc(size_t size)
{
    return --countdown == 0 ? NULL : __real_malloc(size);
}

void *__wrap_hwi_pages_create(size_t bytes, int threads)
{
    return --countdown == 0 ? NULL : __real_hwi_pages_create(bytes, threads);
}

static double stripes(void *context, const hw_index at[3])
{
    return (at[0] / 3 + at[1] / 5) % 2 ? fmax(*(double *)context, 0) : 1;
}

static hw_status sloping(void *context, hw_face face, const hw_interval *when, const hw_view *values)
{
    (void)context, (void)face, (void)when;
    EACH_CELL (values->owned, at) *cell_of(values, at) = (double)at[0];
    return HW_OK;
}

/* `k` may be NULL. */
static hw_status solve_and_step(hw_grid *grid, hw_field *k, hw_field *u)
{
    const hw_multigrid_desc desc = {.size = sizeof desc,
                                    .conductivity = {k, !k},
                                    .diagonal.value = 1e-3,
                                    .tolerance = 1e-14,
                                    .walls = {{.kind = HW_DIRICHLET, .value = 1},
                                              [HW_ZMIN] = {.function = sloping},
                                              {.kind = HW_ROBIN, .film = 1e-3, .function = sloping}}};
    const hw_clock clock = {.step = 1};
    const hw_implicit_desc steps = {.size = sizeof steps, .method = HW_BACKWARD_EULER, .clock = &clock, .u = u};
    hw_multigrid *solver;
    hw_implicit *stepper = NULL;
    hw_status status = hw_multigrid_create(grid, &desc, &solver);
    if (status == HW_OK) status = hw_multigrid_update(solver, HW_UPDATE_FACES);
    if (status == HW_OK) status = hw_implicit_create(solver, &steps, &stepper);
    if (status == HW_OK) status = hw_implicit_run(stepper, 0, 1, NULL, NULL);
    hw_implicit_destroy(stepper);
    hw_multigrid_destroy(solver);
    return status;
}

HW_INLINE void drift(hw_point_f64 p, const hw_no_params *none)
{
    (void)none;
    HW_OUT(p, 0) = HW_IN(p, 0, -1, 0, 0) - HW_IN(p, 0, 0, 0, 0);
}
HW_STENCIL(drift_kernel, drift, f64, 1, 1, hw_no_params);

static hw_status step_explicitly(hw_grid *grid, hw_field *rate, hw_field *u)
{
    hw_clock clock = {.step = 0.1};
    const hw_stage stage = {
        .size = sizeof stage, .kernel = &drift_kernel, .inputs = {u}, .outputs = {rate}, .radius = 1};
    const hw_explicit_desc desc = {.size = sizeof desc,
                                   .method = HW_RK4,
                                   .clock = &clock,
                                   .fields = (hw_field *[]){u, NULL},
                                   .rates = (hw_field *[]){rate, NULL},
                                   .stages = (const hw_stage *[]){&stage, NULL}};
    hw_explicit *stepper;
    hw_status status = hw_explicit_create(grid, &desc, &stepper);
    if (status == HW_OK) status = hw_explicit_run(stepper, 0, 1);
    hw_explicit_destroy(stepper);
    return status;
}

/* A contrast of 0 gives no field, and a negative one gives zeros. */
static void fail_each_allocation(hw_grid_desc shape, double contrast,
                                 hw_status (*job)(hw_grid *, hw_field *, hw_field *))
{
    hw_grid *grid = grid_of(shape);
    hw_field *k = contrast != 0 ? field_of(grid, NULL, 0) : NULL;
    if (k) hw_field_fill(k, stripes, &contrast);
    long number = 0;
    for (bool failed = true; failed;) {
        hw_field *u = field_of(grid, NULL, 0);
        number++;
        countdown = world_rank() == world_size() - 1 ? number : 0;
        const hw_status status = job(grid, k, u);
        const bool reached = world_rank() == world_size() - 1 && countdown <= 0;
        countdown = 0;
        failed = on_any_rank(reached);
        if (failed)
            assert_refused(status, HW_ERR_MEMORY, "out of memory for");
        else
            assert_ok(status);
        hw_field_destroy(u);
    }
    assert_true(number > 10);
    hw_field_destroy(k);
    hw_grid_destroy(grid);
}

static void in_a_direct_solve(void **state)
{
    (void)state;
    fail_each_allocation((hw_grid_desc){.dimensions = 1, .cells = {37}}, 1e9, solve_and_step);
}

static void in_geometric_levels(void **state)
{
    (void)state;
    fail_each_allocation((hw_grid_desc){.dimensions = 2, .cells = {15, 11}}, 0, solve_and_step);
}

static void in_algebraic_levels(void **state)
{
    (void)state;
    fail_each_allocation((hw_grid_desc){.dimensions = 2, .cells = {29, 23}}, 100, solve_and_step);
}

static void in_connected_parts(void **state)
{
    (void)state;
    fail_each_allocation((hw_grid_desc){.dimensions = 2, .cells = {13, 11}}, -1, solve_and_step);
}

static void in_an_explicit_stepper(void **state)
{
    (void)state;
    fail_each_allocation((hw_grid_desc){.dimensions = 1, .cells = {37}}, 1, step_explicitly);
}

int main(void)
{
    omp_set_num_threads(1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_a_direct_solve), cmocka_unit_test(in_geometric_levels),
                                       cmocka_unit_test(in_algebraic_levels), cmocka_unit_test(in_connected_parts),
                                       cmocka_unit_test(in_an_explicit_stepper)};
    return run_on_ranks("failed allocations", tests, sizeof tests / sizeof *tests);
}
