/* Opening a file, and finding what it holds. */
#include "program/inspect/stored.h"

#include "program/allocate.h"

#include <errno.h>
#include <hdf5_hl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SCALE_NAME = 64 };

static void describe(stored_dataset *dataset)
{
    hsize_t shape[H5S_MAX_RANK];
    const hid_t space = H5Dget_space(dataset->handle);
    const int length = H5Sget_simple_extent_dims(space, shape, NULL);
    const bool shaped = length >= 0 && length <= STORED_AXES && H5Sget_simple_extent_type(space) != H5S_NULL;
    H5Sclose(space);
    dataset->type = H5Dget_type(dataset->handle);
    const H5T_class_t class = H5Tget_class(dataset->type);
    dataset->numeric = shaped && (class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM);
    dataset->length = shaped ? length : 0;
    for (int position = 0; position < dataset->length; position++) dataset->shape[position] = (hw_index)shape[position];
}

static herr_t add_dataset(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    stored_file *file = context;
    if (link->type != H5L_TYPE_HARD || strncmp(name, "restart/", strlen("restart/")) == 0) return 0;
    const hid_t object = H5Oopen(root, name, H5P_DEFAULT);
    if (H5Iget_type(object) != H5I_DATASET) return H5Oclose(object);
    file->datasets = allocated(realloc(file->datasets, (file->count + 1) * sizeof *file->datasets));
    stored_dataset *dataset = &file->datasets[file->count++];
    *dataset = (stored_dataset){.name = allocated(strdup(name)), .path = file->path, .handle = object};
    describe(dataset);
    return 0;
}

static bool is_scale(const stored_dataset *dataset)
{
    return dataset && dataset->numeric && dataset->length == 1;
}

/* Frames are finished in order, and the others' times are NaN. */
static void count_frames(stored_file *file)
{
    const stored_dataset *time = stored_find(file, "time");
    if (!is_scale(time)) return;
    file->reserved_frames = time->shape[0];
    for (hw_index beyond = time->shape[0]; file->frames < beyond;) {
        const hw_index middle = (file->frames + beyond) / 2;
        if (isnan(stored_value(time, middle)))
            beyond = middle;
        else
            file->frames = middle + 1;
    }
    for (stored_dataset *dataset = file->datasets; dataset < file->datasets + file->count; dataset++) {
        dataset->in_time = dataset == time || (dataset->length > 0 && stored_scale(file, dataset, 0) == time);
        if (dataset->in_time && dataset != time) dataset->shape[0] = file->frames;
    }
    file->datasets[time - file->datasets].shape[0] = file->frames;
}

static hw_status refuse_missing(const char *path)
{
    const int reason = errno;
    char *part = allocate_text("%s.part", path);
    const hw_status status =
        access(part, F_OK) == 0 && reason == ENOENT
            ? hw_error_set(HW_ERR_ARGUMENT, "%s does not exist yet. The unfinished run is in %s.", path, part)
            : hw_error_set(HW_ERR_ARGUMENT, "cannot read %s: %s.", path, strerror(reason));
    free(part);
    return status;
}

static hw_status check_version(const stored_file *file)
{
    char *version = H5Aexists(file->handle, "halowave_version") > 0 ? stored_attribute(file, "format_version") : NULL;
    hw_status status = HW_OK;
    if (version && strcmp(version, "1") != 0)
        status =
            hw_error_set(HW_ERR_ARGUMENT, "%s has format version %s; halowave %s reads version 1. Use a newer one.",
                         file->path, version, hw_version());
    free(version);
    return status;
}

hw_status stored_open(const char *path, stored_file *file)
{
    *file = (stored_file){.path = path, .handle = -1};
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0); /* many cluster file systems have no locks */
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) return refuse_missing(path);
    if (!S_ISREG(status.st_mode) || H5Fis_hdf5(path) <= 0)
        return hw_error_set(HW_ERR_ARGUMENT, "%s is not an HDF5 file. Name the output of a run.", path);
    file->handle = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (H5Lvisit(file->handle, H5_INDEX_NAME, H5_ITER_INC, add_dataset, file) < 0)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot read %s: it is damaged or cut short.", path);
    HW_TRY(check_version(file));
    count_frames(file);
    return HW_OK;
}

