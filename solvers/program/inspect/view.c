#include "program/inspect/view.h"

#include "program/inspect/extreme.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int space_axes(const hw_array *dataset)
{
    return (int)(dataset->dimensions - dataset->in_time);
}

static bool is_coordinate(const hw_array *dataset)
{
    return dataset->role == HW_ARRAY_TIME || dataset->role == HW_ARRAY_AXIS;
}

static bool is_field(const hw_array *dataset)
{
    return dataset->is_numeric && space_axes(dataset) >= 1 && space_axes(dataset) <= 3 &&
           hw_array_count(dataset, NULL) > 0;
}

bool view_has_series(const view *chosen, const hw_array *dataset)
{
    const hw_reader *file = chosen->file;
    if (!chosen->series || !dataset->is_numeric || dataset->dimensions != 1 || is_coordinate(dataset)) return false;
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

static hw_status choose_named(view *chosen, const char *name)
{
    const hw_array *dataset = hw_reader_find(chosen->file, name);
    if (dataset && is_field(dataset) && !(dataset->dimensions == 1 && dataset->role == HW_ARRAY_HISTORY))
        chosen->dataset = dataset;
    else
        choose_series(chosen, name + (name[0] == '/'));
    if (chosen->dataset || chosen->series) return HW_OK;
    if (strcmp(name, HW_PROBES_GROUP) == 0) return inspect_refuse_no_probes(chosen->file);
    return hw_error_set(HW_ERR_ARGUMENT, "%s has no field or series %s to draw. halowave info lists what it holds.",
                        chosen->file->path, name);
}

/* The largest field, with the probes if they make a curve; failing that, any series. */
static hw_status choose_default(view *chosen)
{
    const hw_reader *file = chosen->file;
    for (hw_index which = 0; which < file->array_count; which++) {
        const hw_array *dataset = file->arrays[which];
        if (is_field(dataset) && dataset->role == HW_ARRAY_DATA &&
            (!chosen->dataset || hw_array_count(dataset, NULL) > hw_array_count(chosen->dataset, NULL)))
            chosen->dataset = dataset;
    }
    if (chosen->dataset)
        choose_probes(chosen, 2, 3);
    else
        choose_series(chosen, "");
    return chosen->dataset || chosen->series ? HW_OK
                                             : hw_error_set(HW_ERR_ARGUMENT, "%s holds nothing to draw.", file->path);
}

static hw_status choose_data(view *chosen, const view_request *request)
{
    if (!request->probes) return request->dataset ? choose_named(chosen, request->dataset) : choose_default(chosen);
    choose_probes(chosen, chosen->file->frames > 1 ? 2 : 1, 1);
    return chosen->series ? HW_OK : inspect_refuse_no_probes(chosen->file);
}

/* Read a finite number and the separators after it, moving `text` on. */
static bool take_number(const char **text, double *number)
{
    char *end;
    *number = strtod(*text, &end);
    const bool taken = end != *text && isfinite(*number);
    *text = end + strspn(end, " ,:");
    return taken;
}

/* In an ascending scale. */
static hw_index nearest_index(const hw_array *scale, double value)
{
    hw_index below = 0, above = scale->shape[0] - 1;
    while (above - below > 1) {
        const hw_index middle = (below + above) / 2;
        *(hw_array_value(scale, middle) <= value ? &below : &above) = middle;
    }
    return value - hw_array_value(scale, below) < hw_array_value(scale, above) - value ? below : above;
}

static hw_status choose_frame(view *chosen, const view_request *request)
{
    const hw_index frames = chosen->file->frames;
    const char *text = request->frame ? request->frame : request->time;
    chosen->frame = frames - 1;
    chosen->frame_chosen = text != NULL;
    if (!text) return HW_OK;
    if (request->frame && request->time) return hw_error_set(HW_ERR_ARGUMENT, "give --frame or --time, not both.");
    if (!chosen->dataset || !chosen->dataset->in_time)
        return hw_error_set(HW_ERR_ARGUMENT, "--frame and --time are for a field that has frames.");
    double number;
    const bool valid = take_number(&text, &number) && !*text;
    if (request->frame) {
        if (!valid || number != floor(number) || number < (double)-frames || number >= (double)frames)
            return hw_error_set(HW_ERR_ARGUMENT, "there is no frame %s: %s has frames 0 to %lld, and -1 is the last.",
                                request->frame, chosen->file->path, (long long)frames - 1);
        chosen->frame = (hw_index)number + (number < 0 ? frames : 0);
        return HW_OK;
    }
    const hw_array *time = chosen->file->time;
    const double first = hw_array_value(time, 0), last = hw_array_value(time, frames - 1),
                 slack = 0.01 * (last - first);
    if (!valid || number < first - slack || number > last + slack)
        return hw_error_set(HW_ERR_ARGUMENT, "--time %s is not among the times of %s, which run from %g to %g.",
                            request->time, chosen->file->path, first, last);
    chosen->frame = nearest_index(time, number);
    return HW_OK;
}

static hw_status count_shown_frames(view *chosen, bool animate)
{
    enum { MOST_ANIMATED = 400 };
    chosen->shown_frames = 1;
    if (!animate) return HW_OK;
    if (!chosen->dataset || !chosen->dataset->in_time || chosen->frame_chosen)
        return hw_error_set(HW_ERR_ARGUMENT, "an animation shows all frames of a field, so it needs a field with "
                                             "frames and takes no --frame, --time or --probes.");
    chosen->shown_frames = chosen->file->frames < MOST_ANIMATED ? chosen->file->frames : MOST_ANIMATED;
    return HW_OK;
}

hw_index view_spread_frame(const view *chosen, hw_index number, hw_index count)
{
    return count > 1 ? number * (chosen->file->frames - 1) / (count - 1) : chosen->frame;
}

hw_slab view_frame_box(const view *chosen, hw_index frame)
{
    hw_slab box = chosen->box;
    if (chosen->dataset->in_time) box.start[0] = frame;
    return box;
}

double view_frame_time(const view *chosen, hw_index frame)
{
    return hw_array_value(chosen->file->time, frame);
}

/* One centre does not tell a cell's width. Unless the file does, take the cell to start at 0, where most grids do. */
static double lone_cell_width(const hw_array *scale)
{
    const double spacing = scale->spacing, centre = hw_array_value(scale, 0);
    return spacing > 0 ? spacing : centre != 0 ? 2 * fabs(centre) : 1;
}

chart_axis view_axis(const view *chosen, int position)
{
    const hw_array *dataset = chosen->dataset, *scale = dataset->coordinates[position];
    const hw_index cells = dataset->shape[position];
    if (!scale) {
        const char *label = (const char *[]){"column", "row", "layer"}[dataset->dimensions - 1 - position];
        return (chart_axis){label, -0.5, (double)cells - 0.5, .whole = true};
    }
    const double first = hw_array_value(scale, 0), last = hw_array_value(scale, cells - 1);
    const double half = (cells > 1 ? (last - first) / (double)(cells - 1) : lone_cell_width(scale)) / 2;
    return (chart_axis){.label = scale->name, .low = first - half, .high = last + half};
}

static void cut(view *chosen, int position, hw_index index)
{
    const hw_array *scale = chosen->dataset->coordinates[position];
    const chart_axis axis = view_axis(chosen, position);
    const double place = scale ? hw_array_value(scale, index) : (double)index;
    chosen->box.start[position] = index;
    chosen->box.count[position] = 1;
    snprintf(chosen->slice, sizeof chosen->slice, "slice at %s = %g", axis.label,
             fabs(place) < 1e-14 * fabs(axis.high - axis.low) ? 0 : place);
}

static hw_status find_place(const view *chosen, int position, const char *place, hw_index *index)
{
    const chart_axis axis = view_axis(chosen, position);
    const hw_array *scale = chosen->dataset->coordinates[position];
    const char *text = place;
    const double slack = 1e-9 * (axis.high - axis.low);
    double number;
    if (!take_number(&text, &number) || *text || number < axis.low - slack || number > axis.high + slack)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot slice at %s = %s: the grid runs from %g to %g.", axis.label, place,
                            fabs(axis.low) < slack ? 0 : axis.low, axis.high);
    *index = scale ? nearest_index(scale, number) : (hw_index)fmax(0, ceil(number - 0.5 - slack));
    return HW_OK;
}

