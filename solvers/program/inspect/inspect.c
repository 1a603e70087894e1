#include "program/inspect/inspect.h"

#include "program/allocate.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

hw_status inspect_open(const char *path, hw_reader **file)
{
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0); /* many cluster file systems have no locks */
    return hw_reader_open(path, file);
}

/* A user's own program may have put anything in the attribute. */
run_file *inspect_settings(const hw_reader *file)
{
    run_file *settings;
    if (run_file_parse(file->path, file->run_file ? file->run_file : "", &settings) == HW_OK) return settings;
    run_file_destroy(settings);
    run_file_parse(file->path, "", &settings);
    return settings;
}

bool inspect_is_coordinate(const hw_array *dataset)
{
    return dataset->role == HW_ARRAY_TIME || dataset->role == HW_ARRAY_AXIS || dataset->role == HW_ARRAY_FACES ||
           dataset->role == HW_ARRAY_POSITIONS;
}

hw_slab inspect_last_frame(const hw_array *dataset)
{
    hw_slab box = hw_array_whole(dataset);
    if (!dataset->in_time) return box;
    box.start[0] = box.count[0] - 1;
    box.count[0] = 1;
    return box;
}

bool inspect_is_line(const hw_array *dataset)
{
    return dataset->role == HW_ARRAY_HISTORY && dataset->dimensions == 2;
}

bool inspect_equation_field(const hw_reader *file, const run_file *settings, int position, const hw_array **field)
{
    const char *key = run_file_key_at(settings, "equations", position);
    if (!key) key = run_file_key_at(settings, "updates", position);
    if (!key) return false;
    const char *name = strchr(key, '.') + 1;
    const size_t length = strcspn(name, "' \t");
    *field = NULL;
    for (hw_index which = 0; which < file->array_count && !*field; which++)
        if (strncasecmp(file->arrays[which]->name, name, length) == 0 && !file->arrays[which]->name[length])
            *field = file->arrays[which];
    return true;
}

const hw_array *inspect_main_field(const hw_reader *file, const run_file *settings)
{
    const hw_array *field;
    return inspect_equation_field(file, settings, 0, &field) ? field : hw_reader_find(file, "u");
}

bool inspect_has_solver(const hw_reader *file, const char *solver)
{
    return file->solver && strcmp(file->solver, solver) == 0;
}

/* It is /peak, or of several fields /NAME_peak. Unless they ask for peaks, equations may have any field of that name.
 */
const hw_array *inspect_peak_of(const hw_reader *file, const run_file *settings, const hw_array *dataset)
{
    if (inspect_has_solver(file, "equations") && !run_file_is(settings, "output.fields", "peak")) return NULL;
    if (strcmp(dataset->name, "peak") == 0) return inspect_main_field(file, settings);
    const char *ending = strrchr(dataset->name, '_');
    if (!ending || strcmp(ending, "_peak") != 0) return NULL;
    char *name = allocate_text("%.*s", (int)(ending - dataset->name), dataset->name);
    const hw_array *field = hw_reader_find(file, name);
    free(name);
    return field;
}

bool inspect_is_wave(const run_file *settings, const char *field)
{
    char *key = allocate_text("equations.%s''", field);
    const bool found = run_file_find(settings, key) != NULL;
    free(key);
    return found;
}

int inspect_line_end(const hw_reader *file, const hw_array *line, const char *attribute, double point[3])
{
    char *stored = hw_array_attribute(line, attribute), *rest = stored;
    if (!stored) return 0;
    const int axes = hw_reader_find(file, "z") ? 3 : hw_reader_find(file, "y") ? 2 : 1;
    for (int axis = 0; axis < axes; axis++) point[axis] = strtod(rest, &rest);
    free(stored);
    return axes;
}

/* NULL if the line lacks that end. */
static char *format_point(const hw_reader *file, const hw_array *line, const char *attribute)
{
    char text[3 * 32] = "";
    double point[3];
    const int axes = inspect_line_end(file, line, attribute, point);
    for (int axis = 0; axis < axes; axis++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%g", axis ? ", " : "", point[axis]);
    return axes > 0 ? allocate_text(axes > 1 ? "(%s)" : "%s", text) : NULL;
}

char *inspect_describe_line(const hw_reader *file, const hw_array *line)
{
    char *from = format_point(file, line, "from"), *to = format_point(file, line, "to");
    const long long count = line->shape[1];
    char *text = !from || !to ? allocate_text("%lld point%s", count, count == 1 ? "" : "s")
                 : count == 1 ? allocate_text("1 point at %s", from)
                              : allocate_text("%lld points from %s to %s", count, from, to);
    free(from);
    free(to);
    return text;
}

const char *inspect_probe_name(const hw_array *series)
{
    if (series->role == HW_ARRAY_HISTORY) return series->label;
    const bool is_probe = strncmp(series->name, HW_PROBES_GROUP "/", sizeof HW_PROBES_GROUP) == 0;
    return is_probe ? series->name + sizeof HW_PROBES_GROUP : NULL;
}

void inspect_order_probes(const run_file *settings, const hw_array **series, hw_index count)
{
    const char *key;
    for (int position = 0, placed = 0; (key = run_file_key_at(settings, "probes", position)); position++)
        for (hw_index which = placed; which < count; which++) {
            const hw_array *found = series[which];
            const char *name = inspect_probe_name(found);
            if (!name || strcmp(name, strchr(key, '.') + 1) != 0) continue;
            for (; which > placed; which--) series[which] = series[which - 1];
            series[placed++] = found;
            break;
        }
}

hw_status inspect_refuse_no_probes(const hw_reader *file)
{
    return hw_error_set(HW_ERR_ARGUMENT, "%s has no probes. Add a [probes] section to the run file.", file->path);
}

char *inspect_format_shape(const hw_array *dataset, const hw_index *shape)
{
    char text[HW_ARRAY_AXES * 24] = "";
    for (int position = 0; position < dataset->dimensions; position++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%lld", position ? ", " : "",
                 (long long)shape[position]);
    return allocate_text("(%s)", text);
}

void summary_widen(hw_array_summary *summary, const hw_array_summary *other)
{
    summary->min = fmin(summary->min, other->min);
    summary->max = fmax(summary->max, other->max);
    summary->least_positive = fmin(summary->least_positive, other->least_positive);
}

bool inspect_is_comparison(const hw_reader *file)
{
    return hw_reader_find(file, "compare/seconds") != NULL;
}
