#include "program/tables/layout.h"

#include "program/tables/date.h"
#include "program/tables/number.h"
#include "program/tables/separator.h"
#include "program/tables/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NO_COLUMN = -1, SEVERAL_COLUMNS = -2, LISTED_ROWS = 3, LIST_BYTES = 900 };

bool layout_is_argument(const char *cell)
{
    return number_parse(cell, &(double){0}) || date_parse(cell, &(date){0});
}

static bool has_number_after_first(const records *rows)
{
    for (int column = rows->first + 1; column < rows->end; column++)
        if (number_parse(records_cell(rows, column), &(double){0})) return true;
    return false;
}

/* The place of the first row of numbers, or of the faulty ones right above it, which must not pass for a title.
 * `above` gets the rows before those, the nearest first. */
static hw_status find_numbers(records *rows, const table_layout *layout, record_place *body, record_place *above)
{
    *body = (record_place){0};
    records_seek(rows, layout->top, layout->separator);
    for (int row = 0; row <= TABLE_HEAD_ROWS; row++) {
        HW_TRY(records_next(rows));
        if (rows->count == 0) break;
        const char *first = records_cell(rows, rows->first);
        const bool argument = layout_is_argument(first), value = has_number_after_first(rows);
        if (argument || (value && *first != '#' && strpbrk(first, "0123456789"))) {
            if (!body->text) *body = rows->start;
            if (argument && value) break;
        } else {
            *body = (record_place){0};
            memmove(above + 1, above, (LISTED_ROWS - 1) * sizeof *above);
            *above = rows->start;
        }
    }
    if (body->text) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "it has no row that starts with a number or a date%s.",
                        rows->count ? " among its first 1000" : "");
}

static void list_cells(const records *rows, char *list, size_t room)
{
    size_t used = snprintf(list, room, " Line %d has", rows->start.line);
    int column = rows->first;
    for (; column < rows->end && used + 2 * sizeof(text_excerpt) < room; column++)
        used += snprintf(list + used, room - used, "%s '%s'", column > rows->first ? "," : "",
                         text_show(records_cell(rows, column)).text);
    snprintf(list + used, room - used, column < rows->end ? " and %d more." : ".", rows->end - column);
}

/* The row above the numbers may hold units, so those as wide that touch it are listed too. */
hw_status layout_refuse_with_columns(records *rows, const table_layout *layout, const char *problem)
{
    record_place body, above[LISTED_ROWS] = {{0}};
    HW_TRY(find_numbers(rows, layout, &body, above));
    char lists[LISTED_ROWS][LIST_BYTES] = {" It has no header. Write FILE:column 2 for the second column."};
    for (int i = 0, width = 0; i < LISTED_ROWS && above[i].text; i++) {
        records_seek(rows, above[i], layout->separator);
        HW_TRY(records_next(rows));
        if (rows->end < width || (i > 0 && rows->next.line != above[i - 1].line)) break;
        width = rows->end;
        list_cells(rows, lists[i], above[1].text ? LIST_BYTES / 2 : LIST_BYTES);
    }
    return hw_error_set(HW_ERR_ARGUMENT, "%s%s%s%s", problem, lists[2], lists[1], lists[0]);
}

/* "column 3" is 2. */
static int numbered_column(const char *name)
{
    char *end;
    if (!name || strncasecmp(name, "column ", strlen("column ")) != 0) return NO_COLUMN;
    const long number = strtol(name + strlen("column "), &end, 10);
    return !*end && number >= 1 && number <= TABLE_ROW_BYTES ? (int)number - 1 : NO_COLUMN;
}

/* Between spaces, the # of a header that is written as a comment is a cell of its own. */
static int comment_cells(const records *rows)
{
    return rows->separator == ' ' && strcmp(records_cell(rows, 0), "#") == 0;
}

static int named_column(const records *rows, const char *name)
{
    const int shift = comment_cells(rows);
    int found = NO_COLUMN, best = MATCH_NONE;
    for (int column = shift; name && column < rows->end; column++) {
        const int match = text_match(records_cell(rows, column), name);
        if (match > MATCH_NONE && match >= best) found = match > best ? column - shift : SEVERAL_COLUMNS;
        if (match > best) best = match;
    }
    return found;
}

static int find_column(const records *rows, const char *name)
{
    const int named = named_column(rows, name);
    return named == NO_COLUMN ? numbered_column(name) : named;
}

static bool starts_numbers(const records *rows, int argument)
{
    return layout_is_argument(records_cell(rows, argument >= 0 ? argument : rows->first));
}

/* The header is the last row that has the names, since a title may have them too. But a row of units does not take the
 * place of the one above it, as its K might for a column k. */
static hw_status find_header(records *rows, const table_request *request, table_layout *layout)
{
    int first = 0;
    records_seek(rows, layout->top, layout->separator);
    for (int row = 0; row <= TABLE_HEAD_ROWS; row++) {
        HW_TRY(records_next(rows));
        if (rows->count == 0 || (layout->header.text && starts_numbers(rows, layout->argument))) break;
        if (starts_numbers(rows, NO_COLUMN) || rows->end < 2) continue;
        if (named_column(rows, request->value) == NO_COLUMN && named_column(rows, request->argument) == NO_COLUMN)
            continue;
        const int named = rows->end - comment_cells(rows);
        const bool units = rows->start.text == layout->body.text && rows->first >= first && named <= layout->named;
        if (units && layout->value > first) continue;
        first = rows->first;
        layout->header = rows->start;
        layout->body = rows->next;
        layout->value = find_column(rows, request->value);
        layout->argument = find_column(rows, request->argument);
        layout->width = rows->count - comment_cells(rows);
        layout->named = named;
    }
    return HW_OK;
}

