#include "output/map/map.h"

#include "grid/grid.h"
#include "output/format.h"
#include "output/hdf5/lzf_filter.h"

#include <hdf5_hl.h>
#include <stdio.h>
#include <string.h>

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

static hw_status open_dataset(hwi_h5_context *h5, const char *path, const char *name, hid_t properties, hwi_map *map)
{
    const char *remedy = name ? "Save it with h5py, as netCDF-4, or with MATLAB's -v7.3."
                              : "Nor is it a TIFF or a NumPy .npy file. Save the map as one of these.";
    HW_TRY(hwi_h5_open_input(h5, path, properties, remedy, &map->file));
    if (name) map->dataset = hwi_h5_keep(h5, H5Dopen2(map->file, name, H5P_DEFAULT));
    if (!name || h5->failed) {
        listing list = {0};
        H5Lvisit(map->file, H5_INDEX_NAME, H5_ITER_INC, list_dataset, &list);
        if (!name)
            return hw_error_set(HW_ERR_ARGUMENT, "%s needs a dataset's name, as in %s:/name. It holds %s.", path, path,
                                list.count ? list.text : "none");
        return hw_error_set(HW_ERR_ARGUMENT, "%s has no dataset %s. It holds %s.", path, name,
                            list.count ? list.text : "none");
    }
    map->file = hwi_h5_keep(h5, H5Iget_file_id(map->dataset)); /* a link may lead to another */
    map->space = hwi_h5_keep(h5, H5Dget_space(map->dataset));
    map->type = hwi_h5_keep(h5, H5Dget_type(map->dataset));
    map->creation = hwi_h5_keep(h5, H5Dget_create_plist(map->dataset));
    map->length = H5Sget_simple_extent_dims(map->space, map->shape, NULL);
    map->is_output = hwi_format_is_output(map->file);
    return h5->failed ? hw_error_set(HW_ERR_ARGUMENT, "cannot read %s: %s.", path, h5->reason) : HW_OK;
}

static hw_status check_type(const hwi_map *map)
{
    const H5T_class_t class = H5Tget_class(map->type);
    if (hwi_h5_is_numeric(map->type)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "holds %s, not real numbers.",
                        class == H5T_STRING     ? "text"
                        : class == H5T_COMPOUND ? "records or complex numbers"
                                                : "values of a special type");
}

/* Of an output's frames, choose the last finished one. */
static hw_status choose_frame(hwi_h5_context *h5, hwi_map *map)
{
    if (map->length < 2 || !map->is_output || !hwi_link_exists(map->file, HWI_TIME_NAME)) return HW_OK;
    const hid_t time = hwi_h5_keep(h5, H5Dopen2(map->file, HWI_TIME_NAME, H5P_DEFAULT));
    if (H5DSis_attached(map->dataset, time, 0) <= 0) return HW_OK;
    map->frame = hwi_format_finished_frames(h5, time, (hw_index)map->shape[0]) - 1;
    return map->frame >= 0 ? HW_OK : hw_error_set(HW_ERR_ARGUMENT, "has no finished frame.");
}

static hw_status interpret(hwi_h5_context *h5, const hw_map_desc *desc, const hw_grid *grid, hwi_map *map)
{
    HW_TRY(check_type(map));
    if (map->frame >= 0) return hwi_axes_match(h5, map, &grid->original, false);
    HW_TRY(choose_frame(h5, map));
    HW_TRY(hwi_axes_match(h5, map, &grid->original, true));
    HW_TRY(hwi_packing_read(h5, map->dataset, &map->packing));
    HW_TRY(hwi_coordinates_check(h5, map, desc, grid));
    if (hw_box_cells(hw_grid_owned(grid)) == 0) return HW_OK;
    hsize_t start[H5S_MAX_RANK], count[H5S_MAX_RANK];
    hwi_map_locate(map, hwi_map_mirror(map, hwi_grid_original_box(grid, grid->owned)), start, count);
    if (map->length > 0) H5Sselect_hyperslab(map->space, H5S_SELECT_SET, start, NULL, count, NULL);
    return hwi_map_check_written(map->dataset, map->space);
}

hw_status hwi_map_open(hwi_h5_context *h5, const hw_map_desc *desc, const hw_grid *grid, hw_index frame, hwi_map *map)
{
    *map = (hwi_map){.frame = frame};
    if (frame < 0) hwi_lzf_register();
    const int mark = h5->count;
    HW_TRY(open_dataset(h5, desc->path, desc->dataset, hwi_h5_file_access(h5), map));
    if (H5Pget_layout(map->creation) == H5D_VIRTUAL) {
        /* HDF5 opens the sources with its own locks, and cannot have one file open both with and without them. */
        hwi_h5_release(h5, mark);
        HW_TRY(open_dataset(h5, desc->path, desc->dataset, H5P_DEFAULT, map));
    }
    const hw_status status = interpret(h5, desc, grid, map);
    if (status != HW_ERR_ARGUMENT) return status;
    return hw_error_set(status, "%s:%s %s", desc->path, desc->dataset, hw_error_message());
}

hw_box hwi_map_mirror(const hwi_map *map, hw_box box)
{
    hw_box mirrored = box;
    for (int axis = 0; axis < 3; axis++) {
        if (!map->axes[axis].reversed) continue;
        const hw_index cells = (hw_index)map->shape[map->axes[axis].position];
        mirrored.lo[axis] = cells - box.hi[axis];
        mirrored.hi[axis] = cells - box.lo[axis];
    }
    return mirrored;
}

void hwi_map_locate(const hwi_map *map, hw_box box, hsize_t start[H5S_MAX_RANK], hsize_t count[H5S_MAX_RANK])
{
    for (int position = 0; position < map->length; position++) {
        start[position] = position == 0 ? hwi_max(map->frame, 0) : 0;
        count[position] = 1;
    }
    for (int axis = 0; axis < 3; axis++) {
        const int position = map->axes[axis].position;
        if (position < 0) continue;
        start[position] = box.lo[axis];
        count[position] = box.hi[axis] - box.lo[axis];
    }
}
