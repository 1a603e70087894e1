/* Means, breaks and paces of tables with few rows and with many, against sums over the rows. */
#include "../expression/random_table.h"
#include "../expression/texts.h"
#include "formula.h"

static void name_tables(table f, table g)
{
    formula_functions[0] = (hw_function){"f", f.expression, 1};
    formula_functions[1] = (hw_function){"g", g.expression, 1};
    formula_function_count = 2;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The mean over t from 0 to 1 at x, by three Gauss points in pieces that end at each of the `ends`, and are short. */
static double mean_in_time(formula self, double x, double *ends, int count)
{
    static const double offsets[] = {-0.3872983346207417, 0, 0.3872983346207417}, weights[] = {5, 8, 5};
    qsort(ends, count, sizeof *ends, compare);
    double sum = 0, from = 0;
    for (int end = 0; from < 1; end += end < count && ends[end] <= from) {
        const double to = fmax(from, fmin(end < count ? ends[end] : 1, fmin(from + 1e-3, 1)));
        for (int point = 0; point < 3; point++)
            sum +=
                weights[point] / 18 * (to - from) *
                hw_expression_value(self.expression, (double[]){x, 0, 0, from + (0.5 + offsets[point]) * (to - from)});
        from = to;
    }
    return sum;
}

/* Each is linear in x. Its argument `a` is t, 1 - t or t^2. */
static const char *const in_time[] = {"f(%s)",
                                      "x*(f(%s) - 1.5) + sin(3*t)",
                                      "f(%s)*sin(9*t)*(1 + x)",
                                      "f(%s)/(1 + t) - g(t)*exp(-((t - 0.4)/0.05)^2)",
                                      "f(%s)*g(t)",
                                      "x*f(%s)^4",
                                      "t < 0.5 ? f(%s) : x*g(t)",
                                      "exp(f(%s)*t)"};

static void assert_means_in_time(const char *form, int warp, table f, table g)
{
    static const char *const arguments[] = {"t", "1 - t", "t^2"};
    char text[4096];
    snprintf(text, sizeof text, form, arguments[warp]);
    const formula self = formula_create("%s", text);
    double means[3], *ends = malloc((f.count + g.count + 1) * sizeof *ends);
    for (int row = 0; row < f.count; row++) {
        const double at = f.arguments[row];
        ends[row] = warp == 0 ? at : warp == 1 ? 1 - at : sqrt(fmax(at, 0));
    }
    memcpy(ends + f.count, g.arguments, g.count * sizeof *ends);
    ends[f.count + g.count] = 0.5;
    take_means(self, whole_request(unit_lattice(3, 0, 0, 1), HW_MEAN_ARITHMETIC, means));
    assert_near(means[1], mean_in_time(self, 0.5, ends, f.count + g.count + 1), 2e-5);
    free(ends);
    formula_destroy(self);
}

static void means_in_time_are_right_for_any_number_of_rows(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int rows = 2; rows < 30000; rows *= 3) {
        const table f = table_draw(&seed, rows, -0.1, 0.9, true), g = table_draw(&seed, rows / 2 + 1, 0.1, 1.2, true);
        name_tables(f, g);
        for (size_t form = 0; form < sizeof in_time / sizeof *in_time; form++)
            for (int warp = 0; warp < 3; warp++) assert_means_in_time(in_time[form], warp, f, g);
        table_destroy(f);
        table_destroy(g);
    }
}

static void random_expressions_of_tables_have_their_means(void **unused)
{
    (void)unused;
    static const char *const forms[] = {"# + #",           "# - #", "# * #", "# * #", "#/(2 + cos#)",
                                        "t < 0.5 ? # : #", "-#",    "sin#",  NULL};
    static const char *const leaves[] = {"f(1 - t)", "f(1 - t)", "g(t)", "t", "cos(5*t)", "0.7", NULL};
    uint64_t seed = 5;
    for (int trial = 0; trial < 300; trial++) {
        const table f = table_draw(&seed, (int)random_between(&seed, 2, 500), -0.1, 0.9, true);
        const table g = table_draw(&seed, (int)random_between(&seed, 1, 40), 0.1, 1.2, true);
        char text[2048];
        name_tables(f, g);
        draw_text(&seed, (grammar){forms, leaves}, 1 + trial % 3, text);
        assert_means_in_time(text, 1, f, g);
        table_destroy(f);
        table_destroy(g);
    }
}

