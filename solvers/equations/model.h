/* A system of equations in discrete terms, ready for a scheme in time. All of it is local, and needs no grid. */
#ifndef SOLVERS_EQUATIONS_MODEL_H
#define SOLVERS_EQUATIONS_MODEL_H

#include "equations/discrete/discretiser.h"
#include "equations/stability/jacobian.h"

/** A source that stays in place. Leapfrog adds it to its few cells, so that it takes no array. */
typedef struct {
    int field;
    int amplitude; /**< A term in t. */
    int weight;    /**< A term in the coordinates and maps. */
    double position[3];
} point_source;

typedef struct {
    const equation_system *system;
    discretiser form;

    /** Each unknown's derivative in time, or its update. Leapfrog has one for each field instead: the second derivative
     *  is rate - friction * (the first derivative). */
    int rates[MOST_UNKNOWNS], frictions[MOST_FIELDS], rate_count;
    bool lacks_level[MOST_FIELDS]; /**< Its layers read a scalar, which is to be set from the initial state. */
    point_source *sources;
    int source_count;

    jacobian couplings;
    bool is_linear, is_timed; /**< Whether they are free of the fields, and whether they depend on the time. */
    bool is_steady;           /**< They never change. */
    unsigned uses;            /**< What the equations hold. */
} equation_model;

/** Release it after a failure too. */
hw_status model_create(const equation_system *system, equation_model *self);
void model_release(equation_model *self);

/** Fail if what has been made of the equations so far is past a limit. */
hw_status model_check_size(const equation_model *self);
hw_status model_refuse_size(const equation_model *self);

/** For model_create: add the absorbing layers. */
hw_status model_add_layers(equation_model *self);

/** A coefficient with every rate 0. Leapfrog finds the rates from the forces, so these cannot use them. */
int model_at_rest(const equation_model *self, int term);

#endif
