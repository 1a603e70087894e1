/* What `halowave submit` reads: the bytes as a site profile, and each line as a swept value. */
#include "harness.h"
#include "program/submit/profile.h"
#include "program/submit/sweep.h"

enum { LINES = 64 };

static void check_sweep(int count, char *const *lines)
{
    sweep cases;
    if (accepted(sweep_create(count, lines, &cases))) {
        int product = 1;
        for (int axis = 0; axis < cases.axis_count; axis++) {
            const sweep_axis *along = &cases.axes[axis];
            REQUIRE(sweep_choice(&cases, axis, cases.cases - 1) == along->assignments[along->count - 1]);
            product *= along->count;
        }
        REQUIRE(product == cases.cases);
    }
    sweep_release(&cases);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    profile site;
    if (accepted(profile_read(as_file(bytes, size), NULL, &site))) REQUIRE(site.pmi && site.options && site.modules);
    profile_release(&site);

    char *text = as_text(bytes, size), *rest = text, *lines[LINES];
    int count = 0;
    while (count < LINES && (lines[count] = strsep(&rest, "\n")) && *lines[count]) count++;
    check_sweep(count, lines);
    free(text);
    return 0;
}
