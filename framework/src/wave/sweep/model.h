/* The pipeline model of a sweep over fields. */
#ifndef HWI_SWEEP_MODEL_H
#define HWI_SWEEP_MODEL_H

#include "wave/costs.h"
#include "wave/sweep/slice.h"

/* Of the plan, only the shape and what decides between rows and bands are used. */
typedef struct hwi_sweep_model {
    const hwi_slice_plan *plan;
    const hwi_sweep_rules *rules;
    hwi_costs costs;
    hw_wave_schedule schedule;
    hw_index threads, sweeps;
} hwi_sweep_model;

hwi_costs hwi_sweep_typical_costs(hw_index lanes);

double hwi_sweep_seconds(const hwi_sweep_model *model, const hwi_sweep_cut *cut);

/* The cut of a layout with this block, or for 0 with the one that minimises the modelled time. */
hwi_sweep_cut hwi_sweep_best_cut(const hwi_sweep_model *model, hwi_sweep_layout layout, hw_index block);

/* Likewise for the ranks along each axis. Entries of `fixed` other than 0 are kept; false if no layout has them. */
bool hwi_sweep_best_parts(const hwi_sweep_model *model, hw_index ranks, const hw_index fixed[3], hw_index parts[3]);

/* Time sample tiles at the start of a box, on copies of the cells that they write. `sources` counts the plan's. */
hw_status hwi_sweep_sample(const hwi_slice_plan *plan, int sources, hw_box box, hw_index sweep, hwi_costs *costs);

#endif
