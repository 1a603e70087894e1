/* How a box is cut. Its formula is simplified, and then the first of these that applies is used:
 *
 *   blocks.c     The surfaces are planes along the axes, and levels of one curved function, which level_set.c
 *                integrates to high order.
 *   pieces.c     They are planes at any angle, or so flat that they count as planes. Polyhedra are clipped by them.
 *   bisection.c  Otherwise the box is halved. This closes in on the curves where curved surfaces meet others.
 *
 * tally.c adds up what they find. After a failure, which is kept in `status`, all of them return early. */
#ifndef HWI_OUTLINE_H
#define HWI_OUTLINE_H

#include "outline/formula.h"

#include <halowave/outline.h>

/* The first two limit the planar pieces of a box, and the last the terms that are evaluated for it. */
enum { HWI_MOST_PIECES = 4096, HWI_MOST_SPLITS = 1024, HWI_MOST_WORK = 60000000 };
enum { HWI_WORK_OF_SLOPES = 4 }; /* for a term, where its value takes 1 */

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define HWI_LIST(type)       \
    struct {                 \
        type *items;         \
        int count, capacity; \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* Whether the list has room for `total` items, after growing if need be. */
#define HWI_RESERVE(outline, list, total) \
    ((total) <= (list).capacity ||        \
     hwi_outline_grow(outline, &(list).items, &(list).capacity, total, sizeof *(list).items))

#define HWI_APPEND(outline, list, item) \
    (HWI_RESERVE(outline, list, (list).count + 1) ? (void)((list).items[(list).count++] = (item)) : (void)0)

typedef HWI_LIST(hw_part) hwi_parts;

/* A box that bisection has yet to settle. */
typedef struct {
    hwi_cuboid box;
    int patience; /* its function's own count, which the halves inherit */
} hwi_cell;
typedef HWI_LIST(hwi_cell) hwi_cells;

/* The label as it is round the latest boxes. */
typedef struct {
    hwi_cuboid box;
    hwi_formula formula;
} hwi_neighbourhood;
enum { HWI_NEIGHBOURHOODS = 2 };

struct hw_outline {
    int dimensions;
    hwi_formula label;
    hwi_neighbourhood neighbourhoods[HWI_NEIGHBOURHOODS];

    /* Each has room for the label's terms, and a few more. */
    hwi_term *terms;
    int *marks;
    double *values;
    hwi_slopes *slopes, *centre_slopes;

    /* The present call. Unused axes run from 0 to 1. What `inner` leaves out of `box` is too thin to hold a surface. */
    hwi_cuboid box, inner;
    hw_status status;
    int64_t work;
    hwi_formula in_box;
    hwi_formula formulas[HWI_MOST_SPLITS]; /* the first for the cell, and one more for each split of it */
    int64_t held_terms;                    /* by all of those */
    hwi_cells cells, level_set_cells;

    struct hwi_blocks *blocks;
    struct hwi_pieces *pieces;

    hwi_parts parts, faces[6];
    HWI_LIST(hw_facet) facets;           /* until the end, a normal is the sum of those of the pieces, by area */
    HWI_LIST(struct hwi_spread) spreads; /* by facet */
};

static inline double hwi_vector_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline hwi_cuboid hwi_outline_inside(const hw_outline *outline, hwi_cuboid box)
{
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] = hwi_clamp_real(box.lo[axis], outline->inner.lo[axis], outline->inner.hi[axis]);
        box.hi[axis] = hwi_clamp_real(box.hi[axis], outline->inner.lo[axis], outline->inner.hi[axis]);
    }
    return box;
}

/* Whether that face of `box` lies in the same face of the whole box. */
static inline bool hwi_outline_touches(const hw_outline *outline, const hwi_cuboid *box, int face)
{
    const int axis = face / 2;
    return axis < outline->dimensions &&
           (face % 2 ? box->hi[axis] == outline->box.hi[axis] : box->lo[axis] == outline->box.lo[axis]);
}

/* workspace.c. Those that return a bool give false after any failure. */

bool hwi_outline_grow(hw_outline *outline, void *items, int *capacity, int total, size_t size);

/* `problem` goes on from "the outline ". */
bool hwi_outline_fail(hw_outline *outline, const char *problem, const char *remedy);
bool hwi_outline_overflow(hw_outline *outline);

static inline bool hwi_outline_spend(hw_outline *outline, int64_t work)
{
    return (outline->work += work) > HWI_MOST_WORK ? hwi_outline_overflow(outline) : outline->status == HW_OK;
}

/* Simplify `formula` for a part of the box, into formulas[depth]. Fails if what is left has no switch but varies. */
bool hwi_outline_narrow(hw_outline *outline, const hwi_formula *formula, const hwi_cuboid *box, int depth);

/* neighbourhood.c. A formula that equals the label in the present box, and is often much shorter. */
const hwi_formula *hwi_outline_nearby(hw_outline *outline);

/* bisection.c */

enum { HWI_SETTLED_EMPTY = -2, HWI_SETTLED = -1 };

/* Tally a cell and say whether it held a surface, or return the axis along which to halve it. With `must_settle` it
 * does the best that it can. */
typedef int hwi_cell_function(void *context, hwi_cell *cell, bool must_settle);

/* Whether it cannot be halved along that axis. */
bool hwi_outline_is_too_thin(const hw_outline *outline, const hwi_cuboid *box, int axis);

void hwi_outline_bisect(hw_outline *outline, hwi_cells *cells, hwi_cell whole, hwi_cell_function *settle,
                        void *context);

/* level_set.c. Measure the parts of a box or of a rectangle where a smooth function is below `level`, and where it is
 * not. Unless `labels` is NULL, tally the surface as one between those two. */
void hwi_level_set_measure(hw_outline *outline, const hwi_formula *function, const hwi_cuboid *box, double level,
                           const double labels[2], hw_part sides[2]);

/* blocks.c and pieces.c. Both tally a cell from formulas[0], or tally nothing. The second is like an hwi_cell_function.
 */
bool hwi_blocks_cut(hw_outline *outline, const hwi_cuboid *box);
void hwi_blocks_destroy(struct hwi_blocks *blocks);
int hwi_pieces_cut(hw_outline *outline, const hwi_cuboid *box, bool must_settle);
void hwi_pieces_destroy(struct hwi_pieces *pieces);

/* tally.c */

static inline void hwi_add_weight(double *total, double centroid[3], double weight, const double point[3])
{
    if ((*total += weight) == 0) return;
    const double share = weight / *total;
    for (int axis = 0; axis < 3; axis++) centroid[axis] += share * (point[axis] - centroid[axis]);
}

/* Sizes that are not above 0 are ignored. */
void hwi_tally_part(hw_outline *outline, hwi_parts *parts, const hw_part *part);
void hwi_tally_facet(hw_outline *outline, const hw_facet *given); /* its labels may be in either order */
void hwi_tally_finish(hw_outline *outline, hw_cut *cut);

#endif
