/* Adding named values, and moving them between the caller's memory and records. */
#include "output/output.h"

#include <stdlib.h>
#include <string.h>

/* HDF5 keeps a compound type in one header message of at most 64 KiB. */
enum { MOST_VALUES = 256, LONGEST_NAME = 100, MOST_BYTES = 1 << 30 };

hw_index hwi_value_element_bytes(int64_t type)
{
    return type == HW_VALUE_SUM ? (hw_index)sizeof(hwi_stored_sum) : hw_type_size((hw_type)type);
}

hw_index hwi_value_bytes(const hw_value *value)
{
    return value->count *
           (value->type == HW_VALUE_SUM ? (hw_index)sizeof(hw_sum) : hwi_value_element_bytes(value->type));
}

static hw_index record_bytes(const hw_output *output)
{
    return hwi_item_bytes(&output->items[HWI_RECORDS]);
}

static const hwi_value *find_value(const hw_output *output, const char *name)
{
    for (int which = 0; name && which < output->value_count; which++)
        if (strcmp(output->values[which].desc.name, name) == 0) return &output->values[which];
    return NULL;
}

static hw_status check_value(const hw_output *output, const hw_value *value)
{
    const char *name = value->name;
    if (!name || !*name || *name == '_' || strlen(name) > LONGEST_NAME)
        return hw_error_set(HW_ERR_ARGUMENT, "a value is named \"%.200s\". Use 1 to %d bytes, with no _ first.",
                            name ? name : "", LONGEST_NAME);
    if (find_value(output, name))
        return hw_error_set(HW_ERR_ARGUMENT, "the output has a value %s already. Choose another name.", name);
    if (output->value_count == MOST_VALUES)
        return hw_error_set(HW_ERR_ARGUMENT, "value %s is one too many: the limit is %d. Join some into arrays.", name,
                            MOST_VALUES);
    if (value->type != HW_VALUE_SUM && !hwi_is_type(value->type))
        return hw_error_set(HW_ERR_ARGUMENT, "value %s has type %lld, which is neither an hw_type nor HW_VALUE_SUM.",
                            name, (long long)value->type);
    if (!value->data) return hw_error_set(HW_ERR_ARGUMENT, "the data of value %s is NULL.", name);
    if (value->count < 1 || value->count > MOST_BYTES || hwi_value_bytes(value) > MOST_BYTES - output->value_bytes)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "value %s has a count of %lld. It must be positive, and all values together at most 1 GiB.",
                            name, (long long)value->count);
    if (value->raw_offset > MOST_BYTES)
        return hw_error_set(HW_ERR_ARGUMENT, "value %s has a raw_offset of %zu; the limit is 1 GiB.", name,
                            value->raw_offset);
    return HW_OK;
}

hw_status hwi_value_add(hw_output *output, const hw_value *given)
{
    hw_value value;
    HW_TRY(hwi_read_descriptor("hw_value", given, &value, sizeof value));
    if (value.count == 0) value.count = 1;
    HW_TRY(check_value(output, &value));
    const hw_index before = record_bytes(output);
    const hw_index bytes = before + hwi_round_up(value.count * hwi_value_element_bytes(value.type), 8);
    if (output->rank == 0) {
        hwi_record *record = calloc(bytes, 1);
        if (!record) return hwi_out_of_memory("an output's values");
        free(output->record);
        output->record = record;
    }
    hwi_value *values = realloc(output->values, (output->value_count + 1) * sizeof *values);
    if (values) output->values = values;
    if (!values || !(value.name = strdup(value.name))) return hwi_out_of_memory("an output's values");
    values[output->value_count++] = (hwi_value){value, before - 8};
    output->value_bytes += hwi_value_bytes(&value);
    output->items[HWI_RECORDS].cells[0] = bytes / 8;
    return HW_OK;
}

hw_status hw_output_add_value(hw_output *output, const hw_value *value)
{
    HW_TRY(hwi_output_require(output, HWI_ADDING, "hw_output_add_value"));
    if (output->asked_to_restore)
        return hw_error_set(HW_ERR_STATE, "hw_output_add_value must come before hw_output_restore.");
    return hw_error_agree(output->comm, hwi_value_add(output, value));
}

void hwi_values_broadcast(const hw_output *output)
{
    for (int which = 0; which < output->value_count; which++) {
        const hw_value *value = &output->values[which].desc;
        MPI_Bcast(value->data, (int)hwi_value_bytes(value), MPI_BYTE, 0, output->comm);
    }
}

/* Equal sums may differ in their carries. */
static uint64_t value_checksum(const hw_value *value)
{
    if (value->type != HW_VALUE_SUM) return hwi_checksum(value->data, (hw_type)value->type, 0, value->count);
    uint64_t checksum = 0;
    for (hw_index at = 0; at < value->count; at++)
        checksum += hwi_checksum(&(double){hw_sum_value((const hw_sum *)value->data + at)}, HW_F64, at, 1);
    return checksum;
}

