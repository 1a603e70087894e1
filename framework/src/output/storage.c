/* HDF5 reads zeros, without a word, from chunks that were never written and from a virtual dataset's lost sources.
 * Where a dataset's author chose a fill value, its gaps stand for that. A lost source never does. */
#include "output/source.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_NESTING = 8 };

static hw_status check_dataset(hid_t dataset, hid_t selection, int nesting);

/* netCDF gives bytes a fill value that nobody chose, and that does not mark a cell as missing either. */
static bool has_netcdf_byte_fill(hwi_scope *scope, hid_t dataset)
{
    return H5Tget_size(hwi_scope_keep(scope, H5Dget_type(dataset))) == 1 && H5Aexists(dataset, "_FillValue") <= 0 &&
           H5Aexists(hwi_scope_keep(scope, H5Iget_file_id(dataset)), "_NCProperties") > 0;
}

static bool fills_gaps(hwi_scope *scope, hid_t dataset, hid_t creation)
{
    H5D_fill_value_t value = H5D_FILL_VALUE_UNDEFINED;
    H5D_fill_time_t time = H5D_FILL_TIME_NEVER;
    H5Pfill_value_defined(creation, &value);
    H5Pget_fill_time(creation, &time);
    return value == H5D_FILL_VALUE_USER_DEFINED && time != H5D_FILL_TIME_NEVER && !has_netcdf_byte_fill(scope, dataset);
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

static bool find_in(const char *folder, size_t length, const char *name, char found[PATH_MAX])
{
    return snprintf(found, PATH_MAX, "%.*s%s%s", (int)length, folder, length ? "/" : "", name) < PATH_MAX &&
           access(found, R_OK) == 0;
}

static bool find_beside(const char *holder, const char *name, char found[PATH_MAX])
{
    return find_in(holder, basename(holder) - holder, name, found);
}

static bool find_by_prefix(const char *holder, const char *name, char found[PATH_MAX])
{
    static const char origin[] = "${ORIGIN}";
    char relative[PATH_MAX];
    for (const char *next = getenv("HDF5_VDS_PREFIX"); next && *next; next += strspn(next, ":")) {
        const size_t length = strcspn(next, ":"), skip = strlen(origin);
        if (strncmp(next, origin, skip) == 0
                ? snprintf(relative, PATH_MAX, ".%.*s/%s", (int)(length - skip), next + skip, name) < PATH_MAX &&
                      find_beside(holder, relative, found)
                : find_in(next, length, name, found))
            return true;
        next += length;
    }
    return false;
}

/* Look for a virtual dataset's source file where HDF5 does, and in its order. */
static bool find_source(hid_t dataset, const char *name, char found[PATH_MAX])
{
    char holder[PATH_MAX] = "", target[PATH_MAX];
    H5Fget_name(dataset, holder, sizeof holder);
    if (strcmp(name, ".") == 0) return find_in("", 0, holder, found);
    if (*name == '/' && find_in("", 0, name, found)) return true;
    if (*name == '/') name = basename(name);
    return find_by_prefix(holder, name, found) || find_beside(holder, name, found) || find_in("", 0, name, found) ||
           (realpath(holder, target) && find_beside(target, name, found));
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
static hw_status check_part(hwi_scope *scope, hid_t source, hid_t part, int nesting)
{
    const hid_t whole = hwi_scope_keep(scope, H5Dget_space(source));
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

/* In a source's name %% stands for %. False for a pattern with %b, whose sources end at the first that is missing. */
static bool unescape(char *name)
{
    const char *from = name;
    for (; *from; from++) {
        if (*from == '%' && *++from != '%') return false;
        *name++ = *from;
    }
    *name = '\0';
    return true;
}

/* With the properties that HDF5 will use, so that what it cannot open, such as a locked file, fails here too. */
static hid_t open_source_file(hwi_scope *scope, hid_t dataset, const char *name, const char *path)
{
    const hid_t holder = hwi_scope_keep(scope, H5Iget_file_id(dataset));
    if (strcmp(name, ".") == 0) return holder;
    scope->failed = false; /* so that the reason is this call's */
    return hwi_scope_keep(scope, H5Fopen(path, H5F_ACC_RDONLY, hwi_scope_keep(scope, H5Fget_access_plist(holder))));
}

static hw_status check_mapping(hwi_scope *scope, hid_t dataset, hid_t creation, size_t which, int nesting)
{
    char file[PATH_MAX] = "", name[PATH_MAX] = "", path[PATH_MAX];
    H5Pget_virtual_filename(creation, which, file, sizeof file - 1);
    H5Pget_virtual_dsetname(creation, which, name, sizeof name - 1);
    if (!unescape(file) || !unescape(name)) return HW_OK;
    if (!find_source(dataset, file, path))
        return hw_error_set(HW_ERR_ARGUMENT, "takes its values from %s, which is missing. Put that beside it.", file);
    const hid_t opened = open_source_file(scope, dataset, file, path);
    if (opened < 0)
        return hw_error_set(HW_ERR_ARGUMENT, "takes its values from %s, which cannot be read: %s.", path,
                            scope->reason);
    const hid_t source = hwi_scope_keep(scope, H5Dopen2(opened, name, H5P_DEFAULT));
    if (source < 0)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "takes its values from the dataset %s, which is missing from %s. Restore that file.", name,
                            path);
    const hid_t part = hwi_scope_keep(scope, H5Pget_virtual_srcspace(creation, which));
    if (check_attributes(dataset, source) == HW_OK && check_part(scope, source, part, nesting + 1) == HW_OK)
        return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "takes its values from %s:%s, which %s", path, name, hw_error_message());
}

static hw_status check_virtual(hwi_scope *scope, hid_t dataset, hid_t creation, int nesting)
{
    if (nesting == MOST_NESTING)
        return hw_error_set(HW_ERR_ARGUMENT, "is virtual too: the limit is %d in a row.", nesting);
    const hssize_t cells = H5Sget_simple_extent_npoints(hwi_scope_keep(scope, H5Dget_space(dataset)));
    hssize_t mapped = 0;
    size_t count = 0;
    H5Pget_virtual_count(creation, &count);
    for (size_t which = 0; which < count; which++) {
        const int mark = scope->count;
        const hid_t target = hwi_scope_keep(scope, H5Pget_virtual_vspace(creation, which));
        mapped += is_unlimited(target) ? cells : H5Sget_select_npoints(target);
        HW_TRY(check_mapping(scope, dataset, creation, which, nesting));
        hwi_scope_release(scope, mark);
    }
    if (mapped >= cells || fills_gaps(scope, dataset, creation)) return HW_OK;
    return hw_error_set(
        HW_ERR_ARGUMENT,
        "is virtual, and has sources for only %lld of its %lld cells. Map the rest, or create it with a "
        "fill value that they are to have.",
        (long long)mapped, (long long)cells);
}

static hw_status check_layout(hwi_scope *scope, hid_t dataset, hid_t selection, int nesting)
{
    const hid_t creation = hwi_scope_keep(scope, H5Dget_create_plist(dataset));
    const H5D_layout_t layout = H5Pget_layout(creation);
    if (layout == H5D_VIRTUAL) return check_virtual(scope, dataset, creation, nesting);
    if (fills_gaps(scope, dataset, creation) || H5Pget_external_count(creation) > 0) return HW_OK;
    if (H5Dget_storage_size(dataset) == 0)
        return refuse_unwritten((hsize_t[H5S_MAX_RANK]){0}, H5Sget_simple_extent_ndims(selection));
    return layout == H5D_CHUNKED ? check_chunks(dataset, creation, selection) : HW_OK;
}

static hw_status check_dataset(hid_t dataset, hid_t selection, int nesting)
{
    hwi_scope scope;
    hwi_scope_enter(&scope);
    const hw_status status = check_layout(&scope, dataset, selection, nesting);
    hwi_scope_leave(&scope);
    return status;
}

hw_status hwi_storage_check(hid_t dataset, hid_t selection)
{
    return check_dataset(dataset, selection, 0);
}
