/* Wavefront kernels as users write them give the serial loop's answer, or are refused with the reason. */
#include "../support.h"

enum { ROWS = 41, COLUMNS = 53, SWEEPS = 5, TABLE = 4 << 20 };

#define CELL(dx, dy) HW_CELL(c, 0, dx, dy)
#define ROW_DATUM HW_ROW_DATA(c, 0)
#define COLUMN_DATUM HW_COLUMN_DATA(c, 0)

/* A read that the cell in `row` and `column` makes in sweep 2; with a column of 0, every cell does. */
typedef struct {
    int dx, dy, plane, array;
    hw_index row, column;
} reads;

typedef struct {
    int32_t table[TABLE];
} large;

HW_INLINE int32_t most(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

HW_INLINE int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

HW_INLINE void knapsack(hw_cell_i32 c, const hw_no_params *none)
{
    (void)none;
    const int32_t weight = HW_ROW_DATA(c, 0), value = HW_ROW_DATA(c, 1);
    HW_NEW(c, 0) = weight <= HW_COLUMN(c) ? most(CELL(0, -1), CELL(-weight, -1) + value) : CELL(0, -1);
}
HW_WAVE(knapsack_kernel, knapsack, HW_WAVE_TABLE, i32, 1, hw_no_params);

/* The second arrays hold the letter before. */
HW_INLINE void transposing(hw_cell_i32 c, const hw_no_params *none)
{
    (void)none;
    int32_t best = least(least(CELL(-1, 0), CELL(0, -1)) + 1, CELL(-1, -1) + (ROW_DATUM != COLUMN_DATUM));
    if (HW_ROW(c) > 1 && HW_COLUMN(c) > 1 && ROW_DATUM == HW_COLUMN_DATA(c, 1) && HW_ROW_DATA(c, 1) == COLUMN_DATUM)
        best = least(best, CELL(-2, -2) + 1);
    HW_NEW(c, 0) = best;
}
HW_WAVE(transposing_kernel, transposing, HW_WAVE_TABLE, i32, 1, hw_no_params);

HW_INLINE void mistaken(hw_cell_i32 c, const reads *k, bool here)
{
    const bool now = here && HW_SWEEP(c) == 2;
    HW_NEW(c, 0) = HW_CELL(c, now * k->plane, now ? k->dx : -1, now * k->dy);
    if (now && k->array) HW_NEW(c, 0) = HW_ROW_DATA(c, k->array);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KERNEL(name, form, params, ...)                 \
    HW_INLINE void name(hw_cell_i32 c, const params *k) \
    {                                                   \
        (void)k;                                        \
        __VA_ARGS__;                                    \
    }                                                   \
    HW_WAVE(name##_kernel, name, HW_WAVE_##form, i32, 1, params)
// NOLINTEND(bugprone-macro-parentheses)
#define HERE (!k->column || (HW_ROW(c) == k->row && HW_COLUMN(c) == k->column))

KERNEL(everywhere, TABLE, reads, mistaken(c, k, true));
KERNEL(table, TABLE, reads, mistaken(c, k, HERE));
KERNEL(line, LINE, reads, mistaken(c, k, HERE));
KERNEL(in_place, IN_PLACE, reads, mistaken(c, k, HERE));
KERNEL(gapped, TABLE, hw_no_params, if (HW_ROW(c) != 30 || HW_COLUMN(c) != 40) HW_NEW(c, 0) = CELL(-1, 0));
KERNEL(switching, TABLE, reads, if (k->plane == 1) HW_NEW(c, 0) = CELL(-1, 0);
       else if (k->plane == 2) HW_NEW(c, 0) = CELL(0, -1));
KERNEL(summing, TABLE, hw_no_params, HW_NEW(c, 0) += CELL(-1, 0));
KERNEL(keeping, IN_PLACE, hw_no_params, if (ROW_DATUM != COLUMN_DATUM) HW_NEW(c, 0) += (CELL(-1, 0) ^ CELL(0, 1)) & 7);
KERNEL(keeping_line, LINE, hw_no_params, if (COLUMN_DATUM != 3) HW_NEW(c, 0) += (CELL(-1, 0) ^ CELL(1, 0)) & 7);
KERNEL(dividing, TABLE, large,
       HW_NEW(c, 0) = most(CELL(-1, 0), CELL(0, -1)) + k->table[TABLE - 1] / (ROW_DATUM - 1) / (int32_t)HW_SWEEP(c));

static int32_t letters[2][COLUMNS], serial[ROWS][COLUMNS];

static void start(void *context, hw_index row, hw_index column, void *planes)
{
    (void)context;
    *(int32_t *)planes = (int32_t)(row + column);
}

/* The letters are 2 to 5. */
static hw_wave_desc describe(const hw_wave_kernel *kernel, const void *params, hw_wave_schedule schedule)
{
    uint64_t random = 1;
    for (int i = 0; i < 2 * COLUMNS; i++) letters[i % 2][i / 2] = (int32_t)random_between(&random, 2, 5);
    for (int cell = 0; cell < ROWS * COLUMNS; cell++)
        start(NULL, cell / COLUMNS, cell % COLUMNS, &serial[cell / COLUMNS][cell % COLUMNS]);
    return (hw_wave_desc){.size = sizeof(hw_wave_desc),
                          .kernel = kernel,
                          .params = params,
                          .rows = kernel->form == HW_WAVE_LINE ? 1 : ROWS,
                          .columns = COLUMNS,
                          .start = start,
                          .row_data = {letters[0]},
                          .column_data = {letters[1]},
                          .keep_table = 1,
                          .schedule = schedule};
}

/* Sweeps are numbered from 1. With `compare`, the cells must be those of `serial`. */
static hw_status run(hw_wave_desc desc, bool compare)
{
    hw_wave *wave;
    int32_t value;
    HW_TRY(hw_wave_create(MPI_COMM_WORLD, &desc, NULL, &wave));
    const hw_status status = hw_wave_run(wave, 1, SWEEPS);
    for (hw_index cell = 0; status == HW_OK && compare && cell < desc.rows * COLUMNS; cell += 7) {
        assert_ok(hw_wave_get(wave, cell / COLUMNS, cell % COLUMNS, &value));
        assert_int_equal(value, serial[cell / COLUMNS][cell % COLUMNS]);
    }
    hw_wave_destroy(wave);
    return status;
}

static void knapsack_is_refused_and_gives_no_cells(void **state)
{
    (void)state;
    const int32_t weights[] = {0, 10, 20, 30}, values[] = {0, 60, 100, 120};
    const hw_wave_desc desc = {sizeof desc, &knapsack_kernel, NULL, 4, 51, start, .row_data = {weights, values}};
    hw_wave *wave;
    hw_view view;
    int32_t best;
    assert_ok(hw_wave_create(MPI_COMM_WORLD, &desc, NULL, &wave));
    assert_refused(hw_wave_run(wave, 0, 1), HW_ERR_ARGUMENT, "dx = -10, dy = -1: tiles pass on an edge one cell thick");
    assert_refused(hw_wave_get(wave, 3, 50, &best), HW_ERR_STATE, "dx = -10");
    assert_refused(hw_wave_view(wave, 0, &view), HW_ERR_STATE, "dx = -10");
    assert_refused(hw_wave_run(wave, 1, 1), HW_ERR_STATE, "dx = -10");
    hw_wave_destroy(wave);
}

static void transposition_is_refused_where_it_happens(void **state)
{
    (void)state;
    const int32_t ab[] = {0, 0, 'a', 'b'}, ba[] = {0, 0, 'b', 'a'};
    hw_wave_desc desc = {
        sizeof desc, &transposing_kernel, NULL, 3, 3, start, .row_data = {ab + 1, ab}, .column_data = {ba + 1, ba}};
    assert_refused(run(desc, false), HW_ERR_ARGUMENT,
                   "at row 2, column 2, the kernel reads the cell at dx = -2, dy = -2");
    memcpy(desc.column_data, desc.row_data, sizeof desc.row_data);
    assert_ok(run(desc, false));
}

static void one_wrong_access_in_any_cell_is_refused(void **state)
{
    (void)state;
    const struct {
        const hw_wave_kernel *kernel;
        reads reads;
        const char *words;
    } cases[] = {
        {&table_kernel, {.dx = 1}, "dx = 1, dy = 0: the serial loop has not computed"},
        {&table_kernel, {.dx = 0}, "has not computed"},
        {&table_kernel, {.dx = -1, .dy = 1}, "has not computed"},
        {&table_kernel, {.dx = 1, .dy = -1}, "north-east"},
        {&table_kernel, {.dx = -2}, "one cell thick"},
        {&table_kernel, {.dx = -1, .plane = 1}, "a plane beyond the 1"},
        {&table_kernel, {.dx = -1, .array = 1}, "row_data[1], which is NULL"},
        {&table_kernel, {.dx = -1, .array = 4}, "outside arrays 0 to 3"},
        {&line_kernel, {.dy = -1}, "no other rows"},
        {&line_kernel, {.array = 1}, "a line has no rows"},
        {&in_place_kernel, {.dx = -1, .dy = 1}, "diagonal neighbour"},
    };
    uint64_t random = 1;
    for (size_t number = 0; number < sizeof cases / sizeof *cases; number++)
        for (hw_wave_schedule schedule = HW_WAVE_COARSE; schedule <= HW_WAVE_TILES; schedule++) {
            reads k = cases[number].reads;
            if (cases[number].kernel == &table_kernel)
                assert_refused(run(describe(&everywhere_kernel, &k, schedule), false), HW_ERR_ARGUMENT,
                               cases[number].words);
            k.row = cases[number].kernel == &line_kernel ? 0 : random_between(&random, 1, ROWS - 2);
            k.column = random_between(&random, 1, COLUMNS - 2);
            assert_refused(run(describe(cases[number].kernel, &k, schedule), false), HW_ERR_ARGUMENT,
                           cases[number].words);
            char place[64];
            snprintf(place, sizeof place, "in sweep 2 at row %d, column %d,", (int)k.row, (int)k.column);
            assert_non_null(strstr(hw_error_message(), place));
            k.column = COLUMNS;
            assert_ok(run(describe(cases[number].kernel, &k, schedule), false));
        }
}

static void table_that_needs_old_values_is_refused(void **state)
{
    (void)state;
    assert_refused(run(describe(&gapped_kernel, NULL, HW_WAVE_COARSE), false), HW_ERR_ARGUMENT,
                   "row 30, column 40, the kernel does not write plane 0");
    assert_refused(run(describe(&summing_kernel, NULL, HW_WAVE_COARSE), false), HW_ERR_ARGUMENT, "or reads it first");
    assert_refused(run(describe(&switching_kernel, &(reads){.plane = 0}, HW_WAVE_COARSE), false), HW_ERR_ARGUMENT,
                   "does not write plane 0");
    assert_ok(run(describe(&switching_kernel, &(reads){.plane = 2}, HW_WAVE_COARSE), false));
}

static void cells_swept_in_place_keep_or_add_to_their_values(void **state)
{
    (void)state;
    for (hw_wave_schedule schedule = HW_WAVE_COARSE; schedule <= HW_WAVE_TILES; schedule++) {
        hw_wave_desc desc = describe(&keeping_kernel, NULL, schedule);
        for (int sweep = 0; sweep < SWEEPS; sweep++)
            for (int i = 1; i < ROWS - 1; i++)
                for (int j = 1; j < COLUMNS - 1; j++)
                    if (letters[0][i] != letters[1][j]) serial[i][j] += (serial[i][j - 1] ^ serial[i + 1][j]) & 7;
        assert_ok(run(desc, true));
        desc = describe(&keeping_line_kernel, NULL, schedule);
        for (int sweep = 0; sweep < SWEEPS; sweep++)
            for (int j = 1; j < COLUMNS - 1; j++)
                if (letters[1][j] != 3) serial[0][j] += (serial[0][j - 1] ^ serial[0][j + 1]) & 7;
        assert_ok(run(desc, true));
    }
}

static void kernel_sees_only_real_data_and_sweeps_with_large_params(void **state)
{
    (void)state;
    static large params;
    params.table[TABLE - 1] = 600;
    const hw_wave_desc desc = describe(&dividing_kernel, &params, HW_WAVE_COARSE);
    for (int i = 1; i < ROWS; i++)
        for (int j = 1; j < COLUMNS; j++)
            serial[i][j] = most(serial[i][j - 1], serial[i - 1][j]) + 600 / (letters[0][i] - 1) / SWEEPS;
    assert_ok(run(desc, true));
}

#ifndef HWK_DEBUGGING
/* Otherwise they would be right but slow. */
static void ordinary_kernels_are_proved_when_compiled(void **state)
{
    (void)state;
    const hw_wave_kernel *const kernels[] = {&dividing_kernel, &keeping_kernel, &keeping_line_kernel};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        assert_false(kernels[i]->may[HWK_MAY_BE_INVALID] || kernels[i]->may[HWK_MAY_READ_DATA + 1]);
        assert_int_equal(kernels[i]->may[HWK_MAY_USE_OLD] != NULL, i > 0);
    }
    assert_false(everywhere_kernel.may[HWK_MAY_VARY] || everywhere_kernel.may[HWK_MAY_USE_OLD]);
    assert_false(switching_kernel.may[HWK_MAY_VARY] || switching_kernel.may[HWK_MAY_USE_OLD]);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knapsack_is_refused_and_gives_no_cells),
        cmocka_unit_test(transposition_is_refused_where_it_happens),
        cmocka_unit_test(one_wrong_access_in_any_cell_is_refused),
        cmocka_unit_test(table_that_needs_old_values_is_refused),
        cmocka_unit_test(cells_swept_in_place_keep_or_add_to_their_values),
        cmocka_unit_test(kernel_sees_only_real_data_and_sweeps_with_large_params),
#ifndef HWK_DEBUGGING
        cmocka_unit_test(ordinary_kernels_are_proved_when_compiled),
#endif
    };
    return run_on_ranks("wavefront kernels", tests, sizeof tests / sizeof *tests);
}
