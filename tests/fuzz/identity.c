/* The "key = value" lines that a checkpoint holds, and after a '@' those of the run that would resume it. */
#include "harness.h"
#include "output/output.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = as_text(bytes, size), *now = text;
    const char *before = strsep(&now, "@");
    REQUIRE(accepted(hwi_identity_compare(
        &(hw_output_desc){.identity = before, .replace_option = "", .resume_option = ""}, before, "out.h5")));
    if (now)
        REQUIRE(accepted(hwi_identity_compare(
                    &(hw_output_desc){.identity = now, .replace_option = "", .resume_option = ""}, before, "out.h5")) ==
                accepted(hwi_identity_compare(
                    &(hw_output_desc){.identity = before, .replace_option = "", .resume_option = ""}, now, "out.h5")));
    free(text);
    return 0;
}
