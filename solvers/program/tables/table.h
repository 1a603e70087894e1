/* Tables of one argument, from CSV files as spreadsheets and loggers save them. docs/data.md has the rules.
 *
 * All calls are local. A fault of the input is HW_ERR_ARGUMENT, with a message that starts in lower case. */
#ifndef SOLVERS_PROGRAM_TABLES_TABLE_H
#define SOLVERS_PROGRAM_TABLES_TABLE_H

#include "program/tables/time_unit.h"

#include <halowave/base.h>
#include <stdbool.h>

enum { TABLE_BYTES = 1 << 29, TABLE_LINES = 5000000, TABLE_ROW_BYTES = 1 << 18, TABLE_HEAD_ROWS = 1000 };

/** The cell above the arguments that names a unit of time. */
typedef struct {
    const time_unit *unit; /**< NULL if none does. */
    bool is_stopwatch;     /**< It names minutes and seconds, as in mm:ss. */
    char text[64];
} table_heading;

/** At least two finite rows. The arguments never fall, and no three are equal. */
typedef struct {
    int count;
    double *arguments, *values;
    bool dated; /**< The arguments are seconds since the earliest date or time in the file. */
    table_heading heading;
} table_rows;

/** Read the file at `path`. `selection` is NULL or "[COLUMN [against COLUMN]] [with OPTION [and OPTION]...]".
 *
 *  Release the rows after a failure too. */
hw_status table_read(const char *path, const char *selection, table_rows *rows);
void table_release(table_rows *rows);

/** The length of a text without its final " with OPTION...". */
size_t table_length_before_options(const char *text);

/** Make rows as they were written into what table_rows promises. Those with NaN for a value are dropped.
 *
 *  Messages call a row by `noun` and its number in `places`, as in "line 7". */
hw_status table_order(table_rows *rows, const int *places, const char *noun);

/** The same for the same rows on any processor. */
uint64_t table_checksum(const table_rows *rows);

#endif
