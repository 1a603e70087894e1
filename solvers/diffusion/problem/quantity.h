/* A number, an expression in x, y, z and t, or a dataset, as a run file gives it. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_QUANTITY_H
#define SOLVERS_DIFFUSION_PROBLEM_QUANTITY_H

#include "diffusion/problem/geometry.h"

enum { QUANTITY_POSITIVE = 1, QUANTITY_STEADY = 2 /**< May not use t. */, QUANTITY_MAP = 4 /**< May be a dataset. */ };

typedef struct {
    const run_file *file;
    const char *key, *text;
    int flags;
    double value; /**< If it uses no coordinate. */
    bool uses[4]; /**< By coordinate. A dataset uses x, y and z. */
    hw_expression *formula;
    char *path; /**< These two are set for a dataset only. */
    const char *dataset;
} quantity;

/** Read `text`, which is the value of `key` or a suffix of it. Local. The file must outlive the quantity. */
hw_status quantity_read(const run_file *file, const char *key, const char *text, const geometry *shape, int flags,
                        quantity *self);
void quantity_release(quantity *self);

/** Whether it may differ from cell to cell. */
static inline bool quantity_varies(const quantity *self)
{
    return self->uses[0] || self->uses[1] || self->uses[2];
}

/** Whether it is an expression that may differ from place to place. */
static inline bool quantity_is_integrated(const quantity *self)
{
    return self->formula && quantity_varies(self);
}

/** Not for datasets. Threads may call it at the same time. */
static inline double quantity_at(const quantity *self, place where)
{
    return hw_expression_value(self->formula, where.at);
}

bool quantity_allows(const quantity *self, double value);

/** The error for a value at `where` that is not finite, or not positive. */
hw_status quantity_refuse(const quantity *self, const geometry *shape, place where, double value);

#endif
