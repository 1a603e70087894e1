/* Zero conductances, sinks, corrections and updates against a dense solve. */
#include "dense.h"

enum { CASES = 36 };

static problem task;
static int parts[MOST_CELLS];
static bool floats[MOST_CELLS];

static double size_of(const double *values, int count)
{
    double size = 0;
    for (int i = 0; i < count; i++) size = fmax(size, fabs(values[i]));
    return size;
}

static void assert_cells_near(hw_field *field, const double *expected, double share)
{
    double found[MOST_CELLS];
    gather(field, found);
    const double allowed = share * size_of(expected, task.count);
    for (int i = 0; i < task.count; i++)
        if (isnan(expected[i]))
            assert_true(isnan(found[i]));
        else
            assert_near(found[i], expected[i], allowed);
}

static void draw_zeros(uint64_t *seed)
{
    const double share = (double)random_between(seed, 0, 4) / 7;
    for (int i = 0; i < task.count && task.desc.conductivity.value == 0; i++) {
        if (random_unit(seed) < share) task.conductivity[i] = 0;
        for (int axis = 0; axis < 3 && task.desc.faces[0]; axis++) task.closed[axis][i] = random_unit(seed) < share / 2;
    }
}

/* Diagonals and sinks are sparse, and side walls often insulated, so that some parts float. */
static void create(int number, uint64_t *seed)
{
    problem_create(number, number / 18 % 2, &task);
    hw_multigrid_desc *desc = &task.desc;
    const hw_index sink = random_between(seed, 0, 3);
    if (sink == 1) desc->sink.value = 0.5;
    if (sink == 2) desc->sink.field = field_of(task.grid, NULL, 0);
    if (random_unit(seed) < 0.5) desc->volumes = field_of(task.grid, NULL, 0);
    for (int face = 0; face < 6; face++)
        if (random_unit(seed) < 0.4) desc->walls[face].kind = HW_NEUMANN, desc->walls[face].film = 0;
    for (int i = 0; i < task.count; i++) {
        task.sink[i] = sink == 2 && random_unit(seed) < 0.1 ? 1e3 * random_unit(seed) : desc->sink.value;
        if (desc->volumes) task.volumes[i] = 0.1 + random_unit(seed);
        if (desc->diagonal.field && random_unit(seed) < 0.8) task.diagonal[i] = 0;
    }
    draw_zeros(seed);
    problem_store(&task);
}

/* What inert cells hold must not matter. */
static void balance(double *x, uint64_t *seed)
{
    problem_find_parts(&task, 1, parts, floats);
    for (int i = 0; i < task.count; i++) {
        x[i] = parts[i] == INERT && i % 2 ? NAN : random_unit(seed);
        task.b[i] = parts[i] == INERT ? NAN : floats[i] ? 0 : 100 * random_unit(seed) - 40;
        if (parts[i] != INERT && floats[parts[i]])
            task.b[parts[i]] -= (parts[i] == i ? 0 : task.b[i]) + problem_flux(&task, i);
    }
}

static void assert_solves(hw_multigrid *solver, uint64_t *seed)
{
    double expected[MOST_CELLS], flows[6];
    balance(expected, seed);
    hw_field *b = field_of(task.grid, task.b, 0), *x = field_of(task.grid, expected, 0);
    const hw_solve_desc desc = {.size = sizeof desc, .flags = random_between(seed, 0, 1) * HW_SOLVE_FROM_GUESS};
    hw_solve_report report;
    problem_solve(&task, 1, 0, task.b, expected, flows);
    assert_ok(hw_multigrid_solve(solver, b, x, &desc, &report));
    assert_cells_near(x, expected, 1e-8);
    assert_near(largest_difference(report.flows, flows, 6), 0, 1e-8 * (1 + size_of(flows, 6)));
    hw_field_destroy(b);
    hw_field_destroy(x);
}

static void each_problem(void (*check)(hw_multigrid *solver, uint64_t *seed))
{
    for (int number = 0; number < CASES; number++) {
        uint64_t seed = 1000 * world_size() + number;
        hw_multigrid *solver;
        create(CASES * world_size() + number, &seed);
        assert_ok(hw_multigrid_create(task.grid, &task.desc, &solver));
        check(solver, &seed);
        hw_multigrid_destroy(solver);
        problem_release(&task);
    }
}

