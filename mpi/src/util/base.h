/* Compiler hints, failure reports and allocation, for every layer. */
#ifndef HWM_UTIL_BASE_H
#define HWM_UTIL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HWM_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define HWM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HWM_INLINE static inline __attribute__((always_inline))
#define HWM_COLD __attribute__((cold))
#define HWM_PRINTF(string, first) __attribute__((format(printf, string, first)))
/** For variables on a hot path, which are then reached without the global offset table. */
#define HWM_HIDDEN __attribute__((visibility("hidden")))
#define HWM_CONTAINER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

enum { HWM_CACHE_LINE = 64 };

static inline int64_t hwm_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t hwm_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/** Record why the current call of this thread fails, and return the MPI error class `code`.
 *
 *  Name the argument and its value, as in "dest = 7 is not a rank of MPI_COMM_WORLD (0 to 3)". The call's name and
 *  the rank are added later. */
HWM_COLD HWM_PRINTF(2, 3) int hwm_fail(int code, const char *format, ...);

/** This thread's latest hwm_fail text if it was for `code`, else NULL. */
const char *hwm_failure_text(int code);

/** Print one line and end the whole job. For failures that no caller could recover from. Defined in boot/. */
HWM_COLD HWM_PRINTF(1, 2) _Noreturn void hwm_die(const char *format, ...);

/** Zeroed memory for bookkeeping; release it with free. Never NULL: running out ends the job with a message. */
void *hwm_allocate(size_t count, size_t size);

/** Like realloc, but it ends the job on failure as hwm_allocate does. What is added is not zeroed. */
void *hwm_reallocate(void *memory, size_t count, size_t size);

/** The environment variable `name` as a count with an optional K, M or G (powers of 1024), or `fallback` if it is
 *  unset or empty. Anything else, or a value above `most`, ends the job with a message. */
int64_t hwm_setting(const char *name, int64_t fallback, int64_t most);

#endif
