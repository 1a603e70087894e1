#include "program/tables/date.h"

#include "program/tables/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char *const months[] = {"january", "february",  "march",   "april",    "may",      "june", "july",
                                     "august",  "september", "october", "november", "december", NULL};
static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};

/* Each take_ function moves past what it finds, and stays if it finds nothing. */

static bool take_word(const char **at, const char *word)
{
    if (tolower((unsigned char)**at) != *word || strncasecmp(*at, word, strlen(word)) != 0) return false;
    *at += strlen(word);
    return true;
}

static void take_spaces(const char **at)
{
    while (text_space_length(*at)) *at += text_space_length(*at);
}

/* How many digits it took. */
static int take_digits(const char **at, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && isdigit((unsigned char)**at); count++) *value = 10 * *value + (*(*at)++ - '0');
    return count;
}

/* A name or three or more of its first letters: its position from 1, or 0. */
static int take_name(const char **at, const char *const *names)
{
    size_t length = 0;
    while (isalpha((unsigned char)(*at)[length])) length++;
    for (int i = 0; length >= 3 && names[i]; i++)
        if (strncasecmp(*at, names[i], length) == 0) {
            *at += length;
            return i + 1;
        }
    return 0;
}

static int32_t day_number(int year, int month, int day)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (month < 1 || month > 12 || day < 1 || day > before[month] - before[month - 1] + (leap && month == 2))
        return NO_DAY;
    const int earlier_leap_years = (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    return 365 * year + earlier_leap_years + before[month - 1] + (leap && month > 2) + day - 1;
}

typedef struct {
    int value, digits; /* A month's name has no digits. */
    char sign;         /* What follows it. */
} field;

/* Up to three numbers or names of months, but not the hour after them. */
static int take_fields(const char **at, field fields[3])
{
    const char *next = *at;
    for (int count = 0; count < 3; count++) {
        field *part = &fields[count];
        part->digits = take_digits(&next, 8, &part->value);
        if (part->digits ? *next == ':' && count < 2 : !(part->value = take_name(&next, months))) return count;
        if (part->digits && isalpha((unsigned char)*next))
            (void)(take_word(&next, "st") || take_word(&next, "nd") || take_word(&next, "rd") ||
                   take_word(&next, "th"));
        *at = next;
        part->sign = *next;
        if (*next && strchr("-/.,", *next)) next++;
        take_spaces(&next);
        if (next == *at) return count + 1;
    }
    return 3;
}

static bool set_day(date *self, int32_t day_first, int32_t month_first)
{
    self->when.day[DAY_FIRST] = day_first;
    self->when.day[MONTH_FIRST] = month_first;
    return day_first != NO_DAY || month_first != NO_DAY;
}

static bool set_known_day(date *self, int year, int month, int day)
{
    const int32_t number = day_number(year, month, day);
    return set_day(self, number, number);
}

static bool set_year_last(date *self, const field parts[3])
{
    const int a = parts[0].value, b = parts[1].value, written = parts[2].value;
    if (parts[0].digits > 2 || parts[0].digits + parts[1].digits == 0) return false;
    if (parts[2].digits != 2 && parts[2].digits != 4) return false;
    const int year = parts[2].digits == 4 ? written : written + (written < 69 ? 2000 : 1900); /* as POSIX has it */
    if (!parts[0].digits) return set_known_day(self, year, a, b);
    if (parts[2].digits == 2 && parts[0].digits == 2 && parts[1].digits) {
        self->first_field = a;
        self->short_year = written;
    }
    if (!parts[1].digits || parts[0].sign == '.') return set_known_day(self, year, b, a);
    return set_day(self, day_number(year, b, a), day_number(year, a, b));
}

