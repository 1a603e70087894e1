/* Tables as functions for expressions. Local, and for one thread. */
#ifndef SOLVERS_PROGRAM_TABLES_FUNCTION_H
#define SOLVERS_PROGRAM_TABLES_FUNCTION_H

#include "program/tables/table.h"

#include <halowave/expression.h>

typedef struct {
    hw_expression *expression;
    int count;          /**< Of rows. */
    double first, last; /**< Arguments. */
    bool dated;
    table_heading heading;
    uint64_t checksum;

    char *path, *selection; /**< NULL unless it is from a file. */
    int users;
} table_function;

hw_status table_function_create(const table_rows *rows, table_function **function);

/** From table_read. The cases of a sweep share what it read. */
hw_status table_function_read(const char *path, const char *selection, table_function **function);

void table_function_release(table_function *function);

#endif
