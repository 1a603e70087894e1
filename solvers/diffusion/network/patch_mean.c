/* A patch is halved for as long as the bounds of the value on it are far apart, so no spot can hide in it. */
#include "diffusion/network/patch_mean.h"

#include "diffusion/problem/metric.h"

#include <math.h>

/* A convex polygon, in units of the cell. Six planes and the first square leave it at most ten corners. In 2D it is a
 * strip along z. */
typedef struct {
    int count;
    double corners[12][3];
} polygon;

typedef struct {
    const integrand *of;
    const facet *piece;
    hw_lattice middle;
    double value, negligible;
    int across;        /* areas are projected along this axis */
    double area, size; /* of the whole patch, and the sum of the magnitudes so far */
    int splits_left;
} patch;

enum { MOST_SPLITS = 1 << 15 };

/* The part where `sign` * (coordinate - `at`) is not above 0. */
static polygon clip(const polygon *whole, int axis, double at, double sign)
{
    polygon part = {0};
    for (int i = 0; i < whole->count && part.count < 11; i++) {
        const double *from = whole->corners[i], *to = whole->corners[(i + 1) % whole->count];
        const double before = sign * (from[axis] - at), after = sign * (to[axis] - at);
        if (before <= 0) memcpy(part.corners[part.count++], from, sizeof *part.corners);
        if (before * after >= 0) continue;
        for (int k = 0; k < 3; k++)
            part.corners[part.count][k] = from[k] + before / (before - after) * (to[k] - from[k]);
        part.count++;
    }
    return part;
}

/* Of the triangle of corners 0, `last` - 1 and `last`. */
static double triangle_area(const polygon *shape, int last, int across)
{
    const int b = (across + 1) % 3, c = (across + 2) % 3;
    const double *p = shape->corners[0], *q = shape->corners[last - 1], *r = shape->corners[last];
    return fabs((q[b] - p[b]) * (r[c] - p[c]) - (q[c] - p[c]) * (r[b] - p[b])) / 2;
}

static double area_of(const polygon *shape, int across)
{
    double area = 0;
    for (int last = 2; last < shape->count; last++) area += triangle_area(shape, last, across);
    return area;
}

static hw_lattice on_grid(const patch *self, const double low[3], const double high[3])
{
    const geometry *shape = self->of->shape;
    hw_lattice box = self->middle;
    for (int axis = 0; axis < shape->dimensions; axis++) {
        box.origin[axis] = shape->origin[axis] + ((double)self->piece->cell[axis] + low[axis]) * shape->spacing[axis];
        box.spacing[axis] = (high[axis] - low[axis]) * shape->spacing[axis];
    }
    return box;
}

static hw_bounds bounds_in_mid_span(const integrand *of, hw_lattice box)
{
    box.origin[TIME] += box.spacing[TIME] / 2;
    box.spacing[TIME] = 0;
    return integrand_bounds(of, box);
}

/* The axis to halve, and where, or -1 if a few points can stand for the polygon. */
static int choose_split(const patch *self, const polygon *shape, double area, double *at)
{
    double low[3] = {1, 1, 1}, high[3] = {0};
    for (int i = 0; i < shape->count; i++)
        for (int k = 0; k < 3; k++) {
            low[k] = fmin(low[k], shape->corners[i][k]);
            high[k] = fmax(high[k], shape->corners[i][k]);
        }
    const hw_bounds found = bounds_in_mid_span(self->of, on_grid(self, low, high));
    const double spread = found.most - found.least;
    const double gentle = self->splits_left == MOST_SPLITS ? 0.15 : 0.8; /* for one point, and for the rule's */
    if (self->splits_left <= 0 || area < (isfinite(spread) ? 1e-12 : 0.1) * self->area || spread <= self->negligible ||
        spread < gentle * fmax(fabs(found.least), fabs(found.most)) || spread * area <= 3e-3 * self->size)
        return -1;
    int longest = 0;
    for (int axis = 1; axis < self->of->shape->dimensions; axis++)
        if (high[axis] - low[axis] > high[longest] - low[longest]) longest = axis;
    *at = (low[longest] + high[longest]) / 2;
    return longest;
}

/* The plane leaves a round outline slightly, and a value need not exist there. */
static double value_at(const patch *self, const double at[3])
{
    double found;
    const hw_means_desc request = {sizeof request, on_grid(self, at, at), .hi = {1, 1, 1, 1}, .values = &found};
    return integrand_means(self->of, &request, NULL) == HW_OK ? found : self->value;
}

/* Three points in each triangle make it exact for a quadratic. */
static double apply_rule(patch *self, const polygon *shape)
{
    double total = 0;
    for (int last = 2; last < shape->count; last++) {
        const double *corners[3] = {shape->corners[0], shape->corners[last - 1], shape->corners[last]};
        for (int point = 0; point < 3; point++) {
            double at[3];
            for (int k = 0; k < 3; k++)
                at[k] = (corners[0][k] + corners[1][k] + corners[2][k]) / 6 + corners[point][k] / 2;
            total += triangle_area(shape, last, self->across) / 3 * value_at(self, at);
        }
    }
    self->size += fabs(total);
    return total;
}

static double integrate(patch *self, const polygon *shape)
{
    const double area = area_of(shape, self->across);
    double at;
    const int axis = area > 0 ? choose_split(self, shape, area, &at) : -1;
    if (axis < 0) return self->splits_left == MOST_SPLITS ? 0 : apply_rule(self, shape);
    self->splits_left--;
    const polygon low = clip(shape, axis, at, 1), high = clip(shape, axis, at, -1);
    const double first = integrate(self, &low);
    return first + integrate(self, &high);
}

static polygon plane_in_cell(const geometry *shape, const facet *piece, int across)
{
    double normal[3] = {0}, through[3] = {0};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        normal[axis] = piece->normal[axis] * metric_width(shape, axis, piece->cell[axis]);
        through[axis] = (piece->at[axis] - shape->origin[axis]) / shape->spacing[axis] - (double)piece->cell[axis];
    }
    const int b = (across + 1) % 3, c = (across + 2) % 3;
    polygon square = {.count = 4};
    for (int i = 0; i < 4; i++) {
        double *corner = square.corners[i];
        corner[b] = i == 1 || i == 2;
        corner[c] = i >= 2;
        corner[across] = through[across] -
                         (normal[b] * (corner[b] - through[b]) + normal[c] * (corner[c] - through[c])) / normal[across];
    }
    const polygon above = clip(&square, across, 0, -1);
    return clip(&above, across, 1, 1);
}

double patch_negligible(const integrand *of, double start, double length)
{
    hw_lattice whole = {.cells = {1, 1, 1, 1}, .origin[TIME] = start, .spacing[TIME] = length};
    memcpy(whole.origin, of->shape->origin, sizeof of->shape->origin);
    memcpy(whole.spacing, of->shape->size, of->shape->dimensions * sizeof *of->shape->size);
    const hw_bounds found = bounds_in_mid_span(of, whole);
    return isfinite(found.most - found.least) ? 1e-3 * (found.most - found.least) : 0;
}

double patch_mean(const integrand *of, const facet *piece, hw_lattice middle, double value, double negligible)
{
    patch self = {of, piece, middle, value, negligible, facet_axis(piece), .splits_left = MOST_SPLITS};
    const polygon whole = plane_in_cell(of->shape, piece, self.across);
    self.area = area_of(&whole, self.across);
    self.size = self.area * fabs(value);
    const double total = integrate(&self, &whole);
    return self.splits_left == MOST_SPLITS ? value : total / self.area;
}
