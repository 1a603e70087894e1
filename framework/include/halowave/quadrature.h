/** Means of an expression over the cells of a lattice, whatever its jumps, thin layers and narrow peaks.
 *
 *  The lattice's four axes are the expression's first four variables, such as x, y, z and t. Interval bounds show where
 *  the expression is smooth, and there a cell takes its centre's value or a few Gauss points. Elsewhere a cell is split
 *  at each jump and around each peak. A mean is right to 2e-4 of the mean absolute value in its cell, or in the whole
 *  lattice if that is more, and usually to 1e-6. Its bits depend on the expression and the lattice alone: not on which
 *  cells are asked for, nor on threads or processor.
 *
 *  All calls are local. An object serves one call at a time, and uses the options' threads itself. */
#ifndef HALOWAVE_QUADRATURE_H
#define HALOWAVE_QUADRATURE_H

#include <halowave/expression.h>
#include <halowave/options.h>

typedef struct hw_quadrature hw_quadrature;

/** The expression must outlive the object. Fails with HW_ERR_ARGUMENT if it uses more than the first four variables. */
HW_API hw_status hw_quadrature_create(const hw_expression *expression, const hw_options *options,
                                      hw_quadrature **quadrature);
HW_API void hw_quadrature_destroy(hw_quadrature *quadrature);

/** The same for an expression that may use further variables. Each is a constant, and 0 until it is set. */
HW_API hw_status hw_quadrature_create_holding(const hw_expression *expression, const hw_options *options,
                                              hw_quadrature **quadrature);

/** Set those constants. Only the expression's own variables from the fifth on are read. */
HW_API void hw_quadrature_hold(hw_quadrature *quadrature, const double *variables);

/** Cell i of an axis spans origin + i * spacing to origin + (i + 1) * spacing. A spacing of 0 fixes the variable. */
typedef struct hw_lattice {
    double origin[4], spacing[4];
    hw_index cells[4]; /**< At least 1. */
} hw_lattice;

typedef enum hw_mean {
    HW_MEAN_ARITHMETIC = 0,
    HW_MEAN_HARMONIC = 1,
    HW_MEAN_SERIES = 2, /**< Harmonic along `axis`, then arithmetic across it: the conductivity between two ends. */
    HW_MEAN_CENTRE = 3, /**< No mean, but the value at the centre. */
    HW_MEAN_STATE = 4 /**< The centre's value where that is smooth, and the mean in a cell that holds a jump or a kink.
                           If a smooth feature is too narrow for its centres, the report says `unresolved`. */
} hw_mean;

enum {
    HW_MEANS_EACH_CELL = 1, /**< Each mean is right by its own cell's measure, however small beside the others. */
    HW_MEANS_POSITIVE = 2   /**< The same, and values of 0 or less are refused. Harmonic and series means need it. */
};

typedef struct hw_means_desc {
    size_t size;
    hw_lattice lattice;
    hw_index lo[4], hi[4]; /**< The cells to compute. */
    double *values;        /**< The cell at lo. */
    hw_index stride[4];
    int64_t mean; /**< An hw_mean. */
    int64_t axis;
    int64_t flags;
    const hw_expression *weight; /**< Optional and positive. Weights the mean in cells that have to be split. */
} hw_means_desc;

typedef enum hw_obstacle {
    HW_OBSTACLE_NONE = 0,
    HW_OBSTACLE_VALUE = 1,     /**< A value is not finite, or not positive. */
    HW_OBSTACLE_UNBOUNDED = 2, /**< The integral is infinite, or lies in less than a rounding of the coordinates. */
    HW_OBSTACLE_JUMPS = 3,     /**< There are too many in a cell. */
    HW_OBSTACLE_VARIATION = 4  /**< There are too many waves or peaks in a cell. */
} hw_obstacle;

typedef struct hw_means_report {
    int64_t unresolved;
    int64_t obstacle; /**< An hw_obstacle. */
    double place[4];  /**< Where it was met. */
    double detail[4]; /**< For the last two obstacles, about how long the features are along each axis. */
} hw_means_report;

/** Compute the means. Fails with HW_ERR_FAILED, and leaves them undefined, on meeting the report's obstacle. */
HW_API hw_status hw_quadrature_means(hw_quadrature *quadrature, const hw_means_desc *desc, hw_means_report *report);

typedef struct hw_bounds {
    double least, most;
    int64_t axes;      /**< Bit i is set if the value may vary along axis i. */
    uint64_t surfaces; /**< The same for lattices that the same jumps and kinks may cross, and 0 if none does. */
} hw_bounds;

/** Bounds on the values inside a whole lattice. They may be loose, and tighten as it shrinks. */
HW_API hw_status hw_quadrature_bounds(hw_quadrature *quadrature, const hw_lattice *lattice, hw_bounds *bounds);

