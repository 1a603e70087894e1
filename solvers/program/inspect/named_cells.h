/* A table of text whose columns are found by name, and appear as rows come to need them. */
#ifndef SOLVERS_PROGRAM_INSPECT_NAMED_CELLS_H
#define SOLVERS_PROGRAM_INSPECT_NAMED_CELLS_H

#include <stdbool.h>

typedef struct {
    char *name;
    char **cells; /**< By row; NULL where a row has none. */
} named_column;

/** Start from zeros, with `rows` set. */
typedef struct {
    int rows;
    bool ignores_case;
    int row; /**< The one that is being filled. */
    named_column *columns;
    int count, latest;
} named_cells;

/** Copies both strings. A new column goes after the one that was set last in this row, or else at the end. */
void named_cells_set(named_cells *self, const char *name, const char *text);

/** The column's position, or -1. */
int named_cells_find(const named_cells *self, const char *name);

void named_cells_release(named_cells *self);

#endif
