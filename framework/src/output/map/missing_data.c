/* Refusing a map with missing data. HDF5 silently reads zeros from chunks that were never written and from a virtual
 * dataset's lost sources. Where a dataset's author chose a fill value, its gaps stand for that. A lost source never
 * does. */
#include "output/map/map.h"
#include "output/map/virtual.h"

#include <math.h>
#include <string.h>

static hw_status check_dataset(hid_t dataset, hid_t selection, int nesting);

/* netCDF gives bytes a fill value that nobody chose, and that does not mark a cell as missing either. */
static bool has_netcdf_byte_fill(hwi_h5_context *h5, hid_t dataset)
{
    return H5Tget_size(hwi_h5_keep(h5, H5Dget_type(dataset))) == 1 && H5Aexists(dataset, "_FillValue") <= 0 &&
           H5Aexists(hwi_h5_keep(h5, H5Iget_file_id(dataset)), "_NCProperties") > 0;
}

static bool fills_gaps(hwi_h5_context *h5, hid_t dataset, hid_t creation)
{
    H5D_fill_value_t value = H5D_FILL_VALUE_UNDEFINED;
    H5D_fill_time_t time = H5D_FILL_TIME_NEVER;
    H5Pfill_value_defined(creation, &value);
    H5Pget_fill_time(creation, &time);
    return value == H5D_FILL_VALUE_USER_DEFINED && time != H5D_FILL_TIME_NEVER && !has_netcdf_byte_fill(h5, dataset);
}

static hw_status refuse_unwritten(const hsize_t *index, int length)
{
    return hw_error_set(HW_ERR_ARGUMENT,
                        "was never written at index (%s). Write all of it, or create it with a fill value that such "
                        "cells are to have.",
                        hwi_format_indices(index, length).text);
}

static hw_status check_chunks(hid_t dataset, hid_t creation, hid_t selection)
{
    hsize_t chunk[H5S_MAX_RANK], low[H5S_MAX_RANK], high[H5S_MAX_RANK], at[H5S_MAX_RANK];
    const int length = H5Pget_chunk(creation, H5S_MAX_RANK, chunk);
    if (length <= 0 || H5Sget_select_bounds(selection, low, high) < 0) return HW_OK;
    for (int position = 0; position < length; position++)
        at[position] = low[position] -= low[position] % chunk[position];
    for (int position = 0; position >= 0;) {
        hsize_t bytes = 0;
        if (H5Dget_chunk_storage_size(dataset, at, &bytes) < 0 || bytes == 0) return refuse_unwritten(at, length);
        for (position = length - 1; position >= 0 && (at[position] += chunk[position]) > high[position]; position--)
            at[position] = low[position];
    }
    return HW_OK;
}

/* A mapping without an end grows with its source. */
static bool is_unlimited(hid_t target)
{
    hsize_t start[H5S_MAX_RANK], stride[H5S_MAX_RANK], count[H5S_MAX_RANK], block[H5S_MAX_RANK];
    if (H5Sget_select_type(target) != H5S_SEL_HYPERSLABS ||
        H5Sget_regular_hyperslab(target, start, stride, count, block) < 0)
        return false;
    for (int position = 0; position < H5Sget_simple_extent_ndims(target); position++)
        if (count[position] == H5S_UNLIMITED || block[position] == H5S_UNLIMITED) return true;
    return false;
}

/* Stops at an attribute of a source that the virtual dataset, the context, does not repeat. */
static herr_t compare_attribute(hid_t source, const char *name, const H5A_info_t *info, void *context)
{
    (void)info;
    const hid_t dataset = *(const hid_t *)context;
    if (!hwi_packing_uses(name)) return 0;
    const hwi_numbers own = hwi_attribute_numbers(dataset, name), theirs = hwi_attribute_numbers(source, name);
    bool same = H5Aexists(dataset, name) > 0 && own.count == theirs.count;
    for (int at = 0; at < HWI_MOST_NUMBERS; at++) same &= (float)own.values[at] == (float)theirs.values[at];
    if (same || isnan(theirs.values[0])) return 0;
    hw_error_set(HW_ERR_ARGUMENT, "has its own %s. Give the virtual dataset the same, or unpack this one.", name);
    return 1;
}

/* A virtual dataset has its sources' stored numbers, but not the attributes that give them their meaning. */
static hw_status check_attributes(hid_t dataset, hid_t source)
{
    const herr_t stopped = H5Aiterate2(source, H5_INDEX_NAME, H5_ITER_INC, NULL, compare_attribute, &dataset);
    return stopped > 0 ? HW_ERR_ARGUMENT : HW_OK;
}

