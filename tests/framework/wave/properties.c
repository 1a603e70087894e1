/* Seeded random wavefronts against the serial loop. */
#include "../support.h"
#include "recurrences.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct wave_case {
    uint64_t seed;
    const recurrence *recurrence;
    hw_wave_kernel kernel;
    hw_wave_desc desc;
    int salt, threads;
    hw_index sweeps[2]; /* of two runs */
    int8_t *expected;   /* [row][column][plane] */
} wave_case;

static int value_of(uint64_t seed, hw_index row, hw_index column, int plane)
{
    uint64_t state = seed + (uint64_t)(row * 1000003 + column * 11 + plane) * 7919;
    return (int)(random_bits(&state) & 127);
}

static void put(const wave_case *t, void *values, hw_index at, int value)
{
    const int size = (int)t->kernel.cell_bytes;
    if (t->recurrence->floating && size == 8)
        ((double *)values)[at] = value;
    else if (t->recurrence->floating)
        ((float *)values)[at] = (float)value;
    else if (size == 8)
        ((int64_t *)values)[at] = value;
    else if (size == 4)
        ((int32_t *)values)[at] = value;
    else if (size == 2)
        ((int16_t *)values)[at] = (int16_t)value;
    else
        ((int8_t *)values)[at] = (int8_t)value;
}

static void start(void *context, hw_index row, hw_index column, void *planes)
{
    const wave_case *t = context;
    for (int plane = 0; plane < t->kernel.planes; plane++) put(t, planes, plane, value_of(t->seed, row, column, plane));
}

static int8_t *expected_at(const wave_case *t, hw_index row, hw_index column)
{
    return t->expected + (row * t->desc.columns + column) * t->kernel.planes;
}

static bool form_reads(int64_t form, int dx, int dy)
{
    if (form == HW_WAVE_TABLE) return dx <= 0 && dy <= 0 && dx + dy < 0;
    return dy == 0 || (form == HW_WAVE_IN_PLACE && dx == 0);
}

/* The data arrays hold the starting values of rows and columns outside the table. */
static void serial_cell(const wave_case *t, hw_index sweep, hw_index row, hw_index column)
{
    const int planes = (int)t->kernel.planes;
    uint32_t near[HW_WAVE_MAX_PLANES] = {0};
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            for (int plane = 0; plane < planes && form_reads(t->kernel.form, dx, dy); plane++)
                near[plane] += WEIGHT(dx, dy) * expected_at(t, row + dy, column + dx)[plane];
    int data = t->salt + value_of(t->seed, -1, column, 0) + 5 * value_of(t->seed, -2, column, 0);
    if (t->kernel.form != HW_WAVE_LINE) data += 3 * value_of(t->seed, row, -1, 0);
    for (int plane = 0; plane < planes; plane++)
        expected_at(t, row, column)[plane] = (int8_t)scramble(near[(plane + 1) % planes], data, column, row, sweep);
}

static void serial_sweeps(const wave_case *t, hw_index first, hw_index sweeps)
{
    const bool line = t->kernel.form == HW_WAVE_LINE;
    const hw_index far_edge = t->kernel.form != HW_WAVE_TABLE;
    for (hw_index sweep = first; sweep < first + sweeps; sweep++)
        for (hw_index row = !line; row < (line ? 1 : t->desc.rows - far_edge); row++)
            for (hw_index column = 1; column < t->desc.columns - far_edge; column++) serial_cell(t, sweep, row, column);
}

static bool differs(const wave_case *t, const void *got, int expected)
{
    int64_t value = 0;
    put(t, &value, 0, expected);
    return memcmp(got, &value, t->kernel.cell_bytes) != 0;
}

