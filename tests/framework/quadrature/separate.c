/* An expression as a product of a factor in some variables and a factor without them. */
#include "../expression/texts.h"
#include "formula.h"

static void assert_separates(const char *text, int variable, uint64_t *seed)
{
    const formula whole = formula_create("%s", text);
    hw_expression *without, *alone;
    assert_ok(hw_expression_separate(whole.expression, 1U << variable, &without, &alone));
    if (!without || !alone) fail_msg("%s is not separated", text);
    for (int other = 0; other < 4; other++)
        assert_false(hw_expression_uses(other == variable ? without : alone, other));
    for (int sample = 0; sample < 30; sample++) {
        double point[4];
        for (int axis = 0; axis < 4; axis++) point[axis] = random_unit(seed);
        const double value = hw_expression_value(whole.expression, point);
        assert_near(hw_expression_value(without, point) * hw_expression_value(alone, point), value,
                    1e-13 * fabs(value));
    }
    hw_expression_destroy(without);
    hw_expression_destroy(alone);
    formula_destroy(whole);
}

static void random_products_and_choices_of_zero_are_separated(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    static const char *const wrappers[][2] = {{"(", ") * sin(3*t)"},
                                              {"(x + y) * (", ")"},
                                              {"(", ") / (1 + t)"},
                                              {"(", ") / (2 - x*z)"},
                                              {"-(", ")"},
                                              {"t < 0.8 ? (", ") : 0"},
                                              {"y > 0.9 ? 0 : (", ")"},
                                              {"x > 0.1 && t > 0.2 ? (", ") : 0"},
                                              {"z > 0.9 || t > 0.7 ? 0 : (", ")"},
                                              {"(not (x < 0.1 || t < 0.1)) * (", ")"},
                                              {"sqrt(t - 0.3 + (t < 0.3)) * (", ")"}};
    for (int trial = 0; trial < 300; trial++) {
        char text[512] = "2.5", inner[sizeof text];
        const int depth = (int)random_between(&seed, 1, 6);
        for (int level = 0; level < depth; level++) {
            const char *const *wrapper = wrappers[random_between(&seed, 0, sizeof wrappers / sizeof *wrappers - 1)];
            memcpy(inner, text, sizeof inner);
            snprintf(text, sizeof text, "%s%.400s%s", wrapper[0], inner, wrapper[1]);
        }
        assert_separates(text, 3, &seed);
    }
    assert_separates("(x + t) * y / (1 + y^2)", 1, &seed);
    assert_separates("x > 0.5 && t > 0.5 ? sqrt(x - 0.5) * log(t - 0.5) : 0", 3, &seed);
}

static void other_expressions_have_no_factors(void **unused)
{
    (void)unused;
    static const char *const texts[] = {"x + t",         "sin(x*t)",       "x < t",
                                        "t < 1 ? x : 1", "x < 1 || t < 1", "x < 1 && t < 1 ? 0 : 2"};
    for (size_t which = 0; which < sizeof texts / sizeof *texts; which++) {
        hw_expression *whole = parse(texts[which]), *without = whole, *alone = whole;
        assert_ok(hw_expression_separate(whole, 1U << 3, &without, &alone));
        assert_true(!without && !alone);
        hw_expression_destroy(whole);
    }
}

/* Returns the number of products, plus 100 if there is a rest. */
static int64_t assert_expands(const char *text, uint64_t *seed)
{
    const formula whole = formula_create("%s", text);
    hw_products sum;
    assert_ok(hw_expression_expand(whole.expression, 1U << 3, &sum));
    for (int sample = 0; sample < 30; sample++) {
        double point[4];
        for (int axis = 0; axis < 4; axis++) point[axis] = random_unit(seed);
        double value = sum.rest ? hw_expression_value(sum.rest, point) : 0;
        for (const hw_product *term = sum.terms; term < sum.terms + sum.count; term++) {
            assert_false(hw_expression_uses(term->without, 3) || hw_expression_uses(term->alone, 0));
            value += hw_expression_value(term->without, point) * hw_expression_value(term->alone, point);
        }
        assert_near(value, hw_expression_value(whole.expression, point), 1e-11);
    }
    const int64_t count = sum.count + (sum.rest ? 100 : 0);
    hw_products_release(&sum);
    formula_destroy(whole);
    return count;
}

static void sums_choices_and_waves_are_expanded(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    assert_int_equal(assert_expands("x < 0.5 ? sin(t) : t^2", &seed), 2);
    assert_int_equal(assert_expands("x < 0.3 ? t : x < 0.6 ? t^2 : y < 0.5 ? 0 : 7", &seed), 3);
    assert_int_equal(assert_expands("y*cos(3*(x - 2*t) + 1)", &seed), 2);
    assert_int_equal(assert_expands("x*t + y*t + 2 + x*y - t^2", &seed), 3);
    assert_int_equal(assert_expands("x*y + exp(-(x - t)^2)", &seed), 101);
    assert_int_equal(assert_expands("(x - t)^2", &seed), 100);
}

