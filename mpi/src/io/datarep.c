#include "io/datarep.h"

#include "object/external32.h"
#include "object/type_contents.h"

#include <limits.h>
#include <stdlib.h>

static const hwm_datarep external32 = {.name = "external32", .kind = HWM_EXTERNAL32},
                         internal = {.name = "internal", .next = &external32},
                         native = {.name = "native", .next = &internal}, *newest = &native;

const hwm_datarep *hwm_datarep_find(const char *name)
{
    const hwm_datarep *each = newest;
    while (each && strcmp(each->name, name) != 0) each = each->next;
    return each;
}

int hwm_datarep_register(const hwm_datarep *datarep)
{
    if (hwm_datarep_find(datarep->name))
        return hwm_fail(MPI_ERR_DUP_DATAREP, "datarep = \"%s\" is defined already", datarep->name);
    hwm_datarep *copy = hwm_allocate(1, sizeof *copy);
    *copy = *datarep;
    copy->next = newest;
    newest = copy;
    return MPI_SUCCESS;
}

static int stored_basic(const hwm_datarep *datarep, const hwm_datatype *basic, hwm_datatype **stored)
{
    MPI_Aint bytes = basic->external_size;
    int code = datarep->extent ? datarep->extent(basic->object.handle, &bytes, datarep->extra_state) : MPI_SUCCESS;
    if (code || bytes <= 0)
        return hwm_fail(!code && bytes == MPI_UNDEFINED ? MPI_ERR_VALUE_TOO_LARGE : MPI_ERR_CONVERSION,
                        "the extent function of \"%s\" gave no extent for %s", datarep->name, basic->name);
    hwm_datatype *type = *stored = hwm_allocate(1, sizeof *type);
    type->size = type->extent = type->true_extent = bytes;
    type->layout = (hwm_layout){.count = 1, .block = bytes};
    type->alignment = 1;
    type->basic_count = 1;
    type->element = type;
    hwm_datatype_classify(type);
    hwm_object_publish(&type->object, HWM_KIND_DATATYPE);
    type->object.references = 1;
    return MPI_SUCCESS;
}

/* Runs the constructor of `contents` on the stored forms of its types. */
static int rebuild(const hwm_datarep *datarep, const hwm_type_contents *contents, hwm_datatype **stored)
{
    MPI_Datatype *parts = hwm_allocate(contents->type_count, sizeof(MPI_Datatype));
    hwm_datatype *part = NULL;
    int64_t made = 0;
    int error = MPI_SUCCESS;
    for (; made < contents->type_count; made++) {
        if (part && contents->types[made] == contents->types[made - 1])
            hwm_datatype_retain(part);
        else
            error = hwm_datarep_stored_type(datarep, contents->types[made], &part);
        if (!part) break;
        parts[made] = part->object.handle;
    }
    if (!error)
        error = hwm_datatype_create(
            hwm_type_contents_create(contents->combiner, contents->arguments, contents->argument_count, parts, made),
            stored);
    if (!error) (*stored)->user_references = 0;
    while (made > 0) hwm_datatype_release(hwm_datatype_find(parts[--made]));
    free(parts);
    return error;
}

/* The index follows the value without a gap. */
static int stored_pair(const hwm_datarep *datarep, const hwm_datatype *pair, hwm_datatype **stored)
{
    hwm_datatype *types[] = {pair->members[0].type, pair->members[1].type}, *value;
    int error = hwm_datarep_stored_type(datarep, types[0], &value);
    if (!value) return error;
    MPI_Count count = 2, lengths[] = {1, 1}, offsets[] = {0, value->size};
    hwm_datatype_release(value);
    hwm_type_contents contents = {.combiner = MPI_COMBINER_STRUCT,
                                  .argument_count = 3,
                                  .arguments = {{"count", HWM_WIDTH_LARGE, 1, &count},
                                                {"lengths", HWM_WIDTH_LARGE, 2, lengths},
                                                {"offsets", HWM_WIDTH_LARGE, 2, offsets}},
                                  .type_count = 2,
                                  .types = types};
    return rebuild(datarep, &contents, stored);
}

int hwm_datarep_stored_type(const hwm_datarep *datarep, hwm_datatype *type, hwm_datatype **stored)
{
    *stored = NULL;
    if (datarep->kind == HWM_NATIVE) {
        hwm_datatype_retain(*stored = type);
        return MPI_SUCCESS;
    }
    if (!type->predefined) return rebuild(datarep, type->contents, stored);
    return (type->family == HWM_FAMILY_PAIR ? stored_pair : stored_basic)(datarep, type->element, stored);
}

/* The standard's counts and positions are in basic elements. */
static int convert(const hwm_datarep *datarep, hwm_conversion conversion, hwm_span data, const hwm_datatype *stored,
                   char *buffer, int64_t elements)
{
    MPI_Datatype handle = data.type->object.handle;
    for (int64_t first = 0, count; first < elements; first += count) {
        char *part = buffer + hwm_datatype_element_bytes(stored, first);
        count = conversion.function ? hwm_min(elements - first, INT_MAX) : elements;
        int code = conversion.function
                       ? conversion.function(data.base, handle, (int)count, part, first, datarep->extra_state)
                       : conversion.large_function(data.base, handle, count, part, first, datarep->extra_state);
        if (code)
            return hwm_fail(MPI_ERR_CONVERSION, "a conversion function of \"%s\" returned %d", datarep->name, code);
    }
    return MPI_SUCCESS;
}

static bool is_null(hwm_conversion conversion)
{
    return !conversion.function && !conversion.large_function;
}

static int require_same_size(const hwm_datarep *datarep, const hwm_datatype *type, const hwm_datatype *stored)
{
    if (type->size == stored->size) return MPI_SUCCESS;
    return hwm_fail(MPI_ERR_CONVERSION, "\"%s\" has no function to convert an item of %lld bytes to or from its %lld",
                    datarep->name, (long long)type->size, (long long)stored->size);
}

int hwm_datarep_encode(const hwm_datarep *datarep, hwm_span data, const hwm_datatype *stored, void *out)
{
    if (datarep->kind == HWM_EXTERNAL32) return hwm_external32_pack(data, out);
    if (!is_null(datarep->write))
        return convert(datarep, datarep->write, data, stored, out, data.count * stored->basic_count);
    int error = require_same_size(datarep, data.type, stored);
    if (!error) hwm_pack(data, 0, out, hwm_span_bytes(data));
    return error;
}

int hwm_datarep_decode(const hwm_datarep *datarep, hwm_span data, const hwm_datatype *stored, void *in, int64_t *bytes)
{
    int64_t elements;
    while ((elements = hwm_datatype_count_elements(stored, *bytes)) < 0) --*bytes;
    *bytes = hwm_datatype_element_bytes(data.type, elements);
    if (datarep->kind == HWM_EXTERNAL32) {
        hwm_external32_unpack(data, *bytes, in);
        return MPI_SUCCESS;
    }
    if (!is_null(datarep->read)) return convert(datarep, datarep->read, data, stored, in, elements);
    int error = require_same_size(datarep, data.type, stored);
    if (!error) hwm_unpack(data, 0, in, *bytes);
    return error;
}
