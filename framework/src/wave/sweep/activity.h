/* Where a sweep that is settling still has work: the locking of Bak, McLaughlin and Renzi, by patches of cells.
 *
 * If a cell's rule is the same in every sweep, and nothing that it reads has changed since it was last computed, then
 * it would keep its bits. Ghost cells are taken to change all the time. */
#ifndef HWI_SWEEP_ACTIVITY_H
#define HWI_SWEEP_ACTIVITY_H

#include "core/box.h"

#include <stdatomic.h>

typedef struct hwi_activity {
    hw_box own, computed; /* the rank's computed cells, and all ranks' */
    hw_index reach[3], patches[3];
    hw_index sweep;               /* counts from 1 */
    hw_index trusted_from;        /* the first sweep that may leave cells out */
    _Atomic hw_index *changed_in; /* by patch: the last sweep that changed it */
} hwi_activity;

/* False for want of memory. Free `changed_in`. */
bool hwi_activity_create(hw_box own, hw_box computed, const hw_index reach[3], hwi_activity *self);

/* Before each sweep. It `continues` if nothing has touched the fields since the last that was noted here. */
void hwi_activity_begin_sweep(hwi_activity *self, bool continues);

/* For a box of the rank's cells, in the grid's coordinates. Called by the thread that is to compute them. */
bool hwi_activity_may_change(const hwi_activity *self, hw_box cells);
void hwi_activity_note_change(hwi_activity *self, hw_box cells);

#endif
