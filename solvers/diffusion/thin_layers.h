/* Layers that are thinner than a cell or so, and lie aslant or turn a corner.
 *
 * Lines in parallel would leak round such an insulator, where it leaves the box between two centres by an end. They
 * would also break such a conductor, where it leaves by a side. So across an insulator only the line between the two
 * centres counts, and along a conductor only the face. At any angle the steps then add up to the layer's true
 * resistance. All calls are local. */
#ifndef SOLVERS_DIFFUSION_THIN_LAYERS_H
#define SOLVERS_DIFFUSION_THIN_LAYERS_H

#include "diffusion/integrand.h"

/** `request` has been carried out, for conductivities in series. The faces lie at the share `face_at` of the way along
 * each cell of its lattice. These raise the values along conductors, and lower those across insulators. */
hw_status thin_layers_join(const integrand *conductivity, const hw_means_desc *request, double face_at);
hw_status thin_layers_seal(const integrand *conductivity, const hw_means_desc *request, double face_at);

#endif
