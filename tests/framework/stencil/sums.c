/* Exact sums, against 128-bit integers and cases that ordinary addition gets wrong. */
#include "../support.h"

#include <float.h>
#include <math.h>

static double sum_of(const double *values, hw_index count)
{
    hw_sum sum = {0};
    hw_sum_add(&sum, values, count);
    return hw_sum_value(&sum);
}

#define SUM(...) sum_of((const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

static void extremes_cancel_and_round_once(void **state)
{
    (void)state;
    assert_true(SUM(1e300, 1e-300, -1e300) == 1e-300);
    assert_true(SUM(DBL_MAX, DBL_MAX, -DBL_MAX) == DBL_MAX);
    assert_true(SUM(DBL_MAX, DBL_MAX) == INFINITY);
    assert_true(SUM(DBL_MIN, -DBL_TRUE_MIN) == DBL_MIN - DBL_TRUE_MIN);
    assert_true(SUM(1, 0x1p-53) == 1); /* a tie, to even */
    assert_true(SUM(-1, -0x1p-53, -0x1p-900) == -1 - 0x1p-52);
    assert_true(SUM(1, -INFINITY) == -INFINITY);
    assert_true(isnan(SUM(INFINITY, -INFINITY)));
    assert_true(isnan(SUM(1, NAN)));
}

static void flushed_subnormals_count_as_zero_in_any_grouping(void **state)
{
    (void)state;
    double values[40] = {DBL_MIN};
    for (int i = 1; i < 40; i++) values[i] = DBL_TRUE_MIN;
    hw_subnormals_flush(1);
    const double few = sum_of(values, 3), many = sum_of(values, 40);
    hw_subnormals_flush(0);
    assert_true(few == DBL_MIN && many == DBL_MIN);
}

/* Blocks take several passes, or give up, by their length and range. One value at a time takes neither way. */
static void blocks_of_any_range_match_single_values(void **state)
{
    (void)state;
    enum { MOST = 1100 };
    double values[MOST];
    uint64_t random = 11;
    for (int trial = 0; trial < 600; trial++) {
        const hw_index count = random_between(&random, 16, trial % 3 ? MOST : 80);
        const hw_index top = random_between(&random, -1074, trial % 4 ? 1023 : -800);
        const hw_index spread = random_between(&random, 0, 900);
        for (hw_index i = 0; i < count; i++)
            values[i] =
                ldexp((double)(int64_t)random_bits(&random), (int)(top - 63 - random_between(&random, 0, spread)));
        hw_sum blocks = {0}, singles = {0};
        hw_subnormals_flush(trial % 5 < 2);
        hw_sum_add(&blocks, values, count);
        for (hw_index i = 0; i < count; i++) hw_sum_add(&singles, &values[i], 1);
        hw_subnormals_flush(0);
        hw_sum_merge(&blocks, &(hw_sum){0}); /* which carries, so that equal sums have equal words */
        hw_sum_merge(&singles, &(hw_sum){0});
        assert_memory_equal(&blocks, &singles, sizeof blocks);
    }
}

/* A block is first assumed to be like its ends. Here one value inside it is not, by any margin. */
static void an_outlier_in_a_block_matches_single_values(void **state)
{
    (void)state;
    enum { MOST = 4200 };
    static double values[MOST];
    uint64_t random = 13;
    for (int trial = 0; trial < 600; trial++) {
        const hw_index count = random_between(&random, 17, trial % 3 ? 200 : MOST);
        const int scale = (int)random_between(&random, -1000, 990), jump = (int)random_between(&random, -60, 20);
        for (hw_index i = 0; i < count; i++) values[i] = ldexp(random_unit(&random) - trial % 2 * 0.5, scale);
        double *outlier = &values[random_between(&random, 8, count - 9)];
        *outlier = trial % 50 == 0 ? NAN : trial % 50 == 1 ? -INFINITY : ldexp(*outlier / 3, jump);
        hw_sum blocks = {0}, singles = {0};
        hw_sum_add(&blocks, values, count);
        for (hw_index i = 0; i < count; i++) hw_sum_add(&singles, &values[i], 1);
        hw_sum_merge(&blocks, &(hw_sum){0});
        hw_sum_merge(&singles, &(hw_sum){0});
        assert_memory_equal(&blocks, &singles, sizeof blocks);
    }
}

