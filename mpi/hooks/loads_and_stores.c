/* The calls that -fsanitize=thread puts before plain and volatile accesses. */
#include "hooks.h"

static hwm_open_run no_runs[HWM_OPEN_RUNS];
static _Thread_local hwm_open_run *runs __attribute__((tls_model("initial-exec"))) = no_runs;

static __attribute__((noinline)) void open_run(uintptr_t address, size_t bytes, hwm_instruction instruction)
{
    hwm_open_run *own = hwm_hooks_checker->open_run(address, bytes, instruction);
    if (own) runs = own;
}

HWM_INLINE void widen_or_open_run(uintptr_t address, size_t bytes, hwm_instruction instruction)
{
    if (HWM_UNLIKELY(!hwm_open_run_widen(&runs[hwm_open_run_index(instruction)], address, bytes, instruction)))
        open_run(address, bytes, instruction);
}

HWM_INLINE bool is_watched(const void *address)
{
    uintptr_t granule = (uintptr_t)address >> HWM_GRANULE_BITS & hwm_hooks_granule_mask;
    return HWM_UNLIKELY(atomic_load_explicit(&hwm_hooks_watched[granule], memory_order_relaxed));
}

void hwm_hook_range(const void *address, size_t bytes, hwm_instruction instruction)
{
    if (bytes > HWM_WIDEST_ACCESS ? hwm_hooks_checker != NULL : bytes > 0 && is_watched(address))
        widen_or_open_run((uintptr_t)address, bytes, instruction);
}

#define PLAIN(name, bytes, stores)                                                                  \
    void __tsan_##name##bytes(const void *address)                                                  \
    {                                                                                               \
        if (is_watched(address)) widen_or_open_run((uintptr_t)address, bytes, INSTRUCTION(stores)); \
    }

#define VOLATILE(name, bytes, stores)                                         \
    void __tsan_##name##bytes(const void *address)                            \
    {                                                                         \
        hwm_hook_synchronise(address, bytes, INSTRUCTION(stores), !(stores)); \
    }

#define HOOKS_OF_SIZE(bytes)                        \
    PLAIN(read, bytes, false)                       \
    PLAIN(write, bytes, true)                       \
    PLAIN(unaligned_read, bytes, false)             \
    PLAIN(unaligned_write, bytes, true)             \
    VOLATILE(volatile_read, bytes, false)           \
    VOLATILE(volatile_write, bytes, true)           \
    VOLATILE(unaligned_volatile_read, bytes, false) \
    VOLATILE(unaligned_volatile_write, bytes, true)

HOOKS_OF_SIZE(1)
HOOKS_OF_SIZE(2)
HOOKS_OF_SIZE(4)
HOOKS_OF_SIZE(8)
HOOKS_OF_SIZE(16)

void __tsan_read_range(const void *address, size_t bytes)
{
    hwm_hook_range(address, bytes, INSTRUCTION(false));
}

void __tsan_write_range(const void *address, size_t bytes)
{
    hwm_hook_range(address, bytes, INSTRUCTION(true));
}

/* What compilers, or code that sees that it is built for ThreadSanitizer, call besides. Arguments are ignored. */
#define IGNORED(name)        \
    void __tsan_##name(void) \
    {                        \
    }

IGNORED(func_entry)
IGNORED(func_exit)
IGNORED(vptr_read)
IGNORED(vptr_update)
IGNORED(release)
IGNORED(mutex_create)
IGNORED(mutex_destroy)
IGNORED(mutex_pre_lock)
IGNORED(mutex_pre_unlock)
IGNORED(mutex_post_unlock)
IGNORED(mutex_pre_signal)
IGNORED(mutex_post_signal)

void __tsan_acquire(void)
{
    hwm_hook_event(HWM_LOCK_TAKEN);
}

void __tsan_mutex_post_lock(void)
{
    hwm_hook_event(HWM_LOCK_TAKEN);
}
