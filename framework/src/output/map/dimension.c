#include "output/map/dimension.h"

#include "output/map/scale.h"
#include "output/map/slope.h"

#include <hdf5_hl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_SCALES = 16 };

/* The search for the variable that best describes one dimension. */
typedef struct {
    hwi_h5_context *h5;
    hid_t dataset;
    int position;
    hw_index cells;
    hid_t scales[MOST_SCALES];
    int count;

    hwi_dimension own, best; /* By its label and its first scale, and by all that was seen so far. */
    bool is_index;           /* It has no coordinates of its own, or they only number the cells. */
    int score;               /* Of the best. */
} search;

static herr_t add_scale(hid_t dataset, unsigned position, hid_t scale, void *context)
{
    (void)dataset, (void)position;
    search *found = context;
    H5Iinc_ref(scale);
    found->scales[found->count++] = hwi_h5_keep(found->h5, scale);
    return found->count == MOST_SCALES;
}

static bool only_numbers_cells(const search *self)
{
    if (!self->own.coordinates) return true;
    const hwi_text units = hwi_attribute_text(self->own.coordinates, "units");
    if (self->own.meaning.is_angle || (*units.text && strcmp(units.text, "1") != 0)) return false;
    const hwi_slope slope = hwi_slope_read(self->own.coordinates, 0, false);
    return fabs(slope.step) == 1 && slope.first == floor(slope.first);
}

/* How well another variable places the dimension, or 0. An index that is called y may run along any axis, but a time
 * for each row or the sea floor's depth under each column does not say where the rows and columns are. */
static int score_of(const search *self, hwi_along along, bool sorted)
{
    const hwi_along own = self->own.meaning.along;
    if (along >= HWI_ALONG_TIME || (own != HWI_ALONG_UNKNOWN && !self->is_index)) return 0;
    if (along == own) return 3;
    if (along == HWI_ALONG_Z) return sorted && (own == HWI_ALONG_UNKNOWN || own == HWI_ALONG_Y);
    return own == HWI_ALONG_UNKNOWN || (sorted && own < HWI_ALONG_Z) ? 2 : 0;
}

/* True if the variable, of one dimension, is now the best. */
static bool consider_line(search *self, hid_t variable, hwi_text label)
{
    hwi_dimension other = hwi_scale_describe(variable, label);
    hwi_scale_take_coordinates(self->h5, &other, variable, self->cells);
    if (!other.coordinates && self->own.meaning.along != HWI_ALONG_UNKNOWN) return false;
    const int score = score_of(self, other.meaning.along, hwi_slope_read(variable, 0, false).sorted);
    if (score <= self->score) return false;
    self->best = other;
    self->score = score;
    return true;
}

/* Coordinates of several dimensions belong to the one along which they change fastest. They may be curved, so they give
 * only its axis and direction. */
static void consider_mesh(search *self, hid_t variable, int length, int position)
{
    hwi_dimension other = hwi_scale_describe(variable, (hwi_text){""});
    const bool wraps = other.meaning.is_angle && other.meaning.along == HWI_ALONG_X;
    const hwi_slope slope = hwi_slope_read(variable, position, wraps);
    const int score = score_of(self, other.meaning.along, true);
    if (!slope.sorted || score <= self->score) return;
    for (int across = 0; across < length; across++)
        if (fabs(hwi_slope_read(variable, across, wraps).step) > fabs(slope.step)) return;
    other.falls = (slope.step < 0) != (other.any_sign && slope.mean < 0);
    self->best = self->is_index ? other : self->own;
    self->best.meaning.along = other.meaning.along;
    self->score = score;
}

/* Where a variable has the dimension, or -1. It shares the dimension's scale, or without one ends in the same shape. */
static int position_in(const search *self, hid_t variable, const hsize_t *shape, int length)
{
    for (int position = 0; self->count > 0 && position < length; position++)
        if (H5DSis_attached(variable, self->scales[0], position) > 0) return position;
    hsize_t whole[H5S_MAX_RANK];
    const hid_t space = hwi_h5_keep(self->h5, H5Dget_space(self->dataset));
    const int skipped = H5Sget_simple_extent_dims(space, whole, NULL) - length;
    if (self->count > 0 || length < 2 || skipped < 0 || self->position < skipped) return -1;
    return memcmp(whole + skipped, shape, length * sizeof *shape) == 0 ? self->position - skipped : -1;
}

