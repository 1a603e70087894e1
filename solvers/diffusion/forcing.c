#include "diffusion/forcing.h"

#include "diffusion/apportion.h"
#include "program/allocate.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Factors are kept for a block of this many steps, counted from the start of their stretch. */
enum { FACTOR_STEPS = 512 };

/* Fewer are worked out at once where that would take longer than this, so that a run can still stop promptly. */
static const double longest_seconds = 0.05;

typedef struct kept_profile {
    struct kept_profile *next;
    hw_view view;
    double values[];
} kept_profile;

struct forcing {
    const quantity *given;
    const axis_order *order;
    hw_lattice lattice;
    hw_expression *factors[2];
    integrand whole;          /* unless it is a product */
    integrand profile, trace; /* those of the two that are not constant */
    cut_cells *cuts;          /* or NULL */
    int normal;
    kept_profile *kept;

    time_span known; /* the factors from its number to before its count */
    hw_index reach;  /* how many to work out next */
    double factor[FACTOR_STEPS];
};

hw_status forcing_create(const problem *task, const material *matter, int face, const hw_options *options,
                         forcing **result)
{
    const geometry *shape = &task->shape;
    const quantity *given = face == BODY ? &task->source : &task->walls[face].value;
    forcing *self = *result = allocate(1, sizeof *self);
    self->given = given;
    self->order = &shape->order;
    self->reach = 1;
    self->lattice = geometry_lattice(shape, face);
    self->normal = face == BODY ? NO_NORMAL : face / 2;
    self->cuts = face == BODY || task->walls[face].kind == WALL_FLUX ? matter->cuts : NULL;
    const bool varies = quantity_varies(given) || (self->cuts && (given->uses[TIME] || given->value != 0));
    const hw_expression *profile = varies ? given->formula : NULL;
    const hw_expression *trace = given->uses[TIME] ? given->formula : NULL;
    if (profile && trace) {
        HW_TRY(hw_expression_separate(given->formula, TIME, &self->factors[0], &self->factors[1]));
        if (!self->factors[0]) return integrand_create(given, given->formula, shape, options, &self->whole);
        profile = self->factors[0];
        trace = self->factors[1];
    }
    if (profile) HW_TRY(integrand_create(given, profile, shape, options, &self->profile));
    return trace ? integrand_create(given, trace, shape, options, &self->trace) : HW_OK;
}

void forcing_destroy(forcing *self)
{
    if (!self) return;
    integrand_release(&self->whole);
    integrand_release(&self->profile);
    integrand_release(&self->trace);
    for (int which = 0; which < 2; which++) hw_expression_destroy(self->factors[which]);
    for (kept_profile *next; self->kept; self->kept = next) {
        next = self->kept->next;
        free(self->kept);
    }
    free(self);
}

bool forcing_is_uniform(const forcing *self)
{
    return !self->whole.quadratures && !self->profile.quadratures;
}

bool forcing_is_product(const forcing *self)
{
    return !self->whole.quadratures;
}

/* The lattice is the whole block even where the stretch ends sooner, so that a longer run has the same means. */
static hw_status work_out_factors(forcing *self, time_span when, hw_index beyond)
{
    const hw_index from = when.number, first = when.number -= when.number % FACTOR_STEPS;
    hw_means_desc request = {.size = sizeof request,
                             .lattice = self->lattice,
                             .lo[TIME] = from - first,
                             .hi = {1, 1, 1, beyond - first},
                             .values = self->factor + (from - first),
                             .stride[TIME] = 1,
                             .flags = HW_MEANS_EACH_CELL};
    for (int axis = 0; axis < 3; axis++) request.lattice.cells[axis] = 1;
    request.lattice.origin[TIME] = time_span_start(when);
    request.lattice.spacing[TIME] = when.length;
    request.lattice.cells[TIME] = FACTOR_STEPS;
    return integrand_means(&self->trace, &request, NULL);
}

/* Only the step's own factor can fail it. */
static hw_status learn_factor(forcing *self, time_span when)
{
    time_span *known = &self->known;
    const hw_index block_end = (when.number / FACTOR_STEPS + 1) * FACTOR_STEPS;
    const hw_index end = when.count < block_end ? when.count : block_end;
    hw_index beyond = when.number + self->reach < end ? when.number + self->reach : end;
    if (when.origin != known->origin || when.length != known->length || when.number != known->count ||
        when.number % FACTOR_STEPS == 0)
        *known = (time_span){when.origin, when.length, when.number, when.number, NULL};
    const double started = omp_get_wtime();
    hw_status status = work_out_factors(self, when, beyond);
    if (status != HW_OK || omp_get_wtime() - started > longest_seconds)
        self->reach = (beyond - when.number + 3) / 4;
    else if (beyond - when.number == self->reach)
        self->reach *= 2;
    if (status != HW_OK && beyond > when.number + 1) status = work_out_factors(self, when, beyond = when.number + 1);
    if (status == HW_OK) known->count = beyond;
    return status;
}

