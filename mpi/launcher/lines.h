/* Merges the text of several sources without mixing their lines. A carriage return ends a line as a newline does, so
 * that progress bars move.
 *
 * An unfinished line is written all the same once it is old, like a prompt, or huge. Its source then has the sink to
 * itself until it finishes the line or runs out of time. */
#ifndef MPIEXEC_LINES_H
#define MPIEXEC_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LINES_BULK = 65536,    /* bytes from which an unfinished line is written at once */
    LINES_PROMPT_MS = 50,  /* age at which any unfinished line is written */
    LINES_OWNER_MS = 2000, /* how long it may then keep other sources waiting */
};

typedef struct {
    int descriptor;
    int error;                       /* of the first write that failed; later text is dropped */
    const struct line_source *owner; /* of the unfinished line that was written last, or NULL */
    int64_t owned_since;
} line_sink;

typedef struct line_source {
    line_sink *sink;
    char label[16]; /* starts each line */
    char *text;     /* held back; the caller frees it */
    size_t length;
    int64_t held_since;
    bool after_return; /* the last byte written was a carriage return */
    bool ended;
} line_source;

/** Takes up to LINES_BULK bytes, from a source that holds fewer than that. Times are in milliseconds. */
void lines_add(line_source *source, const char *text, size_t length, int64_t now);

/** Writes as much of the source's text as may go now. */
void lines_pass_on(line_source *source, int64_t now);

/** Ends the sink's unfinished line, if it has one. */
void lines_break(line_sink *sink);

#endif
