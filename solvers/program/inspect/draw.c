/* From a view to a picture or an animation: where its panels lie on the page. */
#include "program/allocate.h"
#include "program/inspect/field_chart.h"
#include "program/inspect/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { WIDTH = 900, HEIGHT = 560, SHARED_HEIGHT = 440, NARROWEST = 520, NARROWEST_SERIES = 700, GATHER_HEIGHT = 460 };

/* A further line of receivers, which is a view of its own. */
typedef struct {
    view_request request;
    char *zoom;
    view chosen;
    field_chart chart;
    chart_cell cell;
} gather;

typedef struct {
    view chosen;
    gather gathers[MOST_LINES];
    field_chart field;
    series_chart series;
    chart_cell field_cell, series_cells[MOST_SERIES_PANELS];
    int width, height;
    double density;
} figure;

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* The `usual` width of a panel of curves, or more if a long legend would squeeze them. */
static int width_for(chart_margins sides, int usual)
{
    enum { USUAL_SIDES = 280 };
    return usual + larger((int)(sides.left + sides.right) - USUAL_SIDES, 0);
}

/* A cell that the map fills, larger for a slender one. */
static chart_cell fit_map(const field_chart *field, chart_margins sides)
{
    enum {
        USUAL_ACROSS = 680,
        USUAL_UP = 600,
        SHORT_SIDE = 120,
        LONGEST_ACROSS = 1150,
        LONGEST_UP = 900,
        USUAL_MARGINS = 120
    };
    const double aspect = field->map.aspect;
    const double most_across = fmin(fmax(USUAL_ACROSS, SHORT_SIDE / aspect), LONGEST_ACROSS);
    const double most_up = fmin(fmax(USUAL_UP, SHORT_SIDE * aspect), LONGEST_UP);
    const double across = fmin(most_across, most_up / aspect), up = fmax(across * aspect, CHART_SHORTEST_BAR);
    chart_cell cell = {.width = WIDTH, .height = (int)up + USUAL_MARGINS};
    /* The width decides how the title breaks, and the height how the upright labels do. */
    for (int pass = 0; pass < 2; pass++) {
        cell.least = field_chart_margins(field, cell.width, cell.height);
        cell.least.left = fmax(cell.least.left, sides.left);
        cell.least.right = fmax(cell.least.right, sides.right);
        cell.width = larger((int)ceil(across + cell.least.left + cell.least.right), NARROWEST);
        cell.height = (int)ceil(up + cell.least.top + cell.least.bottom);
    }
    return cell;
}

/* The widest left and right margins of the series' panels, if they shared that size. */
static chart_margins series_sides(const series_chart *series, int width, int height)
{
    chart_margins sides = {0};
    for (int panel = 0; panel < series->panel_count; panel++) {
        const chart_margins margins = series_margins(&series->panels[panel], width, height / series->panel_count);
        sides.left = fmax(sides.left, margins.left);
        sides.right = fmax(sides.right, margins.right);
    }
    return sides;
}

/* One above another in `column`, with boxes of one size. */
static void stack_series(figure *self, chart_cell column)
{
    const int count = self->series.panel_count;
    int margins[MOST_SERIES_PANELS], room = column.height;
    for (int panel = 0; panel < count; panel++) {
        const chart_margins own = series_margins(&self->series.panels[panel], column.width, column.height / count);
        room -= margins[panel] = (int)(own.top + own.bottom);
    }
    for (int panel = 0; panel < count; column.top += column.height, panel++) {
        column.height = margins[panel] + room / count;
        self->series_cells[panel] = column;
    }
}

static chart_margins widen_for_gathers(const figure *self, chart_margins sides)
{
    for (int line = 0; line < self->chosen.line_count; line++) {
        const chart_margins margins = field_chart_margins(&self->gathers[line].chart, WIDTH, GATHER_HEIGHT);
        sides.left = fmax(sides.left, margins.left);
        sides.right = fmax(sides.right, margins.right);
    }
    return sides;
}

/* At the top of `column`, or in all of it if there are no series. Returns the rest. */
static chart_cell stack_gathers(figure *self, chart_cell column)
{
    const int count = self->chosen.line_count, all = column.height;
    for (int line = 0; line < count; line++) {
        chart_cell *cell = &self->gathers[line].cell;
        *cell = column;
        cell->height = self->series.panel_count > 0 ? GATHER_HEIGHT : all / count;
        column.top += cell->height;
        column.height -= cell->height;
    }
    return column;
}

