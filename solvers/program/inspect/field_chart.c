#include "program/inspect/field_chart.h"

#include <stdlib.h>
#include <string.h>

/* A line of receivers has the quantity of what it reads. */
static caption_quantity stored_quantity(const view *chosen)
{
    if (view_field(chosen)) return caption_of_dataset(chosen->file, chosen->settings, view_field(chosen));
    const caption measure = caption_of_measure(chosen->file, chosen->settings, chosen->dataset);
    return (caption_quantity){.name = *measure.text ? measure : caption_format("value")};
}

static caption_quantity name_values(const view *chosen)
{
    const view_request *request = chosen->request;
    const char *name = chosen->dataset->name,
               *label = chosen->up < 0 && request->y_label ? request->y_label : request->label;
    caption_quantity quantity = stored_quantity(chosen);
    for (int position = (int)chosen->dataset->in_time; position < chosen->dataset->dimensions; position++) {
        const view_axis *axis = &chosen->axes[position];
        if (axis->cells.centres && strcmp(quantity.name.text, name) == 0 &&
            strcmp(name, caption_format("flux_%s", axis->cells.centres->name).text) == 0)
            quantity.name = caption_format("flux along %s", axis->name);
    }
    if (label) quantity.name = caption_format("%s", label);
    if (request->units) quantity.units = caption_format("%s", request->units);
    return quantity;
}

static void append(caption *list, const char *item)
{
    *list = caption_format("%s%s%s", list->text, *list->text ? ", " : "", item);
}

static caption describe_slice(const view *chosen)
{
    const view_axis *axis = &chosen->axes[chosen->cut];
    const hw_index index = chosen->box.start[chosen->cut];
    double place = axis->cells.centres ? hw_array_value(axis->cells.centres, index) : (double)index;
    if (fabs(place) < 1e-14 * fabs(axis->cells.high - axis->cells.low)) place = 0;
    const double width = fabs(stored_axis_face(&axis->cells, index + 1) - stored_axis_face(&axis->cells, index));
    return caption_format("slice at %s%s", caption_place(axis->name, place, width / 100, &axis->unit).text,
                          chosen->through.text);
}

/* What a map of one colour or of none would leave the reader to guess. */
static void note_flatness(const view *chosen, const caption_quantity *quantity, caption *notes)
{
    const hw_array_summary *all = &chosen->extremes;
    if (chosen->up < 0 || chosen->request->range) return;
    if (all->min > all->max)
        append(notes, "no values");
    else if (all->max - all->min <= 1e-12 * fabs(all->max))
        append(notes, caption_format("%s%s%s everywhere", chart_format_number(all->max, 10).text,
                                     *quantity->units.text ? " " : "", quantity->units.text)
                          .text);
}

static void note_points(const view *chosen, caption *notes)
{
    char *points = inspect_describe_line(chosen->file, chosen->dataset);
    append(notes, points);
    free(points);
}

/* The file's name is there to tell working pictures apart, and goes once the user has named what is shown. */
static void write_heading(const view *chosen, const caption_quantity *quantity, field_chart *chart)
{
    enum { NAME_ROOM = 60 };
    const view_request *request = chosen->request;
    const char *title =
        request->title || request->inset ? request->title : run_file_find(chosen->settings, "output.title");
    const bool timed = chart->count <= 1 && chosen->dataset->in_time && chosen->file->reserved_frames > 1;
    const bool is_peak = inspect_peak_of(chosen->file, chosen->settings, chosen->dataset) != NULL;
    const bool is_line = inspect_is_line(chosen->dataset);
    chart->title = quantity->name;
    if (timed)
        chart->title =
            caption_format("%s %s %s", quantity->name.text, is_peak ? "up to" : "at",
                           caption_value("t", view_frame_time(chosen, chosen->frame), &chosen->time_unit).text);
    if (is_line) chart->title = caption_format("%s along %s", quantity->name.text, chosen->dataset->label);
    chart->subtitle = (caption){""};
    if ((timed || is_line) && (title || request->no_title)) append(&chart->subtitle, chart->title.text);
    if (!title && !request->inset && !request->no_title && !request->label &&
        !run_file_find(chosen->settings, "output.label"))
        append(&chart->subtitle, caption_format("%.*s", NAME_ROOM, basename(chosen->file->path)).text);
    if (is_line) note_points(chosen, &chart->subtitle);
    if (chosen->cut >= 0) append(&chart->subtitle, describe_slice(chosen).text);
    note_flatness(chosen, quantity, &chart->subtitle);
    chart->layout.title = request->no_title ? NULL : title ? title : chart->title.text;
    chart->layout.subtitle = request->no_title && !request->animate ? NULL : chart->subtitle.text;
}

