#include "diffusion/network/audited_law.h"

#include "diffusion/inputs/pulses.h"
#include "diffusion/network/patch_mean.h"
#include "program/allocate.h"

#include <stdlib.h>

enum { PEAK_BISECTIONS = 24, MOST_STEPS_COMPARED = 1 << 16, MOST_CELLS_COMPARED = 32 };

static hw_status create_integrands(const network *net, const quantity *profile, audited_law *self)
{
    const geometry *shape = net->site.shape;
    const hw_options *options = hw_grid_options(net->grid);
    const expression product = FORMULA(shape->pool, "a != 0 ? a*b : 0", profile->formula, self->law);
    HW_TRY(integrand_create(self->given, profile->formula, shape, options, &self->profile));
    return integrand_create(self->given, product, shape, options, &self->product);
}

static hw_status sample_maps(const network *net, audited_law *self)
{
    const uint32_t maps = hw_expression_variables(self->law) & MAP_SET;
    cell_sampler *sampler = cell_sampler_start(maps, MOST_CELLS_COMPARED);
    if (!maps) cell_sampler_add(sampler, (const double[VARIABLES]){0});
    const hw_status status = maps ? pulses_sample(net->site.maps, self->given, self->face, maps, sampler) : HW_OK;
    self->cells = cell_sampler_finish(sampler, network_comm(net));
    return status;
}

/* A material's law in t alone is taken in the middle of each step, which is as good as the step is. */
static hw_status add_law(const network *net, audited_law law, const quantity *profile, audited_laws *self)
{
    const bool is_input = law.owner <= LAW_OF_WALL, is_static = !law_is_dynamic(law.law);
    if (!law_is_mixed(law.law) && !(is_input && formula_uses(law.law, TIME_SET))) return HW_OK;
    const bool is_density = law.owner == LAW_OF_SOURCE || law.given == &net->problem->body.capacity;
    if (is_static && is_density) return HW_OK; /* fill_density has integrated it */
    self->list = allocated(realloc(self->list, (self->count + 1) * sizeof *self->list));
    audited_law *added = &self->list[self->count++];
    *added = law;
    HW_TRY(hw_error_agree(network_comm(net), create_integrands(net, profile, added)));
    HW_TRY(maps_load(net->site.maps, law.whole));
    if (is_input && formula_uses(law.law, TIME_SET) && net->problem->step > 0) HW_TRY(sample_maps(net, added));
    if (law.owner == LAW_OF_WALL || !law_is_mixed(law.law)) return HW_OK;
    added->whole = fill_weighted(&net->site, law.whole);
    return mixed_term_create(&net->site, profile, law.law, &added->in_cells);
}

static hw_status add_input(const network *net, audited_law of, const input_terms *terms, audited_laws *self)
{
    of.whole = of.given->formula;
    for (const input_term *next = terms->list; next < terms->list + terms->count; next++) {
        of.law = next->law;
        HW_TRY(add_law(net, of, &next->profile, self));
    }
    return HW_OK;
}

static hw_status add_walls(const network *net, audited_laws *self)
{
    problem_wall next;
    for (int position = 0; problem_next_wall(net->problem, &position, &next);)
        for (int which = 0; which < 2; which++) {
            const quantity *given = which ? &next.edge->value : &next.edge->film;
            input_terms terms;
            HW_TRY(equation_split_input(given, net->problem->pool, &terms));
            HW_TRY(add_input(net, (audited_law){LAW_OF_WALL, given, next.edge, .face = next.face}, &terms, self));
        }
    return HW_OK;
}

/* 1 in the cells whose corners all lie in the body. A conductivity may fall to 0 just beyond an outline, and its
 * reciprocal would then take seconds to integrate in the others. */
static expression in_whole_cells(const fill_site *site)
{
    const geometry *shape = site->shape;
    formula_pool *pool = shape->pool;
    expression all = formula_number(pool, 1);
    for (int corner = 0;
         formula_uses(site->body, SPACE_SET) && !formula_uses(site->body, MAP_SET) && corner < 1 << shape->dimensions;
         corner++) {
        expression by[VARIABLES] = {0};
        for (int axis = 0; axis < shape->dimensions; axis++)
            by[axis] = FORMULA(
                pool, corner >> axis & 1 ? "b + (floor((a - b)/c) + 0.999)*c" : "b + (floor((a - b)/c) + 0.001)*c",
                formula_variable(pool, axis), formula_number(pool, shape->origin[axis]),
                formula_number(pool, shape->spacing[axis]));
        all = FORMULA(pool, "a and b", all, formula_replace(pool, site->body, by));
    }
    return all;
}