static bool wave_differs(const wave_case *t, hw_wave *wave)
{
    const hw_index size = t->kernel.cell_bytes, rows = t->desc.rows, columns = t->desc.columns;
    bool found = false;
    hw_index cells = 0;
    for (int plane = 0; plane < t->kernel.planes; plane++) {
        hw_view view;
        assert_ok(hw_wave_view(wave, plane, &view));
        cells = hw_box_cells(view.owned);
        for (hw_index y = view.owned.lo[1]; y < view.owned.hi[1]; y++)
            for (hw_index x = view.owned.lo[0]; x < view.owned.hi[0]; x++) {
                const hw_index at = (y - view.owned.lo[1]) * view.stride[1] + x - view.owned.lo[0];
                found |= differs(t, (char *)view.data + at * size, expected_at(t, y, x)[plane]);
            }
    }
    MPI_Allreduce(MPI_IN_PLACE, &cells, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    found |= cells != columns * (t->kernel.form == HW_WAVE_TABLE && !t->desc.keep_table ? 1 : rows);
    int64_t planes[HW_WAVE_MAX_PLANES];
    const hw_index column = (hw_index)(t->seed % (uint64_t)columns);
    assert_ok(hw_wave_get(wave, rows - 1, column, planes));
    return on_any_rank(found || differs(t, planes, *expected_at(t, rows - 1, column)));
}

static hw_wave *create(wave_case *t, const char *isa)
{
    const hw_index rows = t->desc.rows, columns = t->desc.columns, size = t->kernel.cell_bytes;
    char *data = malloc((2 * columns + rows) * size), threads[12];
    for (hw_index at = 0; at < 2 * columns; at++)
        put(t, data, at, value_of(t->seed, -1 - at / columns, at % columns, 0));
    for (hw_index row = 0; row < rows; row++) put(t, data, 2 * columns + row, value_of(t->seed, row, -1, 0));
    t->desc.column_data[0] = data;
    t->desc.column_data[1] = data + columns * size;
    t->desc.row_data[1] = data + 2 * columns * size;
    hw_options *options;
    hw_wave *wave;
    snprintf(threads, sizeof threads, "%d", t->threads);
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "threads", threads));
    assert_ok(hw_options_set(options, "isa", isa));
    assert_ok(hw_wave_create(MPI_COMM_WORLD, &t->desc, options, &wave));
    hw_options_destroy(options);
    free(data);
    return wave;
}

/* Two runs, with one cell replaced between them. */
static void check(wave_case *t, const char *isa)
{
    const hw_index rows = t->desc.rows, columns = t->desc.columns, planes = t->kernel.planes;
    t->expected = malloc(rows * columns * planes);
    for (hw_index at = 0; at < rows * columns * planes; at++)
        t->expected[at] = (int8_t)value_of(t->seed, at / planes / columns, at / planes % columns, (int)(at % planes));
    hw_wave *wave = create(t, isa);
    bool wrong = false;
    for (int run = 0; run < 2 && !wrong; run++) {
        assert_ok(hw_wave_run(wave, 5 + run, t->sweeps[run]));
        serial_sweeps(t, 5 + run, t->sweeps[run]);
        wrong = wave_differs(t, wave);
        const hw_index row = t->kernel.form == HW_WAVE_IN_PLACE ? rows / 2 : 0, column = t->seed % 2 ? columns / 2 : 0;
        const int64_t zeros[HW_WAVE_MAX_PLANES] = {0};
        assert_ok(hw_wave_set(wave, row, column, zeros));
        memset(expected_at(t, row, column), 0, planes);
    }
    hw_wave_destroy(wave);
    free(t->expected);
    if (wrong)
        fail_msg("recurrence %td, %" PRId64 " x %" PRId64 ", %" PRId64 " sweeps, schedule %" PRId64 ", block %" PRId64
                 ", keep %" PRId64 ", %d threads, isa %s",
                 t->recurrence - recurrences, rows, columns, t->sweeps[0], t->desc.schedule, t->desc.block,
                 t->desc.keep_table, t->threads, isa);
}

/* All of the descriptor but the shape and the schedule. */
static void describe(wave_case *t)
{
    t->kernel = *t->recurrence->kernel;
    t->desc =
        (hw_wave_desc){.size = sizeof t->desc, .kernel = &t->kernel, .params = &t->salt, .start = start, .context = t};
}

