/* Means against closed forms: cell by cell where there is one, and otherwise as totals. */
#include "formula.h"

enum { MOST_CELLS = 40000 };

static const double tolerance = 2e-4;
static double values[MOST_CELLS];

static double total_of(formula self, hw_lattice lattice)
{
    const hw_index count = count_cells(&lattice);
    assert_true(count <= MOST_CELLS);
    take_means(self, whole_request(lattice, HW_MEAN_ARITHMETIC, values));
    formula_destroy(self);
    double sum = 0;
    for (hw_index cell = 0; cell < count; cell++) sum += values[cell];
    return sum / (double)count;
}

/* A function of one variable whose integral is known. */
typedef struct {
    enum { BAND, PEAK, FRONT, WAVE, TENT, KINDS } kind;
    double centre, width;
    char text[128];
} factor;

static factor draw_factor(uint64_t *seed, char variable, double narrowest)
{
    static const char *const forms[KINDS][2] = {
        {"(abs(", ") < 1)"}, {"exp(-(", ")^2)"}, {"(1 + tanh(", "))"}, {"(1 + cos(", "))"}, {"max(0, 1 - abs(", "))"}};
    factor self = {random_between(seed, 0, KINDS - 1), random_unit(seed), 0, ""};
    self.width = pow(self.kind == WAVE ? sqrt(narrowest) : narrowest, random_unit(seed));
    snprintf(self.text, sizeof self.text, "%s(%c - %.17g) / %.17g%s", forms[self.kind][0], variable, self.centre,
             self.width, forms[self.kind][1]);
    return self;
}

static double integral_to(const factor *self, double end)
{
    const double s = (end - self->centre) / self->width, clipped = fmin(fmax(s, -1), 1);
    switch (self->kind) {
    case BAND: return self->width * clipped;
    case PEAK: return self->width * sqrt(M_PI) / 2 * erf(s);
    case FRONT: return self->width * (s + fabs(s) + log1p(exp(-2 * fabs(s))));
    case WAVE: return self->width * (s + sin(s));
    default: return self->width * (clipped - clipped * fabs(clipped) / 2);
    }
}

static void products_have_their_mean_in_every_cell(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        const int axes = 1 + trial % 4;
        hw_index cells[4] = {0};
        factor factors[4] = {{.text = "1"}, {.text = "1"}, {.text = "1"}, {.text = "1"}};
        double whole = 1;
        for (int axis = 0; axis < axes; axis++) {
            cells[axis] = random_between(&seed, 1, 40 / axes);
            factors[axis] = draw_factor(
                &seed, "xyzt" [axis], (const double[]) { 1e-7, 1e-4, 1e-2, 0.1 }[axes - 1]);
            whole *= integral_to(&factors[axis], 1) - integral_to(&factors[axis], 0);
        }
        const hw_lattice lattice = unit_lattice(cells[0], cells[1], cells[2], cells[3]);
        total_of(
            formula_create("%s * %s * %s * %s", factors[0].text, factors[1].text, factors[2].text, factors[3].text),
            lattice);
        for (hw_index cell = 0; cell < count_cells(&lattice); cell++) {
            double mean = 1;
            for (hw_index axis = 0, rest = cell; axis < axes; rest /= cells[axis++]) {
                const double length = lattice.spacing[axis], start = (double)(rest % cells[axis]) * length;
                mean *= (integral_to(&factors[axis], start + length) - integral_to(&factors[axis], start)) / length;
            }
            assert_near(values[cell], mean, tolerance * fmax(mean, whole));
        }
    }
}

/* The integral of max(0, s)^power over a box is a sum over its corners, where s is linear. */
static void roots_of_planes_have_their_mean_in_every_cell(void **unused)
{
    (void)unused;
    uint64_t seed = 3;
    for (int trial = 0; trial < 60; trial++) {
        const int axes = 2 + trial % 3;
        const double power = (const double[]){0.5, 0.25, 1.5, 0.7}[trial % 4];
        double slopes[4] = {0}, level = random_in(&seed, -0.2, 0.2), scale = 1;
        for (int axis = 0; axis < axes; axis++) {
            slopes[axis] = random_in(&seed, 0.05, 1) * (random_between(&seed, 0, 1) ? 1 : -1);
            level -= slopes[axis] / 2;
            scale *= (power + axis + 1) * slopes[axis] / 3;
        }
        const hw_lattice lattice = unit_lattice(3, 3, 3 * (axes > 2), 3 * (axes > 3));
        const double whole = total_of(formula_create("max(0, %.17g*x + %.17g*y + %.17g*z + %.17g*t + %.17g)^%g",
                                                     slopes[0], slopes[1], slopes[2], slopes[3], level, power),
                                      lattice);
        for (int cell = 0; cell < count_cells(&lattice); cell++) {
            double mean = 0;
            for (int corner = 0; corner < 1 << axes; corner++) {
                double s = level;
                for (int axis = 0, rest = cell; axis < axes; axis++, rest /= 3)
                    s += slopes[axis] * (rest % 3 + (corner >> axis & 1)) / 3;
                mean += ((axes - __builtin_popcount(corner)) % 2 ? -1 : 1) * pow(fmax(s, 0), power + axes) / scale;
            }
            assert_near(values[cell], mean, tolerance * fmax(mean, whole));
        }
    }
}

