#include "program/allocate.h"

#include <halowave/base.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *allocated(void *memory)
{
    if (memory) return memory;
    fputs("halowave: out of memory.\n", stderr);
    exit(EXIT_FAILURE);
}

/* A large array may take half of the libraries' reserve. So it seldom fails here, on one rank alone, after the
 * collective hw_memory_check has passed. */
void *allocate(size_t count, size_t size)
{
    const double bytes = (double)count * (double)size;
    if (bytes >= 0x1p16 && hw_memory_check_process(bytes + HW_MEMORY_RESERVE / 2., "an array") != HW_OK) {
        fprintf(stderr, "halowave: %s\n", hw_error_message());
        exit(EXIT_FAILURE);
    }
    return allocated(calloc(count ? count : 1, size));
}

char *allocate_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}
