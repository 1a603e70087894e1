/* The view that VTK and ParaView read: an image whose points are the cell centres. */
#include "output/write/layout.h"

#include <halowave/coordinates.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static hid_t create_group(hwi_h5_context *h5, hid_t place, const char *name)
{
    return hwi_h5_keep(h5, H5Gcreate2(place, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

static void write_geometry(hwi_h5_context *h5, hid_t view, const hw_grid_desc *axes)
{
    static const double direction[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    int64_t extent[6] = {0};
    double origin[3] = {0}, spacing[3];
    for (int axis = 0; axis < 3; axis++) spacing[axis] = hw_cell_width(axes, axis, 0);
    for (int axis = 0; axis < axes->dimensions; axis++) {
        extent[2 * axis + 1] = axes->cells[axis] - 1;
        origin[axis] = hw_cell_centre(axes, axis, 0);
    }
    hwi_attribute_write(h5, view, "Version", H5T_NATIVE_INT64, 2, (int64_t[]){2, 0});
    hwi_attribute_write_fixed(h5, view, "Type", "ImageData");
    hwi_attribute_write(h5, view, "WholeExtent", H5T_NATIVE_INT64, 6, extent);
    hwi_attribute_write(h5, view, "Origin", H5T_NATIVE_DOUBLE, 3, origin);
    hwi_attribute_write(h5, view, "Spacing", H5T_NATIVE_DOUBLE, 3, spacing);
    hwi_attribute_write(h5, view, "Direction", H5T_NATIVE_DOUBLE, 9, direction);
}

/* Arrays have no groups in VTK, and a dot in a name is reserved. */
static void link_field(hid_t points, const char *name)
{
    char target[PATH_MAX], link[PATH_MAX];
    snprintf(target, sizeof target, "/%s", name);
    snprintf(link, sizeof link, "%s", name);
    for (char *mark = link; (mark = strpbrk(mark, "/."));) *mark = '_';
    H5Lcreate_soft(target, points, link, H5P_DEFAULT, H5P_DEFAULT);
}

void hwi_vtk_write(hwi_h5_context *h5, hid_t file, const hw_output *output, hw_index frames)
{
    int fields = 0;
    for (int item = 0; item < output->item_count; item++) fields += output->items[item].kind == HWI_FIELD;
    if (fields == 0) return;

    const hid_t view = create_group(h5, file, HWI_VTK_GROUP);
    write_geometry(h5, view, &output->axes);
    const hid_t points = create_group(h5, view, "PointData");
    for (int item = 0; item < output->item_count; item++)
        if (output->items[item].kind == HWI_FIELD) link_field(points, output->items[item].name);
    const hid_t steps = create_group(h5, view, "Steps");
    hwi_attribute_write(h5, steps, "NSteps", H5T_NATIVE_INT64, 0, &frames);
    H5Lcreate_soft("/" HWI_TIME_NAME, steps, "Values", H5P_DEFAULT, H5P_DEFAULT);
}
