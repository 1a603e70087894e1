/* A run file's values as words, numbers and lists. */
#include "program/allocate.h"
#include "program/run_file/entries.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char separators[] = " \t,", blanks[] = " \t";

bool run_file_is(const run_file *file, const char *key, const char *word)
{
    const char *text = run_file_find(file, key);
    return text && strcasecmp(text, word) == 0;
}

bool run_file_is_default(const run_file *file, const char *key)
{
    const run_entry *entry = run_entry_find(file, key);
    return entry && entry->line == FROM_DEFAULT;
}

hw_status run_file_text(const run_file *file, const char *key, const char **text)
{
    if ((*text = run_file_find(file, key))) return HW_OK;
    const int dot = run_section_length(file, key);
    return run_file_error(file, key, "is missing. Add a line '%s = ...' under [%.*s].", key + dot + 1, dot, key);
}

hw_status run_file_choice(const run_file *file, const char *key, const char *const *words, int *choice)
{
    char list[512] = "";
    for (int i = 0; words[i]; i++) {
        if (run_file_is(file, key, words[i])) {
            *choice = i;
            return HW_OK;
        }
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
    }
    return run_file_error(file, key, "is %s. Use %s.", run_file_find(file, key) ? "not valid" : "missing", list);
}

hw_status run_file_number(const run_file *file, const char *key, double *value)
{
    const char *text;
    HW_TRY(run_file_text(file, key, &text));
    return run_file_constant(file, key, text, value);
}

hw_status run_file_positive(const run_file *file, const char *key, double *value)
{
    HW_TRY(run_file_number(file, key, value));
    return *value > 0 ? HW_OK : run_file_error(file, key, "must be greater than 0.");
}

/* Digits are read as such, because a double holds whole numbers exactly only up to 2^53. */
static hw_status parse_integer(const run_file *file, const char *key, const char *text, int64_t *value, bool *whole)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    *whole = !*end && errno == 0;
    if (!*end) return HW_OK;
    double number;
    const hw_status status = run_file_constant(file, key, text, &number);
    /* The likes of 8x6 and 10k were never meant as arithmetic. */
    if (status != HW_OK) return end > text && isalpha((unsigned char)*end) ? HW_OK : status;
    /* A length over a spacing, such as 0.3/0.1, is whole but for rounding. */
    *whole = fabs(number - round(number)) <= fmin(1e-14 * fabs(number), 1e-3) && fabs(number) < 0x1p63;
    if (*whole) *value = (int64_t)round(number);
    return HW_OK;
}

/* In much of the world 1.000 is a thousand. */
static hw_status refuse_grouping(const run_file *file, const char *key, const char *text)
{
    for (const char *zeros = text; (zeros = strstr(zeros, ".000")); zeros++)
        if (!zeros[4] || strchr(separators, zeros[4]) || zeros[4] == '.')
            return run_file_error(file, key, "has a point inside a whole number. Write it like 1000 or 1e3.");
    return HW_OK;
}

hw_status run_file_integer(const run_file *file, const char *key, int64_t least, int64_t most, int64_t *value)
{
    const char *text;
    HW_TRY(run_file_text(file, key, &text));
    HW_TRY(refuse_grouping(file, key, text));
    bool whole;
    HW_TRY(parse_integer(file, key, text, value, &whole));
    if (whole && *value >= least && *value <= most) return HW_OK;
    return run_file_error(file, key, "must be a whole number from %" PRId64 " to %" PRId64 ".", least, most);
}

size_t run_length_before(const char *text, const char *stops)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(stops, text[length])); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

size_t run_word_length(const char *word)
{
    return run_length_before(word, separators);
}

static bool is_operator(char letter)
{
    return letter && strchr("+-*/^%<>=!&|?:", letter);
}

/* A sign that touches its number starts a value. */
static bool is_signed(const char *word)
{
    return (*word == '+' || *word == '-') && run_word_length(word) > 1;
}

/* An item goes on over a space that has an operator on either side. */
size_t run_item_length(const char *item)
{
    for (const char *end = item + run_word_length(item);;) {
        const char *next = end + strspn(end, blanks);
        if (!*next || *next == ',' || !(is_operator(end[-1]) || (is_operator(*next) && !is_signed(next))))
            return end - item;
        end = next + run_word_length(next);
    }
}

