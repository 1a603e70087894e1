/* Opening a file, and listing its datasets. */
#include "output/format.h"
#include "output/hdf5/datasets.h"
#include "output/hdf5/lzf_filter.h"
#include "output/output.h"
#include "output/reader/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int64_t find_type(hid_t type)
{
    for (hw_type known = HW_F64; hw_type_size(known) > 0; known++)
        if (strcmp(hwi_h5_type_name(hwi_native_type(known, false)).text, hwi_h5_type_name(type).text) == 0)
            return known;
    return 0;
}

/* A negative `length` is that of a dataset without a shape. */
static void describe(hwi_file_array *self, hid_t type, int length, const hsize_t *shape)
{
    hw_array *array = &self->array;
    const bool shaped = length >= 0 && length <= HW_ARRAY_AXES;
    array->is_numeric = shaped && hwi_h5_is_numeric(type);
    array->is_integer = array->is_numeric && H5Tget_class(type) != H5T_FLOAT;
    array->type = array->is_numeric ? find_type(type) : 0;
    snprintf(self->type_name, sizeof self->type_name, "%.15s",
             array->is_numeric ? hwi_h5_type_name(type).text : "other");
    array->dimensions = shaped ? length : 0;
    for (int position = 0; position < array->dimensions; position++) array->shape[position] = (hw_index)shape[position];
    array->reserved = array->shape[0];
}

hwi_file_array *hwi_file_array_add(hwi_reader *reader, hwi_file_array_list *list, const char *name, hid_t handle,
                                   hid_t type, int length, const hsize_t *shape)
{
    hwi_file_array **items =
        (hwi_file_array **)realloc((void *)list->items, (list->count + 1) * sizeof(hwi_file_array *));
    if (items) list->items = items;
    hwi_file_array *self = items ? calloc(1, sizeof *self + strlen(name) + 1) : NULL;
    if (!self) return NULL;
    memcpy(self->name, name, strlen(name) + 1);
    self->array = (hw_array){.name = self->name, .label = self->name, .type_name = self->type_name};
    self->path = reader->reader.path;
    self->handle = handle;
    H5Iinc_ref(handle);
    describe(self, type, length, shape);
    return items[list->count++] = self;
}

enum { VISIT_OUT_OF_MEMORY = 1 };

/* An output's view only repeats its other datasets. */
static bool is_listed(hid_t file, const char *name)
{
    if (strncmp(name, HWI_VTK_GROUP "/", sizeof HWI_VTK_GROUP) == 0) return !hwi_format_is_output(file);
    return strncmp(name, HWI_RESTART_GROUP "/", sizeof HWI_RESTART_GROUP) != 0;
}

static herr_t add_dataset(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    hwi_reader *reader = context;
    if (link->type != H5L_TYPE_HARD || !is_listed(root, name)) return 0;
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const hid_t object = hwi_h5_keep(&h5, H5Oopen(root, name, H5P_DEFAULT));
    herr_t result = object < 0 ? -1 : 0;
    if (H5Iget_type(object) == H5I_DATASET) {
        hsize_t shape[H5S_MAX_RANK];
        const hid_t space = hwi_h5_keep(&h5, H5Dget_space(object)), type = hwi_h5_keep(&h5, H5Dget_type(object));
        const int length =
            H5Sget_simple_extent_type(space) == H5S_NULL ? -1 : H5Sget_simple_extent_dims(space, shape, NULL);
        if (!hwi_file_array_add(reader, &reader->arrays, name, object, type, length, shape))
            result = VISIT_OUT_OF_MEMORY;
    }
    hwi_h5_leave(&h5);
    return result;
}

