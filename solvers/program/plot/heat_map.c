/* Heat maps, enlarged here and not by cairo, so that cells stay sharp. */
#include "program/allocate.h"
#include "program/plot/canvas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DENSITY = 4 };

static uint32_t pixel_colour(const chart_axis *scale, double value)
{
    const colour ink = isfinite(value) ? colour_of_scale(chart_axis_place(scale, value), scale->diverging)
                                       : colour_of_grey(isnan(value) ? 1 : 0.7);
    return (uint32_t)lround(255 * ink.red) << 16 | (uint32_t)lround(255 * ink.green) << 8 | lround(255 * ink.blue);
}

void heat_map_paint(const panel *box, const chart_raster *raster, const chart_axis *scale)
{
    const chart_strips *columns = &raster->columns, *rows = &raster->rows;
    const int width = columns->starts[columns->count], height = rows->starts[rows->count];
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    unsigned char *bytes = cairo_image_surface_get_data(image);
    uint32_t *pixels = allocate(width, sizeof *pixels);
    for (int row = 0; row < rows->count && bytes; row++) {
        for (int column = 0; column < columns->count; column++) {
            const uint32_t ink = pixel_colour(scale, raster->values[(size_t)row * columns->count + column]);
            for (int x = columns->starts[column]; x < columns->starts[column + 1]; x++) pixels[x] = ink;
        }
        for (int y = rows->starts[row]; y < rows->starts[row + 1]; y++)
            memcpy(bytes + (size_t)(height - 1 - y) * cairo_image_surface_get_stride(image), pixels,
                   width * sizeof *pixels);
    }
    free(pixels);
    cairo_surface_mark_dirty(image);
    cairo_save(box->pen);
    cairo_translate(box->pen, box->left, box->top);
    cairo_scale(box->pen, box->width / width, box->height / height);
    cairo_set_source_surface(box->pen, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(box->pen), CAIRO_FILTER_NEAREST);
    cairo_rectangle(box->pen, 0, 0, width, height);
    cairo_fill(box->pen);
    cairo_restore(box->pen);
    cairo_surface_destroy(image);
}

static bool is_blank(const chart_raster *raster, int column, int row)
{
    return column >= 0 && column < raster->columns.count && row >= 0 && row < raster->rows.count &&
           isnan(raster->values[(size_t)row * raster->columns.count + column]);
}

/* The share of the body that a band along its blank sides covers. With `draw`, the band is added to the path. */
static double trace_outline(const panel *frame, const chart_raster *raster, bool draw)
{
    const chart_strips *columns = &raster->columns, *rows = &raster->rows;
    const double across = frame->width / columns->starts[columns->count],
                 up = frame->height / rows->starts[rows->count];
    double body = 0, outline = 0;
    for (int row = 0; row < rows->count; row++)
        for (int column = 0; column < columns->count; column++) {
            if (is_blank(raster, column, row)) continue;
            const double left = frame->left + across * columns->starts[column],
                         width = across * (columns->starts[column + 1] - columns->starts[column]);
            const double top = frame->top + frame->height - up * rows->starts[row + 1],
                         height = up * (rows->starts[row + 1] - rows->starts[row]);
            body += width * height;
            for (int side = 0; side < 4; side++) {
                if (!is_blank(raster, column + (side == 0) - (side == 1), row + (side == 2) - (side == 3))) continue;
                const double wide = side < 2 ? fmin(width, 1) : width, high = side < 2 ? height : fmin(height, 1);
                outline += wide * high;
                if (draw)
                    cairo_rectangle(frame->pen, left + (side == 0 ? width - wide : 0),
                                    top + (side == 3 ? height - high : 0), wide, high);
            }
        }
    return outline / body;
}

/* The palest colours barely stand out from a blank. Round fine pores an outline would hide the colours instead. */
static void outline_body(const panel *frame, const chart_raster *raster)
{
    const double share = trace_outline(frame, raster, false);
    if (!(share > 0 && share < 0.05)) return;
    trace_outline(frame, raster, true);
    canvas_colour(frame->pen, colour_of_grey(0.3));
    cairo_fill(frame->pen);
}

static tick_list contour_levels(const chart_map *map)
{
    const chart_contours *contours = &map->contours;
    if (!contours->listed) return contours->count > 0 ? axis_ticks(&map->scale, contours->count) : (tick_list){0};
    tick_list levels = {.count = contours->count};
    for (int level = 0; level < levels.count; level++) {
        levels.values[level] = contours->levels[level];
        levels.labels[level] = chart_format_number(contours->levels[level], 15);
    }
    return levels;
}

/* A round level at an end of the scale would outline, to the last bit, whatever has reached that value. */
static bool draw_contours(const panel *frame, const chart_map *map, const chart_raster *raster, const tick_list *levels)
{
    tick_list drawn = {0};
    for (int level = 0; level < levels->count; level++) {
        if (!map->contours.listed && fabs(chart_axis_place(&map->scale, levels->values[level]) - 0.5) > 0.495) continue;
        drawn.labels[drawn.count] = levels->labels[level];
        drawn.values[drawn.count++] = levels->values[level];
    }
    return drawn.count > 0 && contours_draw(frame, raster, &map->scale, &drawn, map->contours.optional);
}

chart_margins chart_map_margins(const chart_layout *layout, const chart_map *map, int width, int height)
{
    picture *page = picture_scratch(width, height);
    const tick_list levels = contour_levels(map);
    const chart_margins margins = panel_margins(page, layout, colour_bar_room(page, &map->scale, &levels));
    picture_destroy(page);
    return margins;
}

hw_status chart_heat_map(picture *page, const chart_layout *layout, const chart_map *map)
{
    tick_list levels = contour_levels(map);
    const panel frame = panel_open(page, layout, colour_bar_room(page, &map->scale, &levels), map->aspect);
    const double density = fmin(page->density, MOST_DENSITY);
    chart_raster raster = {0};
    const hw_status status =
        map->read(map->context, (int)ceil(density * frame.width), (int)ceil(density * frame.height), &raster);
    if (status == HW_OK) {
        heat_map_paint(&frame, &raster, &map->scale);
        outline_body(&frame, &raster);
        if (!draw_contours(&frame, map, &raster, &levels)) levels.count = 0;
        panel_draw_axes(&frame);
        colour_bar_draw(&frame, map, &raster, &levels);
    }
    free(raster.columns.starts);
    free(raster.columns.centres);
    free(raster.rows.starts);
    free(raster.rows.centres);
    free(raster.values);
    return status;
}

void chart_pixels(picture *page, const uint32_t *pixels)
{
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, page->width, page->height);
    unsigned char *bytes = cairo_image_surface_get_data(image);
    for (size_t y = 0; y < (size_t)page->height && bytes; y++)
        memcpy(bytes + y * cairo_image_surface_get_stride(image), pixels + y * page->width,
               page->width * sizeof *pixels);
    cairo_surface_mark_dirty(image);
    const chart_cell cell = picture_take_cell(page);
    cairo_set_source_surface(page->pen, image, cell.left, cell.top);
    cairo_paint(page->pen);
    cairo_surface_destroy(image);
}
