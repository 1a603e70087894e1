#include "image/bitmap.h"

#include "program/allocate.h"
#include "program/plot/canvas.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

static void give_up(png_structp png, const char *reason)
{
    hw_error_set(HW_ERR_IO, "%s", reason);
    png_longjmp(png, 1);
}

/* libpng warns of harmless things, such as the colour profiles that common editors write. */
static void ignore(png_structp png, const char *warning)
{
    (void)png, (void)warning;
}

static hw_status decode(png_structp png, png_infop info, bool pixels, bitmap *image)
{
    if (setjmp(png_jmpbuf(png)))
        return hw_error_set(HW_ERR_ARGUMENT, "is damaged or cut short (%s).", hw_error_message());
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    image->width = png_get_image_width(png, info);
    image->height = png_get_image_height(png, info);
    if (!bitmap_fits(image->width, image->height))
        return hw_error_set(HW_ERR_ARGUMENT, "has %lld x %lld pixels. " BITMAP_LIMITS, (long long)image->width,
                            (long long)image->height);
    png_set_expand(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image->channels = png_get_channels(png, info);
    image->bits = png_get_bit_depth(png, info);
    if (!pixels) return HW_OK;
    const size_t row_bytes = png_get_rowbytes(png, info);
    image->bytes = calloc(image->height, row_bytes);
    if (!image->bytes) return hw_error_set(HW_ERR_MEMORY, "does not fit in memory.");
    for (int pass = 0; pass < passes; pass++)
        for (hw_index y = 0; y < image->height; y++) png_read_row(png, image->bytes + y * row_bytes, NULL);
    return HW_OK;
}

hw_status bitmap_read(const char *path, bool pixels, bitmap *image)
{
    *image = (bitmap){0};
    FILE *stream = fopen(path, "rb");
    if (!stream) return hw_error_set(HW_ERR_ARGUMENT, "cannot be read: %s.", strerror(errno));
    unsigned char signature[8] = {0};
    if (fread(signature, sizeof signature, 1, stream) != 1 || png_sig_cmp(signature, 0, sizeof signature) != 0) {
        fclose(stream);
        if (png_sig_cmp(signature, 0, 4) == 0)
            return hw_error_set(HW_ERR_ARGUMENT, "is a PNG file that was copied as text. Copy it again, as binary.");
        return hw_error_set(HW_ERR_ARGUMENT, "is not a PNG file. Save or convert it as one; renaming is not enough.");
    }
    png_structp png = allocated(png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, ignore));
    png_infop info = allocated(png_create_info_struct(png));
    png_init_io(png, stream);
    png_set_sig_bytes(png, sizeof signature);
    const hw_status status = decode(png, info, pixels, image);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(stream);
    return status;
}

typedef struct {
    const bitmap *shape;
    hw_status (*row)(void *context, hw_index y, double *samples);
    void *context;
    double *samples;
    unsigned char *bytes;
} row_source;

static hw_status encode_rows(png_structp png, const row_source *source)
{
    const bitmap *shape = source->shape;
    for (hw_index y = 0; y < shape->height; y++) {
        HW_TRY(source->row(source->context, y, source->samples));
        unsigned char *next = source->bytes;
        for (hw_index i = 0; i < shape->width * shape->channels; i++) {
            const long level = lround(fmin(fmax(source->samples[i], 0), (1 << shape->bits) - 1));
            if (shape->bits == 16) *next++ = (unsigned char)(level >> 8);
            *next++ = (unsigned char)level;
        }
        png_write_row(png, source->bytes);
    }
    png_write_end(png, NULL);
    return HW_OK;
}

static hw_status encode(png_structp png, png_infop info, const row_source *source)
{
    static const int kinds[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png))) return HW_ERR_IO;
    const bitmap *shape = source->shape;
    png_set_IHDR(png, info, shape->width, shape->height, shape->bits, kinds[shape->channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    return encode_rows(png, source);
}

hw_status bitmap_write(const char *path, const bitmap *shape,
                       hw_status (*row)(void *context, hw_index y, double *samples), void *context)
{
    char *draft = picture_draft(path);
    FILE *stream = fopen(draft, "wb");
    const char *failure = stream ? NULL : strerror(errno);
    free(draft);
    if (!stream) return picture_commit(path, failure);
    const size_t samples = shape->width * shape->channels;
    const row_source source = {shape, row, context, allocate(samples, sizeof(double)), allocate(samples, 2)};
    png_structp png = allocated(png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, ignore));
    png_infop info = allocated(png_create_info_struct(png));
    png_init_io(png, stream);
    if (encode(png, info, &source) != HW_OK) failure = ferror(stream) ? strerror(errno) : hw_error_message();
    png_destroy_write_struct(&png, &info);
    if (fclose(stream) != 0 && !failure) failure = strerror(errno);
    free(source.samples);
    free(source.bytes);
    return picture_commit(path, failure);
}
