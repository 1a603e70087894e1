#include "diffusion/inputs/sampling_error.h"

#include "diffusion/inputs/cells.h"
#include "program/allocate.h"

#include <stdlib.h>

enum { SIZE, ERROR, BIAS, WHOLE, IN_CUTS, INVERSE_SIZE, INVERSE_ERROR };

error_tally *error_tally_start(void)
{
    return allocate(omp_get_max_threads(), sizeof(error_tally));
}

static void note_worst(error_tally *self, double error, double position)
{
    if (error < self->greatest || (error == self->greatest && position > self->position)) return;
    self->greatest = error;
    self->position = position;
}

static double position_of(const geometry *shape, const hw_index cell[3])
{
    return (double)(cell[0] + shape->cells[0] * (cell[1] + shape->cells[1] * cell[2]));
}

void error_tally_add(error_tally *self, const geometry *shape, const hw_index cell[3], sampled_value value)
{
    const double size = fabs(value.mean), error = fabs(value.mean - value.sample), inverse = 1 / fabs(value.sample);
    const double terms[ERROR_SUMS] = {size,
                                      error,
                                      value.mean - value.sample,
                                      fabs(value.whole),
                                      value.is_cut ? size : 0,
                                      inverse,
                                      error * inverse * inverse};
    if (!isfinite(error)) return;
    for (int which = 0; which < ERROR_SUMS; which++)
        if (isfinite(terms[which]) && terms[which] != 0) hw_sum_add(&self->sums[which], &terms[which], 1);
    note_worst(self, error, position_of(shape, cell));
}

sampling_error error_tally_finish(error_tally *tallies, const geometry *shape, MPI_Comm comm)
{
    for (const error_tally *next = tallies + 1; next < tallies + omp_get_max_threads(); next++) {
        for (int which = 0; which < ERROR_SUMS; which++) hw_sum_merge(&tallies->sums[which], &next->sums[which]);
        note_worst(tallies, next->greatest, next->position);
    }
    double sums[ERROR_SUMS], greatest;
    hw_sum_reduce(comm, tallies->sums, ERROR_SUMS);
    for (int which = 0; which < ERROR_SUMS; which++) sums[which] = hw_sum_value(&tallies->sums[which]);
    MPI_Allreduce(&tallies->greatest, &greatest, 1, MPI_DOUBLE, MPI_MAX, comm);
    int64_t position = tallies->greatest == greatest ? (int64_t)tallies->position : INT64_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &position, 1, MPI_INT64_T, MPI_MIN, comm);
    free(tallies);
    hw_index cell[3];
    for (int axis = 0; axis < 3; position /= shape->cells[axis++]) cell[axis] = position % shape->cells[axis];
    return (sampling_error){
        sums[SIZE],    sums[ERROR],        sums[BIAS],          sums[WHOLE],
        sums[IN_CUTS], sums[INVERSE_SIZE], sums[INVERSE_ERROR], .worst = geometry_centre(shape, cell, 0)};
}

double sampling_negligible(const geometry *shape, double size)
{
    return fmax(1e-9 * size / (double)(shape->cells[0] * shape->cells[1] * shape->cells[2]), 1e-290);
}

typedef struct {
    const sampling_survey *survey;
    const fill_site *site;
    hw_field *means, *amounts; /* the second is of the profile */
    expression law;            /* what compare_row or span_row evaluates */
    double negligible;
    error_tally *tallies;
    hw_view cut;
    hw_means_report obstacle; /* the first that this rank has met, by its cell's position */
    double obstacle_position;
} comparison;

