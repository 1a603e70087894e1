/* A file's metadata: format version 1. */
#include "output/write/layout.h"

#include <hdf5_hl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hw_index hwi_store_rows(const hw_output *output, const hwi_store *store, const hwi_item *item)
{
    switch (item->kind) {
    case HWI_RECORDS:
    case HWI_FRAME_SUMS:
    case HWI_LOG_RECORDS: return output->desc.identity ? hwi_max(store->frames, 1) : 0;
    case HWI_DERIVED_SUMS: return output->desc.identity && !store->is_checkpoint ? store->frames : 0;
    case HWI_DERIVED:
    case HWI_SERIES: return store->is_checkpoint ? 0 : store->frames;
    case HWI_METADATA_SUM: return output->desc.identity && !store->is_checkpoint;
    case HWI_DATASET:
    case HWI_BLOCK_SUMS:
    case HWI_COLUMN: return !store->is_checkpoint;
    default: return store->frames;
    }
}

int hwi_item_shape(const hw_output *output, const hwi_store *store, const hwi_item *item, hsize_t shape[4])
{
    int length = 0;
    if (hwi_item_has_frames(item)) shape[length++] = hwi_store_rows(output, store, item);
    if (item->kind == HWI_RECORDS) return length; /* its words make one element */
    for (int axis = item->dimensions - 1; axis >= 0; axis--) shape[length++] = item->cells[axis];
    return length;
}

void hwi_attribute_write(hwi_h5_context *h5, hid_t place, const char *name, hid_t type, hsize_t count, const void *data)
{
    const int mark = h5->count;
    const hid_t space = hwi_h5_keep(h5, H5Screate_simple(count > 0, &count, NULL));
    H5Awrite(hwi_h5_keep(h5, H5Acreate2(place, name, type, space, H5P_DEFAULT, H5P_DEFAULT)), type, data);
    hwi_h5_release(h5, mark);
}

void hwi_attribute_write_fixed(hwi_h5_context *h5, hid_t place, const char *name, const char *text)
{
    const hid_t type = hwi_h5_keep(h5, H5Tcopy(H5T_C_S1));
    H5Tset_size(type, *text ? strlen(text) : 1);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    hwi_attribute_write(h5, place, name, type, 0, text);
}

static void write_attributes(hwi_h5_context *h5, hid_t file, const hw_output *output)
{
    const hid_t text = hwi_h5_keep(h5, H5Tcopy(H5T_C_S1));
    H5Tset_size(text, H5T_VARIABLE);
    H5Tset_cset(text, H5T_CSET_UTF8);
    const char *version = hw_version();
    hwi_attribute_write(h5, file, HWI_FORMAT_ATTRIBUTE, H5T_NATIVE_INT, 0, &(int){HWI_FORMAT_VERSION});
    hwi_attribute_write(h5, file, HWI_LIBRARY_ATTRIBUTE, text, 0, &version);
    hwi_attribute_write(h5, file, HWI_RUN_FILE_ATTRIBUTE, text, 0, &output->desc.run_file);
    for (int which = 0; which < output->attribute_count; which++) {
        const hwi_attribute *attribute = &output->attributes[which];
        if (*attribute->dataset && !hwi_link_exists(file, attribute->dataset)) continue; /* as in a checkpoint */
        const int mark = h5->count;
        const hid_t place = hwi_h5_keep(h5, H5Oopen(file, *attribute->dataset ? attribute->dataset : "/", H5P_DEFAULT));
        hwi_attribute_write(h5, place, attribute->name, text, 0, &attribute->text);
        hwi_h5_release(h5, mark);
    }
}

/* One on each line. A resumed run may leave a series out, and must still read it to verify the rest. */
static void write_series_names(hwi_h5_context *h5, hid_t group, const hw_output *output, const hwi_store *store)
{
    size_t bytes = 1;
    for (int which = 0; which < output->item_count; which++) bytes += strlen(output->items[which].name) + 1;
    char *names = calloc(bytes, 1), *end = names;
    for (const hwi_item *item = output->items; names && item < output->items + output->item_count; item++)
        if ((item->kind == HWI_TIME || item->kind == HWI_SERIES) && hwi_store_rows(output, store, item) > 0)
            end = stpcpy(stpcpy(end, item->name), "\n");
    if (names) hwi_attribute_write_fixed(h5, group, "series", names);
    h5->failed |= !names;
    free(names);
}

/* The restart group repeats the run file, because text of variable length is not under a checksum. */
static void write_restart_attributes(hwi_h5_context *h5, hid_t file, const hw_output *output, const hwi_store *store)
{
    const hid_t group = hwi_h5_keep(h5, H5Gopen2(file, HWI_RESTART_GROUP, H5P_DEFAULT));
    hwi_attribute_write_fixed(h5, group, "identity", output->desc.identity);
    hwi_attribute_write_fixed(h5, group, "run_file", output->desc.run_file);
    write_series_names(h5, group, output, store);
    if (output->has_log) hwi_attribute_write_fixed(h5, group, "log_columns", output->log.names);
}

