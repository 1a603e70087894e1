#include "program/inspect/inspect.h"

#include "program/allocate.h"

#include <stdlib.h>
#include <string.h>

hw_status inspect_open(const char *path, hw_reader **file)
{
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0); /* many cluster file systems have no locks */
    return hw_reader_open(path, file);
}

char *inspect_format_shape(const hw_array *dataset, const hw_index *shape)
{
    char text[HW_ARRAY_AXES * 24] = "";
    for (int position = 0; position < dataset->dimensions; position++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%lld", position ? ", " : "",
                 (long long)shape[position]);
    return allocate_text("(%s)", text);
}

void summary_widen(hw_array_summary *summary, const hw_array_summary *other)
{
    summary->min = fmin(summary->min, other->min);
    summary->max = fmax(summary->max, other->max);
    summary->least_positive = fmin(summary->least_positive, other->least_positive);
}