static double mean_of(formula self, hw_lattice lattice, hw_mean mean)
{
    double *values = malloc(count_cells(&lattice) * sizeof *values), sum = 0;
    take_means(self, whole_request(lattice, mean, values));
    for (hw_index i = 0; i < count_cells(&lattice); i++) sum += values[i];
    free(values);
    formula_destroy(self);
    return sum / (double)count_cells(&lattice);
}

/* It zigzags between 1 and 2, for arguments from 0 to 3600. */
static table zigzag(int rows)
{
    table self = table_allocate(rows);
    for (int row = 0; row < rows; row++) {
        self.arguments[row] = 3600.0 * row / (rows - 1);
        self.values[row] = 1 + row % 2;
    }
    return table_finish(self, 0);
}

/* Row by row, the first three would take 10^9 values or more. */
static void a_million_rows_in_one_step_are_never_too_many(void **unused)
{
    (void)unused;
    const table f = zigzag(1000001);
    name_tables(f, f);
    const hw_lattice plate = unit_lattice(37, 29, 0, 1), line = unit_lattice(0, 0, 0, 1);
    assert_near(mean_of(formula_create("(x + y < 1)*f(3600*t) + x"), plate, HW_MEAN_ARITHMETIC), 1.25, 1e-9);
    assert_near(mean_of(formula_create("f(3600*t)*sin(x + y + t)"), plate, HW_MEAN_ARITHMETIC),
                1.5 * sin(1.5) * pow(2 * sin(0.5), 3), 1e-5);
    assert_near(mean_of(formula_create("f(3600*(1000*t %% 1))"), line, HW_MEAN_ARITHMETIC), 1.5, 1e-9);
    assert_near(mean_of(formula_create("f(3600*t)^2"), line, HW_MEAN_ARITHMETIC), 7.0 / 3, 1e-9);
    assert_near(mean_of(formula_create("f(3600*t)"), line, HW_MEAN_HARMONIC), 1 / log(2), 1e-6);
    assert_near(mean_of(formula_create("max(f(360*t), 1.5)"), line, HW_MEAN_ARITHMETIC), 1.625, 1e-6);
    table_destroy(f);
}

static table sample(int rows, double noise, uint64_t *seed)
{
    table self = table_allocate(rows);
    for (int row = 0; row < rows; row++) {
        self.arguments[row] = 3.0 * row / (rows - 1) - 1;
        self.values[row] = 2 + sin(7 * self.arguments[row]) + noise * (random_unit(seed) - 0.5);
    }
    return table_finish(self, 0);
}

static void rows_may_lie_aslant_or_in_series(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    for (int rows = 3; rows < 300; rows *= 3) {
        const table f = table_draw(&seed, rows, 0.1, 1.8, rows % 2), dense = sample(rows * 400, 0, &seed);
        name_tables(f, dense);
        const hw_lattice square = unit_lattice(23, 19, 0, 0), line = unit_lattice(1, 0, 0, 0);
        assert_near(mean_of(formula_create("f(x + y)"), square, HW_MEAN_ARITHMETIC),
                    mean_of(formula_create("f(2*x)*4*min(x, 1 - x)"), line, HW_MEAN_ARITHMETIC), 2e-5);
        assert_near(mean_of(formula_create("g(hypot(x, y))"), square, HW_MEAN_ARITHMETIC),
                    mean_of(formula_create("2 + sin(7*hypot(x, y))"), square, HW_MEAN_ARITHMETIC), 2e-5);
        assert_near(mean_of(formula_create("f(2*x)*f(2*y)"), unit_lattice(1, 3, 0, 0), HW_MEAN_SERIES),
                    mean_of(formula_create("f(2*x)"), line, HW_MEAN_HARMONIC) *
                        mean_of(formula_create("f(2*x)"), line, HW_MEAN_ARITHMETIC),
                    2e-5);
        table_destroy(f);
        table_destroy(dense);
    }
}

typedef struct {
    table f;
    int row;
} row_search;

