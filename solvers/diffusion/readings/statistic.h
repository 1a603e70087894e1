/* The max, min, mean or total of an expression over the body or a region, for each of a run of steps. */
#ifndef SOLVERS_DIFFUSION_READINGS_STATISTIC_H
#define SOLVERS_DIFFUSION_READINGS_STATISTIC_H

#include "diffusion/inputs/fill.h"
#include "diffusion/problem/problem.h"

/** The cells of a region, or of the whole body, on this rank. */
typedef struct {
    hw_view volumes; /**< Over that of the equal cells, in a box that holds them all. No data if they are all 1. */
    hw_view inside;  /**< In the same box: 0 for a cell that counts in no max or min, as it lies mostly elsewhere. */
    double volume;   /**< Their sum over all ranks. */
} cell_selection;

/** `number` may be NO_REGION. `key` is blamed if the region is empty. Collective. Release it after a failure too. */
hw_status selection_create(const heat_problem *problem, const fill_site *site, int number, const char *key,
                           cell_selection *self);
void selection_release(cell_selection *self);

typedef struct {
    const probe_statistic *given;
    const cell_maps *maps;
    const cell_selection *cells;
    bool is_state; /* whether the expression is u itself */
    int threads, rows;
    hw_sum *sums; /* by thread and then step; or else: */
    double *greatest;
} statistic;

/** With room for `rows` steps. The arguments must outlive it. Local, like all but statistic_finish. */
void statistic_create(const probe_statistic *given, const cell_maps *maps, const cell_selection *cells, int rows,
                      statistic *self);
void statistic_release(statistic *self);

void statistic_clear(statistic *self, int rows);

/** Take in some cells, in the user's axes. Threads may call it at the same time. */
void statistic_add(const statistic *self, int thread, int number, double time, hw_box box, const hw_view *u);

/** Write the first `rows` steps' values, each `stride` after the one before. */
void statistic_finish(statistic *self, int rows, double *values, hw_index stride);

#endif
