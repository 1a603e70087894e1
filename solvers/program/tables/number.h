/* Numbers as spreadsheets write them: with a decimal point or comma, and perhaps with thousands in groups. */
#ifndef SOLVERS_PROGRAM_TABLES_NUMBER_H
#define SOLVERS_PROGRAM_TABLES_NUMBER_H

#include "program/tables/table.h"

/** What a cell says about the decimal mark. Each is a bit, so that those of many cells can be joined. */
typedef enum {
    NUMBER_NONE = 0,
    NUMBER_SHORT = 1,       /**< 950: nothing. */
    NUMBER_UNGROUPED = 2,   /**< 3600: thousands are not grouped. */
    NUMBER_POINT = 4,       /**< 1.5 and 1,234,567: it is a point. */
    NUMBER_COMMA = 8,       /**< 1,5 and 1.234.567: it is a comma. */
    NUMBER_OPEN_POINT = 16, /**< 1.234, which may be 1234. */
    NUMBER_OPEN_COMMA = 32, /**< 1,234 likewise. */
} number_form;

/** A finite number, or NUMBER_NONE. The mark in an open form is taken for the decimal one. */
number_form number_parse(const char *cell, double *value);

/** The decimal mark, '.' or ',', by which to read a column's cells of an `open` form; 0 if the file does not settle it.
 *
 *  `own` joins the forms in the column, and `others` those in the rest of the file. */
char number_decimal_mark(number_form open, unsigned own, unsigned others, char separator);

#endif
