/* The "key = value" lines that a checkpoint holds, and after a '@' those of the run that would resume it. */
#include "harness.h"
#include "output/output.h"

static bool resumes(const char *now, const char *before)
{
    const hw_output_desc desc = {.identity = now, .replace_option = "", .resume_option = ""};
    return accepted(hwi_identity_compare(&desc, before, "out.h5"));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = as_text(bytes, size), *now = text;
    const char *before = strsep(&now, "@");
    REQUIRE(resumes(before, before));
    if (now) REQUIRE(resumes(now, before) == resumes(before, now));
    free(text);
    return 0;
}
