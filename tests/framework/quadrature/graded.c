/* Means on a graded grid, whose coordinate is a seamless table of the cell's index, against those of physical cells. */
#include "../expression/random_table.h"
#include "formula.h"

enum { CELLS = 41, ROWS = CELLS + 1 };

static table grid;
static hw_expression *slope;

/* Three layers, of which the second is thin and the third grows. The text calls place(x) and width(x). */
static int lay_out_grid(void **unused)
{
    (void)unused;
    grid = table_allocate(ROWS);
    for (int face = 1; face < ROWS; face++) {
        grid.arguments[face] = face;
        grid.values[face] = grid.values[face - 1] + (face <= 10   ? 0.03
                                                     : face <= 13 ? 1e-4
                                                                  : 0.01 * pow(1.06, face - 13));
    }
    grid = table_finish(grid, HW_TABLE_SEAMLESS);
    assert_ok(hw_expression_derivative(grid.expression, 0, &slope));
    formula_functions[0] = (hw_function){"place", grid.expression, 1};
    formula_functions[1] = (hw_function){"width", slope, 1};
    formula_function_count = 2;
    return 0;
}

static int release_grid(void **unused)
{
    (void)unused;
    hw_expression_destroy(slope);
    table_destroy(grid);
    return 0;
}

/* `form` calls the physical expression as f. */
static formula in_indices(formula physical, const char *form)
{
    formula_functions[2] = (hw_function){"f", physical.expression, 4};
    formula_function_count = 3;
    const hw_expression *expression = parse(form);
    formula_function_count = 2;
    formula self = {(hw_expression *)expression, NULL};
    assert_ok(hw_quadrature_create(expression, NULL, &self.quadrature));
    return self;
}

/* The mean over one cell of a lattice of indices, times its volume unless it is in series. */
static double in_physical_cell(formula physical, const hw_lattice *indices, const hw_index cell[4], hw_mean mean)
{
    hw_lattice lattice = {.cells = {1, 1, 1, 1}};
    for (int axis = 0; axis < 4; axis++) {
        const double from = indices->origin[axis] + (double)cell[axis] * indices->spacing[axis];
        const double to = from + indices->spacing[axis];
        lattice.origin[axis] = axis < 2 ? table_at(grid, from) : from;
        lattice.spacing[axis] = (axis < 2 ? table_at(grid, to) : to) - lattice.origin[axis];
    }
    double value;
    hw_means_desc desc = whole_request(lattice, mean, &value);
    desc.flags |= HW_MEANS_EACH_CELL;
    take_means(physical, desc);
    return value * lattice.spacing[1] * (mean == HW_MEAN_SERIES ? 1 / lattice.spacing[0] : lattice.spacing[0]);
}

static void assert_means(formula physical, hw_lattice lattice, hw_mean mean)
{
    static double values[CELLS * CELLS];
    const formula mapped =
        in_indices(physical, mean == HW_MEAN_SERIES ? "f(place(x), place(y), z, t)*width(y)/width(x)"
                                                    : "f(place(x), place(y), z, t)*width(x)*width(y)");
    hw_means_desc desc = whole_request(lattice, mean, values);
    desc.flags |= HW_MEANS_EACH_CELL;
    take_means(mapped, desc);
    const double area = lattice.spacing[1] * (mean == HW_MEAN_SERIES ? 1 / lattice.spacing[0] : lattice.spacing[0]);
    for (hw_index i = 0; i < count_cells(&lattice); i++) {
        const hw_index cell[4] = {i % lattice.cells[0], i / lattice.cells[0]};
        const double expected = in_physical_cell(physical, &lattice, cell, mean);
        assert_near(values[i] * area, expected, 2e-4 * fabs(expected) + 1e-300);
    }
    formula_destroy(mapped);
}

static void cells_and_the_spans_between_centres_have_their_physical_means(void **unused)
{
    (void)unused;
    static const char *const texts[] = {"1", "2 + sin(5*x*y)", "1e-3 + exp(-((x - 0.31)^2 + (y - 0.6)^2)/1e-5)",
                                        "x < 0.30015 ? 1 : y < 0.5 ? 40 : 0.1", "1 + (hypot(x - 0.3, y - 0.4) < 0.25)"};
    const hw_lattice cells = {{0}, {1, 1}, {CELLS, CELLS, 1, 1}}, spans = {{0.5}, {1, 1}, {CELLS - 1, CELLS, 1, 1}};
    const hw_lattice coarse = {{0.3, 1}, {7, 20}, {5, 2, 1, 1}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const formula physical = formula_create("%s", texts[i]);
        assert_means(physical, cells, HW_MEAN_ARITHMETIC);
        assert_means(physical, spans, HW_MEAN_ARITHMETIC);
        assert_means(physical, coarse, HW_MEAN_ARITHMETIC);
        if (i < 4) assert_means(physical, spans, HW_MEAN_SERIES);
        formula_destroy(physical);
    }
}

