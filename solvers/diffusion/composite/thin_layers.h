/* Corrections for layers that are about a cell thick or thinner, and are slanted or bent.
 *
 * A face's conductivity treats the box between two centres as parallel lines. Those would bypass an insulator that
 * leaves the box by an end, and break a conductor that leaves it by a side. So across an insulator only the line
 * between the two centres counts, and along a conductor only the face. The staircase of links then has the layer's
 * true resistance at any angle. All calls are local. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_THIN_LAYERS_H
#define SOLVERS_DIFFUSION_COMPOSITE_THIN_LAYERS_H

#include "diffusion/inputs/integrand.h"

typedef enum { THIN_CONDUCTOR, THIN_INSULATOR } layer_kind;

/** Correct the series means that `request` has computed: raise them along conductors, or lower them across
 * insulators. The faces lie at the fraction `face_at` of each cell of its lattice. */
hw_status thin_layers_correct(const integrand *conductivity, const hw_means_desc *request, double face_at,
                              layer_kind kind);

#endif
