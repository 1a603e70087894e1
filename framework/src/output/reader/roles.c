/* What the datasets of a file are to one another: coordinates, frames and the history. */
#include "output/format.h"
#include "output/hdf5/attributes.h"
#include "output/reader/reader.h"

#include <hdf5_hl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SCALE_NAME = 256 };

static hid_t handle_of(const hw_array *array)
{
    return ((const hwi_file_array *)array)->handle;
}

static bool is_line(const hw_array *array)
{
    return array && array->is_numeric && array->dimensions == 1;
}

static herr_t copy_scale_name(hid_t dataset, unsigned position, hid_t scale, void *name)
{
    (void)dataset, (void)position;
    return H5DSget_scale_name(scale, name, SCALE_NAME) > 0;
}

/* A scale's name has no path, so one in the dataset's own group, as /history/time is, comes before the root's. */
static const hw_array *find_coordinates(const hw_reader *reader, const hw_array *array, int position)
{
    char name[SCALE_NAME] = "", path[PATH_MAX];
    if (H5DSget_num_scales(handle_of(array), position) <= 0) return NULL;
    H5DSiterate_scales(handle_of(array), position, NULL, copy_scale_name, name);
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(array->name) - array->name), array->name, name);
    const hw_array *scale = hw_reader_find(reader, path);
    if (!scale || H5DSis_scale(handle_of(scale)) <= 0) scale = hw_reader_find(reader, name);
    return is_line(scale) && scale->shape[0] == array->shape[position] ? scale : NULL;
}

static void mark_axis(hwi_h5_context *h5, const hwi_reader *reader, hw_array *array)
{
    const int axis = array->name[0] - 'x', mark = h5->count;
    if (axis < 0 || axis > 2 || array->name[1] || !is_line(array) || array->shape[0] == 0) return;
    array->role = HW_ARRAY_AXIS;
    hw_array *faces = (hw_array *)hw_reader_find(&reader->reader, hwi_faces_name(axis));
    if (is_line(faces) && faces->shape[0] == array->shape[0] + 1 && H5DSis_scale(handle_of(faces)) > 0) {
        faces->role = HW_ARRAY_FACES;
        array->faces = faces;
    }
    const hwi_numbers spacing =
        hwi_attribute_numbers(hwi_h5_keep(h5, H5Gopen2(reader->file, HWI_VTK_GROUP, H5P_DEFAULT)), "Spacing");
    if (spacing.count == 3) array->spacing = spacing.values[axis];
    hwi_h5_release(h5, mark);
}

static void find_frames(hwi_h5_context *h5, hwi_reader *self)
{
    hw_reader *reader = &self->reader;
    const hw_array *time = hw_reader_find(reader, HWI_TIME_NAME);
    if (!is_line(time)) return;
    reader->time = time;
    reader->reserved_frames = time->reserved;
    reader->frames = hwi_format_finished_frames(h5, handle_of(time), time->reserved);
    for (hw_index which = 0; which < self->arrays.count; which++) {
        hw_array *array = &self->arrays.items[which]->array;
        if (array == time) array->role = HW_ARRAY_TIME;
        array->in_time = array == time || array->coordinates[0] == time;
        if (array->in_time) array->shape[0] = reader->frames;
    }
}

/* If the times cannot be read all count, so that reading them later reports the failure. */
static hw_index count_samples(const hw_array *time)
{
    enum { AT_ONCE = 4096 };
    double times[AT_ONCE], latest = -INFINITY;
    for (hw_index first = 0; first < time->reserved; first += AT_ONCE) {
        const hw_slab run = {{first}, {hwi_min(AT_ONCE, time->reserved - first)}};
        if (hw_array_read(time, &run, HW_F64, times) != HW_OK) break;
        for (hw_index at = 0; at < run.count[0]; latest = times[at++])
            if (!isfinite(times[at]) || times[at] <= latest) return first + at;
    }
    return time->reserved;
}

/* A probe that is named "time" is stored as "time_". */
static const char *probe_name(const hw_reader *reader, const hw_array *array)
{
    const char *name = array->name + sizeof HW_HISTORY_GROUP;
    return strcmp(name, "time_") == 0 && !hw_reader_find(reader, HW_PROBES_GROUP "/time_") ? "time" : name;
}

static void find_history(hwi_reader *self)
{
    hw_reader *reader = &self->reader;
    const hw_array *time = hw_reader_find(reader, HW_HISTORY_GROUP "/" HWI_TIME_NAME);
    if (!is_line(time) || time->in_time) return;
    reader->history_time = time;
    reader->samples = count_samples(time);
    for (hw_index which = 0; which < self->arrays.count; which++) {
        hw_array *array = &self->arrays.items[which]->array;
        if (strncmp(array->name, HW_HISTORY_GROUP "/", sizeof HW_HISTORY_GROUP) != 0 || !array->is_numeric ||
            array->in_time || array->dimensions == 0 || array->reserved != time->reserved ||
            (array != time && H5DSis_scale(handle_of(array)) > 0))
            continue;
        array->role = HW_ARRAY_HISTORY;
        array->label = probe_name(reader, array);
        array->shape[0] = reader->samples;
        hw_array *positions = (hw_array *)array->coordinates[1];
        if (positions && positions->role == HW_ARRAY_DATA) positions->role = HW_ARRAY_POSITIONS;
    }
}

void hwi_reader_find_roles(hwi_h5_context *h5, hwi_reader *reader)
{
    for (hw_index which = 0; which < reader->arrays.count; which++) {
        hw_array *array = &reader->arrays.items[which]->array;
        for (int position = 0; position < array->dimensions; position++)
            array->coordinates[position] = find_coordinates(&reader->reader, array, position);
        mark_axis(h5, reader, array);
    }
    find_frames(h5, reader);
    find_history(reader);
}