static hw_status fill_means(const comparison *self, const integrand *of, hw_field *field, bool *is_filled)
{
    hw_view view;
    HW_TRY(axis_order_map(&self->site->shape->order, field, HW_WRITE, &view));
    hw_means_desc request = integrand_request(geometry_lattice(self->site->shape, BODY), view.owned, &view);
    request.lattice.origin[TIME] = self->survey->time;
    request.lattice.spacing[TIME] = 0;
    *is_filled = !integrand_try(of, &request).obstacle;
    hw_field_unmap(field);
    MPI_Allreduce(MPI_IN_PLACE, is_filled, 1, MPI_C_BOOL, MPI_LAND, hw_grid_comm(self->site->maps->grid));
    return HW_OK;
}

/* The fields are the means, the amounts and u, as in the other rows. */
static void span_row(const void *context, const row *next)
{
    const comparison *self = context;
    double values[SPAN_CELLS];
    maps_evaluate(self->site->maps, self->law, &next->cells, 0, next->values[2], values);
    for (int i = 0; i < next->cells.count; i++) {
        if (next->values[1][i] == 0) continue;
        next->greatest[0] = greater(-values[i], next->greatest[0]);
        next->greatest[1] = greater(values[i], next->greatest[1]);
    }
}

/* It leaves the errors in place of the means. */
static void compare_row(const void *context, const row *next)
{
    const comparison *self = context;
    double *means = next->values[0], values[SPAN_CELLS];
    const double *amounts = next->values[1];
    maps_evaluate(self->site->maps, self->law, &next->cells, self->survey->time, NULL, values);
    for (int i = 0; i < next->cells.count; i++) {
        const double mean = means[i];
        means[i] = mean - (amounts[i] != 0 ? amounts[i] * values[i] : 0);
        values[i] = fabs(mean);
    }
    hw_sum_add(next->exact, values, next->cells.count);
}

/* It leaves their magnitudes. */
static void sum_row(const void *context, const row *next)
{
    (void)context;
    hw_sum_add(next->exact, next->values[0], next->cells.count);
    for (int i = 0; i < next->cells.count; i++) next->values[0][i] = fabs(next->values[0][i]);
}

static hw_status pass_over(comparison *self, row_work *work, row_totals *found)
{
    return rows_each(
        &(row_pass){&self->site->shape->order, work, self, 1, {self->means, self->amounts, self->survey->u}}, found);
}

/* With the same u and maps in all cells, the quadrature takes whole blocks of them at once. */
static hw_status compare_uniform(comparison *self, const double held[VARIABLES], sampling_error *found)
{
    const mixed_term *term = self->survey->term;
    formula_pool *pool = formula_pool_create();
    expression by[VARIABLES] = {0};
    for (int variable = STATE; variable < VARIABLES; variable++)
        if (formula_uses(term->law, UINT32_C(1) << variable)) by[variable] = formula_number(pool, held[variable]);
    self->law = formula_replace(pool, term->law, by);
    integrand_hold(&term->whole, held);
    bool is_filled;
    row_totals totals[3] = {[2].exact = INFINITY};
    hw_status status = fill_means(self, &term->whole, self->means, &is_filled);
    for (int pass = 0; pass < 3 && status == HW_OK && is_filled; pass++)
        status = pass_over(self, pass ? sum_row : compare_row, &totals[pass]);
    formula_pool_destroy(pool);
    *found = (sampling_error){.size = totals[0].exact, .error = totals[2].exact, .bias = totals[1].exact};
    return status;
}

/* Of u and each map that the law uses, over the cells where the term holds. */
static hw_status find_ranges(comparison *self, double ranges[VARIABLES][2])
{
    formula_pool *pool = formula_pool_create();
    hw_status status = HW_OK;
    for (int variable = STATE; variable < VARIABLES && status == HW_OK; variable++) {
        if (!formula_uses(self->survey->term->law, UINT32_C(1) << variable)) continue;
        row_totals found = {0};
        self->law = formula_variable(pool, variable);
        status = pass_over(self, span_row, &found);
        if (!isfinite(found.greatest[0] + found.greatest[1])) continue;
        ranges[variable][0] = -found.greatest[0];
        ranges[variable][1] = found.greatest[1];
    }
    formula_pool_destroy(pool);
    return status;
}

