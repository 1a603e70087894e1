#include "program/tables/records.h"

#include "program/allocate.h"
#include "program/tables/text.h"

#include <stdlib.h>
#include <string.h>

void records_init(records *self)
{
    *self = (records){.bytes = allocate(TABLE_ROW_BYTES + 1, 1), .offsets = allocate(TABLE_ROW_BYTES + 1, sizeof(int))};
}

void records_release(records *self)
{
    free(self->bytes);
    free(self->offsets);
}

void records_seek(records *self, record_place place, char separator)
{
    self->separator = separator;
    self->next = place;
}

/* A cell and its terminator take no more bytes than it and its separator did, so those of a row fit. */
static void append(records *self, char letter)
{
    self->bytes[self->used + self->length++] = letter;
}

static void finish_cell(records *self)
{
    const int length = self->length;
    char *cell = self->bytes + self->used, *end = cell + length;
    self->length = 0;
    *end = '\0';
    while (text_space_length(cell)) cell += text_space_length(cell);
    for (int back = 1; back <= 3 && back <= end - cell; back++)
        if (text_space_length(end - back) == back) {
            *(end -= back) = '\0';
            back = 0;
        }
    if (self->separator == ' ' && !*cell) return;
    self->used += length + 1;
    self->offsets[self->count++] = (int)(cell - self->bytes);
    if (*cell && self->end == 0) self->first = self->count - 1;
    if (*cell) self->end = self->count;
}

static const char *skip_blanks(const records *self, const char *at)
{
    while ((*at == ' ' || *at == '\t') && *at != self->separator) at++;
    return at;
}

static bool ends_cell(const records *self, const char *at)
{
    return *at == self->separator || strchr("\r\n", *at); /* also matches the terminator */
}

/* These two return where the cell or the line ends. An inch sign within a line is harmless, but a stray quote across
 * lines would swallow rows. So they return NULL for one unless this is the row's first line. */
static const char *read_plain(records *self, const char *at, bool first_line)
{
    for (; !ends_cell(self, at); at++) {
        if (*at == '"' && !first_line) return NULL;
        append(self, *at);
    }
    return at;
}

static const char *read_quoted(records *self, const char *at, bool first_line)
{
    for (; !strchr("\r\n", *at); append(self, *at++)) {
        if (*at != '"') continue;
        const char *after = skip_blanks(self, at + 1);
        if (ends_cell(self, after)) {
            self->quoted = false;
            return after;
        }
        if (at[1] == '"')
            at++;
        else if (!first_line)
            return NULL;
    }
    return at;
}

/* False at a stray quote. The last cell stays unfinished if its quotes are still open. */
static bool split_line(records *self, const char *at)
{
    const bool first_line = !self->quoted;
    if (!first_line) append(self, '\n');
    do {
        if (!self->quoted) {
            at = skip_blanks(self, at);
            self->quoted = *at == '"';
            at += self->quoted;
        }
        at = self->quoted ? read_quoted(self, at, first_line) : read_plain(self, at, first_line);
        if (!at) return false;
        if (!self->quoted) finish_cell(self);
    } while (*at++ == self->separator);
    return true;
}

static hw_status parse_line(records *self)
{
    /* Files that were joined with cat have a byte-order mark at the start of each part. */
    const char *line = self->next.text + (strncmp(self->next.text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    const char *end = line + strcspn(line, "\r\n");
    if (end - self->start.text > TABLE_ROW_BYTES)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "the row at line %d is over the limit of %d KiB, or a quote in it stays open.",
                            self->start.line, TABLE_ROW_BYTES >> 10);
    const bool valid = split_line(self, line);
    end += *end == '\r';
    end += *end == '\n';
    self->next = (record_place){end, self->next.line + 1};
    if (valid && (!self->quoted || *end)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "a quote that opens on line %d is not closed.", self->start.line);
}

hw_status records_next(records *self)
{
    for (self->end = 0; self->end == 0;) {
        self->count = self->used = self->length = self->first = 0;
        self->quoted = false;
        self->start = self->next;
        if (!*self->next.text) return HW_OK;
        do HW_TRY(parse_line(self));
        while (self->quoted);
    }
    return HW_OK;
}

const char *records_cell(const records *self, int column)
{
    return column >= 0 && column < self->count ? self->bytes + self->offsets[column] : "";
}
