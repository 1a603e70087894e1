/* The named values of a file's last restart point, as arrays. */
#include "output/disk.h"
#include "output/format.h"
#include "output/hdf5/datasets.h"
#include "output/reader/reader.h"

#include <stdlib.h>
#include <string.h>

/* The path may come to name another file, since a run replaces its checkpoint and renames its output. */
static int descriptor_of(hid_t file)
{
    void *handle = NULL;
    return H5Fget_vfd_handle(file, H5P_DEFAULT, &handle) >= 0 && handle ? *(const int *)handle : -1;
}

/* `offset` is where the record starts in the file. A sum is a compound whose first member is its rounded value. */
static hw_status add_member(hwi_h5_context *h5, hwi_reader *reader, hid_t record, int which, hw_index offset)
{
    const hid_t type = hwi_h5_keep(h5, H5Tget_member_type(record, which));
    const bool is_array = H5Tget_class(type) == H5T_ARRAY;
    const hid_t element = is_array ? hwi_h5_keep(h5, H5Tget_super(type)) : type;
    const hid_t number =
        H5Tget_class(element) == H5T_COMPOUND ? hwi_h5_keep(h5, H5Tget_member_type(element, 0)) : element;
    const size_t stride = H5Tget_size(element);
    char *name = H5Tget_member_name(record, which);
    const bool wanted = name && *name != '_' && stride > 0 && H5Tget_size(number) <= stride;
    hwi_file_array *value = wanted ? hwi_file_array_add(reader, &reader->values, name, number, number, is_array,
                                                        &(hsize_t){H5Tget_size(type) / stride})
                                   : NULL;
    H5free_memory(name);
    if (!value) return wanted ? hwi_out_of_memory("a reader") : HW_OK;
    value->array.role = HW_ARRAY_VALUE;
    value->offset = offset + (hw_index)H5Tget_member_offset(record, which);
    value->stride = (hw_index)stride;
    value->descriptor = descriptor_of(reader->file);
    return HW_OK;
}

hw_status hwi_reader_find_values(hwi_h5_context *h5, hwi_reader *self)
{
    hw_reader *reader = &self->reader;
    /* An output without frames gets its one record when it is finished. */
    if (reader->frames == 0 && (reader->time || reader->kind != HW_FILE_FINISHED)) return HW_OK;
    if (!hwi_format_is_output(self->file) || !hwi_link_exists(self->file, HWI_RECORDS_NAME)) return HW_OK;
    const hid_t records = hwi_h5_keep(h5, H5Dopen2(self->file, HWI_RECORDS_NAME, H5P_DEFAULT));
    const hid_t record = hwi_h5_keep(h5, H5Dget_type(records));
    const hw_index row = hwi_max(reader->frames - 1, 0), start = (hw_index)H5Dget_offset(records);
    if (H5Tget_class(record) != H5T_COMPOUND || start <= 0 ||
        row >= H5Sget_simple_extent_npoints(hwi_h5_keep(h5, H5Dget_space(records))))
        return HW_OK;
    for (int which = 0, mark = h5->count; which < H5Tget_nmembers(record); which++) {
        HW_TRY(add_member(h5, self, record, which, start + row * (hw_index)H5Tget_size(record)));
        hwi_h5_release(h5, mark);
    }
    reader->values = (const hw_array *const *)self->values.items;
    reader->value_count = self->values.count;
    return HW_OK;
}

/* Directly from the file, because HDF5 would read the whole record for any part of it. */
hw_status hwi_saved_value_read(const hwi_file_array *value, hw_index first, hw_index count, hid_t as, void *values)
{
    const size_t bytes = H5Tget_size(value->handle);
    char *buffer = calloc(count, value->stride + H5Tget_size(as));
    if (!buffer) return hwi_out_of_memory("reading a value");
    const hwi_file file = {value->path, .descriptor = value->descriptor};
    const hw_status status = hwi_file_read(file, value->offset + first * value->stride, buffer, count * value->stride);
    for (hw_index at = 0; at < count; at++) memmove(buffer + at * bytes, buffer + at * value->stride, bytes);
    H5Tconvert(value->handle, as, count, buffer, NULL, H5P_DEFAULT);
    memcpy(values, buffer, count * H5Tget_size(as));
    free(buffer);
    return status;
}