/* 2 -1 is two values and 2 - 1 is one, but 3 * 2 -1 could be either. */
static hw_status check_spaces(const run_file *file, const char *key, const char *text)
{
    for (const char *item = text; *(item += strspn(item, separators)); item += run_item_length(item)) {
        const char *end = item + run_item_length(item), *next = end + strspn(end, blanks);
        if (run_item_length(item) > run_word_length(item) && is_signed(next))
            return run_file_error(file, key,
                                  "has spaces that may or may not part its values. Put commas between them, "
                                  "or write each in brackets.");
    }
    return HW_OK;
}

hw_status run_file_refuse_tight_comma(const run_file *file, const char *key)
{
    for (const char *rest = run_file_find(file, key); rest && *(rest += strspn(rest, separators));) {
        rest += run_word_length(rest);
        if (*rest == ',' && isdigit((unsigned char)rest[-1]) && isdigit((unsigned char)rest[1]))
            return run_file_error(file, key,
                                  "may have a comma inside a number. Add a space after it for two values, or "
                                  "drop the comma for one, as in 1500 and 1.5.");
    }
    return HW_OK;
}

/* As in [1, 2] and (1, 2), but not (1 + 2). */
static bool is_bracketed_list(const char *text)
{
    return strchr("[{", *text) || (*text == '(' && text[strcspn(text + 1, "(),") + 1] == ',');
}

static hw_status count_items(const run_file *file, const char *key, int capacity, const char **text, int *count)
{
    HW_TRY(run_file_text(file, key, text));
    for (const char *zero = *text; (zero = strstr(zero, ",0")); zero++)
        if (isdigit((unsigned char)zero[2]))
            return run_file_error(
                file, key,
                "has a comma inside a number. Write numbers like 1024 and 0.05, or add a space after the comma.");
    if (is_bracketed_list(*text)) return run_file_error(file, key, "is a list, which takes no brackets around it.");
    HW_TRY(check_spaces(file, key, *text));
    *count = 0;
    for (const char *rest = *text; *(rest += strspn(rest, separators)); rest += run_item_length(rest)) ++*count;
    if (*count >= 1 && *count <= capacity) return HW_OK;
    return run_file_error(file, key, "has %d values, but takes 1 to %d.", *count, capacity);
}

hw_status run_file_split_list(const run_file *file, const char *key, int capacity, char ***items, int *count)
{
    const char *rest;
    *items = NULL;
    HW_TRY(count_items(file, key, capacity, &rest, count));
    *items = allocate(1, *count * (sizeof **items + 1) + strlen(rest));
    char *next = (char *)(*items + *count);
    for (int i = 0; i < *count; i++) {
        rest += strspn(rest, separators);
        const size_t length = run_item_length(rest);
        (*items)[i] = memcpy(next, rest, length);
        next += length + 1;
        rest += length;
    }
    return HW_OK;
}

static hw_status parse_listed_integer(const run_file *file, const char *key, const char *item, int64_t least,
                                      int64_t most, int64_t *value)
{
    bool whole;
    HW_TRY(parse_integer(file, key, item, value, &whole));
    if (whole && *value >= least && *value <= most) return HW_OK;
    return run_file_error(file, key,
                          "must be whole numbers from %" PRId64 " to %" PRId64 ", parted by spaces or commas.%s", least,
                          most, strchr(run_file_find(file, key), '/') ? " Put round(...) around a quotient." : "");
}

hw_status run_file_integers(const run_file *file, const char *key, int64_t least, int64_t most, int capacity,
                            int64_t *values, int *count)
{
    char **items;
    HW_TRY(run_file_split_list(file, key, capacity, &items, count));
    hw_status status = refuse_grouping(file, key, run_file_find(file, key));
    for (int i = 0; i < *count && status == HW_OK; i++)
        status = parse_listed_integer(file, key, items[i], least, most, &values[i]);
    free(items);
    return status;
}

hw_status run_file_numbers(const run_file *file, const char *key, int capacity, double *values, int *count)
{
    char **items;
    HW_TRY(run_file_split_list(file, key, capacity, &items, count));
    hw_status status = HW_OK;
    for (int i = 0; i < *count && status == HW_OK; i++) status = run_file_constant(file, key, items[i], &values[i]);
    free(items);
    if (status != HW_ERR_ARGUMENT || *count == 1) return status;
    return hw_error_set(status, "%s In a list, spaces part the values, except in brackets or beside a sign such as *.",
                        hw_error_message());
}
