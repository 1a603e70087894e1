#include "check/heap_blocks.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdbool.h>
#include <string.h>

static const char *file_of(const void *function)
{
    Dl_info object;
    return function && dladdr(function, &object) ? object.dli_fname : "";
}

static bool defines(const char *file, const char *symbol)
{
    return *file && strcmp(file, file_of(dlsym(RTLD_DEFAULT, symbol))) == 0;
}

/* The C++ library's operators end in its plain operator delete, and that in free. A program may replace either. */
static bool takes_blocks_of_malloc(uintptr_t function)
{
    const char *file = file_of((const void *)function), *allocator = file_of(dlsym(RTLD_DEFAULT, "malloc_usable_size"));
    if (!defines(allocator, "free")) return false;
    if (strcmp(file, allocator) == 0) return true;
    return (strstr(file, "/libstdc++.") || strstr(file, "/libc++")) && defines(file, "_ZdlPv");
}

size_t hwm_heap_block_bytes(void *memory, uintptr_t function)
{
    enum { KEPT = 8 };
    static _Thread_local struct known_function {
        uintptr_t address;
        bool of_malloc;
    } known[KEPT];
    struct known_function *entry = known;
    while (entry < known + KEPT - 1 && entry->address && entry->address != function) entry++;
    if (entry->address != function) *entry = (struct known_function){function, takes_blocks_of_malloc(function)};
    return entry->of_malloc ? malloc_usable_size(memory) : 1;
}
