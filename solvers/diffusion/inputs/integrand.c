#include "diffusion/inputs/integrand.h"

#include "program/allocate.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hw_status integrand_create(const quantity *given, const hw_expression *formula, const geometry *shape,
                           const hw_options *options, integrand *self)
{
    const int threads = hw_options_threads(options);
    *self = (integrand){given, shape, allocate(threads, sizeof(hw_quadrature *)), threads};
    for (int thread = 0; thread < threads; thread++)
        HW_TRY(hw_quadrature_create_holding(formula, options, &self->quadratures[thread]));
    return HW_OK;
}

void integrand_release(integrand *self)
{
    for (int thread = 0; thread < self->threads; thread++) hw_quadrature_destroy(self->quadratures[thread]);
    free(self->quadratures);
    *self = (integrand){0};
}

static hw_quadrature *own_quadrature(const integrand *self)
{
    return self->quadratures[omp_get_thread_num()];
}

void integrand_hold(const integrand *self, const double variables[VARIABLES])
{
    hw_quadrature_hold(own_quadrature(self), variables);
}

hw_means_desc integrand_request(hw_lattice lattice, hw_box cells, const hw_view *into)
{
    hw_means_desc request = {.size = sizeof request, .lattice = lattice, .hi[TIME] = 1};
    if (hw_box_cells(cells) == 0) return request;
    request.values = view_at(into, cells.lo);
    for (int axis = 0; axis < 3; axis++) {
        request.lo[axis] = lattice.cells[axis] == 1 ? 0 : cells.lo[axis];
        request.hi[axis] = request.lo[axis] + cells.hi[axis] - cells.lo[axis];
        request.stride[axis] = into->stride[axis];
    }
    return request;
}

/* A length that is short enough, to one digit. */
static double round_down(double length)
{
    const double unit = pow(10, floor(log10(length)));
    return floor(length / unit) * unit;
}

/* Detail along one axis is cheap to follow; along several, the costs multiply. */
static hw_status refuse_detail(const integrand *self, const hw_lattice *lattice, const hw_means_report *report,
                               const char *key, const char *near)
{
    char features[160] = "", needs[200] = "";
    int fine = 0;
    for (int axis = 0; axis <= TIME; axis++)
        fine += report->detail[axis] > 0 && report->detail[axis] < lattice->spacing[axis] / 2;
    for (int axis = 0; axis <= TIME; axis++) {
        const double detail = report->detail[axis], spacing = lattice->spacing[axis];
        if (!(detail > 0) || (fine > 0 && detail >= spacing / 2)) continue;
        const double length = round_down(fmin(detail * (fine == 1 ? 1000 : 4), spacing / 4));
        const char *separator = *features ? " and " : "";
        const size_t said = strlen(features), asked = strlen(needs);
        snprintf(features + said, sizeof features - said, "%s%.1g in %c", separator, detail, "xyzt"[axis]);
        if (axis == TIME)
            snprintf(needs + asked, sizeof needs - asked, "%stime.step = %g", separator, length);
        else
            snprintf(needs + asked, sizeof needs - asked, "%s%.3g cells along %c", separator,
                     ceil(self->shape->size[axis] / length), "xyz"[axis]);
    }
    return run_file_error(self->given->file, key,
                          "has too many %s to integrate: near %s they come about every %s. That needs about %s, or "
                          "give its mean in their place.",
                          report->obstacle == HW_OBSTACLE_JUMPS ? "jumps" : "waves or peaks", near, features, needs);
}

hw_means_report integrand_try(const integrand *self, const hw_means_desc *request)
{
    hw_means_report report;
    if (hw_quadrature_means(own_quadrature(self), request, &report) == HW_ERR_MEMORY) allocated(NULL);
    return report;
}

hw_status integrand_means(const integrand *self, const hw_means_desc *request, bool *unresolved)
{
    hw_means_report report;
    const hw_status status = hw_quadrature_means(own_quadrature(self), request, &report);
    if (unresolved) *unresolved = report.unresolved;
    return status == HW_ERR_FAILED ? integrand_refuse(self, &request->lattice, request->mean, &report) : status;
}

hw_status integrand_refuse(const integrand *self, const hw_lattice *lattice, hw_mean mean,
                           const hw_means_report *report)
{
    const quantity *given = self->given;
    place where;
    memcpy(where.at, report->place, sizeof where.at);
    const place_name near = geometry_name(self->shape, where, given->uses[TIME]);
    if (report->obstacle == HW_OBSTACLE_VALUE) {
        /* A factor may be at fault where the product hides it. */
        const double value = quantity_at(given, where);
        return quantity_refuse(given, self->shape, where, quantity_allows(given, value) ? NAN : value);
    }
    const char *key = quantity_key_at(given, (const double[VARIABLES]){where.at[0], where.at[1], where.at[2]});
    if (report->obstacle != HW_OBSTACLE_UNBOUNDED) return refuse_detail(self, lattice, report, key, near.text);
    if (mean == HW_MEAN_SERIES)
        return run_file_error(given->file, key,
                              "falls to 0 near %s, so that no heat could cross there. Keep it above 0, as with "
                              "max(..., 1e-9), or insulate that wall.",
                              near.text);
    return run_file_error(given->file, key,
                          "has no finite total: it grows without bound near %s. Limit it there, as with min(...).",
                          near.text);
}

hw_status integrand_series(const integrand *self, hw_means_desc request, int axis)
{
    request.mean = HW_MEAN_SERIES;
    request.axis = axis;
    request.flags = HW_MEANS_POSITIVE;
    return integrand_means(self, &request, NULL);
}

double integrand_over(const integrand *self, hw_lattice box, hw_mean mean, int axis)
{
    double value;
    const hw_means_desc request = {sizeof request, box,          .hi = {1, 1, 1, 1},        .values = &value,
                                   .mean = mean,   .axis = axis, .flags = HW_MEANS_POSITIVE};
    hw_means_report report;
    return hw_quadrature_means(own_quadrature(self), &request, &report) == HW_OK ? value : NAN;
}

hw_bounds integrand_bounds(const integrand *self, hw_lattice box)
{
    hw_bounds bounds;
    if (hw_quadrature_bounds(own_quadrature(self), &box, &bounds) == HW_OK) return bounds;
    return (hw_bounds){.least = -INFINITY, .most = INFINITY};
}

uint64_t integrand_surfaces(const integrand *self, hw_lattice box)
{
    uint64_t set;
    if (hw_quadrature_surfaces(own_quadrature(self), &box, &set) != HW_OK) allocated(NULL);
    return set;
}
