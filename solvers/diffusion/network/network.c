#include "diffusion/network/network.h"

#include "diffusion/network/points.h"
#include "diffusion/network/stage.h"
#include "program/allocate.h"

#include <stdlib.h>

hw_status network_need(network *self, work_field which)
{
    static const char *const names[WORK_FIELDS] = {"u",        "rate",    "start", "starting rate", "heat",
                                                   "previous", "scratch", "sink",  "capacity"};
    return self->fields[which] ? HW_OK : hw_field_create(self->grid, names[which], HW_F64, 0, &self->fields[which]);
}

typedef struct {
    const body_cells *body;
    double most_fraction;
} centring;

static void centre_cut_cells(const void *context, const row *next)
{
    const centring *job = context;
    const body_cells *body = job->body;
    const double *fractions = next->values[1];
    for (int i = 0; i < next->cells.count; i++) {
        if (fractions[i] == 0 || fractions[i] >= job->most_fraction) continue;
        hw_index cell[3];
        double variables[VARIABLES];
        row_cell(&body->site.shape->order, &next->cells, i, cell);
        if (body_centroid(body, cell, variables))
            next->values[0][i] = hw_expression_value(body->problem->body.initial.formula, variables);
    }
}

static hw_status fill_initial_state(network *self, filled_state *state)
{
    const substance *given = &self->problem->body;
    body_cells *body = self->body;
    HW_TRY(network_need(self, WORK_U));
    hw_field *u = self->fields[WORK_U];
    HW_TRY(fill_state(&self->site, &given->initial, &given->capacity, u, state));
    body->filler = state->range[1];
    if (!body->fractions.field) return HW_OK;
    /* A cut cell takes the value at its centroid, unless a mean is needed and it is more than a sliver. */
    const centring job = {body, state->follows_body ? 1e-3 : 1};
    if (formula_uses(given->initial.formula, SPACE_SET))
        HW_TRY(rows_each(&(row_pass){self->order, centre_cut_cells, &job, 1, {u, body->fractions.field}}, NULL));
    hw_summary summary;
    HW_TRY(body_summarise(body, u, &summary));
    body->filler = summary.max;
    return body_fill_outside(body, u, body->filler);
}

static hw_status connect(network *self, conduction_survey *survey)
{
    HW_TRY(links_survey(&self->form, self->body, self->fields[WORK_U], survey, &self->site.cuts));
    HW_TRY(links_create(survey, self->links));
    HW_TRY(surfaces_create(&self->form, survey, self->links, self->site.cuts, &self->surfaces));
    return points_create(self, survey, &self->points);
}

hw_status network_create(body_cells *body, network *self)
{
    const heat_problem *problem = body->problem;
    const substance *given = &problem->body;
    *self = (network){
        problem, &problem->shape.order, body->site.maps->grid,
        body,    .site = body->site,    .account_count = FIRST_REGION_ACCOUNT + problem->regions.account_count};
    self->increments = allocate(self->account_count, sizeof *self->increments);
    HW_TRY(hw_error_agree(network_comm(self), equation_create(problem, &self->form)));
    filled_state state;
    HW_TRY(fill_initial_state(self, &state));
    conduction_survey survey = {0};
    const hw_status status = connect(self, &survey);
    links_release_survey(&survey);
    HW_TRY(status);
    HW_TRY(storage_create(&self->form, body, &self->site, body->filler, &self->stored));
    self->per_capacity = 1 / self->stored.constant.uniform;
    if (!self->form.has_enthalpy && self->stored.constant.amounts.field)
        HW_TRY(fill_follow_capacity(&self->site, &given->initial, &given->capacity, self->stored.constant.amounts.field,
                                    false, state, self->fields[WORK_U]));
    return sources_create(problem, &self->form, &self->site, &self->heated);
}

void network_release(network *self)
{
    for (int kind = 0; kind < STAGE_KINDS; kind++) stage_destroy(self->stages[kind]);
    points_destroy(self->points);
    surfaces_release(&self->surfaces);
    sources_release(&self->heated);
    storage_release(&self->stored);
    links_release(self->links);
    cut_cells_destroy(self->site.cuts);
    for (int field = 0; field < WORK_FIELDS; field++) hw_field_destroy(self->fields[field]);
    for (int variable = 0; variable < VARIABLES; variable++) hw_field_destroy(self->variables[variable]);
    for (int law = 0; law < 3 * MOST_LAWS; law++) hw_field_destroy(self->law_values[law]);
    free(self->increments);
}

hw_status network_prepare(network *self, const schedule *when)
{
    for (int number = 0; number < when->count; number++)
        self->tables.time[schedule_slot(when->first + number)] = schedule_time(when, number);
    HW_TRY(sources_prepare(&self->heated, when));
    if (!self->surfaces.changes) return HW_OK;
    hw_status status = HW_OK;
    for (int number = 0; number < self->surfaces.count && status == HW_OK; number++)
        status = surface_prepare(&self->surfaces.list[number], when);
    return hw_error_agree(network_comm(self), status);
}

void network_take_flows(network *self, double flows[MOST_ACCOUNTS])
{
    hw_sum_reduce(network_comm(self), self->increments, self->account_count);
    for (int account = 0; account < self->account_count; account++) {
        flows[account] = hw_sum_value(&self->increments[account]);
        self->increments[account] = (hw_sum){0};
    }
}

hw_status network_rate(network *self, hw_index substep, double flows[MOST_ACCOUNTS])
{
    HW_TRY(stage_run(self, STAGE_RATE, substep, 1));
    network_take_flows(self, flows);
    return HW_OK;
}

hw_status network_each_facet(const network *self, hw_index substep, facet_work *work, void *context)
{
    const int slot = schedule_slot(substep);
    hw_index facets = 0;
    for (int number = 0; number < self->surfaces.count; number++) facets += self->surfaces.list[number].facets.count;
    hw_view stored;
    HW_TRY(hw_field_map(self->fields[WORK_U], HW_READ, &stored));
    const hw_view u = axis_order_user_view(self->order, stored);
#pragma omp parallel if (facets > 1024)
    {
        const int thread = omp_get_thread_num();
        const hw_box cells =
            axis_order_user_box(self->order, box_for_thread(stored.owned, omp_get_num_threads(), thread));
        facet_batch batch;
        for (const surface *on = self->surfaces.list; on < self->surfaces.list + self->surfaces.count; on++)
            for (hw_index position = 0; surface_next_batch(on, cells, &u, &position, &batch);) {
                surface_evaluate(on, slot, self->tables.time[slot], &batch);
                work(context, thread, on, &batch);
            }
    }
    hw_field_unmap(self->fields[WORK_U]);
    return HW_OK;
}
