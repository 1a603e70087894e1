/* Data goes through the native stream in batches, so conversion follows the signature and knows nothing of layout. */
#include "object/external32.h"

#include <float.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "conversion to external32 reverses bytes");

#if LDBL_MANT_DIG == 113
typedef long double quadruple;
#else
typedef __float128 quadruple;
#endif

enum { BATCH_BYTES = 4096 };

typedef struct converter {
    hwm_span span;
    int64_t position, end; /* in the native stream */
    unsigned char *external;
    bool packing;
    int error;
} converter;

static bool is_long_double(const hwm_datatype *basic)
{
    return basic->scalar == HWM_LONG_DOUBLE || basic->scalar == HWM_LONG_DOUBLE_COMPLEX;
}

HWM_INLINE void reverse(unsigned char *to, const unsigned char *from, int64_t bytes)
{
    uint32_t word;
    int64_t i = 0;
    for (; i + 4 <= bytes; i += 4) {
        memcpy(&word, from + bytes - 4 - i, 4);
        word = __builtin_bswap32(word);
        memcpy(to + i, &word, 4);
    }
    for (; i < bytes; i++) to[i] = from[bytes - 1 - i];
}

/** The value of the high bytes that a narrowed integer has lost, given its most significant remaining byte. */
static unsigned char extension(const hwm_datatype *basic, unsigned char top)
{
    return basic->scalar == HWM_INT64 && top >= 0x80 ? 0xff : 0;
}

/** False if the number does not fit. */
static bool encode(const hwm_datatype *basic, unsigned char *to, int64_t to_size, const unsigned char *from,
                   int64_t size)
{
    if (is_long_double(basic)) {
        long double value;
        memcpy(&value, from, sizeof value);
        reverse(to, (unsigned char *)&(quadruple){value}, to_size);
        return true;
    }
    reverse(to, from, to_size);
    for (int64_t i = to_size; i < size; i++)
        if (from[i] != extension(basic, to[0])) return false;
    return true;
}

static void decode(const hwm_datatype *basic, unsigned char *to, int64_t size, const unsigned char *from,
                   int64_t from_size)
{
    if (is_long_double(basic)) {
        quadruple value;
        reverse((unsigned char *)&value, from, sizeof value);
        long double native = value;
        memset(to, 0, size);
        memcpy(to, &native, LDBL_MANT_DIG == 64 ? 10 : sizeof native); /* the rest of an x87 number is padding */
        return;
    }
    reverse(to, from, from_size);
    if (size > from_size) memset(to + from_size, extension(basic, from[0]), size - from_size);
}

static void convert_basic(converter *work, const hwm_datatype *basic, int64_t count)
{
    int parts = basic->family == HWM_FAMILY_COMPLEX ? 2 : 1;
    int64_t size = basic->size / parts, external_size = basic->external_size / parts;
    int64_t left = hwm_min(count * basic->size, work->end - work->position);
    for (; left > 0 && !work->error; left -= BATCH_BYTES) {
        unsigned char native[BATCH_BYTES];
        int64_t bytes = left < BATCH_BYTES ? left : BATCH_BYTES;
        if (work->packing) hwm_pack(work->span, work->position, native, bytes);
        for (int64_t at = 0; at < bytes; at += size, work->external += external_size) {
            if (!work->packing)
                decode(basic, native + at, size, work->external, external_size);
            else if (!encode(basic, work->external, external_size, native + at, size))
                work->error =
                    hwm_fail(MPI_ERR_CONVERSION, "a value does not fit the %d bytes that %s has in external32",
                             (int)external_size, basic->name);
        }
        if (!work->packing) hwm_unpack(work->span, work->position, native, bytes);
        work->position += bytes;
    }
}

static void convert(converter *work, const hwm_datatype *type, int64_t count)
{
    if (type->size == 0) return;
    if (type->member_count == 0) {
        convert_basic(work, type, count);
    } else if (type->member_count == 1) {
        convert(work, type->members->type, count * type->members->count);
    } else {
        for (int64_t item = 0; item < count && work->position < work->end && !work->error; item++)
            for (int64_t i = 0; i < type->member_count; i++)
                convert(work, type->members[i].type, type->members[i].count);
    }
}

int hwm_external32_pack(hwm_span from, void *out)
{
    converter work = {.span = from, .end = hwm_span_bytes(from), .external = out, .packing = true};
    convert(&work, from.type, from.count);
    return work.error;
}

void hwm_external32_unpack(hwm_span to, int64_t bytes, const void *in)
{
    convert(&(converter){.span = to, .end = bytes, .external = (unsigned char *)in}, to.type, to.count);
}
