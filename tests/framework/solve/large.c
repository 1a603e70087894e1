/* Zero conductances, corrections and updates on grids that have several levels and threads. */
#include "cells.h"

enum { WIDTH = 37, HEIGHT = 29, DEPTH = 25, CELLS = WIDTH * HEIGHT * DEPTH };

static hw_grid *grid;
static double conductivity[CELLS], values[CELLS], found[CELLS];
static hw_field *k, *b, *x;

static int set_up(void **state)
{
    (void)state;
    const hw_grid_desc shape = {
        .size = sizeof shape, .dimensions = 3, .cells = {WIDTH, HEIGHT, DEPTH}, .periodic = {0, 0, 1}};
    hw_options *options;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "threads", world_size() == 1 ? "2" : "1"));
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &shape, options, &grid));
    hw_options_destroy(options);
    k = field_of(grid, NULL, 1);
    b = field_of(grid, NULL, 0);
    x = field_of(grid, NULL, 0);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    hw_field_destroy(k);
    hw_field_destroy(b);
    hw_field_destroy(x);
    hw_grid_destroy(grid);
    return 0;
}

static hw_multigrid *between_fixed_walls(double diagonal)
{
    const hw_multigrid_desc desc = {.size = sizeof desc,
                                    .conductivity.field = k,
                                    .diagonal.value = diagonal,
                                    .walls = {{HW_DIRICHLET, .value = 301.1}, {HW_DIRICHLET, .value = 300.3}}};
    hw_multigrid *solver;
    store(k, conductivity, 0);
    assert_ok(hw_multigrid_create(grid, &desc, &solver));
    return solver;
}

static void draw_pores(double porosity)
{
    uint64_t seed = 1;
    for (int i = 0; i < CELLS; i++) {
        conductivity[i] = random_unit(&seed) < porosity;
        values[i] = random_unit(&seed);
    }
    store(x, values, 0);
}

/* Or -1 beyond a wall. */
static int neighbour_of(int cell, int face)
{
    const hw_grid_desc *shape = hw_grid_describe(grid);
    const int axis = face / 2;
    hw_index at[3];
    index_in(all_cells(shape), cell, at);
    at[axis] += face % 2 ? 1 : -1;
    if (shape->periodic[axis]) at[axis] = (at[axis] + shape->cells[axis]) % shape->cells[axis];
    return at[axis] < 0 || at[axis] == shape->cells[axis] ? -1 : (int)number_of(shape, at);
}

/* A pore that touches one wall has its value, and one that touches none has its own mean. Returns its walls. */
static int check_pore(int start, bool *is_seen)
{
    static int members[CELLS];
    int count = 1, walls = 0;
    double sum = 0;
    is_seen[members[0] = start] = true;
    for (int i = 0; i < count; i++) {
        sum += values[members[i]];
        for (int face = 0; face < 6 && conductivity[start] > 0; face++) {
            const int other = neighbour_of(members[i], face);
            if (other < 0 && face < 2) walls |= 1 << face;
            if (other >= 0 && conductivity[other] > 0 && !is_seen[other]) is_seen[members[count++] = other] = true;
        }
    }
    const double expected[] = {sum / count, 301.1, 300.3};
    for (int i = 0; i < count && walls < 3; i++) assert_near(found[members[i]], expected[walls], walls ? 0 : 1e-14);
    return walls;
}

static bool check_pores(void)
{
    static bool is_seen[CELLS];
    bool percolates = false;
    memset(is_seen, 0, sizeof is_seen);
    gather(x, found);
    for (int i = 0; i < CELLS; i++)
        if (!is_seen[i]) percolates |= check_pore(i, is_seen) == 3;
    return percolates;
}

static void nothing_flows_through_pores_that_do_not_connect(void **state)
{
    (void)state;
    draw_pores(0.27);
    hw_multigrid *solver = between_fixed_walls(0);
    hw_solve_report report;
    assert_ok(hw_multigrid_solve(solver, NULL, x, NULL, &report));
    assert_false(check_pores());
    assert_true(report.flows[HW_XMIN] == 0 && report.flows[HW_XMAX] == 0 && report.iterations == 0);
    hw_multigrid_destroy(solver);
}

