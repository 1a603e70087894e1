/* A list for mpiexec --check-skip. What is accepted is printed, and must read back the same. */
#include "util/check_kinds.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = as_text(bytes, size), names[400] = "";
    const hwm_kind_list list = hwm_kind_list_parse(text);
    for (int kind = 0, length = 0; kind < HWM_FINDING_KINDS; kind++) {
        if (!(list.kinds >> kind & 1)) continue;
        REQUIRE(!*list.error && strstr(text, hwm_finding_names[kind]));
        length += snprintf(names + length, sizeof names - length, "%s,", hwm_finding_names[kind]);
    }
    REQUIRE(hwm_kind_list_parse(names).kinds == list.kinds);
    REQUIRE(*list.error ? strstr(list.error, hwm_finding_names[HWM_FINDING_KINDS - 1]) != NULL
                        : list.kinds || !text[strspn(text, ", ")]);
    free(text);
    return 0;
}
