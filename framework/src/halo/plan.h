/* Which boxes a rank sends and receives to fill its ghost cells. Pure geometry.
 *
 * Ghosts may be wider than a neighbour's block, or than a periodic grid, so a rank may have any peers, itself too. */
#ifndef HWI_HALO_PLAN_H
#define HWI_HALO_PLAN_H

#include "grid/partition.h"

#include <halowave/halo.h>

typedef struct {
    hw_index widths[3];
    hw_shape shape;
    hw_box data; /* nothing outside is exchanged; what it has beyond a wall belongs to the block at that wall */
} hwi_halo;

typedef struct {
    int peer;
    hw_box box; /* in the planning rank's coordinates */
    hw_index order;
} hwi_halo_box;

typedef struct {
    hwi_halo_box *items;
    hw_index count;
} hwi_halo_boxes;

/* List what `rank` sends, or receives, sorted by peer. Both ends list the boxes between them in the same order.
 * The caller frees the items. Returns false for want of memory. */
bool hwi_halo_list_boxes(const hwi_partition *partition, int rank, const hwi_halo *halo, bool sending,
                         hwi_halo_boxes *boxes);

#endif
