/* In one dimension a jump lies in a single cell. Near that cell's face all its samples may fall on one side, and show
 * no variance for it. It then shows between the samples of two cells, and probes towards their face measure what was
 * missed. That joins the error. The estimate is left as it is, and so stays unbiased. */
#ifndef HWI_INTEGRAL_MISSED_JUMPS_H
#define HWI_INTEGRAL_MISSED_JUMPS_H

#include "integral/totals.h"

/* The nearest probe is 2^-HWI_FACE_PROBES of a cell from the face. */
enum { HWI_FACE_PROBES = 20 };

/* A batch's consecutive cells. The first `fuller` have one sample more. */
typedef struct {
    const double *values;    /* of the integrand alone */
    const double *jacobians; /* NULL for 1 */
    hw_index cells, each, fuller;
    double ends[2]; /* the nearest probes inside its first face and its last */

    /* The integrand at HWI_FACE_PROBES places, which are in cells from the first face, and may be overwritten. */
    void (*probe)(const void *context, double *places, double *values);
    const void *context;
} hwi_cell_row;

void hwi_missed_jumps_add(const hwi_cell_row *row, hwi_batch_variance *variance);

#endif
