/* The pieces of the body's surface in each cell: on the faces of the grid, and on the outlines of regions. All calls
 * are local. */
#ifndef SOLVERS_DIFFUSION_OUTLINE_FACETS_H
#define SOLVERS_DIFFUSION_OUTLINE_FACETS_H

#include "diffusion/outline/body.h"

/** In true coordinates. */
typedef struct {
    hw_index cell[3];
    double area, at[3], normal[3]; /**< The normal points out of the body. */
    int face;                      /**< The cell's hw_face that it lies on, or BODY. */
    int region;                    /**< Whose wall it is, or NO_REGION. */
} facet;

/** In the order of a field's cells. It starts as zeros; free() the list. */
typedef struct {
    facet *list;
    hw_index count, reserved;
} facet_list;

/** This rank's facets on an hw_face of the grid, or for BODY on the outlines. Those that are insulated are left out.
 *  The regions' maps are loaded. */
hw_status facets_find(const body_cells *body, int face, facet_list *self);

/** The facet of the body that a surface inside a cell is, if it is one. The cell may lie beside this rank's. */
bool facet_from_cut(const body_cells *body, const hw_index cell[3], const hw_facet *surface, facet *self);

/** The axis that is nearest to its normal. */
int facet_axis(const facet *self);

/** Whether it lies across that axis. */
static inline bool facet_is_aligned(const facet *self)
{
    return fabs(self->normal[facet_axis(self)]) > 1 - 1e-9;
}

/** How far it lies beyond its cell's centre, along its normal. */
double facet_depth(const geometry *shape, const facet *self);

#endif
