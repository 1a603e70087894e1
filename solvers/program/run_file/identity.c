/* Run-file values in the normal form that a resumed run compares. */
#include "program/run_file/entries.h"

#include <ctype.h>
#include <inttypes.h>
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

static void print_key(FILE *stream, const run_entry *entry)
{
    fputc('\n', stream);
    for (const char *letter = entry->key; *letter; letter++) fputc(tolower((unsigned char)*letter), stream);
    fputs(" =", stream);
}

static void print_parameter(FILE *stream, const run_entry *parameter)
{
    print_key(stream, parameter);
    char *end;
    const double number = strtod(parameter->value, &end);
    if (*end)
        run_print_squeezed(stream, parameter->value);
    else
        run_print_number(stream, number);
}

void run_file_print_usage(const run_file *file, const run_usage usage, FILE *stream)
{
    for (int i = 0; i < file->parameters.count; i++)
        if (usage[i]) print_parameter(stream, file->parameters.entries[i]);
    for (int i = 0; i < file->tables.count; i++) {
        if (!usage[file->parameters.count + i]) continue;
        const table_function *table = file->loaded->tables[i];
        print_key(stream, file->tables.entries[i]);
        fprintf(stream, " %d rows with checksum %016" PRIx64, table->count, table->checksum);
    }
}

void run_file_print_parameters(const run_file *file, const hw_expression *const *expressions, int count, FILE *stream)
{
    run_usage usage = {0};
    for (const hw_expression *const *next = expressions; next < expressions + count; next++) {
        for (int i = 0; *next && i < file->parameters.count; i++) usage[i] |= hw_expression_uses_parameter(*next, i);
        for (int i = 0; *next && i < file->tables.count; i++)
            usage[file->parameters.count + i] |= hw_expression_uses_function(*next, i);
    }
    run_file_print_usage(file, usage, stream);
}
