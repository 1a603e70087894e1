/* Expressions through the public header: meanings, messages and extreme texts. */
#include "numbers.h"

#include <stdlib.h>

static const char *const variables[] = {"x", "t", NULL};

static hw_expression_desc describe(const char *text, const hw_parameter *parameters, int count)
{
    static const char *const reserved[] = {"x", "t", "u", NULL};
    return (hw_expression_desc){.size = sizeof(hw_expression_desc),
                                .text = text,
                                .variables = variables,
                                .reserved = reserved,
                                .parameters = parameters,
                                .parameter_count = count};
}

/* At x = 3 and t = 0.5. */
static void assert_value(hw_expression_desc desc, double expected)
{
    const double at[] = {3, 0.5};
    hw_expression *expression;
    double in_a_block;
    assert_ok(hw_expression_create(&desc, &expression));
    assert_ok(hw_expression_values(expression, hw_options_isa(NULL), (const double *[]){at, at + 1}, 1, &in_a_block));
    const double found = hw_expression_value(expression, at);
    if (!same_bits(found, expected) || !same_bits(in_a_block, expected)) fail_msg("%.80s is %.17g", desc.text, found);
    hw_expression_destroy(expression);
}

static void operators_bind_as_in_mathematics(void **unused)
{
    (void)unused;
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"-x^2", -9},
        {"2^x^2", 512},
        {"2**x**2", 512},
        {"2^-1", 0.5},
        {"2^-2*x", 0.75},
        {"2*-x^2", -18},
        {"x - -+1", 4},
        {"x^5 + x^0", 244},
        {"t^-3", 8},
        {"(-x)^9", -19683},
        {"-7 % x", 2},
        {"7 % -x", -2},
        {"2*x % 4*2", 4},
        {"x + 1e16 - 1e16", 4},
        {"not x < 2", 1},
        {"not 0 and 0", 0},
        {"1 or 1 and 0", 1},
        {"t and x", 1},
        {"0 < t < 1 <= x < 4", 1},
        {"0 < x < 2", 0},
        {"x ? 1 : 0 ? 2 : 3", 1},
        {"x ? 0 ? 1 : 2 : 3", 2},
        {"x > 0 ? 1 : 1/0", 1},
        {"max(1, x, 2) + MIN (t)", 3.5},
        {"max(sqrt(-x), 1)", NAN},
        {"min(1, sqrt(-x))", NAN},
        {"sign(-x) + sign(x - 3)", -1},
        {"round(x - t) + rint(x - t)", 5},
        {".5E+1 + 1.", 6},
        {"Pi", M_PI},
        {"log10(1000) + log2(8) + ln(1)", 6},
        {"pow(x, 2) + hypot(x, 4)", 14},
        {"0^-1", INFINITY},
        {"(-1)^1023", -1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_value(describe(cases[i].text, NULL, 0), cases[i].value);
}

static void a_power_of_ten_is_the_number_that_it_spells(void **unused)
{
    (void)unused;
    for (int power = -280; power <= 280; power++) {
        char text[32], spelt[32];
        snprintf(text, sizeof text, "10^%d", power);
        snprintf(spelt, sizeof spelt, "1e%d", power);
        assert_value(describe(text, NULL, 0), strtod(spelt, NULL));
    }
}

