#include "output/hdf5/attributes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    hid_t handle, type;
    H5T_class_t class;
    hssize_t count;
} attribute;

static attribute open_attribute(hwi_h5_context *h5, hid_t place, const char *name)
{
    if (H5Aexists(place, name) <= 0) return (attribute){.class = H5T_NO_CLASS};
    const hid_t handle = hwi_h5_keep(h5, H5Aopen(place, name, H5P_DEFAULT));
    const hid_t type = hwi_h5_keep(h5, H5Aget_type(handle)), space = hwi_h5_keep(h5, H5Aget_space(handle));
    return (attribute){handle, type, H5Tget_class(type), H5Sget_simple_extent_npoints(space)};
}

static char *copy_text(attribute from)
{
    if (from.class != H5T_STRING || from.count != 1) return NULL;
    if (H5Tis_variable_str(from.type) <= 0) {
        char *text = calloc(H5Tget_size(from.type) + 1, 1);
        if (text) H5Aread(from.handle, from.type, text);
        return text;
    }
    char *held = NULL;
    H5Aread(from.handle, from.type, (void *)&held);
    char *text = strdup(held ? held : "");
    H5free_memory(held);
    return text;
}

char *hwi_attribute_copy(hid_t place, const char *name)
{
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const attribute from = open_attribute(&h5, place, name);
    char *text = copy_text(from);
    long long number;
    if (from.class == H5T_INTEGER && from.count == 1 && H5Aread(from.handle, H5T_NATIVE_LLONG, &number) >= 0 &&
        asprintf(&text, "%lld", number) < 0)
        text = NULL;
    hwi_h5_leave(&h5);
    return text;
}

static hwi_text read_text(attribute from)
{
    hwi_text read;
    char *whole = copy_text(from);
    snprintf(read.text, sizeof read.text, "%s", whole ? whole : "");
    free(whole);
    for (size_t length = strlen(read.text); length > 0 && read.text[length - 1] == ' ';) read.text[--length] = '\0';
    return read;
}

hwi_text hwi_attribute_text(hid_t place, const char *name)
{
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    const hwi_text read = read_text(open_attribute(&h5, place, name));
    hwi_h5_leave(&h5);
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
    hwi_h5_context h5;
    hwi_h5_enter(&h5);
    hwi_numbers read = {0};
    const attribute from = open_attribute(&h5, place, name);
    if (from.class == H5T_STRING) {
        parse_numbers(read_text(from).text, &read);
    } else if (from.class == H5T_INTEGER || from.class == H5T_FLOAT || from.class == H5T_ENUM) {
        if (from.count > HWI_MOST_NUMBERS || H5Aread(from.handle, H5T_NATIVE_DOUBLE, read.values) >= 0)
            read.count = from.count;
        if (from.class != H5T_FLOAT) read.integer_bytes = H5Tget_size(from.type);
    }
    hwi_h5_leave(&h5);
    return read;
}
