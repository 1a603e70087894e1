/* The tests of kernels try each instruction set up to the widest that the library detects. This checks the detection
 * against the kernel's list of features, and reports the sets that those tests leave out here. */
#include "support.h"

static bool has_feature(const char *name)
{
    char word[64];
    bool found = false;
    FILE *file = fopen("/proc/cpuinfo", "r");
    assert_non_null(file);
    while (!found && fscanf(file, "%63s", word) == 1) found = strcmp(word, name) == 0;
    fclose(file);
    return found;
}

static void the_widest_instruction_set_is_detected(void **state)
{
    (void)state;
    const bool avx2 = has_feature("avx2") && has_feature("fma");
    const bool avx512 =
        avx2 && has_feature("avx512f") && has_feature("avx512vl") && has_feature("avx512bw") && has_feature("avx512dq");
    assert_int_equal(hw_options_isa(NULL), avx512 ? HW_ISA_AVX512 : avx2 ? HW_ISA_AVX2 : HW_ISA_PORTABLE);
    if (!avx2) puts("SKIPPED: this processor lacks AVX2, so no test runs those kernels");
    if (!avx512) puts("SKIPPED: this processor lacks AVX-512, so no test runs those kernels");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_widest_instruction_set_is_detected)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
