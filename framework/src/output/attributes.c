#include "output/attributes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    hid_t handle, type;
    H5T_class_t class;
    hssize_t count;
} attribute;

static attribute open_attribute(hwi_scope *scope, hid_t place, const char *name)
{
    if (H5Aexists(place, name) <= 0) return (attribute){.class = H5T_NO_CLASS};
    const hid_t handle = hwi_scope_keep(scope, H5Aopen(place, name, H5P_DEFAULT));
    const hid_t type = hwi_scope_keep(scope, H5Aget_type(handle)), space = hwi_scope_keep(scope, H5Aget_space(handle));
    return (attribute){handle, type, H5Tget_class(type), H5Sget_simple_extent_npoints(space)};
}

static hwi_text read_text(attribute from)
{
    hwi_text read = {""};
    if (from.class != H5T_STRING || from.count != 1) return read;
    const bool variable = H5Tis_variable_str(from.type) > 0;
    char *whole = variable ? NULL : calloc(H5Tget_size(from.type) + 1, 1);
    if (H5Aread(from.handle, from.type, variable ? (void *)&whole : whole) >= 0 && whole)
        snprintf(read.text, sizeof read.text, "%s", whole);
    if (variable)
        H5free_memory(whole);
    else
        free(whole);
    for (size_t length = strlen(read.text); length > 0 && read.text[length - 1] == ' ';) read.text[--length] = '\0';
    return read;
}

hwi_text hwi_attribute_text(hid_t place, const char *name)
{
    hwi_scope scope;
    hwi_scope_enter(&scope);
    const hwi_text read = read_text(open_attribute(&scope, place, name));
    hwi_scope_leave(&scope);
    return read;
}

bool hwi_attribute_is(hid_t place, const char *name, const char *word)
{
    return strcasecmp(hwi_attribute_text(place, name).text, word) == 0;
}

static void parse_numbers(const char *text, hwi_numbers *read)
{
    text += strspn(text, "(["); /* as Python prints several */
    for (char *end; read->count < HWI_MOST_NUMBERS; text = end + strspn(end, "f,)]")) {
        read->values[read->count] = strtod(text, &end);
        if (end == text) break;
        read->count++;
    }
    if (*text) read->count = 0;
}

hwi_numbers hwi_attribute_numbers(hid_t place, const char *name)
{
    hwi_scope scope;
    hwi_scope_enter(&scope);
    hwi_numbers read = {0};
    const attribute from = open_attribute(&scope, place, name);
    if (from.class == H5T_STRING) {
        parse_numbers(read_text(from).text, &read);
    } else if (from.class == H5T_INTEGER || from.class == H5T_FLOAT || from.class == H5T_ENUM) {
        if (from.count > HWI_MOST_NUMBERS || H5Aread(from.handle, H5T_NATIVE_DOUBLE, read.values) >= 0)
            read.count = from.count;
        if (from.class != H5T_FLOAT) read.integer_bytes = H5Tget_size(from.type);
    }
    hwi_scope_leave(&scope);
    return read;
}
