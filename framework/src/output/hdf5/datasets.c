#include "output/hdf5/datasets.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_classic_netcdf(const char *path)
{
    char start[4] = "";
    FILE *stream = fopen(path, "rb");
    const bool classic = stream && fread(start, 1, 4, stream) == 4 && memcmp(start, "CDF", 3) == 0 && start[3] <= 5;
    if (stream) fclose(stream);
    return classic;
}

hw_status hwi_h5_open_input(hwi_h5_context *h5, const char *path, hid_t properties, const char *remedy, hid_t *file)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot read %s: %s.", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return hw_error_set(HW_ERR_ARGUMENT, "%s is not an HDF5 file, but a folder, a pipe or a device.", path);
    if (is_classic_netcdf(path))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "%s is a classic netCDF-3 file. Save it as netCDF-4, or convert it: nccopy -k nc4 OLD NEW.",
                            path);
    if (H5Fis_hdf5(path) <= 0) return hw_error_set(HW_ERR_ARGUMENT, "%s is not an HDF5 file. %s", path, remedy);
    *file = hwi_h5_keep(h5, H5Fopen(path, H5F_ACC_RDONLY, properties));
    if (*file >= 0) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "cannot read %s: %s. It may be damaged or cut short.", path, h5->reason);
}

bool hwi_h5_is_numeric(hid_t type)
{
    const H5T_class_t class = H5Tget_class(type);
    return class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM || class == H5T_BITFIELD;
}

hwi_text hwi_h5_type_name(hid_t type)
{
    const H5T_class_t class = H5Tget_class(type);
    const bool is_unsigned = class != H5T_FLOAT && (class == H5T_BITFIELD || H5Tget_sign(type) == H5T_SGN_NONE);
    hwi_text name;
    snprintf(name.text, sizeof name.text, "%s%s%zu", is_unsigned ? "u" : "", class == H5T_FLOAT ? "float" : "int",
             8 * H5Tget_size(type));
    return name;
}

/* HDF5 does not turn bit fields into numbers, and takes every enumeration to have this machine's byte order.
 * Those are read as they are stored, and then converted as the integers that they are. */
static void read_as_integers(hwi_h5_context *h5, hid_t dataset, hid_t stored, hid_t memory, hid_t space, hid_t as,
                             void *values)
{
    const bool is_enum = H5Tget_class(stored) == H5T_ENUM;
    const hid_t integer = is_enum ? hwi_h5_keep(h5, H5Tget_super(stored)) : H5T_NATIVE_UINT64;
    const size_t count = hwi_max(H5Sget_simple_extent_npoints(memory), 0);
    void *buffer = calloc(count + 1, H5Tget_size(integer) + H5Tget_size(as));
    if (!buffer)
        hwi_h5_fail(h5, "out of memory");
    else if (H5Dread(dataset, is_enum ? stored : H5T_NATIVE_B64, memory, space, H5P_DEFAULT, buffer) >= 0 &&
             H5Tconvert(integer, as, count, buffer, NULL, H5P_DEFAULT) >= 0)
        memcpy(values, buffer, count * H5Tget_size(as));
    free(buffer);
}

void hwi_h5_read(hwi_h5_context *h5, hid_t dataset, const hsize_t *start, const hsize_t *count, hid_t as, void *values)
{
    const int mark = h5->count;
    const hid_t stored = hwi_h5_keep(h5, H5Dget_type(dataset)), space = hwi_h5_keep(h5, H5Dget_space(dataset));
    const int length = H5Sget_simple_extent_ndims(space);
    const hid_t memory = hwi_h5_keep(h5, H5Screate_simple(length, count, NULL));
    if (length > 0) H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL);
    if (H5Tget_class(stored) == H5T_ENUM || H5Tget_class(stored) == H5T_BITFIELD)
        read_as_integers(h5, dataset, stored, memory, space, as, values);
    else
        H5Dread(dataset, as, memory, space, H5P_DEFAULT, values);
    hwi_h5_release(h5, mark);
}

double hwi_h5_read_value(hwi_h5_context *h5, hid_t dataset, hw_index index)
{
    double value = NAN;
    hwi_h5_read(h5, dataset, (hsize_t[H5S_MAX_RANK]){index}, (hsize_t[H5S_MAX_RANK]){1}, H5T_NATIVE_DOUBLE, &value);
    return value;
}

/* A filter is blamed only after a failure, because chunks that it did not shrink are stored and read without it. */
hwi_text hwi_h5_missing_filter(hwi_h5_context *h5, hid_t dataset)
{
    const hid_t creation = hwi_h5_keep(h5, H5Dget_create_plist(dataset));
    hwi_text clause = {""};
    for (int which = 0; which < H5Pget_nfilters(creation) && !*clause.text; which++) {
        char name[64] = "";
        size_t values = 0;
        const H5Z_filter_t filter = H5Pget_filter2(creation, which, NULL, &values, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            snprintf(clause.text, sizeof clause.text,
                     "is compressed with filter %d (%s), which this HDF5 lacks. Save it with gzip, or install that "
                     "plugin and, if need be, set HDF5_PLUGIN_PATH.",
                     filter, name);
    }
    return clause;
}
