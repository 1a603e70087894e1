/* A step of the second-order Runge-Kutta-Legendre method, RKL2 (Meyer, Balsara and Aslam, 2014).
 *
 * Its s stages are explicit, and are stable over about s^2 / 4 steps of forward Euler. They are one time-tiled run of a
 * stencil, with the same bits on any ranks and threads. */
#ifndef SOLVERS_DIFFUSION_NETWORK_LEGENDRE_H
#define SOLVERS_DIFFUSION_NETWORK_LEGENDRE_H

#include "diffusion/network/step_measures.h"

/** The stages that a step of so many Euler steps needs. Local. */
double legendre_stages(double euler_steps);

/** Step u, which WORK_START holds too, with fewer than SUBSTEPS stages. `flows` become the heat by account. Collective.
 */
hw_status legendre_step(network *net, time_span when, int stages, double flows[MOST_ACCOUNTS], step_measures *measures);

#endif
