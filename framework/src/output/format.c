#include "output/format.h"

#include "output/hdf5/attributes.h"
#include "output/hdf5/datasets.h"

#include <limits.h>
#include <math.h>

bool hwi_format_is_output(hid_t file)
{
    return H5Aexists(file, HWI_LIBRARY_ATTRIBUTE) > 0;
}

int hwi_format_version(hid_t file)
{
    const hwi_numbers version = hwi_attribute_numbers(file, HWI_FORMAT_ATTRIBUTE);
    return version.count == 1 ? (int)fmin(fmax(version.values[0], 0), INT_MAX) : 0;
}

hw_status hwi_format_check_version(hid_t file, const char *path)
{
    const int version = hwi_format_version(file);
    if (version <= HWI_FORMAT_VERSION || !hwi_format_is_output(file)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%s has format version %d; halowave %s reads version %d. Use a newer one.",
                        path, version, hw_version(), HWI_FORMAT_VERSION);
}

/* Frames are finished in order, and the others' times are NaN. */
hw_index hwi_format_finished_frames(hwi_h5_context *h5, hid_t time, hw_index reserved)
{
    hw_index finished = 0;
    while (finished < reserved) {
        const hw_index middle = finished + (reserved - finished) / 2;
        if (isnan(hwi_h5_read_value(h5, time, middle)))
            reserved = middle;
        else
            finished = middle + 1;
    }
    return finished;
}
