/* What is read from u after every step: a sample of all the probes, and each cell's peak.
 *
 * The recorder takes the statistics and the peaks from the cells that it is shown. A scheme fills in the point probes.
 * Steps are recorded in runs: begin, show each step's cells, finish. */
#ifndef SOLVERS_DIFFUSION_READINGS_RECORDER_H
#define SOLVERS_DIFFUSION_READINGS_RECORDER_H

#include "diffusion/inputs/fill.h"
#include "diffusion/problem/problem.h"

#include <halowave/stencil.h>

typedef struct recorder recorder;

/** There is always room for this many steps. */
enum { RECORDER_STEPS = 256 };

/** Collective. The arguments must outlive the recorder, which is to be destroyed after a failure too. */
hw_status recorder_create(const heat_problem *problem, const fill_site *site, recorder **result);
void recorder_destroy(recorder *self);

/** Find the statistics' cells, before any are shown. With the site's cuts, a region's part of a cut cell is read at the
 *  centre that it is joined to. Collective. */
hw_status recorder_select(recorder *self, const fill_site *site);

/** The field /peak, or NULL; and the set of maps that it needs. */
hw_field *recorder_peak(const recorder *self);
uint32_t recorder_maps(const recorder *self);

/** Start afresh from step number `first`, and return how many of `steps` there is room for. Where that is not all, it
 *  is a multiple of `stride` if it can be. Local, like all but recorder_attach and recorder_finish. */
hw_index recorder_begin(recorder *self, hw_index first, hw_index steps, hw_index stride);

/** A step's time, which is to be set before its cells are shown, and then its probes. NULL if there are no probes. */
double *recorder_sample(const recorder *self, hw_index step);
void recorder_set_time(const recorder *self, hw_index step, double time);

/** Show the cells in any of three ways: as the stencil's latest stage leaves them in every step, through a view in the
 *  grid's own axes, or from the field. */
hw_status recorder_attach(recorder *self, hw_stencil *stencil, hw_field *u);
void recorder_view(recorder *self, const hw_view *u, hw_index step);
hw_status recorder_field(recorder *self, hw_field *u, hw_index step);

/** Fill in the statistics of the first `steps` steps, with the same bits on any ranks and threads. */
void recorder_finish(recorder *self, hw_index steps);

/** Set the peaks to u. */
hw_status recorder_start_peaks(recorder *self, hw_field *u);

#endif
