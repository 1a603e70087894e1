/* Maps in files that hold one array and no coordinates: TIFF and NumPy's .npy. All local.
 *
 * A reader says how its file is laid out, learns which part this rank needs, and hands that over a row at a time.
 * Indices are the file's, fastest first. Except in hwi_raster_read, a message is a clause to follow the file's name. */
#ifndef HWI_OUTPUT_RASTER_H
#define HWI_OUTPUT_RASTER_H

#include "output/raster/samples.h"

#include <halowave/field.h>

typedef enum { HWI_NO_RASTER, HWI_TIFF, HWI_NPY, HWI_ZIP } hwi_raster_format;

/* By the file's first bytes. */
hwi_raster_format hwi_raster_format_of(const char *path);

/* Fill this rank's cells. A `dataset` is a mistake, which it explains. */
hw_status hwi_raster_read(hw_field *field, const char *path, const char *dataset, hwi_raster_format format);

/* The field, mapped in the grid's original axes. */
typedef struct {
    const hw_grid_desc *grid;
    hw_type type;
    hw_view view;
} hwi_raster_target;

typedef struct {
    hw_index lengths[3];
    int along[3];     /* 0, 1 and 2 in some order: which of x, y and z each index counts. */
    bool reversed[3]; /* It starts at the high end. */
} hwi_raster_layout;

/* Where a file's values go. */
typedef struct {
    hw_type type;
    hw_box needed;
    char *first; /* The cell for needed.lo. */
    hw_index stride[3];
} hwi_raster;

/* Axes of length 1 are ignored on both sides. `holds` is what a refusal says of the file: "has shape (4, 3)". */
hw_status hwi_raster_place(const hwi_raster_target *target, const hwi_raster_layout *layout, const char *holds,
                           hwi_raster *raster);

/* Store a run of needed values from `at` on. Returns the number in it of the first that the field's type cannot hold,
 * or their count. */
hw_index hwi_raster_store(const hwi_raster *raster, const hw_index at[3], const hwi_run *run);

hw_status hwi_npy_read(const hwi_raster_target *target, const char *path);
hw_status hwi_tiff_read(const hwi_raster_target *target, const char *path);

#endif