static void a_jump_within_rounding_of_a_face_leaves_no_sliver(void **unused)
{
    (void)unused;
    for (int face = 1; face < CELLS; face++)
        for (int ulps = -3; ulps <= 3; ulps += 3) {
            double values[CELLS];
            const formula self = formula_create("place(x) < %.17g", grid.values[face] * (1 + ulps * 0x1p-52));
            take_means(self, whole_request((hw_lattice){{0}, {1}, {CELLS, 1, 1, 1}}, HW_MEAN_ARITHMETIC, values));
            for (int cell = 0; cell < CELLS; cell++) assert_near(values[cell], cell < face, 0);
            formula_destroy(self);
        }
}

static void seams_are_no_surfaces(void **unused)
{
    (void)unused;
    const formula self = formula_create("sin(place(x))*width(x)");
    hw_bounds bounds;
    assert_ok(hw_quadrature_bounds(self.quadrature, &(hw_lattice){{0}, {1}, {CELLS, 1, 1, 1}}, &bounds));
    assert_true(bounds.surfaces == 0 && bounds.axes == 1 && bounds.least >= 0);
    formula_destroy(self);
}

static void assert_footprint(formula physical, hw_footprint *footprint, const hw_footprint_desc *desc)
{
    double values[CELLS * CELLS] = {0};
    hw_means_report report;
    int64_t count;
    assert_ok(hw_footprint_find(footprint, desc, &count, &report));
    assert_int_equal(count, 1);
    const hw_box box = hw_footprint_box(footprint, 0);
    assert_true(hw_box_cells(box) < CELLS * CELLS / 2);
    hw_footprint_add(footprint, 0, values + box.lo[0] + CELLS * box.lo[1], (const hw_index[]){1, CELLS, 0});
    double peak = 0;
    for (int i = 0; i < CELLS * CELLS; i++) peak = fmax(peak, values[i]);
    for (int i = 0; i < CELLS * CELLS; i++) {
        const hw_index cell[4] = {i % CELLS, i / CELLS, 0, desc->step};
        const bool is_far = values[i] < 1e-9 * peak && i % 37;
        if (!is_far)
            assert_near(values[i], in_physical_cell(physical, &desc->lattice, cell, HW_MEAN_ARITHMETIC), 5e-5 * peak);
    }
}

static void a_moving_spot_has_its_physical_means_with_any_power_trace(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int rows = 1; rows <= 2500; rows *= 50) {
        const table power = table_draw(&seed, rows, 0, 0.1, true);
        formula_functions[formula_function_count++] = (hw_function){"power", power.expression, 1};
        const formula physical = formula_create("power(t)*exp(-((x - 0.25 - t)^2 + (y - 0.6 - t/2)^2)/4e-4)");
        const formula mapped = in_indices(physical, "f(place(x), place(y), z, t)*width(x)*width(y)");
        hw_footprint *footprint;
        assert_ok(hw_footprint_create(mapped.expression, NULL, &footprint));
        hw_footprint_desc desc = {
            sizeof desc, {{0}, {1, 1, 0, 0.002}, {CELLS, CELLS, 1, 50}}, .cells.hi = {CELLS, CELLS, 1}};
        for (; desc.step < 50; desc.step += 24) assert_footprint(physical, footprint, &desc);
        hw_footprint_destroy(footprint);
        formula_destroy(mapped);
        formula_destroy(physical);
        table_destroy(power);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_and_the_spans_between_centres_have_their_physical_means),
        cmocka_unit_test(a_jump_within_rounding_of_a_face_leaves_no_sliver),
        cmocka_unit_test(seams_are_no_surfaces),
        cmocka_unit_test(a_moving_spot_has_its_physical_means_with_any_power_trace),
    };
    return cmocka_run_group_tests(tests, lay_out_grid, release_grid) != 0;
}
