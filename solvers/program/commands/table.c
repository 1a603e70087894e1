/* halowave table: the histories of an output as CSV, or a row for each of several. */
#include "program/allocate.h"
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/commands/output_list.h"
#include "program/commands/table_of_outputs.h"
#include "program/inspect/csv.h"
#include "program/inspect/inspect.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* The first array is the time. An array with a second axis, such as a line of receivers, fills several columns. */
typedef struct {
    const hw_array **arrays;
    hw_index count;
    const char *group; /* Such as "probes/", which the headings leave out. */
} table;

static hw_index columns_of(const hw_array *array)
{
    return array->dimensions == 2 ? array->shape[1] : 1;
}

static bool has_rows_of(const hw_reader *file, const hw_array *time, const hw_array *array)
{
    if (array == time || !array->is_numeric) return false;
    if (time == file->history_time) return array->role == HW_ARRAY_HISTORY && array->dimensions <= 2;
    const bool is_probe = strncmp(array->name, HW_PROBES_GROUP "/", sizeof HW_PROBES_GROUP) == 0;
    return array->in_time && array->dimensions <= 1 + is_probe;
}

static bool take_group(table *self, const hw_reader *file, const hw_array *time, const char *group)
{
    self->arrays[0] = time;
    self->count = 1;
    self->group = group;
    for (hw_index which = 0; time && which < file->array_count; which++) {
        const hw_array *array = file->arrays[which];
        if (has_rows_of(file, time, array) && strncmp(array->name, group, strlen(group)) == 0)
            self->arrays[self->count++] = array;
    }
    return self->count > 1;
}

static hw_status choose_columns(table *self, const hw_reader *file)
{
    if (file->kind == HW_FILE_CHECKPOINT)
        return hw_error_set(HW_ERR_ARGUMENT, "%s holds only what a resume needs. Name the .part file beside it.",
                            file->path);
    if (inspect_is_comparison(file))
        return hw_error_set(HW_ERR_ARGUMENT, "%s is an output of compare, which wrote its table beside it as CSV.",
                            file->path);
    if (file->samples > 0 && take_group(self, file, file->history_time, HW_HISTORY_GROUP "/")) return HW_OK;
    if (file->frames == 0 && file->reserved_frames > 0)
        return hw_error_set(HW_ERR_ARGUMENT, "%s has no finished frame yet.", file->path);
    if (take_group(self, file, file->time, HW_PROBES_GROUP "/")) return HW_OK;
    const bool may_have_probes = inspect_has_solver(file, "diffusion") || inspect_has_solver(file, "equations");
    if (!may_have_probes && take_group(self, file, file->time, "")) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%s has no %s. --results gives a row of its results.", file->path,
                        may_have_probes ? "probes. Add a [probes] section to the run file"
                                        : "history or series for a table");
}

static const char *short_name(const table *self, hw_index which)
{
    return which == 0 ? "time" : self->arrays[which]->name + strlen(self->group);
}

static bool has_name(const table *self, const char *name, size_t length)
{
    for (hw_index which = 1; which < self->count; which++)
        if (strlen(short_name(self, which)) == length && strncmp(short_name(self, which), name, length) == 0)
            return true;
    return false;
}

/* As in a history, a series "time" gains an underscore, and so does each name that this pushes aside. */
static bool is_pushed_aside(const table *self, const char *name)
{
    const size_t stem = strlen("time");
    bool pushed = strncmp(name, "time", stem) == 0 && name[stem + strspn(name + stem, "_")] == '\0';
    for (size_t length = stem; pushed && name[length]; length++) pushed = has_name(self, name, length);
    return pushed;
}

static void print_headings(const table *self)
{
    fputs("time", stdout);
    for (hw_index which = 1; which < self->count; which++)
        for (hw_index column = 0; column < columns_of(self->arrays[which]); column++) {
            const char *name = short_name(self, which);
            char *heading = self->arrays[which]->dimensions == 2
                                ? allocate_text("%s[%lld]", name, (long long)column)
                                : allocate_text("%s%s", name, is_pushed_aside(self, name) ? "_" : "");
            putchar(',');
            csv_print_text(stdout, heading);
            free(heading);
        }
    putchar('\n');
}

