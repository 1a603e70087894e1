/* One tree of awkward values, as JSON and as lines. */
#include "program/report.h"

#include "../framework/support.h"

#include <math.h>
#include <stdlib.h>

static void assert_prints(void (*print)(report *, FILE *), const char *expected)
{
    report *root = report_object(NULL, NULL), *range = report_tuple(root, "range", " to ");
    report_number(range, NULL, -INFINITY);
    report_number(range, NULL, NAN);
    report_integer(root, "count", INT64_MIN + 1);
    report_object(root, "none");
    report *inner = report_object(root, "caf\xe9");
    report_number(inner, "near", nextafter(1, 2));
    report_number(inner, "whole", 3);
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    print(root, stream);
    fclose(stream);
    report_destroy(root);
    assert_string_equal(text, expected);
    free(text);
}

static void json_is_valid_and_keeps_every_bit(void **state)
{
    (void)state;
    assert_prints(report_print_json, "{ \"range\": [ null, null ], \"count\": -9223372036854775807, \"none\": { }, "
                                     "\"caf\\ufffd\": { \"near\": 1.0000000000000002, \"whole\": 3.0 } }\n");
}

static void lines_name_what_is_not_finite_and_leave_out_empty_objects(void **state)
{
    (void)state;
    assert_prints(report_print_lines, "  range             -inf to nan\n"
                                      "  count             -9223372036854775807\n"
                                      "  caf\xe9\n"
                                      "    near            1\n"
                                      "    whole           3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_is_valid_and_keeps_every_bit),
        cmocka_unit_test(lines_name_what_is_not_finite_and_leave_out_empty_objects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
