/* What a stage's text means, and how its mistakes are told. */
#include "../support.h"

#include <math.h>
#include <stdlib.h>

enum { COLUMNS = 11, ROWS = 6 };

static hw_grid *grid;
static hw_field *u, *k, *bytes, *single, *wide;
static hw_reduction *total;
static const hw_clock timing = {.start = 2, .step = 0.5, .first = 1};
static const double rate = 0.25, table[3] = {10, 20, 30};

static hw_text_stage_desc describe(const char *text)
{
    static hw_field *fields[6];
    static hw_named_reduction reduction = {"total", NULL};
    static const hw_scalar scalars[] = {{"rate", &rate, 0}, {"trace", table, 3}};
    static const hw_parameter parameters[] = {{"across", "u[1,0] - u[-1,0]"}};
    memcpy((void *)fields, (hw_field *[6]){u, k, bytes, single, wide}, sizeof fields);
    reduction.reduction = total;
    return (hw_text_stage_desc){.size = sizeof(hw_text_stage_desc),
                                .text = text,
                                .fields = fields,
                                .scalars = scalars,
                                .scalar_count = 2,
                                .parameters = parameters,
                                .parameter_count = 1,
                                .reductions = &reduction,
                                .reduction_count = strstr(text, "total") != NULL,
                                .clock = &timing,
                                .steps = 1};
}

static void run(const char *text, hw_index first, hw_index steps)
{
    const hw_text_stage_desc desc = describe(text);
    hw_text_stage *stage;
    hw_stencil *stencil;
    assert_ok(hw_text_stage_create(grid, &desc, &stage));
    assert_false(hw_text_stage_is_compiled(stage));
    assert_ok(hw_stencil_create(grid, &stencil));
    assert_ok(hw_stencil_add_stage(stencil, hw_text_stage_describe(stage)));
    assert_ok(hw_stencil_run(stencil, first, steps));
    hw_stencil_destroy(stencil);
    hw_text_stage_destroy(stage);
}

static void assert_range(hw_field *field, double least, double most)
{
    hw_summary summary;
    assert_ok(hw_field_summarise(field, &summary));
    if (summary.min != least || summary.max != most) fail_msg("the range is %.17g to %.17g", summary.min, summary.max);
}

static void offsets_and_positions_follow_the_axes(void **unused)
{
    (void)unused;
    run("u = i + 100*j", 0, 1);
    run("k = u[1,0] - u; u = U[ 0, -1 ] - u", 0, 1);
    assert_range(k, 0, 1);
    assert_range(u, -100, 0);
    run("u = x\nk = y", 0, 1);
    const hw_grid_desc *shape = hw_grid_describe(grid);
    assert_range(u, hw_cell_centre(shape, 0, 0), hw_cell_centre(shape, 0, COLUMNS - 1));
    assert_range(k, hw_cell_centre(shape, 1, 0), hw_cell_centre(shape, 1, ROWS - 1));
}

static void all_assignments_read_the_old_values(void **unused)
{
    (void)unused;
    run("u = 1;; k = 2;\n", 0, 1);
    run("u = k\r\n\r\nk = u\n  + 4", 0, 1);
    assert_range(u, 2, 2);
    assert_range(k, 5, 5);
}

static void scalars_and_parameters_have_their_values(void **unused)
{
    (void)unused;
    run("u = i; k = 0", 0, 1);
    run("k = k + rate*across*trace + step", -1, 3);
    assert_range(k, 0.25 * 60, 0.5 * 60);
    run("# a comment; u = 0\nk = t # and = another", 4, 1);
    assert_range(k, 3.5, 3.5);
}

static void reductions_take_each_cell_once(void **unused)
{
    (void)unused;
    run("u = i; total = j", 0, 2);
    const hw_reduced *found = hw_reduction_read(total);
    assert_true(found->sum == COLUMNS * ROWS * (ROWS - 1) && found->min == 0 && found->max == ROWS - 1);
}

