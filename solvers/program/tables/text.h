/* A table's file as UTF-8 text, and the words in it. */
#ifndef SOLVERS_PROGRAM_TABLES_TEXT_H
#define SOLVERS_PROGRAM_TABLES_TEXT_H

#include "program/tables/table.h"

/** Zeroed memory for free() that grows with a file, and so may be lacking. NULL after a failure. */
void *table_allocate(size_t count, size_t size);

/** `*text` is for free(), after a failure too. */
hw_status text_read(const char *path, char **text, int *lines);

/** The bytes of the space that `text` starts with, no-break ones included, or 0. */
int text_space_length(const char *text);

/** The start of a cell, fit for a message of one line. */
typedef struct {
    char text[64];
} text_excerpt;

text_excerpt text_show(const char *cell);

/** How well a header's cell fits a name. Higher is better. */
enum { MATCH_NONE, MATCH_WITHOUT_UNIT, MATCH_LETTERS, MATCH_EXACT };

int text_match(const char *cell, const char *name);

#endif
