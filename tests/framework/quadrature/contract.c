/* The bits of means whoever asks for them, obstacles, and mistakes in the arguments. */
#include "formula.h"

#include <stdlib.h>

static hw_quadrature *create_with(const hw_expression *expression, int threads, bool portable)
{
    hw_options *options;
    hw_quadrature *quadrature;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "threads", (char[]){(char)('0' + threads), '\0'}));
    assert_ok(hw_options_set(options, "isa", portable ? "portable" : "auto"));
    assert_ok(hw_quadrature_create(expression, options, &quadrature));
    hw_options_destroy(options);
    return quadrature;
}

/* The part is stored with its axes in reverse order. Now and then it is everything. */
static void compare_part(const hw_expression *expression, const hw_means_desc *whole, int turn, uint64_t *seed)
{
    hw_means_desc part = *whole;
    hw_index count = 1;
    for (int axis = 3; axis >= 0; axis--) {
        if (turn > 0) part.lo[axis] = random_between(seed, 0, whole->hi[axis] - 1);
        if (turn > 0) part.hi[axis] = random_between(seed, part.lo[axis] + 1, whole->hi[axis]);
        part.stride[axis] = count;
        count *= part.hi[axis] - part.lo[axis];
    }
    part.values = malloc(count * sizeof *part.values);
    hw_quadrature *quadrature = create_with(expression, 4 - turn % 4, turn % 2 == 0);
    take_means((formula){NULL, quadrature}, part);
    for (hw_index cell = 0; cell < count; cell++) {
        hw_index offset = 0;
        for (int axis = 0; axis < 4; axis++)
            offset +=
                (part.lo[axis] + cell / part.stride[axis] % (part.hi[axis] - part.lo[axis])) * whole->stride[axis];
        assert_memory_equal(&part.values[cell], &whole->values[offset], sizeof(double));
    }
    hw_quadrature_destroy(quadrature);
    free(part.values);
}

static void bits_depend_neither_on_the_cells_asked_for_nor_on_threads_or_instructions(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    const struct {
        const char *text;
        hw_lattice lattice;
    } cases[] = {
        {"2 + sin(40*x) + (x % 0.1 < 1e-6)", unit_lattice(70001, 0, 0, 0)},
        {"hypot(x - 0.6, y - 0.5) < 0.3 ? 5 + x : 1 + (y > 0.777) * exp(x)", unit_lattice(301, 139, 0, 0)},
        {"1 + (x + y < z) + (abs(z - 0.3) < 0.01) * 3 + y^2", unit_lattice(11, 9, 7, 0)},
        {"1 + exp(-((x - t)^2 + (y - 0.5)^2) / 0.04) + exp(-((x - 0.2)^2 + z^2) / 0.1)", unit_lattice(7, 5, 3, 4)},
    };
    for (size_t which = 0; which < sizeof cases / sizeof *cases; which++) {
        formula self = formula_create("%s", cases[which].text);
        hw_quadrature_destroy(self.quadrature);
        self.quadrature = create_with(self.expression, 1, false);
        double *values = malloc(count_cells(&cases[which].lattice) * sizeof *values);
        for (hw_mean mean = HW_MEAN_ARITHMETIC; mean <= HW_MEAN_STATE; mean++) {
            const hw_means_desc whole = whole_request(cases[which].lattice, mean, values);
            if (take_means(self, whole).unresolved) continue;
            for (int turn = 0; turn < 5; turn++) compare_part(self.expression, &whole, turn, &seed);
        }
        free(values);
        formula_destroy(self);
    }
}

