#include "output/source.h"
#include "grid/grid.h"

#include "output/lzf_filter.h"

#include <errno.h>
#include <hdf5_hl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LISTED = 20 };

typedef struct {
    char text[1024];
    int count;
} listing;

static herr_t list_dataset(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    listing *list = context;
    const hid_t object = link->type == H5L_TYPE_HARD ? H5Oopen(group, name, H5P_DEFAULT) : -1;
    if (object < 0) return 0;
    const size_t used = strlen(list->text);
    if (H5Iget_type(object) == H5I_DATASET)
        snprintf(list->text + used, sizeof list->text - used, list->count++ < LISTED ? "%s/%s" : "%sand more",
                 used ? ", " : "", name);
    H5Oclose(object);
    return list->count > LISTED;
}

static hw_status refuse_format(const char *path)
{
    char start[4] = "";
    FILE *stream = fopen(path, "rb");
    const bool classic = stream && fread(start, 1, 4, stream) == 4 && memcmp(start, "CDF", 3) == 0 && start[3] <= 5;
    if (stream) fclose(stream);
    if (classic)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "%s is a classic netCDF-3 file. Save it as netCDF-4, or convert it: nccopy -k nc4 OLD NEW.",
                            path);
    return hw_error_set(HW_ERR_ARGUMENT,
                        "%s is not an HDF5 file. Save it with h5py, as netCDF-4, or with MATLAB's -v7.3.", path);
}

static hw_status open_dataset(hwi_scope *scope, const char *path, const char *name, hid_t properties,
                              hwi_source *source)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot read %s: %s.", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return hw_error_set(HW_ERR_ARGUMENT, "%s is not an HDF5 file, but a folder, a pipe or a device.", path);
    if (H5Fis_hdf5(path) <= 0) return refuse_format(path);
    source->file = hwi_scope_keep(scope, H5Fopen(path, H5F_ACC_RDONLY, properties));
    if (scope->failed) return hw_error_set(HW_ERR_ARGUMENT, "cannot read %s: %s.", path, scope->reason);
    source->dataset = hwi_scope_keep(scope, H5Dopen2(source->file, name, H5P_DEFAULT));
    if (scope->failed) {
        listing list = {0};
        H5Lvisit(source->file, H5_INDEX_NAME, H5_ITER_INC, list_dataset, &list);
        return hw_error_set(HW_ERR_ARGUMENT, "%s has no dataset %s. It holds %s.", path, name,
                            list.count ? list.text : "none");
    }
    source->file = hwi_scope_keep(scope, H5Iget_file_id(source->dataset)); /* a link may lead to another */
    source->space = hwi_scope_keep(scope, H5Dget_space(source->dataset));
    source->type = hwi_scope_keep(scope, H5Dget_type(source->dataset));
    source->creation = hwi_scope_keep(scope, H5Dget_create_plist(source->dataset));
    source->length = H5Sget_simple_extent_dims(source->space, source->shape, NULL);
    source->is_output = H5Aexists(source->file, "halowave_version") > 0;
    return scope->failed ? hw_error_set(HW_ERR_ARGUMENT, "cannot read %s: %s.", path, scope->reason) : HW_OK;
}

static hw_status check_type(const hwi_source *source)
{
    const H5T_class_t class = H5Tget_class(source->type);
    if (class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM || class == H5T_BITFIELD) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "holds %s, not real numbers.",
                        class == H5T_STRING     ? "text"
                        : class == H5T_COMPOUND ? "records or complex numbers"
                                                : "values of a special type");
}

static bool has_frames(hwi_scope *scope, const hwi_source *source)
{
    if (source->length < 2 || !source->is_output || !hwi_link_exists(source->file, "time")) return false;
    return H5DSis_attached(source->dataset, hwi_scope_keep(scope, H5Dopen2(source->file, "time", H5P_DEFAULT)), 0) > 0;
}

