/* A sweep over fields as the scheduler's work: its tiles and its messages. */
#ifndef HWI_SWEEP_WORK_H
#define HWI_SWEEP_WORK_H

#include "grid/grid.h"
#include "wave/pipeline.h"
#include "wave/sweep/slice.h"

typedef struct hwi_sweep_work {
    hwi_pipeline pipeline;
    const hw_grid *grid;
    hwi_sweep_shape shape;
    hwi_sweep_rules rules;
    hwi_sweep_cut cut;
    hwi_slice_plan plan;
    hwi_sweep_source sources[HW_SWEEP_MAX_READS];
    bool is_sent[HW_SWEEP_MAX_READS]; /* by source: other cells depend on it */

    int *peers, peer_count; /* the ranks within reach */
    hwi_channel *channels;
    char *scratch;
    hw_index scratch_step;

    hw_index first; /* the sweep that the present run starts with */
    bool watches;
    hwi_activity activity; /* only once a stationary sweep has begun to settle */
    _Atomic int changes;
} hwi_sweep_work;

/* The cells that a rank computes. */
static inline hw_box hwi_sweep_cells_of(const hwi_sweep_work *work, int rank)
{
    return hwi_box_intersect(hw_grid_block(work->grid, rank), work->shape.computed);
}

/* Plan the slices of a direction. */
void hwi_sweep_work_plan(hwi_sweep_work *work, int direction);

/* Allocate all that any direction needs, once the cut is known. Local. */
hw_status hwi_sweep_work_prepare(hwi_sweep_work *work);
void hwi_sweep_work_release(hwi_sweep_work *work);

/* Sweeps of one direction; more than one only if they overlap. Called by every rank. */
void hwi_sweep_work_run(hwi_sweep_work *work, int direction, hw_index first, hw_index sweeps);

#endif
