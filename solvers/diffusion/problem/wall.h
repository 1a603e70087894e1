/* The condition on a face of the grid, on a part of one, or on an outline. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_WALL_H
#define SOLVERS_DIFFUSION_PROBLEM_WALL_H

#include "diffusion/problem/quantity.h"

typedef enum { WALL_INSULATED, WALL_PERIODIC, WALL_FIXED, WALL_FLUX, WALL_CONVECTION } wall_kind;

extern const char *const wall_kind_names[], *const wall_face_names[6];

typedef struct {
    wall_kind kind;
    quantity film;  /**< 0 unless the kind is convection. */
    quantity value; /**< The fixed value, the inflow, the ambient value, or 0. */
} wall;

hw_status wall_read(quantity_reader *reader, const char *key, wall *self);

/** Read the walls of the grid's faces, in the order of hw_face, before any other quantity. */
hw_status walls_read(quantity_reader *reader, wall walls[6]);

/** Refuse a key for an hw_face that the grid lacks, or for one that passes heat through the axis of a round grid. */
hw_status wall_check_face(const quantity_reader *reader, const char *key, int face, const wall *self);

/** Whether the heat that comes in depends on u, or on what is conducted. */
static inline bool wall_feels_state(const wall *self)
{
    return self->kind == WALL_FIXED || self->kind == WALL_CONVECTION || self->value.uses[STATE];
}

/** Every linear condition with a constant film reduces to: u on the face = keep * u in the adjacent cell + gain * the
 * wall's value.
 *
 * This assumes a linear profile over the half cell, which is second-order accurate. */
typedef struct {
    double keep, gain;
} wall_closure;

wall_closure wall_closure_of(const wall *self, double conductivity, double spacing);

/** The heat that the cell beside the wall loses through it, per volume and per unit of its own u. */
double wall_conductance(const wall *self, double conductivity, double spacing);

/** The cells of a block that lie beside the wall on an hw_face; none if no heat can enter there. */
hw_box wall_cells(const wall *self, const geometry *shape, int face, hw_box block);

/** Whether heat can enter or leave the body there. */
static inline bool wall_passes_heat(const wall *self)
{
    return self->kind != WALL_INSULATED && self->kind != WALL_PERIODIC;
}

#endif
