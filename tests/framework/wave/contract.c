/* What wave.h promises besides the result: refusals, counts and the model. Runs on 3 ranks. */
#include "../support.h"

#include <math.h>

HW_INLINE void mean(hw_cell_f32 c, const hw_no_params *k)
{
    (void)k;
    HW_NEW(c, 0) = (HW_CELL(c, 0, -1, 0) + HW_CELL(c, 0, 0, -1)) / 2;
}
HW_WAVE(mean_kernel, mean, HW_WAVE_TABLE, f32, 1, hw_no_params);

static void start(void *context, hw_index row, hw_index column, void *planes)
{
    (void)context;
    *(float *)planes = (float)(row + column);
}

static hw_wave_desc table(hw_index rows, hw_index columns, hw_wave_schedule schedule, hw_index block)
{
    return (hw_wave_desc){.size = sizeof(hw_wave_desc),
                          .kernel = &mean_kernel,
                          .rows = rows,
                          .columns = columns,
                          .start = start,
                          .schedule = schedule,
                          .block = block};
}

static hw_wave *create(MPI_Comm comm, hw_wave_desc desc, const char *threads)
{
    hw_options *options;
    hw_wave *wave;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "threads", threads));
    assert_ok(hw_wave_create(comm, &desc, options, &wave));
    hw_options_destroy(options);
    return wave;
}

static void bad_arguments_are_refused_on_every_rank(void **state)
{
    (void)state;
    hw_wave *wave;
    hw_wave_desc desc = table(world_rank() == 1 ? 0 : 7, 9, HW_WAVE_COARSE, 0);
    assert_refused(hw_wave_create(MPI_COMM_WORLD, &desc, NULL, &wave), HW_ERR_ARGUMENT, "0 x 9 cells");
    desc = table(7, 9, HW_WAVE_COARSE, -1);
    assert_refused(hw_wave_create(MPI_COMM_WORLD, &desc, NULL, &wave), HW_ERR_ARGUMENT, "block is -1");
    desc = table(INT64_C(1) << 39, INT64_C(1) << 39, HW_WAVE_COARSE, 0);
    desc.keep_table = 1;
    assert_refused(hw_wave_create(MPI_COMM_WORLD, &desc, NULL, &wave), HW_ERR_MEMORY, "wavefront");

    float cell = 0;
    hw_view view;
    wave = create(MPI_COMM_WORLD, table(7, 9, HW_WAVE_COARSE, 0), "1");
    assert_refused(hw_wave_run(wave, 0, -1), HW_ERR_ARGUMENT, "-1 sweeps");
    assert_refused(hw_wave_get(wave, 3, 3, &cell), HW_ERR_ARGUMENT, "keep_table");
    assert_refused(hw_wave_get(wave, 6, 9, &cell), HW_ERR_ARGUMENT, "outside");
    assert_refused(hw_wave_set(wave, 3, 3, &cell), HW_ERR_ARGUMENT, "is computed");
    assert_refused(hw_wave_view(wave, 1, &view), HW_ERR_ARGUMENT, "no plane 1");
    hw_wave_destroy(wave);
}

static hw_wave_report report_of(MPI_Comm comm, hw_wave_schedule schedule, const char *threads)
{
    hw_wave *wave = create(comm, table(38, 24, schedule, 10), threads);
    hw_wave_report report = {.size = sizeof report};
    assert_ok(hw_wave_run(wave, 0, 1));
    assert_ok(hw_wave_summarise(wave, &report));
    hw_wave_destroy(wave);
    return report;
}

static void schedules_send_and_synchronise_as_often_as_they_say(void **state)
{
    (void)state;
    assert_int_equal(report_of(MPI_COMM_WORLD, HW_WAVE_SERIAL, "2").messages, 0);
    assert_int_equal(report_of(MPI_COMM_WORLD, HW_WAVE_FINE, "1").messages, 2 * 37);
    assert_int_equal(report_of(MPI_COMM_WORLD, HW_WAVE_COARSE, "1").messages, 2 * 4);
    assert_int_equal(report_of(MPI_COMM_SELF, HW_WAVE_FINE, "3").synchronisations, 1 + (37 + 23 - 1));
    assert_int_equal(report_of(MPI_COMM_SELF, HW_WAVE_COARSE, "3").synchronisations, 2 * 4);
    assert_int_equal(report_of(MPI_COMM_SELF, HW_WAVE_SPMD, "3").synchronisations, 4 + 2);
}

