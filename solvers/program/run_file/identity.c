/* Run-file values in the normal form that a resumed run compares. */
#include "program/run_file/entries.h"

#include <ctype.h>
#include <stdlib.h>

void run_print_number(FILE *stream, double number)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", number);
    fprintf(stream, strtod(digits, NULL) == number ? " %.15g" : " %.17g", number);
}

void run_print_squeezed(FILE *stream, const char *text)
{
    fputc(' ', stream);
    for (; *text; text++)
        if (!isspace((unsigned char)*text)) fputc(tolower((unsigned char)*text), stream);
}

static void print_parameter(FILE *stream, const hw_parameter *parameter)
{
    fputs("\nparameters.", stream);
    for (const char *letter = parameter->name; *letter; letter++) fputc(tolower((unsigned char)*letter), stream);
    fputs(" =", stream);
    char *end;
    const double number = strtod(parameter->text, &end);
    if (*end)
        run_print_squeezed(stream, parameter->text);
    else
        run_print_number(stream, number);
}

void run_file_print_parameters(const run_file *file, const hw_expression *const *expressions, int count, FILE *stream)
{
    for (int parameter = 0; parameter < file->parameters.count; parameter++) {
        bool used = false;
        for (int i = 0; i < count; i++)
            used |= expressions[i] && hw_expression_uses_parameter(expressions[i], parameter);
        if (used) print_parameter(stream, &file->parameter_texts[parameter]);
    }
}
