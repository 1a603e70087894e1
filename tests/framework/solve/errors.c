/* Every rank gets the same refusal, and a refused solve changes nothing. */
#include "cells.h"

enum { WIDTH = 19, HEIGHT = 13, CELLS = WIDTH * HEIGHT };

static hw_grid *grid, *other_grid;
static hw_field *ones, *x, *floats, *foreign;

static const hw_multigrid_desc valid = {
    .size = sizeof valid, .conductivity.value = 1, .walls = {{.kind = HW_DIRICHLET}}};

static int set_up(void **state)
{
    (void)state;
    grid = grid_of((hw_grid_desc){.dimensions = 2, .cells = {WIDTH, HEIGHT}, .periodic = {0, 1}});
    other_grid = grid_of((hw_grid_desc){.dimensions = 1, .cells = {5}, .extent = {4.5}, .spacing = {1}});
    ones = field_of(grid, NULL, 1);
    x = field_of(grid, NULL, 7);
    foreign = field_of(other_grid, NULL, 1);
    return hw_field_create(grid, "floats", HW_F32, 0, &floats);
}

static int tear_down(void **state)
{
    (void)state;
    hw_field *fields[] = {ones, x, floats, foreign};
    for (int i = 0; i < 4; i++) hw_field_destroy(fields[i]);
    hw_grid_destroy(grid);
    hw_grid_destroy(other_grid);
    return 0;
}

/* One cell of the last row differs. Only one rank owns it. */
static hw_field *ones_but(int x_index, double value)
{
    double values[CELLS];
    for (int i = 0; i < CELLS; i++) values[i] = i == CELLS - WIDTH + x_index ? value : 1;
    return field_of(grid, values, 0);
}

static void refuse(const hw_multigrid_desc *desc, hw_status status, const char *words)
{
    hw_multigrid *solver = (hw_multigrid *)&solver;
    assert_refused(hw_multigrid_create(grid, desc, &solver), status, words);
    assert_null(solver);
}

#define REFUSE(words, ...)                     \
    do {                                       \
        hw_multigrid_desc desc = valid;        \
        __VA_ARGS__;                           \
        refuse(&desc, HW_ERR_ARGUMENT, words); \
    } while (0)

static void bad_descriptors_are_refused(void **state)
{
    (void)state;
    refuse(NULL, HW_ERR_ARGUMENT, "is NULL");
    REFUSE("hw_multigrid_desc.size", desc.size = 0);
    REFUSE("conductivity.value = 0", desc.conductivity.value = 0);
    REFUSE("conductivity.value = nan", desc.conductivity.value = NAN);
    REFUSE("diagonal.value = -1", desc.diagonal.value = -1);
    REFUSE("sink.value = -1", desc.sink.value = -1);
    REFUSE("HW_F64", desc.volumes = floats);
    REFUSE("both a field and", desc.conductivity.field = ones);
    REFUSE("HW_F64", desc.diagonal.field = floats);
    REFUSE("another grid", desc.diagonal.field = foreign);
    REFUSE("tolerance = 1 ", desc.tolerance = 1);
    REFUSE("max_iterations = -1", desc.max_iterations = -1);
    REFUSE("walls[HW_XMAX].kind = 3", desc.walls[HW_XMAX].kind = 3);
    REFUSE("walls[HW_XMAX].flags", desc.walls[HW_XMAX].flags = HW_BOUNDARY_STORED);
    REFUSE("walls[HW_XMIN].value = inf", desc.walls[HW_XMIN].value = INFINITY);
    REFUSE("walls[HW_XMIN].film = 2", desc.walls[HW_XMIN].film = 2);
    REFUSE("film = -2", desc.walls[HW_XMIN] = (hw_condition){.kind = HW_ROBIN, .film = -2});
    REFUSE("periodic along y", desc.walls[HW_YMAX].kind = HW_DIRICHLET);
    REFUSE("different descriptors", desc.walls[HW_XMAX].kind = world_rank());
    hw_multigrid *solver;
    assert_refused(hw_multigrid_create(other_grid, &valid, &solver), HW_ERR_ARGUMENT, "equal cells");
}

static void bad_values_are_refused_with_their_place(void **state)
{
    (void)state;
    const double values[] = {-1, NAN, INFINITY};
    for (int i = 0; i < 6; i++) {
        const int x_index = i < 3 ? 3 : WIDTH - 1;
        char place[80];
        snprintf(place, sizeof place, "at cell (%d, 12, 0). It must be finite and at least 0", x_index);
        hw_field *bad = ones_but(x_index, values[i % 3]);
        REFUSE(place, desc.conductivity = (hw_coefficient){bad, 0});
        REFUSE(place, desc.diagonal.field = bad);
        REFUSE(place, desc.sink.field = bad);
        REFUSE(place, desc.volumes = bad);
        hw_field_destroy(bad);
    }
}

