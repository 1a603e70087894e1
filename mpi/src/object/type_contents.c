#include "object/type_contents.h"

#include <stdlib.h>
#include <string.h>

static const size_t width_bytes[HWM_WIDTHS] = {sizeof(int), sizeof(MPI_Aint), sizeof(MPI_Count)};

static size_t bytes_of(const hwm_numbers *numbers)
{
    return numbers->length * width_bytes[numbers->width];
}

static size_t aligned_bytes_of(const hwm_numbers *numbers)
{
    return (bytes_of(numbers) + sizeof(int64_t) - 1) & ~(sizeof(int64_t) - 1);
}

hwm_type_contents *hwm_type_contents_create(int combiner, const hwm_numbers *arguments, int argument_count,
                                            const MPI_Datatype *types, int64_t type_count)
{
    size_t bytes = sizeof(hwm_type_contents) + type_count * sizeof(hwm_datatype *);
    for (int i = 0; i < argument_count; i++) bytes += aligned_bytes_of(&arguments[i]);
    hwm_type_contents *contents = hwm_allocate(1, bytes);
    contents->combiner = combiner;
    contents->argument_count = argument_count;
    contents->type_count = type_count;
    contents->types = (hwm_datatype **)(contents + 1);
    for (int64_t i = 0; i < type_count; i++) {
        contents->types[i] = hwm_datatype_find(types[i]);
        hwm_datatype_retain(contents->types[i]);
    }
    char *storage = (char *)(contents->types + type_count);
    for (int i = 0; i < argument_count; i++) {
        contents->arguments[i] = arguments[i];
        contents->arguments[i].values = storage;
        if (arguments[i].length > 0) memcpy(storage, arguments[i].values, bytes_of(&arguments[i]));
        storage += aligned_bytes_of(&arguments[i]);
    }
    return contents;
}

void hwm_type_contents_destroy(hwm_type_contents *contents)
{
    for (int64_t i = 0; contents && i < contents->type_count; i++) hwm_datatype_release(contents->types[i]);
    free(contents);
}

int64_t hwm_type_contents_numbers(const hwm_type_contents *contents, hwm_width width, void *out)
{
    int64_t count = 0;
    for (int i = 0; i < contents->argument_count; i++) {
        const hwm_numbers *numbers = &contents->arguments[i];
        if (numbers->width != width) continue;
        if (out) memcpy((char *)out + count * width_bytes[width], numbers->values, bytes_of(numbers));
        count += numbers->length;
    }
    return count;
}
