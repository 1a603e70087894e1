/* Where a table lies in its file: the separator, the header, the first row and the columns. */
#ifndef SOLVERS_PROGRAM_TABLES_LAYOUT_H
#define SOLVERS_PROGRAM_TABLES_LAYOUT_H

#include "program/tables/records.h"
#include "program/tables/request.h"

typedef struct {
    char separator;
    unsigned forms;      /**< Of all numbers in the first rows. */
    record_place top;    /**< After any sep= line. */
    record_place header; /**< The row with the requested names. Its text is NULL if none were requested. */
    record_place body;   /**< From here on no number may be passed over. */
    int argument, value; /**< Columns. */
    int argument_width;  /**< A date, its time and AM or PM may each have a column. */
    bool time_first;     /**< The time's column comes before the date's. */
    int width, named;    /**< The cells of the header or first row, and those up to the last that holds something. */
} table_layout;

hw_status layout_find(records *rows, const char *text, const table_request *request, table_layout *layout);

/** Look for the argument's unit in the header and in the rows of units under it. */
hw_status layout_find_heading(records *rows, const table_layout *layout, table_heading *heading);

/** Whether the cell is a number, a date or a time. */
bool layout_is_argument(const char *cell);

/** Fail with `problem`, followed by a list of the columns that there are. */
hw_status layout_refuse_with_columns(records *rows, const table_layout *layout, const char *problem);

#endif
