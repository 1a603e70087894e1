/* The cells' values of the maps, for the terms in which t does not separate from them. All calls are collective. */
#ifndef SOLVERS_DIFFUSION_INPUTS_PULSES_H
#define SOLVERS_DIFFUSION_INPUTS_PULSES_H

#include "diffusion/inputs/maps.h"
#include "diffusion/problem/problem.h"
#include "program/pulses/pulse_watch.h"

/** Watch all of a problem's inputs and materials. The result may be NULL. Destroy it after a failure too. */
hw_status pulses_create(const heat_problem *problem, cell_maps *maps, pulse_watch **result);

/** Add this rank's cells of the BODY, or those beside a face. */
hw_status pulses_sample(cell_maps *maps, const quantity *given, int face, uint32_t variables, cell_sampler *into);

#endif
