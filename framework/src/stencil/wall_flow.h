/* The flows through walls, taken inside the tiles so that time tiling goes on. */
#ifndef HWI_WALL_FLOW_H
#define HWI_WALL_FLOW_H

#include "stencil/stencil.h"

void hwi_wall_flows_destroy(hwi_wall_flow *list);

/* Take the flows of the worker's stage into the owned cells of `box`, whose walls have been filled. */
void hwi_wall_flows_take(const hwi_worker *worker, const hw_box *box);

#endif
