/* Reading an array's values, a slab at a time. */
#include "output/hdf5/datasets.h"
#include "output/output.h"
#include "output/reader/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

hw_slab hw_array_whole(const hw_array *array)
{
    hw_slab slab = {0};
    if (array) memcpy(slab.count, array->shape, sizeof slab.count);
    return slab;
}

hw_index hw_array_count(const hw_array *array, const hw_slab *slab)
{
    if (!array) return 0;
    hw_index values = 1;
    for (int position = 0; position < array->dimensions; position++)
        if (__builtin_mul_overflow(values, (slab ? slab->count : array->shape)[position], &values)) values = INT64_MAX;
    return values;
}

static bool advance(const hw_array *array, const hw_slab *slab, hw_slab *block)
{
    for (int position = (int)array->dimensions - 1; position >= 0; position--) {
        block->start[position] += block->count[position];
        if (block->start[position] < slab->start[position] + slab->count[position]) return true;
        block->start[position] = slab->start[position];
    }
    return false;
}

int hw_array_next_block(const hw_array *array, const hw_slab *slab, hw_slab *block)
{
    const hw_slab region = slab ? *slab : hw_array_whole(array);
    if (block->count[0] == 0) {
        if (hw_array_count(array, &region) <= 0) return false;
        *block = region;
        block->count[0] = 1; /* which tells a scalar's second call from its first */
    } else if (!advance(array, &region, block)) {
        return false;
    }
    hw_index room = HW_ARRAY_BLOCK;
    for (int position = (int)array->dimensions - 1; position >= 0; position--) {
        const hw_index left = region.start[position] + region.count[position] - block->start[position];
        block->count[position] = hwi_min(left, room);
        room = block->count[position] == region.count[position] ? room / left : 1;
    }
    return true;
}

/* Sets `slab` to the one that is `given`, or to the whole array. */
static hw_status check_read(const hw_array *array, const hw_slab *given, int64_t type, hw_slab *slab)
{
    if (!array)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot read an array that is NULL: the file has none of that name.");
    const hwi_file_array *self = (const hwi_file_array *)array;
    *slab = given ? *given : hw_array_whole(array);
    if (!array->is_numeric)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot read /%s of %s: it is not real numbers on at most %d axes.",
                            array->name, self->path, HW_ARRAY_AXES);
    if (type != HW_LONG_DOUBLE && !hwi_is_type(type))
        return hw_error_set(HW_ERR_ARGUMENT, "type %lld is neither an hw_type nor HW_LONG_DOUBLE.", (long long)type);
    for (int position = 0; position < array->dimensions; position++) {
        const hw_index start = slab->start[position], count = slab->count[position];
        const hw_index length = position == 0 ? array->reserved : array->shape[position];
        if (start < 0 || count < 0 || count > length - start)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "cannot read %lld values from index %lld on along axis %d of /%s, which has %lld.",
                                (long long)count, (long long)start, position, array->name, (long long)length);
    }
    return HW_OK;
}

static hw_status read_dataset(hwi_h5_context *h5, const hwi_file_array *self, const hw_slab *slab, hid_t as,
                              void *values)
{
    hsize_t start[H5S_MAX_RANK], count[H5S_MAX_RANK];
    for (int position = 0; position < HW_ARRAY_AXES; position++) {
        start[position] = slab->start[position];
        count[position] = slab->count[position];
    }
    hwi_h5_read(h5, self->handle, start, count, as, values);
    if (!h5->failed) return HW_OK;
    const hwi_text filter = hwi_h5_missing_filter(h5, self->handle);
    if (*filter.text)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot read /%s of %s: it %s", self->name, self->path, filter.text);
    return hw_error_set(HW_ERR_ARGUMENT, "cannot read /%s of %s: %s. It may be damaged.", self->name, self->path,
                        h5->reason);
}

hw_status hw_array_read(const hw_array *array, const hw_slab *slab, int64_t type, void *values)
{
    const hwi_file_array *self = (const hwi_file_array *)array;
    hw_slab region = {0};
    HW_TRY(check_read(array, slab, type, &region));
    const hw_index count = hw_array_count(array, &region);
    if (count == 0) return HW_OK;
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const hid_t as = type == HW_LONG_DOUBLE ? H5T_NATIVE_LDOUBLE : hwi_native_type((hw_type)type, false);
    const hw_status status =
        array->role == HW_ARRAY_VALUE
            ? hwi_saved_value_read(self, array->dimensions ? region.start[0] : 0, count, as, values)
            : read_dataset(&h5, self, &region, as, values);
    hwi_h5_leave(&h5);
    return status;
}

double hw_array_value(const hw_array *array, hw_index index)
{
    double value = NAN;
    return hw_array_read(array, &(hw_slab){{index}, {1}}, HW_F64, &value) == HW_OK ? value : NAN;
}

static void add_values(const double *values, hw_index count, hw_array_summary *summary, long double *sum)
{
    for (hw_index at = 0; at < count; at++) {
        if (!isfinite(values[at])) {
            summary->others++;
            continue;
        }
        if (values[at] < summary->min) summary->min = values[at];
        if (values[at] > summary->max) summary->max = values[at];
        if (values[at] > 0 && values[at] < summary->least_positive) summary->least_positive = values[at];
        *sum += values[at];
    }
}

hw_status hw_array_summarise(const hw_array *array, const hw_slab *slab, hw_array_summary *summary)
{
    hw_slab region = {0};
    HW_TRY(check_read(array, slab, HW_F64, &region));
    double *values = calloc(HW_ARRAY_BLOCK, sizeof *values);
    if (!values) return hwi_out_of_memory("summarising an array");
    hw_array_summary found = {.min = INFINITY, .max = -INFINITY, .least_positive = INFINITY};
    long double sum = 0; /* which cannot overflow */
    hw_status status = HW_OK;
    for (hw_slab block = {0}; status == HW_OK && hw_array_next_block(array, &region, &block);) {
        status = hw_array_read(array, &block, HW_F64, values);
        add_values(values, hw_array_count(array, &block), &found, &sum);
    }
    free(values);
    found.mean = (double)(sum / (long double)(hw_array_count(array, &region) - found.others));
    *summary = found;
    return status;
}
