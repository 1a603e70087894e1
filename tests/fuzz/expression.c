/* The first line is an expression, and each later one the parameter a, b, c... It means the same in capitals, among
 * many points as at one, and whatever a variable is that it is said not to use. */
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

static bool evaluate(const hw_expression_desc *desc, double *value)
{
    hw_expression *expression;
    if (!accepted(hw_expression_create(desc, &expression))) return false;
    double at[VARIABLES] = {0.3, -2, 7};
    *value = hw_expression_value(expression, at);
    for (int variable = 0; variable < VARIABLES; variable++)
        if (!hw_expression_uses(expression, variable)) at[variable] = NAN;
    REQUIRE(same(*value, hw_expression_value(expression, at)));
    compare_with_blocks(expression);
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
                               .faulty_parameter = &faulty};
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
