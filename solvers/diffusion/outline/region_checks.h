/* Regions that do not do what their keys say. */
#ifndef SOLVERS_DIFFUSION_OUTLINE_REGION_CHECKS_H
#define SOLVERS_DIFFUSION_OUTLINE_REGION_CHECKS_H

#include "diffusion/outline/body.h"

/** Refuse a conductivity, an insulated hole or an insulated wall that holds nowhere, and a default that is left beside
 *  a real material. Collective. */
hw_status region_checks_run(const body_cells *body);

#endif