/* A variable that an attribute names is in the dataset's group, unless its path starts at the root. */
static hid_t open_variable(const search *self, const char *name)
{
    char group[PATH_MAX] = "", path[PATH_MAX + sizeof(hwi_text)];
    H5Iget_name(self->dataset, group, sizeof group);
    *basename(group) = '\0';
    snprintf(path, sizeof path, "%s%s", *name == '/' ? "" : group, name);
    return hwi_h5_keep(self->h5, H5Dopen2(self->dataset, path, H5P_DEFAULT));
}

/* CF's attribute `coordinates` names further variables. The context keeps one for each rise in score. */
static void consider_auxiliaries(search *self)
{
    hwi_text names = hwi_attribute_text(self->dataset, "coordinates");
    char *rest;
    for (char *name = strtok_r(names.text, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        const int mark = self->h5->count;
        const hid_t variable = open_variable(self, name);
        hsize_t shape[H5S_MAX_RANK];
        const int length = H5Sget_simple_extent_dims(hwi_h5_keep(self->h5, H5Dget_space(variable)), shape, NULL);
        const int position = position_in(self, variable, shape, length);
        const bool kept = position == 0 && length == 1 && consider_line(self, variable, (hwi_text){""});
        if (position >= 0 && length > 1) consider_mesh(self, variable, length, position);
        hwi_h5_release(self->h5, mark + kept);
    }
}

/* GDAL's GeoTransform is x at the corner, its change with the column and with the row, and then the same for y. */
static hwi_numbers read_geotransform(const search *self)
{
    hwi_text mapping = hwi_attribute_text(self->dataset, "grid_mapping");
    mapping.text[strcspn(mapping.text, ": ")] = '\0';
    const hid_t places[] = {self->dataset, open_variable(self, *mapping.text ? mapping.text : "spatial_ref"),
                            hwi_h5_keep(self->h5, H5Iget_file_id(self->dataset))};
    hwi_numbers read = {0};
    for (size_t which = 0; which < sizeof places / sizeof *places && read.count != 6; which++)
        read = hwi_attribute_numbers(places[which], "GeoTransform");
    return read;
}

/* Columns and rows are the dimensions x and y, or without names the last two. */
static void consider_geotransform(search *self)
{
    const int length = H5Sget_simple_extent_ndims(hwi_h5_keep(self->h5, H5Dget_space(self->dataset)));
    const hwi_along own = self->own.meaning.along;
    const int axis = own == HWI_ALONG_UNKNOWN ? length - 1 - self->position : (int)own;
    const hwi_numbers transform = read_geotransform(self);
    if (transform.count != 6 || axis > HWI_ALONG_Y) return;
    if (self->own.coordinates && hwi_slope_read(self->own.coordinates, 0, false).step < 0) return;
    const double east = transform.values[1 + axis], north = transform.values[4 + axis];
    const bool along_x = fabs(east) > fabs(north);
    self->best = (hwi_dimension){.name = self->own.name,
                                 .meaning.along = along_x ? HWI_ALONG_X : HWI_ALONG_Y,
                                 .falls = (along_x ? east : north) < 0};
}

static hwi_dimension describe_own(const search *self, hwi_text label)
{
    if (self->count == 0) return hwi_label_describe(label);
    hwi_dimension own = hwi_scale_describe(self->scales[0], label);
    hwi_scale_take_coordinates(self->h5, &own, self->scales[0], self->cells);
    return own;
}

hwi_dimension hwi_dimension_read(hwi_h5_context *h5, hid_t dataset, int position, hw_index cells)
{
    hwi_h5_context probing; /* whose failures only mean that the file does not say */
    hwi_h5_enter(&probing);
    hwi_text label = {""};
    search self = {.h5 = &probing, .dataset = dataset, .position = position, .cells = cells};
    H5DSget_label(dataset, position, label.text, sizeof label.text);
    if (H5DSget_num_scales(dataset, position) > 0) H5DSiterate_scales(dataset, position, NULL, add_scale, &self);
    self.best = self.own = describe_own(&self, label);
    self.is_index = only_numbers_cells(&self);

    for (int which = 1; which < self.count; which++) consider_line(&self, self.scales[which], label);
    consider_auxiliaries(&self);
    if (self.is_index && self.score == 0) consider_geotransform(&self);
    if (self.best.coordinates) H5Iinc_ref(hwi_h5_keep(h5, self.best.coordinates));
    hwi_h5_leave(&probing);
    return self.best;
}
