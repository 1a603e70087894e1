#include "object/datatype.h"

#include "object/type_contents.h"

#include <stdlib.h>

void hwm_datatype_classify(hwm_datatype *type)
{
    type->dense = type->size == 0 || (hwm_layout_is_run(&type->layout) && type->extent == type->size);
    type->scalar = type->element ? type->element->scalar : HWM_OPAQUE;
    type->family = type->element ? type->element->family : HWM_FAMILY_NONE;
}

void hwm_datatype_destroy(hwm_datatype *type)
{
    hwm_object_retire(&type->object);
    hwm_layout_release(&type->layout);
    hwm_type_contents_destroy(type->contents);
    free(type->members);
    free(type);
}

/* A prefix of a type's stream can be measured in bytes or in basic elements. This converts one to the other. */
static int64_t convert_prefix(const hwm_datatype *type, int64_t length, bool in_bytes)
{
    if (type->size == 0) return length == 0 ? 0 : -1;
    int64_t unit = in_bytes ? type->size : type->basic_count;
    int64_t result = length / unit * (in_bytes ? type->basic_count : type->size);
    length %= unit;
    for (int64_t i = 0; i < type->member_count && length > 0; i++) {
        const hwm_member *member = &type->members[i];
        int64_t whole = member->count * (in_bytes ? member->type->size : member->type->basic_count);
        int64_t taken = whole < length ? whole : length, converted = convert_prefix(member->type, taken, in_bytes);
        if (converted < 0) return -1;
        result += converted;
        length -= taken;
    }
    return length == 0 ? result : -1;
}

int64_t hwm_datatype_count_elements(const hwm_datatype *type, int64_t bytes)
{
    return convert_prefix(type, bytes, true);
}

int64_t hwm_datatype_element_bytes(const hwm_datatype *type, int64_t elements)
{
    return type->size == 0 ? 0 : convert_prefix(type, elements, false);
}
