#include "program/tables/records.h"

#include "program/allocate.h"
#include "program/tables/text.h"

#include <string.h>

void records_init(records *self)
{
    *self = (records){.bytes = allocate(TABLE_ROW_BYTES + 1, 1), .offsets = allocate(TABLE_ROW_BYTES + 1, sizeof(int))};
    csv_init(&self->parser, 0);
}

void records_release(records *self)
{
    csv_free(&self->parser);
    free(self->bytes);
    free(self->offsets);
}

void records_seek(records *self, record_place place, char separator)
{
    csv_fini(&self->parser, NULL, NULL, NULL);
    csv_set_delim(&self->parser, separator);
    self->separator = separator;
    self->next = place;
}

/* A cell and its terminator take no more bytes than it and its separator did, so those of a row fit. */
static void take_cell(void *text, size_t length, void *context)
{
    records *self = context;
    char *cell = self->bytes + self->used, *end = length ? mempcpy(cell, text, length) : cell;
    *end = '\0';
    while (text_space_length(cell)) cell += text_space_length(cell);
    for (int back = 1; back <= 3 && back <= end - cell; back++)
        if (text_space_length(end - back) == back) {
            *(end -= back) = '\0';
            back = 0;
        }
    if (self->separator == ' ' && !*cell) return;
    self->used += (int)length + 1;
    self->offsets[self->count++] = (int)(cell - self->bytes);
    if (*cell && self->end == 0) self->first = self->count - 1;
    if (*cell) self->end = self->count;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((records *)context)->complete = true;
}

static bool parse(records *self, const char *text, size_t length)
{
    if (csv_parse(&self->parser, text, length, take_cell, end_row, self) == length) return true;
    if (csv_error(&self->parser) != CSV_EPARSE) allocated(NULL);
    return false;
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
    const bool valid = parse(self, line, end - line) && parse(self, "\n", 1);
    end += *end == '\r';
    end += *end == '\n';
    self->next = (record_place){end, self->next.line + 1};
    if (valid && (self->complete || *end)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "a quote that opens on line %d is not closed.", self->start.line);
}

hw_status records_next(records *self)
{
    for (self->end = 0; self->end == 0;) {
        self->count = self->used = self->first = 0;
        self->start = self->next;
        if (!*self->next.text) return HW_OK;
        csv_set_opts(&self->parser, CSV_REPALL_NL);
        for (self->complete = false; !self->complete;) {
            HW_TRY(parse_line(self));
            /* An inch sign within a line is harmless, but a stray quote across lines would swallow rows. */
            csv_set_opts(&self->parser, CSV_REPALL_NL | CSV_STRICT);
        }
    }
    return HW_OK;
}

const char *records_cell(const records *self, int column)
{
    return column >= 0 && column < self->count ? self->bytes + self->offsets[column] : "";
}
