/* Reading a dataset's values, a block at a time. */
#include "program/inspect/stored.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

stored_box stored_whole(const stored_dataset *dataset)
{
    stored_box box = {0};
    memcpy(box.count, dataset->shape, sizeof box.count);
    return box;
}

hw_index stored_box_values(const stored_dataset *dataset, const stored_box *box)
{
    hw_index values = 1;
    for (int position = 0; position < dataset->length; position++) values *= box->count[position];
    return values;
}

hw_index stored_values(const stored_dataset *dataset)
{
    const stored_box whole = stored_whole(dataset);
    return stored_box_values(dataset, &whole);
}

static bool advance(const stored_dataset *dataset, const stored_box *box, stored_box *block)
{
    for (int position = dataset->length - 1; position >= 0; position--) {
        block->start[position] += block->count[position];
        if (block->start[position] < box->start[position] + box->count[position]) return true;
        block->start[position] = box->start[position];
    }
    return false;
}

bool stored_next_block(const stored_dataset *dataset, const stored_box *box, stored_box *block)
{
    if (block->count[0] == 0) {
        if (stored_box_values(dataset, box) == 0) return false;
        *block = *box;
        block->count[0] = 1; /* which tells a scalar's second call from its first */
    } else if (!advance(dataset, box, block)) {
        return false;
    }
    hw_index room = STORED_BLOCK;
    for (int position = dataset->length - 1; position >= 0; position--) {
        const hw_index left = box->start[position] + box->count[position] - block->start[position];
        block->count[position] = left < room ? left : room;
        room = block->count[position] == box->count[position] ? room / left : 1;
    }
    return true;
}

hw_status stored_read(const stored_dataset *dataset, const stored_box *box, hid_t type, void *values)
{
    hsize_t start[STORED_AXES], count[STORED_AXES];
    for (int position = 0; position < STORED_AXES; position++) {
        start[position] = box->start[position];
        count[position] = box->count[position];
    }
    const hid_t space = H5Dget_space(dataset->handle), memory = H5Screate_simple(dataset->length, count, NULL);
    if (dataset->length > 0) H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL);
    const herr_t result = H5Dread(dataset->handle, type, memory, space, H5P_DEFAULT, values);
    H5Sclose(memory);
    H5Sclose(space);
    if (result >= 0) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "cannot read /%s of %s: it is damaged, or needs an HDF5 filter plug-in.",
                        dataset->name, dataset->path);
}

double stored_value(const stored_dataset *dataset, hw_index index)
{
    double value;
    return stored_read(dataset, &(stored_box){{index}, {1}}, H5T_NATIVE_DOUBLE, &value) == HW_OK ? value : NAN;
}

char *stored_format_shape(const stored_dataset *dataset)
{
    char text[STORED_AXES * 24] = "";
    for (int position = 0; position < dataset->length; position++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%lld", position ? ", " : "",
                 (long long)dataset->shape[position]);
    return allocate_text("(%s)", text);
}

hw_status stored_summarise(const stored_dataset *dataset, const stored_box *box, stored_summary *summary)
{
    *summary = STORED_SUMMARY_EMPTY;
    double *values = allocate(STORED_BLOCK, sizeof *values);
    long double sum = 0; /* which cannot overflow */
    hw_status status = HW_OK;
    for (stored_box block = {0}; status == HW_OK && stored_next_block(dataset, box, &block);) {
        status = stored_read(dataset, &block, H5T_NATIVE_DOUBLE, values);
        for (hw_index cell = 0, count = stored_box_values(dataset, &block); cell < count; cell++) {
            if (!isfinite(values[cell])) {
                summary->others++;
                continue;
            }
            if (values[cell] < summary->min) summary->min = values[cell];
            if (values[cell] > summary->max) summary->max = values[cell];
            if (values[cell] > 0 && values[cell] < summary->least_positive) summary->least_positive = values[cell];
            sum += values[cell];
        }
    }
    summary->mean = (double)(sum / (long double)(stored_box_values(dataset, box) - summary->others));
    free(values);
    return status;
}

void stored_widen(stored_summary *summary, const stored_summary *other)
{
    summary->min = fmin(summary->min, other->min);
    summary->max = fmax(summary->max, other->max);
    summary->least_positive = fmin(summary->least_positive, other->least_positive);
}
