/* Making a wave over fields, for hw_sweep_create and for recurrences. */
#ifndef HWI_SWEEP_H
#define HWI_SWEEP_H

#include "wave/sweep/slice.h"
#include "wave/wave.h"

typedef struct hwi_sweep_spec {
    hwi_sweep_shape shape;
    const hw_sweep_kernel *kernel;
    const void *params;
    hw_field *fields[HW_SWEEP_MAX_READS];        /* by source; NULL for one of `arrays` */
    hwi_sweep_source arrays[HW_SWEEP_MAX_READS]; /* which every rank has whole, by the indices that the kernel sees */
    int source_count;
    bool is_stationary;
    hw_wave_schedule schedule;
    hw_index block;
    hw_wave_observer *observer;
    void *context;
} hwi_sweep_spec;

/* Collective, like the rest but the next. */
hw_status hwi_sweep_create(const hwi_sweep_spec *spec, hw_wave **wave);

/* The ranks along each axis for a grid that is yet to be made. Entries of `fixed` other than 0 are kept. Every rank
 * that gives the same arguments gets the same. */
hw_status hwi_sweep_choose_parts(const hwi_sweep_spec *spec, int ranks, const hw_index fixed[3], hw_index parts[3]);

/* For fields that are a window on a longer table: the outermost axis starts at `first` for the kernel and the arrays,
 * and cells are computed only up to `end` along it, in the fields' own indices. */
void hwi_sweep_move(hw_wave *wave, hw_index first, hw_index end);

#endif