static void pores_pass_the_flow_that_a_tiny_conductivity_would(void **state)
{
    (void)state;
    draw_pores(0.36);
    hw_multigrid *solver = between_fixed_walls(0);
    hw_solve_report report, nearly;
    assert_ok(hw_multigrid_solve(solver, NULL, x, NULL, &report));
    assert_true(check_pores());
    assert_in_range(report.iterations, 5, 50);
    for (int i = 0; i < CELLS; i++) conductivity[i] += 1e-11;
    store(k, conductivity, 0);
    assert_ok(hw_multigrid_update(solver, HW_UPDATE_FACES));
    assert_ok(hw_multigrid_solve(solver, NULL, x, NULL, &nearly));
    assert_near(report.flows[HW_XMIN] / nearly.flows[HW_XMIN], 1, 2e-6);
    assert_near(report.flows[HW_XMIN] / report.flows[HW_XMAX], -1, 1e-8);
    hw_multigrid_destroy(solver);
}

static hw_solve_report correct(hw_multigrid *solver, double shift, double reduction, double *result)
{
    const hw_correction_desc desc = {.size = sizeof desc, .shift = shift, .reduction = reduction};
    hw_solve_report report;
    assert_ok(hw_multigrid_correct(solver, b, x, &desc, &report));
    gather(x, result);
    return report;
}

static double relative_error(void)
{
    double error = 0, size = 0;
    for (int i = 0; i < CELLS; i++) {
        error += (found[i] - values[i]) * (found[i] - values[i]);
        size += values[i] * values[i];
    }
    return sqrt(error / size);
}

static void draw_layers(double contrast, double slope)
{
    uint64_t seed = 2;
    for (int i = 0; i < CELLS; i++) {
        conductivity[i] = (i / WIDTH % HEIGHT / 4 % 2 ? contrast : 1) * (1 + slope * (i % WIDTH) / WIDTH);
        values[i] = random_unit(&seed) - 0.4;
    }
    store(k, conductivity, 0);
    store(b, values, 0);
}

/* With values left over from before the update, the iterations would rise. */
static void corrections_take_few_iterations_also_after_updates(void **state)
{
    (void)state;
    for (int algebraic = 0; algebraic < 2; algebraic++) {
        draw_layers(algebraic ? 1e4 : 2, 0);
        hw_multigrid *solver = between_fixed_walls(1);
        draw_layers(algebraic ? 1e4 : 2, 4);
        for (int i = 0; i < CELLS; i++) conductivity[i] *= 1e3;
        store(k, conductivity, 0);
        assert_ok(hw_multigrid_update(solver, HW_UPDATE_FACES));
        for (int decade = 0; decade < 10; decade += 3) {
            const double shift = decade ? pow(10, decade) : 0;
            assert_in_range(correct(solver, shift, 1e-7, values).iterations, 1, 20);
            const hw_solve_report report = correct(solver, shift, 1e-2, found);
            assert_in_range(report.iterations, 1, 6);
            assert_true(report.residual <= 1e-2 && relative_error() < 3e-2);
        }
        hw_multigrid_destroy(solver);
    }
}

static void a_tiny_shift_is_taken_up_by_a_constant(void **state)
{
    (void)state;
    hw_multigrid *solver;
    hw_multigrid_desc desc = {.size = sizeof desc, .conductivity.value = 1, .diagonal.value = 1, .max_iterations = 2};
    assert_ok(hw_multigrid_create(grid, &desc, &solver));
    draw_layers(1, 0);
    double mean = 0;
    for (int i = 0; i < CELLS; i++) mean += values[i] / CELLS;
    const hw_solve_report report = correct(solver, 1e-30, 1e-9, found);
    assert_true(report.iterations == 2 && report.residual > 1e-9 && report.residual < 0.1 && report.net_input == 0);
    for (int i = 0; i < CELLS; i++) assert_near(found[i] * 1e-30, mean, 1e-12);
    hw_multigrid_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(nothing_flows_through_pores_that_do_not_connect, set_up, tear_down),
        cmocka_unit_test_setup_teardown(pores_pass_the_flow_that_a_tiny_conductivity_would, set_up, tear_down),
        cmocka_unit_test_setup_teardown(corrections_take_few_iterations_also_after_updates, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_tiny_shift_is_taken_up_by_a_constant, set_up, tear_down),
    };
    return run_on_ranks("multigrid on large grids", tests, sizeof tests / sizeof *tests);
}
