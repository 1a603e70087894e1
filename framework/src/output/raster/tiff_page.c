/* What a TIFF page's tags say. */
#include "output/raster/tiff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GDAL_NODATA_TAG = 42113 };

static int short_tag(TIFF *file, uint32_t tag, uint16_t otherwise)
{
    TIFFGetField(file, tag, &otherwise);
    return otherwise;
}

static hw_index long_tag(TIFF *file, uint32_t tag, uint32_t otherwise)
{
    TIFFGetField(file, tag, &otherwise);
    return otherwise;
}

bool hwi_tiff_is_auxiliary(TIFF *file)
{
    return long_tag(file, TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static hw_status describe_type(TIFF *file, hwi_sample_type *type)
{
    const int format = short_tag(file, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const int bits = short_tag(file, TIFFTAG_BITSPERSAMPLE, 1);
    if (format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP)
        return hw_error_set(HW_ERR_ARGUMENT, "holds complex numbers, not real ones.");
    const bool real = format == SAMPLEFORMAT_IEEEFP;
    *type = (hwi_sample_type){.kind = real                         ? HWI_REAL
                                      : format == SAMPLEFORMAT_INT ? HWI_SIGNED
                                                                   : HWI_UNSIGNED,
                              .bits = bits};
    if (bits == 16 || bits == 32 || bits == 64 || (!real && bits >= 1 && bits < 16)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "has %s of %d bits. Save it with 16, 32 or 64.", real ? "floats" : "integers",
                        bits);
}

static hw_status describe_pixel(TIFF *file, hwi_tiff_page *page)
{
    int photometric = short_tag(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (photometric == PHOTOMETRIC_YCBCR && short_tag(file, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG &&
        !page->is_planar && TIFFSetField(file, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        photometric = PHOTOMETRIC_RGB;
    if (photometric > PHOTOMETRIC_PALETTE)
        return hw_error_set(HW_ERR_ARGUMENT, "is in colour, but a map has one value a cell. Save it as grey.");
    uint16_t extras = 0, *meanings = NULL;
    TIFFGetField(file, TIFFTAG_EXTRASAMPLES, &extras, &meanings);
    page->colours = photometric == PHOTOMETRIC_RGB ? 3 : 1;
    page->samples = short_tag(file, TIFFTAG_SAMPLESPERPIXEL, 1);
    page->has_alpha = page->samples == page->colours + 1 && extras == 1 && meanings[0] != EXTRASAMPLE_UNSPECIFIED;
    const bool is_padded = page->colours == 3 && page->samples == 4;
    if (page->samples == page->colours + page->has_alpha || is_padded) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "has %d channels, but a map has one value a cell. Save one of them as grey.",
                        page->samples);
}

/* libtiff gives a tag that it does not know with a count before it. */
static double missing_mark(TIFF *file, hwi_sample_type type)
{
    const TIFFField *field = TIFFFindField(file, GDAL_NODATA_TAG, TIFF_ASCII);
    const char *text = NULL;
    uint32_t count = 0;
    if (field && !TIFFFieldPassCount(field) && TIFFGetField(file, GDAL_NODATA_TAG, &text) && text)
        count = strlen(text);
    else if (field && TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        TIFFGetField(file, GDAL_NODATA_TAG, &count, &text);
    char digits[64] = "", *end;
    if (text && count < sizeof digits) memcpy(digits, text, count);
    const double mark = strtod(digits, &end);
    return end == digits ? NAN : type.kind == HWI_REAL && type.bits == 32 ? (float)mark : mark;
}

hw_status hwi_tiff_describe(TIFF *file, hwi_tiff_page *page)
{
    *page = (hwi_tiff_page){.columns = long_tag(file, TIFFTAG_IMAGEWIDTH, 0),
                            .rows = long_tag(file, TIFFTAG_IMAGELENGTH, 0),
                            .orientation = short_tag(file, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT),
                            .is_planar = short_tag(file, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE};
    const int compression = short_tag(file, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!TIFFIsCODECConfigured((uint16_t)compression))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "has compression %d, which this libtiff lacks. Save it with Deflate or LZW.", compression);
    if (long_tag(file, TIFFTAG_IMAGEDEPTH, 1) > 1)
        return hw_error_set(HW_ERR_ARGUMENT, "holds a volume in one page. Save it with a page for each slice.");
    HW_TRY(describe_type(file, &page->type));
    page->missing = missing_mark(file, page->type);
    return describe_pixel(file, page);
}

/* An orientation says at which side of the picture the first row lies, and at which the first column. */
hwi_raster_layout hwi_tiff_layout(const hwi_tiff_page *page, hw_index pages)
{
    const int corner = (page->orientation - ORIENTATION_TOPLEFT) % 4; /* of the first pixel, clockwise from top left */
    const bool turned = page->orientation >= ORIENTATION_LEFTTOP, right = corner == 1 || corner == 2, top = corner < 2;
    return (hwi_raster_layout){.lengths = {page->columns, page->rows, pages},
                               .along = {turned, !turned, 2},
                               .reversed = {turned ? top : right, turned ? right : top, false}};
}

static hw_index imagej_count(const char *description, const char *key)
{
    const char *line = strstr(description, key);
    return line ? strtoll(line + strlen(key), NULL, 10) : 1;
}

hw_status hwi_tiff_count_imagej(TIFF *file, hw_index *images)
{
    const char *text = NULL;
    *images = 0;
    if (!TIFFGetField(file, TIFFTAG_IMAGEDESCRIPTION, &text) || !text || strncmp(text, "ImageJ=", 7) != 0) return HW_OK;
    *images = imagej_count(text, "\nimages=");
    const hw_index channels = imagej_count(text, "\nchannels="), slices = imagej_count(text, "\nslices=");
    const hw_index frames = imagej_count(text, "\nframes=");
    if ((channels > 1) + (slices > 1) + (frames > 1) <= 1) return HW_OK;
    return hw_error_set(
        HW_ERR_ARGUMENT,
        "is a hyperstack, with channels = %lld, slices = %lld and frames = %lld. Save one channel of one "
        "frame.",
        (long long)channels, (long long)slices, (long long)frames);
}
