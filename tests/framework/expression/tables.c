/* Tables against a plain search through their rows. */
#include "expression/table.h"
#include "random_table.h"
#include "texts.h"

static hwi_table *rows_of(table self)
{
    return hwi_expression_graph(self.expression)->nodes[1].table;
}

static void values_are_exact_at_rows_and_linear_between_them(void **unused)
{
    (void)unused;
    enum { POINTS = 300 };
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        const table self = table_draw(&seed, (int)random_between(&seed, 1, trial + 1), -1, 3, true);
        double points[POINTS], values[POINTS];
        for (int i = 0; i < POINTS; i++)
            points[i] = i % 3 == 0   ? self.arguments[random_between(&seed, 0, self.count - 1)]
                        : i % 3 == 1 ? 5 * random_unit(&seed) - 1.5
                                     : awkward_number(&seed);
        assert_ok(
            hw_expression_values(self.expression, hw_options_isa(NULL), (const double *[]){points}, POINTS, values));
        for (int i = 0; i < POINTS; i++) {
            const double expected = table_at(self, points[i]);
            assert_true(same_bits(values[i], hw_expression_value(self.expression, &points[i])));
            assert_true(same_bits(values[i], expected) || (i % 3 > 0 && fabs(values[i] - expected) < 1e-15));
        }
        table_destroy(self);
    }
}

/* Three Gauss points between each two rows are exact. */
static double moment_of(table self, hwi_interval over, int power)
{
    static const double offsets[] = {-0.3872983346207417, 0, 0.3872983346207417}, weights[] = {5, 8, 5};
    double sum = 0, from = over.lo;
    for (int row = 0; row <= self.count; row++) {
        const double to = row < self.count ? fmin(self.arguments[row], over.hi) : over.hi;
        for (int point = 0; point < 3 && to > from; point++) {
            const double at = from + (0.5 + offsets[point]) * (to - from), s = 2 * (at - over.lo) / hwi_width(over) - 1;
            sum += weights[point] / 18 * (to - from) * table_at(self, at) * pow(s, power);
        }
        from = fmax(from, to);
    }
    return sum / hwi_width(over);
}

static void summaries_have_the_range_and_the_moments_of_the_rows(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    for (int trial = 0; trial < 400; trial++) {
        const table self = table_draw(&seed, (int)random_between(&seed, 1, trial + 1), 0, 1, trial % 2);
        const hwi_interval over = hwi_between(1.4 * random_unit(&seed) - 0.2, 1.4 * random_unit(&seed) - 0.2);
        const hwi_table_summary found = hwi_table_summarise(rows_of(self), over, true);
        hwi_interval range = hwi_between(table_at(self, over.lo), table_at(self, over.hi));
        for (int row = 0; row < self.count; row++) {
            const double at = self.arguments[row];
            const bool is_skipped =
                row > 0 && row + 1 < self.count && self.arguments[row - 1] == self.arguments[row + 1];
            if (at < over.lo || at > over.hi || is_skipped) continue;
            range = hwi_hull(range, (hwi_interval){self.values[row], self.values[row]});
        }
        assert_true(fabs(found.value.lo - range.lo) < 1e-14 && fabs(found.value.hi - range.hi) < 1e-14);
        assert_true(trial % 2 || !found.jumps);
        for (int power = 0; power < HWI_MOMENTS; power++)
            assert_true(fabs(found.moments[power] - moment_of(self, over, power)) < 1e-11);
        table_destroy(self);
    }
}

static void all_that_is_made_from_a_table_shares_its_rows(void **unused)
{
    (void)unused;
    const table self = table_draw(&(uint64_t){3}, 9, 0, 1, false);
    const hwi_table *rows = rows_of(self);
    const double expected = hw_expression_value(self.expression, &(double){0.3});
    hw_expression *product = parse_calling("x*f(t)", &(hw_function){"f", self.expression, 1}, 1);
    hw_products sum;
    table_destroy(self);
    assert_ok(hw_expression_expand(product, 1U << T, &sum));
    assert_int_equal(rows->references, 2);
    hw_expression_destroy(product);
    assert_int_equal(rows->references, 1);
    assert_true(hw_expression_value(sum.terms[0].alone, (double[]){[T] = 0.3}) == expected);
    hw_products_release(&sum);
}

static hw_status create(hw_index count, const double *arguments, const double *values, int flags)
{
    hw_expression *expression;
    return hw_expression_create_table(&(hw_table_desc){sizeof(hw_table_desc), count, arguments, values, flags},
                                      &expression);
}

