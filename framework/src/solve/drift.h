/* How far the conductances have moved since the levels were built on them. */
#ifndef HWI_SOLVE_DRIFT_H
#define HWI_SOLVE_DRIFT_H

#include "solve/matrix.h"

/** The logarithm of each face's conductance and of each linked cell's unshifted diagonal, roughly.
 *  For free(). Collective, like the next. */
hw_status hwi_drift_record(const hwi_matrix *matrix, uint16_t **record);

/** Whether a face has become 0 or ceased to be, or two of those have changed by factors that are far apart. */
bool hwi_drift_is_large(const hwi_matrix *matrix, const uint16_t *record, bool with_faces);

#endif