/* `values` has room for the rows, which it takes one array after another. */
static hw_status print_rows(const table *self, hw_index first, hw_index rows, long double *values)
{
    long double *next = values;
    for (hw_index which = 0; which < self->count; which++) {
        const hw_index columns = columns_of(self->arrays[which]);
        HW_TRY(hw_array_read(self->arrays[which], &(hw_slab){{first}, {rows, columns}}, HW_LONG_DOUBLE, next));
        next += rows * columns;
    }
    for (hw_index row = 0; row < rows && !ferror(stdout); row++) {
        next = values;
        for (hw_index which = 0; which < self->count; which++) {
            const hw_index columns = columns_of(self->arrays[which]);
            for (hw_index column = 0; column < columns; column++) {
                if (which > 0) putchar(',');
                csv_print_number(stdout, next[row * columns + column], self->arrays[which]->is_integer);
            }
            next += rows * columns;
        }
        putchar('\n');
    }
    return HW_OK;
}

static hw_status print_table(const table *self, const char *path)
{
    enum { MOST_COLUMNS = 1 << 20 };
    hw_index columns = 0;
    for (hw_index which = 0; which < self->count; which++) {
        if (columns_of(self->arrays[which]) > MOST_COLUMNS - columns)
            return hw_error_set(HW_ERR_ARGUMENT, "the table of %s is over the limit of %d columns. Read it as HDF5.",
                                path, MOST_COLUMNS);
        columns += columns_of(self->arrays[which]);
    }
    const hw_index rows = self->arrays[0]->shape[0], at_once = MOST_COLUMNS / columns;
    long double *values = allocate(columns * (rows < at_once ? rows : at_once), sizeof *values);
    hw_status status = HW_OK;
    print_headings(self);
    for (hw_index first = 0; first < rows && status == HW_OK && !ferror(stdout); first += at_once)
        status = print_rows(self, first, rows - first < at_once ? rows - first : at_once, values);
    free(values);
    return status == HW_OK ? csv_finish_output() : status;
}

static hw_status tabulate(const hw_reader *file)
{
    table self = {.arrays = (const hw_array **)allocate(file->array_count + 1, sizeof *self.arrays)};
    hw_status status = choose_columns(&self, file);
    if (status == HW_OK) {
        run_file *settings = inspect_settings(file);
        inspect_order_probes(settings, self.arrays + 1, self.count - 1);
        run_file_destroy(settings);
        if (file->kind == HW_FILE_PART)
            fprintf(stderr, "halowave: %s is unfinished, so the table ends at t = %g.\n", file->path,
                    hw_array_value(self.arrays[0], self.arrays[0]->shape[0] - 1));
        output_list_note_successor(&(output_list){0}, file->path);
        status = print_table(&self, file->path);
    }
    free((void *)self.arrays);
    return status;
}

static hw_status print_histories(const char *path)
{
    hw_reader *file = NULL;
    hw_status status = inspect_open(path, &file);
    if (status == HW_OK) status = tabulate(file);
    hw_reader_close(file);
    return status;
}

int command_table(int argc, char **argv)
{
    bool by_output = false;
    command_list keys = {(char **)allocate(argc, sizeof(char *)), 0};
    const command_option options[] = {{"results", .flag = &by_output}, {"key", .list = &keys}, {0}};
    int operands;
    hw_status status = arguments_parse(argc, argv, options, &operands);
    if (status == HW_OK && operands == 0)
        status = hw_error_set(HW_ERR_ARGUMENT, "table needs a file, as in halowave table OUT.h5 > probes.csv.");
    signal(SIGPIPE, SIG_IGN);
    if (status == HW_OK)
        status = by_output || keys.count > 0 || operands > 1
                     ? table_of_outputs_print((command_list){argv + 1, operands}, keys)
                     : print_histories(argv[1]);
    free((void *)keys.words);
    return status == HW_OK ? EXIT_DONE : command_finish(status);
}
