/* A run file of equations or updates, read and checked. It needs no grid and no MPI. */
#ifndef SOLVERS_EQUATIONS_PROBLEM_PROBLEM_H
#define SOLVERS_EQUATIONS_PROBLEM_PROBLEM_H

#include "equations/problem/terms.h"
#include "program/run_file/grid.h"

#include <halowave/coordinates.h>

enum { MOST_FIELDS = 16, MOST_UNKNOWNS = 2 * MOST_FIELDS, MOST_CELL_MAPS = 28, MOST_WRITTEN_TERMS = 4000 };

/** The scalars of every stage. Those from SCALAR_TIME on have a value for each substep. */
enum {
    SCALAR_LENGTH,                                  /**< Of a step. */
    SCALAR_FACTORS,                                 /**< One for each unknown. */
    SCALAR_LEVELS = SCALAR_FACTORS + MOST_UNKNOWNS, /**< Of each field's absorbing layers. */
    SCALAR_TIME = SCALAR_LEVELS + MOST_FIELDS,
    SCALAR_STEP,
    SCALAR_WEIGHTS, /**< Five, which each scheme uses in its own way. */
    SCALAR_INPUTS = SCALAR_WEIGHTS + 5
};

typedef enum { EDGE_INSULATED, EDGE_PERIODIC, EDGE_FIXED, EDGE_GRADIENT, EDGE_ABSORBING, EDGE_GHOST } edge_kind;

/** A field's condition on one face. */
typedef struct {
    edge_kind kind;
    int value;    /**< A term in t and the coordinates along the wall. In a layer: the level, or NO_TERM. */
    double width; /**< Of a layer. */
    const char *key;
    bool is_closed; /**< Nothing flows through it. It is insulated, or has a gradient. */

} edge_rule;

/** A field, or the rate of a field of second order. So the unknowns make a system of first order. */
typedef struct {
    char *name;
    const char *key;
    int partner; /**< A field's rate, or a rate's field; otherwise -1. */
    int value;   /**< Its derivative in time, or its new value in an update. */
    int initial;
    const char *initial_key; /**< NULL for the default, 0. */
    edge_rule edges[6];
} unknown;

/** A value for each cell: from the file that a key names, or else random. */
typedef struct {
    const char *key;
    uint64_t seed;
    bool is_used; /**< By the problem itself, and not by a probe alone. */
} cell_map;

typedef enum { READING_POINTS, READING_MAX, READING_MIN, READING_MEAN, READING_TOTAL } reading_kind;

typedef struct {
    const char *key, *name;
    reading_kind kind;
    int field;      /**< Of points. */
    hw_index count; /**< Of the points of a line; otherwise 0. */
    double from[3], to[3];
    int term;          /**< Of a statistic. */
    uint64_t checksum; /**< Of what it measures. */
    hw_index column;   /**< Of its first value in a sample, which starts with the time. */
} reading;

typedef enum { METHOD_ADAPTIVE, METHOD_EULER, METHOD_RK4, METHOD_LEAPFROG, METHOD_UPDATES } time_method;

typedef struct {
    const run_file *file;
    algebra *terms;
    hw_grid_desc grid;
    int dimensions, order;
    double spacing[3];
    hw_type type;

    unknown unknowns[MOST_UNKNOWNS]; /**< The fields, and then the rates. */
    int field_count, unknown_count;
    cell_map maps[MOST_CELL_MAPS]; /**< Those of [maps] come first. */
    int map_count;
    run_usage usage; /**< By all but the probes. */

    time_method method;
    double end, step, every, accuracy; /**< The first is -1, and the next two 0, if they are not given. */
    double default_accuracy;
    hw_index steps; /**< Or -1. */
    bool wants_peaks;

    reading *readings;
    int reading_count;
    hw_index sample_width;
} equation_system;

extern const char *const time_method_names[];

/** Release it after a failure too. */
hw_status system_read(const run_file *file, equation_system *self);
void system_release(equation_system *self);

/** Refuse a table that ends before the run does, or that has another unit of time. */
hw_status system_check_tables(const equation_system *self, double end);

/** The field of that name, which a key or its value holds. */
hw_status system_find_field(const equation_system *self, const char *key, const char *name, int *field);

/** For system_read: [boundary], [time] and [probes]. */
hw_status system_read_edges(equation_system *self);
hw_status system_read_time(equation_system *self);
hw_status system_read_probes(equation_system *self);

/** That of one of its absorbing walls, or NULL. */
static inline const char *unknown_layer_key(const unknown *field)
{
    for (const edge_rule *edge = field->edges; edge < field->edges + 6; edge++)
        if (edge->kind == EDGE_ABSORBING) return edge->key;
    return NULL;
}

static inline hw_index reading_width(const reading *self)
{
    return self->count > 0 ? self->count : 1;
}

static inline double system_cell_count(const equation_system *self)
{
    return (double)(self->grid.cells[0] * self->grid.cells[1] * self->grid.cells[2]);
}

/** Whether an hw_face is a wall. */
static inline bool system_has_wall(const equation_system *self, int face)
{
    return face < 2 * self->dimensions && !self->grid.periodic[face / 2];
}

static inline double system_wall_place(const equation_system *self, int face)
{
    return hw_cell_face(&self->grid, face / 2, face % 2 * self->grid.cells[face / 2]);
}

/** The cells along an axis that a point is spread over, or interpolated from, on each of its sides. */
static inline int system_point_reach(const equation_system *self, int axis)
{
    return self->grid.cells[axis] < self->order / 2 ? (int)self->grid.cells[axis] : self->order / 2;
}

/** A ghost cell in `layer`, counted from 0, is this times the cell as far inside, plus edge_gain times the value. */
static inline double edge_mirror(const edge_rule *self)
{
    return self->kind == EDGE_FIXED ? -1 : self->kind != EDGE_GHOST;
}

static inline double edge_gain(const edge_rule *self, hw_index layer, double spacing)
{
    if (self->kind == EDGE_GRADIENT) return (double)(2 * layer + 1) * spacing;
    return self->kind == EDGE_FIXED ? 2 : self->kind == EDGE_GHOST;
}

#endif