/* Which of its run's files this is, and what lies beside it. */
static hw_status find_siblings(hw_reader *reader)
{
    const char *path = reader->path;
    reader->kind = hwi_path_kind(path);
    const bool is_part = reader->kind == HW_FILE_PART;
    char *output = strndup(path, is_part ? (size_t)(strrchr(path, '.') - path) : strlen(path));
    char *sibling = output ? hw_output_file_path(output, is_part ? HW_FILE_CHECKPOINT : HW_FILE_PART) : NULL;
    hw_status status = sibling ? HW_OK : hwi_out_of_memory("a reader");
    reader->has_checkpoint = is_part && sibling && hwi_path_exists(sibling);
    if (!is_part && sibling && !hwi_path_exists(path) && hwi_path_exists(sibling))
        status = hw_error_set(HW_ERR_ARGUMENT, "%s does not exist yet. The unfinished run is in %s.", path, sibling);
    free(sibling);
    free(output);
    return status;
}

static hw_status read_contents(hwi_h5_context *h5, hwi_reader *self)
{
    hw_reader *reader = &self->reader;
    HW_TRY(find_siblings(reader));
    hwi_lzf_register();
    const hid_t access = hwi_h5_file_access(h5);
    H5Pset_fapl_sec2(access); /* whose handle is a file descriptor */
    hid_t file;
    HW_TRY(hwi_h5_open_input(h5, reader->path, access, "Name the output of a run.", &file));
    H5Iinc_ref(self->file = file);
    const herr_t visited = H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add_dataset, self);
    if (visited == VISIT_OUT_OF_MEMORY) return hwi_out_of_memory("a reader");
    if (visited < 0) return hw_error_set(HW_ERR_ARGUMENT, "cannot read %s: it is damaged or cut short.", reader->path);
    HW_TRY(hwi_format_check_version(file, reader->path));
    reader->format_version = hwi_format_version(file);
    reader->library_version = hwi_attribute_copy(file, HWI_LIBRARY_ATTRIBUTE);
    reader->solver = hwi_attribute_copy(file, HW_SOLVER_ATTRIBUTE);
    reader->run_file = hwi_attribute_copy(file, HWI_RUN_FILE_ATTRIBUTE);
    reader->arrays = (const hw_array *const *)self->arrays.items;
    reader->array_count = self->arrays.count;
    hwi_reader_find_roles(h5, self);
    return hwi_reader_find_values(h5, self);
}

hw_status hw_reader_open(const char *path, hw_reader **reader)
{
    *reader = NULL;
    if (!path) return hw_error_set(HW_ERR_ARGUMENT, "the path for hw_reader_open is NULL.");
    HW_TRY(hwi_h5_check_usable());
    hwi_reader *self = calloc(1, sizeof *self);
    if (!self) return hwi_out_of_memory("a reader");
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const hw_status status =
        (self->reader.path = strdup(path)) ? read_contents(&h5, self) : hwi_out_of_memory("a reader");
    hwi_h5_leave(&h5);
    if (status == HW_OK)
        *reader = &self->reader;
    else
        hw_reader_close(&self->reader);
    return status;
}

static void release_list(hwi_file_array_list *list)
{
    for (hw_index which = 0; which < list->count; which++) {
        H5Idec_ref(list->items[which]->handle);
        free(list->items[which]);
    }
    free((void *)list->items);
}

void hw_reader_close(hw_reader *reader)
{
    if (!reader) return;
    hwi_reader *self = (hwi_reader *)reader;
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    release_list(&self->arrays);
    release_list(&self->values);
    if (self->file > 0) H5Idec_ref(self->file);
    hwi_h5_leave(&h5);
    free((char *)reader->path);
    free((char *)reader->library_version);
    free((char *)reader->solver);
    free((char *)reader->run_file);
    free(self);
}

const hw_array *hw_reader_find(const hw_reader *reader, const char *name)
{
    for (hw_index which = 0; name && which < reader->array_count; which++)
        if (strcmp(reader->arrays[which]->name, name + (name[0] == '/')) == 0) return reader->arrays[which];
    return NULL;
}

char *hw_reader_attribute(const hw_reader *reader, const char *name)
{
    return hwi_attribute_copy(((const hwi_reader *)reader)->file, name);
}

char *hw_array_attribute(const hw_array *array, const char *name)
{
    if (!array || array->role == HW_ARRAY_VALUE) return NULL;
    return hwi_attribute_copy(((const hwi_file_array *)array)->handle, name);
}

void hw_hdf5_skip_cleanup(void)
{
    H5dont_atexit();
}
