/* Each line as a duration and as a time limit. What is accepted is printed, and must read back the same. */
#include "program/duration.h"
#include "harness.h"

#include <math.h>

static void check_round_trip(double seconds)
{
    const duration_text written = duration_format(seconds);
    long limit;
    REQUIRE(duration_parse_limit(written.text, &limit) && duration_parse(written.text) == (double)limit);
    if (seconds >= 0 && seconds < 1e12) REQUIRE((double)limit == ceil(seconds));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = as_text(bytes, size), *rest = text;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        long limit, again;
        if (duration_parse_limit(line, &limit))
            REQUIRE(duration_parse_limit(duration_format_limit(limit).text, &again) && again == limit);
        check_round_trip(duration_parse(line));
    }
    free(text);
    return 0;
}
