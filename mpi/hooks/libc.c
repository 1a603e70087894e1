/* The C library's functions that load, store or free the program's memory, or that order its threads. */
#include "hooks.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

#define LOADS(address, bytes) hwm_hook_range(address, bytes, INSTRUCTION(false))
#define STORES(address, bytes) hwm_hook_range(address, bytes, INSTRUCTION(true))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations. */

#define WRAP_COPY(name)                                            \
    WRAP(name, void *, (void *to, const void *from, size_t bytes)) \
    {                                                              \
        LOADS(from, bytes);                                        \
        STORES(to, bytes);                                         \
        return __real_##name(to, from, bytes);                     \
    }

/* The forms of _FORTIFY_SOURCE. */
#define WRAP_BOUNDED_COPY(name)                                                  \
    WRAP(name, void *, (void *to, const void *from, size_t bytes, size_t space)) \
    {                                                                            \
        LOADS(from, bytes);                                                      \
        STORES(to, bytes);                                                       \
        return __real_##name(to, from, bytes, space);                            \
    }

#define WRAP_COMPARISON(name)                                              \
    WRAP(name, int, (const void *first, const void *second, size_t bytes)) \
    {                                                                      \
        LOADS(first, bytes);                                               \
        LOADS(second, bytes);                                              \
        return __real_##name(first, second, bytes);                        \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_COPY(memcpy)
WRAP_COPY(memmove)
WRAP_COPY(mempcpy)
WRAP_BOUNDED_COPY(__memcpy_chk)
WRAP_BOUNDED_COPY(__memmove_chk)
WRAP_BOUNDED_COPY(__mempcpy_chk)
WRAP_COMPARISON(memcmp)
WRAP_COMPARISON(bcmp)

WRAP(memset, void *, (void *to, int value, size_t bytes))
{
    STORES(to, bytes);
    return __real_memset(to, value, bytes);
}

WRAP(__memset_chk, void *, (void *to, int value, size_t bytes, size_t space))
{
    STORES(to, bytes);
    return __real___memset_chk(to, value, bytes, space);
}

/* Newer versions of clang call these instead. */
void *__tsan_memcpy(void *to, const void *from, size_t bytes) __attribute__((alias("__wrap_memcpy")));
void *__tsan_memmove(void *to, const void *from, size_t bytes) __attribute__((alias("__wrap_memmove")));
void *__tsan_memset(void *to, int value, size_t bytes) __attribute__((alias("__wrap_memset")));

WRAP(strlen, size_t, (const char *text))
{
    size_t length = __real_strlen(text);
    LOADS(text, length + 1);
    return length;
}

/* In the hook itself, which names the instruction. */
#define COPIES_STRING(to, from)                 \
    do {                                        \
        size_t bytes = __real_strlen(from) + 1; \
        LOADS(from, bytes);                     \
        STORES(to, bytes);                      \
    } while (0)

#define COPIES_AND_PADS(to, from, bytes)          \
    do {                                          \
        size_t length = strnlen(from, bytes);     \
        LOADS(from, length + (length < (bytes))); \
        STORES(to, bytes);                        \
    } while (0)

WRAP(strcpy, char *, (char *to, const char *from))
{
    COPIES_STRING(to, from);
    return __real_strcpy(to, from);
}

WRAP(__strcpy_chk, char *, (char *to, const char *from, size_t space))
{
    COPIES_STRING(to, from);
    return __real___strcpy_chk(to, from, space);
}

WRAP(strncpy, char *, (char *to, const char *from, size_t bytes))
{
    COPIES_AND_PADS(to, from, bytes);
    return __real_strncpy(to, from, bytes);
}

WRAP(__strncpy_chk, char *, (char *to, const char *from, size_t bytes, size_t space))
{
    COPIES_AND_PADS(to, from, bytes);
    return __real___strncpy_chk(to, from, bytes, space);
}

WRAP(__fread_chk, size_t, (void *to, size_t space, size_t size, size_t count, FILE *file))
{
    size_t done = __real___fread_chk(to, space, size, count, file);
    STORES(to, size * done);
    return done;
}

WRAP(fread, size_t, (void *to, size_t size, size_t count, FILE *file))
{
    size_t done = __real_fread(to, size, count, file);
    STORES(to, size * done);
    return done;
}

WRAP(fwrite, size_t, (const void *from, size_t size, size_t count, FILE *file))
{
    LOADS(from, size * count);
    return __real_fwrite(from, size, count, file);
}

WRAP(free, void, (void *memory))
{
    FREES(memory, 0, __real_free);
    __real_free(memory);
}

WRAP(realloc, void *, (void *memory, size_t bytes))
{
    FREES(memory, 0, __real_realloc);
    return __real_realloc(memory, bytes);
}

WRAP_LOCK(pthread_mutex_lock, int, (pthread_mutex_t * mutex), (mutex))
WRAP_LOCK(pthread_mutex_trylock, int, (pthread_mutex_t * mutex), (mutex))
WRAP_LOCK(pthread_spin_lock, int, (pthread_spinlock_t * lock), (lock))
WRAP_LOCK(pthread_spin_trylock, int, (pthread_spinlock_t * lock), (lock))
WRAP_LOCK(pthread_rwlock_rdlock, int, (pthread_rwlock_t * lock), (lock))
WRAP_LOCK(pthread_rwlock_wrlock, int, (pthread_rwlock_t * lock), (lock))
WRAP_LOCK(pthread_cond_wait, int, (pthread_cond_t * condition, pthread_mutex_t *mutex), (condition, mutex))
WRAP_LOCK(pthread_cond_timedwait, int,
          (pthread_cond_t * condition, pthread_mutex_t *mutex, const struct timespec *until), (condition, mutex, until))
WRAP_LOCK(pthread_barrier_wait, int, (pthread_barrier_t * barrier), (barrier))
WRAP_LOCK(sem_wait, int, (sem_t * semaphore), (semaphore))
WRAP_LOCK(sem_trywait, int, (sem_t * semaphore), (semaphore))
