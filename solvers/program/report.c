#include "program/report.h"

#include "program/allocate.h"

#include <iconv.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef enum { OBJECT, LIST, TEXT, INTEGER, NUMBER } node_kind;

struct report {
    node_kind kind;
    char *name, *text;
    const char *separator; /* of a tuple */
    double number;
    report *first, *last, *next;
};

static void append(report *parent, report *first, report *last)
{
    *(parent->last ? &parent->last->next : &parent->first) = first;
    parent->last = last;
}

static report *add(report *parent, const char *name, node_kind kind)
{
    report *node = allocate(1, sizeof *node);
    node->kind = kind;
    node->name = name ? allocated(strdup(name)) : NULL;
    if (parent) append(parent, node, node);
    return node;
}

report *report_object(report *parent, const char *name)
{
    return add(parent, name, OBJECT);
}

report *report_list(report *parent, const char *name)
{
    return add(parent, name, LIST);
}

report *report_tuple(report *parent, const char *name, const char *separator)
{
    report *list = add(parent, name, LIST);
    list->separator = separator;
    return list;
}

void report_text(report *parent, const char *name, const char *text)
{
    add(parent, name, TEXT)->text = allocated(strdup(text));
}

void report_integer(report *parent, const char *name, int64_t value)
{
    add(parent, name, INTEGER)->text = allocate_text("%" PRId64, value);
}

void report_number(report *parent, const char *name, double value)
{
    add(parent, name, NUMBER)->number = value;
}

void report_move(report *to, report *from)
{
    if (from->first) append(to, from->first, from->last);
    from->first = from->last = NULL;
}

/* The bytes of the UTF-8 character that `text` starts with; 0 if it starts with none. */
static int character_bytes(iconv_t decoder, const char *text)
{
    wchar_t character = 0;
    char *from = (char *)text, *to = (char *)&character;
    iconv(decoder, &from, &(size_t){strnlen(text, 4)}, &to, &(size_t){sizeof character});
    return character <= 0x10ffff ? (int)(from - text) : 0;
}

/* JSON is UTF-8, but a file's name may be any bytes. Those that are no character become U+FFFD. */
static void print_string(const char *text, FILE *stream)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    allocated(decoder == (iconv_t)-1 ? NULL : decoder);
    fputc('"', stream);
    for (int bytes; *text; text += bytes ? bytes : 1) {
        bytes = character_bytes(decoder, text);
        if (bytes == 0 || (unsigned char)*text < ' ')
            fprintf(stream, "\\u%04x", bytes ? *text : 0xfffd);
        else
            fprintf(stream, "%s%.*s", *text == '"' || *text == '\\' ? "\\" : "", bytes, text);
    }
    fputc('"', stream);
    iconv_close(decoder);
}

static void print_number(double value, FILE *stream)
{
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) break;
    }
    if (isfinite(value))
        fprintf(stream, strpbrk(text, ".e") ? "%s" : "%s.0", text);
    else
        fputs("null", stream);
}

static void print_json(const report *node, FILE *stream)
{
    if (node->kind == TEXT) print_string(node->text, stream);
    if (node->kind == INTEGER) fputs(node->text, stream);
    if (node->kind == NUMBER) print_number(node->number, stream);
    if (node->kind != OBJECT && node->kind != LIST) return;
    fputc(node->kind == OBJECT ? '{' : '[', stream);
    for (const report *member = node->first; member; member = member->next) {
        if (node->kind == OBJECT) {
            print_string(member->name, stream);
            fputs(": ", stream);
        }
        print_json(member, stream);
        if (member->next) fputs(", ", stream);
    }
    fputc(node->kind == OBJECT ? '}' : ']', stream);
}

void report_print_json(const report *root, FILE *stream)
{
    print_json(root, stream);
    fputc('\n', stream);
}

static void print_value(const report *node, FILE *stream)
{
    if (node->kind == NUMBER) fprintf(stream, "%.10g", node->number);
    if (node->text) fputs(node->text, stream);
    for (const report *member = node->first; member && node->separator; member = member->next) {
        print_value(member, stream);
        if (member->next) fputs(node->separator, stream);
    }
}

static void print_lines(const report *parent, int indent, FILE *stream)
{
    enum { VALUE_COLUMN = 19 };
    for (const report *node = parent->first; node; node = node->next) {
        const char *name = node->name ? node->name : "-";
        const int width = indent < VALUE_COLUMN ? VALUE_COLUMN - indent : 0;
        if (node->kind == NUMBER || node->text || node->separator) {
            fprintf(stream, "%*s%-*s ", indent, "", width, name);
            print_value(node, stream);
            fputc('\n', stream);
        } else if (node->first) {
            fprintf(stream, "%*s%s\n", indent, "", name);
            print_lines(node, indent + 2, stream);
        }
    }
}

void report_print_lines(const report *root, FILE *stream)
{
    print_lines(root, 2, stream);
}

void report_destroy(report *root)
{
    for (report *next; root; root = next) {
        next = root->next;
        report_destroy(root->first);
        free(root->name);
        free(root->text);
        free(root);
    }
}
