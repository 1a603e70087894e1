#include "wavefront/compare/findings.h"

#include "program/allocate.h"
#include "wavefront/problem.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    bool whole;
} column;

static const struct {
    const char *group;
    column columns[FINDINGS_COLUMNS + 1];
} tables[FINDINGS_TABLES] = {
    {"compare",
     {{"schedule", true},
      {"ranks", true},
      {"threads", true},
      {"block", true},
      {"auto", true},
      {"seconds", false},
      {"predicted_seconds", false},
      {"speed_up", false},
      {"messages", true},
      {"waiting", false},
      {"spread", false},
      {"tie", true}}},
    {"modelled_projection",
     {{"ranks", true},
      {"latency", false},
      {"block", true},
      {"seconds", false},
      {"efficiency", false},
      {"fine_efficiency", false}}},
    {"timeline", {{"row", true}, {"worker", true}, {"begin", false}, {"end", false}, {"busy", false}}},
    {"conditions", {{"rounds", true}, {"latency", false}, {"across_nodes", true}, {"load", false}}},
    {"dependences", {{"i", true}, {"j", true}, {"k", true}, {"flow", true}, {"memory", true}}},
    {"order",
     {{"i", true},
      {"j", true},
      {"k", true},
      {"dimensions", true},
      {"blocks_along", true},
      {"strips_along", true},
      {"skew", true}}},
};

static int width_of(findings_table table)
{
    int width = 0;
    while (tables[table].columns[width].name) width++;
    return width;
}

static char *dataset_name(findings_table table, int column)
{
    return allocate_text("%s/%s", tables[table].group, tables[table].columns[column].name);
}

double *findings_add(findings *found, findings_table table)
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

bool findings_share_workers(const double *trial, const double *other)
{
    return trial[TRIAL_RANKS] == other[TRIAL_RANKS] && trial[TRIAL_THREADS] == other[TRIAL_THREADS];
}

const char *findings_axis_name(double axis)
{
    return axis == 0 ? "i" : axis == 1 ? "j" : axis == 2 ? "k" : "the sweeps";
}

/* A table of one row may go straight into an object. */
static void report_table(const findings *found, findings_table table, report *parent, bool is_list)
{
    for (int row = 0; row < found->count[table]; row++) {
        report *object = is_list ? report_object(parent, NULL) : parent;
        for (int at = 0; at < width_of(table); at++) {
            const column *column = &tables[table].columns[at];
            const double value = found->rows[table][row][at];
            if (table == TRIALS && at == TRIAL_SCHEDULE)
                report_text(object, column->name, wavefront_schedule_names[(int)value]);
            else if (column->whole)
                report_integer(object, column->name, (int64_t)value);
            else
                report_number(object, column->name, value);
        }
    }
}

void findings_report(const findings *found, report *parent)
{
    report_table(found, TRIALS, report_list(parent, "rows"), true);
    report_table(found, PROJECTION, report_list(parent, tables[PROJECTION].group), true);
    report_table(found, CONDITIONS, parent, false);
    report_table(found, DEPENDENCES, report_list(parent, tables[DEPENDENCES].group), true);
    report_table(found, ORDER, report_object(parent, tables[ORDER].group), false);
}

hw_status findings_save_csv(const findings *found, const char *path)
{
    unlink(path); /* so as not to write through a link */
    FILE *file = fopen(path, "w");
    if (!file) return hw_error_set(HW_ERR_IO, "cannot write %s: %s.", path, strerror(errno));
    const column *columns = tables[TRIALS].columns;
    for (int at = 0; at < FINDINGS_COLUMNS; at++) fprintf(file, at ? ",%s" : "%s", columns[at].name);
    for (int row = 0; row < found->count[TRIALS]; row++) {
        const double *values = found->rows[TRIALS][row];
        fprintf(file, "\n%s", wavefront_schedule_names[(int)values[TRIAL_SCHEDULE]]);
        for (int at = 1; at < FINDINGS_COLUMNS; at++) fprintf(file, columns[at].whole ? ",%.0f" : ",%.9g", values[at]);
    }
    fputc('\n', file);
    const bool failed = ferror(file);
    return fclose(file) != 0 || failed ? hw_error_set(HW_ERR_IO, "cannot write %s: %s.", path, strerror(errno)) : HW_OK;
}

