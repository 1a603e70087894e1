/* The fields of a CSV file, as RFC 4180 has them. */
#ifndef SOLVERS_PROGRAM_INSPECT_CSV_H
#define SOLVERS_PROGRAM_INSPECT_CSV_H

#include <stdbool.h>
#include <stdio.h>

/* Quoted where that is needed. Text that a spreadsheet would run as a formula gets an apostrophe in front. */
void csv_print_text(FILE *stream, const char *text);

/* An integer in full, or a double in 15 digits, or in as many more as it needs to read back to the same bits. */
void csv_print_number(FILE *stream, long double number, bool is_integer);

#endif
