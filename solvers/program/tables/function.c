#include "program/tables/function.h"

#include "program/allocate.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_TABLES = 64 };

/* The latest files that were read, oldest first. Being here counts as one use. */
static table_function *kept[KEPT_TABLES];
static int kept_count, kept_rows;

hw_status table_function_create(const table_rows *rows, table_function **function)
{
    const hw_table_desc desc = {
        .size = sizeof desc, .count = rows->count, .arguments = rows->arguments, .values = rows->values};
    hw_expression *expression;
    HW_TRY(hw_expression_create_table(&desc, &expression));
    *function = allocate(1, sizeof **function);
    **function = (table_function){.expression = expression,
                                  .count = rows->count,
                                  .first = rows->arguments[0],
                                  .last = rows->arguments[rows->count - 1],
                                  .dated = rows->dated,
                                  .heading = rows->heading,
                                  .checksum = table_checksum(rows),
                                  .users = 1};
    return HW_OK;
}

void table_function_release(table_function *function)
{
    if (--function->users > 0) return;
    hw_expression_destroy(function->expression);
    free(function->path);
    free(function->selection);
    free(function);
}

static void keep(table_function *function)
{
    while (kept_count == KEPT_TABLES || (kept_count > 0 && kept_rows + function->count > 2 * TABLE_LINES)) {
        kept_rows -= kept[0]->count;
        table_function_release(kept[0]);
        memmove(kept, kept + 1, --kept_count * sizeof(table_function *));
    }
    kept[kept_count++] = function;
    kept_rows += function->count;
    function->users++;
}

hw_status table_function_read(const char *path, const char *selection, table_function **function)
{
    if (!selection) selection = "";
    for (int i = 0; i < kept_count; i++)
        if (strcmp(kept[i]->path, path) == 0 && strcmp(kept[i]->selection, selection) == 0) {
            *function = kept[i];
            kept[i]->users++;
            return HW_OK;
        }
    table_rows rows;
    hw_status status = table_read(path, selection, &rows);
    if (status == HW_OK) status = table_function_create(&rows, function);
    table_release(&rows);
    HW_TRY(status);
    (*function)->path = allocated(strdup(path));
    (*function)->selection = allocated(strdup(selection));
    keep(*function);
    return HW_OK;
}
