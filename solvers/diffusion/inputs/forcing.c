#include "diffusion/inputs/forcing.h"

#include "diffusion/composite/apportion.h"
#include "diffusion/inputs/cells.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

struct forcing {
    input_site site;
    hw_products expanded;
    product *products;
    int count;
    moving_input moving; /* its footprint is NULL if there is none */
};

static hw_status create_single(forcing *self, bool varies, const hw_options *options)
{
    const quantity *given = self->site.given;
    self->products = allocate(self->count = 1, sizeof *self->products);
    HW_TRY(product_create(&self->site, varies ? given->formula : NULL, given->uses[TIME] ? given->formula : NULL,
                          options, self->products));
    if (!varies) self->products->constant = given->value;
    return HW_OK;
}

static bool varies_in_space(const hw_expression *formula)
{
    return hw_expression_uses(formula, 0) || hw_expression_uses(formula, 1) || hw_expression_uses(formula, 2);
}

/* In a sum, a profile that does not vary is 1. */
static hw_status create_products(forcing *self, const hw_options *options)
{
    const bool is_sum = self->expanded.count > 1 || self->expanded.rest;
    self->products = allocate(self->expanded.count, sizeof *self->products);
    for (const hw_product *term = self->expanded.terms; self->count < self->expanded.count; term++) {
        product *added = &self->products[self->count++];
        const bool has_profile = !is_sum || self->site.cuts || varies_in_space(term->without);
        HW_TRY(product_create(&self->site, has_profile ? term->without : NULL, term->alone, options, added));
        if (is_sum) HW_TRY(product_find_support(added));
        for (; added > self->products && hw_box_cells(added->support) > hw_box_cells(added[-1].support); added--) {
            const product smaller = added[-1];
            added[-1] = *added;
            *added = smaller;
        }
    }
    return HW_OK;
}

static void release_products(forcing *self)
{
    for (; self->count > 0; self->count--) product_release(&self->products[self->count - 1]);
}

static bool keeps_too_much(const forcing *self)
{
    const hw_index *cells = self->site.shape->cells;
    hw_index kept = 0;
    for (const product *term = self->products; term < self->products + self->count; term++)
        kept += product_is_uniform(term) ? 0 : hw_box_cells(term->support);
    return kept > MOST_PROFILES * cells[0] * cells[1] * cells[2];
}

hw_status forcing_create(const quantity *given, const geometry *shape, cut_cells *cuts, int face,
                         const hw_options *options, forcing **result)
{
    forcing *self = *result = allocate(1, sizeof *self);
    self->site = (input_site){given, shape, geometry_lattice(shape, face), cuts, face == BODY ? NO_NORMAL : face / 2};
    const bool varies = quantity_varies(given) || (cuts && (given->uses[TIME] || given->value != 0));
    if (!varies || !given->uses[TIME]) return create_single(self, varies, options);
    HW_TRY(hw_expression_expand(given->formula, TIME_SET, &self->expanded));
    HW_TRY(create_products(self, options));
    if (keeps_too_much(self)) release_products(self);
    const hw_expression *rest = self->count > 0 ? self->expanded.rest : given->formula;
    return rest ? moving_create(&self->site, rest, options, &self->moving) : HW_OK;
}

void forcing_destroy(forcing *self)
{
    if (!self) return;
    moving_release(&self->moving);
    release_products(self);
    free(self->products);
    hw_products_release(&self->expanded);
    free(self);
}

bool forcing_is_product(const forcing *self)
{
    return self->count == 1 && !self->moving.footprint;
}

bool forcing_is_uniform(const forcing *self)
{
    return forcing_is_product(self) && product_is_uniform(self->products);
}

hw_status forcing_profile(forcing *self, hw_box cells, const hw_view *into)
{
    return product_profile(self->products, cells, into);
}

hw_status forcing_factor(forcing *self, time_span when, double *factor)
{
    return product_factor(self->products, when, factor);
}

product *forcing_product(forcing *self, int number)
{
    return number < self->count ? &self->products[number] : NULL;
}

bool forcing_has_more(const forcing *self, int skipped)
{
    return self->count > skipped || self->moving.footprint;
}

static hw_status add_products(forcing *self, int skipped, time_span when, hw_box cells, box_sink sink)
{
    for (product *term = self->products + skipped; term < self->products + self->count; term++) {
        const hw_box box = cells_in_both(cells, term->support);
        double factor = 0;
        if (hw_box_cells(box) > 0) HW_TRY(product_factor(term, when, &factor));
        if (factor == 0) continue;
        hw_view view;
        const hw_view *profile;
        HW_TRY(product_kept_profile(term, box, &profile));
        HW_TRY(sink.open(sink.context, box, &view));
        cells_add(&self->site.shape->order, box, factor, profile, &view);
    }
    return HW_OK;
}

hw_status forcing_add(forcing *self, int skipped, time_span when, hw_box cells, box_sink sink)
{
    HW_TRY(add_products(self, skipped, when, cells, sink));
    return self->moving.footprint ? moving_add(&self->moving, when, cells, sink) : HW_OK;
}

static hw_status add_moving_blend(forcing *self, time_span when, hw_box cells, const hw_view *into)
{
    const axis_order *order = &self->site.shape->order;
    hw_view means = axis_order_packed(order, malloc(hw_box_cells(cells) * sizeof(double)), cells);
    if (!means.data) return input_site_out_of_memory(&self->site);
    hw_status status = HW_OK;
    for (hw_index number = 0; number < when.count && status == HW_OK; number++) {
        cells_set(order, cells, 0, NULL, &means);
        status = moving_add(&self->moving, time_span_step(when, number), cells, box_sink_into(&means));
        if (status == HW_OK) cells_add(order, cells, when.blend[number], &means, into);
    }
    free(means.data);
    return status;
}

static hw_status set_product(forcing *self, time_span when, hw_box cells, const hw_view *into)
{
    double factor;
    const hw_view *profile;
    HW_TRY(product_factor(self->products, when, &factor));
    HW_TRY(product_kept_profile(self->products, cells, &profile));
    cells_set(&self->site.shape->order, cells, factor, profile, into);
    return HW_OK;
}

hw_status forcing_means(forcing *self, time_span when, hw_box cells, const hw_view *into)
{
    if (hw_box_cells(cells) == 0) return HW_OK;
    if (forcing_is_product(self)) return set_product(self, when, cells, into);
    hw_view sum = *into;
    cells_set(&self->site.shape->order, cells, 0, NULL, into);
    if (!when.blend) return forcing_add(self, 0, when, cells, box_sink_into(&sum));
    HW_TRY(add_products(self, 0, when, cells, box_sink_into(&sum)));
    return self->moving.footprint ? add_moving_blend(self, when, cells, into) : HW_OK;
}

double forcing_in_cell(forcing *self, time_span when, hw_box cell)
{
    double value;
    const hw_view one = view_packed(&value, cell);
    const hw_status status =
        forcing_is_product(self) ? forcing_factor(self, when, &value) : forcing_means(self, when, cell, &one);
    return status == HW_OK ? value : NAN;
}