static hw_status cut_as_asked(view *chosen, const char *text, int *position)
{
    const hw_array *dataset = chosen->dataset;
    const int axes = space_axes(dataset), axis = tolower((unsigned char)text[0]) - 'x';
    if (axes < 2) return hw_error_set(HW_ERR_ARGUMENT, "--slice is for 2D and 3D fields; /%s is 1D.", dataset->name);
    if (axis < 0 || axis >= axes || (text[1] && text[1] != '='))
        return hw_error_set(HW_ERR_ARGUMENT, "--slice %s should be an axis, %s, or a place on one, as in y=0.5.", text,
                            axes == 3 ? "x, y or z" : "x or y");
    *position = dataset->dimensions - 1 - axis;
    hw_index index = dataset->shape[*position] / 2;
    if (text[1]) HW_TRY(find_place(chosen, *position, text + 2, &index));
    cut(chosen, *position, index);
    return HW_OK;
}

/* Across an axis of one cell, which leaves nothing out, or else through the extreme. */
static hw_status cut_by_default(view *chosen, int *position)
{
    for (*position = chosen->dataset->in_time; *position < chosen->dataset->dimensions; ++*position) {
        if (chosen->dataset->shape[*position] > 1) continue;
        cut(chosen, *position, 0);
        return HW_OK;
    }
    extreme_cut found;
    HW_TRY(extreme_find_cut(chosen, &found));
    *position = found.position;
    chosen->outside = found.overall;
    cut(chosen, found.position, found.index);
    const size_t used = strlen(chosen->slice);
    if (found.through)
        snprintf(chosen->slice + used, sizeof chosen->slice - used,
                 chosen->shown_frames > 1 ? ", through the %s of t = %g" : ", through the %s", found.through,
                 chosen->shown_frames > 1 ? view_frame_time(chosen, found.frame) : 0);
    return HW_OK;
}

