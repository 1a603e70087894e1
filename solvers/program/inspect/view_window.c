/* The part of a field that a picture shows: a zoom along any axis, and a slice across one. */
#include "program/inspect/extreme.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *name_axis(const view *chosen, int position)
{
    const hw_array *centres = chosen->dataset->coordinates[position];
    const stored_geometry geometry = stored_geometry_of(chosen->settings);
    if (!centres) return (const char *[]){"column", "row", "layer"}[chosen->dataset->dimensions - 1 - position];
    if (geometry != STORED_CARTESIAN && strcmp(centres->name, "x") == 0) return "r";
    return geometry == STORED_CYLINDRICAL && strcmp(centres->name, "y") == 0 ? "z" : centres->name;
}

/* A history's first axis is its time. The second is named by its positions, if it has any. */
static hw_status read_line_axes(view *chosen)
{
    const hw_array *line = chosen->dataset, *positions = line->coordinates[1];
    view_axis *time = &chosen->axes[0], *along = &chosen->axes[1];
    HW_TRY(stored_axis_read(chosen->file, chosen->file->history_time, line->shape[0], &time->cells));
    HW_TRY(stored_axis_read(chosen->file, positions, line->shape[1], &along->cells));
    char *name = positions ? hw_array_attribute(positions, "long_name") : NULL;
    along->stored_name = caption_format("%s", name && *name ? name : positions ? "position" : "receiver");
    free(name);
    along->name = along->stored_name.text;
    time->name = "t";
    time->is_time = true;
    for (view_axis *axis = time; axis <= along; axis++) {
        axis->low = axis->cells.low;
        axis->high = axis->cells.high;
    }
    return HW_OK;
}

/* `indices` is the dataset's attribute of that name, with a letter for each dimension, or NULL. */
static hw_status read_named_axes(view *chosen, const char *indices)
{
    const hw_array *dataset = chosen->dataset;
    chosen->box = hw_array_whole(dataset);
    if (inspect_is_line(dataset)) return read_line_axes(chosen);
    if (dataset->in_time) chosen->box.count[0] = 1;
    for (int position = (int)dataset->in_time; position < dataset->dimensions; position++) {
        view_axis *axis = &chosen->axes[position];
        HW_TRY(stored_axis_read(chosen->file, dataset->coordinates[position], dataset->shape[position], &axis->cells));
        axis->name = name_axis(chosen, position);
        if (indices && (int64_t)strlen(indices) == dataset->dimensions) {
            axis->stored_name = caption_format("%c", indices[position]);
            axis->name = axis->stored_name.text;
        }
        axis->low = axis->cells.low;
        axis->high = axis->cells.high;
    }
    return HW_OK;
}

static hw_status read_axes(view *chosen)
{
    char *indices = hw_array_attribute(chosen->dataset, "indices");
    const hw_status status = read_named_axes(chosen, indices);
    free(indices);
    return status;
}

static int space_axes(const view *chosen)
{
    return chosen->dataset ? (int)(chosen->dataset->dimensions - chosen->dataset->in_time) : 0;
}

/* The position of the axis that `text` starts with, by its letter in the file or on the picture; -1 if there is none.
 */
static int find_axis(const view *chosen, const char *text)
{
    const int letter = tolower((unsigned char)text[0]);
    for (int axis = 0; axis < space_axes(chosen) && letter && (!text[1] || text[1] == '='); axis++) {
        const int position = (int)chosen->dataset->dimensions - 1 - axis;
        const char *name = chosen->axes[position].name;
        if ((letter == 'x' + axis && !chosen->axes[position].is_time) || (letter == name[0] && !name[1]))
            return position;
    }
    return -1;
}

static const char *list_axes(const view *chosen)
{
    if (chosen->axes[0].is_time) return "x or t";
    const bool round = stored_geometry_of(chosen->settings) != STORED_CARTESIAN;
    return (const char *[]){"", round ? "r" : "x", round ? "r or z" : "x or y", "x, y or z"}[space_axes(chosen)];
}

/* 0, where a place differs from it by rounding alone. */
static double tidy(const view_axis *axis, double place)
{
    return fabs(place) < 1e-12 * fabs(axis->cells.high - axis->cells.low) ? 0 : place;
}

static const char *name_span(const view *chosen, const view_axis *axis)
{
    return axis->is_time ? "the times run" : inspect_is_line(chosen->dataset) ? "the line runs" : "the grid runs";
}

static hw_status zoom_axis(view *chosen, int position, const char *given, const double ends[2])
{
    view_axis *axis = &chosen->axes[position];
    const stored_axis *cells = &axis->cells;
    const bool falling = cells->high < cells->low;
    const double low = fmax(ends[0], fmin(cells->low, cells->high)),
                 high = fmin(ends[1], fmax(cells->low, cells->high));
    if (high - low <= 1e-10 * fmax(fabs(cells->low), fabs(cells->high)))
        return hw_error_set(HW_ERR_ARGUMENT, "--zoom %s shows nothing: %s from %g to %g.", given,
                            name_span(chosen, axis), tidy(axis, cells->low), tidy(axis, cells->high));
    axis->zoomed = true;
    axis->low = falling ? high : low;
    axis->high = falling ? low : high;
    const hw_index first = stored_axis_cell(cells, axis->low), last = stored_axis_cell(cells, axis->high);
    const bool ends_on_face = last > first && tidy(axis, stored_axis_face(cells, last) - axis->high) == 0;
    chosen->box.start[position] = first;
    chosen->box.count[position] = last - first + !ends_on_face;
    return HW_OK;
}

