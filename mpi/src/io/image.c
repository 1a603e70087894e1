#include "io/image.h"

#include <stdlib.h>

enum { FEWEST_RUNS = 16, LONGEST_MAPPED_PERIOD = 4096, LONGEST_COPIED_PERIOD = 8192 };

int64_t hwm_image_longest_period(const hwm_file *file)
{
    if (!file->descriptor.readable) return 0;
    if (file->settings.locks) return LONGEST_COPIED_PERIOD;
    return file->descriptor.system >= HWM_ON_LOCAL ? LONGEST_MAPPED_PERIOD : 0;
}

/* What lies behind the file's end stays zero. */
static char *copy_of(const hwm_descriptor *descriptor, hwm_file_range range)
{
    int64_t found = 0;
    char *copy = calloc(1, range.high - range.low);
    if (copy && !hwm_descriptor_read(descriptor, copy, range.high - range.low, range.low, &found)) return copy;
    free(copy);
    return NULL;
}

bool hwm_image_open(hwm_file_image *image, const hwm_file *file, hwm_file_range range, int64_t runs)
{
    if (runs < FEWEST_RUNS || (range.high - range.low) / runs > hwm_image_longest_period(file)) return false;
    *image = (hwm_file_image){.range = range, .mapped = !file->settings.locks};
    image->bytes = (image->mapped ? hwm_descriptor_map : copy_of)(&file->descriptor, range);
    return image->bytes;
}

int hwm_image_close(hwm_file_image *image, const hwm_file *file)
{
    hwm_file_range range = image->range;
    if (image->mapped) {
        hwm_descriptor_unmap(image->bytes, range);
        return MPI_SUCCESS;
    }
    int64_t written = 0;
    int error = hwm_descriptor_write(&file->descriptor, image->bytes, range.high - range.low, range.low, &written);
    free(image->bytes);
    return error;
}
