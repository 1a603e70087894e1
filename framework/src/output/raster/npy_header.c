#include "output/raster/npy_header.h"

#include <string.h>

static const hw_index most_values = INT64_C(1) << 48;

typedef struct {
    const unsigned char *next, *end;
} scanner;

static hw_status refuse_syntax(void)
{
    return hw_error_set(HW_ERR_ARGUMENT, "has a damaged NumPy header. Save it again with numpy.save.");
}

static void skip_blanks(scanner *text)
{
    while (text->next < text->end && *text->next && strchr(" \t\r\n", *text->next)) text->next++;
}

static bool take(scanner *text, const char *word)
{
    skip_blanks(text);
    const size_t length = strlen(word);
    const bool found = (size_t)(text->end - text->next) >= length && memcmp(text->next, word, length) == 0;
    if (found) text->next += length;
    return found;
}

/* A short string of printable ASCII, in either kind of quotes. */
static bool take_string(scanner *text, char *string, size_t room)
{
    if (!take(text, "'") && !take(text, "\"")) return false;
    const unsigned char quote = text->next[-1];
    for (size_t length = 0; text->next < text->end && length < room; length++) {
        const unsigned char letter = *text->next++;
        if (letter < ' ' || letter > '~') return false;
        string[length] = (char)(letter == quote ? 0 : letter);
        if (letter == quote) return true;
    }
    return false;
}

/* Any number over most_values comes out just over it. Python 2 wrote an L after a long one. */
static bool take_number(scanner *text, hw_index *number)
{
    skip_blanks(text);
    const unsigned char *start = text->next;
    for (*number = 0; text->next < text->end && *text->next >= '0' && *text->next <= '9'; text->next++)
        *number = hwi_min(10 * *number + (*text->next - '0'), most_values + 1);
    if (text->next == start) return false;
    take(text, "L");
    return true;
}

static const char *describe_kind(char kind)
{
    switch (kind) {
    case 'O': return "Python objects";
    case 'c': return "complex numbers";
    case 'S':
    case 'U': return "text";
    case 'M':
    case 'm': return "dates or durations";
    case 'V': return "records";
    case 'f': return "long doubles, whose format differs between machines";
    default: return "values of an unknown type";
    }
}

static hw_status refuse_kind(char kind)
{
    return hw_error_set(HW_ERR_ARGUMENT, "holds %s. Save an array of bool, integers, or floats of up to 64 bits.",
                        describe_kind(kind));
}

/* Such as '<f8': the byte order, the kind and the bytes. */
static hw_status parse_type(scanner *text, hwi_sample_type *type)
{
    char code[32] = "";
    if (take(text, "[") || take(text, "(")) return refuse_kind('V');
    if (!take_string(text, code, sizeof code - 3)) return refuse_syntax();
    const char *kind = code + (*code && strchr("<>|=", *code));
    const int bytes = kind[1] && !kind[2] && strchr("1248", kind[1]) ? kind[1] - '0' : 0;
    const bool known = *kind == 'b'   ? bytes == 1
                       : *kind == 'f' ? bytes > 1
                                      : (*kind == 'i' || *kind == 'u') && bytes > 0;
    if (!known) return refuse_kind(*kind);
    *type = (hwi_sample_type){.kind = *kind == 'f'   ? HWI_REAL
                                      : *kind == 'i' ? HWI_SIGNED
                                                     : HWI_UNSIGNED,
                              .bits = 8 * bytes,
                              .swapped = *code == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<')};
    return HW_OK;
}

static hw_status parse_order(scanner *text, bool *fortran_order)
{
    *fortran_order = take(text, "True");
    return *fortran_order || take(text, "False") ? HW_OK : refuse_syntax();
}

static hw_status parse_shape(scanner *text, hwi_npy_header *header)
{
    if (!take(text, "(")) return refuse_syntax();
    header->values = 1;
    for (bool more = true; !take(text, ")"); more = take(text, ",")) {
        hw_index length;
        if (!more || header->dimensions == HWI_NPY_AXES || !take_number(text, &length)) return refuse_syntax();
        if (length == 0) return hw_error_set(HW_ERR_ARGUMENT, "is an empty array.");
        if (length > most_values / header->values)
            return hw_error_set(HW_ERR_ARGUMENT, "has more than 2^48 values, which is the limit for a grid.");
        header->shape[header->dimensions++] = length;
        header->values *= length;
    }
    return HW_OK;
}

static hw_status parse_dictionary(scanner *text, hwi_npy_header *header)
{
    enum { TYPE = 1, ORDER = 2, SHAPE = 4 };
    int seen = 0;
    if (!take(text, "{")) return refuse_syntax();
    for (bool more = true; !take(text, "}"); more = take(text, ",")) {
        char name[16];
        if (!more || !take_string(text, name, sizeof name) || !take(text, ":")) return refuse_syntax();
        const int key =
            TYPE * !strcmp(name, "descr") + ORDER * !strcmp(name, "fortran_order") + SHAPE * !strcmp(name, "shape");
        if (key == 0 || (seen & key)) return refuse_syntax();
        seen |= key;
        if (key == TYPE) HW_TRY(parse_type(text, &header->type));
        if (key == ORDER) HW_TRY(parse_order(text, &header->fortran_order));
        if (key == SHAPE) HW_TRY(parse_shape(text, header));
    }
    skip_blanks(text);
    return seen == (TYPE | ORDER | SHAPE) && text->next == text->end ? HW_OK : refuse_syntax();
}

/* After the magic come the version's two bytes, and the dictionary's length, low byte first. */
hw_status hwi_npy_header_parse(const unsigned char *bytes, size_t size, hwi_npy_header *header)
{
    *header = (hwi_npy_header){0};
    if (size < 12) return hw_error_set(HW_ERR_ARGUMENT, "is cut short within its header.");
    if (memcmp(bytes, "\x93NUMPY", 6) != 0) return refuse_syntax();
    if (bytes[6] < 1 || bytes[6] > 3)
        return hw_error_set(HW_ERR_ARGUMENT, "has version %d of NumPy's format; 1 to 3 can be read.", bytes[6]);
    const int prefix = bytes[6] == 1 ? 10 : 12;
    for (int byte = prefix - 1; byte >= 8; byte--) header->offset = header->offset << 8 | bytes[byte];
    header->offset += prefix;
    if (header->offset > HWI_NPY_HEADER_BYTES)
        return hw_error_set(HW_ERR_ARGUMENT, "has a header of over 64 KiB. Save a plain array of numbers.");
    if (header->offset > (hw_index)size) return hw_error_set(HW_ERR_ARGUMENT, "is cut short within its header.");
    return parse_dictionary(&(scanner){bytes + prefix, bytes + header->offset}, header);
}
