/* What halowave info says of an output, whether as text or as JSON. */
#ifndef SOLVERS_PROGRAM_INSPECT_CONTENTS_H
#define SOLVERS_PROGRAM_INSPECT_CONTENTS_H

#include "program/inspect/stored_grid.h"
#include "program/report.h"

typedef struct {
    double first, last; /* Centres. */
    double low, high;   /* Faces. */
    double narrowest, widest;
    bool is_graded;
} axis_contents;

hw_status contents_of_axis(const hw_reader *file, const hw_array *centres, axis_contents *contents);

/* Of the last frame of a dataset in time, and otherwise of all of it. */
typedef struct {
    enum { CONTENTS_NONE, CONTENTS_VALUE, CONTENTS_RANGE, CONTENTS_SAMPLES } kind;
    long double value;        /* Which holds 64-bit integers exactly. */
    hw_array_summary summary; /* Samples have no mean: they are unevenly spaced, and thinned in favour of extremes. */
    bool has_body;            /* Values that are not finite mark the cells outside it. */
} dataset_contents;

/* After a failure the kind is CONTENTS_NONE. */
hw_status contents_of_dataset(const hw_reader *file, stored_geometry geometry, const hw_array *dataset,
                              dataset_contents *contents);

/* Fill an object with all of it. One unreadable dataset fails the call, but does not hide the others. */
hw_status contents_report(const hw_reader *file, stored_geometry geometry, report *root);

#endif
