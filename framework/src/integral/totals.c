#include "integral/totals.h"

#include <math.h>

static const double SCALES[HWI_RANGES] = {0x1p600, 1, 0x1p-600};

static inline double larger(double a, double b)
{
    return a > b ? a : b;
}

static inline int range_of(double magnitude)
{
    return magnitude < 0x1p-400 ? HWI_TINY : magnitude > 0x1p400 ? HWI_HUGE : HWI_MEDIUM;
}

typedef struct {
    double sum, squares, below, above;
} deviations;

/* Deviations are from the first value, so that a large constant in the integrand cancels before it is squared. */
static inline deviations deviations_of(const double *values, hw_index count, double scale)
{
    deviations found = {0};
    for (hw_index i = 1; i < count; i++) {
        const double deviation = (values[i] - values[0]) * scale;
        found.sum += deviation;
        found.squares += deviation * deviation;
        found.below = larger(found.below, -deviation);
        found.above = larger(found.above, deviation);
    }
    return found;
}

/* Returns the root of the sum of squared deviations. */
static double add_cell(hwi_batch_variance *variance, const double *values, hw_index count, double factor)
{
    deviations found = deviations_of(values, count, 1);
    const int range = range_of(found.below + found.above);
    if (range != HWI_MEDIUM) found = deviations_of(values, count, SCALES[range]);
    const double mean = found.sum / (double)count, squares = larger(found.squares - mean * found.sum, 0);
    const double unit = SCALES[HWI_HUGE - range], farthest = larger(found.above - mean, found.below + mean);
    variance->variances[range] += factor * squares;
    variance->largest = larger(variance->largest, farthest * sqrt(factor) * unit);
    return sqrt(squares) * unit;
}

/* Most stratified cells have two samples. For them add_cell reduces to this, with the same bits and without branches on
 * the sign of the difference, which is random. Returns how many pairs it did before one that needs scaling. */
static hw_index add_pairs(hwi_batch_variance *variance, const double *values, hw_index cells, double factor,
                          double *roots)
{
    double sum = variance->variances[HWI_MEDIUM], widest = 0;
    hw_index cell = 0;
    for (; cell < cells; cell++) {
        const double distance = fabs(values[2 * cell + 1] - values[2 * cell]), squares = distance * distance / 2;
        if (range_of(distance) != HWI_MEDIUM && distance != 0) break;
        sum += factor * squares;
        widest = larger(widest, distance);
        if (roots) roots[cell] = sqrt(squares);
    }
    variance->variances[HWI_MEDIUM] = sum;
    variance->largest = larger(variance->largest, widest / 2 * sqrt(factor));
    return cell;
}

void hwi_batch_variance_add(hwi_batch_variance *variance, const double *values, hw_index cells, hw_index count,
                            double factor, double *roots)
{
    for (hw_index cell = count == 2 ? add_pairs(variance, values, cells, factor, roots) : 0; cell < cells; cell++) {
        const double root = add_cell(variance, values + cell * count, count, factor);
        if (roots) roots[cell] = root;
    }
}

void hwi_batch_variance_add_hits(hwi_batch_variance *variance, double hit, hw_index hits, hw_index count, double factor)
{
    if (hits == 0 || hits == count) return;
    const int range = range_of(fabs(hit));
    const double scaled = hit * SCALES[range], rate = (double)hits / (double)count;
    variance->variances[range] += factor * scaled * scaled * rate * (double)(count - hits);
    variance->largest = larger(variance->largest, fabs(hit) * larger(rate, 1 - rate) * sqrt(factor));
}

void hwi_totals_add_variance(hwi_totals *totals, const hwi_batch_variance *variance)
{
    for (int range = 0; range < HWI_RANGES; range++)
        if (variance->variances[range] != 0) hw_sum_add(&totals->variances[range], &variance->variances[range], 1);
    totals->largest = larger(totals->largest, variance->largest);
}

void hwi_totals_merge(hwi_totals *totals, const hwi_totals *other)
{
    for (int kind = 0; kind < 2; kind++) hw_sum_merge(&totals->values[kind], &other->values[kind]);
    for (int range = 0; range < HWI_RANGES; range++) hw_sum_merge(&totals->variances[range], &other->variances[range]);
    totals->largest = larger(totals->largest, other->largest);
}

void hwi_totals_reduce(MPI_Comm comm, hwi_totals *totals)
{
    hw_sum_reduce(comm, totals->values, 2);
    hw_sum_reduce(comm, totals->variances, HWI_RANGES);
    MPI_Allreduce(MPI_IN_PLACE, &totals->largest, 1, MPI_DOUBLE, MPI_MAX, comm);
}

double hwi_hypot(double a, double b)
{
    if (a == 0 || b == 0) return a + b;
    const double most = larger(a, b), ratio = a > b ? b / a : a / b;
    return most * sqrt(1 + ratio * ratio);
}

double hwi_totals_deviation(const hwi_totals *totals)
{
    double deviation = 0;
    for (int range = 0; range < HWI_RANGES; range++)
        deviation = hwi_hypot(deviation, sqrt(hw_sum_value(&totals->variances[range])) / SCALES[range]);
    return deviation;
}
