/* The same for C++, by mangled names. Only programs that call one of them get this file, and need its library. */
#include "hooks.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of declarations. */
#define WRAP_DELETE(name, parameters, arguments)          \
    WRAP(name, void, parameters)                          \
    {                                                     \
        if (hwm_hooks_checker) hwm_hooks_checker->free(); \
        __real_##name arguments;                          \
    }

WRAP_DELETE(_ZdlPv, (void *memory), (memory))
WRAP_DELETE(_ZdaPv, (void *memory), (memory))
WRAP_DELETE(_ZdlPvm, (void *memory, size_t bytes), (memory, bytes))
WRAP_DELETE(_ZdaPvm, (void *memory, size_t bytes), (memory, bytes))
