#include "output/dimension.h"

#include <hdf5_hl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *words;
    hwi_along along;
    bool is_angle, downwards;
} meaning;

/* Values of `axis`, `standard_name` and `units`, and the names that are usual. */
static const meaning meanings[] = {
    {"x nx easting west_east projection_x_coordinate", HWI_ALONG_X, false, false},
    {"y ny northing south_north projection_y_coordinate", HWI_ALONG_Y, false, false},
    {"z nz bottom_top altitude", HWI_ALONG_Z, false, false},
    {"t time times valid_time", HWI_ALONG_TIME, false, false},
    {"lon longitude rlon grid_longitude degrees_east degree_east degrees_e degree_e degreese degreee", HWI_ALONG_X,
     true, false},
    {"lat latitude rlat grid_latitude degrees_north degree_north degrees_n degree_n degreesn degreen", HWI_ALONG_Y,
     true, false},
    {"depth air_pressure pa hpa mbar millibar millibars dbar decibar", HWI_ALONG_Z, false, true},
};

static const meaning *look_up(const char *word)
{
    const size_t length = strlen(word);
    for (const meaning *entry = meanings; entry < meanings + sizeof meanings / sizeof *meanings; entry++)
        for (const char *next = entry->words; *next; next += strspn(next, " ")) {
            if (strcspn(next, " ") == length && strncasecmp(next, word, length) == 0) return entry;
            next += strcspn(next, " ");
        }
    return NULL;
}

/* The first word that is known settles the axis, and later ones may add to it. */
static void take_word(hwi_dimension *self, const char *word)
{
    const meaning *found = look_up(word);
    if (!found || (self->along != HWI_ALONG_UNKNOWN && self->along != found->along)) return;
    if (found->downwards && !self->coordinates) return; /* a stack of pictures has a depth too */
    self->along = found->along;
    self->is_angle |= found->is_angle;
    self->downwards |= found->downwards;
}

/* A name may have its unit after it, as in "x (mm)". */
static void take_name(hwi_dimension *self, hwi_text name)
{
    name.text[strcspn(name.text, " ([,/")] = '\0';
    if (!*self->name.text) self->name = name;
    take_word(self, name.text);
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
static void take_coordinates(hwi_scope *scope, hwi_dimension *self, hid_t scale, hw_index cells)
{
    const int mark = scope->count;
    const H5T_class_t class = H5Tget_class(hwi_scope_keep(scope, H5Dget_type(scale)));
    const hid_t space = hwi_scope_keep(scope, H5Dget_space(scale));
    const hw_index count = H5Sget_simple_extent_ndims(space) == 1 ? H5Sget_simple_extent_npoints(space) : 0;
    H5D_space_status_t storage = H5D_SPACE_STATUS_ERROR;
    H5Dget_space_status(scale, &storage);
    hwi_scope_release(scope, mark);
    if ((class != H5T_INTEGER && class != H5T_FLOAT) || (count != cells && count != cells + 1)) return;
    if (storage == H5D_SPACE_STATUS_NOT_ALLOCATED) return;
    if (strstr(hwi_attribute_text(scale, "NAME").text, "not a netCDF variable")) return;
    self->coordinates = scale;
    self->count = count;
}

static hwi_dimension describe(hwi_scope *scope, hid_t scale, hwi_text label, hw_index cells)
{
    hwi_dimension self = {.along = HWI_ALONG_UNKNOWN};
    take_coordinates(scope, &self, scale, cells);
    const hwi_text units = hwi_attribute_text(scale, "units");
    const bool up = hwi_attribute_is(scale, "positive", "up"), down = hwi_attribute_is(scale, "positive", "down");
    take_word(&self, hwi_attribute_text(scale, "axis").text);
    take_word(&self, hwi_attribute_text(scale, "standard_name").text);
    take_word(&self, strstr(units.text, " since ") ? "time" : units.text);
    take_name(&self, label);
    take_name(&self, name_of(scale));
    take_name(&self, hwi_attribute_text(scale, "NAME"));
    if (up || down) take_word(&self, "z");
    self.downwards = down || (self.downwards && !up);
    return self;
}

enum { MOST_SCALES = 16 };

/* The datasets that may hold a dimension's coordinates, the likeliest first. */
typedef struct {
    hwi_scope *scope;
    hid_t scales[MOST_SCALES];
    int count;
} candidates;

static herr_t add_scale(hid_t dataset, unsigned position, hid_t scale, void *context)
{
    (void)dataset, (void)position;
    candidates *found = context;
    H5Iinc_ref(scale);
    found->scales[found->count++] = hwi_scope_keep(found->scope, scale);
    return found->count == MOST_SCALES;
}

/* CF's attribute `coordinates` names further variables, which share the scales of their dimensions. */
static void add_auxiliaries(candidates *found, hid_t dataset)
{
    hwi_scope *scope = found->scope;
    hwi_text names = hwi_attribute_text(dataset, "coordinates");
    char group[PATH_MAX] = "", path[PATH_MAX + sizeof names], *rest;
    H5Iget_name(dataset, group, sizeof group);
    *basename(group) = '\0';
    for (char *name = strtok_r(names.text, " ", &rest); name && found->count < MOST_SCALES;
         name = strtok_r(NULL, " ", &rest)) {
        snprintf(path, sizeof path, "%s%s", *name == '/' ? "" : group, name);
        const int mark = scope->count;
        const hid_t variable = hwi_scope_keep(scope, H5Dopen2(dataset, path, H5P_DEFAULT));
        const int length = H5Sget_simple_extent_ndims(hwi_scope_keep(scope, H5Dget_space(variable)));
        const bool shares = length == 1 && H5DSis_attached(variable, found->scales[0], 0) > 0;
        hwi_scope_release(scope, mark + shares);
        if (shares) found->scales[found->count++] = variable;
    }
}

/* Other variables along a dimension, such as a time for each row, do not change what it is known to be. */
static bool says_more(const hwi_dimension *other, const hwi_dimension *best)
{
    if (best->along == HWI_ALONG_UNKNOWN) return other->along < HWI_ALONG_TIME;
    return other->along == best->along && other->coordinates && !best->coordinates;
}

hwi_dimension hwi_dimension_read(hwi_scope *scope, hid_t dataset, int position, hw_index cells)
{
    hwi_scope probing; /* whose failures only mean that the file does not say */
    hwi_scope_enter(&probing);
    hwi_text label = {""};
    candidates found = {.scope = &probing};
    H5DSget_label(dataset, position, label.text, sizeof label.text);
    if (H5DSget_num_scales(dataset, position) > 0) H5DSiterate_scales(dataset, position, NULL, add_scale, &found);
    if (found.count > 0) add_auxiliaries(&found, dataset);

    hwi_dimension best = {.along = HWI_ALONG_UNKNOWN};
    take_name(&best, label);
    for (int which = 0; which < found.count; which++) {
        const hwi_dimension other = describe(&probing, found.scales[which], label, cells);
        if (which == 0 || says_more(&other, &best)) best = other;
    }
    if (best.coordinates) H5Iinc_ref(hwi_scope_keep(scope, best.coordinates));
    hwi_scope_leave(&probing);
    return best;
}
