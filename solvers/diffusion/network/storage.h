/* The heat that the cells hold, per volume of the equal cells.
 *
 * Steps add heat to a cell and then find its u, so heat is conserved whatever the capacity does. */
#ifndef SOLVERS_DIFFUSION_NETWORK_STORAGE_H
#define SOLVERS_DIFFUSION_NETWORK_STORAGE_H

#include "diffusion/network/enthalpy.h"
#include "diffusion/network/equation.h"
#include "diffusion/outline/body.h"

enum { MOST_STORES = 32 };

/** An amount in each cell, times a function of u that has an enthalpy, or else times any `law`. */
typedef struct {
    cell_array amounts; /**< No field if they are all `uniform`. */
    double uniform;
    enthalpy *table;
    bool is_latent;
    expression law;
} heat_store;

typedef struct {
    const cell_maps *maps;
    heat_store constant; /**< The part that is just a capacity. */
    heat_store stores[MOST_STORES];
    int count;
    bool has_latent, has_laws;
    hw_field *reciprocals; /**< For stages, where that part is all of it and is not uniform. */
} storage;

/** `origin` is a value of the initial state. Collective. Release it after a failure too. */
hw_status storage_create(const equation *form, const body_cells *body, const fill_site *site, double origin,
                         storage *self);
void storage_release(storage *self);

/* These work on a span. They are local, and threads may call them at the same time. A law with no enthalpy is taken at
 * `time`, and halfway between the two values of u. Outside the body the capacity is 0, and u does not change. */

/** The capacity at u. It includes latent heat only where `trend` is given, whose sign says which way u is going. */
void storage_capacity(const storage *self, const span *cells, double time, const double *u, const double *trend,
                      double *capacity);

/** The heat that takes the cells from one u to another. */
void storage_heat(const storage *self, const span *cells, double time, const double *from, const double *to,
                  double *heat);

/** The u to which a heat takes them. It stops where the capacity ceases to be above 0. `to` may be `from`. */
void storage_advance(const storage *self, const span *cells, double time, const double *from, const double *heat,
                     double *to);

/** Add up the part of storage_heat that has no enthalpy. */
void storage_add_by_laws(const storage *self, const span *cells, double time, const double *from, const double *to,
                         hw_sum *total);

/** The sum of the rest over all cells, from a fixed origin. Collective. */
hw_status storage_content(const storage *self, hw_field *u, double *content);

#endif
