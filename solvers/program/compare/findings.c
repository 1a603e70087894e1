#include "program/compare/findings.h"

#include "program/allocate.h"
#include "program/inspect/csv.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *dataset_name(const findings_table *table, int at)
{
    return allocate_text("%s/%s", table->group, table->columns[at].name);
}

double *findings_add(findings *found, int table)
{
    const size_t count = found->count[table]++;
    if ((count & (count - 1)) == 0)
        found->rows[table] = allocated(realloc(found->rows[table], (2 * count + 1) * sizeof(findings_row)));
    return memset(found->rows[table][count], 0, sizeof(findings_row));
}

void findings_release(findings *found)
{
    for (int table = 0; table < FINDINGS_TABLES; table++) free(found->rows[table]);
}

void findings_report(const findings *found, const findings_table *schema, int table, report *parent, bool is_list)
{
    for (int row = 0; row < found->count[table]; row++) {
        report *object = is_list ? report_object(parent, NULL) : parent;
        const double *value = found->rows[table][row];
        for (const findings_column *column = schema[table].columns; column->name; column++, value++)
            if (column->words)
                report_text(object, column->name, column->words[(int)*value]);
            else if (column->whole)
                report_integer(object, column->name, (int64_t)*value);
            else
                report_number(object, column->name, *value);
    }
}

/* NULL values give the headings. */
static void print_row(FILE *file, const findings_column *columns, const double *values)
{
    for (int at = 0; columns[at].name; at++) {
        if (at > 0) fputc(',', file);
        if (values && !columns[at].words)
            csv_print_number(file, values[at], columns[at].whole);
        else
            csv_print_text(file, values ? columns[at].words[(int)values[at]] : columns[at].name);
    }
    fputc('\n', file);
}

hw_status findings_save_csv(const findings *found, const findings_table *schema, const char *path)
{
    unlink(path); /* so as not to write through a link */
    FILE *file = fopen(path, "w");
    if (!file) return hw_error_set(HW_ERR_IO, "cannot write %s: %s.", path, strerror(errno));
    print_row(file, schema->columns, NULL);
    for (int row = 0; row < found->count[0]; row++) print_row(file, schema->columns, found->rows[0][row]);
    const bool failed = ferror(file);
    return fclose(file) != 0 || failed ? hw_error_set(HW_ERR_IO, "cannot write %s: %s.", path, strerror(errno)) : HW_OK;
}

/* Such as "0 coarse, 1 serial", for free(). */
static char *list_words(const char *const *words)
{
    char *list = allocate_text("0 %s", *words);
    for (int at = 1; words[at]; at++) {
        char *longer = allocate_text("%s, %d %s", list, at, words[at]);
        free(list);
        list = longer;
    }
    return list;
}

static hw_status declare_column(hw_output *output, const findings_table *table, int at, int count)
{
    const findings_column *column = &table->columns[at];
    char *name = dataset_name(table, at), *words = column->words ? list_words(column->words) : NULL;
    const hw_dataset dataset = {sizeof dataset, name, column->whole ? HW_I64 : HW_F64, 0, 1, {count}};
    hw_status status = hw_output_add_dataset(output, &dataset);
    if (status == HW_OK && words) status = hw_output_add_text(output, name, "values", words);
    free(words);
    free(name);
    return status;
}

static hw_status write_column(hw_output *output, const findings_table *table, int at, findings_row *rows, int count)
{
    union {
        int64_t whole;
        double real;
    } *values = allocate(count + 1, sizeof *values);
    for (int row = 0; row < count; row++)
        if (table->columns[at].whole)
            values[row].whole = (int64_t)rows[row][at];
        else
            values[row].real = rows[row][at];
    char *name = dataset_name(table, at);
    const hw_status status = hw_output_write(output, name, &(hw_piece){{{0, 0, 0}, {count, 1, 1}}, values, {0}}, 1);
    free(name);
    free(values);
    return status;
}

hw_status findings_store(const findings *found, const findings_table *schema, MPI_Comm comm, hw_output *output)
{
    int counts[FINDINGS_TABLES];
    MPI_Allreduce(found->count, counts, FINDINGS_TABLES, MPI_INT, MPI_MAX, comm);
    for (int table = 0; table < FINDINGS_TABLES; table++)
        for (int at = 0; schema[table].columns[at].name && counts[table] > 0; at++)
            HW_TRY(declare_column(output, &schema[table], at, counts[table]));
    HW_TRY(hw_output_begin(output, 0));
    for (int table = 0; table < FINDINGS_TABLES; table++)
        for (int at = 0; schema[table].columns[at].name && counts[table] > 0; at++)
            HW_TRY(write_column(output, &schema[table], at, found->rows[table], found->count[table]));
    return HW_OK;
}

static const hw_array *find_column(const hw_reader *file, const findings_table *table, int at)
{
    char *name = dataset_name(table, at);
    const hw_array *dataset = hw_reader_find(file, name);
    free(name);
    return dataset && dataset->is_numeric && dataset->dimensions == 1 ? dataset : NULL;
}

bool findings_are_in(const hw_reader *file, const findings_table *schema)
{
    return find_column(file, schema, 0) != NULL;
}

hw_status findings_refuse(const hw_reader *file)
{
    return hw_error_set(HW_ERR_ARGUMENT, "the tables in %s are not as halowave compare wrote them.", file->path);
}

static bool is_word(const char *const *words, double value)
{
    for (int at = 0; words[at]; at++)
        if (value == at) return true;
    return false;
}

static hw_status load_column(const hw_reader *file, const findings_table *schema, int table, int at, findings *found)
{
    const hw_array *dataset = find_column(file, &schema[table], at);
    if (!dataset) return HW_OK;
    const char *const *words = schema[table].columns[at].words;
    double *values = allocate(dataset->shape[0] + 1, sizeof *values);
    hw_status status = hw_array_read(dataset, NULL, HW_F64, values);
    while (found->count[table] < dataset->shape[0]) findings_add(found, table);
    for (int row = 0; row < dataset->shape[0] && status == HW_OK; row++) {
        found->rows[table][row][at] = values[row];
        if (words && !is_word(words, values[row])) status = findings_refuse(file);
    }
    free(values);
    return status;
}

hw_status findings_load(const hw_reader *file, const findings_table *schema, findings *found)
{
    for (int table = 0; table < FINDINGS_TABLES; table++)
        for (int at = 0; schema[table].columns[at].name; at++) HW_TRY(load_column(file, schema, table, at, found));
    return HW_OK;
}
