/* The rows of CSV text, one at a time, with their line numbers. */
#ifndef SOLVERS_PROGRAM_TABLES_RECORDS_H
#define SOLVERS_PROGRAM_TABLES_RECORDS_H

#include "program/tables/table.h"

typedef struct {
    const char *text;
    int line;
} record_place;

typedef struct {
    record_place start, next; /* Of this row and of the one after. */
    char separator;           /* A space stands for any run of spaces. */
    int count;                /* Of cells, or 0 past the last row. */
    int first, end;           /* The cells outside this range are empty. */

    char *bytes;
    int *offsets;
    int used, length; /* The bytes of the finished cells, and of the one that is being read. */
    bool quoted;      /* Whether that one's quotes are open. */
} records;

void records_init(records *self);
void records_release(records *self);

/** Make the row at `place` the next one. */
void records_seek(records *self, record_place place, char separator);

/** Read the next row in which a cell holds something. */
hw_status records_next(records *self);

/** Without quotes or spaces around it. It is empty if the row is shorter. */
const char *records_cell(const records *self, int column);

#endif
