/* Heat maps, enlarged here and not by cairo, so that cells stay sharp. */
#include "program/allocate.h"
#include "program/plot/canvas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BAR_GAP = 18, BAR_WIDTH = 18, SHORTEST_BAR = 130 };

typedef struct {
    const double *values;
    int columns, rows;
    chart_axis scale;
} raster;

static int cell_under(int pixel, int pixels, int cells)
{
    return (int)((2 * (hw_index)pixel + 1) * cells / (2 * pixels));
}

static uint32_t pixel_colour(const chart_axis *scale, double value)
{
    const colour ink = isfinite(value) ? colour_of_scale(axis_place(scale, value)) : colour_of_grey(0.7);
    return (uint32_t)lround(255 * ink.red) << 16 | (uint32_t)lround(255 * ink.green) << 8 | lround(255 * ink.blue);
}

static void paint(const panel *box, const raster *map)
{
    const int width = (int)box->width, height = (int)box->height;
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    unsigned char *bytes = cairo_image_surface_get_data(image);
    for (int y = 0; y < height && bytes; y++) {
        uint32_t *pixels = (uint32_t *)(bytes + (size_t)y * cairo_image_surface_get_stride(image));
        const double *row = map->values + (size_t)cell_under(height - 1 - y, height, map->rows) * map->columns;
        for (int x = 0, previous = -1; x < width; x++) {
            const int column = cell_under(x, width, map->columns);
            pixels[x] = x > 0 && column == previous ? pixels[x - 1] : pixel_colour(&map->scale, row[column]);
            previous = column;
        }
    }
    cairo_surface_mark_dirty(image);
    cairo_set_source_surface(box->pen, image, box->left, box->top);
    cairo_rectangle(box->pen, box->left, box->top, width, height);
    cairo_fill(box->pen);
    cairo_surface_destroy(image);
}

static void draw_colour_bar(const panel *frame, const chart_axis *scale)
{
    enum { LEVELS = 256 };
    double levels[LEVELS];
    for (int level = 0; level < LEVELS; level++) levels[level] = level / (LEVELS - 1.0);
    panel bar = *frame;
    bar.left += frame->width + BAR_GAP;
    bar.width = BAR_WIDTH;
    bar.height = fmax(frame->height, SHORTEST_BAR);
    bar.top -= bar.height - frame->height; /* upwards, clear of the labels of x */
    paint(&bar, &(raster){levels, 1, LEVELS, {.high = 1}});
    panel_draw_upright_axis(&bar, scale, bar.left + BAR_WIDTH, 1);
    panel_draw_box(&bar);
}

/* Height over width; 1 for edges that give none. */
static double true_aspect(const chart_layout *layout)
{
    const double aspect = fabs((layout->y.high - layout->y.low) / (layout->x.high - layout->x.low));
    return isnormal(aspect) ? aspect : 1;
}

/* The factor by which the short side is stretched: 1, or else 2, 5, 10, 20 and so on. */
static double stretch(double aspect)
{
    enum { MOST_SLENDER = 25, ONCE_STRETCHED = 6 };
    const double slenderness = fmax(aspect, 1 / aspect);
    if (slenderness < MOST_SLENDER * 1.001) return 1;
    const double needed = 0.999 * slenderness / ONCE_STRETCHED, decade = pow(10, floor(log10(needed)));
    return decade * (needed <= 2 * decade ? 2 : needed <= 5 * decade ? 5 : 10);
}

double chart_map_aspect(const chart_layout *layout)
{
    const double aspect = true_aspect(layout);
    return aspect < 1 ? aspect * stretch(aspect) : aspect / stretch(aspect);
}

/* The label of x, with a note if the map is stretched; for free(). */
static char *label_with_stretch(const chart_layout *layout)
{
    const double aspect = true_aspect(layout), factor = stretch(aspect);
    const char *label = layout->x.label ? layout->x.label : "";
    const char *stretched = aspect < 1 ? layout->y.label : layout->x.label;
    return factor == 1 ? allocate_text("%s", label)
                       : allocate_text("%s   (not to scale: %s is stretched %g times)", label,
                                       stretched ? stretched : "the short side", factor);
}

hw_status chart_heat_map(picture *page, const chart_layout *layout, const chart_map *map)
{
    chart_layout edges = *layout;
    edges.x = axis_fit(layout->x, (data_range){0, (double)map->columns}, 0);
    edges.y = axis_fit(layout->y, (data_range){0, (double)map->rows}, 0);
    char *label = label_with_stretch(&edges);
    edges.x.label = label;
    const double reserve = BAR_GAP + BAR_WIDTH + panel_upright_axis_width(page, &map->scale);
    const panel frame = panel_open(page, &edges, reserve, chart_map_aspect(&edges));
    const int columns = (int)fmin((double)map->columns, frame.width), rows = (int)fmin((double)map->rows, frame.height);
    double *values = allocate((size_t)columns * rows, sizeof *values);
    const hw_status status = map->read(map->context, columns, rows, values);
    if (status == HW_OK) {
        paint(&frame, &(raster){values, columns, rows, map->scale});
        panel_draw_axes(&frame);
        draw_colour_bar(&frame, &map->scale);
    }
    free(values);
    free(label);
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
    const int number = page->panels_used++, row = number / page->columns;
    cairo_set_source_surface(page->pen, image, number % page->columns * page->width, row * page->height);
    cairo_paint(page->pen);
    cairo_surface_destroy(image);
}