static hw_status check_found(records *rows, const table_layout *layout, const char *name, int column)
{
    if (!name || column >= 0) return HW_OK;
    char problem[200];
    snprintf(problem, sizeof problem,
             column == NO_COLUMN
                 ? "it has no column '%s'."
                 : "several of its columns fit '%s'. Give a whole name, or a place as in FILE:column 2.",
             text_show(name).text);
    return layout_refuse_with_columns(rows, layout, problem);
}

static void join_date_and_time(const records *rows, table_layout *layout)
{
    date first, second;
    const int next = layout->argument + 1;
    layout->argument_width = 1;
    if (!date_parse(records_cell(rows, layout->argument), &first)) return;
    if (first.has_date != first.has_time && date_parse(records_cell(rows, next), &second) &&
        second.has_date == first.has_time && second.has_time == first.has_date) {
        layout->argument_width = 2;
        layout->time_first = first.has_time;
    }
    const char *after = records_cell(rows, layout->argument + layout->argument_width);
    layout->argument_width += strcasecmp(after, "am") == 0 || strcasecmp(after, "pm") == 0;
}

/* pandas and some loggers number the rows in the first column. */
static bool starts_with_row_number(const records *rows, const char *heading)
{
    static const char *const names[] = {"", "#", "no", "no.", "nr", "nr.", "index", "id", "row", "record", NULL};
    const char *first = records_cell(rows, rows->first);
    if (rows->end - rows->first < 3 || (strcmp(first, "0") != 0 && strcmp(first, "1") != 0)) return false;
    for (const char *const *name = names; *name; name++)
        if (strcasecmp(heading, *name) == 0) return true;
    return false;
}

/* A table need not start in a sheet's first column. Leaves `rows` at the first row of numbers, if there is one. */
static hw_status find_argument(records *rows, table_layout *layout)
{
    int first = TABLE_ROW_BYTES;
    text_excerpt heading = {"none"};
    records_seek(rows, layout->header.text ? layout->header : layout->body, layout->separator);
    HW_TRY(records_next(rows));
    if (layout->header.text) {
        first = rows->first;
        if (layout->separator != ' ') heading = text_show(records_cell(rows, 0));
        HW_TRY(records_next(rows));
    }
    for (int row = 0; rows->count && row < TABLE_HEAD_ROWS && !starts_numbers(rows, layout->argument); row++)
        HW_TRY(records_next(rows));
    if (layout->argument >= 0) return HW_OK;
    layout->argument = rows->first < first ? rows->first : first;
    if (layout->argument > 0 || !starts_with_row_number(rows, heading.text)) return HW_OK;
    return layout_refuse_with_columns(rows, layout,
                                      "its first column seems only to number the rows. Name the argument too, as in "
                                      "FILE:temperature against time, or against column 1.");
}

static hw_status find_body(records *rows, const table_request *request, table_layout *layout)
{
    layout->value = numbered_column(request->value);
    layout->argument = numbered_column(request->argument);
    if (request->value || request->argument) HW_TRY(find_header(rows, request, layout));
    HW_TRY(check_found(rows, layout, request->value, layout->value));
    HW_TRY(check_found(rows, layout, request->argument, layout->argument));
    return layout->header.text ? HW_OK : find_numbers(rows, layout, &layout->body, (record_place[LISTED_ROWS]){{0}});
}

hw_status layout_find(records *rows, const char *text, const table_request *request, table_layout *layout)
{
    *layout = (table_layout){0};
    separator_find(rows, text, layout);
    HW_TRY(find_body(rows, request, layout));
    HW_TRY(find_argument(rows, layout));
    join_date_and_time(rows, layout);
    if (!layout->header.text) layout->width = layout->named = rows->count;
    const int after = layout->argument + layout->argument_width;
    if (!request->value) layout->value = after;
    if (layout->value < layout->argument || layout->value >= after) return HW_OK;
    return layout_refuse_with_columns(rows, layout,
                                      "that column is the table's argument. Name another, or both as in "
                                      "FILE:temperature against time.");
}

static void read_heading(const records *rows, const table_layout *layout, table_heading *heading)
{
    const int column = layout->argument + comment_cells(rows);
    const char *cell = records_cell(rows, column), *next = records_cell(rows, column + 1);
    /* Between spaces, the unit of "Time (ms)" is a cell of its own. */
    const bool is_split = rows->separator == ' ' && *next && strchr("([", *next) && !strpbrk(cell, "([");
    const time_unit *unit = time_unit_find(is_split ? next : cell);
    heading->is_stopwatch |= time_unit_is_stopwatch(is_split ? next : cell);
    if (!unit) return;
    heading->unit = unit;
    snprintf(heading->text, sizeof heading->text, "%s", text_show(is_split ? next : cell).text);
}

hw_status layout_find_heading(records *rows, const table_layout *layout, table_heading *heading)
{
    record_place body, above[LISTED_ROWS] = {layout->header};
    if (!layout->header.text) HW_TRY(find_numbers(rows, layout, &body, above));
    if (!above[0].text) return HW_OK;
    records_seek(rows, above[above[1].text ? 1 : 0], layout->separator);
    for (int row = 0; row < LISTED_ROWS; row++) {
        HW_TRY(records_next(rows));
        if (rows->count == 0 || starts_numbers(rows, layout->argument)) break;
        /* A title has one cell, and a note such as "Interval (ms), 10" has a number. */
        const bool is_note = rows->end - rows->first < 2 || has_number_after_first(rows);
        if (!is_note || rows->start.text == layout->header.text) read_heading(rows, layout, heading);
    }
    return HW_OK;
}
