/* The means of what moves, against those of each step by itself. */
#include "formula.h"

#define SPOT "exp(-((x - 0.2 - t)^2 + (y - 0.4)^2)/0.004)"

typedef struct {
    const char *text;
    hw_index cells[3];
    double step;
} example;

static const example examples[] = {
    {"1e9*" SPOT, {61, 37, 0}, 0.003},
    {"(2 + sin(40*t))*" SPOT "*exp(-z/0.1)", {29, 17, 5}, 0.003},
    {"exp(-(hypot(x - 0.5 - 0.3*cos(9*t), y - 0.5 - 0.3*sin(9*t))/0.06)^2)", {41, 37, 0}, 0.002},
    {"exp(-((x - 0.5 - 0.3*cos(9*t))^2 + (y - 0.5 - 0.3*sin(9*t))^2)/0.01)", {23, 19, 0}, 0.03},
    {"exp(-((x - t)^2 + (y - t)^2 + (z - t)^2)/0.02)/(1 + t)", {13, 11, 9}, 0.01},
    /* Both factors swing many times in a step, and in phase. */
    {"exp(-((x - 0.5 - 0.2*sin(900*t))^2 + (y - 0.5 - 0.2*sin(900*t))^2)/0.05)", {5, 4, 0}, 0.03},
    {"t < 0.0523 ? " SPOT " : exp(-((x - 0.25)^2 + (y - 0.35 - t)^2)/0.004)", {31, 23, 0}, 0.003},
    {"t % 0.01 < 0.004 ? " SPOT " - exp(-((x - 0.7)^2 + (y - t)^2)/0.004) : 0", {31, 23, 0}, 0.003},
    {"abs(x - 0.2 - t) < 0.1 && abs(y - 0.4) < 0.13", {23, 19, 0}, 0.007},
    {"abs(x - 0.2 - t) < 0.1 && abs(y - 0.2 - t) < 0.13", {13, 11, 0}, 0.007},
    {"hypot(x - 0.2 - t, y - 0.4) < 0.15 ? exp(-z/0.3) : 0", {17, 13, 3}, 0.007},
    {"x < t ? sqrt(t - x)*(1 + y) : 0", {17, 5, 0}, 0.011},
    /* These are interpolated in time, over intervals of several lengths. */
    {"sin(3*x*y*(1 + t))", {53, 41, 0}, 0.003},
    {"1/(1 + (x - t)^2 + y^2)", {53, 41, 0}, 0.011},
    {"x*sin(9*t*x)", {2100, 0, 0}, 0.003},
    /* Its factors overflow. */
    {"exp(2000*(t - x) + 2000*(y - t) - 1999)", {7, 5, 0}, 0.011},
    /* A later step is far larger. */
    {"exp(40*x*t)*(1 + y)", {11, 3, 0}, 0.1},
};

enum { STEPS = 37, MOST_CELLS = 4000 };

static hw_lattice lattice_of(const example *given, hw_index steps)
{
    hw_lattice lattice = unit_lattice(given->cells[0], given->cells[1], given->cells[2], steps);
    lattice.spacing[3] = given->step;
    return lattice;
}

static hw_box all_cells(const hw_lattice *lattice)
{
    return (hw_box){{0}, {lattice->cells[0], lattice->cells[1], lattice->cells[2]}};
}

/* `values` holds all the lattice's cells, x first. Returns how many cells the terms cover. */
static hw_index add_step(hw_footprint *footprint, const hw_footprint_desc *desc, double *values)
{
    const hw_index *cells = desc->lattice.cells, stride[3] = {1, cells[0], cells[0] * cells[1]};
    hw_means_report report;
    int64_t count, covered = 0;
    if (hw_footprint_find(footprint, desc, &count, &report) != HW_OK)
        fail_msg("%s: %s", formula_text, hw_error_message());
    for (int64_t term = 0; term < count; term++) {
        const hw_box box = hw_footprint_box(footprint, term);
        hw_index first = 0;
        for (int axis = 0; axis < 3; axis++)
            first += stride[axis] * (box.lo[axis] > desc->cells.lo[axis] ? box : desc->cells).lo[axis];
        hw_footprint_add(footprint, term, values + (first < MOST_CELLS ? first : 0), stride);
        covered += hw_box_cells(box);
    }
    return covered;
}