static void bad_faces_are_refused(void **state)
{
    (void)state;
    hw_field *bad = ones_but(WIDTH - 1, -1);
    hw_multigrid_desc faces = {.size = sizeof faces, .faces = {ones}};
    refuse(&faces, HW_ERR_ARGUMENT, "HW_BOUNDARY_STORED");
    assert_ok(
        hw_field_set_boundary(ones, HW_XMAX, &(hw_boundary){.size = sizeof(hw_boundary), .flags = HW_BOUNDARY_STORED}));
    refuse(&faces, HW_ERR_ARGUMENT, "faces[1] is NULL");
    faces.faces[1] = bad;
    refuse(&faces, HW_ERR_ARGUMENT, "0 on a Neumann wall");
    faces.walls[HW_XMIN].kind = HW_DIRICHLET;
    refuse(&faces, HW_ERR_ARGUMENT, "low y face is -1");
    REFUSE("take the place of conductivity", desc.faces[0] = ones);
    REFUSE("conductivity_range", desc = faces, desc.conductivity_range[0] = 2);
    REFUSE("side_faces[2]", desc = faces, desc.walls[HW_ZMIN].kind = HW_DIRICHLET);
    REFUSE("no axis z", desc = faces, desc.faces[2] = ones);
    hw_field_destroy(bad);
}

static void refuse_solve(const hw_multigrid_desc *problem, hw_field *b, hw_field *into, hw_solve_desc desc,
                         hw_status status, const char *words)
{
    hw_multigrid *solver;
    hw_summary left;
    desc.size = sizeof desc;
    assert_ok(hw_multigrid_create(grid, problem, &solver));
    assert_refused(hw_multigrid_solve(solver, b, into, &desc, NULL), status, words);
    hw_multigrid_destroy(solver);
    assert_ok(hw_field_summarise(x, &left));
    assert_true(left.min == 7 && left.max == 7 && left.nonfinite == 0);
}

static hw_status fail_on_last_rank(void *context, const hw_interval *when, const hw_view *b)
{
    (void)context, (void)when, (void)b;
    return world_rank() == world_size() - 1 ? hw_error_set(HW_ERR_IO, "no data.") : HW_OK;
}

static hw_status give_nan(void *context, hw_face face, const hw_interval *when, const hw_view *values)
{
    (void)context, (void)face, (void)when;
    *(double *)values->data = NAN;
    return HW_OK;
}

static hw_status fail_on_wall(void *context, hw_face face, const hw_interval *when, const hw_view *values)
{
    (void)context, (void)when, (void)values;
    return hw_error_set(HW_ERR_IO, "nothing for wall %d.", (int)face);
}

static void bad_solves_are_refused(void **state)
{
    (void)state;
    const hw_solve_desc plain = {0};
    hw_field *nan = ones_but(WIDTH - 1, NAN);
    refuse_solve(&valid, ones, NULL, plain, HW_ERR_ARGUMENT, "x is NULL");
    refuse_solve(&valid, foreign, x, plain, HW_ERR_ARGUMENT, "another grid");
    refuse_solve(&valid, ones, floats, plain, HW_ERR_ARGUMENT, "HW_F64");
    refuse_solve(&valid, nan, x, plain, HW_ERR_ARGUMENT, "NaN in 1 of its cells");
    refuse_solve(&valid, ones, nan, (hw_solve_desc){.flags = HW_SOLVE_FROM_GUESS}, HW_ERR_ARGUMENT, "the guess");
    refuse_solve(&valid, ones, x, (hw_solve_desc){.flags = 2}, HW_ERR_ARGUMENT, "unknown flag");
    refuse_solve(&valid, ones, x, (hw_solve_desc){.iterations = 501}, HW_ERR_ARGUMENT, "iterations = 501");
    refuse_solve(&valid, ones, x, (hw_solve_desc){.imbalance = -1}, HW_ERR_ARGUMENT, "imbalance = -1");
    refuse_solve(&valid, ones, x, (hw_solve_desc){.interruption = &(hw_interruption){0}}, HW_ERR_ARGUMENT, "is_wanted");
    refuse_solve(&valid, ones, x, (hw_solve_desc){.load = fail_on_last_rank}, HW_ERR_IO, "no data");

    hw_multigrid_desc desc = valid;
    desc.max_iterations = 2;
    refuse_solve(&desc, ones, x, plain, HW_ERR_FAILED, "after 2 iterations, above tolerance = 1e-08");
    desc.walls[HW_XMAX].function = fail_on_wall;
    refuse_solve(&desc, ones, x, plain, HW_ERR_IO, "nothing for wall 1");
    desc.walls[HW_XMAX].function = give_nan;
    refuse_solve(&desc, ones, x, plain, HW_ERR_FAILED, "are NaN");
    desc.diagonal.field = x;
    refuse_solve(&desc, ones, x, plain, HW_ERR_ARGUMENT, "also a coefficient");
    desc = (hw_multigrid_desc){.size = sizeof desc, .conductivity.value = 1};
    refuse_solve(&desc, ones, x, plain, HW_ERR_ARGUMENT, "add up to 247,");
    refuse_solve(&desc, nan, x, plain, HW_ERR_ARGUMENT, "NaN in 1 of its cells");
    refuse_solve(&desc, NULL, nan, plain, HW_ERR_ARGUMENT, "NaN in 1 of its cells");
    hw_field_destroy(nan);
}

