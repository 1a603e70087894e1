/* An expression as one value for each of several places. */
#include "texts.h"

#include <stdlib.h>

enum { PLACE = 1 << X | 1 << Y | 1 << Z, STATE = 1 << U | 1 << M };

/* Coordinates are multiples of 1/8 half of the time, and so lie on the faces of boxes. Returns the number of branches.
 */
static int64_t assert_branches(const char *text, uint64_t *seed)
{
    hw_expression *whole = parse_text(text);
    hw_branches branches;
    assert_ok(hw_expression_branches(whole, PLACE, STATE, &branches));
    for (int sample = 0; sample < 40; sample++) {
        double point[VARIABLES], covered = 0;
        for (int i = 0; i < VARIABLES; i++)
            point[i] = sample % 2 ? random_unit(seed) : (double)random_between(seed, 0, 8) / 8;
        point[M] = (double)random_between(seed, 1, 2);
        for (const hw_branch *branch = branches.list; branch < branches.list + branches.count; branch++) {
            const double where = hw_expression_value(branch->where, point);
            assert_true((where == 0 || where == 1) && !(hw_expression_variables(branch->where) & ~PLACE));
            covered += where;
            if (where == 1 && hw_expression_value(branch->value, point) != hw_expression_value(whole, point))
                fail_msg("%.300s has a wrong branch", text);
        }
        assert_true(covered == 1);
    }
    for (int64_t i = 1; i < branches.count; i++)
        assert_false(hw_expression_equal(branches.list[i].value, branches.list[random_between(seed, 0, i - 1)].value));
    const int64_t count = branches.count;
    hw_branches_release(&branches);
    hw_expression_destroy(whole);
    return count;
}

static void random_branches_cover_everything_once_and_keep_the_values(void **unused)
{
    (void)unused;
    static const char *const forms[] = {"# + #",  "# - #", "# * #", "# ? # : #", "# ? # : #", "# and #",
                                        "# or #", "not #", "-#",    "# < #",     "exp(-#^2)", NULL};
    static const char *const leaves[] = {
        "x < 0.5", "x <= 0.5", "x > 0.25", "x >= 0.75",           "0.25 < y < 0.5",       "x < y", "m == 2", "u", "u",
        "t",       "z",        "3",        "sqrt(x - 0.3) < 0.5", "sqrt(x - 0.3) > 0.25", NULL};
    uint64_t seed = 1;
    int64_t total = 0;
    for (int trial = 0; trial < 1500; trial++) {
        char text[8192];
        draw_text(&seed, (grammar){forms, leaves}, 1 + trial % 4, text);
        total += assert_branches(text, &seed);
    }
    assert_true(total > 3000);
}

static void conditions_are_found_wherever_they_stand(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    assert_int_equal(assert_branches("15 + 0.01*u", &seed), 1);
    assert_int_equal(assert_branches("x < 0.5 ? 1 : y < 0.5 ? t : 3", &seed), 1);
    assert_int_equal(assert_branches("x < t ? u : 0", &seed), 1);
    assert_int_equal(assert_branches("(x < 0.5)*u", &seed), 2);
    assert_int_equal(assert_branches("x < 0.5 and m == 2 and y < 0.5 ? u : 2*u", &seed), 2);
    assert_int_equal(assert_branches("x < 0.25 ? u + 1 : x < 0.5 ? 7 : x < 0.75 ? 1 + u : y < 0.5 ? 2 : 3", &seed), 3);
    assert_int_equal(assert_branches("(x < 0.5)*u + (x >= 0.5)*u", &seed), 1);

    hw_expression *whole = parse_text("(x < 0.5)*u + (x >= 0.5)*m*y"), *values[] = {parse_text("m*y"), parse_text("u")};
    hw_branches branches;
    assert_ok(hw_expression_branches(whole, PLACE, STATE, &branches));
    for (int i = 0; i < 2; i++) {
        const int is_low = (int)hw_expression_value(branches.list[i].where, &(double){0});
        assert_true(hw_expression_equal(branches.list[i].value, values[is_low]));
    }
    hw_branches_release(&branches);
    hw_expression_destroy(whole);
    for (int i = 0; i < 2; i++) hw_expression_destroy(values[i]);
}

/* `form` takes the four ends of a box, and a number. The boxes lie in a grid, and `size` says how far they reach. */
static char *write_regions(const char *form, int count, double size)
{
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    for (int i = 0; i < count; i++) {
        const double x = i % 16 / 16.0, y = floor(i / 16.0) / 16;
        fprintf(file, form, x, x + size, y, y + size, i + 2);
    }
    fputs("u", file);
    fclose(file);
    return text;
}

static void many_regions_take_a_branch_each(void **unused)
{
    (void)unused;
    static const struct {
        const char *form;
        double size;
    } cases[] = {{"%g < x < %g and %g < y < %g ? %d*u : ", 0.3},
                 {"(%g < x < %g and %g < y < %g)*%d*u + ", 0.0625},
                 {"%g < x < %g and m == 2 and %g < y < %g ? %d*u : ", 0.0625}};
    uint64_t seed = 3;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *text = write_regions(cases[i].form, 200, cases[i].size);
        assert_int_equal(assert_branches(text, &seed), 201);
        free(text);
    }
}

static void too_many_cases_are_refused(void **unused)
{
    (void)unused;
    char *text = write_regions("(%g < x + y < %g and %g < x*y < %g)*%d*u + ", 200, 0.9);
    hw_expression *whole = parse_text(text);
    hw_branches branches;
    assert_refused(hw_expression_branches(whole, PLACE, STATE, &branches), HW_ERR_ARGUMENT, "the limit is 1024");
    assert_true(branches.count == 0 && !branches.list);
    hw_expression_destroy(whole);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_branches_cover_everything_once_and_keep_the_values),
        cmocka_unit_test(conditions_are_found_wherever_they_stand),
        cmocka_unit_test(many_regions_take_a_branch_each),
        cmocka_unit_test(too_many_cases_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
