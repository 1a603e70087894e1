#include "program/tables/samples.h"

#include "program/tables/number.h"
#include "program/tables/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JOINED_BYTES = 160 };

typedef struct {
    records *row;
    const table_layout *layout;
    const table_request *request;
    samples *found;
    int capacity;
    bool in_head;       /* No numbers have come since the header. */
    int text_line;      /* Of a row of words that only the end of the file may follow, or 0. */
    text_excerpt words; /* How that starts. */
} reader;

static const char *argument_text(const reader *self, char joined[JOINED_BYTES])
{
    const table_layout *layout = self->layout;
    const int first = layout->argument, swapped = layout->time_first;
    if (layout->argument_width == 1) return records_cell(self->row, first);
    const char *cells[] = {records_cell(self->row, first + swapped), records_cell(self->row, first + !swapped),
                           layout->argument_width > 2 ? records_cell(self->row, first + 2) : ""};
    char *end = joined;
    for (int i = 0; i < 3; i++) {
        if (end > joined && *cells[i]) *end++ = ' ';
        end = mempcpy(end, cells[i], strnlen(cells[i], JOINED_BYTES / 3 - 1));
    }
    *end = '\0';
    return joined;
}

/* A spreadsheet's errors, such as #N/A and ####, start like a comment. */
static bool is_comment(const records *row, bool has_value)
{
    const char *first = records_cell(row, 0);
    return *first == '#' && !(has_value && (isupper((unsigned char)first[1]) || first[1] == '#'));
}

/* Units may stand under a header, which logs that were joined repeat, and notes under the last row. */
static void pass_words(reader *self, const char *argument, const char *value)
{
    if (self->request->value && text_match(value, self->request->value)) self->in_head = true;
    if (self->in_head || self->text_line) return;
    self->text_line = self->row->start.line;
    self->words = text_show(*argument ? argument : value);
}

static hw_status check_width(const reader *self)
{
    const records *row = self->row;
    const table_layout *layout = self->layout;
    if (!self->request->value && row->end > layout->value + 1) {
        char problem[160];
        snprintf(problem, sizeof problem, "line %d has more than two columns. Name one, as in FILE:temperature.",
                 row->start.line);
        return layout_refuse_with_columns(self->row, layout, problem);
    }
    const bool wider = row->count > layout->width && row->end > layout->named;
    if (!wider && (layout->separator != ' ' || row->count == layout->width)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "line %d has %d cells, but the %s has %d. %s", row->start.line, row->count,
                        layout->header.text ? "header" : "first row", layout->width,
                        layout->separator == ',' ? "A number with a comma in it needs quotes."
                                                 : "Give every column a cell in every row.");
}

static hw_status refuse_argument(const reader *self, const char *text)
{
    const int line = self->row->start.line;
    if (!*text)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "line %d has nothing in column %d, the argument. Fill it in or delete the row.", line,
                            self->layout->argument + 1);
    return hw_error_set(HW_ERR_ARGUMENT,
                        "line %d has '%s' for its argument, which is neither a number nor a date like 2024-03-31 "
                        "14:30. Correct it, or delete the row if it is a total or a note.",
                        line, text_show(text).text);
}

static const char *describe(const date *when)
{
    if (!when) return "a number";
    if (!when->has_date) return when->has_zone ? "a time with a zone" : "a time without a date";
    return when->has_zone ? "a date with a time zone" : "a date without a time zone";
}

/* `when` is NULL for a number. */
static hw_status keep_argument(const reader *self, const char *text, const date *when)
{
    samples *found = self->found;
    if (found->rows->count == 0 && when) {
        if (!(found->moments = table_allocate(self->capacity, sizeof *found->moments))) return HW_ERR_MEMORY;
        found->first = *when;
    }
    const char *kind = describe(when), *first_kind = describe(found->moments ? &found->first : NULL);
    if (strcmp(kind, first_kind) != 0)
        return hw_error_set(HW_ERR_ARGUMENT, "line %d has '%s', which is %s, but line %d has %s. Write all rows alike.",
                            self->row->start.line, text_show(text).text, kind, found->lines[0], first_kind);
    if (!when || !found->moments) return HW_OK;
    found->moments[found->rows->count] = when->when;
    found->has_split_seconds |= when->has_split_seconds;
    found->first_field_varies |= when->first_field != found->first.first_field;
    found->short_year_varies |= when->short_year != found->first.short_year;
    return HW_OK;
}

/* Nothing, a word such as NaN, a dash or a spreadsheet's error; but nothing that may be a number in another script. */
static bool is_gap(const char *text)
{
    if (*text == '#' || strcmp(text, "\u2013") == 0 || strcmp(text, "\u2014") == 0) return true;
    while (*text && isascii(*text) && !isdigit((unsigned char)*text)) text++;
    return !*text;
}

static hw_status check_gap(const reader *self, const char *text)
{
    const int line = self->row->start.line, column = self->layout->value + 1;
    if (!is_gap(text))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "line %d has '%s' in column %d, which is not a finite number. Write it like -1234.5, with "
                            "no unit.",
                            line, text_show(text).text, column);
    if (self->request->options & WITH_GAPS) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "line %d has %s%s%s in column %d, where a number should be. Fill it in, or add 'with gaps' to "
                        "the key's value to interpolate across such rows.",
                        line, *text ? "'" : "nothing", text_show(text).text, *text ? "'" : "", column);
}

static hw_status read_row(reader *self)
{
    samples *found = self->found;
    const int at = found->rows->count;
    char joined[JOINED_BYTES];
    const char *argument = argument_text(self, joined), *value = records_cell(self->row, self->layout->value);
    const number_form value_form = number_parse(value, &found->rows->values[at]);
    if ((!*argument && !*value) || is_comment(self->row, value_form)) return HW_OK;
    date when;
    const number_form argument_form = number_parse(argument, &found->rows->arguments[at]);
    if (!argument_form && !date_parse(argument, &when)) {
        if (value_form || isdigit((unsigned char)argument[strspn(argument, "+-.")]))
            return refuse_argument(self, argument);
        pass_words(self, argument, value);
        return HW_OK;
    }
    if (self->text_line)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "line %d has '%s' among the rows of numbers. Delete it, or put # before it.",
                            self->text_line, self->words.text);
    HW_TRY(check_width(self));
    HW_TRY(keep_argument(self, argument, argument_form ? NULL : &when));
    if (!value_form) {
        HW_TRY(check_gap(self, value));
        found->rows->values[at] = NAN;
    }
    found->forms[at][ARGUMENT] = argument_form;
    found->forms[at][VALUE] = value_form;
    found->lines[found->rows->count++] = self->row->start.line;
    self->in_head = false;
    return HW_OK;
}

hw_status samples_read(records *rows, const table_layout *layout, const table_request *request, int capacity,
                       samples *self)
{
    if (!(self->rows->arguments = table_allocate(capacity, sizeof(double))) ||
        !(self->rows->values = table_allocate(capacity, sizeof(double))) ||
        !(self->lines = table_allocate(capacity, sizeof *self->lines)) ||
        !(self->forms = table_allocate(capacity, sizeof *self->forms)))
        return HW_ERR_MEMORY;
    reader state = {rows, layout, request, self, capacity, .in_head = true};
    records_seek(rows, layout->body, layout->separator);
    for (;;) {
        HW_TRY(records_next(rows));
        if (rows->count == 0) return HW_OK;
        HW_TRY(read_row(&state));
    }
}

void samples_release(samples *self)
{
    free(self->lines);
    free(self->forms);
    free(self->moments);
}
