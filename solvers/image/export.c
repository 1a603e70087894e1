/* From an output's /image to a PNG, a row at a time. */
#include "image/image.h"
#include "program/inspect/inspect.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static hw_status read_row(void *context, hw_index y, double *samples)
{
    const hw_array *image = context;
    hw_slab row = hw_array_whole(image);
    row.start[0] = y;
    row.count[0] = 1;
    return hw_array_read(image, &row, HW_F64, samples);
}

static hw_status export_stored(const hw_reader *stored, const char *path)
{
    const hw_array *image = hw_reader_find(stored, "image");
    const hw_index channels = !image || !image->is_numeric ? 0
                              : image->dimensions == 3     ? image->shape[2]
                                                           : image->dimensions == 2;
    if (channels < 1 || channels > 4 || !bitmap_fits(image->shape[1], image->shape[0]))
        return hw_error_set(HW_ERR_ARGUMENT, "%s has no /image (y, x[, channel]) to draw.", stored->path);
    char *bits = hw_reader_attribute(stored, "bits");
    const bitmap shape = {image->shape[1], image->shape[0], (int)channels, bits && strcmp(bits, "16") == 0 ? 16 : 8,
                          NULL};
    free(bits);
    return bitmap_write(path, &shape, read_row, (void *)image);
}

hw_status image_export(const run_file *file, const char *output, const char *path)
{
    const char *ending = strrchr(path, '.');
    if (!ending || strcasecmp(ending, ".png") != 0)
        return hw_error_set(HW_ERR_ARGUMENT, "an image is written as a PNG, so end the name %s with .png.", path);
    HW_TRY(run_file_spare_inputs(file, path));
    hw_reader *stored = NULL;
    hw_status status = inspect_open(output, &stored);
    if (status == HW_OK) status = export_stored(stored, path);
    hw_reader_close(stored);
    return status;
}
