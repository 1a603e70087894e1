/* What the commands that read outputs add to halowave/reader.h. */
#ifndef SOLVERS_PROGRAM_INSPECT_INSPECT_H
#define SOLVERS_PROGRAM_INSPECT_INSPECT_H

#include <halowave/reader.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/* hw_reader_open, without locks on the files that this one refers to either. */
hw_status inspect_open(const char *path, hw_reader **file);

/* Such as "(3, 128, 256)", for free(). */
char *inspect_format_shape(const hw_array *dataset, const hw_index *shape);

#define SUMMARY_EMPTY ((hw_array_summary){.min = INFINITY, .max = -INFINITY, .least_positive = INFINITY})

/* Make the extremes of `summary` take in those of `other`. */
void summary_widen(hw_array_summary *summary, const hw_array_summary *other);

#endif