static hw_wave_forecast forecast_of(hw_wave *wave, int ranks, hw_index block, double latency)
{
    hw_wave_forecast forecast = {sizeof forecast, HW_WAVE_COARSE, ranks, 1, 1, block, latency, 0};
    assert_ok(hw_wave_predict(wave, &forecast));
    return forecast;
}

/* A latency of hours dwarfs whatever was measured, which leaves the model's count of steps. */
static void model_counts_the_steps_of_fill_and_drain(void **state)
{
    (void)state;
    const double hours = 1e4;
    hw_wave *wave = create(MPI_COMM_WORLD, table(6001, 5001, HW_WAVE_COARSE, 0), "1");
    assert_int_equal(lround(forecast_of(wave, 16, 100, hours).seconds / hours), 6000 / 100 + 16 - 1);
    assert_int_equal(forecast_of(wave, 16, 0, hours).block, 6000);
    const hw_wave_forecast best = forecast_of(wave, 16, 0, 0);
    assert_true(best.latency > 0);
    for (hw_index block = 1; block < 6000; block *= 2)
        assert_true(best.seconds < 1.002 * forecast_of(wave, 16, block, 0).seconds);
    hw_wave_destroy(wave);
}

HW_INLINE void weighted(hw_cell_f32 c, const hw_no_params *k)
{
    (void)k;
    HW_NEW(c, 0) = HW_CELL(c, 0, -1, -1) + HW_ROW_DATA(c, 1) * HW_COLUMN_DATA(c, 1);
}
HW_WAVE(weighted_kernel, weighted, HW_WAVE_TABLE, f32, 1, hw_no_params);

/* The last cell of a square is the dot product of the two arrays. */
static void a_wave_takes_new_row_and_column_data(void **state)
{
    (void)state;
    enum { SIDE = 101 };
    float ones[SIDE], rising[SIDE], last;
    for (int at = 0; at < SIDE; at++) ones[at] = 1, rising[at] = (float)at;
    hw_wave_desc desc = table(SIDE, SIDE, HW_WAVE_COARSE, 0);
    desc.kernel = &weighted_kernel;
    desc.row_data[1] = desc.column_data[1] = ones;
    hw_wave *wave = create(MPI_COMM_WORLD, desc, "2");
    const float *given[][2] = {{NULL, NULL}, {rising, NULL}, {NULL, rising}, {ones, NULL}};
    for (int run = 0; run < 4; run++) {
        assert_ok(hw_wave_set_data(wave, 1, given[run][0], given[run][1]));
        assert_ok(hw_wave_run(wave, run, 1));
        assert_ok(hw_wave_get(wave, SIDE - 1, SIDE - 1, &last));
        assert_int_equal((int)last, ((int[]){100, 5050, 338350, 5050})[run]);
    }
    assert_refused(hw_wave_set_data(wave, 0, ones, NULL), HW_ERR_ARGUMENT, "without that array");
    assert_refused(hw_wave_settle(wave, 1, &(hw_wave_progress){0}), HW_ERR_ARGUMENT, "can settle");
    hw_wave_destroy(wave);
}

static hw_index tallest_by_rows;

static void noted_rows(const hwk_band *band)
{
    if (band->height > tallest_by_rows) tallest_by_rows = band->height;
    mean_kernel.rows(band);
}

/* A sample that went by rows would make diagonals look cheap, and `auto` would choose too small a block. */
static void model_times_only_single_rows_without_vectors(void **state)
{
    (void)state;
    hw_wave_kernel kernel = mean_kernel;
    kernel.rows = kernel.checked_rows = noted_rows;
    hw_wave_desc desc = table(401, 3001, HW_WAVE_COARSE, 0);
    desc.kernel = &kernel;
    hw_options *options;
    hw_wave *wave;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "isa", "portable"));
    assert_ok(hw_wave_create(MPI_COMM_WORLD, &desc, options, &wave));
    forecast_of(wave, 3, 0, 0);
    assert_int_equal(tallest_by_rows, 1);
    hw_wave_destroy(wave);
    hw_options_destroy(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arguments_are_refused_on_every_rank),
        cmocka_unit_test(schedules_send_and_synchronise_as_often_as_they_say),
        cmocka_unit_test(a_wave_takes_new_row_and_column_data),
        cmocka_unit_test(model_counts_the_steps_of_fill_and_drain),
        cmocka_unit_test(model_times_only_single_rows_without_vectors),
    };
    return run_on_ranks("wavefront contract", tests, sizeof tests / sizeof *tests);
}
