#include "check/signature.h"

#include <stdio.h>

/* A sequence of basic types is a polynomial, so joining two takes constant time and repeating one logarithmic. */
typedef struct sequence {
    uint64_t value, scale;
} sequence;

static const sequence empty = {0, 1};

static sequence join(sequence first, sequence second)
{
    return (sequence){first.value * second.scale + second.value, first.scale * second.scale};
}

static sequence repeat(sequence unit, int64_t count)
{
    sequence whole = empty;
    for (; count > 0; count /= 2, unit = join(unit, unit))
        if (count % 2) whole = join(whole, unit);
    return whole;
}

static sequence prefix(const hwm_datatype *type, int64_t bytes);

static sequence within_item(const hwm_datatype *type, int64_t bytes)
{
    if (type->member_count == 0) return (sequence){(uint64_t)bytes << 8 | (type->scalar + 1), 0x9e3779b97f4a7c15};
    sequence whole = empty;
    for (const hwm_member *member = type->members; bytes > 0; member++) {
        int64_t size = member->count * member->type->size, taken = size < bytes ? size : bytes;
        whole = join(whole, prefix(member->type, taken));
        bytes -= taken;
    }
    return whole;
}

static sequence prefix(const hwm_datatype *type, int64_t bytes)
{
    if (bytes == 0) return empty;
    if (type->element) type = type->element;
    sequence items = bytes < type->size ? empty : repeat(within_item(type, type->size), bytes / type->size);
    return bytes % type->size ? join(items, within_item(type, bytes % type->size)) : items;
}

hwm_signature hwm_signature_of(const hwm_datatype *type, int64_t bytes)
{
    if (bytes == 0) return (hwm_signature){0};
    const hwm_object *element = type->element ? &type->element->object : NULL;
    bool untyped = element && (element->handle == MPI_BYTE || element->handle == MPI_PACKED);
    return (hwm_signature){untyped ? 0 : prefix(type, bytes).value, bytes,
                           element && hwm_object_is_predefined(element) ? hwm_handle_to_int(element->handle) : 0};
}

hwm_report_text hwm_signature_text(hwm_signature signature)
{
    hwm_report_text words = {"no data"};
    const hwm_datatype *element = hwm_datatype_find(hwm_handle_from_int(signature.element));
    long long bytes = signature.bytes;
    if (element && bytes % element->size == 0)
        snprintf(words.text, sizeof words.text, "%lld %s", bytes / (long long)element->size, element->name);
    else if (bytes)
        snprintf(words.text, sizeof words.text, "%lld bytes of %s", bytes, element ? element->name : "mixed types");
    return words;
}
