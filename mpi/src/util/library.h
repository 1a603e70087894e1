/* Libraries that only some jobs need, and that a machine may lack. They are never unloaded. */
#ifndef HWM_UTIL_LIBRARY_H
#define HWM_UTIL_LIBRARY_H

#include <stddef.h>

typedef struct hwm_symbol {
    const char *name;
    void *pointer; /* to the function pointer to set */
} hwm_symbol;

/** Declares a pointer to one of a library's functions, and lists the one that is a member of `table`. */
#define HWM_FUNCTION_POINTER(name) __typeof__(name) *name /* NOLINT(bugprone-macro-parentheses) */
#define HWM_SYMBOL(table, name) ((hwm_symbol){#name, &(table).name})

/** Load `file` and look up the symbols, whose list ends with a zeroed one. Returns NULL, or why it failed. */
const char *hwm_library_load(const char *file, const hwm_symbol *symbols);

#endif
