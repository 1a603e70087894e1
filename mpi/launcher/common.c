#include "common.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

_Noreturn void die(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("mpiexec: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(status);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) die(EXIT_FAILURE, "out of memory");
    return memory;
}

char *text_of(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) die(EXIT_FAILURE, "out of memory");
    va_end(arguments);
    return text;
}

int64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void set_number(const char *name, int value)
{
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    setenv(name, text, true);
}

long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

size_t count_words(char *const *words)
{
    size_t count = 0;
    while (words[count]) count++;
    return count;
}

/* A signal that the user has set to be ignored, as nohup does, stays so. */
void await_signals(sigset_t *awaited, sigset_t *before)
{
    static const int forwarded[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGTSTP};
    sigemptyset(awaited);
    for (size_t i = 0; i < sizeof forwarded / sizeof *forwarded; i++) {
        struct sigaction action;
        sigaction(forwarded[i], NULL, &action);
        /* A script's `&` ignores SIGINT without the user having asked, and ranks may well catch it. */
        if (action.sa_handler == SIG_IGN && forwarded[i] != SIGINT) continue;
        sigaddset(awaited, forwarded[i]);
    }
    sigaddset(awaited, SIGCHLD);
    sigset_t blocked = *awaited;
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, before);
    signal(SIGINT, SIG_DFL);
    signal(SIGCHLD, SIG_DFL);
}