static void bad_corrections_and_updates_are_refused(void **state)
{
    (void)state;
    hw_multigrid *solver;
    hw_multigrid_desc problem = valid;
    hw_field *nan = ones_but(WIDTH - 1, NAN);
    problem.sink.field = ones;
    assert_ok(hw_multigrid_create(grid, &problem, &solver));
    hw_correction_desc desc = {.size = sizeof desc, .shift = -1};
    assert_refused(hw_multigrid_correct(solver, ones, x, NULL, NULL), HW_ERR_ARGUMENT, "is NULL");
    assert_refused(hw_multigrid_correct(solver, ones, x, &desc, NULL), HW_ERR_ARGUMENT, "shift = -1");
    desc.shift = 0;
    assert_refused(hw_multigrid_correct(solver, ones, x, &desc, NULL), HW_ERR_ARGUMENT, "reduction = 0");
    desc.reduction = 0.1;
    assert_refused(hw_multigrid_correct(solver, NULL, x, &desc, NULL), HW_ERR_ARGUMENT, "b is NULL");
    assert_refused(hw_multigrid_correct(solver, x, ones, &desc, NULL), HW_ERR_ARGUMENT, "also a coefficient");
    assert_refused(hw_multigrid_correct(solver, nan, x, &desc, NULL), HW_ERR_ARGUMENT, "infinite or NaN");

    assert_refused(hw_multigrid_update(solver, 8), HW_ERR_ARGUMENT, "unknown flag");
    store(ones, NULL, -2);
    assert_refused(hw_multigrid_update(solver, HW_UPDATE_DIAGONALS), HW_ERR_ARGUMENT, "the sink is -2");
    assert_refused(hw_multigrid_correct(solver, ones, x, &desc, NULL), HW_ERR_STATE, "update failed");
    assert_refused(hw_multigrid_solve(solver, ones, x, NULL, NULL), HW_ERR_STATE, "update failed");
    store(ones, NULL, 2);
    assert_ok(hw_multigrid_update(solver, HW_UPDATE_DIAGONALS));
    assert_ok(hw_multigrid_correct(solver, ones, x, &desc, NULL));
    hw_multigrid_destroy(solver);
    hw_field_destroy(nan);
}

static void fields_that_one_rank_has_mapped_are_refused(void **state)
{
    (void)state;
    hw_view view;
    hw_multigrid_desc desc = valid;
    if (world_rank() == 1) assert_ok(hw_field_map(ones, HW_READ, &view));
    refuse_solve(&valid, ones, x, (hw_solve_desc){0}, HW_ERR_STATE, "is mapped");
    refuse_solve(&valid, NULL, ones, (hw_solve_desc){0}, HW_ERR_STATE, "is mapped");
    desc.diagonal.field = ones;
    refuse(&desc, HW_ERR_STATE, "is mapped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(bad_descriptors_are_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(bad_values_are_refused_with_their_place, set_up, tear_down),
        cmocka_unit_test_setup_teardown(bad_faces_are_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(bad_solves_are_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(bad_corrections_and_updates_are_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(fields_that_one_rank_has_mapped_are_refused, set_up, tear_down),
    };
    return run_on_ranks("multigrid errors", tests, sizeof tests / sizeof *tests);
}
