/* A *formula* is the label, or a part of it, as terms in the order of evaluation with the result last. */
#ifndef HWI_OUTLINE_FORMULA_H
#define HWI_OUTLINE_FORMULA_H

#include "outline/term.h"

typedef struct {
    double lo[3], hi[3];
} hwi_cuboid;

typedef struct {
    hwi_term *items;
    int count, capacity;
} hwi_formula;

static inline const hwi_term *hwi_formula_result(const hwi_formula *formula)
{
    return &formula->items[formula->count - 1];
}

/* formula.c */

/* It holds the graph's tables, which the formulas that are made from it borrow. */
hw_status hwi_formula_create(const hwi_graph *graph, int dimensions, hwi_formula *formula);
void hwi_formula_release(hwi_formula *formula);

/* While it is being created. Returns the position of the new term. A NUMBER has the value 0. */
int hwi_formula_append(hwi_formula *formula, hwi_operation operation, int a, int b, int c);

/* Copy what the term at `result` needs of `terms` into `formula`, which has room. `marks` has an int for each. */
void hwi_formula_extract(const hwi_term *terms, int result, int *marks, hwi_formula *formula);

/* roots.c. Append a < b or a <= b, without a square root that lies up to this many operations below either. */
enum { HWI_DEEPEST_ROOT = 5 };
int hwi_formula_append_comparison(hwi_formula *formula, hwi_operation less, int a, int b);

/* simplify.c. Write each term, as it is within the box, to `terms`, and return the position of the result. Variables
 * beyond z take `variables`, or may have any value if that is NULL. What holds in a box holds in any box inside it. */
int hwi_formula_simplify(const hwi_formula *formula, const hwi_cuboid *box, const double *variables, hwi_term *terms);

/* slopes.c. These skip the rough terms. */

typedef struct {
    hwi_interval value, gradient[3];
    double size; /* its rounding error is below about DBL_EPSILON times this */
} hwi_slopes;

/* The result at a point. `values` has room for each term. */
double hwi_formula_value(const hwi_formula *formula, const double point[3], double *values);

/* Bound each term over a box, which may be flat or a point. */
void hwi_formula_slopes(const hwi_formula *formula, const hwi_cuboid *box, hwi_slopes *slopes);

/* Narrow a function's range over a box by the mean value theorem, given its value at the centre. */
hwi_interval hwi_slopes_range(const hwi_slopes *slopes, const hwi_cuboid *box, double at_centre);

/* Which of the `axes` to halve, so that the function becomes more nearly affine. With `only_turns` it is so already,
 * if the box is taken as a cube, and it is hwi_slopes_turn that must fall. */
int hwi_slopes_worst_axis(const hwi_slopes *slopes, const hwi_cuboid *box, unsigned axes, bool only_turns);

/* How much the gradient's direction may vary over the box, in radians or so, by the bounds along `axes`. */
double hwi_slopes_turn(const hwi_slopes *slopes, unsigned axes);

static inline double hwi_cuboid_width(const hwi_cuboid *box, int axis)
{
    return box->hi[axis] - box->lo[axis];
}

/* Returns its volume, or its area if it is flat. */
static inline double hwi_cuboid_measure(const hwi_cuboid *box, double centre[3])
{
    double size = 1;
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = box->lo[axis] + hwi_cuboid_width(box, axis) / 2;
        if (box->hi[axis] > box->lo[axis]) size *= hwi_cuboid_width(box, axis);
    }
    return size;
}

static inline hwi_cuboid hwi_cuboid_at(const double point[3])
{
    return (hwi_cuboid){{point[0], point[1], point[2]}, {point[0], point[1], point[2]}};
}

/* `face` is an hw_face. */
static inline hwi_cuboid hwi_cuboid_face(hwi_cuboid box, int face)
{
    box.lo[face / 2] = box.hi[face / 2] = face % 2 ? box.hi[face / 2] : box.lo[face / 2];
    return box;
}

#endif