static void solves_match_gaussian_elimination(void **state)
{
    (void)state;
    each_problem(assert_solves);
}

static int refusals;

static void assert_refuses_a_net_input(hw_multigrid *solver, uint64_t *seed)
{
    double values[MOST_CELLS];
    balance(values, seed);
    int part = task.count - 1;
    while (part >= 0 && !floats[part]) part--;
    if (part < 0) return;
    task.b[part] += 3;
    hw_field *b = field_of(task.grid, task.b, 0), *x = field_of(task.grid, values, 0);
    hw_solve_report report;
    assert_refused(hw_multigrid_solve(solver, b, x, NULL, &report), HW_ERR_ARGUMENT, "no solution exists");
    assert_near(report.net_input, 3, 1e-9);
    assert_true(report.gross_input >= report.net_input);
    assert_int_equal(parts[number_of(hw_grid_describe(task.grid), report.cell)], part);
    assert_cells_near(x, values, 0);
    refusals++;
    hw_field_destroy(b);
    hw_field_destroy(x);
}

static void a_floating_part_with_a_net_input_is_refused(void **state)
{
    (void)state;
    each_problem(assert_refuses_a_net_input);
    assert_true(refusals > 0);
}

/* Returns the largest share of its gross input that a floating part gives up. */
static double trim(double *b)
{
    double net[MOST_CELLS] = {0}, gross[MOST_CELLS] = {0}, worst = 0;
    for (int i = 0; i < task.count; i++) {
        if (parts[i] == INERT || !floats[parts[i]]) continue;
        net[parts[i]] += b[i];
        gross[parts[i]] += fabs(b[i]);
    }
    for (int i = 0; i < task.count; i++) {
        if (parts[i] == INERT || !floats[parts[i]]) continue;
        b[i] -= net[parts[i]] / gross[parts[i]] * fabs(b[i]);
        worst = fmax(worst, fabs(net[parts[i]]) / gross[parts[i]]);
    }
    return worst;
}

static void assert_corrects(hw_multigrid *solver, uint64_t *seed)
{
    static const double shifts[] = {0, 1e-3, 30, 1e6}, scales[] = {1, 1, 1e-200, 1e200};
    task.homogeneous = true;
    for (int i = 0; i < 4; i++) {
        const hw_correction_desc desc = {sizeof desc, shifts[i], i % 2 ? 1e-2 : 1e-6, NULL};
        const double scale = scales[random_between(seed, 0, 3)];
        double given[MOST_CELLS], expected[MOST_CELLS] = {0};
        problem_find_parts(&task, desc.shift, parts, floats);
        for (int cell = 0; cell < task.count; cell++)
            given[cell] = parts[cell] == INERT ? NAN : scale * (random_unit(seed) - 0.4);
        hw_field *b = field_of(task.grid, given, 0), *x = i == 2 ? b : field_of(task.grid, NULL, NAN);
        const double worst = trim(given);
        hw_solve_report report;
        problem_solve(&task, desc.shift, 0, given, expected, NULL);
        assert_ok(hw_multigrid_correct(solver, b, x, &desc, &report));
        assert_cells_near(x, expected, 10 * desc.reduction);
        assert_true(report.residual <= desc.reduction);
        assert_near(fabs(report.net_input), worst * report.gross_input, 1e-9 * report.gross_input);
        assert_true((worst > 0) == (report.gross_input > 0));
        if (x != b) hw_field_destroy(x);
        hw_field_destroy(b);
    }
    task.homogeneous = false;
}

static void corrections_match_gaussian_elimination(void **state)
{
    (void)state;
    each_problem(assert_corrects);
}

static void correct_once(hw_multigrid *solver, double *values)
{
    hw_field *x = field_of(task.grid, task.conductivity, 0);
    assert_ok(
        hw_multigrid_correct(solver, x, x, &(hw_correction_desc){sizeof(hw_correction_desc), 2, 0.1, NULL}, NULL));
    gather(x, values);
    hw_field_destroy(x);
}

