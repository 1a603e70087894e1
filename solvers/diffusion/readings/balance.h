/* The heat balance: what the body has stored since t = 0, against what came in through each face and from sources.
 * In a steady run the same totals are heat per unit of time. */
#ifndef SOLVERS_DIFFUSION_READINGS_BALANCE_H
#define SOLVERS_DIFFUSION_READINGS_BALANCE_H

#include "diffusion/linear/material.h"
#include "program/report.h"

#include <halowave/sum.h>

/** Inflows are the six hw_faces, and then a source that changes with time. They hold heat over a cell's volume. */
enum { INFLOW_SOURCE = 6, INFLOWS };

/** All that a scheme carries from step to step beside u. Plain data, the same on every rank, and saved for restarts.
 *
 *  Each inflow is the sum of three doubles, so the steps at which it was updated do not affect its rounded value.
 */
typedef struct {
    double inflows[INFLOWS][3];
    double initial_heat;
    int64_t iterations;
    double residual; /**< The largest of any solve. */
} heat_totals;

/** Add every rank's `increments` to the inflows, and clear them. Collective. */
void heat_totals_add(heat_totals *self, MPI_Comm comm, hw_sum increments[INFLOWS]);

/** The source summed over the cells: the field as it stands, or else `uniform` in each. Collective. */
hw_status balance_source_total(const heat_problem *problem, const grid_material *material, double uniform,
                               double *total);

/** In order: stored, source, error, and each face of the grid. */
enum { BALANCE_STORED, BALANCE_SOURCE, BALANCE_ERROR, BALANCE_FACES, BALANCE_MOST = BALANCE_FACES + 6 };
extern const char *const balance_names[BALANCE_MOST];

typedef struct {
    const heat_problem *problem;
    const grid_material *material;
    double steady_source; /* the total of a source that does not change */
    int count;
    double values[BALANCE_MOST];
} balance;

/** Collective. The arguments must outlive the balance. */
hw_status balance_create(const heat_problem *problem, const grid_material *material, balance *self);

/** Work out the values, with the same bits on any ranks. `sum` is that of u. Time 0 sets initial_heat. Collective.
 */
hw_status balance_measure(balance *self, heat_totals *totals, hw_field *u, double sum, double time);

/** The heat in u, over a cell's volume. Collective. */
hw_status balance_content(const balance *self, hw_field *u, double sum, double *content);

void balance_report(const balance *self, report *result);

#endif
