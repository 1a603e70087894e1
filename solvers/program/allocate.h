/* Memory for names, messages and small tables. Nothing useful can be done without it, so a failure ends the program.
 * Anything that grows with a grid is allocated with a status instead. */
#ifndef SOLVERS_PROGRAM_ALLOCATE_H
#define SOLVERS_PROGRAM_ALLOCATE_H

#include <stddef.h>

/** Return `memory`, the result of an allocating call, unless it is NULL. */
void *allocated(void *memory);

/** Zeroed, and for free(). */
void *allocate(size_t count, size_t size);

/** A string for free(), as printf would format it. */
char *allocate_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