/* The part of a source that a mapping takes must be there too. */
static hw_status check_part(hwi_h5_context *h5, hid_t source, hid_t part, int nesting)
{
    const hid_t whole = hwi_h5_keep(h5, H5Dget_space(source));
    if (H5Sget_select_type(part) == H5S_SEL_ALL || is_unlimited(part)) return check_dataset(source, whole, nesting);
    hsize_t shape[H5S_MAX_RANK], low[H5S_MAX_RANK], high[H5S_MAX_RANK];
    const int length = H5Sget_simple_extent_dims(whole, shape, NULL);
    if (H5Sget_select_bounds(part, low, high) < 0 || H5Sget_simple_extent_ndims(part) != length) return HW_OK;
    for (int position = 0; position < length; position++)
        if (high[position] >= shape[position])
            return hw_error_set(HW_ERR_ARGUMENT, "has shape (%s), but is needed up to index (%s). Write the rest.",
                                hwi_format_indices(shape, length).text, hwi_format_indices(high, length).text);
    return check_dataset(source, part, nesting);
}

/* With the properties that HDF5 will use, so that what it cannot open, such as a locked file, fails here too. */
static hid_t open_source_file(hwi_h5_context *h5, hid_t dataset, const char *name, const char *path)
{
    const hid_t holder = hwi_h5_keep(h5, H5Iget_file_id(dataset));
    if (strcmp(name, ".") == 0) return holder;
    h5->failed = false; /* so that the reason is this call's */
    return hwi_h5_keep(h5, H5Fopen(path, H5F_ACC_RDONLY, hwi_h5_keep(h5, H5Fget_access_plist(holder))));
}

static hw_status check_mapping(hwi_h5_context *h5, hid_t dataset, hid_t creation, size_t which, int nesting)
{
    hwi_virtual_source found;
    if (!hwi_virtual_source_find(dataset, creation, which, &found)) return HW_OK;
    const char *file = found.file, *name = found.dataset, *path = found.path;
    if (!*path)
        return hw_error_set(HW_ERR_ARGUMENT, "takes its values from %s, which is missing. Put that beside it.", file);
    const hid_t opened = open_source_file(h5, dataset, file, path);
    if (opened < 0)
        return hw_error_set(HW_ERR_ARGUMENT, "takes its values from %s, which cannot be read: %s.", path, h5->reason);
    const hid_t source = hwi_h5_keep(h5, H5Dopen2(opened, name, H5P_DEFAULT));
    if (source < 0)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "takes its values from the dataset %s, which is missing from %s. Restore that file.", name,
                            path);
    const hid_t part = hwi_h5_keep(h5, H5Pget_virtual_srcspace(creation, which));
    if (check_attributes(dataset, source) == HW_OK && check_part(h5, source, part, nesting + 1) == HW_OK) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "takes its values from %s:%s, which %s", path, name, hw_error_message());
}

static hw_status check_virtual(hwi_h5_context *h5, hid_t dataset, hid_t creation, int nesting)
{
    if (nesting == HWI_MOST_NESTING)
        return hw_error_set(HW_ERR_ARGUMENT, "is virtual too: the limit is %d in a row.", nesting);
    const hssize_t cells = H5Sget_simple_extent_npoints(hwi_h5_keep(h5, H5Dget_space(dataset)));
    hssize_t mapped = 0;
    size_t count = 0;
    H5Pget_virtual_count(creation, &count);
    for (size_t which = 0; which < count; which++) {
        const int mark = h5->count;
        const hid_t target = hwi_h5_keep(h5, H5Pget_virtual_vspace(creation, which));
        mapped += is_unlimited(target) ? cells : H5Sget_select_npoints(target);
        HW_TRY(check_mapping(h5, dataset, creation, which, nesting));
        hwi_h5_release(h5, mark);
    }
    if (mapped >= cells || fills_gaps(h5, dataset, creation)) return HW_OK;
    return hw_error_set(
        HW_ERR_ARGUMENT,
        "is virtual, and has sources for only %lld of its %lld cells. Map the rest, or create it with a "
        "fill value that they are to have.",
        (long long)mapped, (long long)cells);
}

static hw_status check_layout(hwi_h5_context *h5, hid_t dataset, hid_t selection, int nesting)
{
    const hid_t creation = hwi_h5_keep(h5, H5Dget_create_plist(dataset));
    const H5D_layout_t layout = H5Pget_layout(creation);
    if (layout == H5D_VIRTUAL) return check_virtual(h5, dataset, creation, nesting);
    if (fills_gaps(h5, dataset, creation) || H5Pget_external_count(creation) > 0) return HW_OK;
    if (H5Dget_storage_size(dataset) == 0)
        return refuse_unwritten((hsize_t[H5S_MAX_RANK]){0}, H5Sget_simple_extent_ndims(selection));
    return layout == H5D_CHUNKED ? check_chunks(dataset, creation, selection) : HW_OK;
}

static hw_status check_dataset(hid_t dataset, hid_t selection, int nesting)
{
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const hw_status status = check_layout(&h5, dataset, selection, nesting);
    hwi_h5_leave(&h5);
    return status;
}

hw_status hwi_map_check_written(hid_t dataset, hid_t selection)
{
    return check_dataset(dataset, selection, 0);
}
