/* A problem's equation, taken apart into what is integrated once and what is evaluated in every step.
 *
 * It is known without a grid, and settles the text of every stage. All calls are local. */
#ifndef SOLVERS_DIFFUSION_NETWORK_EQUATION_H
#define SOLVERS_DIFFUSION_NETWORK_EQUATION_H

#include "diffusion/inputs/terms.h"
#include "diffusion/network/law_reach.h"
#include "diffusion/problem/problem.h"

enum { MOST_LAWS = 8, MOST_SOURCES = 16, LINK_FIELDS = 1 + 2 * MOST_LAWS };

typedef enum {
    LINKS_UNIFORM,  /**< One conductance, times the mean of the law between the two cells if there is one. */
    LINKS_FACTORED, /**< A field of conductances, likewise. */
    LINKS_MIXED     /**< Fields of resistances in series: a constant one, and for each law one over its mean. */
} link_form;

/** The conductivity along one axis. */
typedef struct {
    const quantity *given;
    term_list phases;
    expression laws[MOST_LAWS];    /**< Those of the phases that change during a run, in their order. */
    expression means[MOST_LAWS];   /**< For each, what sharp_law_mean gives. */
    expression reaches[MOST_LAWS]; /**< Likewise law_reach. */
    int law_count;
    link_form form;
    /** With uniform links and no law, or one that is a + b*u: the flow is then the difference of a *potential*, which
     *  is u * (potential[0] + potential[1] * u). */
    bool has_potential;
    double potential[2];
} conduction;

/** A term of a source or of a wall's value: profile * trace * law. Each of the last two may be NULL. */
typedef struct {
    quantity profile, trace;
    bool moves;            /**< The profile has t in it, so that it is integrated anew for each step. */
    expression law, slope; /**< The second is the law's derivative in u. */
    expression reach;      /**< What law_reach gives. */
} input_term;

typedef struct {
    input_term list[MOST_SOURCES];
    int count;
} input_terms;

hw_status equation_split_input(const quantity *given, formula_pool *pool, input_terms *self);

typedef struct {
    conduction axes[3];
    input_terms source;
    bool may_be_cut;      /**< Whether means may be apportioned. */
    bool has_enthalpy;    /**< Whether heat is not just a constant capacity times u. */
    bool even_capacity;   /**< Without enthalpy: whether it is the same in all cells. */
    bool conducts_by_law; /**< Whether the conductances change during a run. */
    bool heats_by_state;  /**< Whether the source depends on u. */
    int samples;          /**< How many fields a moving profile has. */
} equation;

hw_status equation_create(const heat_problem *problem, equation *self);

/** Whether a source term's profile takes a field. Its law is then in that field, unless it changes during a run. */
bool equation_has_field(const equation *self, const heat_problem *problem, const input_term *source);

#endif