static void random_expansions_keep_their_values(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    static const char *const wrappers[][2] = {{"(", ") + x*t"},
                                              {"sin(x - 2*t) - (", ")"},
                                              {"cos(y + t)*(", ")"},
                                              {"(", ") / (1 + t) / (2 - x)"},
                                              {"-(", ")"},
                                              {"x < t ? sqrt(t - x) : (", ")"},
                                              {"x > 0.5 ? sqrt((x - 0.5)*(t + y)) : (", ")"},
                                              {"x > 0.4 && t > 0.3 ? y : (", ")"},
                                              {"y > 0.6 || t > 0.7 ? (", ") : t"},
                                              {"t < 0.5 ? (", ") : 0"}};
    for (int trial = 0; trial < 300; trial++) {
        char text[512] = "2.5", inner[sizeof text];
        for (hw_index level = random_between(&seed, 1, 6); level > 0; level--) {
            const char *const *wrapper = wrappers[random_between(&seed, 0, sizeof wrappers / sizeof *wrappers - 1)];
            memcpy(inner, text, sizeof inner);
            snprintf(text, sizeof text, "%s%.400s%s", wrapper[0], inner, wrapper[1]);
        }
        assert_expands(text, &seed);
    }
}

/* Returns the number of products, plus 100 if there is a rest, plus 10 for each whose `without` is 1. */
static int64_t assert_expands_in(const char *text, uint32_t set, uint64_t *seed)
{
    hw_expression *whole = parse_text(text), *one = parse_text("1");
    hw_products sum;
    assert_ok(hw_expression_expand(whole, set, &sum));
    double point[VARIABLES];
    for (int i = 0; i < VARIABLES; i++) point[i] = random_unit(seed);
    double value = sum.rest ? hw_expression_value(sum.rest, point) : 0;
    int64_t count = sum.count + (sum.rest ? 100 : 0);
    for (const hw_product *term = sum.terms; term < sum.terms + sum.count; term++) {
        assert_false(hw_expression_variables(term->without) & set || hw_expression_variables(term->alone) & ~set);
        value += hw_expression_value(term->without, point) * hw_expression_value(term->alone, point);
        count += hw_expression_equal(term->without, one) ? 10 : 0;
    }
    snprintf(formula_text, sizeof formula_text, "%s", text);
    assert_near(value, hw_expression_value(whole, point), 1e-11 * (1 + fabs(value)));
    hw_products_release(&sum);
    hw_expression_destroy(whole);
    hw_expression_destroy(one);
    return count;
}

static void sets_of_variables_are_taken_apart(void **unused)
{
    (void)unused;
    uint64_t seed = 3;
    assert_int_equal(assert_expands_in("5.67e-8*(1 + x)*(300^4 - u^4)", 1 << U, &seed), 1);
    assert_int_equal(assert_expands_in("y*(sin(t) - u)", 1 << T | 1 << U, &seed), 1);
    assert_int_equal(assert_expands_in("y*(sin(t) - u)", 1 << U, &seed), 2);
    assert_int_equal(assert_expands_in("m*exp(-(x - t)^2)", 15, &seed), 1);
    assert_int_equal(assert_expands_in("m*exp(-(x - t)^2)", 1 << T, &seed), 100);
    assert_int_equal(assert_expands_in("(m == 2 ? 5 : 0)*sin(t)", 1 << T, &seed), 1);
    assert_int_equal(assert_expands_in("15 + 0.01*u", 1 << U, &seed), 11);
    assert_int_equal(assert_expands_in("x*u + u + 15", 1 << U, &seed), 12);
    static const char *const forms[] = {"# + #",           "# - #", "# * #", "#/(1 + #^2)",
                                        "# < 0.5 ? # : #", "sin#",  "-#",    NULL};
    static const char *const leaves[] = {"x", "y", "t", "u", "m", "2", "0", NULL};
    for (int trial = 0; trial < 1000; trial++) {
        char text[4096];
        draw_text(&seed, (grammar){forms, leaves}, 1 + trial % 4, text);
        assert_expands_in(text, (uint32_t)random_between(&seed, 0, 63), &seed);
    }

    hw_expression *whole = parse_text("m*x*(t - u)"), *without, *alone;
    assert_ok(hw_expression_separate(whole, 1 << T | 1 << U, &without, &alone));
    assert_int_equal(hw_expression_variables(without), 1 << M | 1 << X);
    assert_int_equal(hw_expression_variables(alone), 1 << T | 1 << U);
    hw_expression_destroy(without);
    hw_expression_destroy(alone);
    hw_expression_destroy(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_products_and_choices_of_zero_are_separated),
        cmocka_unit_test(other_expressions_have_no_factors),
        cmocka_unit_test(sums_choices_and_waves_are_expanded),
        cmocka_unit_test(random_expansions_keep_their_values),
        cmocka_unit_test(sets_of_variables_are_taken_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