static void random_sums_match_integer_arithmetic(void **state)
{
    (void)state;
    enum { MOST = 3000 };
    static double values[MOST];
    uint64_t random = 7;
    for (int trial = 0; trial < 400; trial++) {
        const hw_index count = random_between(&random, 1, MOST), spread = random_between(&random, 0, 60);
        const int scale = (int)random_between(&random, -1000, 880), signs = (int)random_between(&random, 0, 1);
        __extension__ __int128 exact = 0, term;
        for (hw_index i = 0; i < count; i++) {
            term = random_bits(&random) >> 11;
            term <<= random_between(&random, 0, spread);
            if (signs && random_between(&random, 0, 1)) term = -term;
            exact += term;
            values[i] = ldexp((double)term, scale);
        }
        const hw_index from = count * world_rank() / world_size(), to = count * (world_rank() + 1) / world_size();
        hw_sum sum = {0}, rest = {0};
        hw_sum_add(&sum, values + from, (to - from) / 3);
        hw_sum_add(&rest, values + from + (to - from) / 3, to - from - (to - from) / 3);
        hw_sum_merge(&sum, &rest);
        hw_sum_reduce(MPI_COMM_WORLD, &sum, 1);
        assert_true(hw_sum_value(&sum) == ldexp((double)exact, scale));
    }
}

static double ramp_between_giants(void *context, const hw_index index[3])
{
    (void)context;
    const hw_index cell = index[0] + 1237 * index[1];
    return cell == 0 ? 0x1p100 : cell == 1237 * 23 - 1 ? -0x1p100 : (double)cell;
}

static double one_or_nan(void *place, const hw_index index[3])
{
    return index[0] == *(const hw_index *)place ? NAN : 1;
}

static void field_reductions_are_exact(void **state)
{
    (void)state;
    hw_grid *grid;
    hw_field *ramp, *ones;
    assert_ok(
        hw_grid_create(MPI_COMM_WORLD, &(hw_grid_desc){sizeof(hw_grid_desc), 2, .cells = {1237, 23}}, NULL, &grid));
    assert_ok(hw_field_create(grid, "ramp", HW_F64, 1, &ramp));
    assert_ok(hw_field_create(grid, "ones", HW_F32, 0, &ones));
    hw_field_fill(ramp, ramp_between_giants, NULL);
    hw_field_fill(ones, one_or_nan, &(hw_index){-1});
    const double last = 1237 * 23 - 2, expected = last * (last + 1) / 2;
    hw_summary summary;
    double dot;
    assert_ok(hw_field_summarise(ramp, &summary));
    assert_true(summary.sum == expected && summary.min == -0x1p100 && summary.max == 0x1p100 && !summary.nonfinite);
    assert_ok(hw_field_dot(ramp, ones, &dot));
    assert_true(dot == expected);

    hw_field_fill(ones, one_or_nan, &(hw_index){1000});
    assert_ok(hw_field_summarise(ones, &summary));
    assert_true(summary.nonfinite == 23 && summary.min == 1 && summary.max == 1 && isnan(summary.sum));
    hw_field_destroy(ramp);
    hw_field_destroy(ones);
    hw_grid_destroy(grid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extremes_cancel_and_round_once),
        cmocka_unit_test(flushed_subnormals_count_as_zero_in_any_grouping),
        cmocka_unit_test(blocks_of_any_range_match_single_values),
        cmocka_unit_test(an_outlier_in_a_block_matches_single_values),
        cmocka_unit_test(random_sums_match_integer_arithmetic),
        cmocka_unit_test(field_reductions_are_exact),
    };
    return run_on_ranks("sums", tests, sizeof tests / sizeof *tests);
}