#define R2 "((x - 0.47)^2 + (y - 0.52)^2)"
#define R3 "((x - 0.47)^2 + (y - 0.52)^2 + (z - 0.5)^2)"

static void shapes_and_singularities_have_their_totals(void **unused)
{
    (void)unused;
    const struct {
        const char *text;
        hw_index cells[4];
        double total;
    } cases[] = {
        {"1 / sqrt(x)", {37}, 2},
        {"1 / sqrt(abs(x - 0.5))", {37}, 2 * M_SQRT2},
        {"1 / sqrt(x - x^2)", {1}, M_PI},
        {"log(x)", {3}, -1},
        {"1e8 * exp(-1e8 * (1 - x))", {3}, 1},
        {"sin(x - 0.5) / (x - 0.5)", {37}, 1 - 1.0 / 72 + 1.0 / 9600},
        {"t % 0.01 < 0.002", {0, 0, 0, 7}, 0.2},
        {"floor(200*t) % 2", {0, 0, 0, 7}, 0.5},
        {"1 + sign(sin(100*pi*t))", {0, 0, 0, 7}, 1},
        {"abs(sqrt(" R2 ") - 0.3) < 1e-4", {7, 5}, 2 * M_PI * 0.3 * 2e-4},
        {"abs(y - 0.3*x - 0.2) < 1e-6", {7, 5}, 2e-6},
        {"0.5 - 0.5 * tanh((sqrt(" R2 ") - 0.3) / 1e-3)", {7, 5}, M_PI * 0.09},
        {"1 / hypot(x, y)", {7, 5}, 2 * asinh(1)},
        {R2 " < 0.09 && abs(atan2(y - 0.52, x - 0.47)) > 2", {7, 5}, 0.09 * (M_PI - 2)},
        {"sin(20*pi*x) * sin(20*pi*y) > 0", {7, 5}, 0.5},
        {"sqrt(max(0, 0.09 - " R2 "))", {200, 200}, 2 * M_PI * 0.009},
        {"min(x, 2*y) == x", {7, 5}, 0.75},
        {"max(x, 2*y) > x", {7, 5}, 0.75},
        {R3 " < 0.09", {7, 5, 3}, 4 * M_PI * 0.009},
        {"sqrt(" R3 ") < 3e-5", {7, 5, 3}, 4 * M_PI * 9e-15},
        {"sqrt(" R2 ") < 0.3*z", {7, 5, 3}, M_PI * 0.03},
        {"sqrt(max(0, 1 - " R3 " / 0.09))", {7, 5, 3}, M_PI * M_PI / 4 * 0.027},
        {"sqrt(max(0, 0.04 - (x - 0.3 - 0.4*t)^2 - (y - 0.5)^2))", {17, 15, 0, 9}, 2 * M_PI / 3 * 0.008},
        {"acos(min(1, hypot(x - 0.3 - 0.4*t, y - 0.5) / 0.2))", {17, 15, 0, 9}, M_PI * M_PI / 4 * 0.04},
        {"abs(x - 0.2 - 0.5*t) < 0.1 && abs(y - 0.8 + 0.6*t^2) < 0.15", {7, 5, 0, 3}, 0.06},
        {"x < 0.3 + 0.5*t && y < 0.1 + 0.8*t", {1, 1, 0, 1}, 0.03 + 0.29 / 2 + 0.4 / 3},
        {"hypot(x - 0.2 - 0.6*t, y - 0.5) < 0.15", {7, 5, 0, 3}, M_PI * 0.0225},
        {"exp(-((x - 0.3 - 0.4*t)^2 + (y - 0.5)^2 + (z - 0.4)^2) / 0.08^2)", {7, 5, 3, 2}, pow(M_PI * 0.0064, 1.5)},
    };
    for (size_t which = 0; which < sizeof cases / sizeof *cases; which++) {
        const hw_index *cells = cases[which].cells;
        assert_near(
            total_of(formula_create("%s", cases[which].text), unit_lattice(cells[0], cells[1], cells[2], cells[3])),
            cases[which].total, tolerance * fabs(cases[which].total));
    }
}

