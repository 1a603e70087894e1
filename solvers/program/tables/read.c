/* From a file to a table's rows. */
#include "program/tables/number.h"
#include "program/tables/samples.h"
#include "program/tables/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned join_forms(const samples *found, int side)
{
    unsigned forms = 0;
    for (int row = 0; row < found->rows->count; row++) forms |= found->forms[row][side];
    return forms;
}

static hw_status refuse_open_number(int line, double number, char mark)
{
    return hw_error_set(HW_ERR_ARGUMENT,
                        "%.0f%c%03.0f on line %d is ambiguous: the %s could be decimal or group thousands. Add 'with "
                        "decimal points' or 'with decimal commas' to the key's value.",
                        trunc(number), mark, fabs(number - trunc(number)) * 1000, line,
                        mark == '.' ? "point" : "comma");
}

static hw_status settle_numbers(const samples *found, int side, const table_layout *layout, unsigned options)
{
    double *numbers = side == ARGUMENT ? found->rows->arguments : found->rows->values;
    const unsigned own = join_forms(found, side), others = layout->forms | join_forms(found, !side);
    const int given = options & WITH_DECIMAL_POINTS ? '.' : options & WITH_DECIMAL_COMMAS ? ',' : 0;
    for (int row = 0; row < found->rows->count; row++) {
        const number_form form = found->forms[row][side];
        if (given && form == (given == '.' ? NUMBER_COMMA : NUMBER_POINT))
            return hw_error_set(HW_ERR_ARGUMENT, "a number on line %d cannot be read with a decimal %s.",
                                found->lines[row], given == '.' ? "point" : "comma");
        if (form != NUMBER_OPEN_POINT && form != NUMBER_OPEN_COMMA) continue;
        const char mark = form == NUMBER_OPEN_POINT ? '.' : ',';
        const int decimal = given ? given : number_decimal_mark(form, own, others, layout->separator);
        if (!decimal) return refuse_open_number(found->lines[row], numbers[row], mark);
        if (decimal != mark) numbers[row] = round(1000 * numbers[row]);
    }
    return HW_OK;
}

static hw_status read_text(records *rows, const char *text, int lines, const table_request *request, samples *found)
{
    table_layout layout;
    HW_TRY(layout_find(rows, text, request, &layout));
    HW_TRY(samples_read(rows, &layout, request, lines, found));
    HW_TRY(settle_numbers(found, ARGUMENT, &layout, request->options));
    HW_TRY(settle_numbers(found, VALUE, &layout, request->options));
    HW_TRY(layout_find_heading(rows, &layout, &found->rows->heading));
    if (found->moments) HW_TRY(samples_count_seconds(found, request->options));
    return table_order(found->rows, found->lines, "line");
}

hw_status table_read(const char *path, const char *selection, table_rows *rows)
{
    *rows = (table_rows){0};
    table_request request = request_parse(selection);
    samples found = {.rows = rows};
    records cursor;
    records_init(&cursor);
    char *text;
    int lines = 0;
    hw_status status = text_read(path, &text, &lines);
    if (status == HW_OK) status = read_text(&cursor, text, lines, &request, &found);
    free(text);
    records_release(&cursor);
    samples_release(&found);
    request_release(&request);
    return status;
}
