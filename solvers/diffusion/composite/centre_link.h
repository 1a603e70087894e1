/* Tests for thin layers in a *link*: the box between two cell centres, or between a wall and a centre. thin_layers.h
 * explains the correction. All calls are local. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_CENTRE_LINK_H
#define SOLVERS_DIFFUSION_COMPOSITE_CENTRE_LINK_H

#include "diffusion/composite/cuboid.h"
#include "diffusion/inputs/integrand.h"

/** Conductivities within this ratio count as one material. */
static const double least_contrast = 1.25;

/** `face_at` is the position of the face along the link, from 0 to 1. */
typedef struct {
    const integrand *conductivity;
    bool is_conductor; /**< Otherwise the layer sought is an insulator. */
    int axis;
    double face_at;
    cuboid box;
    double centre[3]; /**< Of the face. */
} centre_link;

/** NaN where the mean does not exist, as where the conductivity falls to 0 on an insulated wall. The link is then not
 * corrected. */
double link_mean(const centre_link *self, cuboid box, hw_mean mean);

/** The mean conductivity for a conductor, and the mean resistivity for an insulator. Either is large in the layer. */
double link_layer_mean(const centre_link *self, cuboid box);

/** The part of the grid within `cells` of the face's centre. For an insulator it is half as wide across the axis. */
cuboid link_window(const centre_link *self, double cells);

/** Whether a layer separates two corners of a box around the face: every path between them along edges crosses it. */
bool link_holds_layer(const centre_link *self);

/** Whether the link's two sides across `axis` differ by more than `background`, in any half (2D) or quarter (3D). */
bool link_sides_differ(const centre_link *self, int axis, double background);

/** Raise the link's conductivity along a thin conductor, or lower it across a thin insulator. */
void link_correct_conductor(const centre_link *self, double *value);
void link_correct_insulator(const centre_link *self, double *value);

#endif
