/* A line that selects columns, then a CSV file. What is accepted keeps the promises of table_rows, and gives the same
 * rows once it is written as a clean file. */
#include "program/tables/table.h"
#include "harness.h"

#include <math.h>

static void check_rows(const table_rows *rows)
{
    REQUIRE(rows->count >= 2);
    for (int row = 0; row < rows->count; row++) {
        REQUIRE(isfinite(rows->arguments[row]) && isfinite(rows->values[row]));
        REQUIRE(row < 1 || rows->arguments[row] >= rows->arguments[row - 1]);
        REQUIRE(row < 2 || rows->arguments[row] > rows->arguments[row - 2]);
    }
}

static void check_round_trip(const table_rows *rows)
{
    char *text;
    size_t size;
    FILE *stream = allocated(open_memstream(&text, &size));
    for (int row = 0; row < rows->count; row++)
        fprintf(stream, "%.17g,%.17g\n", rows->arguments[row], rows->values[row]);
    REQUIRE(fclose(stream) == 0);
    table_rows again;
    REQUIRE(table_read(as_file((uint8_t *)text, size), NULL, &again) == HW_OK);
    REQUIRE(table_checksum(&again) == table_checksum(rows));
    table_release(&again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *line_end = size ? memchr(bytes, '\n', size) : NULL;
    if (!line_end) return 0;
    char *selection = as_text(bytes, line_end - bytes);
    table_rows rows;
    if (accepted(table_read(as_file(line_end + 1, bytes + size - line_end - 1), selection, &rows))) {
        check_rows(&rows);
        check_round_trip(&rows);
    }
    table_release(&rows);
    free(selection);
    return 0;
}
