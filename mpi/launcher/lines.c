#include "lines.h"

#include "common.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

static void write_all(line_sink *sink, const char *text, size_t length)
{
    while (length && !sink->error) {
        ssize_t written = write(sink->descriptor, text, length);
        if (written >= 0) {
            text += written;
            length -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = sink->descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            sink->error = errno;
        }
    }
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

static void write_labelled(line_source *source, size_t length)
{
    char labelled[LINES_BULK];
    size_t used = 0, label_length = strlen(source->label);
    bool at_start = source->sink->owner != source;
    for (size_t i = 0; i < length; i++) {
        char byte = source->text[i];
        if (used + label_length >= sizeof labelled) {
            write_all(source->sink, labelled, used);
            used = 0;
        }
        if (at_start && !(source->after_return && byte == '\n')) {
            memcpy(labelled + used, source->label, label_length);
            used += label_length;
        }
        labelled[used++] = byte;
        at_start = ends_line(byte);
        source->after_return = byte == '\r';
    }
    write_all(source->sink, labelled, used);
}

void lines_add(line_source *source, const char *text, size_t length, int64_t now)
{
    if (!source->text) source->text = allocate(2, LINES_BULK);
    if (!source->length) source->held_since = now;
    memcpy(source->text + source->length, text, length);
    source->length += length;
}

void lines_break(line_sink *sink)
{
    if (sink->owner) write_all(sink, "\n", 1);
    sink->owner = NULL;
}

static size_t ready_length(const line_source *source, int64_t now)
{
    size_t whole = source->length;
    while (whole && !ends_line(source->text[whole - 1])) whole--;
    if (whole) return whole;
    bool due = source->ended || source->length >= LINES_BULK || now - source->held_since >= LINES_PROMPT_MS;
    return due ? source->length : 0;
}

static bool must_wait(const line_source *source, int64_t now)
{
    const line_source *owner = source->sink->owner;
    if (!owner || owner == source) return false;
    /* An owner that is about to write may yet finish its line. */
    if (ready_length(owner, now)) return true;
    return !owner->ended && now - source->sink->owned_since < LINES_OWNER_MS;
}

void lines_pass_on(line_source *source, int64_t now)
{
    line_sink *sink = source->sink;
    size_t length = must_wait(source, now) ? 0 : ready_length(source, now);
    if (!length) return;
    if (sink->owner != source) lines_break(sink);
    if (*source->label)
        write_labelled(source, length);
    else
        write_all(sink, source->text, length);
    /* A huge line restarts the ownership timeout, but a slowly growing one, such as a row of dots, does not. */
    if (!sink->owner || length >= LINES_BULK) sink->owned_since = now;
    sink->owner = ends_line(source->text[length - 1]) ? NULL : source;
    source->length -= length;
    memmove(source->text, source->text + length, source->length);
    source->held_since = now;
}
