/* The heat balance: what the body has stored since t = 0, against what came in through each face and from sources.
 * In a steady run the same entries are heat per unit of time. */
#ifndef SOLVERS_DIFFUSION_BALANCE_H
#define SOLVERS_DIFFUSION_BALANCE_H

#include "diffusion/material.h"
#include "program/report.h"

#include <halowave/sum.h>

/** Accounts are the six hw_faces, and then a source that changes with time. They hold heat over a cell's volume. */
enum { ACCOUNT_SOURCE = 6, ACCOUNTS };

/** All that a scheme carries from step to step beside u. Plain data, the same on every rank, and saved for restarts.
 *
 *  Each account is the sum of three doubles, so the steps at which it was posted to do not show in its rounded value.
 */
typedef struct {
    double accounts[ACCOUNTS][3];
    double first_content;
    int64_t iterations;
    double residual; /**< The largest of any solve. */
} ledger;

/** Add every rank's `entries` to the accounts, and clear them. Collective. */
void ledger_post(ledger *self, MPI_Comm comm, hw_sum entries[ACCOUNTS]);

/** The source summed over the cells: the field as it stands, or else `uniform` in each. Collective. */
hw_status balance_source_total(const problem *task, const material *matter, double uniform, double *total);

/** In order: stored, source, error, and each face of the grid. */
enum { BALANCE_STORED, BALANCE_SOURCE, BALANCE_ERROR, BALANCE_FACES, BALANCE_MOST = BALANCE_FACES + 6 };
extern const char *const balance_names[BALANCE_MOST];

typedef struct {
    const problem *task;
    const material *matter;
    double steady_source; /* the total of a source that does not change */
    int count;
    double values[BALANCE_MOST];
} balance;

/** Collective. The arguments must outlive the balance. */
hw_status balance_create(const problem *task, const material *matter, balance *self);

/** Work out the values, with the same bits on any ranks. `sum` is that of u. At time 0 it opens the books. Collective.
 */
hw_status balance_measure(balance *self, ledger *books, hw_field *u, double sum, double time);

/** The heat in u, over a cell's volume. Collective. */
hw_status balance_content(const balance *self, hw_field *u, double sum, double *content);

void balance_report(const balance *self, report *result);

#endif
