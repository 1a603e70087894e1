/* The first line is an expression, and each later one the parameter a, b, c... It means the same in capitals, among
 * many points as at one, and whatever a variable is that is said not to be left in it. It may call the table air and
 * the function blend. Its branches cover a place once. */
#include "harness.h"

#include <ctype.h>
#include <halowave/expression.h>
#include <math.h>

enum { VARIABLES = 3, PARAMETERS = 6, POINTS = 3 };

static bool same(double a, double b)
{
    return (a == b && signbit(a) == signbit(b)) || (isnan(a) && isnan(b));
}

static void compare_with_blocks(const hw_expression *expression)
{
    static const double x[POINTS] = {0.3, -0.0, 1e300}, y[POINTS] = {-2, 1e-310, 5}, t[POINTS] = {7, INFINITY, -0.5};
    double values[POINTS];
    REQUIRE(hw_expression_values(expression, hw_options_isa(NULL), (const double *[]){x, y, t}, POINTS, values) ==
            HW_OK);
    for (int i = 0; i < POINTS; i++)
        REQUIRE(same(values[i], hw_expression_value(expression, (double[]){x[i], y[i], t[i]})));
}

/* Folding 0 * a may turn a NaN into a number, so only the places are compared. */
static void take_apart(const hw_expression *expression)
{
    hw_expression *slope;
    REQUIRE(hw_expression_derivative(expression, 0, &slope) == HW_OK);
    compare_with_blocks(slope);
    hw_expression_destroy(slope);
    hw_branches branches;
    if (!accepted(hw_expression_branches(expression, 3, 4, &branches))) return;
    double covered = 0;
    for (int64_t i = 0; i < branches.count; i++)
        covered += hw_expression_value(branches.list[i].where, (double[]){0.3, -2});
    REQUIRE(covered == 1);
    hw_branches_release(&branches);
}

static const hw_function *functions(void)
{
    static hw_function both[2];
    if (both[0].name) return both;
    hw_expression *air, *blend;
    const hw_table_desc rows = {sizeof rows, 4, (const double[]){0, 1, 1, 8}, (const double[]){2, 3, -1, 5}, 0};
    REQUIRE(hw_expression_create_table(&rows, &air) == HW_OK);
    both[0] = (hw_function){"air", air, 1};
    const hw_expression_desc desc = {sizeof desc, "p ? air(q) : q^p", (const char *const[]){"p", "q", NULL},
                                     .functions = both, .function_count = 1};
    REQUIRE(hw_expression_create(&desc, &blend) == HW_OK);
    both[1] = (hw_function){"blend", blend, 3};
    return both;
}

static bool evaluate(const hw_expression_desc *desc, double *value)
{
    hw_expression *expression;
    if (!accepted(hw_expression_create(desc, &expression))) return false;
    double at[VARIABLES] = {0.3, -2, 7};
    *value = hw_expression_value(expression, at);
    for (int variable = 0; variable < VARIABLES; variable++)
        if (!(hw_expression_variables(expression) >> variable & 1)) at[variable] = NAN;
    REQUIRE(same(*value, hw_expression_value(expression, at)));
    compare_with_blocks(expression);
    take_apart(expression);
    hw_expression_destroy(expression);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const names[PARAMETERS] = {"a", "b", "c", "d", "e", "f"};
    char *text = as_text(bytes, size), *rest = text;
    const size_t length = strlen(text);
    hw_parameter parameters[PARAMETERS];
    int64_t faulty, count = 0;
    hw_expression_desc desc = {.size = sizeof desc,
                               .text = strsep(&rest, "\n"),
                               .variables = (const char *const[]){"x", "y", "t", NULL},
                               .parameters = parameters,
                               .faulty_parameter = &faulty,
                               .functions = functions(),
                               .function_count = 2};
    for (; rest && *rest && count < PARAMETERS; count++)
        parameters[count] = (hw_parameter){names[count], strsep(&rest, "\n")};
    desc.parameter_count = count;

    const bool sound_parameters = accepted(hw_expression_check_parameters(&desc));
    REQUIRE(sound_parameters == (faulty < 0));
    double value, in_capitals;
    if (evaluate(&desc, &value)) {
        for (size_t i = 0; i < length; i++)
            if (text[i] != 't') text[i] = (char)toupper((unsigned char)text[i]);
        REQUIRE(evaluate(&desc, &in_capitals) && same(value, in_capitals));
    }
    REQUIRE(faulty < count && (faulty < 0 || !sound_parameters));
    free(text);
    return 0;
}
