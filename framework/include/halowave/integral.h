/** Monte Carlo integration over a box, on all threads of all ranks.
 *
 *  Random numbers are keyed by seed and sample number and sums are exact, so one seed gives the same bits on any ranks,
 *  threads, schedule and instruction set. Samples are drawn in rounds of growing size, each ending in an estimate. */
#ifndef HALOWAVE_INTEGRAL_H
#define HALOWAVE_INTEGRAL_H

#include <halowave/options.h>

typedef struct hw_integral hw_integral;

enum { HW_INTEGRAL_MAX_DIMENSIONS = 32 };

typedef enum hw_sampling {
    HW_SAMPLING_PLAIN = 0,
    HW_SAMPLING_STRATIFIED = 1, /**< A few samples in each of many equal cells. */
    HW_SAMPLING_VEGAS = 2       /**< The same, with each axis stretched to where the variance is. */
} hw_sampling;

/** The integrand at the point x[0], x[1]..., which is never on the box's surface. Threads call it at the same time.
 *  In one dimension, methods with cells also call it at a few points that are no samples, to look for jumps. */
typedef double hw_point_integrand(void *context, const double *x);

/** The same for some hundreds of points, in a loop that can use SIMD: values[i] is for x[0][i], x[1][i]... */
typedef void hw_batch_integrand(void *context, const double *const *x, hw_index count, double *values);

typedef struct hw_integral_desc {
    size_t size;
    hw_point_integrand *point; /**< Give this or `batch`. */
    hw_batch_integrand *batch;
    void *context;
    int64_t dimensions;
    double lower[HW_INTEGRAL_MAX_DIMENSIONS], upper[HW_INTEGRAL_MAX_DIMENSIONS];
    int64_t samples;  /**< From 2 to 2^62. Exactly so many are drawn, unless the tolerance is met first. */
    double tolerance; /**< If positive, finish with the first round whose standard error is credible and no larger. */
    uint64_t seed;
    int64_t method;   /**< An hw_sampling. */
    int64_t schedule; /**< An hw_farm_schedule. */
} hw_integral_desc;

/** Where an integral stands. Later releases may add members at the end. */
typedef struct hw_estimate {
    double value, standard_error;
    int64_t samples; /**< In the finished rounds, on which the members above rest. */
    int64_t
        doubtful;  /**< Non-zero if the standard error may be far too small, because few samples or none make it up. */
    int64_t drawn; /**< The samples so far, with those of the round under way. */
    int64_t rounds, most_rounds;
    int64_t finished;
} hw_estimate;

/** Create an integral on a duplicate of `comm`. Collective, like the next three. */
HW_API hw_status hw_integral_create(MPI_Comm comm, const hw_integral_desc *desc, const hw_options *options,
                                    hw_integral **integral);
HW_API void hw_integral_destroy(hw_integral *integral);

/** Draw samples until the integral is finished.
 *
 *  A NaN or an infinity from the integrand fails with HW_ERR_FAILED, naming the first such sample and its point. */
HW_API hw_status hw_integral_run(hw_integral *integral);

/** The same, but return at the end of a round, or earlier after about `seconds` if that is positive. */
HW_API hw_status hw_integral_advance(hw_integral *integral, double seconds);

/** The same on every rank, and kept up to date until the integral is destroyed. Local. */
HW_API const hw_estimate *hw_integral_estimate(const hw_integral *integral);

/** All that has been computed, as plain data that is the same on every rank: a `state` for hw_output_desc. Copied into
 *  the state of an integral with the same descriptor, on any ranks, it lets that go on to the same bits. Local. */
HW_API void *hw_integral_state(hw_integral *integral, size_t *bytes);

struct hw_output;

/** Save the same with each frame and checkpoint of an output, and restore it, as values named "integral.estimate",
 *  "integral.standard_error", "integral.samples" and so on; see hw_output_add_value. It also resumes an output whose
 *  `state` was hw_integral_state. The integral must outlive the output. Collective. */
HW_API hw_status hw_output_add_integral(struct hw_output *output, hw_integral *integral);

#endif
