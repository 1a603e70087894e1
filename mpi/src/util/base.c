#include "util/base.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 400 }; /* leaves space for the class's text within MPI_MAX_ERROR_STRING */

static _Thread_local char failure_text[TEXT_BYTES];
static _Thread_local int failure_code;

int hwm_fail(int code, const char *format, ...)
{
    char text[TEXT_BYTES]; /* an argument may be the previous text */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(failure_text, text, sizeof text);
    return failure_code = code;
}

const char *hwm_failure_text(int code)
{
    return code && code == failure_code ? failure_text : NULL;
}

void *hwm_allocate(size_t count, size_t size)
{
    void *memory = count && size ? calloc(count, size) : malloc(1);
    if (!memory) hwm_die("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

void *hwm_reallocate(void *memory, size_t count, size_t size)
{
    void *moved = count && size ? reallocarray(memory, count, size) : realloc(memory, 1);
    if (!moved) hwm_die("out of memory for %zu items of %zu bytes", count, size);
    return moved;
}

int64_t hwm_setting(const char *name, int64_t fallback, int64_t most)
{
    static const char units[] = "KMG";
    const char *text = getenv(name);
    if (!text || !*text) return fallback;

    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    bool is_count = end != text && !errno && value >= 0;
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (!is_count || end[unit ? 1 : 0] || value > most >> shift)
        hwm_die("%s is '%s'; it takes a whole number from 0 to %lld%s", name, text, (long long)most,
                most > 1024 ? ", which may end in K, M or G" : "");
    return (int64_t)value << shift;
}
