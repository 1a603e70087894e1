/* Decoding a TIFF page a block at a time: a tile, or a strip, which is a tile as wide as the page. */
#include "core/box.h"
#include "output/disk.h"
#include "output/map/fit.h"
#include "output/raster/tiff.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const hwi_tiff_page *page;
    const hwi_raster *raster;
    hw_box block; /* The pixels that `bytes` has room for. */
    hw_index row_bytes, plane_bytes;
    hwi_run grey, other;
    unsigned char bytes[];
} decoder;

static hw_status create_decoder(const hwi_tiff_page *page, const hwi_raster *raster, hw_index columns, hw_index rows,
                                decoder **made)
{
    const hw_index planes = page->is_planar ? page->samples : 1;
    const hw_index row_bytes = (columns * (page->samples / planes) * page->type.bits + 7) / 8;
    HW_TRY(hw_memory_check_process((double)planes * (double)rows * (double)row_bytes, "a TIFF's strip or tile"));
    if (!(*made = calloc(1, sizeof **made + planes * rows * row_bytes))) return hwi_out_of_memory("reading a TIFF");
    (*made)->page = page;
    (*made)->raster = raster;
    (*made)->row_bytes = row_bytes;
    (*made)->plane_bytes = rows * row_bytes;
    return HW_OK;
}

static void decode(const decoder *self, const hw_index at[3], hw_index count, int sample, hwi_run *run)
{
    const hwi_tiff_page *page = self->page;
    const unsigned char *row = self->bytes + (at[1] - self->block.lo[1]) * self->row_bytes;
    const hw_index column = at[0] - self->block.lo[0];
    if (page->is_planar)
        hwi_samples_decode(page->type, row + sample * self->plane_bytes, column, 1, count, run);
    else
        hwi_samples_decode(page->type, row, column * page->samples + sample, page->samples, count, run);
}

static hwi_text name_pixel(const hw_index at[3], hw_index further)
{
    hwi_text place;
    snprintf(place.text, sizeof place.text, "pixel (%lld, %lld) of page %lld", (long long)at[0] + further,
             (long long)at[1], (long long)at[2] + 1);
    return place;
}

static hw_status check_grey(decoder *self, const hw_index at[3], int sample)
{
    decode(self, at, self->grey.count, sample, &self->other);
    for (hw_index pixel = 0; pixel < self->grey.count; pixel++)
        if (self->other.integers[pixel] != self->grey.integers[pixel])
            return hw_error_set(
                HW_ERR_ARGUMENT,
                "is in colour at %s, but a map has one value a cell. Save it as grey, or with a palette.",
                name_pixel(at, pixel).text);
    return HW_OK;
}

static hw_status check_opaque(decoder *self, const hw_index at[3])
{
    const hwi_sample_type type = self->page->type;
    const double opaque = type.kind == HWI_REAL ? 1 : ldexp(1, type.bits - (type.kind == HWI_SIGNED)) - 1;
    decode(self, at, self->grey.count, self->page->colours, &self->other);
    for (hw_index pixel = 0; pixel < self->grey.count; pixel++)
        if (self->other.numbers[pixel] < opaque)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "is transparent at %s, which so has no value. Save it without transparency.",
                                name_pixel(at, pixel).text);
    return HW_OK;
}

static hw_status store_run(decoder *self, const hw_index at[3], hw_index count)
{
    const hwi_tiff_page *page = self->page;
    double *numbers = self->grey.numbers;
    decode(self, at, count, 0, &self->grey);
    for (int sample = 1; sample < page->colours; sample++) HW_TRY(check_grey(self, at, sample));
    if (page->has_alpha) HW_TRY(check_opaque(self, at));
    for (hw_index pixel = 0; pixel < count && !isnan(page->missing); pixel++)
        if (numbers[pixel] == page->missing) numbers[pixel] = NAN;
    const hw_index bad = hwi_raster_store(self->raster, at, &self->grey);
    return bad < count ? hwi_refuse_value(self->raster->type, numbers[bad], name_pixel(at, bad).text) : HW_OK;
}

static hw_status store_block(decoder *self)
{
    const hw_box part = hwi_box_intersect(self->block, self->raster->needed);
    for (hw_index row = part.lo[1]; row < part.hi[1]; row++)
        for (hw_index first = part.lo[0]; first < part.hi[0]; first += HWI_RUN_SAMPLES)
            HW_TRY(store_run(self, (hw_index[]){first, row, part.lo[2]}, hwi_min(HWI_RUN_SAMPLES, part.hi[0] - first)));
    return HW_OK;
}