/* A thin insulator shows in the resistivity. A thin conductor shows in the conductivity, and needs a second axis to
 * carry heat along. */
static hw_status add_conductivity(const network *net, const conduction *along, audited_laws *self)
{
    formula_pool *pool = net->problem->pool;
    const expression whole = along->given->formula;
    for (const term *next = along->phases.list; next < along->phases.list + along->phases.count; next++) {
        if (!law_is_mixed(next->law)) continue;
        const quantity where =
            quantity_derive(&next->profile, FORMULA(pool, "a and b ? 1 : 0", next->where, in_whole_cells(&net->site)));
        audited_law law = {LAW_OF_MATERIAL, along->given, .face = BODY, .law = next->law, .whole = whole};
        if (net->problem->shape.dimensions > 1) HW_TRY(add_law(net, law, &where, self));
        law.owner = LAW_OF_RESISTIVITY;
        law.law = FORMULA(pool, "1/a", next->law);
        law.whole = FORMULA(pool, "1/a", whole);
        HW_TRY(add_law(net, law, &where, self));
    }
    return HW_OK;
}

static hw_status add_capacity(const network *net, audited_laws *self)
{
    const quantity *given = &net->problem->body.capacity;
    if (net->problem->scheme == SCHEME_STEADY || !law_is_dynamic(given->formula)) return HW_OK;
    term_list terms;
    HW_TRY(terms_expand(given, net->problem->pool, STATE_SET | TIME_SET | MAP_SET, &terms));
    for (const term *next = terms.list; next < terms.list + terms.count; next++)
        HW_TRY(add_law(net,
                       (audited_law){LAW_OF_MATERIAL, given, .face = BODY, .law = next->law, .whole = given->formula},
                       &next->profile, self));
    return HW_OK;
}

hw_status audited_laws_find(const network *net, audited_laws *self)
{
    const heat_problem *problem = net->problem;
    *self = (audited_laws){0};
    HW_TRY(add_input(net, (audited_law){LAW_OF_SOURCE, &problem->body.source, .face = BODY}, &net->form.source, self));
    HW_TRY(add_walls(net, self));
    for (int axis = 0; axis < problem_conductivity_count(problem); axis++)
        HW_TRY(add_conductivity(net, &net->form.axes[axis], self));
    return add_capacity(net, self);
}

void audited_laws_release(audited_laws *self)
{
    for (audited_law *next = self->list; next && next < self->list + self->count; next++) {
        mixed_term_destroy(next->in_cells);
        integrand_release(&next->profile);
        integrand_release(&next->product);
        free(next->cells.values);
    }
    free(self->list);
}

typedef struct {
    const audited_law *law;
    double time;
    error_tally *tallies;
} facet_comparison;

static void compare_facets(void *context, int thread, const surface *on, const facet_batch *batch)
{
    const facet_comparison *job = context;
    const audited_law *law = job->law;
    const time_span when = {job->time, .count = 1};
    for (int i = 0; i < batch->count && on->owner.edge == law->edge && on->owner.face == law->face; i++) {
        const facet *piece = batch_facet(on, batch, i);
        const double area = on->areas[batch->facets[i]];
        double variables[VARIABLES], mean, amount;
        maps_variables(on->maps, piece->cell, variables);
        memcpy(variables, piece->at, sizeof piece->at);
        variables[TIME] = job->time;
        variables[STATE] = batch->u[i] + batch->rise[i];
        integrand_hold(&law->product, variables);
        const double negligible = facet_is_aligned(piece) ? 0 : patch_negligible(&law->product, job->time, 0);
        if (surface_facet_mean(&law->product, piece, when, negligible, &mean) != HW_OK ||
            surface_facet_mean(&law->profile, piece, when, 0, &amount) != HW_OK)
            continue;
        const double sample = amount != 0 ? amount * hw_expression_value(law->law, variables) : 0;
        error_tally_add(
            &job->tallies[thread], law->product.shape, piece->cell,
            (sampled_value){area * mean, area * sample, .whole = area * hw_expression_value(law->whole, variables)});
    }
}

hw_status audited_law_error(const audited_law *self, const network *net, double time, sampling_memory *memory,
                            sampling_error *found)
{
    *found = (sampling_error){0};
    if (!law_is_mixed(self->law)) return HW_OK;
    if (self->in_cells)
        return sampling_error_find(&(sampling_survey){self->in_cells, self->whole, net->fields[WORK_U], time,
                                                      self->owner == LAW_OF_SOURCE,
                                                      formula_uses(self->law, TIME_SET) ? NULL : memory},
                                   found);
    facet_comparison job = {self, time, error_tally_start()};
    const hw_status status = network_each_facet(net, 0, compare_facets, &job);
    *found = error_tally_finish(job.tallies, net->site.shape, network_comm(net));
    return status;
}

