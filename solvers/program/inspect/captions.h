/* The words on a picture: what the values are, and the units of the values, of lengths and of times. */
#ifndef SOLVERS_PROGRAM_INSPECT_CAPTIONS_H
#define SOLVERS_PROGRAM_INSPECT_CAPTIONS_H

#include "program/inspect/inspect.h"

typedef struct {
    char text[640];
} caption;

/* As printf would, cut short if it must be. */
caption caption_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Either may be empty. */
typedef struct {
    caption name, units;
} caption_quantity;

/* Such as "temperature (K)". */
caption caption_label(const char *name, const char *units);

/* What a dataset holds, by the run file or else by its own attributes. */
caption_quantity caption_of_dataset(const hw_reader *file, const run_file *settings, const hw_array *dataset);

/* What a probe measures, from its value in a run file: "total u > 1700" for that text with or without a region.
 * It is "v" for "v at 0.5", and empty if the probe has the units of the main `field`, as a point, "max u" and "mean u
 * in die" have. */
caption caption_of_probe(const char *definition, const char *field);

/* Likewise of a history or of a series of /probes; empty for any other dataset. */
caption caption_of_measure(const hw_reader *file, const run_file *settings, const hw_array *series);

/* The field that a probe with that measure reads; NULL if it is of something else. */
const hw_array *caption_measured_field(const hw_reader *file, const run_file *settings, const caption *measure);

typedef enum { CAPTION_LENGTH, CAPTION_TIME } caption_dimension;

/* A stored number over `size` is the one that is shown. */
typedef struct {
    caption name;
    double size;
} caption_unit;

/* The unit in which to show `coordinates`, which may be NULL: the one that is `wanted`, unless that is NULL. Metres and
 * seconds otherwise give way to a unit that suits numbers as large as `largest`, unless that is 0. */
hw_status caption_choose_unit(const run_file *settings, caption_dimension dimension, const hw_array *coordinates,
                              const char *wanted, double largest, caption_unit *unit);

/* Such as "t = 2.5 ms". */
caption caption_value(const char *name, double stored, const caption_unit *unit);

/* The same with three figures, or as many more as bring it within `slack` of the stored value. */
caption caption_place(const char *name, double stored, double slack, const caption_unit *unit);

#endif