static bool is_break(table f, int row)
{
    const double at = f.arguments[row], here = table_at(f, at);
    return table_at(f, at - 1e-9) != here || table_at(f, at + 1e-9) != here;
}

static int expect_row(void *context, double time)
{
    row_search *self = context;
    const double *arguments = self->f.arguments;
    while (!is_break(self->f, self->row)) self->row++;
    assert_near(time, arguments[self->row] / 3600, 1e-15);
    do self->row++;
    while (self->row < self->f.count && arguments[self->row] == arguments[self->row - 1]);
    return 0;
}

static void each_kink_and_jump_is_a_break(void **unused)
{
    (void)unused;
    uint64_t seed = 3;
    for (int rows = 2; rows < 3000; rows *= 3) {
        row_search search = {table_draw(&seed, rows, 100, 3500, true), 0};
        name_tables(search.f, search.f);
        const formula self = formula_create("f(3000*x)*f(3600*t) + f(3000*(x + t))");
        const hw_lattice lattice = unit_lattice(7, 0, 0, 1);
        assert_ok(hw_quadrature_breaks(self.quadrature, &lattice, expect_row, &search));
        for (; search.row < rows; search.row++) assert_false(is_break(search.f, search.row));
        formula_destroy(self);
        table_destroy(search.f);
    }
}

static double pace_of(formula self)
{
    const hw_pace_desc desc = {sizeof desc, unit_lattice(50, 0, 0, 1), .order = 1, .allowance = 0.02, .longest = 1};
    double step;
    assert_ok(hw_quadrature_pace(self.quadrature, &desc, &step));
    formula_destroy(self);
    return step;
}

static void the_pace_follows_the_values_and_not_the_rows(void **unused)
{
    (void)unused;
    static const char *const forms[][2] = {{"f(t)", "sin(7*t)"},
                                           {"x*f(t)", "x*sin(7*t)"},
                                           {"f(x - t)", "sin(7*(x - t))"},
                                           {"f(x)*t", "(2 + sin(7*x))*t"},
                                           {"f(t)*exp(-(x - t)^2/0.01)", "(2 + sin(7*t))*exp(-(x - t)^2/0.01)"},
                                           {"x < f(t)/4", "x < 1.75*t"}};
    uint64_t seed = 4;
    for (int rows = 30; rows <= 300000; rows *= 100) {
        const table noisy = sample(rows, 0.005, &seed), smooth = sample(rows, 0, &seed);
        name_tables(noisy, smooth);
        for (size_t form = 0; form < sizeof forms / sizeof *forms; form++) {
            const double expected = pace_of(formula_create("%s", forms[form][1]));
            assert_near(log2(pace_of(formula_create("%s", forms[form][0])) / expected), 0, 1.5);
        }
        table_destroy(noisy);
        table_destroy(smooth);
    }
}

static void one_row_in_many_sets_the_range_and_the_pace(void **unused)
{
    (void)unused;
    table f = table_allocate(100001);
    for (int row = 0; row < f.count; row++) {
        f.arguments[row] = row * 1e-5;
        f.values[row] = row == 71234 ? 1 : 1e-3 * (row % 2);
    }
    f = table_finish(f, 0);
    name_tables(f, f);
    const formula self = formula_create("f(t)");
    const hw_lattice lattice = unit_lattice(0, 0, 0, 1);
    double range[2] = {INFINITY, -INFINITY};
    assert_ok(hw_quadrature_range(self.quadrature, &lattice, range));
    assert_near(range[1] - range[0], 0.75, 0.25);
    assert_near(pace_of(self), 2e-7, 1e-7);
    table_destroy(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(means_in_time_are_right_for_any_number_of_rows),
        cmocka_unit_test(random_expressions_of_tables_have_their_means),
        cmocka_unit_test(a_million_rows_in_one_step_are_never_too_many),
        cmocka_unit_test(rows_may_lie_aslant_or_in_series),
        cmocka_unit_test(each_kink_and_jump_is_a_break),
        cmocka_unit_test(the_pace_follows_the_values_and_not_the_rows),
        cmocka_unit_test(one_row_in_many_sets_the_range_and_the_pace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
