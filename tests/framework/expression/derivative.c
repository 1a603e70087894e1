/* Derivatives against difference quotients. */
#include "random_table.h"
#include "texts.h"

static double value_at(const hw_expression *expression, const double point[VARIABLES], double shift)
{
    double moved[VARIABLES];
    memcpy(moved, point, sizeof moved);
    moved[U] += shift;
    return hw_expression_value(expression, moved);
}

/* Returns whether the point tells: two steps agree only where the expression is smooth and tame. */
static bool check_slope(const char *text, const hw_expression *whole, const hw_expression *slope, const double *point)
{
    double quotients[2];
    for (int i = 0; i < 2; i++) {
        const double step = i ? 1e-6 : 2.7e-6;
        quotients[i] = (value_at(whole, point, step) - value_at(whole, point, -step)) / (2 * step);
    }
    const double size = 1 + fabs(quotients[1]) + fabs(value_at(whole, point, 0)), found = value_at(slope, point, 0);
    if (!(size < 1e4 && fabs(quotients[0] - quotients[1]) < 1e-8 * size) || quotients[1] == 0) return false;
    if (!(fabs(found - quotients[1]) < 1e-5 * size))
        fail_msg("%s has a slope of %g, not %g", text, found, quotients[1]);
    return true;
}

static void random_derivatives_match_their_difference_quotients(void **unused)
{
    (void)unused;
    static const char *const forms[] = {
        "# + #",  "# - #",       "# * #",       "# / #",     "#^#",       "#^3",           "#^1.3",
        "# % #",  "hypot(#, #)", "atan2(#, #)", "min(#, #)", "max(#, #)", "# < # ? # : #", "-#",
        "abs#",   "u*sign#",     "u*floor#",    "u*ceil#",   "u*round#",  "u*rint#",       "sqrt#",
        "exp#",   "log#",        "log2#",       "log10#",    "sin#",      "cos#",          "tan#",
        "asin#",  "acos#",       "atan#",       "sinh#",     "cosh#",     "tanh#",         "asinh#",
        "acosh#", "atanh#",      "erf#",        "erfc#",     "f#",        "u*slope#",      NULL};
    static const char *const leaves[] = {"u", "u", "1.3 - u", "x", "0.7", NULL};
    uint64_t seed = 1;
    const table rows = table_draw(&seed, 12, -1, 2, true);
    hw_expression *rise;
    assert_ok(hw_expression_derivative(rows.expression, 0, &rise));
    int checked = 0;
    for (int trial = 0; trial < 4000; trial++) {
        char text[4096];
        draw_text(&seed, (grammar){forms, leaves}, 1 + trial % 3, text);
        hw_expression *orders[3] = {
            parse_calling(text, (hw_function[]){{"f", rows.expression, 1}, {"slope", rise, 1}}, 2)};
        const double point[VARIABLES] = {[X] = 0.1 + 0.8 * random_unit(&seed), [U] = 3 * random_unit(&seed) - 1};
        for (int order = 1; order < 3; order++)
            assert_ok(hw_expression_derivative(orders[order - 1], U, &orders[order]));
        if (check_slope(text, orders[0], orders[1], point))
            checked += 1 + check_slope(text, orders[1], orders[2], point);
        for (int order = 0; order < 3; order++) hw_expression_destroy(orders[order]);
    }
    assert_true(checked > 3000);
    hw_expression_destroy(rise);
    table_destroy(rows);
}

static void kinks_jumps_and_roots_at_zero_give_no_nan(void **unused)
{
    (void)unused;
    static const struct {
        const char *text;
        double slope;
    } cases[] = {{"sqrt(x) + log(x) + 1/x + 2*u", 2},
                 {"sqrt(x)*u", 0},
                 {"sqrt(floor(u)) + (u > 0)", 0},
                 {"abs(u)", 1},
                 {"max(u, 0)", 1},
                 {"hypot(3*u, x)", 3},
                 {"abs(u)^0.25*u", 0},
                 {"x^(1 + u)", 0},
                 {"sqrt(max(u - 1, 0))", 0},
                 {"u^x", 0},
                 {"u^(1 + x)", 1},
                 {"u < 1 ? 5*u : log(u - 1)", 5},
                 {"sqrt(u)", INFINITY}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        hw_expression *whole = parse_text(cases[i].text), *slope;
        assert_ok(hw_expression_derivative(whole, U, &slope));
        const double found = hw_expression_value(slope, (const double[VARIABLES]){0});
        if (found != cases[i].slope) fail_msg("%s has a slope of %g", cases[i].text, found);
        hw_expression_destroy(slope);
        hw_expression_destroy(whole);
    }
}

static void a_derivative_keeps_only_the_variables_that_it_needs(void **unused)
{
    (void)unused;
    hw_expression *whole = parse_text("x*(sin(t) - u) + m"), *slope;
    assert_ok(hw_expression_derivative(whole, U, &slope));
    assert_int_equal(hw_expression_variables(slope), 1 << X);
    hw_expression_destroy(slope);
    assert_ok(hw_expression_derivative(whole, Y, &slope));
    assert_true(hw_expression_variables(slope) == 0 && hw_expression_value(slope, NULL) == 0);
    hw_expression_destroy(slope);
    assert_refused(hw_expression_derivative(whole, 32, &slope), HW_ERR_ARGUMENT, "variables 0 to 31");
    hw_expression_destroy(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_derivatives_match_their_difference_quotients),
        cmocka_unit_test(kinks_jumps_and_roots_at_zero_give_no_nan),
        cmocka_unit_test(a_derivative_keeps_only_the_variables_that_it_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
