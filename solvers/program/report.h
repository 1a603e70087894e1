/* A tree of named results, printed as JSON for scripts or as lines for people.
 *
 * Names and text are copied. Members of a list take a NULL name. Adding cannot fail: the program ends if there is
 * no memory for a node. */
#ifndef SOLVERS_PROGRAM_REPORT_H
#define SOLVERS_PROGRAM_REPORT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct json_object report;

/** Add an empty object or list to `parent`, which owns it, and return it. A NULL parent makes a root. */
report *report_object(report *parent, const char *name);
report *report_list(report *parent, const char *name);

/** A list of a few numbers, which people get on one line with `separator` between them. That is not copied. */
report *report_tuple(report *parent, const char *name, const char *separator);

/** NULL text is null in JSON. */
void report_text(report *parent, const char *name, const char *text);
void report_integer(report *parent, const char *name, int64_t value);
void report_unsigned(report *parent, const char *name, uint64_t value);
void report_flag(report *parent, const char *name, bool value);

/** Printed so that it reads back to the same bits. JSON has null for infinities and NaN. */
void report_number(report *parent, const char *name, double value);

/** Add all the members of the object `from` to the object `to`. Either may be destroyed first. */
void report_share(report *to, report *from);

void report_print_json(report *root, FILE *stream);
void report_print_lines(report *root, FILE *stream);

/** For roots only. */
void report_destroy(report *root);

#endif