/* A tile is whole even at the page's edge, but the last strip is not. */
static hw_status load_block(decoder *self, TIFF *file)
{
    const hwi_tiff_page *page = self->page;
    const uint32_t x = (uint32_t)self->block.lo[0], y = (uint32_t)self->block.lo[1];
    const bool tiled = TIFFIsTiled(file);
    const tmsize_t size = tiled ? self->plane_bytes : (hwi_min(self->block.hi[1], page->rows) - y) * self->row_bytes;
    for (int plane = 0; plane < (page->is_planar ? page->samples : 1); plane++) {
        void *bytes = self->bytes + plane * self->plane_bytes;
        const tmsize_t read = tiled ? TIFFReadEncodedTile(file, TIFFComputeTile(file, x, y, 0, plane), bytes, size)
                                    : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, y, plane), bytes, size);
        if (read != size || hwi_tiff_complained()) return hwi_tiff_refuse();
    }
    return HW_OK;
}

static hw_status read_blocks(decoder *self, TIFF *file, hw_index number, hw_index columns, hw_index rows)
{
    const hw_box needed = self->raster->needed;
    for (hw_index y = needed.lo[1] / rows * rows; y < needed.hi[1]; y += rows)
        for (hw_index x = needed.lo[0] / columns * columns; x < needed.hi[0]; x += columns) {
            self->block = (hw_box){{x, y, number}, {x + columns, y + rows, number + 1}};
            HW_TRY(load_block(self, file));
            HW_TRY(store_block(self));
        }
    return HW_OK;
}

hw_status hwi_tiff_read_page(TIFF *file, const hwi_tiff_page *page, hw_index number, const hwi_raster *raster)
{
    uint32_t columns = (uint32_t)page->columns, rows = (uint32_t)page->rows;
    if (TIFFIsTiled(file)) TIFFGetField(file, TIFFTAG_TILEWIDTH, &columns);
    TIFFGetField(file, TIFFIsTiled(file) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &rows);
    if (!TIFFIsTiled(file)) rows = (uint32_t)hwi_min(rows, page->rows);
    if (columns == 0 || rows == 0) return hwi_tiff_refuse();
    if ((double)columns * rows > 0x1p26 + 16 * (double)page->columns * (double)page->rows)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "has tiles of %u x %u pixels, far larger than its pages. It may be damaged.", columns,
                            rows);
    decoder *self;
    HW_TRY(create_decoder(page, raster, columns, rows, &self));
    const hw_status status = read_blocks(self, file, number, columns, rows);
    free(self);
    return status;
}

static hw_status read_rows(decoder *self, hwi_file file, hw_index start)
{
    const hw_box needed = self->raster->needed;
    for (hw_index number = needed.lo[2]; number < needed.hi[2]; number++)
        for (hw_index row = needed.lo[1]; row < needed.hi[1]; row++) {
            self->block = (hw_box){{0, row, number}, {self->page->columns, row + 1, number + 1}};
            const hw_index offset = start + (number * self->page->rows + row) * self->row_bytes;
            HW_TRY(hwi_file_read(file, offset, self->bytes, self->row_bytes));
            HW_TRY(store_block(self));
        }
    return HW_OK;
}

hw_status hwi_tiff_read_contiguous(TIFF *file, const hwi_tiff_page *page, hw_index pages, const hwi_raster *raster)
{
    uint16_t compression = COMPRESSION_NONE;
    const uint64_t *offsets = NULL, length = TIFFGetSizeProc(file)(TIFFClientdata(file));
    TIFFGetField(file, TIFFTAG_COMPRESSION, &compression);
    TIFFGetField(file, TIFFTAG_STRIPOFFSETS, &offsets);
    const uint64_t bytes = TIFFScanlineSize64(file) * page->rows * pages;
    if (compression != COMPRESSION_NONE || TIFFIsTiled(file) || (page->is_planar && page->samples > 1) || !offsets ||
        *offsets > length || bytes > length - *offsets)
        return hw_error_set(HW_ERR_ARGUMENT, "should have %lld images by its ImageJ description, but is cut short.",
                            (long long)pages);
    hwi_tiff_page stored = *page;
    stored.type.swapped = TIFFIsByteSwapped(file);
    decoder *self;
    HW_TRY(create_decoder(&stored, raster, page->columns, 1, &self));
    const hw_status status =
        read_rows(self, (hwi_file){TIFFFileName(file), .descriptor = TIFFFileno(file)}, (hw_index)*offsets);
    free(self);
    return status;
}
