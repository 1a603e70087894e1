/* Which of a file's datasets a picture shows. */
#include "program/allocate.h"
#include "program/inspect/view.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int space_axes(const hw_array *dataset)
{
    return (int)(dataset->dimensions - dataset->in_time);
}

static bool is_field(const hw_array *dataset)
{
    return dataset->is_numeric && space_axes(dataset) >= 1 && space_axes(dataset) <= 3 &&
           hw_array_count(dataset, NULL) > 0;
}

bool view_has_series(const view *chosen, const hw_array *dataset)
{
    const hw_reader *file = chosen->file;
    if (!chosen->series || !dataset->is_numeric || dataset->dimensions != 1 || inspect_is_coordinate(dataset) ||
        dataset->shape[0] == 0)
        return false;
    if (dataset->role == HW_ARRAY_HISTORY ? dataset == file->history_time || file->samples == 0 : !dataset->in_time)
        return false;
    const size_t length = strlen(chosen->series);
    return length == 0 || (strncmp(dataset->name, chosen->series, length) == 0 && strchr("/", dataset->name[length]));
}

static void choose_series(view *chosen, const char *name)
{
    chosen->series = name;
    for (int which = 0; which < chosen->file->array_count; which++)
        if (view_has_series(chosen, chosen->file->arrays[which])) return;
    chosen->series = NULL;
}

/* From the history if it has at least `samples`, and failing that from the frames, if there are at least `frames`. */
static void choose_probes(view *chosen, hw_index samples, hw_index frames)
{
    if (chosen->file->samples >= samples) choose_series(chosen, HW_HISTORY_GROUP);
    if (!chosen->series && chosen->file->frames >= frames) choose_series(chosen, HW_PROBES_GROUP);
}

/* In the run file's order. The first is the view's dataset if it would have nothing else. */
static void choose_lines(view *chosen)
{
    const hw_reader *file = chosen->file;
    const hw_array **lines = (const hw_array **)allocate(file->array_count, sizeof *lines);
    hw_index count = 0;
    for (hw_index which = 0; which < file->array_count; which++)
        if (inspect_is_line(file->arrays[which]) && is_field(file->arrays[which])) lines[count++] = file->arrays[which];
    inspect_order_probes(chosen->settings, lines, count);
    for (hw_index which = 0; which < count; which++)
        if (!chosen->dataset && !chosen->series)
            chosen->dataset = lines[which];
        else if (chosen->line_count < MOST_LINES)
            chosen->lines[chosen->line_count++] = lines[which];
        else
            chosen->lines_left_out++;
    free((void *)lines);
}

static bool is_plain_field(const hw_array *dataset)
{
    return is_field(dataset) && dataset->role == HW_ARRAY_DATA;
}

static bool is_probe(const hw_reader *file, const hw_array *dataset)
{
    return inspect_probe_name(dataset) && dataset != file->history_time && !inspect_is_coordinate(dataset) &&
           (dataset->role == HW_ARRAY_HISTORY) == (file->samples > 0);
}

/* As in a run file, letter case makes no difference. A field comes before a probe of the same name. */
static const hw_array *find_by_short_name(const hw_reader *file, const char *name)
{
    const hw_array *found = NULL;
    for (hw_index which = 0; which < file->array_count; which++) {
        const hw_array *dataset = file->arrays[which];
        if (is_plain_field(dataset) && strcasecmp(dataset->name, name) == 0) return dataset;
        if (!found && is_probe(file, dataset) && strcasecmp(inspect_probe_name(dataset), name) == 0) found = dataset;
    }
    return found;
}

/* Such as " Its fields: u, v.", or empty. */
static caption list_names(const hw_reader *file, bool probes)
{
    enum { ROOM = 200 };
    caption list = {""};
    for (hw_index which = 0; which < file->array_count; which++) {
        const hw_array *dataset = file->arrays[which];
        if (!(probes ? is_probe(file, dataset) : is_plain_field(dataset))) continue;
        const char *name = probes ? inspect_probe_name(dataset) : dataset->name;
        const bool full = strlen(list.text) + strlen(name) > ROOM;
        list = caption_format("%s%s%s", list.text, *list.text ? ", " : "", full ? "and more" : name);
        if (full) break;
    }
    return *list.text ? caption_format(" Its %s: %s.", probes ? "probes" : "fields", list.text) : list;
}

static bool take_named(view *chosen, const char *name)
{
    const hw_array *dataset = hw_reader_find(chosen->file, name);
    if (dataset && is_field(dataset) && !(dataset->dimensions == 1 && dataset->role == HW_ARRAY_HISTORY))
        chosen->dataset = dataset;
    else
        choose_series(chosen, name + (name[0] == '/'));
    if (strcmp(name + (name[0] == '/'), HW_HISTORY_GROUP) == 0) choose_lines(chosen);
    return chosen->dataset || chosen->series;
}

static hw_status choose_named(view *chosen, const char *name)
{
    const hw_reader *file = chosen->file;
    const hw_array *meant = find_by_short_name(file, name);
    if (take_named(chosen, name) || (meant && take_named(chosen, meant->name))) return HW_OK;
    if (strcmp(name, HW_PROBES_GROUP) == 0 && !*list_names(file, true).text) return inspect_refuse_no_probes(file);
    return hw_error_set(HW_ERR_ARGUMENT, "%s has no field or series %s to draw.%s%s halowave info lists what it holds.",
                        file->path, name, list_names(file, false).text, list_names(file, true).text);
}

/* The main field, or else the largest, with the probes if they make a curve; failing that, any series. */
static hw_status choose_default(view *chosen)
{
    const hw_reader *file = chosen->file;
    for (hw_index which = 0; which < file->array_count; which++) {
        const hw_array *dataset = file->arrays[which];
        if (is_plain_field(dataset) &&
            (!chosen->dataset || hw_array_count(dataset, NULL) > hw_array_count(chosen->dataset, NULL)))
            chosen->dataset = dataset;
    }
    const hw_array *field = inspect_main_field(file, chosen->settings);
    if (field && is_field(field)) chosen->dataset = field;
    if (chosen->dataset)
        choose_probes(chosen, 2, 3);
    else
        choose_series(chosen, "");
    if (!chosen->request->animate) choose_lines(chosen);
    return chosen->dataset || chosen->series ? HW_OK
                                             : hw_error_set(HW_ERR_ARGUMENT, "%s holds nothing to draw.", file->path);
}

hw_status view_choose_data(view *chosen)
{
    const view_request *request = chosen->request;
    if (!request->probes) return request->dataset ? choose_named(chosen, request->dataset) : choose_default(chosen);
    choose_probes(chosen, chosen->file->frames > 1 ? 2 : 1, 1);
    choose_lines(chosen);
    return chosen->dataset || chosen->series ? HW_OK : inspect_refuse_no_probes(chosen->file);
}
