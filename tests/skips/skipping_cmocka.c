/* A cmocka program with a skipped case, for test_skips.py. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void runs(void **state)
{
    (void)state;
    print_message("this is no reason\n");
}

static void wants_a_widget(void **state)
{
    (void)state;
    print_message("needs a widget\n");
    skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs), cmocka_unit_test(wants_a_widget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
