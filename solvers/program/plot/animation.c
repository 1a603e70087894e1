/* GIF through giflib. One fixed palette of the charts' own colours serves all frames, so nothing flickers. */
#include "program/allocate.h"
#include "program/plot/canvas.h"

#include <errno.h>
#include <gif_lib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLOURS = 256, GREYS = 32, TINTS = 4, SCALE = COLOURS - GREYS - LINE_COLOURS * TINTS, REMEMBERED = 1 << 14 };

struct animation {
    const char *path;
    FILE *stream;
    GifFileType *gif;
    int delay; /* in hundredths of a second */
    GifColorType palette[COLOURS];
    uint32_t nearest[REMEMBERED]; /* a pixel's colour, and in the top byte its entry of the palette */
};

static colour palette_colour(int entry, bool diverging)
{
    if (entry < GREYS) return colour_of_grey(entry / (GREYS - 1.0));
    if ((entry -= GREYS) < SCALE) return colour_of_scale(entry / (SCALE - 1.0), diverging);
    entry -= SCALE;
    return colour_between(colour_of_line(entry / TINTS), colour_of_grey(1), entry % TINTS / (double)TINTS);
}

animation *animation_start(const char *path, double seconds_a_frame, bool diverging)
{
    animation *self = allocate(1, sizeof *self);
    self->path = path;
    self->delay = (int)lround(100 * seconds_a_frame);
    for (int entry = 0; entry < COLOURS; entry++) {
        const colour ink = palette_colour(entry, diverging);
        self->palette[entry] = (GifColorType){lround(255 * ink.red), lround(255 * ink.green), lround(255 * ink.blue)};
    }
    return self; /* entry 0 is black, so zeros in `nearest` are already right */
}

static GifPixelType nearest_entry(animation *self, uint32_t pixel)
{
    pixel &= 0xffffff;
    uint32_t *slot = &self->nearest[(pixel * 2654435761U >> 16) % REMEMBERED];
    if ((*slot & 0xffffff) == pixel) return *slot >> 24;
    int least = INT32_MAX;
    for (uint32_t entry = 0; entry < COLOURS; entry++) {
        const GifColorType *ink = &self->palette[entry];
        const int red = ink->Red - (int)(pixel >> 16), green = ink->Green - (int)(pixel >> 8 & 255);
        const int blue = ink->Blue - (int)(pixel & 255), distance = red * red + green * green + blue * blue;
        if (distance < least) *slot = entry << 24 | pixel;
        if (distance < least) least = distance;
    }
    return *slot >> 24;
}

static int write_bytes(GifFileType *gif, const GifByteType *bytes, int count)
{
    return (int)fwrite(bytes, 1, count, gif->UserData);
}

static bool write_header(animation *self, int width, int height)
{
    char *draft = picture_draft(self->path);
    self->stream = fopen(draft, "wb");
    free(draft);
    if (!self->stream) return false;
    GifFileType *gif = self->gif = allocated(EGifOpen(self->stream, write_bytes, NULL));
    EGifSetGifVersion(gif, true);
    const ColorMapObject palette = {.ColorCount = COLOURS, .BitsPerPixel = 8, .Colors = self->palette};
    static const unsigned char loop_for_ever[3] = {1, 0, 0};
    return EGifPutScreenDesc(gif, width, height, 8, 0, &palette) &&
           EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) && EGifPutExtensionBlock(gif, 11, "NETSCAPE2.0") &&
           EGifPutExtensionBlock(gif, sizeof loop_for_ever, loop_for_ever) && EGifPutExtensionTrailer(gif);
}

static bool write_frame(animation *self, cairo_surface_t *image, int delay)
{
    const int width = cairo_image_surface_get_width(image), height = cairo_image_surface_get_height(image);
    const unsigned char *bytes = allocated(cairo_image_surface_get_data(image));
    if (!self->gif && !write_header(self, width, height)) return false;
    GifByteType control[4];
    EGifGCBToExtension(&(GraphicsControlBlock){DISPOSE_DO_NOT, false, delay, NO_TRANSPARENT_COLOR}, control);
    bool written = EGifPutExtension(self->gif, GRAPHICS_EXT_FUNC_CODE, sizeof control, control) &&
                   EGifPutImageDesc(self->gif, 0, 0, width, height, false, NULL);
    GifPixelType *row = allocate(width, sizeof *row);
    for (int y = 0; y < height && written; y++) {
        const uint32_t *pixels = (const uint32_t *)(bytes + (size_t)y * cairo_image_surface_get_stride(image));
        for (int x = 0; x < width; x++) row[x] = nearest_entry(self, pixels[x]);
        written = EGifPutLine(self->gif, row, width);
    }
    free(row);
    return written;
}

hw_status animation_add(animation *self, const picture *page, bool last)
{
    enum { FINAL_PAUSE = 100 };
    cairo_surface_t *image = picture_render(page);
    const bool written = write_frame(self, image, last ? FINAL_PAUSE : self->delay);
    const hw_status status = written ? HW_OK : picture_commit(self->path, strerror(errno));
    cairo_surface_destroy(image);
    return status;
}

hw_status animation_finish(animation *self, hw_status status)
{
    bool written = !self->gif || EGifCloseFile(self->gif, NULL);
    if (self->stream) written &= fclose(self->stream) == 0;
    if (status == HW_OK) {
        status = picture_commit(self->path, written ? NULL : strerror(errno));
    } else {
        char *draft = picture_draft(self->path);
        remove(draft);
        free(draft);
    }
    free(self);
    return status;
}
