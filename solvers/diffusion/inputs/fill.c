#include "diffusion/inputs/fill.h"

#include "diffusion/composite/apportion.h"
#include "diffusion/inputs/inspect.h"
#include "diffusion/inputs/sampling_error.h"
#include "diffusion/inputs/terms.h"
#include "diffusion/problem/metric.h"

typedef struct {
    const fill_site *site;
    hw_mean mean; /* an arithmetic one is of a density */
    expression weight;
    bool *unresolved;
    int flags;
} filling;

expression fill_weighted(const fill_site *site, expression density)
{
    if (site->body && !formula_uses(site->body, MAP_SET))
        density = FORMULA(site->shape->pool, "a ? b : 0", site->body, density);
    return metric_weigh(site->shape, density, BODY);
}

static hw_status integrate(const filling *how, const quantity *given, expression formula, hw_field *field)
{
    const fill_site *site = how->site;
    const hw_grid *grid = hw_field_grid(field);
    hw_view view;
    HW_TRY(axis_order_map(&site->shape->order, field, HW_WRITE, &view));
    hw_means_desc request = integrand_request(geometry_lattice(site->shape, BODY), view.owned, &view);
    const bool may_vanish = site->body || site->shape->kind != CARTESIAN;
    request.mean = how->mean;
    request.flags = how->flags;
    if (given->flags & QUANTITY_POSITIVE) request.flags = may_vanish ? HW_MEANS_EACH_CELL : HW_MEANS_POSITIVE;
    request.weight = how->weight;
    integrand means;
    bool unresolved = false;
    hw_status status = integrand_create(given, formula, site->shape, hw_grid_options(grid), &means);
    if (status == HW_OK) status = integrand_means(&means, &request, &unresolved);
    if (status == HW_OK) status = apportion_means(site->cuts, &means, &request, NO_NORMAL, view.owned, &view);
    if (how->unresolved) *how->unresolved |= unresolved;
    integrand_release(&means);
    hw_field_unmap(field);
    return hw_error_agree(hw_grid_comm(grid), status);
}

typedef struct {
    const cell_maps *maps;
    double factor;
    expression law;
    bool adds;
} term_sum;

/* The fields are the sum, and two factors that may be NULL. A law need have no value where its profile is 0. */
static void add_row(const void *context, const row *next)
{
    const term_sum *job = context;
    double *sum = next->values[0], law[SPAN_CELLS];
    const double *first = next->values[1], *second = next->values[2];
    if (job->law) maps_evaluate(job->maps, job->law, &next->cells, 0, NULL, law);
    for (int i = 0; i < next->cells.count; i++) {
        const double profile = job->factor * (first ? first[i] : 1) * (second ? second[i] : 1);
        const double value = job->law && profile != 0 ? profile * law[i] : profile;
        sum[i] = job->adds ? sum[i] + value : value;
    }
}

typedef struct {
    const mixed_term *term;
    double negligible;
} mixed_sum;

static void add_mixed_row(const void *context, const row *next)
{
    const mixed_sum *job = context;
    mixed_term_add_to_row(job->term, &(mixed_request){.negligible = job->negligible}, &next->cells, NULL, 1,
                          next->values[0]);
}

/* A law of maps and the place is integrated cell by cell, if the centres will not do. */
static hw_status add_if_unresolved(const fill_site *site, const term *added, bool is_first, hw_field *sum,
                                   bool *is_added)
{
    const axis_order *order = &site->shape->order;
    mixed_term *part;
    sampling_error found = {0};
    hw_status status = mixed_term_create(site, &added->profile, added->law, &part);
    if (status == HW_OK) status = sampling_error_find(&(sampling_survey){part, .must_be_finite = true}, &found);
    *is_added = !sampling_is_resolved(found);
    const mixed_sum job = {part, sampling_negligible(site->shape, 1e-7 * found.size)};
    if (status == HW_OK && *is_added && is_first) status = rows_copy(order, sum, NULL);
    if (status == HW_OK && *is_added) status = rows_each(&(row_pass){order, add_mixed_row, &job, 1, {sum}}, NULL);
    mixed_term_destroy(part);
    return status;
}

