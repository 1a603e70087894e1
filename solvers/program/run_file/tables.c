/* The [tables] section: functions of one argument, from rows in the run file or from a CSV file. */
#include "program/allocate.h"
#include "program/run_file/entries.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char blanks[] = " \t";

static hw_status read_row(const run_file *file, const char *key, const char *text, table_rows *rows)
{
    const char *rest = text + strspn(text, blanks);
    char *items[2];
    for (int i = 0; i < 2; i++) {
        items[i] = allocated(strndup(rest, *rest ? run_item_length(rest) : 0));
        rest += strlen(items[i]);
        rest += strspn(rest, blanks);
    }
    hw_status status = HW_OK;
    if (!*items[1] || *rest)
        status = run_file_error(file, key,
                                "does not have two numbers in row %d. Write rows like 300 15.5, 800 22, with decimal "
                                "points, or name a file like weather.csv:temperature.",
                                rows->count + 1);
    if (status == HW_OK) status = run_file_constant(file, key, items[0], &rows->arguments[rows->count]);
    if (status == HW_OK) status = run_file_constant(file, key, items[1], &rows->values[rows->count]);
    for (int i = 0; i < 2; i++) free(items[i]);
    return status;
}

static hw_status read_rows(const run_file *file, const run_entry *entry, table_rows *rows, int *places)
{
    for (const char *rest = entry->value; *rest; rest += *rest == ',') {
        char *text = allocated(strndup(rest, run_length_before(rest, ",")));
        const hw_status status = read_row(file, entry->key, text, rows);
        rest += strlen(text);
        free(text);
        HW_TRY(status);
        places[rows->count] = rows->count + 1;
        rows->count++;
    }
    if (table_order(rows, places, "row") == HW_OK) return HW_OK;
    return run_file_error(file, entry->key, "is not a valid table: %s", hw_error_message());
}

static hw_status load_rows(const run_file *file, const run_entry *entry, table_function **table)
{
    const size_t most = strlen(entry->value) / 2 + 1;
    table_rows rows = {.arguments = allocate(most, sizeof(double)), .values = allocate(most, sizeof(double))};
    int *places = allocate(most, sizeof *places);
    hw_status status = read_rows(file, entry, &rows, places);
    if (status == HW_OK) status = table_function_create(&rows, table);
    table_release(&rows);
    free(places);
    return status;
}

static hw_status load_file(const run_file *file, const run_entry *entry, table_function **table)
{
    const char *selection, *path = run_file_input(file, entry->key, &selection);
    if (access(path, R_OK) != 0)
        return run_file_error(file, entry->key, "cannot be read: %s: %s.%s", path, strerror(errno),
                              strchr(strrchr(path, '/'), '.') ? "" : " Rows are written like 300 15, 800 22.");
    const hw_status status = table_function_read(path, selection, table);
    if (status != HW_ERR_ARGUMENT) return status;
    return run_file_error(file, entry->key, "cannot be read: %s", hw_error_message());
}

hw_status run_tables_load(const run_file *file)
{
    run_tables *loaded = file->loaded;
    if (!loaded || loaded->reading) return HW_OK;
    while (loaded->count < file->tables.count) {
        const run_entry *entry = file->tables.entries[loaded->count];
        table_function **table = &loaded->tables[loaded->count];
        loaded->reading = true;
        const hw_status status = entry->input ? load_file(file, entry, table) : load_rows(file, entry, table);
        loaded->reading = false;
        HW_TRY(status);
        loaded->functions[loaded->count++] = (hw_function){run_entry_name(entry), (*table)->expression, 1};
    }
    return HW_OK;
}

void run_tables_destroy(run_tables *loaded)
{
    if (!loaded) return;
    for (int i = 0; i < loaded->count; i++) table_function_release(loaded->tables[i]);
    free(loaded->tables);
    free(loaded->functions);
    free(loaded);
}

/* Unix times and a spreadsheet's day numbers lie so far ahead that air(t) would only ever give the first row's value.
 */
static bool holds_time_stamps(const table_function *table, const hw_expression *expression, int time, double end)
{
    if (!table->path || table->first < 1e4 || table->first < 10 * fmax(end, table->last - table->first)) return false;
    double at;
    return hw_expression_overruns(expression, table->expression, time, 0, 2 * table->last, &at) &&
           fabs(at - table->last) < 1e-3 * table->last;
}

hw_status run_file_check_tables(const run_file *file, const char *key, const hw_expression *expression,
                                int time_variable, double end)
{
    for (int i = 0; expression && i < file->tables.count; i++) {
        const table_function *table = file->loaded->tables[i];
        const char *name = file->loaded->functions[i].name;
        double at;
        if (hw_expression_overruns(expression, table->expression, time_variable, 0, end, &at))
            return run_file_error(file, key,
                                  "needs the table %s past its last row, at %.15g%s, from about t = %.6g on; the run "
                                  "ends at t = %.15g. Add rows, or wrap its present argument: %s(min(..., %.15g)) "
                                  "holds the last value, and %s((...) %% %.15g) repeats the table.",
                                  name, table->last, table->dated ? " s after its first" : "", at, end, name,
                                  table->last, name, table->last);
        if (holds_time_stamps(table, expression, time_variable, end))
            return run_file_error(file, key,
                                  "never reaches the table %s, which starts at %.15g, as time stamps do. Write "
                                  "%s(%.15g + t) for seconds, or %s(%.15g + t/86400) for a spreadsheet's days.",
                                  name, table->first, name, table->first, name, table->first);
    }
    return HW_OK;
}

static hw_status refuse_unit(const run_file *file, const char *key, int position, const time_unit *own,
                             const time_unit *run)
{
    const table_function *table = file->loaded->tables[position];
    const char *name = file->loaded->functions[position].name;
    const bool is_finer = own->seconds < run->seconds;
    char cause[128] = "its dates or times are read as seconds";
    if (!table->dated) snprintf(cause, sizeof cause, "its argument is headed '%s'", table->heading.text);
    return run_file_error(file, key,
                          "calls the table %s with t in %s, but %s. Write %s(t%c%.12g), or set output.time_units = %s "
                          "if the whole run is in that unit.",
                          name, run->name, cause, name, is_finer ? '*' : '/',
                          is_finer ? run->seconds / own->seconds : own->seconds / run->seconds, own->name);
}

hw_status run_file_check_table_units(const run_file *file, const char *key, const hw_expression *expression,
                                     int time_variable)
{
    const char *given = run_file_find(file, "output.time_units");
    const time_unit *seconds = time_unit_find("s"), *run = given ? time_unit_find(given) : seconds;
    for (int i = 0; run && expression && i < file->tables.count; i++) {
        const table_function *table = file->loaded->tables[i];
        const time_unit *own = table->dated ? seconds : table->heading.unit;
        if (own && own != run && hw_expression_looks_up(expression, table->expression, time_variable))
            return refuse_unit(file, key, i, own, run);
    }
    return HW_OK;
}
