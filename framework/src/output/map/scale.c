#include "output/map/scale.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* A name may have its unit after it, as in "x (mm)". */
static void take_name(hwi_dimension *self, hwi_text name)
{
    hwi_axis_add(&self->meaning, hwi_axis_of_name(name.text));
    name.text[strcspn(name.text, " ([,/")] = '\0';
    if (!*self->name.text) self->name = name;
}

static hwi_text name_of(hid_t dataset)
{
    char path[PATH_MAX] = "";
    hwi_text name;
    H5Iget_name(dataset, path, sizeof path);
    snprintf(name.text, sizeof name.text, "%.255s", basename(path));
    return name;
}

/* netCDF gives a dimension without coordinates a scale that is never written. */
void hwi_scale_take_coordinates(hwi_h5_context *h5, hwi_dimension *self, hid_t scale, hw_index cells)
{
    const int mark = h5->count;
    const H5T_class_t class = H5Tget_class(hwi_h5_keep(h5, H5Dget_type(scale)));
    const hid_t space = hwi_h5_keep(h5, H5Dget_space(scale));
    const hw_index count = H5Sget_simple_extent_ndims(space) == 1 ? H5Sget_simple_extent_npoints(space) : 0;
    H5D_space_status_t storage = H5D_SPACE_STATUS_ERROR;
    H5Dget_space_status(scale, &storage);
    hwi_h5_release(h5, mark);
    if ((class != H5T_INTEGER && class != H5T_FLOAT) || (count != cells && count != cells + 1)) return;
    if (storage == H5D_SPACE_STATUS_NOT_ALLOCATED) return;
    if (strstr(hwi_attribute_text(scale, "NAME").text, "not a netCDF variable")) return;
    self->coordinates = scale;
    self->count = count;
}

/* The most reliable attributes come first. */
hwi_dimension hwi_scale_describe(hid_t variable, hwi_text label)
{
    static const char *const statements[] = {"axis", "cartesian_axis", "_CoordinateAxisType", "standard_name"};
    hwi_dimension self = {.meaning.along = HWI_ALONG_UNKNOWN};
    for (size_t which = 0; which < sizeof statements / sizeof *statements; which++)
        hwi_axis_add(&self.meaning, hwi_axis_of_name(hwi_attribute_text(variable, statements[which]).text));
    const hwi_text units = hwi_attribute_text(variable, "units");
    hwi_axis_add(&self.meaning, hwi_axis_of_units(units.text));
    take_name(&self, label);
    take_name(&self, name_of(variable));
    take_name(&self, hwi_attribute_text(variable, "NAME"));
    const bool up = hwi_attribute_is(variable, "positive", "up"), down = hwi_attribute_is(variable, "positive", "down");
    if (up || down) hwi_axis_add(&self.meaning, (hwi_axis_meaning){.along = HWI_ALONG_Z});
    hwi_axis_add(&self.meaning, hwi_axis_of_phrase(hwi_attribute_text(variable, "long_name").text));
    if (strchr(units.text, 'm') && !strcasestr(units.text, "deg")) self.meaning.is_angle = false; /* as in "km" */
    self.any_sign = self.meaning.is_depth && !up && !down;
    self.downwards = down || self.any_sign;
    return self;
}

hwi_dimension hwi_label_describe(hwi_text label)
{
    hwi_dimension self = {.meaning.along = HWI_ALONG_UNKNOWN};
    take_name(&self, label);
    self.downwards = self.meaning.is_depth;
    return self;
}
