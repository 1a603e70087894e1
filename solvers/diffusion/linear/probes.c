#include "diffusion/linear/probes.h"

#include "diffusion/linear/flux_range.h"
#include "diffusion/linear/watch.h"
#include "diffusion/readings/probe_site.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A reading is the value of its own cell plus weighted differences from it, so a uniform field is read exactly. */
typedef struct {
    int first, count; /* among all the probes' cells; its own is the first */
    int first_term, term_count;
    double wall_weight, wall_sum; /* the total weight of terms that are values of u; the sum of constant terms */
    int fixed_face;               /* the fixed wall that it lies on, or INNER */
} reading;

/* A wall's value that changes with time. */
typedef struct {
    wall_term term;
    hw_box cell;
    flux_range range; /* for a flux */
} changing_term;

struct probes {
    const heat_problem *problem;
    const grid_material *material;
    const hw_options *options;
    reading *readings;
    hw_index (*cells)[3];
    double *weights, *linear_weights;
    int cell_count, term_count;
    changing_term *terms;
    forcing *fluxes[6];
};

/* A flux counts as the scheme applies it: by its mean over the cell's face and the step. */
static hw_status add_wall_term(probes *self, reading *probe, const probe_site *site, wall_term term,
                               double conductivity)
{
    const wall *edge = &self->problem->walls[term.face];
    forcing *flux = self->fluxes[term.face];
    changing_term added = {.term = term};
    probe_site_cell(site, term.corner, added.cell.lo);
    for (int axis = 0; axis < 3; axis++) added.cell.hi[axis] = added.cell.lo[axis] + 1;
    double value = 1;
    const hw_view one = view_packed(&value, added.cell);
    if (!flux) probe->wall_weight += term.weight;
    if (flux && forcing_is_product(flux)) HW_TRY(forcing_profile(flux, added.cell, &one));
    added.term.weight *= value;
    if (!edge->value.uses[TIME]) {
        value = edge->value.value;
        if (flux ? !forcing_is_uniform(flux) : quantity_varies(&edge->value))
            value = flux ? 1 : quantity_at(&edge->value, term.where);
        probe->wall_sum += added.term.weight * value;
        return HW_OK;
    }
    const bool is_uniform = flux ? forcing_is_product(flux) : !quantity_varies(&edge->value);
    for (changing_term *known = self->terms + probe->first_term; known < self->terms + self->term_count; known++) {
        if (!is_uniform || known->term.face != term.face) continue;
        known->term.weight += added.term.weight;
        return HW_OK;
    }
    changing_term *kept = &self->terms[self->term_count++];
    *kept = added;
    probe->term_count++;
    return flux ? flux_range_create(self->problem, self->material, term.face, added.cell, conductivity, self->options,
                                    &kept->range)
                : HW_OK;
}

static int fixed_face_of(const heat_problem *problem, const probe_site *site)
{
    for (int axis = problem->shape.dimensions - 1; axis >= 0; axis--)
        if (site->face[axis] != INNER && problem->walls[site->face[axis]].kind == WALL_FIXED &&
            fabs(site->offset[axis]) == 0.5)
            return site->face[axis];
    return INNER;
}

static hw_status add_probe(probes *self, int number, const integrand *formula, const double conductivities[CORNERS])
{
    const heat_problem *problem = self->problem;
    const probe_site site = probe_site_locate(problem, problem->probes.points[number].at);
    const probe_weights weights = probe_site_weigh(&site, problem, formula, conductivities);
    double linear[CORNERS];
    probe_site_weigh_linearly(&site, problem->shape.dimensions, linear);
    reading *probe = &self->readings[number];
    *probe = (reading){self->cell_count, .first_term = self->term_count, .fixed_face = fixed_face_of(problem, &site)};
    for (int corner = 0; corner < CORNERS; corner++) {
        if (corner > 0 && linear[corner] == 0 && weights.cells[corner] == 0) continue;
        probe_site_cell(&site, corner, self->cells[self->cell_count]);
        self->weights[self->cell_count] = weights.cells[corner];
        self->linear_weights[self->cell_count++] = linear[corner];
        probe->count++;
    }
    for (int which = 0; which < weights.wall_count && probe->fixed_face == INNER; which++)
        HW_TRY(add_wall_term(self, probe, &site, weights.walls[which], conductivities[0]));
    return HW_OK;
}

static hw_status read_conductivities(const heat_problem *problem, const coefficient *conductivity,
                                     double (*values)[CORNERS])
{
    const int count = problem->probes.point_count * CORNERS;
    for (int cell = 0; cell < count; cell++)
        values[cell / CORNERS][cell % CORNERS] =
            quantity_is_integrated(problem->body.conductivity) ? 1 : conductivity->least;
    if (!conductivity->field) return HW_OK;
    hw_index(*cells)[3] = allocate(count, sizeof *cells);
    for (int probe = 0; probe < problem->probes.point_count; probe++) {
        const probe_site site = probe_site_locate(problem, problem->probes.points[probe].at);
        for (int corner = 0; corner < CORNERS; corner++)
            probe_site_cell(&site, corner, cells[probe * CORNERS + corner]);
    }
    watch *corners =
        watch_create(hw_field_grid(conductivity->field), &problem->shape.order, (const hw_index(*)[3])cells, count);
    const double *read;
    const hw_status status = watch_read(corners, conductivity->field, &read);
    for (int cell = 0; cell < count && status == HW_OK; cell++)
        values[cell / CORNERS][cell % CORNERS] = read[cell] > 0 ? read[cell] : lifted_zero;
    watch_destroy(corners);
    free(cells);
    return status;
}

