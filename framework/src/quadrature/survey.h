/* Where an expression jumps or kinks inside a box: on *surfaces*, each the zeros of a smooth function.
 *
 * A surface across one axis is a *plane*, and the box can be cut exactly there. Other surfaces can be integrated across
 * once they are nearly flat (after Saye, 2015). */
#ifndef HWI_QUADRATURE_SURVEY_H
#define HWI_QUADRATURE_SURVEY_H

#include "quadrature/workspace.h"

enum { HWI_MOST_SURFACES = 10, HWI_MOST_SWEPT_TABLES = 32 };

typedef struct {
    hwi_graph function;
    unsigned axes;
    bool jumps;                    /* or else it is a kink */
    hwi_interval slopes[HWI_AXES]; /* times the box's lengths */
    double turns[HWI_AXES];        /* about where the function has an extreme along each axis, or NaN */
} hwi_surface;

/* A table whose argument is smooth and monotonic along one axis, and constant along the others. */
typedef struct {
    int position, axis;
    bool is_affine;
} hwi_swept_table;

/* Why some surfaces cannot be integrated across as they are. */
typedef struct {
    bool bent, crossing;     /* bent also stands for too many */
    double scores[HWI_AXES]; /* how much halving each axis would help */
} hwi_difficulty;

typedef struct {
    hwi_graph graph; /* pruned */
    hwi_bound bound; /* of its result */

    int cut_axis; /* or -1. Where there is a cut, nothing below is complete. */
    double cut_at;
    bool cut_is_plane; /* or else it only narrows the search for one */

    hwi_surface surfaces[HWI_MOST_SURFACES];
    int surface_count;
    int outer_axis;            /* the only one that some surfaces share, which is to be swept outermost; or -1 */
    hwi_difficulty free, held; /* the second is of surfaces that vary along an axis that may not be cut */

    hwi_swept_table swept[HWI_MOST_SWEPT_TABLES];
    int swept_count;
    unsigned crowded_axes; /* of tables whose kinks lie aslant, and are too many to be surfaces */
} hwi_survey;

/* Only switches that vary along one of the `cuttable` axes, or of `others`, are looked at. */
void hwi_survey_take(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box, unsigned cuttable,
                     unsigned others, hwi_survey *survey);
void hwi_survey_release(hwi_survey *survey);

/* Whether a function is on opposite sides of `level` at the two `ends` of a line through `point`; if so `point` moves
 * to where they meet, to within `tolerance` or else to rounding. */
bool hwi_find_level(hwi_workspace *work, const hwi_graph *function, double level, double point[HWI_AXES], int axis,
                    hwi_interval ends, double tolerance);

#endif
