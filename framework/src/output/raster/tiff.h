/* What the parts of the TIFF reader share. A page is the directory that libtiff has read last. */
#ifndef HWI_OUTPUT_TIFF_H
#define HWI_OUTPUT_TIFF_H

#include "output/raster/raster.h"

#include <tiffio.h>

typedef struct {
    hw_index columns, rows; /* As stored. */
    int orientation;
    hwi_sample_type type;
    int samples, colours; /* Of a pixel. The colours are 1 or 3, and come first. */
    bool has_alpha;       /* After the colours. */
    bool is_planar;       /* Each sample has strips or tiles of its own. */
    double missing;       /* GDAL's mark, or NaN. */
} hwi_tiff_page;

/* tiff.c */

/* Fail with what libtiff complained of. */
hw_status hwi_tiff_refuse(void);

/* Whether it has complained of the page's pixels. */
bool hwi_tiff_complained(void);

/* tiff_page.c */

/* Whether the page is a thumbnail, a level of a pyramid or a mask. */
bool hwi_tiff_is_auxiliary(TIFF *file);

/* Refuses a page that is not one number a pixel. */
hw_status hwi_tiff_describe(TIFF *file, hwi_tiff_page *page);

hwi_raster_layout hwi_tiff_layout(const hwi_tiff_page *page, hw_index pages);

/* The number of images by ImageJ's description of the first page; 0 if it gives none. Refuses a hyperstack. */
hw_status hwi_tiff_count_imagej(TIFF *file, hw_index *images);

/* tiff_pixels.c */

/* Store what is needed of the page, which is number `number` of the stack. */
hw_status hwi_tiff_read_page(TIFF *file, const hwi_tiff_page *page, hw_index number, const hwi_raster *raster);

/* Store what is needed of `pages` images that follow one another from the page's own, as ImageJ saves over 4 GB. */
hw_status hwi_tiff_read_contiguous(TIFF *file, const hwi_tiff_page *page, hw_index pages, const hwi_raster *raster);

#endif
