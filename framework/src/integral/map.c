/* Refining uses no function but sqrt, whose result is the same on every processor. */
#include "integral/map.h"

#include "core/core.h"

#include <math.h>
#include <stdlib.h>

void hwi_vegas_map_start(hwi_vegas_map *map, int bins)
{
    for (int edge = 0; edge <= bins; edge++) map->edges[edge] = (double)edge / bins;
}

void hwi_vegas_map_apply(const hwi_vegas_map *map, int bins, hw_index count, double *x, uint8_t *bin_of,
                         double *jacobians)
{
    for (hw_index i = 0; i < count; i++) {
        const double place = x[i] * bins;
        const int bin = (int)hwi_min((int)place, bins - 1);
        const double width = map->edges[bin + 1] - map->edges[bin];
        x[i] = map->edges[bin] + (place - bin) * width;
        jacobians[i] *= width * bins;
        bin_of[i] = (uint8_t)bin;
    }
}

static double mean_of(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return sum / count;
}

/* A bin that no sample reached is taken to be like the largest, and so is kept. */
static void roots_of(const hwi_mean_square *means, int count, double *roots)
{
    hwi_mean_square_roots(means, count, roots);
    double largest = 0;
    for (int i = 0; i < count; i++) largest = fmax(largest, roots[i]);
    for (int i = 0; i < count; i++) roots[i] = largest > 0 && roots[i] >= 0 ? roots[i] / largest : 1;
}

static void smooth(double *values, int count)
{
    double before = values[0];
    for (int i = 0; i < count; i++) {
        const double here = values[i], after = values[i + (i + 1 < count)];
        values[i] = 0.75 * here + 0.125 * (before + after);
        before = here;
    }
}

/* The axes' noise multiplies. In many dimensions one large sample would concentrate every axis in a narrow slab, and
 * later rounds would not sample outside it. So noisy shares are averaged, over more bins the more dimensions there are.
 */
static void average_noise(double *shares, int bins, hw_index dimensions)
{
    const double mean = mean_of(shares, bins);
    double noise = 0, rough[HWI_MOST_BINS];
    for (int bin = 1; bin < bins - 1; bin++) {
        const double bend = (shares[bin - 1] - 2 * shares[bin] + shares[bin + 1]) / mean;
        noise += bend * bend / 6 / bins;
    }
    const double reach = fmin(noise * (double)(dimensions * dimensions) / 4, bins / 2.0);
    if (reach <= 1) return;
    memcpy(rough, shares, bins * sizeof *rough);
    for (int bin = 0; bin < bins; bin++) {
        double sum = 0, weights = 0;
        for (int other = 0; other < bins; other++) {
            const double weight = reach - abs(bin - other);
            if (weight <= 0) continue;
            sum += weight * rough[other];
            weights += weight;
        }
        shares[bin] = sum / weights;
    }
}

/* The spread in each slab of bins; `spreads` needs space for twice as many. Where a cell holds several bins, the map's
 * own steps make spread, and following that would roughen it further. Adding a part of the values levels it. */
static void find_spreads(const hwi_histogram *histogram, int slabs, int bins_a_slab, double *spreads)
{
    const double part = bins_a_slab > 2 ? 0.2 : bins_a_slab == 2 ? 0.03 : 1e-6;
    hwi_mean_square merged[2 * HWI_MOST_BINS] = {0};
    for (int bin = 0; bin < slabs * bins_a_slab; bin++) {
        hwi_mean_square_merge(&merged[bin / bins_a_slab], histogram->spreads[bin]);
        hwi_mean_square_merge(&merged[slabs + bin / bins_a_slab], histogram->values[bin]);
    }
    roots_of(merged, 2 * slabs, spreads);
    for (int slab = 0; slab < slabs; slab++) spreads[slab] += part * spreads[slabs + slab];
}

/* The share of the samples that each bin's stretch of the axis should get. Inside a stratum, the variance is least
 * where the values are level. Between strata it is least where their spreads are equal, whatever their values. Roots
 * and smoothing damp the noise of a small round, and a floor keeps samples in every bin. */