void stored_close(stored_file *file)
{
    for (stored_dataset *dataset = file->datasets; file->count > 0; dataset++, file->count--) {
        free(dataset->name);
        H5Tclose(dataset->type);
        H5Dclose(dataset->handle);
    }
    free(file->datasets);
    if (file->path && file->handle >= 0) H5Fclose(file->handle);
    *file = (stored_file){0};
}

const stored_dataset *stored_find(const stored_file *file, const char *name)
{
    for (int which = 0; which < file->count; which++)
        if (strcmp(file->datasets[which].name, name + (name[0] == '/')) == 0) return &file->datasets[which];
    return NULL;
}

static herr_t copy_scale_name(hid_t dataset, unsigned position, hid_t scale, void *name)
{
    (void)dataset;
    (void)position;
    return H5DSget_scale_name(scale, name, SCALE_NAME) > 0;
}

/* A scale's name has no path, so one in the dataset's own group, as /history/time is, comes before the root's. */
static const stored_dataset *find_scale(const stored_file *file, const stored_dataset *dataset, const char *name)
{
    const char *slash = strrchr(dataset->name, '/');
    char *path = allocate_text("%.*s/%s", slash ? (int)(slash - dataset->name) : 0, dataset->name, name);
    const stored_dataset *beside = stored_find(file, path);
    free(path);
    return beside && H5DSis_scale(beside->handle) > 0 ? beside : stored_find(file, name);
}

const stored_dataset *stored_scale(const stored_file *file, const stored_dataset *dataset, int position)
{
    char name[SCALE_NAME] = "";
    if (H5DSget_num_scales(dataset->handle, position) > 0)
        H5DSiterate_scales(dataset->handle, position, NULL, copy_scale_name, name);
    const stored_dataset *scale = find_scale(file, dataset, name);
    return is_scale(scale) && scale->shape[0] == dataset->shape[position] ? scale : NULL;
}

double stored_spacing(const stored_file *file, const stored_dataset *scale)
{
    const int axis = scale->name[0] - 'x';
    if (axis < 0 || axis > 2 || scale->name[1]) return 0;
    const hid_t attribute = H5Aopen_by_name(file->handle, "VTKHDF", "Spacing", H5P_DEFAULT, H5P_DEFAULT);
    if (attribute < 0) return 0;
    const hid_t space = H5Aget_space(attribute);
    double spacing[3];
    const bool known = H5Sget_simple_extent_npoints(space) == 3 && H5Aread(attribute, H5T_NATIVE_DOUBLE, spacing) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return known ? spacing[axis] : 0;
}

static char *read_text(hid_t attribute, hid_t type)
{
    if (H5Tis_variable_str(type) <= 0) {
        char *text = allocate(H5Tget_size(type) + 1, 1);
        H5Aread(attribute, type, text);
        return text;
    }
    char *held = NULL;
    H5Aread(attribute, type, &held);
    char *text = allocated(strdup(held ? held : ""));
    H5free_memory(held);
    return text;
}

char *stored_attribute(const stored_file *file, const char *name)
{
    const hid_t attribute = H5Aopen(file->handle, name, H5P_DEFAULT);
    if (attribute < 0) return NULL;
    const hid_t type = H5Aget_type(attribute), space = H5Aget_space(attribute);
    char *text = NULL;
    long long number;
    if (H5Sget_simple_extent_npoints(space) == 1) {
        if (H5Tget_class(type) == H5T_STRING)
            text = read_text(attribute, type);
        else if (H5Aread(attribute, H5T_NATIVE_LLONG, &number) >= 0)
            text = allocate_text("%lld", number);
    }
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(attribute);
    return text;
}
