/* The box between two centres, looked into for thin layers. thin_layers.h says why. All calls are local. */
#ifndef SOLVERS_DIFFUSION_CENTRE_LINK_H
#define SOLVERS_DIFFUSION_CENTRE_LINK_H

#include "diffusion/integrand.h"
#include "diffusion/region.h"

/** Conductivities that differ by less than this are not told apart. */
static const double least_contrast = 1.25;

/** The box between two centres, or a wall and a centre. */
typedef struct {
    const integrand *conductivity;
    bool joining;
    int axis;
    double face_at;
    region box;
    double centre[3]; /**< Of the face. */
} centre_link;

/** Where there is no such mean, as where the conductivity falls to 0 on an insulated wall, it is NaN, and the link is
 *  left as it is. */
double link_mean(const centre_link *self, region box, hw_mean mean);

/** The mean of the conductivity when joining, and otherwise of its reciprocal: so the layer in question stands out
 *  either way. */
double link_prominence(const centre_link *self, region box);

double link_conductivity_at(const centre_link *self, region point);

/** The part of the grid within so many cells of the face's centre. When sealing, it is half as wide across the axis. */
region link_surroundings(const centre_link *self, double cells);

/** Whether a layer parts two corners of a box around the face, so that every way between them along its edges crosses
 *  it. */
bool link_holds_layer(const centre_link *self);

/** Whether the link's two sides across `axis` differ by more than `plain`, in a half or a quarter of them. */
bool link_sides_differ(const centre_link *self, int axis, double plain);

/** Raise the link's conductivity along a thin conductor, or lower it across a thin insulator. */
void link_join(const centre_link *self, double *value);
void link_seal(const centre_link *self, double *value);

#endif
