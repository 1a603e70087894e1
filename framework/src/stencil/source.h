/* Sources are evaluated ahead of a round on the calling thread, and added inside the tiles by any. */
#ifndef HWI_SOURCE_H
#define HWI_SOURCE_H

#include "stencil/stencil.h"

void hwi_sources_destroy(hwi_source *list);

/* Local. For a stencil whose depth and layout are settled. */
hw_status hwi_sources_prepare(const hw_stencil *stencil, hwi_source *list);

/* Collective. Evaluate all sources for a round that has been shaped for `steps`. Lowers that to the steps whose values
 * fit in memory and come before any failure. Fails if the first step does. */
hw_status hwi_stencil_evaluate_sources(hw_stencil *stencil, hw_index first, hw_index *steps);

/* Add the sources of the worker's stage to `box`, which it has just computed. */
void hwi_sources_apply(const hwi_worker *worker, const hw_box *box);

#endif
