#include "profile/trace.h"

#include "boot/boot.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 64 << 10,
    EVENT_BYTES = 320, /* more than any takes */
    FLUSH_NANOSECONDS = 1000000000,
    POLL_GAP_NANOSECONDS = 20000, /* within which two polls are merged into one event */
};

/* Each later event starts with a comma, so a job that is killed leaves only the last bracket out. */
static const char opening[] = "[{\"ph\":\"M\",\"name\":\"halowave_mpi_trace\",\"pid\":0,\"args\":{}}";

static int file = -1;
static char name[PATH_MAX + 16];
static char buffer[BUFFER_BYTES];
static size_t used;
static int64_t last_flush;

/* The latest call, which is held back in case the next one continues it. */
static struct slice {
    const char *name; /* or NULL */
    pid_t thread;
    int64_t start, end, calls;
} held;

static pid_t this_thread(void)
{
    static _Thread_local pid_t known;
    return known ? known : (known = (pid_t)syscall(SYS_gettid));
}

/* A write error ends the trace, but not the run. */
static void write_buffer(void)
{
    for (size_t done = 0; file >= 0 && done < used;) {
        ssize_t written = write(file, buffer + done, used - done);
        if (written >= 0) done += written;
        if (written >= 0 || errno == EINTR) continue;
        fprintf(stderr, "MPI rank %d: the trace in %s ends here: %s\n", hwm_this_job.rank, name, strerror(errno));
        close(file);
        file = -1;
    }
    used = 0;
}

static HWM_PRINTF(1, 2) void append(const char *format, ...)
{
    if (used > BUFFER_BYTES - EVENT_BYTES) write_buffer();
    va_list arguments;
    va_start(arguments, format);
    used += vsnprintf(buffer + used, EVENT_BYTES, format, arguments);
    va_end(arguments);
}

/* A mistyped command line must not overwrite a program or its input. */
static bool holds_something_else(void)
{
    struct stat status;
    if (stat(name, &status) || !S_ISREG(status.st_mode) || status.st_size == 0) return false;
    char start[sizeof opening] = "";
    int old = open(name, O_RDONLY | O_CLOEXEC);
    bool is_trace = old >= 0 && read(old, start, sizeof start - 1) > 0 && strcmp(start, opening) == 0;
    if (old >= 0) close(old);
    return !is_trace;
}

static void open_file(int flags)
{
    file = open(name, O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0666);
    if (file < 0) hwm_die("cannot write the trace to %s: %s", name, strerror(errno));
}

/* Nodes have a file each: their clocks differ, and appending over a network file system is not atomic. */
void hwm_trace_open(const char *path)
{
    int rank = hwm_this_job.rank, node = hwm_boot_node(rank);
    snprintf(name, sizeof name, node ? "%s.%d" : "%s", path, node);
    if (hwm_this_job.node_rank == 0) {
        if (holds_something_else()) hwm_die("%s is not a trace and will not be replaced; name another file", name);
        open_file(O_CREAT | O_TRUNC);
        append("%s", opening);
        write_buffer();
    }
    hwm_boot_fence();
    if (hwm_this_job.node_rank != 0) open_file(0);
    append(",\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"rank %d\"}}", rank + 1, rank);
}

/* The format counts in microseconds. Printing integers takes a fraction of the time that a double does. */
#define TIME "%lld.%03d"
#define MICROSECONDS(nanoseconds) (long long)((nanoseconds) / 1000), (int)((nanoseconds) % 1000)

static void release_held(void)
{
    if (!held.name) return;
    char count[48] = "";
    if (held.calls > 1) snprintf(count, sizeof count, ",\"args\":{\"calls\":%lld}", (long long)held.calls);
    append(",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":" TIME ",\"dur\":" TIME "%s}", held.name,
           hwm_this_job.rank + 1, held.thread, MICROSECONDS(held.start), MICROSECONDS(held.end - held.start), count);
    held.name = NULL;
}

static bool is_poll(const char *call)
{
    return strstr(call, "_Test") || strstr(call, "_test") || strstr(call, "_Iprobe") || strstr(call, "_Improbe") ||
           strstr(call, "_get_status");
}

void hwm_trace_call(const char *call, int64_t start, int64_t end)
{
    bool continues = call == held.name && held.thread == this_thread() && start >= held.end &&
                     start - held.end < POLL_GAP_NANOSECONDS && is_poll(call);
    if (!continues) {
        release_held();
        held = (struct slice){.name = call, .thread = this_thread(), .start = start};
    }
    held.end = end;
    held.calls++;
    if (end - last_flush < FLUSH_NANOSECONDS) return;
    last_flush = end;
    hwm_trace_flush();
}

void hwm_trace_message(const hwm_arrival *message, int64_t time)
{
    append(",\n{\"ph\":\"i\",\"s\":\"t\",\"name\":\"message\",\"pid\":%d,\"tid\":%d,\"ts\":" TIME
           ",\"args\":{\"source\":%d,\"tag\":%d,\"bytes\":%lld,\"protocol\":\"%s\",\"unexpected\":%s}}",
           hwm_this_job.rank + 1, this_thread(), MICROSECONDS(time), message->source, message->tag,
           (long long)message->bytes, message->eager ? "eager" : "rendezvous", message->unexpected ? "true" : "false");
}

void hwm_trace_flush(void)
{
    release_held();
    write_buffer();
}

void hwm_trace_close(bool last)
{
    if (file < 0) return;
    if (last) append("]\n");
    write_buffer();
    if (file >= 0) close(file);
    file = -1;
}