static void obstacles_are_reported_at_their_place(void **unused)
{
    (void)unused;
    static const struct {
        const char *text;
        hw_mean mean;
        hw_obstacle obstacle;
    } cases[] = {
        {"abs(x - 0.3) < 1e-5 ? sqrt(-x) : 1", HW_MEAN_ARITHMETIC, HW_OBSTACLE_VALUE},
        {"1 - 2 * (abs(x - 0.3) < 1e-9)", HW_MEAN_SERIES, HW_OBSTACLE_VALUE},
        {"1 - 2 * exp(-((x - 0.3) / 1e-5)^2)", HW_MEAN_HARMONIC, HW_OBSTACLE_VALUE},
        {"1 / abs(x - 0.3)", HW_MEAN_ARITHMETIC, HW_OBSTACLE_UNBOUNDED},
        {"1 / (x - 0.3)", HW_MEAN_ARITHMETIC, HW_OBSTACLE_UNBOUNDED},
        {"1 / (x - 0.3)^2", HW_MEAN_ARITHMETIC, HW_OBSTACLE_UNBOUNDED},
        {"abs(x - 0.3)^-1.5", HW_MEAN_ARITHMETIC, HW_OBSTACLE_UNBOUNDED},
        {"abs(x - 0.3)", HW_MEAN_SERIES, HW_OBSTACLE_UNBOUNDED},
    };
    for (size_t which = 0; which < sizeof cases / sizeof *cases; which++) {
        const formula self = formula_create("%s", cases[which].text);
        double values[7];
        const hw_means_desc desc = whole_request(unit_lattice(7, 0, 0, 0), cases[which].mean, values);
        hw_means_report report;
        const hw_status status = hw_quadrature_means(self.quadrature, &desc, &report);
        assert_near(report.obstacle, cases[which].obstacle, 0);
        assert_near(report.place[0], 0.3, 2e-5);
        assert_refused(status, HW_ERR_FAILED, "cannot be integrated near");
        formula_destroy(self);
    }
}

static void mistakes_in_a_request_are_refused(void **unused)
{
    (void)unused;
    const formula self = formula_create("x");
    hw_expression *fifth = parse("1 + w");
    double values[3] = {7, 7, 7};
    const hw_means_desc good = whole_request(unit_lattice(3, 0, 0, 0), HW_MEAN_ARITHMETIC, values);
    hw_means_desc desc;
    hw_means_report report;
#define assert_mistake(change, words) \
    desc = good;                      \
    desc.change;                      \
    assert_refused(hw_quadrature_means(self.quadrature, &desc, &report), HW_ERR_ARGUMENT, words)
    assert_mistake(size = 0, "sizeof(hw_means_desc)");
    assert_mistake(mean = 5, "needs an hw_mean");
    assert_mistake(axis = 4, "an axis from 0 to 3");
    assert_mistake(mean = HW_MEAN_SERIES, "HW_MEANS_POSITIVE");
    assert_mistake(mean = HW_MEAN_HARMONIC, "HW_MEANS_POSITIVE");
    assert_mistake(lo[1] = -1, "along axis 1");
    assert_mistake(hi[0] = 4, "along axis 0");
    assert_mistake(lattice.spacing[2] = -1, "along axis 2");
    assert_mistake(lattice.spacing[3] = NAN, "along axis 3");
    assert_mistake(lattice.spacing[0] = INFINITY, "along axis 0");
    assert_mistake(lattice.origin[0] = NAN, "along axis 0");
    assert_mistake(values = NULL, "values is NULL");
    assert_mistake(weight = fifth, "first four variables");
    desc = good;
    desc.hi[2] = 0;
    assert_ok(hw_quadrature_means(self.quadrature, &desc, &report));
    assert_true(values[0] == 7 && values[1] == 7 && values[2] == 7);
    hw_expression_destroy(fifth);
    formula_destroy(self);
}