bool audited_law_is_right_over(const audited_law *self, place centre, const double range[2], double share)
{
    const integrand *by_state = &self->in_cells->by_state;
    double means[2];
    integrand_hold(by_state, (const double[VARIABLES]){[STATE] = centre.at[TIME]});
    for (int whole = 0; whole < 2; whole++) {
        hw_lattice box = {.origin[TIME] = range[0], .spacing[TIME] = range[1] - range[0], .cells = {1, 1, 1, 1}};
        for (int axis = 0; axis < by_state->shape->dimensions; axis++) {
            box.spacing[axis] = whole * by_state->shape->spacing[axis];
            box.origin[axis] = centre.at[axis] - box.spacing[axis] / 2;
        }
        const hw_means_desc request = {sizeof request, box, .hi = {1, 1, 1, 1}, .values = &means[whole]};
        if (integrand_try(by_state, &request).obstacle) return false;
    }
    return fabs(means[1] - means[0]) <= share * fabs(means[1]);
}

static double greatest_size(const audited_law *self, hw_lattice box)
{
    const hw_bounds bounds = integrand_bounds(&self->product, box);
    return fmax(fabs(bounds.least), fabs(bounds.most));
}

/* Each axis is halved in turn, towards the higher bound. The best of the centres on the way is the peak. */
place audited_law_peak(const audited_law *self, const double held[VARIABLES], double start, double end)
{
    double highest = -1;
    integrand_hold(&self->product, held);
    hw_lattice box = geometry_lattice(self->product.shape, self->face);
    for (int axis = 0; axis < 3; box.cells[axis++] = 1) box.spacing[axis] *= (double)box.cells[axis];
    box.origin[TIME] = start;
    box.spacing[TIME] = end - start;
    place peak = {.at[TIME] = start};
    for (int cut = 0; cut < 4 * PEAK_BISECTIONS; cut++) {
        hw_lattice centre = {.cells = {1, 1, 1, 1}};
        for (int axis = 0; axis <= TIME; axis++) centre.origin[axis] = box.origin[axis] + box.spacing[axis] / 2;
        const double size = greatest_size(self, centre);
        if (size > highest) memcpy(peak.at, centre.origin, sizeof peak.at);
        highest = fmax(highest, size);
        const int axis = cut % 4;
        box.spacing[axis] /= 2;
        hw_lattice high = box;
        high.origin[axis] += box.spacing[axis];
        if (box.spacing[axis] > 0 && greatest_size(self, high) > greatest_size(self, box)) box = high;
    }
    return peak;
}

static sampling_error error_in_time(const audited_law *self, const double held[VARIABLES], double step, hw_index steps)
{
    sampling_error found = {.worst = audited_law_peak(self, held, 0, step * (double)steps)};
    const hw_index count = steps < MOST_STEPS_COMPARED ? steps : MOST_STEPS_COMPARED;
    const double first = fmin(fmax(floor(found.worst.at[TIME] / step - (double)count / 2), 0), (double)(steps - count));
    double *values = allocate(2 * count + 1, sizeof *values), difference = 0;
    hw_means_desc request = {sizeof request,
                             {.spacing[TIME] = step, .cells = {1, 1, 1, count}},
                             .hi = {1, 1, 1, count},
                             .values = values,
                             .stride[TIME] = 1};
    memcpy(request.lattice.origin, found.worst.at, sizeof found.worst.at);
    request.lattice.origin[TIME] = first * step;
    bool has_means = !integrand_try(&self->product, &request).obstacle;
    request.values += count;
    request.mean = HW_MEAN_CENTRE;
    has_means &= !integrand_try(&self->product, &request).obstacle;
    for (hw_index number = 0; has_means && number < count; number++) {
        found.size += fabs(values[number]);
        difference += values[number] - values[count + number];
    }
    free(values);
    found.error = fabs(difference);
    return found;
}

sampling_error audited_law_error_in_time(const audited_law *self, double u, double step, hw_index steps)
{
    sampling_error total = {0};
    double greatest = -1, held[VARIABLES];
    for (int cell = 0; cell < self->cells.count; cell++) {
        memcpy(held, self->cells.values[cell], sizeof held);
        held[STATE] = u;
        const sampling_error own = error_in_time(self, held, step, steps);
        if (own.error > greatest) total.worst = own.worst;
        greatest = fmax(greatest, own.error);
        total.size += own.size;
        total.error += own.error;
    }
    return total;
}