static hw_status add_term(const filling *how, const term *added, bool is_first, hw_field *sum)
{
    const fill_site *site = how->site;
    const quantity *profile = &added->profile;
    const bool is_density = how->mean == HW_MEAN_ARITHMETIC && !how->unresolved;
    const bool is_even = quantity_is_constant(profile) && !site->cuts;
    bool is_added = false;
    if (is_density && law_is_mixed(added->law)) HW_TRY(add_if_unresolved(site, added, is_first, sum, &is_added));
    if (is_added) return HW_OK;
    hw_field *means = is_first ? sum : NULL,
             *body = is_density && formula_uses(site->body, MAP_SET) ? site->fractions : NULL;
    term_sum job = {site->maps, is_even ? profile->value : 1, added->law, !is_first};
    row_pass pass = {&site->shape->order, add_row, &job, 1, {sum, is_density ? site->volumes : NULL}};
    if (is_even) return rows_each(&pass, NULL);
    if (!means) HW_TRY(hw_field_create(hw_field_grid(sum), profile->key, HW_F64, 0, &means));
    hw_status status =
        integrate(how, profile, is_density ? fill_weighted(site, profile->formula) : profile->formula, means);
    pass.fields[1] = means;
    pass.fields[2] = body;
    if (status == HW_OK && (added->law || body || !is_first)) status = rows_each(&pass, NULL);
    if (!is_first) hw_field_destroy(means);
    return status;
}

static hw_status fill(const filling *how, const quantity *given, hw_field *field)
{
    const fill_site *site = how->site;
    const bool is_density = how->mean == HW_MEAN_ARITHMETIC && !how->unresolved;
    if (given->map && !(is_density && site->volumes)) return maps_read(site->maps, given->map, field);
    HW_TRY(maps_load(site->maps, given->formula));
    /* A map's values belong to the cells, so they are not apportioned. */
    fill_site own = *site;
    filling whole = *how;
    if (given->maps) own.cuts = NULL;
    whole.site = &own;
    term_list terms;
    HW_TRY(terms_expand(given, site->shape->pool, MAP_SET, &terms));
    if (terms.count == 0) return rows_copy(&site->shape->order, field, NULL);
    for (int number = 0; number < terms.count; number++)
        HW_TRY(add_term(&whole, &terms.list[number], number == 0, field));
    return HW_OK;
}

hw_status fill_density(const fill_site *site, const quantity *given, hw_field *field, double range[2])
{
    HW_TRY(fill(&(filling){site, .mean = HW_MEAN_ARITHMETIC}, given, field));
    return inspect_cells(given, site->shape, site->fractions, field, range);
}

hw_status fill_centres(const fill_site *site, const quantity *given, hw_field *field, double range[2])
{
    HW_TRY(fill(&(filling){&(fill_site){site->shape, .maps = site->maps}, .mean = HW_MEAN_CENTRE}, given, field));
    return inspect_cells(given, site->shape, NULL, field, range);
}

/* What a mean of the initial state is weighted by, or NULL. A weight must be positive, even outside the body. */
static expression state_weight(const fill_site *site, const quantity *capacity, expression body)
{
    const geometry *shape = site->shape;
    const bool is_weighed = quantity_is_integrated(capacity) && !capacity->uses[STATE];
    if (!is_weighed && !body && shape->kind == CARTESIAN) return NULL;
    expression weight = is_weighed ? capacity->formula : formula_number(shape->pool, 1);
    if (body) weight = FORMULA(shape->pool, "a ? b : 1e-100", body, weight);
    return shape->kind == CARTESIAN ? weight : metric_weigh(shape, weight, BODY);
}

static void divide_row(const void *context, const row *next)
{
    (void)context;
    for (int i = 0; i < next->cells.count; i++) next->values[0][i] /= next->values[1][i];
}