/* The raw state is left out: a struct's padding may differ from rank to rank. */
hw_status hwi_values_check_alike(const hw_output *output)
{
    const int first = output->desc.state_bytes > 0, count = output->value_count - first;
    if (output->ranks == 1 || count == 0 || !output->desc.identity) return HW_OK;
    uint64_t bits[2 * MOST_VALUES];
    for (int which = 0; which < count; which++) {
        bits[which] = value_checksum(&output->values[first + which].desc);
        bits[count + which] = ~bits[which];
    }
    MPI_Allreduce(MPI_IN_PLACE, bits, 2 * count, MPI_UINT64_T, MPI_BOR, output->comm);
    for (int which = 0; which < count; which++)
        if (bits[which] & bits[count + which])
            return hw_error_set(
                HW_ERR_ARGUMENT,
                "value %s differs between the ranks, and only one can be saved. Reduce or gather it first.",
                output->values[first + which].desc.name);
    return HW_OK;
}

/* `data` need not be aligned. */
static void pack_value(const hwi_value *value, const void *data, hwi_record *record)
{
    void *place = (char *)record + value->offset;
    if (value->desc.type != HW_VALUE_SUM) {
        memcpy(place, data, hwi_value_bytes(&value->desc));
        return;
    }
    hwi_stored_sum *sums = place;
    for (hw_index at = 0; at < value->desc.count; at++) {
        memcpy(&sums[at].exact, (const char *)data + at * sizeof(hw_sum), sizeof(hw_sum));
        sums[at].rounded = hw_sum_value(&sums[at].exact);
    }
}

static void unpack_value(const hwi_value *value, const hwi_record *record, void *data)
{
    const void *place = (const char *)record + value->offset;
    if (value->desc.type != HW_VALUE_SUM) {
        memcpy(data, place, hwi_value_bytes(&value->desc));
        return;
    }
    for (hw_index at = 0; at < value->desc.count; at++)
        ((hw_sum *)data)[at] = ((const hwi_stored_sum *)place)[at].exact;
}

void hwi_record_pack(const hw_output *output, hwi_record *record)
{
    for (int which = 0; which < output->value_count; which++)
        pack_value(&output->values[which], output->values[which].desc.data, record);
    memset((char *)record + record_bytes(output) - 8, 0, 8);
}

void hwi_record_unpack(const hw_output *output, const hwi_record *record)
{
    for (int which = 0; which < output->value_count; which++)
        unpack_value(&output->values[which], record, output->values[which].desc.data);
}

/* A record's share of its checksum. */
static uint64_t sum_record(const hwi_record *record, hw_index bytes, bool has_correction)
{
    uint64_t correction = 0;
    if (has_correction) memcpy(&correction, (const char *)record + bytes - 8, 8);
    return hwi_checksum((const char *)record + 8, HW_I64, 0, bytes / 8 - 1 - has_correction) + correction;
}

uint64_t hwi_record_checksum(const hw_output *output, uint64_t fields)
{
    return hwi_checksum_mix(fields) + sum_record(output->record, record_bytes(output), true);
}

static void convert_record(const hw_output *output, const hwi_record_layout *layout, const hwi_record *stored)
{
    hwi_record *record = output->record;
    const hw_index bytes = record_bytes(output);
    memcpy(record, output->defaults, bytes);
    *record = *stored;
    for (int which = 0; which < output->value_count; which++) {
        const hwi_value *value = &output->values[which];
        const char *from = (const char *)stored + layout->values[which].offset;
        if (layout->values[which].is_raw)
            pack_value(value, from, record);
        else if (layout->values[which].offset != 0)
            memcpy((char *)record + value->offset, from, value->desc.count * hwi_value_element_bytes(value->desc.type));
    }
    const uint64_t correction =
        sum_record(stored, layout->bytes, layout->has_correction) - sum_record(record, bytes, true);
    memcpy((char *)record + bytes - 8, &correction, 8);
}

hw_status hwi_record_read(hw_output *output, const hwi_store *store, hw_index frame)
{
    const hwi_record_layout *layout = store->other_records;
    if (!layout)
        return hwi_file_read(store->file, hwi_store_offset(output, store, HWI_RECORDS, frame), output->record,
                             record_bytes(output));
    hwi_record *stored = malloc(layout->bytes);
    if (!stored) return hwi_out_of_memory("a restart");
    const hw_status status =
        hwi_file_read(store->file, store->offsets[HWI_RECORDS] + frame * layout->bytes, stored, layout->bytes);
    if (status == HW_OK) convert_record(output, layout, stored);
    free(stored);
    return status;
}

hw_status hwi_record_write(const hw_output *output, const hwi_store *store, hw_index frame)
{
    return hwi_file_write(store->file, hwi_store_offset(output, store, HWI_RECORDS, frame), output->record,
                          record_bytes(output));
}

hw_status hw_output_restored_value(hw_output *output, const char *name, hw_index frame, void *data)
{
    HW_TRY(hwi_restored_check_frames(output, frame, 1));
    const hwi_value *value = find_value(output, name);
    if (!value) return hw_error_set(HW_ERR_ARGUMENT, "no value %s was added to the output.", name ? name : "(null)");
    HW_TRY(hwi_record_read(output, &output->resumed, frame));
    unpack_value(value, output->record, data);
    return HW_OK;
}
