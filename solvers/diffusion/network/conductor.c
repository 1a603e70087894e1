#include "diffusion/network/conductor.h"

#include "program/allocate.h"

#include <stdlib.h>

/* A phase's share is found by raising its resistivity by this much. */
static const double nudge = 1.0 / 64;

typedef struct {
    const cell_maps *maps;
    expression law;
} law_survey;

static void survey_row(const void *context, const row *next)
{
    const law_survey *job = context;
    double values[SPAN_CELLS];
    maps_evaluate(job->maps, job->law, &next->cells, 0, next->values[0], values);
    for (int i = 0; i < next->cells.count; i++) {
        const bool counts = values[i] > 0 && isfinite(values[i]);
        values[i] = counts ? values[i] : 0;
        next->sums[0] += counts;
    }
    hw_sum_add(next->exact, values, next->cells.count);
}

static hw_status find_typical(cell_maps *maps, expression law, hw_field *u, double *typical)
{
    *typical = 1;
    if (!law) return HW_OK;
    HW_TRY(maps_load(maps, law));
    row_totals found;
    HW_TRY(rows_each(&(row_pass){&maps->names->shape->order, survey_row, &(law_survey){maps, law}, .fields = {u}},
                     &found));
    if (found.sums[0] > 0 && isfinite(found.exact)) *typical = found.exact / found.sums[0];
    return HW_OK;
}

static hw_status compose_reference(conductor *self)
{
    const geometry *shape = self->body->site.shape;
    formula_pool *pool = shape->pool;
    const term *phases = self->form->phases.list;
    expression sum = NULL;
    for (int phase = 0; phase < self->count; phase++) {
        expression part = phases[phase].profile.formula;
        if (phases[phase].law) part = FORMULA(pool, "a*b", part, formula_number(pool, self->typical[phase]));
        sum = sum ? FORMULA(pool, "a ? b : c", phases[phase].where, part, sum) : part;
    }
    /* It need not be valid outside the body. */
    const expression body = self->body->site.body;
    if (body && !formula_uses(body, MAP_SET) && formula_uses(sum, SPACE_SET))
        sum = FORMULA(pool, "a >= 0 or b ? a : 1", sum, body);
    if (formula_is(sum, 0)) sum = formula_number(pool, lifted_zero);
    self->reference = quantity_derive(self->form->given, sum);
    return quantity_lift_zeros(shape, &self->reference);
}

static hw_status create_integrands(conductor *self, const hw_options *options)
{
    const geometry *shape = self->body->site.shape;
    const quantity *reference = &self->reference;
    HW_TRY(compose_reference(self));
    HW_TRY(integrand_create(reference, reference->formula, shape, options, &self->whole));
    if (self->count == 1) return HW_OK;
    self->lowered = allocate(2 * self->count, sizeof *self->lowered);
    self->inside = self->lowered + self->count;
    for (int phase = 0; phase < self->count; phase++) {
        const expression where = self->form->phases.list[phase].where;
        const expression lowered =
            FORMULA(shape->pool, "a ? b/c : b", where, reference->formula, formula_number(shape->pool, 1 + nudge));
        HW_TRY(integrand_create(reference, lowered, shape, options, &self->lowered[phase]));
        HW_TRY(integrand_create(reference, where, shape, options, &self->inside[phase]));
    }
    return HW_OK;
}

hw_status conductor_create(const conduction *form, const body_cells *body, int axis, hw_field *u, conductor *self)
{
    cell_maps *maps = body->site.maps;
    *self = (conductor){form, body, axis, .count = form->phases.count};
    if (self->count > MOST_PHASES)
        return run_file_error(form->given->file, form->given->key,
                              "has, with the regions' own, over %d different laws in maps, u or t. That is the limit.",
                              MOST_PHASES);
    for (int phase = 0; phase < self->count; phase++)
        HW_TRY(find_typical(maps, form->phases.list[phase].law, u, &self->typical[phase]));
    return hw_error_agree(hw_grid_comm(maps->grid), create_integrands(self, hw_grid_options(maps->grid)));
}

void conductor_release(conductor *self)
{
    integrand_release(&self->whole);
    for (int number = 0; self->lowered && number < 2 * self->count; number++) integrand_release(&self->lowered[number]);
    free(self->lowered);
    *self = (conductor){0};
}

/* `conductivities` and `inside` are room with the layout of the request's values. */
static hw_status split_phases(const conductor *self, hw_means_desc request, hw_index count, hw_index stride,
                              double *conductivities, double *inside)
{
    double *const parts = request.values;
    request.values = conductivities;
    HW_TRY(integrand_series(&self->whole, request, self->axis));
    for (int phase = 0; phase < self->count; phase++) {
        double *shares = request.values = parts + phase * stride;
        HW_TRY(integrand_series(&self->lowered[phase], request, self->axis));
        request.values = inside;
        HW_TRY(integrand_means(&self->inside[phase], &request, NULL));
        for (hw_index i = 0; i < count; i++)
            shares[i] = inside[i] < 1e-12 ? 0 : fmax((conductivities[i] / shares[i] - 1) / nudge, 1e-30);
    }
    for (hw_index i = 0; i < count; i++) {
        double total = 0;
        for (int phase = 0; phase < self->count; phase++) total += parts[phase * stride + i];
        for (int phase = 0; phase < self->count; phase++) parts[phase * stride + i] /= total * conductivities[i];
    }
    return HW_OK;
}

hw_status conductor_split_cells(const conductor *self, hw_means_desc request, hw_index stride)
{
    hw_index count = 1;
    for (int axis = 0; axis < 3; axis++) count *= request.hi[axis] - request.lo[axis];
    if (self->count == 1) {
        HW_TRY(integrand_series(&self->whole, request, self->axis));
        for (hw_index i = 0; i < count; i++) request.values[i] = 1 / request.values[i];
        return HW_OK;
    }
    double *room = malloc((2 * count + 1) * sizeof *room);
    if (!room) return hw_error_set(HW_ERR_MEMORY, "out of memory for the means of the conductivity.");
    const hw_status status = split_phases(self, request, count, stride, room, room + count);
    free(room);
    return status;
}

void conductor_split_point(const conductor *self, const double point[VARIABLES], double parts[MOST_PHASES])
{
    const double resistivity = 1 / hw_expression_value(self->reference.formula, point);
    for (int phase = 0; phase < self->count; phase++)
        parts[phase] =
            self->count == 1 || hw_expression_value(self->form->phases.list[phase].where, point) != 0 ? resistivity : 0;
}

void conductor_split_box(const conductor *self, hw_lattice box, const double point[VARIABLES],
                         double parts[MOST_PHASES])
{
    const hw_means_desc request = {sizeof request, box, .hi = {1, 1, 1, 1}, .values = parts};
    if ((self->count == 1 && quantity_is_constant(&self->reference)) ||
        conductor_split_cells(self, request, 1) != HW_OK)
        conductor_split_point(self, point, parts);
}

bool conductor_add(const conductor *self, const double parts[MOST_PHASES], double length,
                   const double variables[VARIABLES], double *constant, double *by_law, hw_index stride)
{
    for (int phase = 0; phase < self->count; phase++) {
        const expression law = self->form->phases.list[phase].law;
        const double resistance = parts[phase] * length * self->typical[phase];
        if (law_is_dynamic(law)) {
            *by_law += resistance;
            by_law += stride;
        } else if (parts[phase] > 0) {
            const double value = law ? hw_expression_value(law, variables) : 1;
            if (!(value >= 0) || isinf(value)) return false;
            *constant += value > 0 ? resistance / value : INFINITY;
        }
    }
    return true;
}
