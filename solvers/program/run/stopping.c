#include "program/run/stopping.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Both parsers give NaN for text that is not of their form. */
static double parse_with_unit(const char *text)
{
    static const struct {
        const char *word;
        double seconds;
    } units[] = {{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}};
    char *unit;
    const double number = strtod(text, &unit);
    unit += strspn(unit, " ");
    for (size_t which = 0; which < sizeof units / sizeof *units; which++)
        if (strncasecmp(unit, units[which].word, strlen(unit)) == 0) return number * units[which].seconds;
    return NAN;
}

/* As Slurm reads them: M:S, H:M:S or D-H:M:S. */
static double parse_clock(const char *text)
{
    const size_t day_digits = strspn(text, "0123456789");
    const bool has_days = day_digits > 0 && text[day_digits] == '-';
    const double days = has_days ? strtod(text, NULL) : 0;
    double seconds = 0;
    int parts = 0;
    for (text += has_days ? day_digits + 1 : 0;; text++) {
        const size_t digits = strspn(text, "0123456789");
        if (digits == 0) return NAN;
        seconds = 60 * seconds + strtod(text, NULL);
        parts++;
        if (*(text += digits) != ':') break;
    }
    return !*text && (parts == 3 || (parts == 2 && !has_days)) ? 86400 * days + seconds : NAN;
}

static hw_status read_duration(const run_file *file, const char *key, double *seconds)
{
    const char *text;
    HW_TRY(run_file_text(file, key, &text));
    *seconds = 0;
    if (run_file_is(file, key, "never")) return HW_OK;
    *seconds = strchr(text, ':') ? parse_clock(text) : parse_with_unit(text);
    if (!(*seconds > 0) && run_file_constant(file, key, text, seconds) != HW_OK) *seconds = NAN;
    if (*seconds > 0 && isfinite(*seconds)) return HW_OK;
    return run_file_error(file, key,
                          "is not a length of time. Write it like 45 or 3*60 (seconds), 90m, 2h, 1:30:00 or never.");
}

hw_status stopping_read(const run_file *file, hw_stop_desc *desc)
{
    *desc = (hw_stop_desc){.size = sizeof *desc};
    HW_TRY(read_duration(file, "restart.wall_time", &desc->wall_seconds));
    return read_duration(file, "restart.checkpoint_every", &desc->checkpoint_seconds);
}

bool stopping_is_urgent(const hw_stop *stop)
{
    const char *reason = hw_stop_reason(stop);
    return reason && strncmp(reason, "SIG", 3) == 0;
}
