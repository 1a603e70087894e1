/* Named functions, and which expressions are equal. */
#include "texts.h"

static const char *const forms[] = {"# + #", "# - #",     "# * #",   "# / #",  "#^0.3", "# < #", "# ? # : #",
                                    "not #", "min(#, #)", "# and #", "# or #", "sin#",  "-#",    NULL};

static void a_call_is_its_text_with_the_arguments_written_in(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    const grammar outer = {forms, (const char *[]){"x", "t", "u", "2", "0", "0.7", NULL}};
    for (int trial = 0; trial < 2000; trial++) {
        char first[512], second[512], body[2048], written[2048], call[2048];
        draw_text(&seed, outer, 1 - trial % 2, first);
        draw_text(&seed, outer, 2, second);
        uint64_t same_seed = seed;
        draw_text(&seed, (grammar){forms, (const char *[]){"x", "y", "3", NULL}}, 3, body);
        draw_text(&same_seed, (grammar){forms, (const char *[]){"a", "b", "3", NULL}}, 3, written);
        snprintf(call, sizeof call, "F(%s, %s, m)", first, second);

        hw_expression *function = parse_text(body), *expected;
        hw_expression *called = parse_calling(call, &(hw_function){"f", function, 3}, 1);
        hw_expression_destroy(function);
        hw_expression_desc desc = describe_text(written, NULL, 0);
        desc.parameters = (hw_parameter[]){{"a", first}, {"b", second}};
        desc.parameter_count = 2;
        assert_ok(hw_expression_create(&desc, &expected));
        if (!hw_expression_equal(called, expected)) fail_msg("%s differs for %s", call, body);
        assert_int_equal(hw_expression_variables(called), hw_expression_variables(expected));
        double point[VARIABLES];
        for (int i = 0; i < VARIABLES; i++) point[i] = 3 * random_unit(&seed) - 1;
        assert_true(same_bits(hw_expression_value(called, point), hw_expression_value(expected, point)));
        hw_expression_destroy(called);
        hw_expression_destroy(expected);
    }
}

static void an_ignored_argument_is_named_but_never_read(void **unused)
{
    (void)unused;
    hw_expression *second = parse_text("2*y"), *called;
    hw_expression_desc desc = describe_text("p + 1", (hw_function[]){{"f", second, 2}, {"g", second, 2}}, 2);
    desc.parameters = &(hw_parameter){"p", "g(x, g(t, u))"};
    desc.parameter_count = 1;
    assert_ok(hw_expression_create(&desc, &called));
    assert_true(hw_expression_uses(called, X) && hw_expression_variables(called) == 1 << U);
    for (int i = -1; i < 3; i++) assert_int_equal(hw_expression_uses_function(called, i), i == 1);
    double value;
    assert_ok(hw_expression_values(called, HW_ISA_PORTABLE, (const double *[]){[U] = &(double){5}}, 1, &value));
    assert_true(value == 21);
    hw_expression_destroy(called);
    hw_expression_destroy(second);
}

static void assert_faulty(const char *text, hw_function function, int64_t faulty, const char *words)
{
    int64_t found;
    hw_expression *expression;
    hw_expression_desc desc = describe_text(text, (hw_function[]){{"air", function.expression, 2}, function}, 2);
    desc.parameters = &(hw_parameter){"p", text};
    desc.parameter_count = 1;
    desc.faulty_function = &found;
    for (int checking = 0; checking < 2; checking++) {
        assert_int_equal(checking ? hw_expression_check_parameters(&desc) : hw_expression_create(&desc, &expression),
                         HW_ERR_ARGUMENT);
        if (!strstr(hw_error_message(), words)) fail_msg("%s: %s", text, hw_error_message());
        assert_int_equal(found, faulty);
    }
}

static void faulty_functions_and_calls_are_refused(void **unused)
{
    (void)unused;
    hw_expression *sum = parse_text("x + y");
    assert_faulty("1", (hw_function){"AIR", sum, 2}, 1, "taken by the function air, as names ignore");
    assert_faulty("1", (hw_function){"sin", sum, 2}, 1, "taken by the function sin");
    assert_faulty("1", (hw_function){"p", sum, 2}, 1, "taken by the parameter p");
    assert_faulty("1", (hw_function){"u", sum, 2}, 1, "taken by the variable u");
    assert_faulty("1", (hw_function){"a b", sum, 2}, 1, "a name is made of");
    assert_faulty("1", (hw_function){NULL, sum, 2}, 1, "lacks its name");
    assert_faulty("1", (hw_function){"f", sum, 1}, 1, "needs 2 to 32");
    assert_faulty("1", (hw_function){"f", sum, 33}, 1, "needs 2 to 32");
    assert_faulty("f(1, 2)", (hw_function){"f", sum, 3}, -1, "f takes 3 arguments, but has 2");
    assert_faulty("2*f", (hw_function){"f", sum, 3}, -1, "as in f(...)");
    assert_faulty("aire(1, 2)", (hw_function){"f", sum, 3}, -1, "nearest known name is air");
    hw_expression_destroy(sum);
}

static bool are_equal(const char *first, const char *second)
{
    hw_expression *a = parse_text(first), *b = parse_text(second);
    const bool equal = hw_expression_equal(a, b);
    hw_expression_destroy(a);
    hw_expression_destroy(b);
    return equal;
}

static void equal_expressions_round_alike(void **unused)
{
    (void)unused;
    assert_true(are_equal("sin(x) < 2*y", "y*(1 + 1) > sin(x)"));
    assert_true(are_equal("x < 1 and u^2 == t", "t == u*u and x < 1"));
    assert_false(are_equal("(x + y) + z", "x + (y + z)"));
    assert_false(are_equal("x - y", "y - x"));
    assert_false(are_equal("x", "y"));
    assert_false(are_equal("1", "2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_is_its_text_with_the_arguments_written_in),
        cmocka_unit_test(an_ignored_argument_is_named_but_never_read),
        cmocka_unit_test(faulty_functions_and_calls_are_refused),
        cmocka_unit_test(equal_expressions_round_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
