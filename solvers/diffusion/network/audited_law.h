/* The laws of a network that are sampled at a cell's centre, a facet's middle or a step's, and their errors. */
#ifndef SOLVERS_DIFFUSION_NETWORK_AUDITED_LAW_H
#define SOLVERS_DIFFUSION_NETWORK_AUDITED_LAW_H

#include "diffusion/inputs/sampling_error.h"
#include "diffusion/network/network.h"

typedef enum { LAW_OF_SOURCE, LAW_OF_WALL, LAW_OF_MATERIAL, LAW_OF_RESISTIVITY } law_owner;

typedef struct {
    law_owner owner;
    const quantity *given;
    const wall *edge; /* of a wall */
    int face;         /* an hw_face, or BODY */
    expression law, whole;
    mixed_term *in_cells;       /* NULL for a wall, or if the law does not use the place */
    cell_sample cells;          /* of the maps in a source's or a wall's law in t */
    integrand profile, product; /* unweighted */
} audited_law;

typedef struct {
    audited_law *list;
    int count;
} audited_laws;

/** Collective. The network must outlive them. Release them after a failure too. */
hw_status audited_laws_find(const network *net, audited_laws *self);
void audited_laws_release(audited_laws *self);

/** The error over cells or facets, with u as it is. `memory` may be NULL. Collective. */
hw_status audited_law_error(const audited_law *self, const network *net, double time, sampling_memory *memory,
                            sampling_error *found);

/** Whether a cell's centre gives the law's mean over a range of u, to a share. A capacity's peak whose u depends on the
 *  place is far off at each u, and yet stores the right heat. Local. */
bool audited_law_is_right_over(const audited_law *self, place centre, const double range[2], double share);

/** About where and when the term is largest between two times, with u and the maps held. Local, like the next. */
place audited_law_peak(const audited_law *self, const double held[VARIABLES], double start, double end);

/** The error of the term's total over equal steps from t = 0, at its peak, summed over some cells' maps. */
sampling_error audited_law_error_in_time(const audited_law *self, double u, double step, hw_index steps);

#endif
