/* Stencil kernels as users write them give the serial loop's answer, or are refused with the reason. */
#include "../support.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 37, HEIGHT = 23, STEPS = 11, TABLE = 2 << 20 };

#define IN(field, dx, dy) HW_IN(p, field, dx, dy, 0)

typedef struct {
    int field, output, offset[3];
    hw_index step, cell[2];
} tap;

typedef struct {
    double rate, table[TABLE];
} large;

typedef struct {
    int count;
    double weights[];
} open_ended;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KERNEL(name, params, ...)                        \
    HW_INLINE void name(hw_point_f64 p, const params *k) \
    {                                                    \
        (void)k;                                         \
        __VA_ARGS__;                                     \
    }                                                    \
    HW_STENCIL(name##_kernel, name, f64, 2, 1, params)
// NOLINTEND(bugprone-macro-parentheses)

/* Input 1 is a mask. */
KERNEL(masked, hw_no_params, if (IN(1, 0, 0) == 0) HW_OUT(p, 0) = 0.3 * IN(0, -1, 0) + 0.7 * IN(0, 0, 1));
KERNEL(adding, hw_no_params, HW_OUT(p, 0) += IN(1, 1, 0));
KERNEL(lowest, hw_no_params, HW_OUT(p, 0) = fmin(IN(0, 1, 0), IN(1, 0, 0) ? NAN : fmax(NAN, IN(0, 0, -1))));
KERNEL(tabled, large, HW_OUT(p, 0) = k->rate * IN(0, 0, 0) + k->table[TABLE - 1 - HW_INDEX(p, 0)]);
KERNEL(beyond, open_ended, HW_OUT(p, 0) = 0;
       for (int i = 0; i < k->count; i++) HW_OUT(p, 0) += k->weights[i] * IN(0, i - 1, 0));
KERNEL(divided, hw_no_params, const int quotient = 12 / (int)(IN(1, 1, 0) + IN(1, 0, 0) - 2); HW_OUT(p, 0) = quotient);
KERNEL(in_step, tap, const int on = HW_STEP(p) == k->step;
       HW_OUT(p, on * k->output) = HW_IN(p, on * k->field, on * k->offset[0], on * k->offset[1], on * k->offset[2]));
KERNEL(at_cell, tap,
       const int on = HW_STEP(p) == k->step && HW_INDEX(p, 0) == k->cell[0] && HW_INDEX(p, 1) == k->cell[1];
       HW_OUT(p, on * k->output) = HW_IN(p, on * k->field, on * k->offset[0], on * k->offset[1], on * k->offset[2]));
KERNEL(widening, hw_no_params, HW_OUT(p, 0) = HW_STEP(p) == 0 ? IN(0, 1, 0) : IN(0, 2, 0));
KERNEL(turning, hw_no_params, HW_OUT(p, 0) = HW_STEP(p) % 2 ? IN(0, 1, 1) : IN(0, 1, 0));
KERNEL(on_diagonal, hw_no_params, HW_OUT(p, 0) = HW_INDEX(p, 0) - HW_INDEX(p, 1) == 5 ? IN(0, 0, -2) : IN(0, 1, 0));
KERNEL(by_data, hw_no_params, HW_OUT(p, 0) = IN(1, 0, 0) > 1 ? IN(0, 0, 900) : IN(0, (int)IN(1, 0, 0), 0));

static hw_grid *grid;
static hw_field *u, *mask;
static double serial[HEIGHT][WIDTH];

static double start_at(void *context, const hw_index cell[3])
{
    (void)context;
    uint64_t seed = (uint64_t)(cell[0] + WIDTH * cell[1]);
    return random_unit(&seed);
}

/* No two cells side by side are both 1, and the first cell is. */
static double mask_of(hw_index x, hw_index y)
{
    return x % WIDTH < WIDTH - 1 && (x % WIDTH + y) % 3 == 0;
}

static double mask_at(void *context, const hw_index cell[3])
{
    (void)context;
    return mask_of(cell[0], cell[1]);
}

static int set_up(void **state)
{
    (void)state;
    hw_options *options;
    const hw_grid_desc torus = {sizeof torus, 2, .cells = {WIDTH, HEIGHT}, {1, 1}};
    const int failed = hw_options_create(&options) || hw_options_set(options, "depth", "3") ||
                       hw_options_set(options, "threads", "2") ||
                       hw_grid_create(MPI_COMM_WORLD, &torus, options, &grid) ||
                       hw_field_create(grid, "u", HW_F64, 0, &u) || hw_field_create(grid, "mask", HW_F64, 0, &mask);
    hw_options_destroy(options);
    return failed;
}

static int tear_down(void **state)
{
    (void)state;
    hw_field_destroy(u);
    hw_field_destroy(mask);
    hw_grid_destroy(grid);
    return 0;
}

/* As a star of radius 1. */
static hw_status run(const hw_kernel *kernel, const void *params, hw_field *first_input)
{
    hw_stencil *stencil;
    hw_field_fill(u, start_at, NULL);
    hw_field_fill(mask, mask_at, NULL);
    assert_ok(hw_stencil_create(grid, &stencil));
    assert_ok(hw_stencil_add_stage(
        stencil, &(hw_stage){sizeof(hw_stage), kernel, params, {first_input, mask}, {u}, .radius = 1}));
    const hw_status status = hw_stencil_run(stencil, 0, STEPS);
    hw_stencil_destroy(stencil);
    return status;
}

static double before(hw_index x, hw_index y)
{
    return serial[(y + HEIGHT) % HEIGHT][(x + WIDTH) % WIDTH];
}

static void assert_serial(double (*point)(hw_index x, hw_index y))
{
    double next[HEIGHT][WIDTH];
    for (int step = -1; step < STEPS; step++) {
        for (hw_index y = 0; y < HEIGHT; y++)
            for (hw_index x = 0; x < WIDTH; x++)
                next[y][x] = step < 0 ? start_at(NULL, (hw_index[]){x, y, 0}) : point(x, y);
        memcpy(serial, next, sizeof serial);
    }
    hw_view view;
    bool differs = false;
    assert_ok(hw_field_map(u, HW_READ, &view));
    for (hw_index y = view.owned.lo[1]; y < view.owned.hi[1]; y++)
        for (hw_index x = view.owned.lo[0]; x < view.owned.hi[0]; x++)
            differs |= HW_AT(view, double, x, y, 0) != serial[y][x];
    hw_field_unmap(u);
    assert_false(on_any_rank(differs));
}

/* Rounded by itself, whatever the flags. */
static double product(double a, double b)
{
    const volatile double rounded = a * b;
    return rounded;
}

static double masked_serially(hw_index x, hw_index y)
{
    return mask_of(x, y) ? before(x, y) : product(0.3, before(x - 1, y)) + product(0.7, before(x, y + 1));
}

static void unassigned_cells_keep_their_values(void **state)
{
    (void)state;
    assert_ok(run(&masked_kernel, NULL, u));
    assert_serial(masked_serially);
}

static double added_serially(hw_index x, hw_index y)
{
    return before(x, y) + mask_of(x + 1, y);
}

static void sums_start_from_the_old_value_even_if_it_is_no_input(void **state)
{
    (void)state;
    for (int listed = 0; listed < 2; listed++) {
        assert_ok(run(&adding_kernel, NULL, listed ? u : mask));
        assert_serial(added_serially);
    }
}

static double lowest_serially(hw_index x, hw_index y)
{
    return mask_of(x, y) || before(x + 1, y) < before(x, y - 1) ? before(x + 1, y) : before(x, y - 1);
}

static void fmin_and_fmax_pass_over_nan(void **state)
{
    (void)state;
    assert_ok(run(&lowest_kernel, NULL, u));
    assert_serial(lowest_serially);
    const volatile float nan = NAN, two = 2;
    assert_true(fminf(nan, two) == 2 && fmaxf(two, nan) == 2 && fminf(two, 3) == 2 && fmaxf(two, 3) == 3);
    assert_true(isnan(fminf(nan, nan)));
}

static double tabled_serially(hw_index x, hw_index y)
{
    return product(0.3, before(x, y)) + (double)x;
}

static void params_may_hold_a_table_of_16_megabytes(void **state)
{
    (void)state;
    static large params;
    params.rate = 0.3;
    for (int x = 0; x < WIDTH; x++) params.table[TABLE - 1 - x] = x;
    assert_ok(run(&tabled_kernel, &params, u));
    assert_serial(tabled_serially);
}

static double weighted_serially(hw_index x, hw_index y)
{
    return product(0.1, before(x - 1, y)) + product(0.2, before(x, y)) + product(0.7, before(x + 1, y));
}

static void params_may_run_past_their_type(void **state)
{
    (void)state;
    open_ended *params = malloc(sizeof *params + 3 * sizeof(double));
    params->count = 3;
    memcpy(params->weights, (double[]){0.1, 0.2, 0.7}, 3 * sizeof(double));
    assert_ok(run(&beyond_kernel, params, u));
    free(params);
    assert_serial(weighted_serially);
}

static double divided_serially(hw_index x, hw_index y)
{
    return mask_of(x, y) || mask_of(x + 1, y) ? -12 : -6;
}

static void kernel_sees_only_real_values(void **state)
{
    (void)state;
    assert_ok(run(&divided_kernel, NULL, u));
    assert_serial(divided_serially);
}

static double shifted_serially(hw_index x, hw_index y)
{
    return before(x + (hw_index)mask_of(x, y), y);
}

static void wide_read_that_never_happens_is_no_cause_to_refuse(void **state)
{
    (void)state;
    assert_ok(run(&by_data_kernel, NULL, u));
    assert_serial(shifted_serially);
}

static void reads_that_come_later_or_elsewhere_are_refused(void **state)
{
    (void)state;
    assert_refused(run(&widening_kernel, NULL, u), HW_ERR_ARGUMENT,
                   "reads 2 cells away along x, but the stage's radius is 1");
    assert_refused(run(&turning_kernel, NULL, u), HW_ERR_ARGUMENT, "in step 1");
    assert_refused(run(&turning_kernel, NULL, u), HW_ERR_ARGUMENT, "must be HW_BOX");
    assert_refused(run(&on_diagonal_kernel, NULL, u), HW_ERR_ARGUMENT, "2 cells away along y");
}

static void one_wrong_access_in_any_step_and_cell_is_refused(void **state)
{
    (void)state;
    const struct {
        tap tap;
        const char *words;
    } mistakes[] = {{{.offset = {0, -2}}, "2 cells away along y"},
                    {{.offset = {2000000000}}, "2000000000 cells away"},
                    {{.offset = {1, 1}}, "HW_BOX"},
                    {{.offset = {0, 0, 1}}, "2D grid lacks"},
                    {{.field = 2}, "beyond its 2 inputs"},
                    {{.field = -1}, "beyond its 2 inputs"},
                    {{.output = 9}, "beyond its 1 outputs"}};
    uint64_t random = 1;
    for (size_t trial = 0; trial < 3 * sizeof mistakes / sizeof *mistakes; trial++) {
        tap k = mistakes[trial / 3].tap;
        k.step = random_between(&random, 0, STEPS - 1);
        k.cell[0] = random_between(&random, 0, WIDTH - 1);
        k.cell[1] = random_between(&random, 0, HEIGHT - 1);
        assert_refused(run(&in_step_kernel, &k, u), HW_ERR_ARGUMENT, mistakes[trial / 3].words);
        assert_refused(run(&at_cell_kernel, &k, u), HW_ERR_ARGUMENT, mistakes[trial / 3].words);
        char place[64];
        snprintf(place, sizeof place, "in step %d at cell (%d, %d, 0)", (int)k.step, (int)k.cell[0], (int)k.cell[1]);
        assert_non_null(strstr(hw_error_message(), place));
        hw_summary left;
        assert_ok(hw_field_summarise(u, &left));
        assert_true(isnan(left.sum));
        k.step = STEPS;
        assert_ok(run(&at_cell_kernel, &k, u));
    }
}

#ifndef HWK_DEBUGGING
/* Otherwise they would be right but slow, and take more memory. */
static void ordinary_kernels_are_proved_when_compiled(void **state)
{
    (void)state;
    const hw_kernel *const stars[] = {&masked_kernel, &adding_kernel, &lowest_kernel, &tabled_kernel, &divided_kernel};
    for (size_t i = 0; i < sizeof stars / sizeof *stars; i++) {
        const char *const *may = stars[i]->inspection->may;
        assert_false(may[HWK_MAY_BE_INVALID] || stars[i]->inspection->may_shift[2][0] || may[HWK_MAY_READ_DIAGONAL] ||
                     may[HWK_MAY_EXCEED + 1]);
        assert_int_equal(may[HWK_MAY_USE_OLD] != NULL, i < 2);
    }
    assert_null(beyond_kernel.inspection->may[HWK_MAY_VARY]);
    assert_null(in_step_kernel.inspection->may[HWK_MAY_VARY]);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(unassigned_cells_keep_their_values, set_up, tear_down),
        cmocka_unit_test_setup_teardown(sums_start_from_the_old_value_even_if_it_is_no_input, set_up, tear_down),
        cmocka_unit_test_setup_teardown(fmin_and_fmax_pass_over_nan, set_up, tear_down),
        cmocka_unit_test_setup_teardown(params_may_hold_a_table_of_16_megabytes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(params_may_run_past_their_type, set_up, tear_down),
        cmocka_unit_test_setup_teardown(kernel_sees_only_real_values, set_up, tear_down),
        cmocka_unit_test_setup_teardown(wide_read_that_never_happens_is_no_cause_to_refuse, set_up, tear_down),
        cmocka_unit_test_setup_teardown(reads_that_come_later_or_elsewhere_are_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(one_wrong_access_in_any_step_and_cell_is_refused, set_up, tear_down),
#ifndef HWK_DEBUGGING
        cmocka_unit_test(ordinary_kernels_are_proved_when_compiled),
#endif
    };
    return run_on_ranks("stencil kernels", tests, sizeof tests / sizeof *tests);
}
