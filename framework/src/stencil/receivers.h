/* A recording joins receivers to one output of a stage. These calls take a stage's list of them, and are local. */
#ifndef HWI_RECEIVERS_H
#define HWI_RECEIVERS_H

#include "stencil/stencil.h"

void hwi_recordings_destroy(hwi_recording *list);

hw_status hwi_recordings_reserve(const hwi_recording *list, hw_index steps);
void hwi_recordings_begin_run(const hwi_recording *list, hw_index first, hw_index steps);

/* The steps before `end` have been taken. */
void hwi_recordings_end_round(const hwi_recording *list, hw_index end);

/* Record the owned cells of `box`, which the worker has just computed. */
void hwi_recordings_take(const hwi_worker *worker, const hw_box *box);

#endif
