/* The HDF5 type of a record: making this run's, and finding this run's values in another file's. */
#include "output/write/layout.h"

#include <stdlib.h>
#include <string.h>

static hid_t element_type(hwi_h5_context *h5, int64_t type)
{
    if (type != HW_VALUE_SUM) return hwi_native_type((hw_type)type, false);
    const hid_t sum = hwi_h5_keep(h5, H5Tcreate(H5T_COMPOUND, sizeof(hwi_stored_sum)));
    const hid_t words = hwi_h5_keep(h5, H5Tarray_create2(H5T_NATIVE_INT64, 1, &(hsize_t){sizeof(hw_sum) / 8}));
    H5Tinsert(sum, "rounded", offsetof(hwi_stored_sum, rounded), H5T_NATIVE_DOUBLE);
    H5Tinsert(sum, "exact", offsetof(hwi_stored_sum, exact), words);
    return sum;
}

static hid_t value_type(hwi_h5_context *h5, const hw_value *value)
{
    const hid_t element = element_type(h5, value->type);
    return value->count == 1 ? element : hwi_h5_keep(h5, H5Tarray_create2(element, 1, &(hsize_t){value->count}));
}

hid_t hwi_record_type(hwi_h5_context *h5, const hw_output *output)
{
    const size_t bytes = hwi_item_bytes(&output->items[HWI_RECORDS]);
    const hid_t record = hwi_h5_keep(h5, H5Tcreate(H5T_COMPOUND, bytes));
    H5Tinsert(record, "_checksum", offsetof(hwi_record, checksum), H5T_NATIVE_UINT64);
    H5Tinsert(record, "_frames", offsetof(hwi_record, frames), H5T_NATIVE_INT64);
    for (int which = 0; which < output->value_count; which++) {
        const hwi_value *value = &output->values[which];
        const int mark = h5->count;
        H5Tinsert(record, value->desc.name, value->offset, value_type(h5, &value->desc));
        hwi_h5_release(h5, mark);
    }
    H5Tinsert(record, "_correction", bytes - 8, H5T_NATIVE_UINT64);
    return record;
}

/* A member of a stored record, or the raw state. An offset of 0 means that there is none. */
typedef struct {
    hw_index offset, bytes;
    hid_t type;
} member;

static member find_member(hwi_h5_context *h5, hid_t record, const char *name)
{
    const int count = H5Tget_class(record) == H5T_COMPOUND ? H5Tget_nmembers(record) : 0;
    for (int which = 0; which < count; which++) {
        char *found = H5Tget_member_name(record, which);
        const bool same = found && strcmp(found, name) == 0;
        H5free_memory(found);
        if (!same) continue;
        const hid_t type = hwi_h5_keep(h5, H5Tget_member_type(record, which));
        const size_t offset = H5Tget_member_offset(record, which), bytes = H5Tget_size(type);
        if (offset + bytes <= H5Tget_size(record)) return (member){(hw_index)offset, (hw_index)bytes, type};
    }
    return (member){0};
}

/* Such as "3 x float64". */
static hwi_text describe(hwi_h5_context *h5, hid_t type)
{
    const hid_t element = H5Tget_class(type) == H5T_ARRAY ? hwi_h5_keep(h5, H5Tget_super(type)) : type;
    const size_t bytes = hwi_max((hw_index)H5Tget_size(element), 1), count = H5Tget_size(type) / bytes;
    hwi_text said;
    snprintf(said.text, sizeof said.text, "%zu x %.20s", count,
             hwi_h5_is_numeric(element) ? hwi_h5_type_name(element).text : "hw_sum");
    return said;
}

static hw_status check_type(hwi_h5_context *h5, const hw_value *value, member stored, const char *path)
{
    const hid_t type = value_type(h5, value);
    if (H5Tequal(type, stored.type) > 0) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "cannot resume %s: its value %s is %s, and this run's is %s. Resume it with the program that "
                        "wrote it, or start again.",
                        path, value->name, describe(h5, stored.type).text, describe(h5, type).text);
}

/* Release 0.1.0 kept the size of the raw state only to 8 bytes. */
static hw_status check_raw_size(member raw, hw_index end, const char *path)
{
    if (hwi_round_up(end, 8) == hwi_round_up(raw.bytes, 8)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "cannot resume %s: its raw state has %lld bytes, and this run's has %lld. Resume it with the "
                        "program that wrote it, or start again.",
                        path, (long long)raw.bytes, (long long)end);
}

static hw_status match_values(hwi_h5_context *h5, const hw_output *output, hid_t record, member raw, hwi_store *store)
{
    hwi_record_layout *layout = store->other_records;
    const char *path = store->file.path;
    hw_index raw_end = 0;
    for (int which = 0; which < output->value_count; which++) {
        const hw_value *value = &output->values[which].desc;
        const int mark = h5->count;
        const member stored = find_member(h5, record, value->name);
        if (stored.offset != 0) {
            HW_TRY(check_type(h5, value, stored, path));
            layout->values[which].offset = stored.offset;
        } else if (raw.offset != 0 && (value->flags & HW_VALUE_WAS_RAW)) {
            layout->values[which].offset = raw.offset + (hw_index)value->raw_offset;
            layout->values[which].is_raw = true;
            raw_end = hwi_max(raw_end, (hw_index)value->raw_offset + hwi_value_bytes(value));
        } else if (!(value->flags & HW_VALUE_OPTIONAL)) {
            return hw_error_set(HW_ERR_ARGUMENT,
                                "cannot resume %s: it has no value %s. Resume it with the program that wrote it, or "
                                "start again.",
                                path, value->name);
        }
        hwi_h5_release(h5, mark);
    }
    /* Plain integers name nothing, so their size is all that can show a run with another state. */
    return raw_end > 0 || !layout->has_correction ? check_raw_size(raw, raw_end, path) : HW_OK;
}

hw_status hwi_records_locate(hwi_h5_context *h5, hid_t file, const hw_output *output, hwi_store *store)
{
    const hwi_item *item = &output->items[HWI_RECORDS];
    hsize_t shape[2] = {hwi_store_rows(output, store, item), hwi_dataset_last_length(h5, file, item->name)};
    hw_index *offset = &store->offsets[HWI_RECORDS];
    *offset = hwi_dataset_locate(h5, file, item->name, hwi_record_type(h5, output), 1, shape);
    if (*offset != 0 || !hwi_link_exists(file, item->name)) return HW_OK;

    const hid_t record = hwi_h5_keep(h5, H5Dget_type(hwi_h5_keep(h5, H5Dopen2(file, item->name, H5P_DEFAULT))));
    const bool named = H5Tget_class(record) == H5T_COMPOUND;
    const hw_index bytes = named ? (hw_index)H5Tget_size(record) : 8 * (hw_index)shape[1], head = sizeof(hwi_record);
    if (bytes % 8 != 0 || bytes < head + (named ? 8 : 0)) return HW_OK;
    *offset = hwi_dataset_locate(h5, file, item->name, named ? record : H5T_NATIVE_INT64, named ? 1 : 2, shape);
    if (*offset == 0) return HW_OK;

    hwi_record_layout *layout = calloc(1, sizeof *layout + output->value_count * sizeof *layout->values);
    if (!layout) return hwi_out_of_memory("a restart");
    layout->bytes = bytes;
    layout->has_correction = named;
    store->other_records = layout;
    const member raw = named ? find_member(h5, record, HWI_RAW_STATE) : (member){head, bytes - head, 0};
    return match_values(h5, output, record, raw, store);
}