/* The quadrature weights only the cells that it splits, but a radius matters in all of them. */
static hw_status average_state(filling how, const quantity *given, hw_field *u)
{
    const geometry *shape = how.site->shape;
    how.mean = HW_MEAN_ARITHMETIC;
    if (shape->kind == CARTESIAN) return fill(&how, given, u);
    const quantity weight = quantity_derive(given, how.weight);
    const quantity heat = quantity_derive(given, FORMULA(shape->pool, "a*b", given->formula, how.weight));
    how.weight = NULL;
    how.flags = HW_MEANS_EACH_CELL;
    HW_TRY(fill(&how, &heat, u));
    hw_field *weights;
    HW_TRY(hw_field_create(hw_field_grid(u), "weights", HW_F64, 0, &weights));
    hw_status status = fill(&how, &weight, weights);
    if (status == HW_OK) status = rows_each(&(row_pass){&shape->order, divide_row, NULL, 1, {u, weights}}, NULL);
    hw_field_destroy(weights);
    return status;
}

/* Whether it has no jump or kink anywhere in the grid. */
static hw_status find_smoothness(const geometry *shape, const quantity *given, bool *is_smooth)
{
    const hw_lattice whole = geometry_lattice(shape, BODY);
    hw_quadrature *quadrature;
    hw_bounds bounds = {0};
    HW_TRY(hw_quadrature_create(given->formula, NULL, &quadrature));
    const hw_status status = hw_quadrature_bounds(quadrature, &whole, &bounds);
    hw_quadrature_destroy(quadrature);
    *is_smooth = bounds.surfaces == 0;
    return status;
}

static hw_status fill_within(const fill_site *site, expression body, const quantity *initial, const quantity *capacity,
                             hw_field *u, filled_state *state)
{
    const fill_site whole = {site->shape, .maps = site->maps};
    filling how = {&whole, HW_MEAN_STATE, state_weight(site, capacity, body), .unresolved = &state->averaged};
    const quantity given =
        body ? quantity_derive(initial, FORMULA(site->shape->pool, "a ? b : 0", body, initial->formula)) : *initial;
    *state = (filled_state){.follows_body = body != NULL};
    HW_TRY(fill(&how, &given, u));
    MPI_Allreduce(MPI_IN_PLACE, &state->averaged, 1, MPI_C_BOOL, MPI_LOR, hw_grid_comm(hw_field_grid(u)));
    if (state->averaged) HW_TRY(average_state(how, &given, u));
    return inspect_cells(initial, site->shape, site->fractions, u, state->range);
}

/* Means that follow an outline are costly. A smooth state needs them only if it has no value outside the body. */
hw_status fill_state(const fill_site *site, const quantity *initial, const quantity *capacity, hw_field *u,
                     filled_state *state)
{
    if (!site->body || formula_uses(site->body, MAP_SET) || !formula_uses(initial->formula, SPACE_SET))
        return fill_within(site, NULL, initial, capacity, u, state);
    bool is_smooth = false;
    if (!initial->maps) HW_TRY(find_smoothness(site->shape, initial, &is_smooth));
    if (is_smooth && fill_within(site, NULL, initial, capacity, u, state) == HW_OK && !state->averaged) return HW_OK;
    return fill_within(site, site->body, initial, capacity, u, state);
}

hw_status fill_follow_capacity(const fill_site *site, const quantity *initial, const quantity *capacity,
                               hw_field *capacities, bool reciprocals, filled_state filled, hw_field *u)
{
    if (!site->cuts || !quantity_is_integrated(initial) || capacity->maps) return HW_OK;
    const geometry *shape = site->shape;
    const hw_options *options = hw_grid_options(hw_field_grid(u));
    const quantity weighted = quantity_derive(capacity, fill_weighted(site, capacity->formula));
    integrand of_initial = {0}, of_capacity = {0};
    initial_state state = {&of_initial, &of_capacity, .reciprocals = reciprocals, .averaged = filled.averaged,
                           .range = {filled.range[0], filled.range[1]}};
    HW_TRY(axis_order_map(&shape->order, u, HW_READ_WRITE, &state.u));
    HW_TRY(axis_order_map(&shape->order, capacities, HW_READ, &state.capacities));
    hw_status status = integrand_create(initial, initial->formula, shape, options, &of_initial);
    if (status == HW_OK) status = integrand_create(&weighted, weighted.formula, shape, options, &of_capacity);
    if (status == HW_OK) status = apportion_state(site->cuts, &state);
    integrand_release(&of_initial);
    integrand_release(&of_capacity);
    hw_field_unmap(capacities);
    hw_field_unmap(u);
    return hw_error_agree(hw_grid_comm(hw_field_grid(u)), status);
}