static chart_axis show_axis(const view_axis *axis, const char *name, caption *label)
{
    *label = caption_label(name, axis->unit.name.text);
    return (chart_axis){label->text, axis->low / axis->unit.size, axis->high / axis->unit.size,
                        .whole = !axis->cells.centres};
}

static hw_status read_plane(const void *context, int width, int height, chart_raster *raster)
{
    const view *chosen = context;
    const view_axis *across = &chosen->axes[chosen->across], *up = &chosen->axes[chosen->up];
    const hw_slab box = view_frame_box(chosen, chosen->frame);
    HW_TRY(sample_plane(chosen->dataset, &box,
                        &(sample_window){chosen->across, &across->cells, across->low, across->high},
                        &(sample_window){chosen->up, &up->cells, up->low, up->high}, width, height, raster));
    if (view_is_gather(chosen)) sample_flip_rows(raster);
    return HW_OK;
}

static void describe_map(const view *chosen, const char *across, field_chart *chart)
{
    const char *up = chosen->request->y_label ? chosen->request->y_label : chosen->axes[chosen->up].name;
    const double aspect = view_aspect(chosen);
    chart->map = (chart_map){aspect <= 1 ? aspect * chosen->stretch : aspect / chosen->stretch, chart->layout.y,
                             chosen->contours, read_plane, chosen};
    chart->layout.y = show_axis(&chosen->axes[chosen->up], up, &chart->up);
    if (view_is_gather(chosen)) {
        chart->layout.y = (chart_axis){chart->up.text, chart->layout.y.high, chart->layout.y.low, .log = false};
        if (chosen->request->inset) chart->map.aspect = 0;
    }
    if (chosen->stretch != 1 && !view_is_gather(chosen))
        chart->across = caption_format("%s   (not to scale: %s is stretched %g times)", chart->across.text,
                                       aspect <= 1 ? up : across, chosen->stretch);
}

static hw_status read_profiles(const view *chosen, field_chart *chart)
{
    const view_axis *axis = &chosen->axes[chosen->across];
    const hw_index frames = chosen->dataset->in_time && !chosen->frame_chosen ? chosen->file->frames : 1;
    const int count = chart->count = frames < MOST_PROFILES ? (int)frames : MOST_PROFILES;
    for (int number = 0; number < count; number++) {
        const hw_index frame = view_spread_frame(chosen, number, count);
        const hw_slab box = view_frame_box(chosen, frame);
        sampled_line *line = &chart->lines[number];
        HW_TRY(sample_line(chosen->dataset, &box, chosen->across, axis->cells.centres, false, line));
        sample_line_convert(line, axis->unit.size);
        chart_curve *curve = &chart->curves[number];
        *curve = (chart_curve){.x = line->x, .y = line->y, .count = line->count};
        if (count == 1) break;
        chart->times[number] = caption_value("t", view_frame_time(chosen, frame), &chosen->time_unit);
        curve->label = chart->times[number].text;
        curve->shade = 0.82 - 0.7 * number / (count - 1); /* darker with time; the scale's top is too pale */
    }
    return HW_OK;
}

hw_status field_chart_read(const view *chosen, field_chart *chart)
{
    const caption_quantity quantity = name_values(chosen);
    const char *across = chosen->request->x_label ? chosen->request->x_label : chosen->axes[chosen->across].name;
    chart->values = caption_label(quantity.name.text, quantity.units.text);
    chart->layout.x = show_axis(&chosen->axes[chosen->across], across, &chart->across);
    chart->layout.y = chosen->values;
    chart->layout.y.label = chart->values.text;
    chart->count = 0;
    if (chosen->up >= 0)
        describe_map(chosen, across, chart);
    else
        HW_TRY(read_profiles(chosen, chart));
    write_heading(chosen, &quantity, chart);
    return HW_OK;
}

chart_margins field_chart_margins(const field_chart *chart, int width, int height)
{
    return chart->count > 0 ? chart_curves_margins(&chart->layout, chart->curves, chart->count, width, height)
                            : chart_map_margins(&chart->layout, &chart->map, width, height);
}

hw_status field_chart_draw(picture *page, const field_chart *chart)
{
    if (chart->count == 0) return chart_heat_map(page, &chart->layout, &chart->map);
    chart_curves(page, &chart->layout, chart->curves, chart->count);
    return HW_OK;
}
