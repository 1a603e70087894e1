#include "diffusion/network/equation.h"

#include "diffusion/network/sharp_laws.h"
#include "diffusion/problem/metric.h"

#include <math.h>

/* A sum of more products than this is integrated as one moving profile. */
enum { MOST_PRODUCTS = 4 };

static hw_status add_input(const term *from, expression profile, expression trace, formula_pool *pool,
                           input_terms *self)
{
    if (self->count == MOST_SOURCES)
        return run_file_error(from->profile.file, from->profile.key,
                              "has, with the regions' own, over %d terms that differ in how they depend on u, t and "
                              "maps. That is the limit.",
                              MOST_SOURCES);
    input_term *added = &self->list[self->count++];
    *added =
        (input_term){quantity_derive(&from->profile, profile), .law = from->law, .reach = law_reach(from->law, pool)};
    added->moves = added->profile.uses[TIME];
    if (trace) added->trace = quantity_derive(&from->profile, trace);
    if (!formula_uses(from->law, STATE_SET)) return HW_OK;
    hw_expression *slope;
    HW_TRY(hw_expression_derivative(from->law, STATE, &slope));
    added->slope = formula_keep(pool, slope);
    return HW_OK;
}

static hw_status split_in_time(const term *from, formula_pool *pool, input_terms *self)
{
    const expression whole = from->profile.formula;
    if (!formula_uses(whole, TIME_SET)) return add_input(from, whole, NULL, pool, self);
    if (!formula_uses(whole, SPACE_SET)) return add_input(from, formula_number(pool, 1), whole, pool, self);
    hw_products products;
    HW_TRY(hw_expression_expand(whole, TIME_SET, &products));
    const bool is_apart = !products.rest && products.count <= MOST_PRODUCTS;
    hw_status status = is_apart ? HW_OK : add_input(from, whole, NULL, pool, self);
    for (int64_t number = 0; is_apart && number < products.count && status == HW_OK; number++) {
        const hw_product *next = &products.terms[number];
        const bool changes = formula_uses(next->alone, TIME_SET);
        status = add_input(from, FORMULA(pool, changes ? "a" : "a*b", next->without, next->alone),
                           changes ? FORMULA(pool, "a", next->alone) : NULL, pool, self);
    }
    hw_products_release(&products);
    return status;
}

hw_status equation_split_input(const quantity *given, formula_pool *pool, input_terms *self)
{
    term_list terms;
    self->count = 0;
    if (!given->formula) return HW_OK;
    HW_TRY(terms_expand(given, pool, STATE_SET | MAP_SET, &terms));
    for (int number = 0; number < terms.count; number++) HW_TRY(split_in_time(&terms.list[number], pool, self));
    return HW_OK;
}

static hw_status find_potential(formula_pool *pool, conduction *self)
{
    self->has_potential = self->law_count == 0;
    if (self->law_count == 0 || formula_uses(*self->laws, ~STATE_SET)) return HW_OK;
    const expression law =
        formula_replace(pool, *self->laws, (const expression[VARIABLES]){[STATE] = formula_variable(pool, 0)});
    hw_expression *slope;
    HW_TRY(hw_expression_derivative(law, 0, &slope));
    if (formula_uses(formula_keep(pool, slope), UINT32_MAX)) return HW_OK;
    hw_quadrature *quadrature;
    hw_bounds bounds;
    HW_TRY(hw_quadrature_create(law, NULL, &quadrature));
    const hw_status status = hw_quadrature_bounds(quadrature, &(hw_lattice){{-1e100}, {2e100}, {1, 1, 1, 1}}, &bounds);
    hw_quadrature_destroy(quadrature);
    self->potential[0] = 2 * formula_constant(law); /* the links' conductance is halved */
    self->potential[1] = formula_constant(slope);
    self->has_potential = status == HW_OK && bounds.surfaces == 0 && isfinite(self->potential[0] + self->potential[1]);
    return status;
}

static hw_status split_conduction(const heat_problem *problem, int axis, conduction *self)
{
    self->given = &problem->body.conductivity[axis];
    HW_TRY(terms_by_phase(self->given, problem->pool, TIME_SET | STATE_SET | MAP_SET, &self->phases));
    const term *phases = self->phases.list;
    for (const term *phase = phases; phase < phases + self->phases.count; phase++) {
        if (!law_is_dynamic(phase->law)) continue;
        if (self->law_count == MOST_LAWS)
            return run_file_error(problem->file, self->given->key,
                                  "has, with the regions' own, over %d different laws in u or t. That is the limit.",
                                  MOST_LAWS);
        HW_TRY(sharp_law_mean(phase->law, problem->pool, &self->means[self->law_count]));
        self->reaches[self->law_count] = law_reach(phase->law, problem->pool);
        self->laws[self->law_count++] = phase->law;
    }
    const bool is_single = self->phases.count == 1 && !law_is_local(phases->law) && !problem->regions.has_contacts;
    const bool is_even = quantity_is_constant(&phases->profile) && phases->profile.value > 0 &&
                         problem->body.is_isotropic && metric_is_plain(&problem->shape) &&
                         !problem->regions.has_outside;
    self->form = is_single && is_even                ? LINKS_UNIFORM
                 : is_single || self->law_count == 0 ? LINKS_FACTORED
                                                     : LINKS_MIXED;
    return self->form == LINKS_UNIFORM ? find_potential(problem->pool, self) : HW_OK;
}

static bool has_uneven_cells(const equation *self, const heat_problem *problem)
{
    return self->may_be_cut || !metric_is_plain(&problem->shape) || problem->regions.has_outside;
}

hw_status equation_create(const heat_problem *problem, equation *self)
{
    const substance *body = &problem->body;
    *self = (equation){.samples = problem->scheme == SCHEME_ADAPTIVE ? 3 : 1};
    for (int axis = 0; axis < problem->shape.dimensions; axis++) {
        HW_TRY(split_conduction(problem, axis, &self->axes[axis]));
        self->conducts_by_law |= self->axes[axis].law_count > 0;
    }
    /* Shares go by a conductivity's profile, which knows nothing of maps or of what is outside the body. */
    self->may_be_cut =
        body->is_isotropic && quantity_is_integrated(body->conductivity) && !problem->regions.has_outside;
    self->has_enthalpy = body->capacity.uses[STATE] || body->capacity.uses[TIME] || body->change_count > 0;
    self->even_capacity = quantity_is_constant(&body->capacity) && !has_uneven_cells(self, problem);
    HW_TRY(equation_split_input(&body->source, problem->pool, &self->source));
    for (int number = 0; number < self->source.count; number++)
        self->heats_by_state |= self->source.list[number].slope != NULL;
    return HW_OK;
}

bool equation_has_field(const equation *self, const heat_problem *problem, const input_term *source)
{
    return has_uneven_cells(self, problem) || quantity_varies(&source->profile) ||
           (source->law && !law_is_dynamic(source->law));
}
