/* A number, an expression or a map, as a run file gives it. All calls are local. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_QUANTITY_H
#define SOLVERS_DIFFUSION_PROBLEM_QUANTITY_H

#include "diffusion/problem/geometry.h"

enum {
    QUANTITY_POSITIVE = 1,
    QUANTITY_NOT_NEGATIVE = 2,
    QUANTITY_STEADY = 4,     /**< May not use t. */
    QUANTITY_LINEAR = 8,     /**< May not use u. */
    QUANTITY_FILE = 16,      /**< The key may name a map's file in place of an expression. */
    QUANTITY_READING = 32,   /**< It only reads the result, so a resumed run may change it. */
    QUANTITY_TRANSIENT = 64, /**< A steady run may ignore it, or takes it at t = 0. */
    QUANTITY_LIFTED = 128    /**< See quantity_lift_zeros. */
};

/** Where a region's key gives a quantity its value. */
typedef struct quantity_layer {
    const struct quantity_layer *beneath;
    const char *key;
    expression where;
} quantity_layer;

typedef struct {
    const run_file *file;
    const char *key, *text;
    int flags;
    expression formula; /**< In grid coordinates. */
    double value;       /**< If it uses no variable. */
    bool uses[STATE + 1];
    uint32_t maps; /**< The set of those that it uses. */
    int map;       /**< The variable of the map that is all of it, or 0. */
    const quantity_layer *layers;
} quantity;

/** A quantity as it was read, before regions were laid over it. */
typedef struct statement {
    struct statement *next;
    quantity given;
    expression as_written; /**< In true coordinates. It knows the parameters and tables that it uses. */
} statement;

/** What quantities are read with, and all that have been. A key that names a file adds a map without a name. */
typedef struct {
    const run_file *file;
    const geometry *shape;
    const char *map_keys[MOST_MAPS];
    int map_count;
    statement *first, *last;
} quantity_reader;

/** The arguments must outlive it and its quantities. */
hw_status quantity_reader_start(const run_file *file, const geometry *shape, quantity_reader *self);

/** Read `text`, which is the value of `key` or a part of it. */
hw_status quantity_read(quantity_reader *reader, const char *key, const char *text, int flags, quantity *self);

/** Another formula, whose faults are blamed on the same keys. */
quantity quantity_derive(const quantity *from, expression formula);

/** Means in series need a conductivity above 0. So an expression in x, y and z that may be 0 gains this. A link that
 *  then conducts less than the second value is closed. */
static const double lifted_zero = 1e-100, least_conductivity = 1e-80;
hw_status quantity_lift_zeros(const geometry *shape, quantity *self);

/** Whether it may differ from cell to cell, even where u does not. */
static inline bool quantity_varies(const quantity *self)
{
    return self->uses[0] || self->uses[1] || self->uses[2] || self->maps;
}

static inline bool quantity_is_constant(const quantity *self)
{
    return !quantity_varies(self) && !self->uses[TIME] && !self->uses[STATE];
}

/** Whether it may differ from place to place, and uses no map. */
static inline bool quantity_is_integrated(const quantity *self)
{
    return !self->maps && quantity_varies(self);
}

/** For one without maps and u. Threads may call it at the same time. */
static inline double quantity_at(const quantity *self, place where)
{
    return hw_expression_value(self->formula, where.at);
}

bool quantity_allows(const quantity *self, double value);

/** The key that gives its value at a point, where the maps have the values in `variables`. */
const char *quantity_key_at(const quantity *self, const double variables[VARIABLES]);

/** The error for a value at `where` that is not allowed. */
hw_status quantity_refuse(const quantity *self, const geometry *shape, place where, double value);

#endif