/* Frames are finished in order, and the others' times are NaN. */
static hw_index last_frame(hwi_scope *scope, const hwi_source *source)
{
    const hid_t time = hwi_scope_keep(scope, H5Dopen2(source->file, "time", H5P_DEFAULT));
    const hid_t space = hwi_scope_keep(scope, H5Dget_space(time)), one = hwi_scope_keep(scope, H5Screate(H5S_SCALAR));
    hw_index finished = -1, unfinished = (hw_index)source->shape[0];
    while (unfinished - finished > 1) {
        const hw_index middle = (finished + unfinished) / 2;
        double value = NAN;
        H5Sselect_elements(space, H5S_SELECT_SET, 1, (hsize_t[H5S_MAX_RANK]){middle});
        H5Dread(time, H5T_NATIVE_DOUBLE, one, space, H5P_DEFAULT, &value);
        *(isnan(value) ? &unfinished : &finished) = middle;
    }
    return finished;
}

static hw_status interpret(hwi_scope *scope, const hw_map_desc *map, const hw_grid *grid, hwi_source *source)
{
    HW_TRY(check_type(source));
    if (source->frame >= 0) return hwi_axes_match(scope, source, &grid->original, false);
    if (has_frames(scope, source) && (source->frame = last_frame(scope, source)) < 0)
        return hw_error_set(HW_ERR_ARGUMENT, "has no finished frame.");
    HW_TRY(hwi_axes_match(scope, source, &grid->original, true));
    HW_TRY(hwi_packing_read(scope, source->dataset, &source->packing));
    HW_TRY(hwi_coordinates_check(scope, source, map, grid));
    if (hw_box_cells(hw_grid_owned(grid)) == 0) return HW_OK;
    hwi_source_select(source, hwi_source_mirror(source, hwi_grid_original_box(grid, grid->owned)),
                      (hsize_t[H5S_MAX_RANK]){0});
    return hwi_storage_check(source->dataset, source->space);
}

hw_status hwi_source_open(hwi_scope *scope, const hw_map_desc *map, const hw_grid *grid, hw_index frame,
                          hwi_source *source)
{
    *source = (hwi_source){.frame = frame};
    if (frame < 0) hwi_lzf_register();
    const int mark = scope->count;
    HW_TRY(open_dataset(scope, map->path, map->dataset, hwi_scope_file_access(scope), source));
    if (H5Pget_layout(source->creation) == H5D_VIRTUAL) {
        /* HDF5 opens the sources with its own locks, and cannot have one file open both with and without them. */
        hwi_scope_release(scope, mark);
        HW_TRY(open_dataset(scope, map->path, map->dataset, H5P_DEFAULT, source));
    }
    const hw_status status = interpret(scope, map, grid, source);
    if (status != HW_ERR_ARGUMENT) return status;
    return hw_error_set(status, "%s:%s %s", map->path, map->dataset, hw_error_message());
}

hw_box hwi_source_mirror(const hwi_source *source, hw_box box)
{
    hw_box mirrored = box;
    for (int axis = 0; axis < 3; axis++) {
        if (!source->axes[axis].reversed) continue;
        const hw_index cells = (hw_index)source->shape[source->axes[axis].position];
        mirrored.lo[axis] = cells - box.hi[axis];
        mirrored.hi[axis] = cells - box.lo[axis];
    }
    return mirrored;
}

void hwi_source_select(const hwi_source *source, hw_box box, hsize_t count[H5S_MAX_RANK])
{
    hsize_t start[H5S_MAX_RANK] = {hwi_max(source->frame, 0)};
    for (int position = 0; position < source->length; position++) count[position] = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int position = source->axes[axis].position;
        if (position < 0) continue;
        start[position] = box.lo[axis];
        count[position] = box.hi[axis] - box.lo[axis];
    }
    if (source->length > 0) H5Sselect_hyperslab(source->space, H5S_SELECT_SET, start, NULL, count, NULL);
}

/* A filter is blamed only now, because chunks that it did not shrink are stored and read without it. */
hw_status hwi_source_refuse_read(const hwi_scope *scope, const hw_map_desc *map, const hwi_source *source)
{
    for (int which = 0; which < H5Pget_nfilters(source->creation); which++) {
        char name[64] = "";
        size_t values = 0;
        const H5Z_filter_t filter =
            H5Pget_filter2(source->creation, which, NULL, &values, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "%s:%s is compressed with filter %d (%s), which this HDF5 lacks. Save it with gzip, or "
                                "install that plugin and, if need be, set HDF5_PLUGIN_PATH.",
                                map->path, map->dataset, filter, name);
    }
    return hw_error_set(HW_ERR_ARGUMENT, "cannot read %s:%s: %s.", map->path, map->dataset, scope->reason);
}