static void find_shares(const hwi_histogram *histogram, int bins, hw_index strata, hw_index dimensions, double *shares)
{
    const int slabs = (int)hwi_min(strata, bins), bins_a_slab = bins / slabs;
    double spreads[2 * HWI_MOST_BINS];
    find_spreads(histogram, slabs, bins_a_slab, spreads);
    roots_of(histogram->values, bins, shares);
    smooth(shares, bins);
    for (int bin = 0; bin < bins; bin++) shares[bin] = sqrt(shares[bin]);
    for (int slab = 0; slabs > 1 && slab < slabs; slab++) {
        double *own = shares + slab * bins_a_slab;
        const double mean = mean_of(own, bins_a_slab), share = sqrt(spreads[slab]);
        for (int bin = 0; bin < bins_a_slab; bin++) own[bin] = mean > 0 ? own[bin] / mean * share : share;
    }
    average_noise(shares, bins, dimensions);
    smooth(shares, bins);
    const double least = 0.05 * mean_of(shares, bins);
    for (int bin = 0; bin < bins; bin++) shares[bin] += least;
}

/* The width that a new bin should have at each place. A wide bin beside a narrow one would hold the tail of a peak
 * at its very edge, and a rare sample there would be most of the variance. So widths grow by at most GROWTH times the
 * distance, as in a graded mesh. */
typedef struct {
    const double *edges; /* of the old bins */
    int bins;
    double wanted[HWI_MOST_BINS], at_edge[HWI_MOST_BINS + 1];
} grading;

static const double GROWTH = 2, NARROWEST = 0x1p-45, STEPS_A_BIN = 8;

/* The more an end of the axis has been narrowed, the likelier it is singular, with much of the error in its last bin.
 * Narrowing it further costs about one bin. Only the last round's map may: in earlier rounds it would compound.
 */
static double width_at_end(double wanted, const hwi_round *next, int new_bins)
{
    return next->last ? fmax(wanted * fmax(wanted * new_bins, 1.0 / 32), NARROWEST) : wanted;
}

static void grade(grading *plan, const double *shares, const hwi_round *next, int new_bins)
{
    const double *edges = plan->edges, share = mean_of(shares, plan->bins) * plan->bins / new_bins;
    double *at_edge = plan->at_edge;
    for (int bin = 0; bin < plan->bins; bin++)
        plan->wanted[bin] = fmax((edges[bin + 1] - edges[bin]) * share / shares[bin], NARROWEST);
    at_edge[0] = width_at_end(plan->wanted[0], next, new_bins);
    for (int bin = 0; bin < plan->bins; bin++)
        at_edge[bin + 1] = fmin(plan->wanted[bin], at_edge[bin] + GROWTH * (edges[bin + 1] - edges[bin]));
    at_edge[plan->bins] = fmin(at_edge[plan->bins], width_at_end(plan->wanted[plan->bins - 1], next, new_bins));
    for (int bin = plan->bins - 1; bin >= 0; bin--)
        at_edge[bin] =
            fmin(fmin(at_edge[bin], plan->wanted[bin]), at_edge[bin + 1] + GROWTH * (edges[bin + 1] - edges[bin]));
}

/* Returns how many of the graded widths fill the axis. Writes up to `count` edges, `spacing` widths apart. */
static double place_edges(const grading *plan, double spacing, int count, double *edges)
{
    double passed = 0;
    for (int bin = 0, edge = 0; bin < plan->bins; bin++) {
        const double low = plan->edges[bin], high = plan->edges[bin + 1];
        double x = low;
        while (x < high) {
            const double width = fmin(plan->wanted[bin], fmin(plan->at_edge[bin] + GROWTH * (x - low),
                                                              plan->at_edge[bin + 1] + GROWTH * (high - x)));
            const double next = fmin(x + width / STEPS_A_BIN, high), gained = (next - x) / width;
            for (; edge < count && edge * spacing < passed + gained; edge++)
                edges[edge] = fmin(x + (edge * spacing - passed) * width, next);
            passed += gained;
            x = next;
        }
    }
    return passed;
}

void hwi_vegas_map_refine(hwi_vegas_map *map, const hwi_histogram *histogram, int axis, hw_index dimensions,
                          const hwi_round *round, const hwi_round *next)
{
    const int bins = round->bins[axis], new_bins = next->bins[axis];
    double shares[HWI_MOST_BINS];
    find_shares(histogram, bins, round->strata[axis], dimensions, shares);
    const hwi_vegas_map old = *map;
    grading plan = {.edges = old.edges, .bins = bins};
    grade(&plan, shares, next, new_bins);
    place_edges(&plan, place_edges(&plan, 0, 0, NULL) / new_bins, new_bins, map->edges);
    map->edges[new_bins] = 1;
}