/* Gathers and series go below curves or a wide map, with the same margins, and beside any other map. */
static void lay_out(figure *self)
{
    enum { PANEL_HEIGHT = 230, BELOW_A_MAP = 360 };
    const bool has_field = self->chosen.dataset, has_map = self->chosen.up >= 0;
    const int panels = self->series.panel_count, gathers = self->chosen.line_count;
    const bool beside = has_map && panels + gathers > 0 && self->field.map.aspect > 0.7;
    const int least_height = panels == 0 || gathers > 0 ? 0
                             : has_map                  ? BELOW_A_MAP
                             : has_field                ? SHARED_HEIGHT
                                                        : HEIGHT;
    chart_cell column = {.width = WIDTH, .height = larger(least_height, panels > 0 ? panels * PANEL_HEIGHT + 50 : 0)};
    column.least = widen_for_gathers(self, series_sides(&self->series, column.width, column.height));
    column.height += gathers * GATHER_HEIGHT;
    column.width = width_for(column.least, WIDTH);
    chart_cell *field = &self->field_cell;
    if (has_map) {
        *field = fit_map(&self->field, beside ? (chart_margins){0} : column.least);
    } else if (has_field) {
        *field = (chart_cell){.width = column.width, .height = panels + gathers > 0 ? SHARED_HEIGHT : HEIGHT};
        field->least = field_chart_margins(&self->field, field->width, field->height);
        field->least.left = fmax(field->least.left, column.least.left);
        field->least.right = fmax(field->least.right, column.least.right);
    }
    if (beside) {
        column.left = field->width;
        column.width = larger(larger(field->width, field->height), width_for(column.least, NARROWEST_SERIES));
        column.height = field->height = larger(field->height, column.height);
    } else if (has_field) {
        column = (chart_cell){
            0, field->height, field->width, column.height, {.left = field->least.left, .right = field->least.right}};
    }
    stack_series(self, stack_gathers(self, column));
    self->width = column.left + column.width;
    self->height = column.top + column.height;
}

static hw_status draw_page(figure *self, picture **page)
{
    HW_TRY(picture_create(self->width, self->height, 1, 1, page));
    picture_set_density(*page, self->density);
    picture_place(*page, self->field_cell);
    if (self->chosen.dataset) HW_TRY(field_chart_draw(*page, &self->field));
    for (int line = 0; line < self->chosen.line_count; line++) {
        picture_place(*page, self->gathers[line].cell);
        HW_TRY(field_chart_draw(*page, &self->gathers[line].chart));
    }
    for (int panel = 0; panel < self->series.panel_count; panel++) {
        picture_place(*page, self->series_cells[panel]);
        series_draw(*page, &self->chosen, &self->series, panel);
    }
    return HW_OK;
}

static hw_status save_picture(figure *self, const char *path)
{
    picture *page = NULL;
    hw_status status = draw_page(self, &page);
    if (status == HW_OK) status = picture_save(page, path);
    picture_destroy(page);
    return status;
}

static hw_status save_animation(figure *self, const char *path)
{
    view *chosen = &self->chosen;
    animation *movie =
        animation_start(path, fmin(fmax(4 / (double)chosen->shown_frames, 0.04), 0.5), chosen->values.diverging);
    hw_status status = HW_OK;
    for (hw_index number = 0; number < chosen->shown_frames && status == HW_OK; number++) {
        picture *page = NULL;
        chosen->frame = view_spread_frame(chosen, number, chosen->shown_frames);
        status = field_chart_read(chosen, &self->field);
        if (status == HW_OK) status = draw_page(self, &page);
        if (status == HW_OK) status = animation_add(movie, page, number == chosen->shown_frames - 1);
        picture_destroy(page);
    }
    return animation_finish(movie, status);
}

/* A picture has 100 pixels to the inch. The maps in one for print need more. */
static double choose_density(int dpi, const char *path)
{
    const char *ending = strrchr(path, '.');
    const bool for_print = ending && (strcasecmp(ending, ".svg") == 0 || strcasecmp(ending, ".pdf") == 0);
    return dpi ? dpi / 100.0 : for_print ? 3 : 1;
}

/* Of the picture's options it takes the units and a zoom of t. */
static hw_status read_gather(const view *whole, int line, gather *self)
{
    const view_request *request = whole->request;
    for (int which = 0; which < request->zoom_count; which++)
        if (strncmp(request->zooms[which], "t=", 2) == 0) self->zoom = request->zooms[which];
    self->request = (view_request){.dataset = whole->lines[line]->name,
                                   .length_units = request->length_units,
                                   .time_units = request->time_units,
                                   .zooms = &self->zoom,
                                   .zoom_count = self->zoom != NULL,
                                   .no_title = request->no_title,
                                   .inset = true};
    HW_TRY(view_choose(whole->file, &self->request, &self->chosen));
    HW_TRY(view_fit_values(&self->chosen));
    HW_TRY(field_chart_read(&self->chosen, &self->chart));
    if (line + 1 == whole->line_count && whole->lines_left_out > 0)
        self->chart.subtitle = caption_format("%s (%d more line%s not shown)", self->chart.subtitle.text,
                                              whole->lines_left_out, whole->lines_left_out > 1 ? "s are" : " is");
    return HW_OK;
}

static hw_status plot(figure *self, const hw_reader *file, const view_request *request, const char *path)
{
    view *chosen = &self->chosen;
    HW_TRY(view_choose(file, request, chosen));
    if (chosen->up >= 0 || request->animate) HW_TRY(view_fit_values(chosen));
    chosen->frame_chosen |= request->animate;
    if (chosen->dataset) HW_TRY(field_chart_read(chosen, &self->field));
    HW_TRY(series_read(chosen, &self->series));
    for (int line = 0; line < chosen->line_count; line++) HW_TRY(read_gather(chosen, line, &self->gathers[line]));
    lay_out(self);
    self->density = choose_density(request->dpi, path);
    return request->animate ? save_animation(self, path) : save_picture(self, path);
}

hw_status view_plot(const hw_reader *file, const view_request *request, const char *path)
{
    figure *self = allocate(1, sizeof *self);
    const hw_status status = plot(self, file, request, path);
    for (int line = 0; line < MOST_LINES; line++) view_release(&self->gathers[line].chosen);
    view_release(&self->chosen);
    free(self);
    return status;
}
