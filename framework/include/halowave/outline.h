/** Cut cells: the volumes, face areas and surfaces that a piecewise constant *label* leaves in a box.
 *
 *  The label is an expression whose variables 0 to 2 are x, y and z, such as "hypot(x, y) < 1 ? 2 : x < 0.4". Further
 *  variables have one value in a box. Planes are exact to rounding, and no feature hides between samples. A surface
 *  within 1e-9 of the box's width from a face, or within a few roundings, lies on that face and does not cut the box.
 *
 *  All calls are local and need no MPI. An outline serves one thread at a time. The bits of a result depend only on
 *  the expression and the box. */
#ifndef HALOWAVE_OUTLINE_H
#define HALOWAVE_OUTLINE_H

#include <halowave/expression.h>

typedef struct hw_outline hw_outline;

/** Axes beyond `dimensions`, which is 1 to 3, are ignored, and their coordinates are 0. So 2D sizes are areas and
 *  lengths, and a 1D face or facet has area 1. The expression need not outlive the outline. */
HW_API hw_status hw_outline_create(const hw_expression *labels, int dimensions, hw_outline **outline);
HW_API void hw_outline_destroy(hw_outline *outline);

typedef struct hw_outline_box {
    double lo[3], hi[3];
    const double *variables; /**< All of the expression's, of which the first three are ignored. NULL makes them 0. */
} hw_outline_box;

/** 1, with the label, if interval bounds prove one label throughout the box's interior, and it is not NaN. Else 0.
 *  It is fast, for bisecting blocks of cells. */
HW_API int hw_outline_is_uniform(hw_outline *outline, const hw_outline_box *box, double *label);

/** What one label has of a box or of one of its faces. The size is above 0. */
typedef struct hw_part {
    double label, size, centroid[3];
} hw_part;

/** The pieces of surface between two labels whose normals are within about 60 degrees: their total area, their centroid
 *  and their mean normal. So a smooth surface gives one facet, a right-angled corner two, and a fin its two sides. */
typedef struct hw_facet {
    double labels[2]; /**< The first is the lesser. */
    double area, centroid[3];
    double normal[3]; /**< Of length 1, from labels[0] to labels[1]. */
} hw_facet;

/** Parts come in the order of their labels. Every label of a face or a facet has a part of the box. */
typedef struct hw_cut {
    int64_t part_count;
    const hw_part *parts;
    int64_t face_counts[6];
    const hw_part *faces[6]; /**< By hw_face, as seen from inside the box. */
    int64_t facet_count;
    const hw_facet *facets; /**< Inside the box. To find a surface on a face, compare the `faces` of both its boxes. */
} hw_cut;

/** The arrays of `cut` are valid until the next call. Fails with HW_ERR_FAILED where the label is NaN or not piecewise
 *  constant, or where the box holds too much detail: thousands of planar pieces, or about a hundred round bodies. */
HW_API hw_status hw_outline_cut(hw_outline *outline, const hw_outline_box *box, hw_cut *cut);

#endif
