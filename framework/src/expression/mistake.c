#include "expression/mistake.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { EXCERPT_BYTES = 16, REASON_BYTES = 640, LISTED_VARIABLES = 6 };

/* An excerpt is printable ASCII, so it never ends inside a character. */
static void describe_place(hwi_text_place place, char *text, size_t room)
{
    const hw_expression_desc *desc = place.desc;
    const char *line = place.parameter < 0 ? desc->text : desc->parameters[place.parameter].text;
    int lines = 1;
    for (const char *end; (end = memchr(line, '\n', place.at - line)); line = end + 1) lines++;
    const long long before = place.at - line + (place.parameter < 0 && lines == 1 ? desc->text_offset : 0);
    char line_number[24] = "";
    if (lines > 1) snprintf(line_number, sizeof line_number, "line %d, ", lines);
    int length = 0;
    while (length < EXCERPT_BYTES && place.at[length] >= ' ' && place.at[length] <= '~') length++;
    if (!*place.at)
        snprintf(text, room, "at the end");
    else if (length == 0)
        snprintf(text, room, "at %scharacter %lld", line_number, before + 1);
    else
        snprintf(text, room, "at %scharacter %lld ('%.*s%s')", line_number, before + 1, length, place.at,
                 place.at[length] ? "..." : "");
}

hw_status hwi_mistake(hwi_text_place place, const char *format, ...)
{
    char where[96], reason[REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    describe_place(place, where, sizeof where);
    if (place.desc->faulty_parameter) *place.desc->faulty_parameter = place.parameter;
    if (place.parameter < 0) return hw_error_set(HW_ERR_ARGUMENT, "%s, %s.", where, reason);
    return hw_error_set(HW_ERR_ARGUMENT, "%s of %.64s, %s.", where, place.desc->parameters[place.parameter].name,
                        reason);
}

typedef struct {
    char text[LISTED_VARIABLES * 24];
} variable_list;

/* Such as "x, y, t" or "x1 to x32". */
static variable_list list_variables(const char *const *variables)
{
    variable_list list = {""};
    const int count = hwi_names_count(variables);
    if (count > LISTED_VARIABLES) {
        snprintf(list.text, sizeof list.text, "%.20s to %.20s", variables[0], variables[count - 1]);
        return list;
    }
    for (int i = 0, used = 0; i < count; i++)
        used += snprintf(list.text + used, sizeof list.text - used, "%s%.20s", i > 0 ? ", " : "", variables[i]);
    return list;
}

static const char *cure_for_foreign_word(hwi_token token)
{
    if (hwi_token_is(token, "if") || hwi_token_is(token, "where")) return "Write a choice as condition ? a : b";
    if (hwi_token_is(token, "heaviside") || hwi_token_is(token, "step")) return "Write a step at a as (t > a)";
    if (hwi_token_is(token, "dxy") || hwi_token_is(token, "dxz") || hwi_token_is(token, "dyz"))
        return "Where there are derivatives, write a mixed one as dx(dy(u))";
    if (hwi_token_is(token, "e")) return "Write a power of e as exp(x), and one of ten as 1e-3";
    return NULL;
}

static hw_status refuse_call(hwi_text_place place, const hwi_names *names)
{
    const hwi_token token = hwi_token_read(place.at);
    char list[REASON_BYTES / 2] = "";
    for (int index = 0, used = 0; index < (int)names->size && used < (int)sizeof list; index++)
        for (const hwi_name *name = names->table; name < names->table + names->size; name++)
            if (name->text && name->kind == HWI_NAME_CALLED_WORD && name->index == index)
                used += snprintf(list + used, sizeof list - used, "%s, ", name->text);
    return hwi_mistake(place, "'%.*s' is unknown. Use %sa table, or a function such as sin", hwi_shown_length(token),
                       token.start, list);
}

hw_status hwi_mistake_unknown(hwi_text_place place, const hwi_names *names)
{
    const hwi_token token = hwi_token_read(place.at);
    const bool called = hwi_token_read(token.start + token.length).kind == HWI_TOKEN_OPEN;
    const int length = hwi_shown_length(token);
    const char *cure = cure_for_foreign_word(token);
    if (cure) return hwi_mistake(place, "'%.*s' is unknown. %s", length, token.start, cure);
    const hwi_name *nearest = hwi_names_nearest(names, token, called, length);
    if (!nearest) nearest = hwi_names_nearest(names, token, !called, 1);
    /* Among many numbered variables, or from dt to t, nearness means nothing. */
    const bool is_numbered = nearest && nearest->kind == HWI_NAME_VARIABLE && *token.start == *nearest->text &&
                             hwi_names_count(place.desc->variables) > LISTED_VARIABLES;
    if (nearest && !is_numbered && !(nearest->kind == HWI_NAME_POSITION && !nearest->text[1]))
        return hwi_mistake(place, "'%.*s' is unknown. The nearest known name is %.64s", length, token.start,
                           nearest->text);
    if (called && names->has_words) return refuse_call(place, names);
    const variable_list list = names->has_indexed_words ? (variable_list){"cell[i,j], i, j, k, rows, columns, maps"}
                               : names->has_fields      ? (variable_list){"fields, scalars, step"}
                               : names->has_words       ? (variable_list){"fields, coordinates, t"}
                                                        : list_variables(place.desc->variables);
    return hwi_mistake(place, "'%.*s' is unknown. Use numbers, %s%spi, parameters and functions such as sin(...)",
                       length, token.start, list.text, *list.text ? ", " : "");
}

hw_status hwi_mistake_reserved(hwi_text_place place, const hwi_name *name)
{
    const variable_list list = list_variables(place.desc->variables);
    return hwi_mistake(place, "it uses %.64s, but %s%s", name->text,
                       *list.text ? "may depend only on " : "must be a constant", list.text);
}

hw_status hwi_mistake_arguments(hwi_text_place place, int least, int most, int given)
{
    char range[16] = "";
    if (least < most) snprintf(range, sizeof range, "%d to ", least);
    return hwi_mistake(place, "%.*s takes %s%d argument%s, but has %d%s", hwi_token_read(place.at).length, place.at,
                       range, most, most == 1 ? "" : "s", given,
                       given > most ? ". If a comma is a decimal one, write 1.5 for 1,5" : "");
}

hw_status hwi_mistake_no_operator(hwi_text_place place)
{
    const hwi_token token = hwi_token_read(place.at);
    const char *cure = cure_for_foreign_word(token);
    if (!cure && token.kind == HWI_TOKEN_NAME) cure = "Write a product as 2*x. Values carry no units";
    const hwi_token next = hwi_token_read(token.start + token.length);
    if (next.kind == HWI_TOKEN_MISTAKE && *next.start == '=')
        cure = "If another assignment starts here, put a ; before it";
    if (hwi_token_is(token, "f") && token.start[-1] != ' ')
        cure = "Write a number with no suffix, and a product as 2*x";
    if (token.kind == HWI_TOKEN_NOT) cure = "Write 'a and not b', or a != b";
    return hwi_mistake(place, "an operator is missing before '%.*s'. %s", hwi_shown_length(token), token.start,
                       cure ? cure : "Write a product as 2*x");
}
