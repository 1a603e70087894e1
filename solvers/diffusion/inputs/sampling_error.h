/* How far a mixed term is off if its law is taken at the cells' centres. No result depends on ranks or threads. */
#ifndef SOLVERS_DIFFUSION_INPUTS_SAMPLING_ERROR_H
#define SOLVERS_DIFFUSION_INPUTS_SAMPLING_ERROR_H

#include "diffusion/inputs/mixed_term.h"

#include <math.h>

/** The centres stand while the total is right to the first share of a term's size, and the cells' own errors add up to
 *  no more than the second. That holds for a Gaussian whose standard deviation is a little over a cell. */
static const double resolved_share = 0.01, resolved_share_by_cell = 0.05;

/** Sums over cells or facets, of magnitudes. */
typedef struct {
    double size, error; /**< Of the means, and of their differences from the samples. */
    double bias;        /**< The signed sum of those differences. */
    double whole;       /**< Of the quantity that the term is a part of. */
    double in_cuts;     /**< Of the means in cells that ought to be apportioned. */
    /** For a resistivity: the first two as changes of the conductivity. */
    double inverse_size, inverse_error;
    place worst;
    /** Of a term that is 0 at the present u, but is unresolved at a u that is higher by 1: its size there. */
    double dormant_size;
} sampling_error;

static inline bool sampling_is_resolved(sampling_error found)
{
    return found.error <= resolved_share_by_cell * found.size && fabs(found.bias) <= resolved_share * found.size;
}

/** The same while it is added up. Start from error_tally_start. */
enum { ERROR_SUMS = 7 };
typedef struct {
    hw_sum sums[ERROR_SUMS];
    double greatest, position;
} error_tally;

/** One for each thread. Local, like the next. */
error_tally *error_tally_start(void);

typedef struct {
    double mean, sample, whole;
    bool is_cut;
} sampled_value;
void error_tally_add(error_tally *self, const geometry *shape, const hw_index cell[3], sampled_value value);

/** Merge and free them. Collective. */
sampling_error error_tally_finish(error_tally *tallies, const geometry *shape, MPI_Comm comm);

/** What surveys of a term without t have shown, so that most later ones cost nothing. It starts as zeros. */
typedef struct {
    double present[2]; /**< The caller sets it to the range of u. */
    bool is_known;
    double resolved[2], size;
} sampling_memory;

typedef struct {
    const mixed_term *term;
    expression whole; /**< Optional, and weighted as by fill_weighted. */
    hw_field *u;      /**< NULL if the law does not use it. */
    double time;
    bool must_be_finite; /**< Whether to refuse a term that cannot be integrated. Otherwise such cells have no error. */
    sampling_memory *memory; /**< Optional. */
} sampling_survey;

/** Collective. A term that is resolved at the least, the middle and the greatest u takes a few passes over the grid,
 *  and its `error` is 0. Any other is integrated cell by cell. */
hw_status sampling_error_find(const sampling_survey *survey, sampling_error *found);

/** A size below which a cell's mean adds nothing to a total of this size. It is positive. */
double sampling_negligible(const geometry *shape, double size);

#endif
