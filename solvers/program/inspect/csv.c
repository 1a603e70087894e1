#include "program/inspect/csv.h"

#include <errno.h>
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

bool csv_is_number(const char *text)
{
    char *end;
    strtod(text, &end);
    return end > text && !*end && !text[strspn(text, "0123456789+-.eE")];
}

void csv_print_value(FILE *stream, const char *value)
{
    if (csv_is_number(value))
        fputs(value + (*value == '+'), stream);
    else
        csv_print_text(stream, value);
}

csv_number csv_format_number(long double number, bool is_integer)
{
    csv_number field = {"nan"}; /* printf would give some NaNs a sign */
    if (is_integer) snprintf(field.text, sizeof field.text, "%.0Lf", number);
    for (int digits = 15; digits <= 17 && !is_integer && !isnan(number); digits++) {
        snprintf(field.text, sizeof field.text, "%.*g", digits, (double)number);
        if (strtod(field.text, NULL) == (double)number) break;
    }
    return field;
}

void csv_print_number(FILE *stream, long double number, bool is_integer)
{
    fputs(csv_format_number(number, is_integer).text, stream);
}

hw_status csv_finish_output(void)
{
    if ((!ferror(stdout) && fflush(stdout) == 0) || errno == EPIPE) return HW_OK;
    return hw_error_set(HW_ERR_IO, "cannot write to standard output: %s.", strerror(errno));
}