/** A bit for each jump or kink that may cross a whole lattice. In a long expression several share a bit. */
HW_API hw_status hw_quadrature_surfaces(hw_quadrature *quadrature, const hw_lattice *lattice, uint64_t *set);

/** A box of the first three axes, outside which the values are below 2^-53 of their mean size. It may be empty. */
HW_API hw_status hw_quadrature_support(hw_quadrature *quadrature, const hw_lattice *lattice, hw_box *cells);

/* How an expression changes with its fourth variable, time, anywhere in a lattice. Of the lattice's fourth axis only
 * the two ends count. */

/** Widen `range` to values that the expression takes, until they span at least about half of all that it takes.
 *  Start from {INFINITY, -INFINITY}. */
HW_API hw_status hw_quadrature_range(hw_quadrature *quadrature, const hw_lattice *lattice, double range[2]);

/** Call `found` with each time at which the expression jumps or kinks, in rising order, until it returns non-zero.
 *  Times within rounding of the two ends are left out. Fails with HW_ERR_FAILED where they cannot be told apart. */
HW_API hw_status hw_quadrature_breaks(hw_quadrature *quadrature, const hw_lattice *lattice,
                                      int (*found)(void *context, double time), void *context);

typedef struct hw_pace_desc {
    size_t size;
    hw_lattice lattice;
    int64_t order;           /**< 1 or 4. */
    double allowance;        /**< For step^order times the size of that derivative in time. */
    double longest;          /**< No longer step is of interest. */
    double shortest;         /**< The search ends on finding that a step must be shorter than this. */
    hw_means_report *report; /**< Optional. It is told where a value is not finite, if the search ends for that. */
} hw_pace_desc;

/** About the longest step that keeps within the allowance, and in which no jump travels more than half a cell.
 *  It is 0 if the search grows too long or meets values that are not finite, which less time in the lattice may cure.
 *  The infinite slope of a root counts as its mean over a cell. */
HW_API hw_status hw_quadrature_pace(hw_quadrature *quadrature, const hw_pace_desc *desc, double *step);

/** Write an expression as the product of one without the `variables`, a bit for each, and one of those alone. Both are
 *  NULL if its products, quotients and choices of 0 do not show such factors; otherwise destroy them. */
HW_API hw_status hw_expression_separate(const hw_expression *expression, uint32_t variables, hw_expression **without,
                                        hw_expression **alone);

typedef struct hw_product {
    hw_expression *without, *alone;
} hw_product;

typedef struct hw_products {
    int64_t count;
    hw_product *terms;
    hw_expression *rest; /**< NULL if the products are all of the sum. */
} hw_products;

/** Write an expression as a sum of such products, and a rest. It opens sums, choices such as x < 1 ? f(t) : g(t), and
 *  the sine or cosine of a sum. One that takes over 1024 terms is all rest. The addends in the set alone, with any
 *  constants, stay together in one term, whose `without` is 1 unless another term has the same `alone`. */
HW_API hw_status hw_expression_expand(const hw_expression *expression, uint32_t variables, hw_products *products);
HW_API void hw_products_release(hw_products *products);

/** The means of something that moves, such as a laser's spot, for one step after another.
 *
 *  It gives each term of a sum only in the box where that is not negligible, and computes several steps at once. A term
 *  that has a factor for each axis, as a Gaussian has, is integrated along the axes alone. A mean is right to 2e-4 of
 *  its term's size. Its bits do not depend on which cells or steps are asked for, nor on how many steps there are. */
typedef struct hw_footprint hw_footprint;

/** As for hw_quadrature. */
HW_API hw_status hw_footprint_create(const hw_expression *expression, const hw_options *options,
                                     hw_footprint **footprint);
HW_API void hw_footprint_destroy(hw_footprint *footprint);

typedef struct hw_footprint_desc {
    size_t size;
    hw_lattice lattice; /**< The cells of its fourth axis are the steps. */
    hw_index step;
    hw_box cells; /**< Those to compute. Stay within the same few boxes, as their later steps are kept. */
    int64_t axis; /**< Along which your values lie side by side. It may change a mean's rounding. */
} hw_footprint_desc;

/** Compute a step, and give the number of its terms. Fails like hw_quadrature_means. */
HW_API hw_status hw_footprint_find(hw_footprint *footprint, const hw_footprint_desc *desc, int64_t *count,
                                   hw_means_report *report);

/** The cells of the whole lattice that a term of that step covers. */
HW_API hw_box hw_footprint_box(const hw_footprint *footprint, int64_t term);

/** Add a term's means to the cells that lie both in its box and among those asked for. `values` is the first of them.
 */
HW_API void hw_footprint_add(const hw_footprint *footprint, int64_t term, double *values, const hw_index stride[3]);

#endif
