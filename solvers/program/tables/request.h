/* What a run file says about a table's file: which columns, and how to read what the file leaves open. */
#ifndef SOLVERS_PROGRAM_TABLES_REQUEST_H
#define SOLVERS_PROGRAM_TABLES_REQUEST_H

enum {
    WITH_GAPS = 1,
    WITH_DAY_FIRST = 2,
    WITH_MONTH_FIRST = 4,
    WITH_DECIMAL_POINTS = 8,
    WITH_DECIMAL_COMMAS = 16,
};

typedef struct {
    char *value, *argument; /* Names of columns, or NULL. */
    unsigned options;
} table_request;

table_request request_parse(const char *selection);
void request_release(table_request *request);

#endif
