/* Where to cut a 3D field, when the user has not said. */
#ifndef SOLVERS_PROGRAM_INSPECT_EXTREME_H
#define SOLVERS_PROGRAM_INSPECT_EXTREME_H

#include "program/inspect/view.h"

typedef struct {
    int position;             /* In the shape: the axis that is cut across. */
    hw_index index, frame;    /* The plane, and the frame whose extreme it holds. */
    const char *through;      /* "maximum" or "minimum"; NULL if the field is uniform. */
    hw_array_summary overall; /* The extremes of all the view's frames, in the plane or not. */
} extreme_cut;

/* One plane for all of the view's frames, whose box is not cut yet. Reads them in bounded memory. */
hw_status extreme_find_cut(const view *chosen, extreme_cut *cut);

#endif