/* Every recurrence under every schedule, `rounds` times. The rows of a line are its sweeps. */
static void check_shapes(uint64_t random, int rounds, const hw_index rows[2], const hw_index columns[2])
{
    random += (uint64_t)world_size() << 32;
    for (int number = 0; number < rounds * RECURRENCES * 5; number++) {
        wave_case t = {.seed = random_bits(&random), .recurrence = &recurrences[number % RECURRENCES], .salt = number};
        describe(&t);
        t.desc.schedule = number % 5;
        const hw_index height = random_between(&random, rows[0], rows[1]);
        const hw_index blocks[] = {0, 1, 5, height / 3 + 1, height / 2 + 1, height + 9};
        const bool line = t.kernel.form == HW_WAVE_LINE;
        t.desc.rows = line ? 1 : height;
        t.desc.columns = random_between(&random, columns[0], columns[1]);
        t.desc.block = blocks[random_between(&random, 0, 5)];
        t.desc.keep_table = random_between(&random, 0, 1);
        t.threads = (int)random_between(&random, 1, 3);
        t.sweeps[0] = line ? height : random_between(&random, 1, 2);
        t.sweeps[1] = random_between(&random, 0, line ? 9 : 1);
        const hw_index vectors = random_between(&random, 0, 4);
        if (vectors == 0) {
            t.kernel.variants[0].vector_bytes = 64;
            t.kernel.variants[0].diagonals = t.recurrence->widest;
        }
        const bool narrower = vectors == 2 && hw_options_isa(NULL) == HW_ISA_AVX512;
        check(&t, vectors < 2 ? "portable" : narrower ? "avx2" : "auto");
    }
}

static void matches_serial_loop_with_more_workers_than_columns(void **state)
{
    (void)state;
    check_shapes(1, 3, (hw_index[]){1, 9}, (hw_index[]){1, 9});
}

static void matches_serial_loop_on_random_shapes(void **state)
{
    (void)state;
    check_shapes(2, 3, (hw_index[]){3, 90}, (hw_index[]){3, 120});
}

static void matches_serial_loop_where_tiles_fill_the_widest_vectors(void **state)
{
    (void)state;
    check_shapes(3, 1, (hw_index[]){130, 170}, (hw_index[]){150 * world_size(), 200 * world_size()});
}

static void matches_serial_loop_on_thin_tables(void **state)
{
    (void)state;
    check_shapes(4, 1, (hw_index[]){200, 400}, (hw_index[]){3, 30});
    check_shapes(5, 1, (hw_index[]){2, 12}, (hw_index[]){500, 1200});
}

/* A band is as tall as the cache allows, so only large tiles consist of several. */
static void matches_serial_loop_on_tiles_of_several_bands(void **state)
{
    (void)state;
    const hw_index shapes[][3] = {{1, 900, 1000}, {2, 4300, 21}, {4, 700, 900}, {3, 4300, 70}};
    for (int number = 0; number < 4; number++) {
        wave_case t = {.recurrence = &recurrences[shapes[number][0]], .threads = 1};
        describe(&t);
        const bool line = t.kernel.form == HW_WAVE_LINE;
        t.sweeps[0] = line ? shapes[number][1] : 1;
        t.desc.rows = line ? 1 : shapes[number][1];
        t.desc.columns = shapes[number][2];
        t.desc.block = 5000;
        check(&t, "auto");
    }
}

/* Tables too large for the cache are written past it, a line at a time. */
static void matches_serial_loop_on_streamed_tables(void **state)
{
    (void)state;
    for (int number = 1; number <= 2; number++) {
        wave_case t = {.recurrence = &recurrences[number], .threads = 2, .sweeps = {1}};
        describe(&t);
        t.desc.rows = 601;
        t.desc.columns = 503;
        t.desc.keep_table = 1;
        t.desc.block = 150;
        check(&t, "auto");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_serial_loop_with_more_workers_than_columns),
        cmocka_unit_test(matches_serial_loop_on_random_shapes),
        cmocka_unit_test(matches_serial_loop_where_tiles_fill_the_widest_vectors),
        cmocka_unit_test(matches_serial_loop_on_thin_tables),
        cmocka_unit_test(matches_serial_loop_on_tiles_of_several_bands),
        cmocka_unit_test(matches_serial_loop_on_streamed_tables),
    };
    return run_on_ranks("wavefront properties", tests, sizeof tests / sizeof *tests);
}
