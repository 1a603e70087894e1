/* What mpicc --check links into a program or a shared library, in place of ThreadSanitizer's run-time library. Each of
 * those gets its own copy, which holds no state but its link to the checker. Unless the job is checked there is no such
 * link, and the hooks only do the work of the operations that they stand for. */
#ifndef HWM_HOOKS_HOOKS_H
#define HWM_HOOKS_HOOKS_H

#include "check/hooks.h"
#include "util/base.h"

/** NULL unless the job is checked. */
extern HWM_HIDDEN const hwm_checker *hwm_hooks_checker;

/** The checker's table and one less than its length; or a single 0, and 0. */
extern HWM_HIDDEN const _Atomic uint32_t *hwm_hooks_watched;
extern HWM_HIDDEN uintptr_t hwm_hooks_granule_mask;

/** Use it in the hook itself. */
#define INSTRUCTION(stores) ((hwm_instruction)(uintptr_t)__builtin_return_address(0) << 1 | (stores))

#define FREES(memory, bytes, function) \
    (hwm_hooks_checker ? hwm_hooks_checker->free(memory, bytes, (uintptr_t)(function), INSTRUCTION(true)) : (void)0)

/** An access of any length. */
void hwm_hook_range(const void *address, size_t bytes, hwm_instruction instruction);

HWM_INLINE void hwm_hook_synchronise(const volatile void *address, size_t bytes, hwm_instruction instruction,
                                     bool loads)
{
    if (hwm_hooks_checker) hwm_hooks_checker->synchronise((uintptr_t)address, bytes, instruction, loads);
}

HWM_INLINE void hwm_hook_event(hwm_thread_event event)
{
    if (hwm_hooks_checker) hwm_hooks_checker->event(event);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations. */

/** Begins the definition of what the linker puts in place of a function, which stays in reach as __real_name. The build
 *  lists the first argument of every macro that starts a line with WRAP. The linker refuses a hidden wrapper where some
 *  shared library calls the function too. */
#define WRAP(name, type, parameters) \
    type __real_##name parameters;   \
    __attribute__((visibility("protected"))) type __wrap_##name parameters

/** For a function that returns nothing, and after which the thread has an event. */
#define WRAP_VOID(name, event, parameters, arguments) \
    WRAP(name, void, parameters)                      \
    {                                                 \
        __real_##name arguments;                      \
        hwm_hook_event(event);                        \
    }

/** For one after which the thread may know all that the others have done. */
#define WRAP_LOCK(name, type, parameters, arguments) \
    WRAP(name, type, parameters)                     \
    {                                                \
        type result = __real_##name arguments;       \
        hwm_hook_event(HWM_LOCK_TAKEN);              \
        return result;                               \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