static void assert_step_is_right(formula whole, hw_footprint *footprint, const hw_footprint_desc *desc)
{
    double found[MOST_CELLS] = {0}, expected[MOST_CELLS], peak = 0;
    hw_lattice step = desc->lattice;
    step.origin[3] = (double)desc->step * step.spacing[3];
    step.cells[3] = 1;
    add_step(footprint, desc, found);
    take_means(whole, whole_request(step, HW_MEAN_ARITHMETIC, expected));
    for (hw_index cell = 0; cell < count_cells(&step); cell++) peak = fmax(peak, fabs(expected[cell]));
    for (hw_index cell = 0; cell < count_cells(&step); cell++) assert_near(found[cell], expected[cell], 1e-4 * peak);
}

static void means_are_those_of_the_whole_expression(void **unused)
{
    (void)unused;
    for (const example *given = examples; given < examples + sizeof examples / sizeof *examples; given++) {
        const formula whole = formula_create("%s", given->text);
        hw_footprint *footprint;
        assert_ok(hw_footprint_create(whole.expression, NULL, &footprint));
        hw_footprint_desc desc = {sizeof desc, lattice_of(given, STEPS), .axis = (given - examples) % 3};
        desc.cells = all_cells(&desc.lattice);
        for (; desc.step < STEPS; desc.step += 17) assert_step_is_right(whole, footprint, &desc);
        hw_footprint_destroy(footprint);
        formula_destroy(whole);
    }
}

/* The second starts at a random step of a shorter run, and asks for two halves. */
static void bits_do_not_depend_on_what_is_asked_for(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (const example *given = examples; given < examples + sizeof examples / sizeof *examples; given++) {
        const formula whole = formula_create("%s", given->text);
        hw_footprint *first, *second;
        assert_ok(hw_footprint_create(whole.expression, NULL, &first));
        assert_ok(hw_footprint_create(whole.expression, NULL, &second));
        const hw_index step = random_between(&seed, 3, STEPS - 2), axis = random_between(&seed, 0, 1);
        double expected[MOST_CELLS], found[MOST_CELLS] = {0};
        hw_footprint_desc desc = {sizeof desc, lattice_of(given, STEPS), .step = step - 3};
        for (desc.cells = all_cells(&desc.lattice); desc.step <= step; desc.step++)
            add_step(first, &desc, memset(expected, 0, sizeof expected));
        const hw_index cut = random_between(&seed, 1, desc.lattice.cells[axis] - 1);
        for (int side = 0; side < 2; side++) {
            hw_footprint_desc half = {sizeof half, lattice_of(given, step + 1), step, desc.cells, 0};
            (side ? half.cells.lo : half.cells.hi)[axis] = cut;
            add_step(second, &half, found);
        }
        assert_memory_equal(found, expected, sizeof found);
        hw_footprint_destroy(first);
        hw_footprint_destroy(second);
        formula_destroy(whole);
    }
}

static void a_spot_covers_few_cells(void **unused)
{
    (void)unused;
    const formula whole = formula_create("exp(-((x - 0.2 - t)^2 + (y - 0.4)^2)/0.0002)");
    hw_footprint *footprint;
    assert_ok(hw_footprint_create(whole.expression, NULL, &footprint));
    hw_footprint_desc desc = {sizeof desc, lattice_of(&(example){"", {61, 61, 0}, 0.001}, STEPS), .step = 5};
    desc.cells = all_cells(&desc.lattice);
    assert_in_range(add_step(footprint, &desc, (double[MOST_CELLS]){0}), 100, 250);
    hw_footprint_destroy(footprint);
    formula_destroy(whole);
}

static void only_a_step_with_a_bad_value_fails(void **unused)
{
    (void)unused;
    const formula whole = formula_create("sqrt(1 + x*y - t)");
    hw_footprint *footprint;
    assert_ok(hw_footprint_create(whole.expression, NULL, &footprint));
    hw_footprint_desc desc = {sizeof desc, lattice_of(&(example){"", {5, 3, 0}, 0.09}, STEPS), .step = 0};
    for (desc.cells = all_cells(&desc.lattice); desc.step < 11; desc.step++)
        add_step(footprint, &desc, (double[MOST_CELLS]){0});
    hw_means_report report;
    int64_t count;
    assert_int_equal(hw_footprint_find(footprint, &desc, &count, &report), HW_ERR_FAILED);
    assert_true(report.obstacle == HW_OBSTACLE_VALUE && report.place[3] > 1);
    desc.step = STEPS;
    assert_refused(hw_footprint_find(footprint, &desc, &count, &report), HW_ERR_ARGUMENT, "outside the lattice");
    hw_footprint_destroy(footprint);
    formula_destroy(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(means_are_those_of_the_whole_expression),
        cmocka_unit_test(bits_do_not_depend_on_what_is_asked_for),
        cmocka_unit_test(a_spot_covers_few_cells),
        cmocka_unit_test(only_a_step_with_a_bad_value_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