static hw_status choose_slice(view *chosen, const char *text)
{
    const hw_array *dataset = chosen->dataset;
    const int last = dataset->dimensions - 1;
    int position = -1;
    if (text)
        HW_TRY(cut_as_asked(chosen, text, &position));
    else if (space_axes(dataset) == 3)
        HW_TRY(cut_by_default(chosen, &position));
    chosen->across = last - (position == last);
    chosen->up = chosen->across - 1 - (position == chosen->across - 1);
    if (chosen->up < (int)dataset->in_time) chosen->up = -1;
    return HW_OK;
}

static hw_status choose_range(view *chosen, const view_request *request)
{
    chart_axis *values = &chosen->values;
    const char *text = request->range;
    values->log = request->log;
    if (!text) return HW_OK;
    if (take_number(&text, &values->low) && take_number(&text, &values->high) && !*text && values->low < values->high &&
        (!values->log || values->low > 0))
        return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "--range %s should be two rising%s numbers, as in --range 20,100.",
                        request->range, values->log ? ", positive" : "");
}

hw_status view_choose(const hw_reader *file, const view_request *request, view *chosen)
{
    *chosen = (view){.file = file, .outside = SUMMARY_EMPTY};
    if (file->frames == 0 && file->reserved_frames > 0)
        return hw_error_set(HW_ERR_ARGUMENT, "%s has no finished frame yet.", file->path);
    HW_TRY(choose_data(chosen, request));
    HW_TRY(choose_frame(chosen, request));
    HW_TRY(count_shown_frames(chosen, request->animate));
    HW_TRY(choose_range(chosen, request));
    if (!chosen->dataset) return request->slice ? hw_error_set(HW_ERR_ARGUMENT, "a series has no --slice.") : HW_OK;
    chosen->values.label = chosen->dataset->name;
    chosen->box = hw_array_whole(chosen->dataset);
    if (chosen->dataset->in_time) chosen->box.count[0] = 1;
    return choose_slice(chosen, request->slice);
}
