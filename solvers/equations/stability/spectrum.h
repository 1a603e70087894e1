/* Von Neumann's analysis of a surveyed jacobian. Under leapfrog its eigenvalues are those of the second derivative in
 * time. All of it is local, with the same bits on any processor. */
#ifndef SOLVERS_EQUATIONS_STABILITY_SPECTRUM_H
#define SOLVERS_EQUATIONS_STABILITY_SPECTRUM_H

#include "equations/stability/jacobian.h"

/** Bounds on the eigenvalues, which hold however the coefficients vary. */
typedef struct {
    double radius;
    double real, imaginary; /**< They lie within `imaginary` of the real axis from -real to 0, or they grow. */
    double reaction;        /**< The radius without the derivatives and the layers. */
    double growth;          /**< The fastest that a field feeds itself. */
    double friction;        /**< Under leapfrog. */
    bool roughens;          /**< Somewhere a term acts as diffusion backwards in time. */
    int stiffest;           /**< The field that adds the most to the radius. */
} spectrum_bounds;

spectrum_bounds spectrum_bound(const equation_system *system, const jacobian *couplings);

typedef struct {
    bool is_weakest; /**< Take the least damping of each field by itself, and not the largest of every coefficient. */
    bool is_linear;  /**< So a slow growth would go on through the whole run. */
    double scale;    /**< Of the eigenvalues. */
} spectrum_choice;

typedef struct {
    double longest_step; /**< For the system's method; it may be infinite. */
    double radius;
    double roughening; /**< If the shortest waves grow the fastest: by how much they outgrow a uniform field. */
} spectrum_limits;

/** From the eigenvalues of waves of all lengths, for one value of each coefficient. */
spectrum_limits spectrum_examine(const equation_system *system, const jacobian *couplings, spectrum_choice choice);

/** Under leapfrog: the share by which the grid slows the fastest waves of an angular frequency. */
double spectrum_dispersion(const equation_system *system, const spectrum_bounds *bounds, double frequency);

/** Under leapfrog: the time that those waves take to cross the grid along each axis in turn. */
double spectrum_crossing_time(const equation_system *system, const spectrum_bounds *bounds);

/** Bound the size of the terms in each unknown's equation, given that of each unknown. */
void spectrum_bound_terms(const equation_system *system, const jacobian *couplings, const double *sizes, double *terms);

#endif