static void sums_of_many_overlapping_shapes_have_their_totals(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    static const char *const forms[3][3] = {
        {"(max(", ",", ") < 1)"}, {"((", "+", ") < 1)"}, {"exp(-25 * (", "+", "))"}};
    const double volumes[3] = {8, 4 * M_PI / 3, pow(M_PI / 25, 1.5)};
    char text[sizeof formula_text - 16] = "0";
    double total = 0;
    for (int shape = 0; shape < 36; shape++) {
        const double radius = (double)random_between(&seed, 5, 200) / 1000;
        char squares[3][40];
        for (int axis = 0; axis < 3; axis++)
            snprintf(squares[axis], sizeof *squares, "((%c - %.4f) / %g)^2", "xyz"[axis], random_in(&seed, 0.3, 0.7),
                     radius);
        const size_t length = strlen(text);
        const char *const *form = forms[shape % 3];
        snprintf(text + length, sizeof text - length, " + %d * %s%s %s %s %s %s%s", shape, form[0], squares[0], form[1],
                 squares[1], form[1], squares[2], form[2]);
        total += shape * volumes[shape % 3] * pow(radius, 3);
    }
    assert_near(total_of(formula_create("(%s) * -2", text), unit_lattice(3, 2, 1, 0)), -2 * total,
                2 * tolerance * total);
}

static double one_mean(const char *text, hw_mean mean, int axis)
{
    const formula self = formula_create("%s", text);
    hw_means_desc desc = whole_request(unit_lattice(1, 1, 0, 0), mean, values);
    desc.axis = axis;
    take_means(self, desc);
    formula_destroy(self);
    return values[0];
}

static void layers_add_in_series_along_the_axis_and_in_parallel_across_it(void **unused)
{
    (void)unused;
    const char *layers = "(abs(x - 0.3) < 5e-7 ? 1e-6 : 1) * (abs(y - 0.8) < 1e-6 ? 1e6 : 1)";
    assert_near(one_mean(layers, HW_MEAN_SERIES, 0), 1.5, 1.5 * tolerance);
    assert_near(one_mean(layers, HW_MEAN_SERIES, 1), 1, tolerance);
    assert_near(one_mean(layers, HW_MEAN_HARMONIC, 0), 0.5, 0.5 * tolerance);
    assert_near(one_mean("(1 + 9*x) * (1 + y^2)", HW_MEAN_SERIES, 0), 12 / log(10), 5 * tolerance);
    assert_near(one_mean("1 / (1 + 1e4 * exp(-((y - 0.3) / 1e-4)^2))", HW_MEAN_SERIES, 1), 1 / (1 + sqrt(M_PI)),
                tolerance / 3);
    assert_near(one_mean("sqrt(x)", HW_MEAN_SERIES, 0), 0.5, 0.5 * tolerance);
}

static void a_state_is_its_centres_but_for_weighted_means_at_jumps(void **unused)
{
    (void)unused;
    const formula state = formula_create("x < 0.33 ? 5 : x^2");
    hw_means_desc desc = whole_request(unit_lattice(10, 0, 0, 0), HW_MEAN_STATE, values);
    hw_expression *weight = parse("x < 0.33 ? 7 : 1");
    desc.weight = weight;
    assert_false(take_means(state, desc).unresolved);
    const double cut = (0.03 * 7 * 5 + (pow(0.4, 3) - pow(0.33, 3)) / 3) / (0.03 * 7 + 0.07);
    for (int cell = 0; cell < 10; cell++)
        assert_near(values[cell], cell < 3 ? 5 : cell == 3 ? cut : pow(0.1 * cell + 0.05, 2), 1e-12);
    hw_expression_destroy(weight);
    formula_destroy(state);

    const formula peak = formula_create("exp(-((x - 0.33) / 1e-3)^2)");
    desc.weight = NULL;
    assert_true(take_means(peak, desc).unresolved);
    formula_destroy(peak);
}

static void each_cell_can_be_right_by_its_own_measure(void **unused)
{
    (void)unused;
    const formula decay = formula_create("exp(-200*x)");
    hw_means_desc desc = whole_request(unit_lattice(10, 0, 0, 0), HW_MEAN_ARITHMETIC, values);
    desc.flags = HW_MEANS_EACH_CELL;
    take_means(decay, desc);
    for (int cell = 0; cell < 10; cell++) assert_near(values[cell] / exp(-20 * cell), 0.05, 0.05 * tolerance);
    formula_destroy(decay);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_have_their_mean_in_every_cell),
        cmocka_unit_test(roots_of_planes_have_their_mean_in_every_cell),
        cmocka_unit_test(shapes_and_singularities_have_their_totals),
        cmocka_unit_test(sums_of_many_overlapping_shapes_have_their_totals),
        cmocka_unit_test(layers_add_in_series_along_the_axis_and_in_parallel_across_it),
        cmocka_unit_test(a_state_is_its_centres_but_for_weighted_means_at_jumps),
        cmocka_unit_test(each_cell_can_be_right_by_its_own_measure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
