#include "diffusion/inputs/product.h"

#include "diffusion/composite/apportion.h"
#include "diffusion/inputs/cells.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Fewer factors are worked out at once where that would take longer than this, so that a run can stop promptly. */
static const double longest_seconds = 0.05;

typedef struct kept_profile {
    struct kept_profile *next;
    hw_view view;
    double values[];
} kept_profile;

hw_box input_site_cells(const input_site *self, hw_box box)
{
    if (hw_box_cells(box) == 0) return box;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index all = self->shape->cells[axis];
        box.lo[axis] -= self->cuts && box.lo[axis] > 0;
        box.hi[axis] = axis == self->normal ? all : box.hi[axis] + (self->cuts && box.hi[axis] < all);
    }
    return box;
}

hw_status input_site_out_of_memory(const input_site *self)
{
    return hw_error_set(HW_ERR_MEMORY, "out of memory for the values of %s.", self->given->key);
}

hw_status product_create(const input_site *site, const hw_expression *profile, const hw_expression *trace,
                         const hw_options *options, product *self)
{
    *self = (product){site, .constant = 1, .reach = 1};
    memcpy(self->support.hi, site->shape->cells, sizeof self->support.hi);
    if (profile) HW_TRY(integrand_create(site->given, profile, site->shape, options, &self->profile));
    return trace ? integrand_create(site->given, trace, site->shape, options, &self->trace) : HW_OK;
}

void product_release(product *self)
{
    integrand_release(&self->profile);
    integrand_release(&self->trace);
    for (kept_profile *next; self->kept; self->kept = next) {
        next = self->kept->next;
        free(self->kept);
    }
}

hw_status product_find_support(product *self)
{
    if (product_is_uniform(self)) return HW_OK;
    HW_TRY(hw_quadrature_support(self->profile.quadratures[0], &self->site->lattice, &self->support));
    self->support = input_site_cells(self->site, self->support);
    return HW_OK;
}

/* The lattice is the whole block even where the segment ends sooner, so that a longer run has the same means. */
static hw_status compute_factors(product *self, time_span when, hw_index beyond)
{
    const hw_index from = when.number, first = when.number -= when.number % FACTOR_STEPS;
    hw_means_desc request = {.size = sizeof request,
                             .lattice = self->site->lattice,
                             .lo[TIME] = from - first,
                             .hi = {1, 1, 1, beyond - first},
                             .values = self->factors + (from - first),
                             .stride[TIME] = 1,
                             .flags = HW_MEANS_EACH_CELL};
    for (int axis = 0; axis < 3; axis++) request.lattice.cells[axis] = 1;
    request.lattice.origin[TIME] = time_span_start(when);
    request.lattice.spacing[TIME] = when.length;
    request.lattice.cells[TIME] = FACTOR_STEPS;
    return integrand_means(&self->trace, &request, NULL);
}

/* Only the step's own factor can fail it. */
static hw_status compute_ahead(product *self, time_span when)
{
    time_span *known = &self->known;
    const hw_index block_end = (when.number / FACTOR_STEPS + 1) * FACTOR_STEPS;
    const hw_index end = when.count < block_end ? when.count : block_end;
    hw_index beyond = when.number + self->reach < end ? when.number + self->reach : end;
    if (when.origin != known->origin || when.length != known->length || when.number != known->count ||
        when.number % FACTOR_STEPS == 0)
        *known = (time_span){when.origin, when.length, when.number, when.number, NULL};
    const double started = omp_get_wtime();
    hw_status status = compute_factors(self, when, beyond);
    if (status != HW_OK || omp_get_wtime() - started > longest_seconds)
        self->reach = (beyond - when.number + 3) / 4;
    else if (beyond - when.number == self->reach)
        self->reach *= 2;
    if (status != HW_OK && beyond > when.number + 1) status = compute_factors(self, when, beyond = when.number + 1);
    if (status == HW_OK) known->count = beyond;
    return status;
}

hw_status product_factor(product *self, time_span when, double *factor)
{
    *factor = self->constant;
    if (!self->trace.quadratures) return HW_OK;
    if (when.blend) {
        *factor = 0;
        for (hw_index number = 0; number < when.count; number++) {
            double mean;
            HW_TRY(product_factor(self, time_span_step(when, number), &mean));
            *factor += when.blend[number] * mean;
        }
        return HW_OK;
    }
    const time_span *known = &self->known;
    if (when.origin != known->origin || when.length != known->length || when.number < known->number ||
        when.number >= known->count)
        HW_TRY(compute_ahead(self, when));
    *factor = self->factors[when.number % FACTOR_STEPS];
    return HW_OK;
}

static hw_status integrate(const product *self, hw_box cells, const hw_view *into)
{
    const input_site *site = self->site;
    const hw_means_desc request = integrand_request(site->lattice, cells, into);
    HW_TRY(integrand_means(&self->profile, &request, NULL));
    return apportion_means(site->cuts, &self->profile, &request, site->normal, cells, into);
}

hw_status product_profile(const product *self, hw_box cells, const hw_view *into)
{
    const hw_box inside = cells_in_both(cells, self->support);
    const bool uniform = product_is_uniform(self);
    if (uniform || hw_box_cells(inside) < hw_box_cells(cells))
        cells_set(&self->site->shape->order, cells, uniform, NULL, into);
    return uniform ? HW_OK : integrate(self, inside, into);
}

/* Drop what the latest one makes needless. */
static void forget_enclosed(kept_profile *latest)
{
    for (kept_profile **link = &latest->next, *old; (old = *link);) {
        if (cells_enclose(latest->view.owned, old->view.owned)) {
            *link = old->next;
            free(old);
        } else {
            link = &old->next;
        }
    }
}

static hw_status keep_profile(product *self, hw_box cells)
{
    kept_profile *kept = malloc(sizeof *kept + hw_box_cells(cells) * sizeof(double));
    if (!kept) return input_site_out_of_memory(self->site);
    kept->view = axis_order_packed(&self->site->shape->order, kept->values, cells);
    const hw_status status = integrate(self, cells, &kept->view);
    if (status != HW_OK) {
        free(kept);
        return status;
    }
    kept->next = self->kept;
    forget_enclosed(self->kept = kept);
    return HW_OK;
}

hw_status product_kept_profile(product *self, hw_box cells, const hw_view **profile)
{
    *profile = NULL;
    if (product_is_uniform(self)) return HW_OK;
    const kept_profile *kept = self->kept;
    while (kept && !cells_enclose(kept->view.owned, cells)) kept = kept->next;
    if (!kept) HW_TRY(keep_profile(self, cells));
    *profile = kept ? &kept->view : &self->kept->view;
    return HW_OK;
}
