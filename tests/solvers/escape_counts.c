/* Mandelbrot's row functions: those that this processor can run, and the widest again, compiled without its
 * instruction set so that every processor tests its logic. */
#include "../framework/support.h"

#define LANES 8
#define TARGET
#define NAMED(name) name##_wide
#include "mandelbrot/escape_lanes.h"

static void random_rows_give_the_counts_of_the_plain_loop(void **state)
{
    (void)state;
    enum { MOST = 300 };
    double real[MOST];
    int32_t counts[MOST], expected[MOST];
    uint64_t random = 9;
    /* The whole set, a piece of its boundary, the tip where abs(c) is 2, and far outside. */
    static const double views[][3] = {{-0.7, 0, 3}, {-0.745, 0.113, 0.004}, {-2, 0, 1e-11}, {0, 0, 1e100}};
    for (int trial = 0; trial < 400; trial++) {
        const double *view = views[trial % 4];
        const double imaginary = view[1] + (trial % 7 ? view[2] * (random_unit(&random) - 0.5) : 0);
        const escape_row row = {real, imaginary, (int32_t)random_between(&random, 1, MOST),
                                (int32_t)random_between(&random, 1, trial % 3 ? 200 : 1500), counts};
        for (int point = 0; point < row.points; point++) {
            real[point] = view[0] + view[2] * (random_unit(&random) - 0.5);
            expected[point] = escape_count(real[point], imaginary, row.limit);
        }
        for (int isa = -1; isa <= (int)hw_options_isa(NULL); isa++) {
            memset(counts, -1, sizeof counts);
            const int64_t steps = trial % 5 < 2 ? INT64_MAX : random_between(&random, 1, 100); /* between breaks */
            escape_progress progress = {0};
            while (!(isa < 0 ? counts_wide(&row, steps, &progress) : escape_counts(&row, isa, steps, &progress)))
                continue;
            assert_memory_equal(counts, expected, row.points * sizeof *counts);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_rows_give_the_counts_of_the_plain_loop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
