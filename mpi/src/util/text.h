/* Strings that the library keeps or hands out. */
#ifndef HWM_UTIL_TEXT_H
#define HWM_UTIL_TEXT_H

#include "util/base.h"

#include <string.h>

/** Like strdup, but it ends the job on failure as hwm_allocate does. */
static inline char *hwm_copy_text(const char *text)
{
    size_t bytes = strlen(text) + 1;
    return memcpy(hwm_allocate(bytes, 1), text, bytes);
}

/** Write as much of `text` as fits in `capacity` >= 1 bytes with its terminator, and return the length written. */
static inline int hwm_put_text(char *out, size_t capacity, const char *text)
{
    size_t length = strnlen(text, capacity - 1);
    memcpy(out, text, length);
    out[length] = '\0';
    return (int)length;
}

#endif
