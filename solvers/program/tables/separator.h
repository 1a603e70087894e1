/* What parts the cells of a table's file. */
#ifndef SOLVERS_PROGRAM_TABLES_SEPARATOR_H
#define SOLVERS_PROGRAM_TABLES_SEPARATOR_H

#include "program/tables/layout.h"

/** Set the layout's `separator`, `forms` and `top`. */
void separator_find(records *rows, const char *text, table_layout *layout);

#endif