static time_span step_of(time_span when, hw_index number)
{
    return (time_span){when.origin, when.length, number, when.count, NULL};
}

hw_status forcing_factor(forcing *self, time_span when, double *factor)
{
    *factor = self->profile.quadratures ? 1 : self->given->value;
    if (!self->trace.quadratures) return HW_OK;
    if (when.blend) {
        *factor = 0;
        for (hw_index number = 0; number < when.count; number++) {
            double mean;
            HW_TRY(forcing_factor(self, step_of(when, number), &mean));
            *factor += when.blend[number] * mean;
        }
        return HW_OK;
    }
    const time_span *known = &self->known;
    if (when.origin != known->origin || when.length != known->length || when.number < known->number ||
        when.number >= known->count)
        HW_TRY(learn_factor(self, when));
    *factor = self->factor[when.number % FACTOR_STEPS];
    return HW_OK;
}

typedef struct {
    const hw_view *into, *profile; /* the second is NULL for 1 */
    double factor;
} scaling;

static void scale_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const scaling *job = context;
    const double *profile = job->profile ? span_in(job->profile, cells) : NULL, factor = job->factor;
    double *values = span_in(job->into, cells);
    for (int i = 0; i < cells->count; i++) values[i] = profile ? factor * profile[i] : factor;
}

static hw_status integrate(forcing *self, const integrand *formula, hw_lattice lattice, hw_box cells,
                           const hw_view *into)
{
    const hw_means_desc request = integrand_request(lattice, cells, into);
    HW_TRY(integrand_means(formula, &request, NULL));
    return apportion_means(self->cuts, formula, &request, self->normal, cells, into);
}

hw_status forcing_profile(forcing *self, hw_box cells, const hw_view *into)
{
    if (self->profile.quadratures) return integrate(self, &self->profile, self->lattice, cells, into);
    axis_order_each(self->order, cells, scale_span, &(scaling){into, NULL, 1});
    return HW_OK;
}

static hw_status recall_profile(forcing *self, hw_box cells, const hw_view **view)
{
    kept_profile *kept = self->kept;
    while (kept && memcmp(&kept->view.owned, &cells, sizeof cells) != 0) kept = kept->next;
    if (!kept) {
        kept = malloc(sizeof *kept + hw_box_cells(cells) * sizeof(double));
        if (!kept) return hw_error_set(HW_ERR_MEMORY, "out of memory for the values of %s.", self->given->key);
        kept->view = axis_order_packed(self->order, kept->values, cells);
        const hw_status status = forcing_profile(self, cells, &kept->view);
        if (status != HW_OK) {
            free(kept);
            return status;
        }
        kept->next = self->kept;
        self->kept = kept;
    }
    *view = &kept->view;
    return HW_OK;
}

static void add_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const scaling *job = context;
    const double *means = span_in(job->profile, cells);
    double *values = span_in(job->into, cells);
    for (int i = 0; i < cells->count; i++) values[i] += job->factor * means[i];
}

static hw_status blend_means(forcing *self, time_span when, hw_box cells, const hw_view *into)
{
    const hw_view means = axis_order_packed(self->order, malloc(hw_box_cells(cells) * sizeof(double)), cells);
    if (!means.data) return hw_error_set(HW_ERR_MEMORY, "out of memory for the values of %s.", self->given->key);
    hw_status status = HW_OK;
    axis_order_each(self->order, cells, scale_span, &(scaling){into, NULL, 0});
    for (hw_index number = 0; number < when.count && status == HW_OK; number++) {
        status = forcing_means(self, step_of(when, number), cells, &means);
        if (status == HW_OK)
            axis_order_each(self->order, cells, add_span, &(scaling){into, &means, when.blend[number]});
    }
    free(means.data);
    return status;
}

hw_status forcing_means(forcing *self, time_span when, hw_box cells, const hw_view *into)
{
    if (hw_box_cells(cells) == 0) return HW_OK;
    if (!forcing_is_product(self) && when.blend) return blend_means(self, when, cells, into);
    if (!forcing_is_product(self)) {
        hw_lattice lattice = self->lattice;
        lattice.origin[TIME] = time_span_start(when);
        lattice.spacing[TIME] = when.length;
        return integrate(self, &self->whole, lattice, cells, into);
    }
    scaling job = {.into = into};
    HW_TRY(forcing_factor(self, when, &job.factor));
    if (self->profile.quadratures) HW_TRY(recall_profile(self, cells, &job.profile));
    axis_order_each(self->order, cells, scale_span, &job);
    return HW_OK;
}

double forcing_in_cell(forcing *self, time_span when, hw_box cell)
{
    double value;
    const hw_view one = view_packed(&value, cell);
    const hw_status status =
        forcing_is_product(self) ? forcing_factor(self, when, &value) : forcing_means(self, when, cell, &one);
    return status == HW_OK ? value : NAN;
}
