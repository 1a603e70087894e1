/* The fields of a CSV file, as RFC 4180 has them. Every CSV file that the program writes goes through these. */
#ifndef SOLVERS_PROGRAM_INSPECT_CSV_H
#define SOLVERS_PROGRAM_INSPECT_CSV_H

#include <halowave/base.h>
#include <stdbool.h>
#include <stdio.h>

/* Quoted where that is needed. Text that a spreadsheet would run as a formula gets an apostrophe in front. */
void csv_print_text(FILE *stream, const char *text);

/* Whether the text is one decimal number and nothing else, such as -1.5e3. */
bool csv_is_number(const char *text);

/* A user's value: a number stays one, without any plus sign, and all else is text. */
void csv_print_value(FILE *stream, const char *value);

typedef struct {
    char text[32];
} csv_number;

/* An integer in full, or a double in 15 digits, or in as many more as it needs to read back to the same bits. */
csv_number csv_format_number(long double number, bool is_integer);
void csv_print_number(FILE *stream, long double number, bool is_integer);

/* Flush standard output. A reader that has seen enough, such as head, may have closed the pipe. */
hw_status csv_finish_output(void);

#endif
