/* What `halowave submit` reads: the bytes as a site profile, and each line as a swept value or range. */
#include "harness.h"
#include "program/submit/profile.h"
#include "program/submit/range.h"
#include "program/submit/sweep.h"

#include <math.h>

enum { LINES = 64, LONGEST_RANGE = 200 };

/* The values are plain finite numbers, which lead from the first end towards the last and never pass it. */
static void check_range(const char *text)
{
    sweep_range range;
    if (accepted(range_parse(text, LONGEST_RANGE, &range))) {
        REQUIRE(range.count >= 1 && range.count <= LONGEST_RANGE);
        const double first = (double)range.first, last = (double)range.last, direction = last < first ? -1 : 1;
        double before = -INFINITY;
        for (int which = 0; which < range.count; which++) {
            char *assignment = range_assignment(&range, which), *end;
            const double value = direction * strtod(assignment + strlen(range.key) + 1, &end);
            REQUIRE(!*end && isfinite(value) && value > before);
            REQUIRE(value >= nextafter(direction * first, -INFINITY) && value <= nextafter(direction * last, INFINITY));
            before = value;
            free(assignment);
        }
    }
    free(range.key);
}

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
    for (int i = 0; i < count; i++) check_range(lines[i]);
    free(text);
    return 0;
}