static hw_status zoom(view *chosen, const char *given)
{
    const int position = find_axis(chosen, given);
    const bool has_times = !chosen->axes[0].is_time && (chosen->series || chosen->line_count > 0);
    const bool in_time = has_times && strncmp(given, "t=", 2) == 0;
    if (position < 0 && !in_time)
        return hw_error_set(HW_ERR_ARGUMENT, "--zoom %s should start with an axis of the picture: %s%s%s.", given,
                            list_axes(chosen), chosen->dataset && has_times ? ", or " : "", has_times ? "t" : "");
    const char *text = given + 1 + (given[1] != '\0');
    double ends[2];
    if (!view_take_number(&text, &ends[0]) || !view_take_number(&text, &ends[1]) || *text || ends[0] >= ends[1])
        return hw_error_set(HW_ERR_ARGUMENT, "--zoom %s should have two rising numbers, as in --zoom %c=0,0.5.", given,
                            *given);
    if (!in_time) return zoom_axis(chosen, position, given, ends);
    memcpy(chosen->times, ends, sizeof ends);
    return HW_OK;
}

static void cut(view *chosen, int position, hw_index index)
{
    chosen->cut = position;
    chosen->box.start[position] = index;
    chosen->box.count[position] = 1;
}

static hw_status cut_as_asked(view *chosen, const char *given)
{
    if (space_axes(chosen) < 2)
        return hw_error_set(HW_ERR_ARGUMENT, "--slice is for 2D and 3D fields; /%s is 1D.", chosen->dataset->name);
    const int position = find_axis(chosen, given);
    if (position < 0)
        return hw_error_set(HW_ERR_ARGUMENT, "--slice %s should be an axis, %s, or a place on one, as in y=0.5.", given,
                            list_axes(chosen));
    const view_axis *axis = &chosen->axes[position];
    const char *text = given + 1 + (given[1] != '\0');
    double place = axis->low / 2 + axis->high / 2;
    if ((given[1] && (!view_take_number(&text, &place) || *text)) ||
        fabs((place - axis->low) / (axis->high - axis->low) - 0.5) > 0.5 + 1e-9)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot slice at %s = %s: %s from %g to %g.", axis->name, given + 2,
                            name_span(chosen, axis), tidy(axis, axis->low), tidy(axis, axis->high));
    cut(chosen, position, stored_axis_cell(&axis->cells, place));
    return HW_OK;
}

/* Across an axis of one cell, which leaves nothing out, or else through the extreme. */
static hw_status cut_by_default(view *chosen)
{
    for (int position = (int)chosen->dataset->in_time; position < chosen->dataset->dimensions; position++) {
        if (chosen->box.count[position] > 1) continue;
        cut(chosen, position, chosen->box.start[position]);
        return HW_OK;
    }
    extreme_cut found;
    HW_TRY(extreme_find_cut(chosen, &found));
    chosen->extremes = found.overall;
    cut(chosen, found.position, found.index);
    if (found.through) chosen->through = caption_format(", through the %s", found.through);
    if (found.through && chosen->shown_frames > 1)
        chosen->through =
            caption_format("%s of %s", chosen->through.text,
                           caption_value("t", view_frame_time(chosen, found.frame), &chosen->time_unit).text);
    return HW_OK;
}

/* All axes get one unit, which suits the longest that is shown. */
static hw_status choose_units(view *chosen)
{
    const hw_array *dataset = chosen->dataset;
    double largest = 0;
    for (int position = (int)dataset->in_time; position < dataset->dimensions; position++)
        if (position != chosen->cut && !chosen->axes[position].is_time)
            largest = fmax(largest, fmax(fabs(chosen->axes[position].low), fabs(chosen->axes[position].high)));
    for (int position = (int)dataset->in_time; position < dataset->dimensions; position++) {
        view_axis *axis = &chosen->axes[position];
        axis->unit.size = 1;
        if (axis->is_time)
            HW_TRY(caption_choose_unit(chosen->settings, CAPTION_TIME, chosen->file->time, chosen->request->time_units,
                                       axis->high, &axis->unit));
        else if (axis->cells.centres)
            HW_TRY(caption_choose_unit(chosen->settings, CAPTION_LENGTH, axis->cells.centres,
                                       chosen->request->length_units, largest, &axis->unit));
    }
    return HW_OK;
}

hw_status view_choose_window(view *chosen)
{
    const view_request *request = chosen->request;
    chosen->cut = chosen->up = -1;
    if (chosen->dataset) HW_TRY(read_axes(chosen));
    for (int which = 0; which < request->zoom_count; which++) HW_TRY(zoom(chosen, request->zooms[which]));
    if (!chosen->dataset) return request->slice ? hw_error_set(HW_ERR_ARGUMENT, "a series has no --slice.") : HW_OK;
    if (request->slice)
        HW_TRY(cut_as_asked(chosen, request->slice));
    else if (space_axes(chosen) == 3)
        HW_TRY(cut_by_default(chosen));
    const int last = (int)chosen->dataset->dimensions - 1;
    chosen->across = last - (chosen->cut == last);
    chosen->up = chosen->across - 1 - (chosen->cut == chosen->across - 1);
    if (chosen->up < (int)chosen->dataset->in_time) chosen->up = -1;
    HW_TRY(view_crop(chosen));
    return choose_units(chosen);
}