static bool read_date(const char **at, date *self)
{
    field parts[3];
    const int count = take_fields(at, parts);
    if (count == 0) return false;
    const int first = parts[0].value;
    if (count == 1)
        return parts[0].digits == 8 && **at == 'T' &&
               set_known_day(self, first / 10000, first / 100 % 100, first % 100);
    if (count == 2 && !parts[0].digits) return parts[1].digits == 4 && set_known_day(self, parts[1].value, first, 1);
    if (count == 2)
        return parts[0].digits == 4 && parts[0].sign == '-' && parts[1].digits == 2 &&
               set_known_day(self, first, parts[1].value, 1);
    const bool numeric = parts[0].digits && parts[1].digits;
    if (parts[1].digits > 2 || (numeric && (parts[0].sign != parts[1].sign || !strchr("-/.", parts[0].sign))))
        return false;
    if (parts[0].digits != 4) return set_year_last(self, parts);
    return parts[2].digits >= 1 && parts[2].digits <= 2 && set_known_day(self, first, parts[1].value, parts[2].value);
}

static void take_fraction(const char **at, moment *when)
{
    if ((**at != '.' && **at != ',') || !isdigit((unsigned char)(*at)[1])) return;
    ++*at;
    for (int digits = take_digits(at, 9, &when->nanosecond); digits < 9; digits++) when->nanosecond *= 10;
    while (isdigit((unsigned char)**at)) ++*at;
}

/* A time without a date may be that of a stopwatch, and so pass 24 hours. `compact` allows 120000 for noon. */
static bool read_time(const char **at, bool compact, date *self)
{
    int hour, minute = 0, second = 0;
    if (!take_digits(at, self->has_date ? 2 : 5, &hour)) return false;
    const bool colon = take_word(at, ":"), has_minute = colon || (compact && isdigit((unsigned char)**at));
    if (has_minute && !take_digits(at, 2, &minute)) return false;
    const bool has_second = colon ? take_word(at, ":") : has_minute && isdigit((unsigned char)**at);
    if (has_second && !take_digits(at, 2, &second)) return false;
    const char *whole = *at;
    const bool is_short = colon && !has_second && !self->has_date;
    if (has_second || is_short) take_fraction(at, &self->when);
    self->when.is_pair = is_short && !**at;
    self->has_split_seconds = is_short && *at != whole;
    if (self->has_split_seconds && !self->when.is_pair) return false;
    take_spaces(at);
    const bool morning = take_word(at, "am") || take_word(at, "a.m.");
    if (morning || take_word(at, "pm") || take_word(at, "p.m.")) {
        if (hour > 12) return false;
        hour = hour % 12 + (morning ? 0 : 12);
    } else if (!has_minute && !compact) {
        return false;
    }
    self->when.second = 3600 * hour + 60 * minute + second;
    return minute < 60 && second <= 60 && (!self->has_date || self->when.second <= SECONDS_A_DAY);
}

static bool read_zone(const char **at, date *self)
{
    take_spaces(at);
    self->has_zone = take_word(at, "z") || take_word(at, "utc") || take_word(at, "gmt");
    const int sign = take_word(at, "+") ? 1 : take_word(at, "-") ? -1 : 0;
    if (!sign) return true;
    int hours, minutes;
    if (!take_digits(at, 2, &hours)) return false;
    const bool colon = take_word(at, ":");
    const int digits = take_digits(at, 2, &minutes);
    self->has_zone = true;
    self->when.second -= sign * (3600 * hours + 60 * minutes);
    return hours <= 15 && minutes < 60 && (digits == 2 || (digits == 0 && !colon));
}

/* What may stand between a date and its time. Returns whether that is the T of ISO 8601. */
static bool take_link(const char **at)
{
    if (take_word(at, "t")) return true;
    if (**at && strchr(",._:", **at)) ++*at;
    take_spaces(at);
    if (take_word(at, "at") || take_word(at, "- ")) take_spaces(at);
    return false;
}

bool date_parse(const char *text, date *result)
{
    static const date blank = {.first_field = -1, .short_year = -1};
    if (take_name(&text, weekdays)) take_link(&text);
    const char *at = text;
    *result = blank;
    if (read_date(&at, result)) {
        result->has_date = true;
    } else {
        *result = blank;
        at = text;
    }
    const bool compact = result->has_date && take_link(&at);
    if (result->has_date && !compact && !*at) return true;
    result->has_time = true;
    return read_time(&at, compact, result) && read_zone(&at, result) && !*at;
}
