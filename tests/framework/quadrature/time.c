/* An expression's range, its breaks in time, and the step that follows it. */
#include "formula.h"

enum { MOST_BREAKS = 64 };

typedef struct {
    double times[MOST_BREAKS];
    int count, room;
} breaks;

static int note(void *context, double time)
{
    breaks *self = context;
    self->times[self->count++] = time;
    return self->count == self->room;
}

static breaks breaks_of(formula self, int room)
{
    breaks found = {.room = room};
    const hw_lattice lattice = unit_lattice(7, 0, 0, 1);
    assert_ok(hw_quadrature_breaks(self.quadrature, &lattice, note, &found));
    formula_destroy(self);
    return found;
}

static void square_waves_break_at_each_edge_in_rising_order(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    static const char *const forms[][2] = {{"mod(", ", 2) < 1"},
                                           {"x * floor(", ")"},
                                           {"sign(sin(pi * ", "))"},
                                           {"abs(sin(pi * ", "))"},
                                           {"ceil(", ") % 2"}};
    for (int trial = 0; trial < 100; trial++) {
        const double gap = random_in(&seed, 0.02, 0.7), first = gap * random_unit(&seed);
        const breaks found =
            breaks_of(formula_create("%s(t - %.17g) / %.17g%s", forms[trial % 5][0], first, gap, forms[trial % 5][1]),
                      MOST_BREAKS);
        assert_near(found.count, ceil((1 - first) / gap), 0);
        for (int which = 0; which < found.count; which++) assert_near(found.times[which], first + which * gap, 1e-14);
    }
}

static void breaks_leave_out_the_ends_and_whatever_moves_or_is_smooth(void **unused)
{
    (void)unused;
    assert_int_equal(
        breaks_of(formula_create("(t > 0 && t < 1) + (x < t) + (x < 0.3) + tanh(1e6 * (t - 0.5))"), 9).count, 0);
    const breaks brief = breaks_of(formula_create("t > 0.3 && t < 0.3 + 1e-12"), 9);
    assert_int_equal(brief.count, 2);
    assert_near(brief.times[1] - brief.times[0], 1e-12, 1e-15);
}

static void the_search_for_breaks_ends_when_asked_to(void **unused)
{
    (void)unused;
    const breaks found = breaks_of(formula_create("floor(1e9 * t)"), 3);
    assert_int_equal(found.count, 3);
    assert_near(found.times[2], 3e-9, 1e-22);
}

static void a_range_lies_within_the_values_and_spans_half_of_them(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    static const char *const forms[][2] = {
        {"exp(-(", ")^2)"}, {"(abs(", ") < 1)"}, {"sin(", ")^2"}, {"(x < 0.1) / cosh(", ")"}};
    const hw_lattice lattice = unit_lattice(7, 0, 0, 1);
    for (int trial = 0; trial < 100; trial++) {
        const double centre = random_unit(&seed), width = 0.1 * pow(1e-6, random_unit(&seed));
        const formula self =
            formula_create("3 - 2 * %s(t - %g) / %g%s", forms[trial % 4][0], centre, width, forms[trial % 4][1]);
        double range[2] = {INFINITY, -INFINITY};
        assert_ok(hw_quadrature_range(self.quadrature, &lattice, range));
        assert_true(range[0] >= 1 && range[1] <= 3);
        assert_near(range[1] - range[0], 2, 1);
        range[1] = 3.5;
        assert_ok(hw_quadrature_range(self.quadrature, &lattice, range));
        assert_near(range[1], 3.5, 0);
        formula_destroy(self);
    }
}

static double pace_of(formula self, int order, double allowance)
{
    const hw_pace_desc desc = {sizeof desc, unit_lattice(50, 0, 0, 1), order, allowance, .longest = 1, .shortest = 0};
    double step;
    assert_ok(hw_quadrature_pace(self.quadrature, &desc, &step));
    formula_destroy(self);
    return step;
}

/* A step may be half of the longest, or a quarter more than it. */
static void assert_about(double step, double longest)
{
    assert_near(step / longest, 0.875, 0.375);
}

static void the_pace_keeps_changes_within_the_allowance(void **unused)
{
    (void)unused;
    uint64_t seed = 3;
    for (int trial = 0; trial < 30; trial++) {
        const double rate = 10 * pow(1e4, random_unit(&seed)), centre = random_in(&seed, 0.2, 0.8);
        assert_about(pace_of(formula_create("sin(%.17g * t)", rate), 1, 0.1), 0.1 / rate);
        assert_about(pace_of(formula_create("sin(%.17g * t)", rate), 4, 0.0081), 0.3 / rate);
        assert_about(pace_of(formula_create("tanh(%.17g * (t - %g))", rate, centre), 1, 0.1), 0.1 / rate);
    }
    assert_near(pace_of(formula_create("(t < 0.4) + x + 0.01 * t"), 1, 0.1), 1, 0);
}

/* The search halves this one until each piece changes by less than the allowance. */
static void the_pace_sees_a_pulse_under_a_large_allowance(void **unused)
{
    (void)unused;
    uint64_t seed = 4;
    for (int trial = 0; trial < 100; trial++) {
        const double rate = 10 * pow(100, random_unit(&seed)), centre = random_in(&seed, 0.2, 0.8);
        const double step = pace_of(
            formula_create("%.17g * (t - %g) * exp(-(%.17g * (t - %g))^2)", rate, centre, rate, centre), 1, 0.35);
        assert_about(step, 0.35 / rate);
    }
}

static void a_jump_travels_half_a_cell_in_a_step(void **unused)
{
    (void)unused;
    assert_about(pace_of(formula_create("x < 0.1 + 0.4*t"), 1, 0.1), 0.01 / 0.4);
    assert_about(pace_of(formula_create("abs(x - 3*t) < 1e-3"), 1, 0.1), 0.01 / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(square_waves_break_at_each_edge_in_rising_order),
        cmocka_unit_test(breaks_leave_out_the_ends_and_whatever_moves_or_is_smooth),
        cmocka_unit_test(the_search_for_breaks_ends_when_asked_to),
        cmocka_unit_test(a_range_lies_within_the_values_and_spans_half_of_them),
        cmocka_unit_test(the_pace_keeps_changes_within_the_allowance),
        cmocka_unit_test(the_pace_sees_a_pulse_under_a_large_allowance),
        cmocka_unit_test(a_jump_travels_half_a_cell_in_a_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
