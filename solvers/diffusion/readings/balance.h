/* The heat balance: what the body has stored since t = 0, against what came in through each wall and from sources.
 * In a steady run the same totals are heat per unit of time. */
#ifndef SOLVERS_DIFFUSION_READINGS_BALANCE_H
#define SOLVERS_DIFFUSION_READINGS_BALANCE_H

#include "diffusion/problem/problem.h"
#include "program/report.h"

#include <halowave/multigrid.h>
#include <halowave/sum.h>

/** Heat is entered in accounts, per volume of the equal cells. The first six are the hw_faces. */
enum {
    INFLOW_SOURCE = 6,
    INFLOWS,                   /**< A linear box has no more. */
    STORED_BY_STEPS = INFLOWS, /**< Heat in a capacity that has no enthalpy, as it changes with time. */
    FIRST_REGION_ACCOUNT,
    MOST_ACCOUNTS = FIRST_REGION_ACCOUNT + MOST_REGIONS
};

/** Plain data, the same on every rank, and saved for restarts.
 *
 *  Each account is the sum of three doubles, so the steps at which it was updated do not affect its rounded value. */
typedef struct {
    double inflows[MOST_ACCOUNTS][3];
    double initial_heat;
    int64_t iterations;
    double residual; /**< The largest of any solve. */
} heat_totals;

static inline int balance_account_count(const heat_problem *problem)
{
    return problem->is_linear_box ? INFLOWS : FIRST_REGION_ACCOUNT + problem->regions.account_count;
}

static inline int balance_account_of(const heat_problem *problem, const problem_wall *given)
{
    return given->region == NO_REGION ? given->face
                                      : FIRST_REGION_ACCOUNT + problem->regions.list[given->region].account;
}

/** Add every rank's `increments` to the first `count` accounts, and clear them. Collective. */
void heat_totals_add(heat_totals *self, MPI_Comm comm, hw_sum *increments, int count);

/** Add heat that every rank knows. Local, like the rest. */
void heat_totals_enter(heat_totals *self, int account, double heat);

/** In order: stored, source, error, each face of the grid, and each region that has walls. */
typedef struct {
    int count;
    const char *names[MOST_ACCOUNTS + 1];
    int accounts[MOST_ACCOUNTS + 1];
    double values[MOST_ACCOUNTS + 1];
} balance;

void balance_create(const heat_problem *problem, balance *self);

/** Work out the values from the heat in u and the total of a source that is in no account. Time 0 sets initial_heat. */
void balance_measure(balance *self, const heat_problem *problem, heat_totals *totals, double content,
                     double source_rate, double time);

void balance_report(const balance *self, report *result);

/** The error for a steady body, or with `has_parts` a part of one, that nothing anchors and whose inputs do not cancel.
 */
hw_status balance_refuse_net_inflow(const heat_problem *problem, const hw_solve_report *found, bool has_parts);

#endif
