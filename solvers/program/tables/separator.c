#include "program/tables/separator.h"

#include "program/tables/number.h"

#include <string.h>
#include <strings.h>

enum { SAMPLE_BYTES = 1 << 20 };

/* The numbers and dates that a separator lays bare in the first rows. A wrong one may well meet an open quote. */
static int count_values(records *rows, record_place top, char separator, unsigned *forms)
{
    int count = 0;
    records_seek(rows, top, separator);
    for (int row = 0; row < 2 * TABLE_HEAD_ROWS && rows->next.text - top.text < SAMPLE_BYTES; row++) {
        if (records_next(rows) != HW_OK || rows->count == 0) break;
        const bool is_data = layout_is_argument(records_cell(rows, rows->first));
        for (int column = rows->first; rows->end - rows->first > 1 && column < rows->end; column++) {
            const number_form form = number_parse(records_cell(rows, column), &(double){0});
            count += form || layout_is_argument(records_cell(rows, column));
            if (is_data) *forms |= form;
        }
    }
    return count;
}

/* Excel takes a first line such as sep=; for the separator. */
static char take_declaration(record_place *top)
{
    const char *text = top->text + (strncmp(top->text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    text += *text == '"';
    if (strncasecmp(text, "sep=", 4) != 0 || strchr("\"\r\n", text[4])) return 0;
    top->text = text + strcspn(text, "\r\n");
    return text[4];
}

void separator_find(records *rows, const char *text, table_layout *layout)
{
    layout->top = (record_place){text, 1};
    const char declared[] = {take_declaration(&layout->top), '\0'};
    int most = -1;
    /* A comma, and a space even more, is also found inside numbers and dates. So it needs more in its favour. */
    for (const char *separator = *declared ? declared : "\t;,| "; *separator; separator++) {
        unsigned forms = 0;
        const int count = count_values(rows, layout->top, *separator, &forms);
        if (count <= (*separator == ' ' ? 2 * most : most)) continue;
        most = count;
        layout->separator = *separator;
        layout->forms = forms;
    }
    if (most == 0 && !*declared) layout->separator = ',';
}