static void mistakes_in_other_calls_are_refused(void **unused)
{
    (void)unused;
    const formula self = formula_create("t");
    hw_expression *fifth = parse("w");
    hw_quadrature *none = self.quadrature;
    assert_refused(hw_quadrature_create(fifth, NULL, &none), HW_ERR_ARGUMENT, "first four variables");
    assert_null(none);
    hw_quadrature_destroy(none);
    double step;
    const hw_pace_desc pace = {sizeof pace, unit_lattice(1, 0, 0, 1), .order = 2, .allowance = 1, .longest = 1};
    assert_refused(hw_quadrature_pace(self.quadrature, &pace, &step), HW_ERR_ARGUMENT, "order is 1 or 4");
    assert_refused(hw_quadrature_pace(self.quadrature, NULL, &step), HW_ERR_ARGUMENT, "NULL");
    hw_expression_destroy(fifth);
    formula_destroy(self);
}

static void bounds_enclose_the_values_and_name_the_axes_that_matter(void **unused)
{
    (void)unused;
    const formula self = formula_create("x < 0.5 ? 3 : 1 + y");
    hw_lattice lattice = {.spacing = {0.25, 1}, .cells = {2, 1, 1, 1}};
    hw_bounds bounds;
    assert_ok(hw_quadrature_bounds(self.quadrature, &lattice, &bounds));
    assert_true(bounds.least == 3 && bounds.most == 3 && bounds.axes == 0);
    lattice.origin[0] = 0.25;
    assert_ok(hw_quadrature_bounds(self.quadrature, &lattice, &bounds));
    assert_near(bounds.least, 1, 1e-12);
    assert_true(bounds.most == 3 && bounds.axes == 3);
    lattice.origin[0] = 0.5;
    assert_ok(hw_quadrature_bounds(self.quadrature, &lattice, &bounds));
    assert_near(bounds.most, 2, 1e-12);
    assert_int_equal(bounds.axes, 2);
    formula_destroy(self);
}

static void held_variables_give_the_bits_of_numbers(void **unused)
{
    (void)unused;
    formula held = {parse("exp(-x*sqrt(1 + w)/0.01) + (y < w/7) + (w > 3 ? x*y : 0)"), NULL};
    assert_ok(hw_quadrature_create_holding(held.expression, NULL, &held.quadrature));
    for (int w = 0; w < 6; w++) {
        const formula fixed = formula_create("exp(-x*sqrt(1 + %d)/0.01) + (y < %d/7) + (%d > 3 ? x*y : 0)", w, w, w);
        double found[15], expected[15];
        if (w > 0) hw_quadrature_hold(held.quadrature, (const double[]){NAN, NAN, NAN, NAN, w});
        take_means(held, whole_request(unit_lattice(5, 3, 0, 0), HW_MEAN_ARITHMETIC, found));
        take_means(fixed, whole_request(unit_lattice(5, 3, 0, 0), HW_MEAN_ARITHMETIC, expected));
        assert_memory_equal(found, expected, sizeof found);
        formula_destroy(fixed);
    }
    formula_destroy(held);
}

static void each_surface_that_crosses_a_lattice_has_a_bit(void **unused)
{
    (void)unused;
    const formula self = formula_create("(x < 0.25) + (y < 0.25)");
    uint64_t sets[4];
    for (int corner = 0; corner < 4; corner++) {
        const hw_lattice quarter = {{corner & 1 ? 0 : 0.5, corner & 2 ? 0 : 0.5}, {0.5, 0.5}, {1, 1, 1, 1}};
        assert_ok(hw_quadrature_surfaces(self.quadrature, &quarter, &sets[corner]));
    }
    assert_true(!sets[0] && sets[1] && sets[2] && !(sets[1] & sets[2]) && sets[3] == (sets[1] | sets[2]));
    formula_destroy(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bits_depend_neither_on_the_cells_asked_for_nor_on_threads_or_instructions),
        cmocka_unit_test(obstacles_are_reported_at_their_place),
        cmocka_unit_test(bounds_enclose_the_values_and_name_the_axes_that_matter),
        cmocka_unit_test(held_variables_give_the_bits_of_numbers),
        cmocka_unit_test(each_surface_that_crosses_a_lattice_has_a_bit),
        cmocka_unit_test(mistakes_in_a_request_are_refused),
        cmocka_unit_test(mistakes_in_other_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
