#include "program/submit/time_limit.h"

#include "program/allocate.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MOST_DIGITS = 8, MOST_NUMBERS = 4 };

const char time_limit_advice[] = "Write it like 30 (minutes), 1:30:00, 2-12 (days and hours), 90m or 2h.";

/* A form is what remains of a time without its digits. */
static const struct {
    const char *form;
    long units[MOST_NUMBERS];
} forms[] = {{"", {MINUTE}},
             {":", {MINUTE, 1}},
             {"::", {HOUR, MINUTE, 1}},
             {"-", {DAY, HOUR}},
             {"-:", {DAY, HOUR, MINUTE}},
             {"-::", {DAY, HOUR, MINUTE, 1}},
             {"s", {1}},
             {"m", {MINUTE}},
             {"h", {HOUR}},
             {"d", {DAY}}};

bool time_limit_parse(const char *text, long *seconds)
{
    *seconds = 0;
    if (strcasecmp(text, "unlimited") == 0 || strcasecmp(text, "infinite") == 0) return true;
    long numbers[MOST_NUMBERS] = {0};
    char form[MOST_NUMBERS + 1] = "";
    int count = 0;
    do {
        const size_t digits = strspn(text, "0123456789");
        if (digits == 0 || digits > MOST_DIGITS || count == MOST_NUMBERS) return false;
        numbers[count] = strtol(text, NULL, 10);
        text += digits;
        if (*text) form[count] = *text++;
        count++;
    } while (*text || (form[count - 1] && !isalpha((unsigned char)form[count - 1])));

    for (size_t which = 0; which < sizeof forms / sizeof *forms; which++) {
        if (strcasecmp(form, forms[which].form) != 0 || forms[which].units[count - 1] == 0) continue;
        for (int i = 0; i < count; i++) *seconds += numbers[i] * forms[which].units[i];
        return true;
    }
    return false;
}

char *time_limit_format(long seconds)
{
    const long days = seconds / DAY, hours = seconds % DAY / HOUR, minutes = seconds % HOUR / MINUTE;
    if (seconds == 0) return allocate_text("UNLIMITED");
    if (days == 0) return allocate_text("%02ld:%02ld:%02ld", hours, minutes, seconds % MINUTE);
    return allocate_text("%ld-%02ld:%02ld:%02ld", days, hours, minutes, seconds % MINUTE);
}

/* Slurm looks at the clock every 30 seconds or so and rounds towards early, so even the shortest leaves time to work.
 */
long time_limit_warning(long seconds)
{
    enum { SHORTEST = 10, LONGEST = 300, UNKNOWN = 120 };
    const long tenth = seconds / 10;
    return seconds == 0 ? UNKNOWN : tenth < SHORTEST ? SHORTEST : tenth > LONGEST ? LONGEST : tenth;
}