static hw_status add_probes(probes *self, double (*conductivities)[CORNERS])
{
    const hw_options *options = self->options;
    const heat_problem *problem = self->problem;
    const quantity *given = &problem->body.conductivity[0];
    for (int face = 0; face < 2 * problem->shape.dimensions; face++)
        if (problem->walls[face].kind == WALL_FLUX)
            HW_TRY(material_forcing(problem, self->material, face, options, &self->fluxes[face]));
    integrand formula = {0};
    if (quantity_is_integrated(given))
        HW_TRY(integrand_create(given, given->formula, &problem->shape, options, &formula));
    hw_status status = HW_OK;
    for (int probe = 0; probe < problem->probes.point_count && status == HW_OK; probe++)
        status = add_probe(self, probe, formula.quadratures ? &formula : NULL, conductivities[probe]);
    integrand_release(&formula);
    return status;
}

hw_status probes_create(const heat_problem *problem, const hw_grid *grid, const grid_material *material,
                        probes **result)
{
    const int count = problem->probes.point_count;
    probes *self = *result = allocate(1, sizeof *self);
    *self = (probes){.problem = problem,
                     .material = material,
                     .options = hw_grid_options(grid),
                     .readings = allocate(count, sizeof *self->readings),
                     .cells = allocate(count, CORNERS * sizeof *self->cells),
                     .weights = allocate(count, CORNERS * sizeof *self->weights),
                     .linear_weights = allocate(count, CORNERS * sizeof *self->linear_weights),
                     .terms = allocate(count, MOST_WALL_TERMS * sizeof *self->terms)};
    if (count == 0) return HW_OK;
    double(*conductivities)[CORNERS] = allocate(count, sizeof *conductivities);
    hw_status status = read_conductivities(problem, &material->conductivity, conductivities);
    if (status == HW_OK) status = hw_error_agree(hw_grid_comm(grid), add_probes(self, conductivities));
    free(conductivities);
    return status;
}

void probes_destroy(probes *self)
{
    if (!self) return;
    for (int face = 0; face < 6; face++) forcing_destroy(self->fluxes[face]);
    for (int term = 0; term < self->term_count; term++) flux_range_release(&self->terms[term].range);
    free(self->readings);
    free(self->cells);
    free(self->weights);
    free(self->linear_weights);
    free(self->terms);
    free(self);
}

cell_list probes_cells(const probes *self)
{
    return (cell_list){(const hw_index(*)[3])self->cells, self->cell_count};
}

static double interpolate(const reading *probe, const double *weights, const double *cells)
{
    const double own = cells[probe->first];
    double change = 0;
    for (int cell = probe->first + 1; cell < probe->first + probe->count; cell++)
        change += weights[cell] * (cells[cell] - own);
    return change;
}

/* A wall is evaluated just before the end of the step, as a jump at the very end has not affected the field yet.
 * Errors are not checked: the step evaluates the same value, and reports them. */
static double wall_value(const probes *self, changing_term *changing, const time_plan *plan, hw_index steps)
{
    forcing *flux = self->fluxes[changing->term.face];
    place where = changing->term.where;
    if (!flux) {
        where.at[TIME] = plan_time(plan, steps) * (1 - 0x1p-48);
        return quantity_at(&self->problem->walls[changing->term.face].value, where);
    }
    const time_span last = plan_span(plan, steps - 1);
    return flux_range_limit(&changing->range, last, forcing_in_cell(flux, last, changing->cell));
}

static double at_point(const probes *self, int number, const quantity *given, double time)
{
    const double *point = self->problem->probes.points[number].at;
    return quantity_varies(given) || given->uses[TIME]
               ? quantity_at(given, (place){{point[0], point[1], point[2], time}})
               : given->value;
}

/* Interpolates the cells where the expression has no value at the point, such as sin(x)/x at 0. */
static double initial_value(const probes *self, int number, const double *cells)
{
    const reading *probe = &self->readings[number];
    const double value =
        self->problem->body.initial.maps ? NAN : at_point(self, number, &self->problem->body.initial, 0);
    return isfinite(value) ? value : cells[probe->first] + interpolate(probe, self->linear_weights, cells);
}

void probes_evaluate(const probes *self, const time_plan *plan, hw_index steps, const double *cells, double *values)
{
    const heat_problem *problem = self->problem;
    const bool initial = steps == 0 && problem->scheme != SCHEME_STEADY;
    for (int number = 0; number < problem->probes.point_count; number++) {
        const reading *probe = &self->readings[number];
        double *value = &values[problem->probes.points[number].column];
        if (probe->fixed_face != INNER) {
            *value = at_point(self, number, &problem->walls[probe->fixed_face].value, plan_time(plan, steps));
            continue;
        }
        if (initial) {
            *value = initial_value(self, number, cells);
            continue;
        }
        const double own = cells[probe->first];
        double walls = probe->wall_sum;
        for (int term = probe->first_term; term < probe->first_term + probe->term_count; term++)
            walls += self->terms[term].term.weight * wall_value(self, &self->terms[term], plan, steps);
        *value = own + (interpolate(probe, self->weights, cells) + (walls - probe->wall_weight * own));
    }
}
