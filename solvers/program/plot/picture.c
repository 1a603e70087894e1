/* The page: its panels, and its way to a file. */
#include "program/allocate.h"
#include "program/plot/canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

hw_status picture_create(int width, int height, int columns, int rows, picture **created)
{
    enum { LARGEST_SIDE = 32767 }; /* cairo's */
    *created = NULL;
    if (width < 1 || height < 1 || columns < 1 || rows < 1 || columns > LARGEST_SIDE / width ||
        rows > LARGEST_SIDE / height)
        return hw_error_set(HW_ERR_ARGUMENT, "a picture has from 1 to %d pixels a side.", LARGEST_SIDE);
    cairo_surface_t *recording = cairo_recording_surface_create(
        CAIRO_CONTENT_COLOR_ALPHA, &(cairo_rectangle_t){0, 0, width * columns, height * rows});
    cairo_t *pen = cairo_create(recording);
    cairo_surface_destroy(recording);
    canvas_colour(pen, colour_of_grey(1));
    cairo_paint(pen);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_set_font_options(pen, options);
    cairo_font_options_destroy(options);
    cairo_select_font_face(pen, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen, TEXT_SIZE);
    cairo_set_line_join(pen, CAIRO_LINE_JOIN_ROUND);
    *created = allocate(1, sizeof **created);
    **created = (picture){pen, width, height, columns, rows, .cell = {.width = width, .height = height}, .density = 1};
    return HW_OK;
}

void picture_destroy(picture *page)
{
    if (page) cairo_destroy(page->pen);
    free(page);
}

picture *picture_scratch(int width, int height)
{
    picture *page;
    picture_create(width, height, 1, 1, &page);
    return allocated(page);
}

void picture_place(picture *page, chart_cell cell)
{
    page->cell = cell;
}

chart_cell picture_take_cell(picture *page)
{
    const chart_cell taken = page->cell;
    const int next = ++page->panels_used;
    page->cell = (chart_cell){next % page->columns * page->width, next / page->columns * page->height,
                              .width = page->width, .height = page->height};
    return taken;
}

void picture_set_density(picture *page, double density)
{
    page->density = density;
    if (density == 1) return;
    /* Letters that are spaced for whole pixels look uneven once they are enlarged. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_get_font_options(page->pen, options);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_set_font_options(page->pen, options);
    cairo_font_options_destroy(options);
}

static cairo_status_t replay(const picture *page, cairo_surface_t *surface, double scale)
{
    cairo_t *pen = cairo_create(surface);
    cairo_scale(pen, scale, scale);
    cairo_set_source_surface(pen, cairo_get_target(page->pen), 0, 0);
    cairo_paint(pen);
    const cairo_status_t status = cairo_status(page->pen) ? cairo_status(page->pen) : cairo_status(pen);
    cairo_destroy(pen);
    return status;
}

cairo_surface_t *picture_render(const picture *page)
{
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)(page->density * page->width * page->columns),
                                   (int)(page->density * page->height * page->rows));
    replay(page, image, page->density);
    cairo_surface_flush(image);
    return image;
}

/* A fixed name might be that of an input, or of another process's draft. */
char *picture_draft(const char *path)
{
    return allocate_text("%s.%ld.tmp", path, (long)getpid());
}

hw_status picture_commit(const char *path, const char *failure)
{
    char *draft = picture_draft(path);
    if (!failure && rename(draft, path) != 0) failure = strerror(errno);
    if (failure) remove(draft);
    free(draft);
    return failure ? hw_error_set(HW_ERR_IO, "cannot write %s: %s.", path, failure) : HW_OK;
}

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned count)
{
    return fwrite(bytes, 1, count, stream) == count ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static cairo_status_t write_page(const picture *page, const char *ending, FILE *stream)
{
    const int width = page->width * page->columns, height = page->height * page->rows;
    const bool pixels = strcasecmp(ending, ".png") == 0;
    cairo_surface_t *surface = pixels ? picture_render(page)
                               : strcasecmp(ending, ".svg") == 0
                                   ? cairo_svg_surface_create_for_stream(write_bytes, stream, width, height)
                                   : cairo_pdf_surface_create_for_stream(write_bytes, stream, width, height);
    cairo_status_t status = cairo_status(page->pen);
    if (!status)
        status = pixels ? cairo_surface_write_to_png_stream(surface, write_bytes, stream) : replay(page, surface, 1);
    cairo_surface_finish(surface);
    if (!status) status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    return status;
}

hw_status picture_save(picture *page, const char *path)
{
    const char *ending = strrchr(path, '.');
    if (!ending ||
        (strcasecmp(ending, ".png") != 0 && strcasecmp(ending, ".svg") != 0 && strcasecmp(ending, ".pdf") != 0))
        return hw_error_set(HW_ERR_ARGUMENT, "cannot tell the format of %s. End its name with .png, .svg or .pdf.",
                            path);
    char *draft = picture_draft(path);
    FILE *stream = fopen(draft, "wb");
    const char *failure = stream ? NULL : strerror(errno);
    free(draft);
    if (stream) {
        const cairo_status_t status = write_page(page, ending, stream);
        if (status) failure = ferror(stream) ? strerror(errno) : cairo_status_to_string(status);
        if (fclose(stream) != 0 && !failure) failure = strerror(errno);
    }
    return picture_commit(path, failure);
}
