/* What every part of mpiexec uses. */
#ifndef MPIEXEC_COMMON_H
#define MPIEXEC_COMMON_H

#include <signal.h>
#include <stddef.h>
#include <stdint.h>

enum { EXIT_USAGE = 2, EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };

/** Within which a repeated signal is the same one: `timeout` signals both its child and its process group. */
enum { DEBOUNCE_MS = 250 };

/** Prints "mpiexec: " and the message, and exits. Ranks that are running die with the launcher. */
__attribute__((format(printf, 2, 3))) _Noreturn void die(int status, const char *format, ...);

/** Zeroed, and never NULL. */
void *allocate(size_t count, size_t size);

/** Formats a text, which the caller frees. Never NULL. */
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);

/** On a clock that never goes back. */
int64_t milliseconds(void);

/** For variables of the environment. One that is unset reads as 0. */
void set_number(const char *name, int value);
long number_in(const char *variable);

/** Up to the NULL. */
size_t count_words(char *const *words);

/** Blocks SIGCHLD and the signals that mpiexec forwards, and gives their set and the mask before. */
void await_signals(sigset_t *awaited, sigset_t *before);

#endif
