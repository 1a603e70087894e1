#include "program/duration.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MOST_NUMBERS = 4 };

/* Longer than any limit, and exact as a double and as a long. */
static const double longest_seconds = 1e13;

const char duration_advice[] = "Write it like 45 or 3*60 (seconds), 90m, 2h, 1:30:00 or never.";
const char duration_limit_advice[] = "Write it like 30 (minutes), 1:30:00, 2-12 (days and hours), 90m or 2h.";

static double parse_with_unit(const char *text, double default_unit)
{
    static const struct {
        const char *word;
        double seconds;
    } units[] = {{"seconds", 1}, {"minutes", MINUTE}, {"hours", HOUR}, {"days", DAY}};
    char *unit;
    const double number = strtod(text, &unit);
    if (unit == text) return NAN;
    unit += strspn(unit, " ");
    if (!*unit) return number * default_unit;
    for (size_t which = 0; which < sizeof units / sizeof *units; which++)
        if (strncasecmp(unit, units[which].word, strlen(unit)) == 0) return number * units[which].seconds;
    return NAN;
}

/* The separators between the numbers decide their units. */
static double parse_clock(const char *text, bool needs_seconds)
{
    static const struct {
        const char *separators;
        double units[MOST_NUMBERS];
    } forms[] = {{":", {MINUTE, 1}},
                 {"::", {HOUR, MINUTE, 1}},
                 {"-", {DAY, HOUR}},
                 {"-:", {DAY, HOUR, MINUTE}},
                 {"-::", {DAY, HOUR, MINUTE, 1}}};
    double numbers[MOST_NUMBERS] = {0}, seconds = 0;
    char separators[MOST_NUMBERS + 1] = "";
    for (int count = 0; count == 0 || separators[count - 1]; count++) {
        const size_t digits = strspn(text, "0123456789");
        if (digits == 0 || count == MOST_NUMBERS) return NAN;
        numbers[count] = strtod(text, NULL);
        separators[count] = text[digits];
        text += digits + 1;
    }
    for (size_t which = 0; which < sizeof forms / sizeof *forms; which++) {
        if (strcmp(separators, forms[which].separators) != 0) continue;
        if (needs_seconds && forms[which].units[strlen(separators)] != 1) continue;
        for (int number = 0; number < MOST_NUMBERS; number++) seconds += numbers[number] * forms[which].units[number];
        return seconds;
    }
    return NAN;
}

/* A clock must end in seconds: a run file reads 60-5 as a subtraction, not as days and hours. */
double duration_parse(const char *text)
{
    return strchr(text, ':') ? parse_clock(text, true) : parse_with_unit(text, 1);
}

bool duration_parse_limit(const char *text, long *seconds)
{
    *seconds = 0;
    if (strcasecmp(text, "unlimited") == 0 || strcasecmp(text, "infinite") == 0) return true;
    const size_t digits = strspn(text, "0123456789");
    const double value = digits > 0 && strlen(text) <= digits + 1 && text[digits] != '.' ? parse_with_unit(text, MINUTE)
                                                                                         : parse_clock(text, false);
    if (!(value <= longest_seconds)) return false;
    *seconds = (long)value;
    return true;
}

duration_text duration_format(double seconds)
{
    const long whole = (long)fmax(0, fmin(ceil(seconds), longest_seconds));
    duration_text result;
    snprintf(result.text, sizeof result.text, "%ld:%02ld:%02ld", whole / HOUR, whole % HOUR / MINUTE, whole % MINUTE);
    return result;
}

duration_text duration_format_limit(long seconds)
{
    duration_text result = {"UNLIMITED"};
    const int used = seconds < DAY ? 0 : snprintf(result.text, sizeof result.text, "%ld-", seconds / DAY);
    if (seconds > 0)
        snprintf(result.text + used, sizeof result.text - used, "%02ld:%02ld:%02ld", seconds % DAY / HOUR,
                 seconds % HOUR / MINUTE, seconds % MINUTE);
    return result;
}