static hw_status declare_column(hw_output *output, findings_table table, int at, int count)
{
    char *name = dataset_name(table, at);
    const hw_dataset dataset = {sizeof dataset, name, tables[table].columns[at].whole ? HW_I64 : HW_F64, 0, 1, {count}};
    const hw_status status = hw_output_add_dataset(output, &dataset);
    free(name);
    return status;
}

static hw_status write_column(const findings *found, hw_output *output, findings_table table, int at)
{
    const int count = found->count[table];
    union {
        int64_t whole;
        double real;
    } *values = allocate(count + 1, sizeof *values);
    for (int row = 0; row < count; row++)
        if (tables[table].columns[at].whole)
            values[row].whole = (int64_t)found->rows[table][row][at];
        else
            values[row].real = found->rows[table][row][at];
    char *name = dataset_name(table, at);
    const hw_status status = hw_output_write(output, name, &(hw_piece){{{0, 0, 0}, {count, 1, 1}}, values, {0}}, 1);
    free(name);
    free(values);
    return status;
}

hw_status findings_store(const findings *found, MPI_Comm comm, hw_output *output)
{
    int counts[FINDINGS_TABLES];
    MPI_Allreduce(found->count, counts, FINDINGS_TABLES, MPI_INT, MPI_MAX, comm);
    HW_TRY(hw_output_add_attribute(output, "schedules", "0 coarse, 1 serial, 2 fine, 3 spmd, 4 tiles"));
    for (int table = 0; table < FINDINGS_TABLES; table++)
        for (int at = 0; at < width_of(table) && counts[table] > 0; at++)
            HW_TRY(declare_column(output, table, at, counts[table]));
    HW_TRY(hw_output_begin(output, 0));
    for (int table = 0; table < FINDINGS_TABLES; table++)
        for (int at = 0; at < width_of(table) && counts[table] > 0; at++)
            HW_TRY(write_column(found, output, table, at));
    return HW_OK;
}

static const hw_array *find_column(const hw_reader *file, findings_table table, int at)
{
    char *name = dataset_name(table, at);
    const hw_array *dataset = hw_reader_find(file, name);
    free(name);
    return dataset && dataset->is_numeric && dataset->dimensions == 1 ? dataset : NULL;
}

bool findings_are_in(const hw_reader *file)
{
    return find_column(file, TRIALS, TRIAL_SECONDS) != NULL;
}

static hw_status load_column(const hw_array *dataset, findings *found, findings_table table, int at)
{
    double *values = allocate(dataset->shape[0] + 1, sizeof *values);
    const hw_status status = hw_array_read(dataset, NULL, HW_F64, values);
    while (found->count[table] < dataset->shape[0]) findings_add(found, table);
    for (int row = 0; row < dataset->shape[0]; row++) found->rows[table][row][at] = values[row];
    free(values);
    return status;
}

hw_status findings_load(const hw_reader *file, findings *found)
{
    for (int table = 0; table < FINDINGS_TABLES; table++)
        for (int at = 0; at < width_of(table); at++) {
            const hw_array *dataset = find_column(file, table, at);
            if (dataset) HW_TRY(load_column(dataset, found, table, at));
        }
    bool sound = true;
    for (int row = 0; row < found->count[TRIALS]; row++)
        sound &=
            found->rows[TRIALS][row][TRIAL_SCHEDULE] >= 0 && found->rows[TRIALS][row][TRIAL_SCHEDULE] <= HW_WAVE_TILES;
    for (int row = 0; row < found->count[TIMELINE]; row++)
        sound &= found->rows[TIMELINE][row][SPAN_TRIAL] >= 0 &&
                 found->rows[TIMELINE][row][SPAN_TRIAL] < found->count[TRIALS];
    return sound
               ? HW_OK
               : hw_error_set(HW_ERR_ARGUMENT, "the tables in %s are not as halowave compare wrote them.", file->path);
}