static void assert_has_the_bits_of_a_new_solver(hw_multigrid *solver)
{
    double found[2][MOST_CELLS];
    hw_multigrid *fresh;
    assert_ok(hw_multigrid_create(task.grid, &task.desc, &fresh));
    correct_once(solver, found[0]);
    correct_once(fresh, found[1]);
    assert_memory_equal(found[0], found[1], task.count * sizeof(double));
    hw_multigrid_destroy(fresh);
}

static void assert_follows_updates(hw_multigrid *solver, uint64_t *seed)
{
    enum { DIAGONALS, DRIFT, ZEROS, REBUILD, ROUNDS };
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < task.count; i++) {
            if (task.desc.diagonal.field) task.diagonal[i] = random_unit(seed) < 0.2 ? 10 * random_unit(seed) : 0;
            if (task.desc.sink.field) task.sink[i] = random_unit(seed) < 0.1 ? 10 * random_unit(seed) : 0;
            if (round != DIAGONALS && task.desc.conductivity.value == 0) task.conductivity[i] *= 1 + random_unit(seed);
        }
        if (round == ZEROS) draw_zeros(seed);
        problem_store(&task);
        const int64_t flags = round == DIAGONALS ? HW_UPDATE_DIAGONALS : HW_UPDATE_FACES;
        assert_ok(hw_multigrid_update(solver, flags | (round == REBUILD ? HW_UPDATE_REBUILD : 0)));
        if (round == REBUILD)
            assert_has_the_bits_of_a_new_solver(solver);
        else
            assert_solves(solver, seed);
    }
}

static void updates_are_taken_up(void **state)
{
    (void)state;
    each_problem(assert_follows_updates);
}

/* Cells that do not conduct have no capacity either, where the descriptor has a field for that. */
static void assert_steps(hw_multigrid *solver, uint64_t *seed)
{
    if (!task.desc.diagonal.field && task.desc.diagonal.value == 0) return;
    double expected[MOST_CELLS], b[MOST_CELLS], flows[6];
    for (int i = 0; i < task.count && task.desc.diagonal.field; i++)
        task.diagonal[i] = task.conductivity[i] == 0 && task.sink[i] == 0 ? 0 : 1 + random_unit(seed);
    problem_store(&task);
    assert_ok(hw_multigrid_update(solver, HW_UPDATE_DIAGONALS));
    for (int i = 0; i < task.count; i++) expected[i] = task.diagonal[i] > 0 ? random_unit(seed) : NAN;
    const hw_clock clock = {.step = 0.25};
    const hw_implicit_desc desc = {
        .size = sizeof desc, .method = HW_BACKWARD_EULER, .clock = &clock, .u = field_of(task.grid, expected, 0)};
    for (int i = 0; i < task.count; i++) b[i] = task.diagonal[i] * expected[i] / clock.step;
    problem_solve(&task, 1 / clock.step, clock.step / 2, b, expected, flows);
    hw_implicit *stepper;
    hw_step_report report;
    assert_ok(hw_implicit_create(solver, &desc, &stepper));
    assert_ok(hw_implicit_run(stepper, 0, 1, NULL, &report));
    assert_cells_near(desc.u, expected, 1e-8);
    for (int face = 0; face < 6; face++)
        assert_near(report.flows[face], clock.step * flows[face], 1e-8 * (1 + size_of(flows, 6)));
    hw_implicit_destroy(stepper);
    hw_field_destroy(desc.u);
}

static void steps_match_gaussian_elimination(void **state)
{
    (void)state;
    each_problem(assert_steps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solves_match_gaussian_elimination),
        cmocka_unit_test(a_floating_part_with_a_net_input_is_refused),
        cmocka_unit_test(corrections_match_gaussian_elimination),
        cmocka_unit_test(updates_are_taken_up),
        cmocka_unit_test(steps_match_gaussian_elimination),
    };
    return run_on_ranks("multigrid parts", tests, sizeof tests / sizeof *tests);
}
