#include "input.h"

#include "common.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BACKGROUND_RETRY_MICROSECONDS = 200000 };

static int input_pipe = -1;

int input_open(void)
{
    int pair[2] = {-1, -1};
    if (isatty(STDIN_FILENO) ? pipe2(pair, O_CLOEXEC) : (pair[0] = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)) < 0)
        die(EXIT_FAILURE, "cannot pass on standard input: %s", strerror(errno));
    input_pipe = pair[1];
    return pair[0];
}

static void *copy_terminal(void *unused)
{
    /* A job in the background keeps running: its reads then fail with EIO instead of stopping it. */
    sigset_t background_read;
    sigemptyset(&background_read);
    sigaddset(&background_read, SIGTTIN);
    pthread_sigmask(SIG_BLOCK, &background_read, NULL);
    for (;;) {
        char text[PIPE_BUF];
        ssize_t length = read(STDIN_FILENO, text, sizeof text);
        if (length < 0 && (errno == EIO || errno == EAGAIN || errno == EINTR))
            usleep(BACKGROUND_RETRY_MICROSECONDS);
        else if (length <= 0 || write(input_pipe, text, length) < 0)
            break;
    }
    close(input_pipe);
    return unused;
}

void input_start(void)
{
    if (input_pipe < 0) return;
    pthread_t thread;
    int error = pthread_create(&thread, NULL, copy_terminal, NULL);
    if (error) die(EXIT_FAILURE, "cannot start a thread: %s", strerror(error));
    pthread_detach(thread);
}
