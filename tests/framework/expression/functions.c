/* Each operation: its accuracy over all doubles, and the same bits in every lane of every instruction set. */
#include "backend/interpreter.h"
#include "numbers.h"

enum { BLOCKS = 40 };

static long double modulo(long double x, long double period)
{
    const long double rest = fmodl(x, period);
    return rest != 0 && (rest < 0) != (period < 0) ? rest + period : rest;
}

static const struct {
    hwi_operation operation;
    long double (*unary)(long double), (*binary)(long double, long double);
} references[] = {
    {HWI_ABS, fabsl, NULL},    {HWI_FLOOR, floorl, NULL}, {HWI_CEIL, ceill, NULL},   {HWI_ROUND, roundl, NULL},
    {HWI_RINT, rintl, NULL},   {HWI_SQRT, sqrtl, NULL},   {HWI_EXP, expl, NULL},     {HWI_LOG, logl, NULL},
    {HWI_LOG2, log2l, NULL},   {HWI_LOG10, log10l, NULL}, {HWI_SIN, sinl, NULL},     {HWI_COS, cosl, NULL},
    {HWI_TAN, tanl, NULL},     {HWI_ASIN, asinl, NULL},   {HWI_ACOS, acosl, NULL},   {HWI_ATAN, atanl, NULL},
    {HWI_SINH, sinhl, NULL},   {HWI_COSH, coshl, NULL},   {HWI_TANH, tanhl, NULL},   {HWI_ASINH, asinhl, NULL},
    {HWI_ACOSH, acoshl, NULL}, {HWI_ATANH, atanhl, NULL}, {HWI_ERF, erfl, NULL},     {HWI_ERFC, erfcl, NULL},
    {HWI_POWER, NULL, powl},   {HWI_MOD, NULL, modulo},   {HWI_HYPOT, NULL, hypotl}, {HWI_ATAN2, NULL, atan2l},
};

static bool is_close(double found, long double exact)
{
    const double size = fabs((double)exact), last_place = nextafter(size, INFINITY) - size;
    return same_bits(found, (double)exact) || (isfinite(size) && fabsl(found - exact) <= 3 * last_place);
}

static void functions_are_right_to_three_units_in_the_last_place(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (size_t which = 0; which < sizeof references / sizeof *references; which++)
        for (int trial = 0; trial < BLOCKS * HWI_BLOCK_POINTS; trial++) {
            const double a = awkward_number(&seed), b = awkward_number(&seed);
            const double found = hwi_operation_value(references[which].operation, a, b, 0);
            const long double exact =
                references[which].unary ? references[which].unary(a) : references[which].binary(a, b);
            if (!is_close(found, exact))
                fail_msg("operation %d of %a, %a is %a, not %La", references[which].operation, a, b, found, exact);
        }
}

static void compare_block(hwi_interpreter *interpreter, hwi_operation operation, uint64_t *seed)
{
    double points[3][HWI_BLOCK_POINTS];
    for (int i = 0; i < 3 * HWI_BLOCK_POINTS; i++) points[i % 3][i / 3] = awkward_number(seed);
    hwi_interpreter_set_points(interpreter, (const double *[]){points[0], points[1], points[2]}, HWI_BLOCK_POINTS);
    const double *found = hwi_interpreter_run(interpreter, NULL);
    for (int i = 0; i < HWI_BLOCK_POINTS; i++) {
        const double alone = hwi_operation_value(operation, points[0][i], points[1][i], points[2][i]);
        if (!same_bits(found[i], alone))
            fail_msg("operation %d of %a, %a is %a in a block and %a alone", operation, points[0][i], points[1][i],
                     found[i], alone);
    }
}

static void a_lane_has_the_scalar_bits_whatever_its_neighbours(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    for (hw_isa isa = HW_ISA_PORTABLE; isa <= hw_options_isa(NULL); isa++) {
        hwi_interpreter *interpreter = hwi_interpreter_create(isa);
        for (hwi_operation operation = HWI_NEGATE; operation <= HWI_SELECT; operation++) {
            if (hwi_is_table(operation)) continue; /* tables.c has them */
            const int count = hwi_operand_count(operation);
            hwi_node nodes[] = {{.operation = HWI_VARIABLE, .variables = 1},
                                {.operation = HWI_VARIABLE, .variables = 2},
                                {.operation = HWI_VARIABLE, .variables = 4},
                                {operation, (1U << count) - 1, .operands = {0, count > 1, count > 2 ? 2 : 0}}};
            const hwi_graph graph = {nodes, 4};
            assert_true(hwi_interpreter_load(interpreter, &graph, 7));
            for (int block = 0; block < BLOCKS; block++) compare_block(interpreter, operation, &seed);
        }
        hwi_interpreter_destroy(interpreter);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_right_to_three_units_in_the_last_place),
        cmocka_unit_test(a_lane_has_the_scalar_bits_whatever_its_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