static hid_t create_dataset(hwi_h5_context *h5, hid_t file, const char *name, hid_t type, int length,
                            const hsize_t *shape)
{
    const int mark = h5->count;
    const hid_t links = hwi_h5_keep(h5, H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(links, 1);
    const hid_t creation = hwi_h5_keep(h5, H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    H5Pset_obj_track_times(creation, false);
    const hid_t space = hwi_h5_keep(h5, H5Screate_simple(length, shape, NULL));
    const hid_t dataset = H5Dcreate2(file, name, type, space, links, creation, H5P_DEFAULT);
    hwi_h5_release(h5, mark);
    return hwi_h5_keep(h5, dataset);
}

/* Like the axes, the positions are part of the metadata. */
static void attach_positions(hwi_h5_context *h5, hid_t file, hid_t column, const hwi_item *item)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s" HW_POSITION_SUFFIX, item->name);
    const hsize_t count = item->points.count;
    const hid_t scale = create_dataset(h5, file, name, H5T_NATIVE_DOUBLE, 1, &count);
    double *positions = malloc(count * sizeof *positions);
    for (hw_index point = 0; positions && point < item->points.count; point++)
        positions[point] = hwi_column_position(item->points, point);
    h5->failed |= !positions || H5Dwrite(scale, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, positions) < 0 ||
                  H5DSset_scale(scale, basename(name)) < 0 || H5DSattach_scale(column, scale, 1) < 0;
    free(positions);
}

typedef struct {
    hid_t time, axes[3], log;
} scale_set;

static void attach_scales(hwi_h5_context *h5, hid_t dataset, const hw_output *output, const hwi_item *item,
                          const scale_set *scales)
{
    if (item->kind == HWI_RECORDS || item->kind == HWI_LOG_RECORDS || item->kind == HWI_DERIVED_SUMS ||
        hwi_item_is_checksum(item))
        return;
    if (item->kind == HWI_COLUMN) {
        h5->failed |= H5DSattach_scale(dataset, scales->log, 0) < 0;
        return;
    }
    const int in_time = hwi_item_has_frames(item), dimensions = item->dimensions;
    if (in_time) h5->failed |= H5DSattach_scale(dataset, scales->time, 0) < 0;
    if (dimensions != output->axes.dimensions || memcmp(item->cells, output->axes.cells, sizeof item->cells) != 0)
        return;
    for (int axis = 0; axis < dimensions; axis++)
        h5->failed |= H5DSattach_scale(dataset, scales->axes[axis], in_time + dimensions - 1 - axis) < 0;
}

static hid_t create_axis(hwi_h5_context *h5, hid_t file, const char *name, hsize_t length, hw_index *offset)
{
    const hid_t scale = create_dataset(h5, file, name, H5T_NATIVE_DOUBLE, 1, &length);
    h5->failed |= H5DSset_scale(scale, name) < 0;
    *offset = (hw_index)H5Dget_offset(scale);
    return scale;
}

static void write_datasets(hwi_h5_context *h5, hid_t file, const hw_output *output, hwi_store *store)
{
    const int start = h5->count;
    scale_set scales = {0};
    for (int axis = 0; axis < output->axes.dimensions; axis++) {
        const hsize_t cells = output->axes.cells[axis];
        scales.axes[axis] = create_axis(h5, file, hwi_axis_name(axis), cells, &store->axis_offsets[axis]);
        if (hwi_output_is_graded(output))
            create_axis(h5, file, hwi_faces_name(axis), cells + 1, &store->face_offsets[axis]);
    }
    for (int which = 0; which < output->item_count && !h5->failed; which++) {
        const hwi_item *item = &output->items[which];
        if (hwi_store_rows(output, store, item) == 0) continue;
        hsize_t shape[4];
        const int mark = h5->count, length = hwi_item_shape(output, store, item, shape);
        const hid_t type = item->kind == HWI_RECORDS ? hwi_record_type(h5, output) : hwi_item_type(item);
        const hid_t dataset = create_dataset(h5, file, item->name, type, length, shape);
        store->offsets[which] = (hw_index)H5Dget_offset(dataset);
        if (item->kind == HWI_TIME || (item->kind == HWI_COLUMN && !scales.log)) {
            h5->failed |= H5DSset_scale(dataset, basename(item->name)) < 0;
            *(item->kind == HWI_TIME ? &scales.time : &scales.log) = dataset;
            continue;
        }
        attach_scales(h5, dataset, output, item, &scales);
        if (item->points.count > 0) attach_positions(h5, file, dataset, item);
        hwi_h5_release(h5, mark);
    }
    hwi_h5_release(h5, start);
}

hw_status hwi_layout_write(const hw_output *output, hwi_store *store)
{
    HW_TRY(hwi_h5_check_usable());
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const hid_t access = hwi_h5_file_access(&h5);
    /* The format of HDF5 1.8 has checksums on metadata and no limit on attributes, and every reader knows it.
     * Only a virtual dataset of the VTK view takes that of 1.10. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110);
    /* A kill can cut a write between two pages, so a frame's time must not straddle them. */
    H5Pset_alignment(access, 0, sizeof(double));
    const hid_t file =
        hwi_h5_keep(&h5, H5Fcreate(output->paths[HW_FILE_TEMPORARY], H5F_ACC_TRUNC, H5P_DEFAULT, access));
    write_datasets(&h5, file, output, store);
    write_attributes(&h5, file, output);
    if (output->desc.identity) write_restart_attributes(&h5, file, output, store);
    if (store->frames > 0) hwi_vtk_write(&h5, file, output, store);
    hwi_h5_leave(&h5);
    return h5.failed ? hw_error_set(HW_ERR_IO, "cannot write %s: %s.", store->file.path, h5.reason) : HW_OK;
}
