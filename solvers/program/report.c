/* A report is a json-c tree. A tuple is an array whose user data is its separator. */
#include "program/report.h"

#include "program/allocate.h"

#include <iconv.h>
#include <json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static report *add(report *parent, const char *name, report *node)
{
    allocated(node);
    if (parent && (name ? json_object_object_add(parent, name, node) : json_object_array_add(parent, node)) != 0)
        allocated(NULL);
    return node;
}

report *report_object(report *parent, const char *name)
{
    return add(parent, name, json_object_new_object());
}

report *report_list(report *parent, const char *name)
{
    return add(parent, name, json_object_new_array());
}

report *report_tuple(report *parent, const char *name, const char *separator)
{
    report *list = report_list(parent, name);
    json_object_set_userdata(list, (void *)separator, NULL);
    return list;
}

void report_text(report *parent, const char *name, const char *text)
{
    if (text)
        add(parent, name, json_object_new_string(text));
    else
        report_number(parent, name, NAN);
}

void report_integer(report *parent, const char *name, int64_t value)
{
    add(parent, name, json_object_new_int64(value));
}

void report_unsigned(report *parent, const char *name, uint64_t value)
{
    add(parent, name, json_object_new_uint64(value));
}

void report_flag(report *parent, const char *name, bool value)
{
    add(parent, name, json_object_new_boolean(value));
}

/* json-c would print NaN and Infinity, which are not JSON. */
void report_number(report *parent, const char *name, double value)
{
    add(parent, name, isfinite(value) ? json_object_new_double(value) : json_object_new_double_s(value, "null"));
}

void report_share(report *to, report *from)
{
    json_object_iter member;
    json_object_object_foreachC (from, member) add(to, member.key, json_object_get(member.val));
}

/* The bytes of the UTF-8 character that `text` starts with; 0 if it starts with none. */
static int character_bytes(iconv_t decoder, const char *text)
{
    wchar_t character = 0;
    char *from = (char *)text, *to = (char *)&character;
    iconv(decoder, &from, &(size_t){strnlen(text, 4)}, &to, &(size_t){sizeof character});
    return character <= 0x10ffff ? (int)(from - text) : 0;
}

/* JSON is UTF-8, but a file's name may be any bytes, and json-c passes them on. Those that are no character become
 * U+FFFD. */
void report_print_json(report *root, FILE *stream)
{
    const char *text = json_object_to_json_string_ext(root, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    allocated(text && decoder != (iconv_t)-1 ? decoder : NULL);
    for (int bytes; *text; text += bytes ? bytes : 1) {
        bytes = character_bytes(decoder, text);
        fprintf(stream, "%.*s", bytes ? bytes : 6, bytes ? text : "\\ufffd");
    }
    fputc('\n', stream);
    iconv_close(decoder);
}

static void print_value(report *node, FILE *stream)
{
    if (json_object_is_type(node, json_type_double))
        fprintf(stream, "%.10g", json_object_get_double(node));
    else if (!json_object_is_type(node, json_type_array))
        fputs(json_object_get_string(node), stream);
    else
        for (size_t at = 0; at < json_object_array_length(node); at++) {
            if (at > 0) fputs(json_object_get_userdata(node) ? json_object_get_userdata(node) : ", ", stream);
            print_value(json_object_array_get_idx(node, at), stream);
        }
}

static void print_lines(report *parent, int indent, FILE *stream)
{
    enum { VALUE_COLUMN = 19 };
    json_object_iter member;
    json_object_object_foreachC (parent, member) {
        if (!json_object_is_type(member.val, json_type_object)) {
            fprintf(stream, "%*s%-*s ", indent, "", indent < VALUE_COLUMN ? VALUE_COLUMN - indent : 0, member.key);
            print_value(member.val, stream);
            fputc('\n', stream);
        } else if (json_object_object_length(member.val) > 0) {
            fprintf(stream, "%*s%s\n", indent, "", member.key);
            print_lines(member.val, indent + 2, stream);
        }
    }
}

void report_print_lines(report *root, FILE *stream)
{
    print_lines(root, 2, stream);
}

void report_destroy(report *root)
{
    json_object_put(root);
}
