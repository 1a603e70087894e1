#include "program/inspect/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void csv_print_text(FILE *stream, const char *text)
{
    const char first = text[strspn(text, " ")];
    const bool formula = first && strchr("=+-@\t\r\n", first);
    /* In many countries a spreadsheet splits at semicolons. */
    const bool quoted = formula || strpbrk(text, ",;\" \t\r\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", stream);
    for (; *text; text++) {
        if (*text == '"') fputc('"', stream);
        fputc(*text, stream);
    }
    if (quoted) fputc('"', stream);
}

void csv_print_number(FILE *stream, long double number, bool is_integer)
{
    char text[32] = "nan"; /* printf would give some NaNs a sign */
    if (is_integer) snprintf(text, sizeof text, "%.0Lf", number);
    for (int digits = 15; digits <= 17 && !is_integer && !isnan(number); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, (double)number);
        if (strtod(text, NULL) == (double)number) break;
    }
    fputs(text, stream);
}
