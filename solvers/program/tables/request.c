#include "program/tables/request.h"

#include "program/allocate.h"
#include "program/tables/table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In the order of their bits. */
static const char *const option_names[] = {"gaps",           "day first",      "month first",
                                           "decimal points", "decimal commas", NULL};

static bool take(const char **text, const char *words)
{
    const size_t length = strlen(words);
    if (strncasecmp(*text, words, length) != 0 || !strchr(" ,", (*text)[length])) return false;
    *text += length + strspn(*text + length, " ,");
    return true;
}

/* 0 unless the text is "with" and nothing but options, so that a column may be called "loss with fan". */
static unsigned parse_options(const char *text)
{
    unsigned options = 0;
    if (!take(&text, "with")) return 0;
    while (*text) {
        int which = 0;
        while (option_names[which] && !take(&text, option_names[which])) which++;
        if (!option_names[which]) return 0;
        options |= 1U << which;
        take(&text, "and");
        take(&text, "with");
    }
    return options;
}

size_t table_length_before_options(const char *text)
{
    size_t length = 0;
    while (text[length] && !(text[length] == ' ' && parse_options(text + length + 1))) length++;
    return length;
}

static char *copy_name(const char *text, size_t length)
{
    for (; length > 0 && *text == ' '; length--) text++;
    while (length > 0 && text[length - 1] == ' ') length--;
    const bool quoted = length > 1 && strchr("\"'", *text) && text[length - 1] == *text;
    return length > 0 ? allocated(quoted ? strndup(text + 1, length - 2) : strndup(text, length)) : NULL;
}

table_request request_parse(const char *selection)
{
    static const char against[] = " against ";
    char *text = allocate_text(" %s", selection ? selection : "");
    const size_t length = table_length_before_options(text);
    table_request request = {.options = text[length] ? parse_options(text + length + 1) : 0};
    text[length] = '\0';
    const char *middle = strcasestr(text, against);
    request.value = copy_name(text, middle ? (size_t)(middle - text) : length);
    if (middle) request.argument = copy_name(middle + strlen(against), strlen(middle + strlen(against)));
    free(text);
    return request;
}

void request_release(table_request *request)
{
    free(request->value);
    free(request->argument);
}
