/* The same for C++, by mangled names. Only programs that call one of them get this file, and need its library. */
#include "hooks.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of declarations. */
#define WRAP_DELETE(name, size, parameters, arguments) \
    WRAP(name, void, parameters)                       \
    {                                                  \
        FREES(memory, size, __real_##name);            \
        __real_##name arguments;                       \
    }

WRAP_DELETE(_ZdlPv, 0, (void *memory), (memory))
WRAP_DELETE(_ZdaPv, 0, (void *memory), (memory))
WRAP_DELETE(_ZdlPvm, bytes, (void *memory, size_t bytes), (memory, bytes))
WRAP_DELETE(_ZdaPvm, bytes, (void *memory, size_t bytes), (memory, bytes))
WRAP_DELETE(_ZdlPvmSt11align_val_t, bytes, (void *memory, size_t bytes, size_t alignment), (memory, bytes, alignment))
WRAP_DELETE(_ZdaPvmSt11align_val_t, bytes, (void *memory, size_t bytes, size_t alignment), (memory, bytes, alignment))
