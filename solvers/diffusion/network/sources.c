#include "diffusion/network/sources.h"

#include "program/allocate.h"

#include <stdlib.h>

static expression static_law(const input_term *form)
{
    return law_is_dynamic(form->law) ? NULL : form->law;
}

static hw_status fill_profile(const fill_site *site, source_term *self)
{
    const input_term *form = self->form;
    const quantity profile =
        static_law(form)
            ? quantity_derive(&form->profile, FORMULA(site->shape->pool, "a*b", form->profile.formula, form->law))
            : form->profile;
    hw_summary summary;
    HW_TRY(fill_density(site, &profile, *self->fields, NULL));
    HW_TRY(hw_field_summarise(*self->fields, &summary));
    *self->totals = summary.sum;
    return HW_OK;
}

static hw_status create_term(const heat_problem *problem, const equation *whole, const fill_site *site,
                             source_term *self)
{
    const input_term *form = self->form;
    const hw_index *cells = problem->shape.cells;
    hw_grid *grid = site->maps->grid;
    const bool has_field = equation_has_field(whole, problem, form);
    for (int sample = 0; has_field && sample < (form->moves ? whole->samples : 1); sample++)
        HW_TRY(hw_field_create(grid, form->profile.key, HW_F64, 0, &self->fields[sample]));
    HW_TRY(maps_load(site->maps, form->law));
    for (int slot = 0; slot < SUBSTEPS; slot++) self->factors[0][slot] = has_field ? 1 : form->profile.value;
    *self->totals = (double)(cells[0] * cells[1] * cells[2]);
    if (has_field && !form->moves) HW_TRY(fill_profile(site, self));
    if (!form->moves && !form->trace.formula) return HW_OK;
    const expression trace = form->trace.formula;
    self->weighted =
        quantity_derive(&form->profile, form->moves ? fill_weighted(site, form->profile.formula)
                                        : has_field ? trace
                                                    : FORMULA(problem->pool, "a*b", form->profile.formula, trace));
    return hw_error_agree(hw_grid_comm(grid),
                          forcing_create(&self->weighted, site->shape, form->moves ? site->cuts : NULL, BODY,
                                         hw_grid_options(grid), &self->given));
}

static hw_status create_mixed(const fill_site *site, source_term *self)
{
    const input_term *form = self->form;
    if (!law_is_dynamic(form->law) || !law_is_mixed(form->law)) return HW_OK;
    HW_TRY(mixed_term_create(site, &form->profile, form->law, &self->mixed));
    return form->slope ? mixed_term_create(site, &form->profile, form->slope, &self->mixed_slope) : HW_OK;
}

hw_status sources_create(const heat_problem *problem, const equation *form, const fill_site *site, sources *self)
{
    *self = (sources){site, allocate(form->source.count, sizeof *self->terms), .count = form->source.count};
    for (int number = 0; number < self->count; number++) {
        self->terms[number].form = &form->source.list[number];
        self->moves |= form->source.list[number].moves;
        HW_TRY(create_term(problem, form, site, &self->terms[number]));
        HW_TRY(create_mixed(site, &self->terms[number]));
        self->has_mixed |= self->terms[number].mixed != NULL;
    }
    return HW_OK;
}

void sources_release(sources *self)
{
    for (source_term *next = self->terms; next < self->terms + self->count; next++) {
        forcing_destroy(next->given);
        mixed_term_destroy(next->mixed);
        mixed_term_destroy(next->mixed_slope);
        for (int sample = 0; sample < MOST_SAMPLES; sample++) hw_field_destroy(next->fields[sample]);
    }
    free(self->terms);
}

typedef struct {
    const fill_site *site;
    expression law;
} masking;

static void mask_row(const void *context, const row *next)
{
    const masking *job = context;
    double *values = next->values[0], law[SPAN_CELLS];
    const double *fractions = next->values[1];
    const int count = next->cells.count;
    int first = 0;
    while (first < count && values[first] == 0) first++;
    if (first == count) return;
    const bool scales = formula_uses(job->site->body, MAP_SET);
    for (int i = first; fractions && i < count; i++) values[i] *= scales ? fractions[i] : fractions[i] > 0;
    if (job->law) maps_evaluate(job->site->maps, job->law, &next->cells, 0, NULL, law);
    for (int i = first; job->law && i < count; i++) values[i] = values[i] != 0 ? values[i] * law[i] : 0;
    hw_sum_add(next->exact, values + first, count - first);
}

static hw_status sample_profile(const fill_site *site, source_term *self, int sample, time_span when)
{
    const axis_order *order = &site->shape->order;
    hw_field *field = self->fields[sample];
    hw_view view;
    HW_TRY(axis_order_map(order, field, HW_WRITE, &view));
    const hw_status status = forcing_means(self->given, when, view.owned, &view);
    hw_field_unmap(field);
    HW_TRY(hw_error_agree(hw_grid_comm(site->maps->grid), status));
    row_totals found;
    HW_TRY(rows_each(
        &(row_pass){order, mask_row, &(masking){site, static_law(self->form)}, 1, {field, site->fractions}}, &found));
    self->totals[sample] = found.exact;
    return HW_OK;
}

hw_status sources_prepare(sources *self, const schedule *when)
{
    for (source_term *next = self->terms; next < self->terms + self->count; next++) {
        if (next->given && !next->form->moves) HW_TRY(schedule_trace(when, next->given, *next->factors));
        if (!next->form->moves) continue;
        time_span samples[MOST_SAMPLES];
        const int count = schedule_samples(when, samples);
        for (int sample = 0; sample < count; sample++)
            HW_TRY(sample_profile(self->site, next, sample, samples[sample]));
        schedule_weigh(when, next->factors);
    }
    return HW_OK;
}

/* The profile of a mixed term only says where it holds, so it has neither a trace nor t in it. */
hw_status sources_integrate(sources *self, double negligible)
{
    for (source_term *next = self->terms; next < self->terms + self->count && self->negligible == 0; next++) {
        if (!next->mixed) continue;
        memset(next->factors, 0, sizeof next->factors);
        if (*next->fields) HW_TRY(rows_copy(&self->site->shape->order, *next->fields, NULL));
    }
    self->negligible = negligible;
    return HW_OK;
}

void sources_each_mean(const sources *self, mixed_request request)
{
    request.negligible = self->negligible;
    for (const source_term *next = self->terms; next < self->terms + self->count && self->negligible > 0; next++)
        if (next->mixed) mixed_term_each(next->mixed, &request);
}

double sources_total(const sources *self, int slot)
{
    double total = 0;
    for (const source_term *next = self->terms; next < self->terms + self->count; next++)
        for (int sample = 0; sample < MOST_SAMPLES && !law_is_dynamic(next->form->law); sample++)
            total += next->factors[sample][slot] * next->totals[sample];
    return total;
}
