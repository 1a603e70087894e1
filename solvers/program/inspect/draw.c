/* From a view to a picture or an animation. */
#include "program/allocate.h"
#include "program/inspect/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CURVES = 6 };

/* Unless a range was asked for, fit the axis of values to every cell that the view's frames show, and to the extremes
 * outside them. */
static hw_status fit_values(view *chosen)
{
    chart_axis *values = &chosen->values;
    hw_array_summary all = chosen->outside;
    for (hw_index number = 0; values->low == values->high && number < chosen->shown_frames; number++) {
        const hw_slab box = view_frame_box(chosen, view_spread_frame(chosen, number, chosen->shown_frames));
        hw_array_summary summary;
        HW_TRY(hw_array_summarise(chosen->dataset, &box, &summary));
        summary_widen(&all, &summary);
    }
    *values = chart_fit_axis(*values, values->log ? all.least_positive : all.min, all.max, chosen->up < 0 ? 0.05 : 0);
    return HW_OK;
}

typedef struct {
    char title[160], subtitle[320];
} heading;

static chart_layout field_layout(const view *chosen, bool one_frame, heading *words)
{
    enum { NAME_ROOM = 40 }; /* a long name must not push the cut's place off the page */
    const hw_reader *file = chosen->file;
    const char *slash = strrchr(file->path, '/');
    const bool timed = one_frame && chosen->dataset->in_time && file->reserved_frames > 1;
    snprintf(words->title, sizeof words->title, timed ? "%s at t = %g" : "%s", chosen->dataset->name,
             timed ? view_frame_time(chosen, chosen->frame) : 0);
    snprintf(words->subtitle, sizeof words->subtitle, "%.*s%s%s", *chosen->slice ? NAME_ROOM : 3 * NAME_ROOM,
             slash ? slash + 1 : file->path, *chosen->slice ? ", " : "", chosen->slice);
    chart_layout layout = {words->title, words->subtitle, view_axis(chosen, chosen->across), chosen->values};
    if (chosen->up >= 0) layout.y = view_axis(chosen, chosen->up);
    return layout;
}

static hw_status read_plane(const void *context, int columns, int rows, double *values)
{
    const view *chosen = context;
    const hw_slab box = view_frame_box(chosen, chosen->frame);
    return sample_plane(chosen->dataset, &box, chosen->up, chosen->across, columns, rows, values);
}

static hw_status draw_plane(picture *page, const view *chosen)
{
    heading words;
    const chart_layout layout = field_layout(chosen, true, &words);
    const chart_map map = {chosen->box.count[chosen->across], chosen->box.count[chosen->up], chosen->values, read_plane,
                           chosen};
    return chart_heat_map(page, &layout, &map);
}

static hw_status draw_lines(picture *page, const view *chosen)
{
    const hw_array *dataset = chosen->dataset;
    const hw_index frames = dataset->in_time && !chosen->frame_chosen ? chosen->file->frames : 1;
    const int count = frames < MOST_CURVES ? (int)frames : MOST_CURVES;
    sampled_line *lines = allocate(count, sizeof *lines);
    chart_curve curves[MOST_CURVES];
    char labels[MOST_CURVES][32];
    hw_status status = HW_OK;
    for (int number = 0; number < count && status == HW_OK; number++) {
        const hw_index frame = view_spread_frame(chosen, number, count);
        const hw_slab box = view_frame_box(chosen, frame);
        sampled_line *line = &lines[number];
        status = sample_line(dataset, &box, chosen->across, dataset->coordinates[chosen->across], line);
        curves[number] = (chart_curve){.x = line->x, .y = line->y, .count = line->count};
        if (count == 1) break;
        snprintf(labels[number], sizeof *labels, "t = %g", view_frame_time(chosen, frame));
        curves[number].label = labels[number];
        curves[number].shade = 0.82 - 0.7 * number / (count - 1); /* darker with time; the scale's top is too pale */
    }
    heading words;
    const chart_layout layout = field_layout(chosen, count == 1, &words);
    if (status == HW_OK) chart_curves(page, &layout, curves, count);
    free(lines);
    return status;
}

/* A page that the field fills, larger for a slender one. The series go below a wide field, and beside any other. */
static hw_status create_page(const view *chosen, picture **page)
{
    enum { WIDTH = 900, HEIGHT = 560, MARGINS_ACROSS = 235, MARGINS_UP = 135, MAP_SIDE = 600, NARROWEST = 520 };
    enum { LOWEST = 280, SHORT_SIDE = 84, LONGEST_ACROSS = 1150, LONGEST_UP = 900 };
    const int panels = (chosen->dataset != NULL) + (chosen->series != NULL);
    if (!chosen->dataset || chosen->up < 0) return picture_create(WIDTH, panels == 2 ? 440 : HEIGHT, 1, panels, page);
    const double aspect =
        chart_map_aspect(&(chart_layout){.x = view_axis(chosen, chosen->across), .y = view_axis(chosen, chosen->up)});
    const double most_across = fmin(fmax(WIDTH - MARGINS_ACROSS, SHORT_SIDE / aspect), LONGEST_ACROSS);
    const double most_up = fmin(fmax(MAP_SIDE, SHORT_SIDE * aspect), LONGEST_UP);
    const double across = fmin(most_across, most_up / aspect);
    const int width = (int)fmax(across + MARGINS_ACROSS, NARROWEST);
    const int height = (int)fmax(across * aspect + MARGINS_UP, panels == 2 ? 360 : LOWEST);
    return aspect > 0.7 ? picture_create(width, height, panels, 1, page)
                        : picture_create(width, height, 1, panels, page);
}

static hw_status draw_page(const view *chosen, const series_chart *series, picture **page)
{
    HW_TRY(create_page(chosen, page));
    if (chosen->dataset) HW_TRY(chosen->up < 0 ? draw_lines(*page, chosen) : draw_plane(*page, chosen));
    if (chosen->series) series_draw(*page, chosen, series);
    return HW_OK;
}

hw_status view_draw(view *chosen, const char *path)
{
    if (chosen->dataset && chosen->up >= 0) HW_TRY(fit_values(chosen));
    series_chart series;
    picture *page = NULL;
    hw_status status = series_read(chosen, &series);
    if (status == HW_OK) status = draw_page(chosen, &series, &page);
    if (status == HW_OK) status = picture_save(page, path);
    picture_destroy(page);
    series_release(&series);
    return status;
}

hw_status view_animate(view *chosen, const char *path)
{
    HW_TRY(fit_values(chosen));
    chosen->frame_chosen = true;
    series_chart series;
    hw_status status = series_read(chosen, &series);
    animation *movie = animation_start(path, fmin(fmax(4 / (double)chosen->shown_frames, 0.04), 0.5));
    for (hw_index number = 0; number < chosen->shown_frames && status == HW_OK; number++) {
        picture *page;
        chosen->frame = view_spread_frame(chosen, number, chosen->shown_frames);
        status = draw_page(chosen, &series, &page);
        if (status == HW_OK) status = animation_add(movie, page, number == chosen->shown_frames - 1);
        picture_destroy(page);
    }
    series_release(&series);
    return animation_finish(movie, status);
}
