/* The view that VTK and ParaView read: an image, or a rectilinear grid if an axis is graded. It copies no data. */
#include "output/write/layout.h"

#include <halowave/coordinates.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* The view's points are the cell centres. But VTK cannot read one row of points along y and several along z, so the
 * points of such a grid are its corners. */
static bool shows_cells(const hw_grid_desc *axes)
{
    return axes->cells[1] == 1 && axes->cells[2] > 1;
}

static hid_t create_group(hwi_h5_context *h5, hid_t place, const char *name)
{
    return hwi_h5_keep(h5, H5Gcreate2(place, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

static hid_t create_dataset(hwi_h5_context *h5, hid_t place, const char *name, hid_t type, hid_t space, hid_t creation)
{
    H5Pset_obj_track_times(creation, false);
    return hwi_h5_keep(h5, H5Dcreate2(place, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
}

static void link_to(const char *dataset, hid_t place, const char *name)
{
    char target[PATH_MAX];
    snprintf(target, sizeof target, "/%s", dataset);
    H5Lcreate_soft(target, place, name, H5P_DEFAULT, H5P_DEFAULT);
}

static void write_image(hwi_h5_context *h5, hid_t view, const hw_grid_desc *axes)
{
    static const double direction[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    int64_t extent[6] = {0};
    double origin[3] = {0}, spacing[3];
    for (int axis = 0; axis < 3; axis++) spacing[axis] = hw_cell_width(axes, axis, 0);
    for (int axis = 0; axis < axes->dimensions; axis++) {
        extent[2 * axis + 1] = axes->cells[axis] - 1 + shows_cells(axes);
        origin[axis] = (shows_cells(axes) ? hw_cell_face : hw_cell_centre)(axes, axis, 0);
    }
    hwi_attribute_write(h5, view, "Version", H5T_NATIVE_INT64, 2, (int64_t[]){2, 0});
    hwi_attribute_write_fixed(h5, view, "Type", "ImageData");
    hwi_attribute_write(h5, view, "WholeExtent", H5T_NATIVE_INT64, 6, extent);
    hwi_attribute_write(h5, view, "Origin", H5T_NATIVE_DOUBLE, 3, origin);
    hwi_attribute_write(h5, view, "Spacing", H5T_NATIVE_DOUBLE, 3, spacing);
    hwi_attribute_write(h5, view, "Direction", H5T_NATIVE_DOUBLE, 9, direction);
}

static void write_lone_zero(hwi_h5_context *h5, hid_t view, const char *name)
{
    const int mark = h5->count;
    const hid_t space = hwi_h5_keep(h5, H5Screate_simple(1, &(hsize_t){1}, NULL));
    const hid_t dataset =
        create_dataset(h5, view, name, H5T_NATIVE_DOUBLE, space, hwi_h5_keep(h5, H5Pcreate(H5P_DATASET_CREATE)));
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &(double){0});
    hwi_h5_release(h5, mark);
}

static void write_rectilinear_grid(hwi_h5_context *h5, hid_t view, const hw_grid_desc *axes)
{
    static const char *const names[] = {"XCoordinates", "YCoordinates", "ZCoordinates"};
    int64_t points[3];
    for (int axis = 0; axis < 3; axis++) {
        points[axis] = axes->cells[axis] + shows_cells(axes);
        if (axis < axes->dimensions)
            link_to(shows_cells(axes) ? hwi_faces_name(axis) : hwi_axis_name(axis), view, names[axis]);
        else
            write_lone_zero(h5, view, names[axis]);
    }
    hwi_attribute_write(h5, view, "Version", H5T_NATIVE_INT64, 2, (int64_t[]){2, 7});
    hwi_attribute_write_fixed(h5, view, "Type", "RectilinearGrid");
    hwi_attribute_write(h5, view, "Dimensions", H5T_NATIVE_INT64, 3, points);
}

/* VTK wants no time axis for a lone frame, and no y or z axis of one point. Returns the shape's length. */
static int wanted_shape(const hw_grid_desc *axes, hw_index frames, hsize_t shape[4])
{
    int length = 0;
    if (frames > 1) shape[length++] = frames;
    for (int axis = 2; axis >= 0; axis--)
        if (axis == 0 || axes->cells[axis] > 1 || shows_cells(axes)) shape[length++] = axes->cells[axis];
    return length;
}

/* In the source of a virtual dataset, a percent sign is doubled. */
static void name_source(const char *dataset, char source[PATH_MAX])
{
    char *end = stpcpy(source, "/");
    for (; *dataset && end < source + PATH_MAX - 2; dataset++) {
        if (*dataset == '%') *end++ = '%';
        *end++ = *dataset;
    }
    *end = '\0';
}

/* A link, or a virtual dataset if the shape must change. Arrays have no groups in VTK, and a dot is reserved. */
static void show_field(hwi_h5_context *h5, hid_t arrays, const hw_output *output, const hwi_store *store,
                       const hwi_item *item)
{
    char name[PATH_MAX], source[PATH_MAX];
    snprintf(name, sizeof name, "%s", item->name);
    for (char *mark = name; (mark = strpbrk(mark, "/."));) *mark = '_';
    hsize_t stored[4], wanted[4];
    const int stored_length = hwi_item_shape(output, store, item, stored);
    const int length = wanted_shape(&output->axes, store->frames, wanted), mark = h5->count;
    if (length == stored_length) {
        link_to(item->name, arrays, name);
        return;
    }
    const hid_t space = hwi_h5_keep(h5, H5Screate_simple(length, wanted, NULL));
    const hid_t creation = hwi_h5_keep(h5, H5Pcreate(H5P_DATASET_CREATE));
    name_source(item->name, source);
    H5Pset_virtual(creation, space, ".", source, hwi_h5_keep(h5, H5Screate_simple(stored_length, stored, NULL)));
    create_dataset(h5, arrays, name, hwi_item_type(item), space, creation);
    hwi_h5_release(h5, mark);
}

static bool is_shown(const hw_output *output, const hwi_store *store, const hwi_item *item)
{
    return hwi_item_is_field(item) && hwi_store_rows(output, store, item) > 0;
}

void hwi_vtk_write(hwi_h5_context *h5, hid_t file, const hw_output *output, const hwi_store *store)
{
    int fields = 0;
    for (int item = 0; item < output->item_count; item++) fields += is_shown(output, store, &output->items[item]);
    if (fields == 0) return;

    const hid_t view = create_group(h5, file, HWI_VTK_GROUP);
    (hwi_output_is_graded(output) ? write_rectilinear_grid : write_image)(h5, view, &output->axes);
    const hid_t arrays = create_group(h5, view, shows_cells(&output->axes) ? "CellData" : "PointData");
    for (const hwi_item *item = output->items; item < output->items + output->item_count; item++)
        if (is_shown(output, store, item)) show_field(h5, arrays, output, store, item);
    const hid_t steps = create_group(h5, view, "Steps");
    hwi_attribute_write(h5, steps, "NSteps", H5T_NATIVE_INT64, 0, &store->frames);
    link_to(HWI_TIME_NAME, steps, "Values");
}
