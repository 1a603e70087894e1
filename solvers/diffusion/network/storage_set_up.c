/* storage_create: a capacity and latent heats, as amounts in the cells times functions of u. */
#include "diffusion/network/storage.h"

typedef struct {
    storage *result;
    const body_cells *body;
    const fill_site *site;
    double origin;
} builder;

static hw_status fill_store(const builder *self, const quantity *amount, heat_store *store)
{
    const fill_site *site = self->site;
    store->uniform = amount->value;
    if (quantity_is_constant(amount) && (amount->value == 0 || (!site->cuts && !site->volumes))) return HW_OK;
    HW_TRY(cell_array_create(site->maps->grid, &site->shape->order, amount->key, site->fractions != NULL,
                             &store->amounts));
    HW_TRY(fill_density(site, amount, store->amounts.field, NULL));
    return body_lend(self->body, &store->amounts);
}

static hw_status add_store(const builder *self, const quantity *amount, heat_store **added)
{
    storage *result = self->result;
    *added = &result->stores[result->count];
    if (result->count == MOST_STORES)
        return run_file_error(
            amount->file, amount->key,
            "has, with the regions' own and the melting ranges, over %d different laws. That is the limit.",
            MOST_STORES);
    result->count++;
    return fill_store(self, amount, *added);
}

static hw_status add_law(const builder *self, const term *part)
{
    heat_store *added;
    HW_TRY(add_store(self, &part->profile, &added));
    if (!formula_uses(part->law, ~STATE_SET))
        return enthalpy_create(part->law, self->origin, self->site->shape->pool, &added->table);
    added->law = part->law;
    self->result->has_laws = true;
    return maps_load(self->site->maps, part->law);
}

/* Maps stay in the amounts. */
static hw_status add_capacity(const builder *self, const quantity *given)
{
    if (!given->uses[STATE] && !given->uses[TIME]) return fill_store(self, given, &self->result->constant);
    term_list terms;
    HW_TRY(terms_expand(given, self->site->shape->pool, STATE_SET | TIME_SET, &terms));
    for (const term *part = terms.list; part < terms.list + terms.count; part++)
        HW_TRY(part->law ? add_law(self, part) : fill_store(self, &part->profile, &self->result->constant));
    return HW_OK;
}

static hw_status check_melting_ranges(const builder *self, const quantity *lacking)
{
    if (formula_is(lacking->formula, 0)) return HW_OK;
    heat_store store = {0};
    hw_summary summary = {.sum = lacking->value};
    hw_status status = fill_store(self, lacking, &store);
    if (status == HW_OK && store.amounts.field) status = hw_field_summarise(store.amounts.field, &summary);
    cell_array_release(&store.amounts);
    if (status != HW_OK || summary.sum == 0) return status;
    return run_file_error(lacking->file, lacking->key,
                          "or a region's own has no melting range in a part of the body. Give melting beside it.");
}

static hw_status add_latent_heats(const builder *self, const substance *body)
{
    for (const phase_change *change = body->changes; change < body->changes + body->change_count; change++) {
        heat_store *added;
        HW_TRY(add_store(self, &change->latent_heat, &added));
        added->table = enthalpy_create_melting(change->range);
        added->is_latent = self->result->has_latent = true;
    }
    return body->change_count > 0 ? check_melting_ranges(self, &body->heat_without_range) : HW_OK;
}

static void invert_row(const void *context, const row *next)
{
    const double *capacity = next->values[1], uniform = *(const double *)context;
    for (int i = 0; i < next->cells.count; i++) {
        const double value = capacity ? capacity[i] : uniform;
        next->values[0][i] = value > 0 ? 1 / value : 0;
    }
}

hw_status storage_create(const equation *form, const body_cells *body, const fill_site *site, double origin,
                         storage *self)
{
    const heat_problem *problem = body->problem;
    const builder job = {self, body, site, origin};
    *self = (storage){.maps = site->maps};
    if (problem->scheme == SCHEME_STEADY) return HW_OK;
    HW_TRY(add_capacity(&job, &problem->body.capacity));
    HW_TRY(add_latent_heats(&job, &problem->body));
    const bool has_stages = problem->scheme == SCHEME_EXPLICIT || problem->scheme == SCHEME_ADAPTIVE;
    if (form->has_enthalpy || form->even_capacity || !has_stages) return HW_OK;
    HW_TRY(hw_field_create(site->maps->grid, "reciprocal capacity", HW_F64, 0, &self->reciprocals));
    return rows_each(&(row_pass){&site->shape->order,
                                 invert_row,
                                 &self->constant.uniform,
                                 1,
                                 {self->reciprocals, self->constant.amounts.field}},
                     NULL);
}

void storage_release(storage *self)
{
    cell_array_release(&self->constant.amounts);
    for (heat_store *next = self->stores; next < self->stores + self->count; next++) {
        cell_array_release(&next->amounts);
        enthalpy_destroy(next->table);
    }
    hw_field_destroy(self->reciprocals);
}