static void faulty_rows_are_refused(void **unused)
{
    (void)unused;
    const double rising[] = {0, 1, 2}, falling[] = {0, 2, 1}, gap[] = {0, NAN, 1}, close[] = {0, 1e-320, 1};
    assert_refused(create(0, rising, rising, 0), HW_ERR_ARGUMENT, "1 to 100000000 rows");
    assert_refused(create(3, NULL, rising, 0), HW_ERR_ARGUMENT, "lacks");
    assert_refused(create(3, rising, rising, 2), HW_ERR_ARGUMENT, "flag");
    assert_refused(create(3, falling, rising, 0), HW_ERR_ARGUMENT, "falls from 2 to 1 at row 3");
    assert_refused(create(3, rising, gap, 0), HW_ERR_ARGUMENT, "row 2");
    assert_refused(create(3, close, rising, 0), HW_ERR_ARGUMENT, "overflows at row 2");
}

static void overruns_are_reads_past_the_last_row_that_nothing_hides(void **unused)
{
    (void)unused;
    static const struct {
        const char *text;
        double at;
    } cases[] = {{"air(t)", 100},
                 {"m*(air(t/3600) - u)", 360000},
                 {"air(t - 5) + air(2*t)", 50},
                 {"air(t + 200)", 0},
                 {"air(t % 150)", 100},
                 {"m == 2 ? air(t) : 0", 100},
                 {"t < 100 or x < 1 ? air(t) : 0", 100},
                 {"t < 500 ? 0 : air(t)", 500},
                 {"7000 < t < 7000.001 ? air(t) : 0", 7000},
                 {"air(t) > 5 and air(t) > 6", 100},
                 {"(t < 100 ? air(t) : 0) + air(t)", 100},
                 {"air(t*1e-5)", NAN},
                 {"air(t % 100)", NAN},
                 {"air(t - 100*floor(t/100))", NAN},
                 {"air(min(t, 100))", NAN},
                 {"t <= 100 ? air(t) : 0", NAN},
                 {"t > 100 ? u : air(t)", NAN},
                 {"t < 100 and m == 2 ? air(t) : 0", NAN},
                 {"(t < 100)*x*air(t)", NAN},
                 {"air(-t) + air(u) + air(x + t) + other(t)", NAN}};
    uint64_t seed = 4;
    const table air = table_draw(&seed, 9, 0, 100, false), other = table_draw(&seed, 9, 0, 100, false);
    const hw_function functions[] = {{"air", air.expression, 1}, {"other", other.expression, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        hw_expression *expression = parse_calling(cases[i].text, functions, 2);
        double at = NAN;
        const bool found = hw_expression_overruns(expression, air.expression, T, 0, 1e7 * (1 + 1e-15), &at);
        if (found == !!isnan(cases[i].at) || fabs(at - cases[i].at) > 1e-9 * at)
            fail_msg("%s overruns at %.15g", cases[i].text, at);
        hw_expression_destroy(expression);
    }
    table_destroy(air);
    table_destroy(other);
}

static void a_look_up_at_a_variable_is_told_from_a_scaled_one(void **state)
{
    (void)state;
    static const char *const cases[] = {"air(t)",
                                        "x*air((t)) + air(2*t)",
                                        "air(min(60, t) % 10)",
                                        "air(5 + t)",
                                        "air(max(t - 5, 0))",
                                        "air(t/60)",
                                        "air(x + t)",
                                        "air(u) + other(t)",
                                        "air(t + t)",
                                        "air(min(t, 5)*1000)",
                                        "air(t*1000 % 9)",
                                        "air(5 - t)"};
    uint64_t seed = 4;
    const table air = table_draw(&seed, 9, 0, 100, false), other = table_draw(&seed, 9, 0, 100, false);
    const hw_function functions[] = {{"air", air.expression, 1}, {"other", other.expression, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        hw_expression *expression = parse_calling(cases[i], functions, 2);
        assert_int_equal(hw_expression_looks_up(expression, air.expression, T), i < 5);
        hw_expression_destroy(expression);
    }
    table_destroy(air);
    table_destroy(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_exact_at_rows_and_linear_between_them),
        cmocka_unit_test(summaries_have_the_range_and_the_moments_of_the_rows),
        cmocka_unit_test(all_that_is_made_from_a_table_shares_its_rows),
        cmocka_unit_test(faulty_rows_are_refused),
        cmocka_unit_test(overruns_are_reads_past_the_last_row_that_nothing_hides),
        cmocka_unit_test(a_look_up_at_a_variable_is_told_from_a_scaled_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