/* `found` gets the least of the sizes. */
static hw_status screen(comparison *self, sampling_error *found, bool *is_resolved)
{
    static const double shares[][2] = {{0, 0}, {1, 1}, {0.5, 0.5}, {0, 1}, {1, 0}}; /* for u, and for the maps */
    double ranges[VARIABLES][2] = {{0}};
    HW_TRY(find_ranges(self, ranges));
    bool varies[2] = {false, false};
    for (int variable = STATE; variable < VARIABLES; variable++)
        varies[variable > STATE] |= ranges[variable][0] < ranges[variable][1];
    *found = (sampling_error){.size = INFINITY};
    *is_resolved = true;
    for (int sample = 0; sample < 1 + 2 * (varies[0] + varies[1]); sample++) {
        double held[VARIABLES];
        for (int variable = 0; variable < VARIABLES; variable++) {
            const double share = shares[sample][variable > STATE];
            held[variable] = (1 - share) * ranges[variable][0] + share * ranges[variable][1];
        }
        sampling_error own;
        HW_TRY(compare_uniform(self, held, &own));
        *is_resolved &= sampling_is_resolved(own);
        found->size = fmin(found->size, own.size);
        if (own.size != 0 || varies[0] || !formula_uses(self->survey->term->law, STATE_SET)) continue;
        held[STATE] += 1;
        HW_TRY(compare_uniform(self, held, &own));
        if (!sampling_is_resolved(own)) found->dormant_size = own.size;
    }
    return HW_OK;
}

static void note_obstacle(void *context, const hw_index cell[3], const hw_means_report *report)
{
    comparison *self = context;
    const double position = position_of(self->site->shape, cell);
#pragma omp critical
    if (position < self->obstacle_position) {
        self->obstacle_position = position;
        self->obstacle = *report;
    }
}

static void integrate_row(const void *context, const row *next)
{
    comparison *self = (comparison *)context;
    const sampling_survey *survey = self->survey;
    const geometry *shape = self->site->shape;
    const double *u = next->values[2], *amounts = next->values[1];
    double law[SPAN_CELLS], whole[SPAN_CELLS] = {0};
    memset(next->values[0], 0, next->cells.count * sizeof(double));
    const mixed_request request = {.time = survey->time, self->negligible, .obstructed = note_obstacle, self};
    mixed_term_add_to_row(survey->term, &request, &next->cells, u, 1, next->values[0]);
    maps_evaluate(self->site->maps, survey->term->law, &next->cells, survey->time, u, law);
    if (survey->whole) maps_evaluate(self->site->maps, survey->whole, &next->cells, survey->time, u, whole);
    for (int i = 0; i < next->cells.count; i++) {
        hw_index cell[3];
        row_cell(&shape->order, &next->cells, i, cell);
        const sampled_value value = {next->values[0][i], amounts[i] != 0 ? amounts[i] * law[i] : 0, whole[i],
                                     self->cut.data && *view_at(&self->cut, cell) != 0};
        error_tally_add(&self->tallies[omp_get_thread_num()], shape, cell, value);
    }
}

static hw_status mark_cuts(comparison *self)
{
    const hw_box owned = geometry_owned(self->site->shape, self->site->maps->grid);
    if (!self->site->cuts || hw_box_cells(owned) == 0) return HW_OK;
    const cut_list *found;
    HW_TRY(cut_cells_find(self->site->cuts, owned, &found));
    self->cut = view_packed(allocate(hw_box_cells(owned), sizeof(double)), owned);
    for (const cut_half *half = found->halves; half < found->halves + found->count; half++)
        if (cells_hold(owned, half->cell)) *view_at(&self->cut, half->cell) = 1;
    return HW_OK;
}

