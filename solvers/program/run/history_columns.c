#include "program/run/history_columns.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The only axis along which a line's ends differ, or -1. */
static int line_axis(const history_probe *line)
{
    int along = -1, axes = 0;
    for (int axis = 0; axis < 3; axis++)
        if (line->to[axis] != line->place[axis]) along = axis, axes++;
    return axes == 1 ? along : -1;
}

hw_log_points history_line_points(const history_probe *probe)
{
    if (probe->count == 0) return (hw_log_points){0};
    const int along = line_axis(probe);
    if (along >= 0) return (hw_log_points){probe->count, probe->place[along], probe->to[along]};
    double squared = 0;
    for (int axis = 0; axis < 3; axis++)
        squared += (probe->to[axis] - probe->place[axis]) * (probe->to[axis] - probe->place[axis]);
    return (hw_log_points){probe->count, 0, sqrt(squared)};
}

static bool has_name(const history_desc *desc, const char *name, size_t length)
{
    for (const history_probe *probe = desc->probes; probe < desc->probes + desc->probe_count; probe++)
        if (strlen(probe->name) == length && strncmp(probe->name, name, length) == 0) return true;
    return false;
}

/* "time" gains an underscore, and so does each name that this pushes aside: "time_", "time__" and so on. */
static char *column_name(const history_desc *desc, const char *name)
{
    const size_t stem = strlen("time");
    bool pushed = strncmp(name, "time", stem) == 0 && name[stem + strspn(name + stem, "_")] == '\0';
    for (size_t length = stem; pushed && name[length]; length++) pushed = has_name(desc, name, length);
    return allocate_text("history/%s%s", name, pushed ? "_" : "");
}

static hw_status add_point(hw_output *output, const char *column, const char *attribute, const double point[3])
{
    char *text = allocate_text("%.15g %.15g %.15g", point[0], point[1], point[2]);
    const hw_status status = hw_output_add_text(output, column, attribute, text);
    free(text);
    return status;
}

static hw_status describe_line(hw_output *output, const char *column, const history_probe *line)
{
    static const char *const positions[] = {"distance along the line", "x", "y", "z"};
    HW_TRY(add_point(output, column, "from", line->place));
    HW_TRY(add_point(output, column, "to", line->to));
    char *scale = allocate_text("%s" HW_POSITION_SUFFIX, column);
    const hw_status status = hw_output_add_text(output, scale, "long_name", positions[1 + line_axis(line)]);
    free(scale);
    return status;
}

hw_status history_add_columns(const history_desc *desc, hw_log *log)
{
    char **columns = (char **)allocate(desc->probe_count + 1, sizeof *columns);
    columns[0] = allocate_text("history/time");
    for (int probe = 0; probe < desc->probe_count; probe++)
        columns[1 + probe] = column_name(desc, desc->probes[probe].name);
    log->names = (const char *const *)columns;
    hw_status status = hw_output_add_log(desc->output, log);
    int has_columns = log->columns > 0;
    MPI_Bcast(&has_columns, 1, MPI_INT, 0, desc->comm);
    for (int probe = 0; has_columns && probe < desc->probe_count && status == HW_OK; probe++)
        if (desc->probes[probe].count > 0)
            status = describe_line(desc->output, columns[1 + probe], &desc->probes[probe]);
    for (int column = 0; column <= desc->probe_count; column++) free(columns[column]);
    free((void *)columns);
    return status;
}