static void mistakes_have_a_place_and_a_cure(void **unused)
{
    (void)unused;
    static const char *const cases[][2] = {
        {"1 + sine(x)", "at character 5 ('sine(x)'), 'sine' is unknown. The nearest known name is sin."},
        {"2*powr", "The nearest known name is power."},
        {"zeta", "Use numbers, x, t, pi, parameters"},
        {"e^x", "as exp(x)"},
        {"x*T^4", "at character 3 ('T^4'), a capital T could mean t or u."},
        {"1 + U", "it uses u, but may depend only on x, t."},
        {"", "at the end, a value is missing"},
        {"x + * 2", "at character 5 ('* 2'), a value is missing before '*'"},
        {"2*(1 + (x)", "at character 3 ('(1 + (x)'), a '(' is never closed"},
        {"x)", "closes nothing"},
        {"(x ? 1) : 2", "at character 4 ('? 1) : 2'), a '?' has no ':'"},
        {"x ? (1 : 2)", "a ':' has no '?'"},
        {"sqrt(1,5)", "sqrt takes 1 argument, but has 2"},
        {"hypot(x)", "hypot takes 2 arguments, but has 1"},
        {"max()", "a value is missing before ')'"},
        {"2*(1,5)", "write 1.5"},
        {"x < 1 == t < 1", "two readings"},
        {"1 + not x", "Put it in brackets"},
        {"!x", "Write 'not a'"},
        {"1 if x else 2", "condition ? a : b"},
        {"1.000.000", "a point too many"},
        {"1e400", "beyond the limit"},
        {"0x10", "missing before 'x10'"},
        {"2*[x]", "only round brackets"},
        {"x\xE2\x88\x92t", "at character 2, there is a character outside ASCII"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const hw_expression_desc desc = describe(cases[i][0], &(hw_parameter){"power", "1"}, 1);
        hw_expression *expression;
        assert_refused(hw_expression_create(&desc, &expression), HW_ERR_ARGUMENT, cases[i][1]);
        assert_null(expression);
    }
}

static void a_mistake_in_a_parameter_is_traced_to_it(void **unused)
{
    (void)unused;
    static const char *const cases[][3] = {
        {"b", "2 +", "at the end of b"},
        {"b", "(1", "never closed"},
        {"b", "1)", "closes nothing"},
        {"b", "1 + B", "b uses itself"},
        {"b", "2*a", "a and b depend on each other"},
        {"A", "1", "taken by the parameter a"},
        {"T", "1", "taken by the variable t"},
        {"u", "1", "taken by the variable u"},
        {"Sin", "1", "the function sin"},
        {"pi", "3", "the constant pi"},
        {"or", "1", "taken by an operator"},
        {"2b", "1", "letters, digits and _"},
        {"b c", "1", "letters, digits and _"},
        {"", "1", "letters, digits and _"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const hw_parameter parameters[] = {{"a", "(b)"}, {cases[i][0], cases[i][1]}};
        hw_expression_desc desc = describe("(a)", parameters, 2);
        hw_expression *expression;
        int64_t faulty = 7;
        desc.faulty_parameter = &faulty;
        assert_refused(hw_expression_create(&desc, &expression), HW_ERR_ARGUMENT, cases[i][2]);
        assert_int_equal(faulty, 1);
        assert_refused(hw_expression_check_parameters(&desc), HW_ERR_ARGUMENT, cases[i][2]);
    }
}

static void what_the_text_names_counts_as_used(void **unused)
{
    (void)unused;
    const hw_parameter parameters[] = {{"spare", "x +"}, {"ramp", "rate*t"}, {"rate", "2"}};
    const hw_expression_desc desc = describe("0 ? ramp : 1", parameters, 3);
    hw_expression *expression;
    assert_ok(hw_expression_create(&desc, &expression));
    assert_true(!hw_expression_uses(expression, 0) && hw_expression_uses(expression, 1));
    for (int i = 0; i < 4; i++) assert_int_equal(hw_expression_uses_parameter(expression, i), i == 1 || i == 2);
    hw_expression_destroy(expression);
}

static void long_chains_need_no_call_stack(void **unused)
{
    (void)unused;
    enum { LINKS = 100000 };
    static const struct {
        const char *link, *end;
        double value;
    } cases[] = {{"-", "x", 3},        {"not ", "x", 1},         {"1^", "x", 1},
                 {"x<0?1:", "t", 0.5}, {"t+", "0", LINKS / 2.0}, {"x<=", "3", 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *text = malloc(8 * LINKS), *end = text;
        for (int link = 0; link < LINKS; link++) end = stpcpy(end, cases[i].link);
        stpcpy(end, cases[i].end);
        assert_value(describe(text, NULL, 0), cases[i].value);
        free(text);
    }
}

/* Written out, the last would have 2^20000 terms. */
static void a_parameter_is_computed_once(void **unused)
{
    (void)unused;
    enum { COUNT = 20000 };
    static char names[COUNT][16], texts[COUNT][40] = {"x"};
    static hw_parameter parameters[COUNT];
    for (int i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "p%d", i);
        if (i > 0) snprintf(texts[i], sizeof texts[i], "(p%d + p%d)/2 + 1", i - 1, i - 1);
        parameters[COUNT - 1 - i] = (hw_parameter){names[i], texts[i]};
    }
    const hw_expression_desc desc = describe(names[COUNT - 1], parameters, COUNT);
    assert_ok(hw_expression_check_parameters(&desc));
    assert_value(desc, 3 + COUNT - 1);
}

static void threads_share_an_expression_over_any_number_of_points(void **unused)
{
    (void)unused;
    enum { THREADS = 3, POINTS = 1037 };
    static double x[POINTS], values[THREADS][POINTS];
    for (int i = 0; i < POINTS; i++) x[i] = i / 7.0;
    const hw_expression_desc desc = describe("sin(x) + x^3", NULL, 0);
    hw_expression *expression;
    assert_ok(hw_expression_create(&desc, &expression));
    int wrong = 0;
#pragma omp parallel for num_threads(THREADS) reduction(+ : wrong)
    for (int thread = 0; thread < THREADS; thread++) {
        wrong += hw_expression_values(expression, hw_options_isa(NULL), (const double *[]){x, NULL}, POINTS,
                                      values[thread]) != HW_OK;
        for (int i = 0; i < POINTS; i++) wrong += values[thread][i] != hw_expression_value(expression, &x[i]);
    }
    assert_int_equal(wrong, 0);
    hw_expression_destroy(expression);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_mathematics),
        cmocka_unit_test(a_power_of_ten_is_the_number_that_it_spells),
        cmocka_unit_test(mistakes_have_a_place_and_a_cure),
        cmocka_unit_test(a_mistake_in_a_parameter_is_traced_to_it),
        cmocka_unit_test(what_the_text_names_counts_as_used),
        cmocka_unit_test(long_chains_need_no_call_stack),
        cmocka_unit_test(a_parameter_is_computed_once),
        cmocka_unit_test(threads_share_an_expression_over_any_number_of_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