static hw_status refuse_obstacle(const comparison *self, MPI_Comm comm)
{
    double first;
    MPI_Allreduce(&self->obstacle_position, &first, 1, MPI_DOUBLE, MPI_MIN, comm);
    if (isinf(first)) return HW_OK;
    const hw_lattice cell = mixed_term_lattice(self->site->shape, (hw_box){.hi = {1, 1, 1}}, self->survey->time);
    return hw_error_agree(comm, first == self->obstacle_position ? integrand_refuse(&self->survey->term->whole, &cell,
                                                                                    HW_MEAN_ARITHMETIC, &self->obstacle)
                                                                 : HW_OK);
}

static bool is_cleared(const sampling_memory *memory)
{
    return memory && memory->is_known && memory->present[0] >= memory->resolved[0] &&
           memory->present[1] <= memory->resolved[1];
}

/* Where u has left the range that is known to be resolved, try to widen that by far. */
static hw_status widen_memory(comparison *self)
{
    sampling_memory *memory = self->survey->memory;
    if (!memory || !memory->is_known || formula_uses(self->survey->term->law, MAP_SET)) return HW_OK;
    const double reach =
        3 * (fmax(memory->present[1], memory->resolved[1]) - fmin(memory->present[0], memory->resolved[0]));
    for (int side = 0; side < 2; side++) {
        const double sign = 2 * side - 1, u = memory->present[side] + sign * reach;
        if (sign * memory->present[side] <= sign * memory->resolved[side]) continue;
        sampling_error found;
        HW_TRY(compare_uniform(self, (const double[VARIABLES]){[STATE] = u}, &found));
        if (found.size > 0 && isfinite(found.size) && sampling_is_resolved(found)) memory->resolved[side] = u;
    }
    return HW_OK;
}

static hw_status compare(comparison *self, sampling_error *found)
{
    const MPI_Comm comm = hw_grid_comm(self->site->maps->grid);
    HW_TRY(hw_field_create(self->site->maps->grid, "a term's means", HW_F64, 0, &self->means));
    HW_TRY(hw_field_create(self->site->maps->grid, "a term's profile", HW_F64, 0, &self->amounts));
    bool is_filled, is_resolved;
    HW_TRY(fill_means(self, &self->survey->term->profile, self->amounts, &is_filled));
    if (!is_filled) return HW_OK; /* whoever uses the profile refuses it */
    sampling_memory *memory = self->survey->memory;
    HW_TRY(widen_memory(self));
    if (is_cleared(memory)) return HW_OK;
    HW_TRY(screen(self, found, &is_resolved));
    if (is_resolved && memory && found->size > 0) {
        *memory = (sampling_memory){.is_known = true, {memory->present[0], memory->present[1]}, found->size};
        if (!formula_uses(self->survey->term->law, STATE_SET))
            memcpy(memory->resolved, (double[]){-INFINITY, INFINITY}, sizeof memory->resolved);
    }
    if (is_resolved) return HW_OK;
    self->negligible = sampling_negligible(self->site->shape, found->size);
    HW_TRY(maps_load(self->site->maps, self->survey->whole));
    HW_TRY(hw_error_agree(comm, mark_cuts(self)));
    self->tallies = error_tally_start();
    const hw_status status = pass_over(self, integrate_row, NULL);
    *found = error_tally_finish(self->tallies, self->site->shape, comm);
    HW_TRY(status);
    return self->survey->must_be_finite ? refuse_obstacle(self, comm) : HW_OK;
}

hw_status sampling_error_find(const sampling_survey *survey, sampling_error *found)
{
    comparison self = {survey, survey->term->site, .obstacle_position = INFINITY};
    *found = (sampling_error){.size = survey->memory ? survey->memory->size : 0};
    if (is_cleared(survey->memory)) return HW_OK;
    const hw_status status = compare(&self, found);
    hw_field_destroy(self.means);
    hw_field_destroy(self.amounts);
    free(self.cut.data);
    return status;
}