static void integers_are_rounded_and_clamped(void **unused)
{
    (void)unused;
    run("bytes = 2.5 + (i > 3)", 0, 1);
    assert_range(bytes, 2, 4);
    run("bytes = 100*(i - 3)", 0, 1);
    assert_range(bytes, 0, 255);
    run("bytes = sqrt(-1 - i)", 0, 1);
    assert_range(bytes, 0, 0);
}

static void floats_alone_are_computed_in_single_precision(void **unused)
{
    (void)unused;
    run("single = 1", 0, 1);
    run("u = single + 1e-9 - single", 0, 1);
    assert_range(u, 1 + 1e-9 - 1, 1 + 1e-9 - 1);
    run("single = single + 1e-9 - single", 0, 1);
    assert_range(single, 0, 0);
}

static void mistakes_are_refused_with_their_place(void **unused)
{
    (void)unused;
    static const char *const cases[][2] = {
        {"", "at the end, an assignment is due"},
        {"u + 1", "an assignment is due"},
        {"k = 0\nu[0,0] = 1", "at line 2, character 1 ('u[0,0] = 1'), only the cell itself is set"},
        {"k = 0\nu += 1", "there is no +="},
        {"laplacian = u", "make it one of the parameters"},
        {"u = u(1,0)", "offsets go in square brackets"},
        {"u = 0.5f*u", "no suffix"},
        {"u = velocity", "Use numbers, fields, scalars"},
        {"u = T", "Write t for the time"},
        {"u = 1 # total", "gives reduction 'total' no value"},
        {"u = ", "at the end, a value is missing"},
        {"u = 1 +\nk = 2", "a value is missing"},
        {"u = 1 k = 2", "an operator is missing before 'k'. If another assignment starts here, put a ;"},
        {"u = (1; k = 2)", "a '(' is never closed"},
        {"singel = 1", "The nearest known name is single"},
        {"rate = 1", "rate is no field"},
        {"u = 1; U = 2", "at character 8 ('U = 2'), u is set twice"},
        {"u = 1 + u[1] - u",
         "at character 9 ('u[1] - u'), the grid is 2D, so give one offset for each axis, as in u[-1,0]."},
        {"u = u[1,0,0]", "the grid is 2D"},
        {"u = u[1,0", "never closed"},
        {"u = u[1,0 + u[0,1]", "never closed"},
        {"u = u[1,0 + 1]", "an offset is a whole number"},
        {"u = u[i+1,j]", "an offset is a whole number"},
        {"u = u[0.5,0]", "an offset is a whole number"},
        {"u = u[2000,0]", "the limit for an offset is 1024"},
        {"u = across[1,0]", "only a field takes offsets"},
        {"u = z", "'z' is unknown"},
        {"u = total", "total is a reduction"},
        {"u = wide", "field 'wide' holds 64-bit integers"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const hw_text_stage_desc desc = describe(cases[i][0]);
        hw_text_stage *stage;
        assert_refused(hw_text_stage_create(grid, &desc, &stage), HW_ERR_ARGUMENT, cases[i][1]);
        assert_null(stage);
    }
}

static void a_name_in_another_case_is_not_taken_for_a_position(void **unused)
{
    (void)unused;
    static const char *const cases[][2] = {
        {"T = Y*t", "your T hides the built-in t"}, {"T = y", "your Y hides the built-in y"}, {"T = Y*x", NULL}};
    hw_text_stage *stage;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        hw_text_stage_desc desc = describe(cases[i][0]);
        desc.names = (const char *[]){"T", "Y", "a", "b", "c"};
        if (cases[i][1]) assert_refused(hw_text_stage_create(grid, &desc, &stage), HW_ERR_ARGUMENT, cases[i][1]);
        if (!cases[i][1]) assert_ok(hw_text_stage_create(grid, &desc, &stage));
        hw_text_stage_destroy(stage);
    }
    hw_text_stage_desc desc = describe("u = t");
    desc.clock = NULL;
    assert_refused(hw_text_stage_create(grid, &desc, &stage), HW_ERR_ARGUMENT, "the time needs a clock");
}

