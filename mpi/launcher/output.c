#include "output.h"

#include "common.h"
#include "lines.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    RETRY_MS = 20,   /* between checks of text that is being held back */
    LINGER_MS = 200, /* for what the ranks left running, such as a tee, to close the pipes */
};

typedef struct {
    line_source lines;
    int pipe;   /* -1 once closed */
    int unread; /* bytes that the pipe held when the ranks had all exited */
} stream;

struct output {
    line_sink sinks[2];
    int sink_count; /* 1 if standard output and error are the same file: one pipe a rank then keeps their order */
    stream *streams;
    struct pollfd *polled; /* the streams, then `ranks_gone` */
    int stream_count;
    int ranks_gone; /* an eventfd */
    bool label;
    pthread_t thread;
    bool drained; /* the thread has been joined */
};

static bool same_file(int first, int second)
{
    struct stat a, b;
    return !fstat(first, &a) && !fstat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

output *output_create(int ranks, bool label)
{
    output *relay = allocate(1, sizeof *relay);
    relay->sinks[0].descriptor = STDOUT_FILENO;
    relay->sinks[1].descriptor = STDERR_FILENO;
    relay->sink_count = same_file(STDOUT_FILENO, STDERR_FILENO) ? 1 : 2;
    relay->streams = allocate(2 * ranks, sizeof *relay->streams);
    relay->polled = allocate(2 * ranks + 1, sizeof *relay->polled);
    relay->label = label;
    relay->ranks_gone = eventfd(0, EFD_CLOEXEC);
    if (relay->ranks_gone < 0) die(EXIT_FAILURE, "eventfd: %s", strerror(errno));
    return relay;
}

bool output_connect(output *relay, int rank, int ends[2])
{
    for (int i = 0; i < relay->sink_count; i++) {
        int pair[2];
        if (pipe2(pair, O_CLOEXEC)) return false;
        stream *added = &relay->streams[relay->stream_count++];
        *added = (stream){.lines.sink = &relay->sinks[i], .pipe = pair[0]};
        if (relay->label) snprintf(added->lines.label, sizeof added->lines.label, "[%d] ", rank);
        ends[i] = pair[1];
    }
    if (relay->sink_count == 1) ends[1] = fcntl(ends[0], F_DUPFD_CLOEXEC, 0);
    return ends[1] >= 0;
}

static void close_stream(stream *from)
{
    close(from->pipe);
    from->pipe = -1;
    from->lines.ended = true;
}

static void read_stream(stream *from)
{
    char text[LINES_BULK];
    ssize_t length = read(from->pipe, text, sizeof text);
    if (length > 0) lines_add(&from->lines, text, length, milliseconds());
    if (length > 0 && from->unread > 0) from->unread -= length;
    if (length == 0 || (length < 0 && errno != EINTR)) close_stream(from);
}

typedef struct {
    bool open, holding;
} backlog;

/* Writes what is ready, and decides which pipes to read next. */
static backlog pass_on(output *relay, int64_t deadline)
{
    backlog left = {false, false};
    for (int i = 0; i < relay->stream_count; i++) {
        stream *from = &relay->streams[i];
        bool overdue = from->unread <= 0 && milliseconds() > deadline;
        /* When the reader has gone, as after `| head`, the ranks get the SIGPIPE that they would get alone. */
        if (from->pipe >= 0 && (overdue || from->lines.sink->error == EPIPE)) close_stream(from);
        if (from->lines.length) lines_pass_on(&from->lines, milliseconds());
        relay->polled[i] = (struct pollfd){.fd = from->lines.length < LINES_BULK ? from->pipe : -1, .events = POLLIN};
        left.open |= from->pipe >= 0;
        left.holding |= from->lines.length > 0;
    }
    return left;
}

static void *run(void *argument)
{
    output *relay = argument;
    struct pollfd *gone = &relay->polled[relay->stream_count];
    *gone = (struct pollfd){.fd = relay->ranks_gone, .events = POLLIN};
    int64_t deadline = INT64_MAX;
    for (backlog left; left = pass_on(relay, deadline), left.open || left.holding;) {
        if (poll(relay->polled, relay->stream_count + 1, left.holding || gone->fd < 0 ? RETRY_MS : -1) < 0) continue;
        for (int i = 0; i < relay->stream_count; i++)
            if (relay->polled[i].revents) read_stream(&relay->streams[i]);
        if (!gone->revents) continue;
        gone->fd = -1;
        deadline = milliseconds() + LINGER_MS;
        for (int i = 0; i < relay->stream_count; i++)
            ioctl(relay->streams[i].pipe, FIONREAD, &relay->streams[i].unread);
    }
    return NULL;
}

void output_start(output *relay)
{
    int error = pthread_create(&relay->thread, NULL, run, relay);
    if (error) die(EXIT_FAILURE, "cannot start a thread: %s", strerror(error));
}

bool output_drain(output *relay)
{
    eventfd_write(relay->ranks_gone, 1);
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    relay->drained = pthread_timedjoin_np(relay->thread, NULL, &limit) == 0;
    return relay->drained;
}

bool output_finish(output *relay, const char *message)
{
    if (!relay->drained) pthread_join(relay->thread, NULL);
    if (*message) {
        lines_break(&relay->sinks[relay->sink_count - 1]);
        fprintf(stderr, "mpiexec: %s\n", message);
    }
    bool complete = true;
    for (int i = 0; i < relay->sink_count; i++) {
        if (!relay->sinks[i].error || relay->sinks[i].error == EPIPE) continue;
        fprintf(stderr, "mpiexec: some of the ranks' output is lost: %s\n", strerror(relay->sinks[i].error));
        complete = false;
    }
    for (int i = 0; i < relay->stream_count; i++) free(relay->streams[i].lines.text);
    close(relay->ranks_gone);
    free(relay->streams);
    free(relay->polled);
    free(relay);
    return complete;
}
