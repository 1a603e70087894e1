#include "diffusion/inputs/moving.h"

#include "diffusion/composite/apportion.h"
#include "diffusion/inputs/cells.h"

#include <stdlib.h>

static hw_status open_view(void *context, hw_box box, hw_view *view)
{
    (void)box;
    *view = *(hw_view *)context;
    return HW_OK;
}

box_sink box_sink_into(hw_view *view)
{
    return (box_sink){open_view, view};
}

hw_status moving_create(const input_site *site, const hw_expression *formula, const hw_options *options,
                        moving_input *self)
{
    self->site = site;
    HW_TRY(integrand_create(site->given, formula, site->shape, options, &self->formula));
    return hw_footprint_create(formula, options, &self->footprint);
}

void moving_release(moving_input *self)
{
    integrand_release(&self->formula);
    hw_footprint_destroy(self->footprint);
}

static hw_lattice lattice_of_step(const input_site *site, time_span when)
{
    hw_lattice lattice = site->lattice;
    lattice.origin[TIME] = time_span_start(when);
    lattice.spacing[TIME] = when.length;
    return lattice;
}

static hw_status find_terms(moving_input *self, time_span when, hw_box cells, int64_t *count)
{
    const input_site *site = self->site;
    const int *order = site->shape->order.user;
    hw_footprint_desc desc = {sizeof desc, site->lattice, when.number, cells, order[order[0] == site->normal]};
    desc.lattice.origin[TIME] = when.origin;
    desc.lattice.spacing[TIME] = when.length;
    desc.lattice.cells[TIME] = when.count;
    if (site->normal != NO_NORMAL) {
        desc.cells.lo[site->normal] = 0;
        desc.cells.hi[site->normal] = 1;
    }
    hw_means_report report;
    const hw_status status = hw_footprint_find(self->footprint, &desc, count, &report);
    if (status != HW_ERR_FAILED) return status;
    return integrand_refuse(&self->formula, &desc.lattice, HW_MEAN_ARITHMETIC, &report);
}

static hw_status add_terms(const moving_input *self, int64_t count, hw_box cells, box_sink sink)
{
    input_site uncut = *self->site;
    uncut.cuts = NULL;
    for (int64_t term = 0; term < count; term++) {
        const hw_box box = cells_in_both(cells, input_site_cells(&uncut, hw_footprint_box(self->footprint, term)));
        if (hw_box_cells(box) == 0) continue;
        hw_view view;
        HW_TRY(sink.open(sink.context, box, &view));
        hw_footprint_add(self->footprint, term, view_at(&view, box.lo), view.stride);
    }
    return HW_OK;
}

/* The terms are added up in `sum`, which starts as zeros, and are then apportioned together. */
static hw_status add_apportioned(const moving_input *self, time_span when, int64_t count, hw_box cells, hw_view sum,
                                 box_sink sink)
{
    const input_site *site = self->site;
    const hw_means_desc request = integrand_request(lattice_of_step(site, when), sum.owned, &sum);
    hw_view view;
    HW_TRY(add_terms(self, count, cells, box_sink_into(&sum)));
    HW_TRY(apportion_part(site->cuts, &self->formula, &request, site->normal, cells, &sum));
    HW_TRY(sink.open(sink.context, sum.owned, &view));
    cells_add(&site->shape->order, sum.owned, 1, &sum, &view);
    return HW_OK;
}

hw_status moving_add(moving_input *self, time_span when, hw_box cells, box_sink sink)
{
    const input_site *site = self->site;
    int64_t count;
    HW_TRY(find_terms(self, when, cells, &count));
    if (!site->cuts) return add_terms(self, count, cells, sink);
    hw_box all = {{0}, {0}};
    for (int64_t term = 0; term < count; term++) all = cells_around_both(all, hw_footprint_box(self->footprint, term));
    all = cells_in_both(cells, input_site_cells(site, all));
    if (hw_box_cells(all) == 0) return HW_OK;
    const hw_view sum = axis_order_packed(&site->shape->order, calloc(hw_box_cells(all), sizeof(double)), all);
    const hw_status status =
        sum.data ? add_apportioned(self, when, count, cells, sum, sink) : input_site_out_of_memory(site);
    free(sum.data);
    return status;
}