static void a_reduction_of_no_steps_has_no_values(void **unused)
{
    (void)unused;
    hw_reduction *each;
    assert_ok(hw_reduction_create(grid, HW_REDUCE_SUM | HW_REDUCE_EXTREMES | HW_REDUCE_EACH_STEP, &each));
    const hw_reduced *found = hw_reduction_read(each);
    assert_true(found->sum == 0 && found->min == INFINITY && found->max == -INFINITY);
    hw_reduction_destroy(each);
}

static void too_long_a_text_is_refused(void **unused)
{
    (void)unused;
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    fputs("u = 0", file);
    for (int i = 0; i < 2500; i++) fprintf(file, " + u[%d,%d]", i % 100, i / 100);
    fclose(file);
    const hw_text_stage_desc desc = describe(text);
    assert_refused(hw_text_stage_create(grid, &desc, &(hw_text_stage *){NULL}), HW_ERR_ARGUMENT, "4000 operations");
    free(text);
}

static void a_compiled_expression_keeps_its_bits(void **unused)
{
    (void)unused;
    enum { POINTS = 23 };
    const hw_expression_desc desc = {
        .size = sizeof desc, .text = "c < 0.5 ? exp(a)/3 : c^2", .variables = (const char *[]){"a", "b", "c", NULL}};
    hw_expression *expression;
    assert_ok(hw_expression_create(&desc, &expression));
    hw_expression_compile(expression, MPI_COMM_WORLD, NULL, 1e15);
    assert_null(hw_compiler_notice());
    uint64_t seed = 1;
    for (int count = 0; count <= POINTS; count++) {
        double a[POINTS], c[POINTS], expected[POINTS];
        for (int i = 0; i < POINTS; i++) {
            a[i] = random_unit(&seed);
            c[i] = random_unit(&seed);
            expected[i] = i < count ? hw_expression_value(expression, (double[]){a[i], 0, c[i]}) : c[i];
        }
        assert_ok(hw_expression_values(expression, hw_options_isa(NULL), (const double *[]){a, NULL, c}, count, c));
        assert_memory_equal(c, expected, sizeof c);
    }
    hw_expression_destroy(expression);
}

static int set_up(void **unused)
{
    (void)unused;
    const hw_grid_desc desc = {.size = sizeof desc,
                               .dimensions = 2,
                               .cells = {COLUMNS, ROWS},
                               .origin = {0.1, -3},
                               .extent = {0.7, 1.1},
                               .spacing = {0, 0.2}};
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &grid));
    assert_ok(hw_field_create(grid, "u", HW_F64, 0, &u));
    assert_ok(hw_field_create(grid, "k", HW_F64, 0, &k));
    assert_ok(hw_field_create(grid, "bytes", HW_U8, 0, &bytes));
    assert_ok(hw_field_create(grid, "single", HW_F32, 0, &single));
    assert_ok(hw_field_create(grid, "wide", HW_I64, 0, &wide));
    assert_ok(hw_reduction_create(grid, HW_REDUCE_SUM | HW_REDUCE_EXTREMES, &total));
    return 0;
}

static int tear_down(void **unused)
{
    (void)unused;
    hw_reduction_destroy(total);
    hw_field *const fields[] = {u, k, bytes, single, wide};
    for (int i = 0; i < 5; i++) hw_field_destroy(fields[i]);
    hw_grid_destroy(grid);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(offsets_and_positions_follow_the_axes),
        TEST(all_assignments_read_the_old_values),
        TEST(scalars_and_parameters_have_their_values),
        TEST(reductions_take_each_cell_once),
        TEST(integers_are_rounded_and_clamped),
        TEST(floats_alone_are_computed_in_single_precision),
        TEST(mistakes_are_refused_with_their_place),
        TEST(too_long_a_text_is_refused),
        TEST(a_name_in_another_case_is_not_taken_for_a_position),
        TEST(a_reduction_of_no_steps_has_no_values),
        TEST(a_compiled_expression_keeps_its_bits),
    };
    return run_on_ranks("language", tests, sizeof tests / sizeof *tests);
}
