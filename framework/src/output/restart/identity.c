/* Comparing two lists of "key = value" lines, in any order. */
#include "output/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int line_length(const char *line)
{
    return (int)strcspn(line, "\n");
}

static int key_length(const char *line)
{
    int length = (int)strcspn(line, "=\n");
    while (length > 0 && line[length - 1] == ' ') length--;
    return length;
}

static const char *next_line(const char *line)
{
    line += line_length(line);
    return line + strspn(line, "\n");
}

static bool same_key(const char *first, const char *second)
{
    return key_length(first) == key_length(second) && strncmp(first, second, key_length(first)) == 0;
}

/* NaN unless the word is a number with a decimal point. */
static double fraction_in(const char *word, size_t length)
{
    char *end;
    const double number = strtod(word, &end);
    return end == word + length && memchr(word, '.', length) ? number : NAN;
}

/* A constant such as exp(1) has other last bits from another maths library. */
static bool same_word(const char *first, size_t first_length, const char *second, size_t second_length)
{
    if (first_length == second_length && strncmp(first, second, first_length) == 0) return true;
    const double number = fraction_in(first, first_length);
    return fabs(number - fraction_in(second, second_length)) <= 0x1p-49 * fabs(number);
}

static bool same_line(const char *first, const char *second)
{
    for (;; first++, second++) {
        const size_t first_length = strcspn(first, " \n"), second_length = strcspn(second, " \n");
        if (!same_word(first, first_length, second, second_length)) return false;
        first += first_length;
        second += second_length;
        if (*first != ' ' || *second != ' ') return *first != ' ' && *second != ' ';
    }
}

/* NULL if no line of `text` matches. */
static const char *find(const char *text, const char *line, bool (*matches)(const char *, const char *))
{
    for (; *text; text = next_line(text))
        if (matches(text, line)) return text;
    return NULL;
}

static const char *first_missing(const char *text, const char *other)
{
    for (text += strspn(text, "\n"); *text; text = next_line(text))
        if (!find(other, text, same_line)) return text;
    return NULL;
}

hw_status hwi_identity_compare(const hw_output_desc *desc, const char *before, const char *path)
{
    enum { SHOWN = 300 };
    const char *now = desc->identity;
    const char *line = first_missing(now, before);
    if (!line) line = first_missing(before, now);
    if (!line) return HW_OK;
    const char *is = find(now, line, same_key), *was = find(before, line, same_key);
    if (!is) is = "none";
    if (!was) was = "none";
    return hw_error_set(HW_ERR_ARGUMENT,
                        "cannot resume %s: %.*s differs. That run had %.*s, and this one has %.*s. Put it back, or "
                        "start again with %s instead of %s.",
                        path, (int)hwi_min(SHOWN, key_length(line)), line, (int)hwi_min(SHOWN, line_length(was)), was,
                        (int)hwi_min(SHOWN, line_length(is)), is, desc->replace_option, desc->resume_option);
}
