/* For wavefront/compare/findings.c alone. Delete this file once that calls halowave/reader.h itself:
 * hw_reader_find, and hw_array_read(array, NULL, HW_F64, values). */
#ifndef SOLVERS_PROGRAM_INSPECT_STORED_H
#define SOLVERS_PROGRAM_INSPECT_STORED_H

#include <halowave/reader.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

typedef hw_reader stored_file;
typedef hw_slab stored_box;

typedef struct {
    const hw_array *array;
    int64_t numeric, length;
    const hw_index *shape;
} stored_dataset;

/* Valid until the next call. */
static inline const stored_dataset *stored_find(const hw_reader *file, const char *name)
{
    static stored_dataset found;
    const hw_array *array = hw_reader_find(file, name);
    if (!array) return NULL;
    found = (stored_dataset){array, array->is_numeric, array->dimensions, array->shape};
    return &found;
}

#define stored_whole(dataset) hw_array_whole((dataset)->array)
#define stored_read(dataset, box, type, values) hw_array_read((dataset)->array, box, HW_F64, values)

#endif
