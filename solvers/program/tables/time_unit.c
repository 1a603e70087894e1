#include "program/tables/time_unit.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Micro is the sign, the Greek letter, or the sign in Latin-1. */
static const time_unit units[] = {
    {"ps", 1e-12, "ps psec picosecond picoseconds "},
    {"ns", 1e-9, "ns nsec nanosecond nanoseconds "},
    {"us", 1e-6, "us usec \u00b5s \u00b5sec \u03bcs \u03bcsec \265s \265sec micros microsec microsecond microseconds "},
    {"ms", 1e-3, "ms msec msecs millis millisec millisecond milliseconds "},
    {"s", 1, "s sec secs second seconds "},
    {"min", 60, "min mins minute minutes "},
    {"h", 3600, "h hr hrs hour hours "},
    {"days", 86400, "d day days "},
    {"years", 31557600, "yr yrs year years "},
    {0}};

static const time_unit *spelt(const char *word, size_t length)
{
    for (; length > 0 && *word == ' '; length--) word++;
    while (length > 0 && strchr(" .", word[length - 1])) length--;
    for (const time_unit *unit = units; unit->name; unit++)
        for (const char *known = unit->spellings; *known; known += strcspn(known, " ") + 1)
            if (strcspn(known, " ") == length && strncasecmp(known, word, length) == 0) return unit;
    return NULL;
}

const time_unit *time_unit_find(const char *text)
{
    for (const char *open = text; (open = strpbrk(open, "([{"));) {
        open++;
        const time_unit *unit = spelt(open, strcspn(open, "([{}])"));
        if (unit) return unit;
    }
    const char *word = text + strlen(text);
    while (word > text && !strchr(" /_,#", word[-1])) word--;
    /* "Time of day" and "day_of_year" do not end in their units. */
    if (word - text >= 4 && strchr(" _", word[-4]) && strncasecmp(word - 3, "of", 2) == 0) return NULL;
    return spelt(word, strlen(word));
}

bool time_unit_is_stopwatch(const char *text)
{
    for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
        const char *word = colon;
        while (word > text && isalpha((unsigned char)word[-1])) word--;
        if (tolower((unsigned char)*word) == 'm' && tolower((unsigned char)colon[1]) == 's')
            return word == text || word[-1] != ':';
    }
    return false;
}
