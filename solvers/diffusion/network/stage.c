#include "diffusion/network/stage.h"

#include "diffusion/network/stage_text.h"
#include "program/allocate.h"

#include <stdlib.h>

struct stage {
    const network *net;
    stage_kind kind;
    hw_text_stage *text;
    hw_stencil *stencil;
    hw_reduction *heating; /* NULL if no source has a law */
    hw_box *bounds;        /* of each surface, in the stored axes */
    int threads;
    hw_sum *sums; /* by thread and then account */
};

/* The visitor's fields. */
enum { VISIT_U, VISIT_TARGET, VISIT_START };

/* How heat that the stage's text leaves out enters the cells of a visit, and an account. */
typedef struct {
    hw_view target;
    const hw_view *capacities; /* NULL if the gain is all */
    double gain, weight;
    hw_sum *account;
} heat_entry;

static heat_entry entry_for(const stage *self, const hw_visit *visit, int account)
{
    const network *net = self->net;
    const int slot = schedule_slot(visit->step);
    const bool is_step = self->kind != STAGE_RATE, is_direct = is_step && !net->form.has_enthalpy;
    const cell_array *capacities = &net->stored.constant.amounts;
    return (heat_entry){
        axis_order_user_view(net->order, visit->after[VISIT_TARGET]),
        is_direct && capacities->field ? &capacities->view : NULL,
        !is_step ? 1 : net->tables.gain[slot] * (is_direct && !capacities->field ? net->per_capacity : 1),
        is_step ? net->tables.weight[slot] : 1, &self->sums[visit->thread * net->account_count + account]};
}

/* Returns what the account is due. */
static inline double enter_heat(const heat_entry *entry, const hw_index cell[3], double inflow)
{
    const double capacity = entry->capacities ? *view_at(entry->capacities, cell) : 1;
    if (capacity > 0) *view_at(&entry->target, cell) += entry->gain * inflow / capacity;
    return inflow * entry->weight;
}

static void add_inflows(const stage *self, const hw_visit *visit, const surface *on, facet_batch *batch)
{
    const heat_entry entry = entry_for(self, visit, on->account);
    for (int i = 0; i < batch->count; i++) {
        if (batch->film[i] < 0 || batch->least_law[i] < 0) batch->inflow[i] += self->net->tripwire;
        batch->inflow[i] = enter_heat(&entry, batch_facet(on, batch, i)->cell, batch->inflow[i]);
    }
    hw_sum_add(entry.account, batch->inflow, batch->count);
}

static void add_source_mean(void *context, const hw_index cell[3], double mean)
{
    const heat_entry *entry = context;
    const double heat = enter_heat(entry, cell, mean);
    hw_sum_add(entry->account, &heat, 1);
}

static void add_mixed_sources(const stage *self, const hw_visit *visit)
{
    const network *net = self->net;
    const hw_view u = axis_order_user_view(net->order, visit->before[VISIT_U]);
    heat_entry entry = entry_for(self, visit, INFLOW_SOURCE);
    sources_each_mean(&net->heated,
                      (mixed_request){axis_order_user_box(net->order, visit->cells), &u,
                                      net->tables.time[schedule_slot(visit->step)], .work = add_source_mean, &entry});
}

typedef struct {
    const stage *running;
    const hw_visit *visit;
} conversion;

static void convert_span(const void *context, const span *stored, double *unused)
{
    (void)unused;
    const stage *self = ((const conversion *)context)->running;
    const hw_visit *visit = ((const conversion *)context)->visit;
    const network *net = self->net;
    const int *from = net->order->stored;
    const span cells = {{stored->at[from[0]], stored->at[from[1]], stored->at[from[2]]}, stored->count};
    const double time = net->tables.middle[schedule_slot(visit->step)];
    const double *start = span_in(&visit->before[self->kind == STAGE_EULER ? VISIT_U : VISIT_START], stored);
    double *u = span_in(&visit->after[VISIT_U], stored);
    storage_advance(&net->stored, &cells, time, start, span_in(&visit->after[VISIT_TARGET], stored), u);
    if (self->kind == STAGE_EULER && net->stored.has_laws)
        storage_add_by_laws(&net->stored, &cells, time, start, u,
                            &self->sums[visit->thread * net->account_count + STORED_BY_STEPS]);
}

/* Most tiles touch no wall, and they are small, so that is found out first. */
static bool touches_walls(const stage *self, const hw_box *cells)
{
    for (const hw_box *walls = self->bounds; walls < self->bounds + self->net->surfaces.count; walls++) {
        bool meets = true;
        for (int axis = 0; axis < 3; axis++)
            meets &= (cells->lo[axis] < walls->hi[axis]) & (walls->lo[axis] < cells->hi[axis]);
        if (meets) return true;
    }
    return false;
}

static void add_walls(const stage *self, const hw_visit *visit)
{
    const network *net = self->net;
    const int slot = schedule_slot(visit->step);
    const hw_box cells = axis_order_user_box(net->order, visit->cells);
    const hw_view u = axis_order_user_view(net->order, visit->before[VISIT_U]);
    facet_batch batch;
    for (const surface *on = net->surfaces.list; on < net->surfaces.list + net->surfaces.count; on++)
        for (hw_index position = 0; surface_next_batch(on, cells, &u, &position, &batch);) {
            surface_evaluate(on, slot, net->tables.time[slot], &batch);
            add_inflows(self, visit, on, &batch);
        }
}

static void finish_cells(void *context, const hw_visit *visit)
{
    const stage *self = context;
    if (touches_walls(self, &visit->cells)) add_walls(self, visit);
    if (self->net->heated.negligible > 0) add_mixed_sources(self, visit);
    if (self->kind != STAGE_RATE && self->net->form.has_enthalpy)
        spans_visit(visit->cells, convert_span, &(conversion){self, visit}, NULL);
}

static hw_status add_visitor(network *net, stage *self)
{
    const bool converts = self->kind != STAGE_RATE && net->form.has_enthalpy;
    const work_field state = converts ? WORK_HEAT : WORK_U;
    const work_field target = self->kind == STAGE_RATE       ? WORK_RATE
                              : self->kind == STAGE_LEGENDRE ? WORK_PREVIOUS
                                                             : state;
    if (target == WORK_PREVIOUS) HW_TRY(network_need(net, WORK_START));
    hw_field *const fields[] = {net->fields[WORK_U], net->fields[target],
                                target == WORK_PREVIOUS ? net->fields[WORK_START] : NULL, NULL};
    if (net->surfaces.count > 0 || converts || net->heated.has_mixed)
        HW_TRY(hw_stencil_add_visitor(
            self->stencil, &(hw_visitor){sizeof(hw_visitor), finish_cells, self, fields, HW_VISITOR_WRITES}));
    if (target != WORK_PREVIOUS) return HW_OK;
    return hw_stencil_add_rotation(self->stencil, (hw_field *[]){net->fields[WORK_PREVIOUS], net->fields[state]}, 2);
}

static void fill_variable(const void *context, const row *next)
{
    const network *net = ((const void *const *)context)[0];
    maps_evaluate(net->site.maps, ((const void *const *)context)[1], &next->cells, 0, NULL, next->values[0]);
}

static hw_status make_field(network *net, hw_field *const *kept)
{
    for (int field = 0; field < WORK_FIELDS; field++)
        if (kept == &net->fields[field]) return network_need(net, field);
    for (int law = 0; law < 3 * MOST_LAWS; law++)
        if (kept == &net->law_values[law] && !*kept)
            return hw_field_create(net->grid, "a law", HW_F64, 0, &net->law_values[law]);
    for (int variable = 0; variable < VARIABLES; variable++) {
        if (kept != &net->variables[variable] || *kept) continue;
        HW_TRY(hw_field_create(net->grid, "a law's variable", HW_F64, 0, &net->variables[variable]));
        const void *context[] = {net, formula_variable(net->problem->pool, variable)};
        HW_TRY(rows_each(&(row_pass){net->order, fill_variable, context, 1, {*kept}}, NULL));
    }
    return HW_OK;
}

/* For deciding whether to compile it. */
static hw_index expected_runs(const heat_problem *problem, stage_kind kind, hw_index steps)
{
    if (kind == STAGE_LAWS)
        kind = problem->scheme == SCHEME_EXPLICIT   ? STAGE_EULER
               : problem->scheme == SCHEME_ADAPTIVE ? STAGE_LEGENDRE
                                                    : STAGE_RATE;
    if (kind == STAGE_EULER) return steps;
    if (kind >= STAGE_FLOWS || problem->scheme == SCHEME_STEADY) return 10;
    if (problem->scheme == SCHEME_ADAPTIVE) return kind == STAGE_LEGENDRE ? 20000 : 1000;
    return problem->scheme == SCHEME_EXPLICIT ? 1 + steps / 100 : 1 + 3 * steps;
}

static hw_status create_stage(network *net, stage_text *text, stage *self)
{
    hw_field *fields[STAGE_SYMBOLS + 1] = {NULL};
    for (int field = 0; field < text->field_count; field++) {
        HW_TRY(make_field(net, text->places[field]));
        fields[field] = *text->places[field];
    }
    if (text->has_heating) HW_TRY(hw_reduction_create(net->grid, HW_REDUCE_SUM, &self->heating));
    const hw_named_reduction heating = {"heating", self->heating};
    text->desc.fields = fields;
    text->desc.reductions = &heating;
    text->desc.reduction_count = text->has_heating;
    text->desc.steps = expected_runs(net->problem, self->kind, net->expected_steps);
    const hw_status status = hw_text_stage_create(net->grid, &text->desc, &self->text);
    if (status == HW_ERR_ARGUMENT)
        return hw_error_set(
            status,
            "the material and the source have too many different laws and maps for one update, where %s "
            "Let regions share a law, or use a table.",
            hw_error_message());
    HW_TRY(status);
    if (self->kind == STAGE_LAWS) return HW_OK;
    if (text->needs_laws) HW_TRY(stage_need(net, STAGE_LAWS, NULL));
    HW_TRY(hw_stencil_create(net->grid, &self->stencil));
    if (text->needs_laws)
        HW_TRY(hw_stencil_add_stage(self->stencil, hw_text_stage_describe(net->stages[STAGE_LAWS]->text)));
    HW_TRY(hw_stencil_add_stage(self->stencil, hw_text_stage_describe(self->text)));
    return self->kind < STAGE_DIAGONAL ? add_visitor(net, self) : HW_OK;
}

hw_status stage_need(network *net, stage_kind kind, hw_stencil **stencil)
{
    if (!net->stages[kind]) {
        stage *self = net->stages[kind] = allocate(1, sizeof *self);
        *self = (stage){net, kind, .threads = hw_options_threads(hw_grid_options(net->grid))};
        self->sums = allocate(self->threads * net->account_count, sizeof *self->sums);
        self->bounds = allocate(net->surfaces.count, sizeof *self->bounds);
        for (int number = 0; number < net->surfaces.count; number++)
            self->bounds[number] = axis_order_stored_box(net->order, net->surfaces.list[number].bounds);
        stage_text *text = allocate(1, sizeof *text);
        stage_text_compose(net, kind, text);
        const hw_status status = create_stage(net, text, self);
        free(text->text);
        free(text);
        HW_TRY(status);
    }
    if (stencil) *stencil = net->stages[kind]->stencil;
    return HW_OK;
}

static void collect_account(network *net, const stage *self, int account)
{
    for (int thread = 0; thread < self->threads; thread++) {
        hw_sum *own = &self->sums[thread * net->account_count + account];
        hw_sum_merge(&net->increments[account], own);
        *own = (hw_sum){0};
    }
}

hw_status stage_run(network *net, stage_kind kind, hw_index first, hw_index count)
{
    HW_TRY(stage_need(net, kind, NULL));
    const stage *self = net->stages[kind];
    HW_TRY(hw_stencil_run(self->stencil, first, count));
    if (kind >= STAGE_DIAGONAL) return HW_OK;
    for (int number = 0; number < net->surfaces.count; number++)
        collect_account(net, self, net->surfaces.list[number].account);
    if (net->stored.has_laws) collect_account(net, self, STORED_BY_STEPS);
    if (net->heated.negligible > 0) collect_account(net, self, INFLOW_SOURCE);
    if (self->heating) hw_reduction_add_to(self->heating, &net->increments[INFLOW_SOURCE]);
    int rank;
    MPI_Comm_rank(network_comm(net), &rank);
    for (hw_index substep = first; substep < first + count && rank == 0 && net->heated.count > 0; substep++) {
        const int slot = schedule_slot(substep);
        const double heat = (kind == STAGE_RATE ? 1 : net->tables.weight[slot]) * sources_total(&net->heated, slot);
        hw_sum_add(&net->increments[INFLOW_SOURCE], &heat, 1);
    }
    return HW_OK;
}

hw_index stage_depth(const network *net, stage_kind kind)
{
    return net->stages[kind] ? hw_stencil_depth(net->stages[kind]->stencil) : 1;
}

void stage_destroy(stage *self)
{
    if (!self) return;
    hw_stencil_destroy(self->stencil);
    hw_text_stage_destroy(self->text);
    hw_reduction_destroy(self->heating);
    free(self->sums);
    free(self->bounds);
    free(self);
}

static bool is_needed(const network *net, stage_kind kind)
{
    const scheme_kind scheme = net->problem->scheme;
    if (kind == STAGE_LAWS) return true;
    if (kind >= STAGE_FLOWS) return (int)kind < STAGE_FLOWS + net->order->dimensions && net->problem->wants_flux;
    if (kind >= STAGE_FACES)
        return (int)kind < STAGE_FACES + net->order->dimensions && scheme != SCHEME_EXPLICIT &&
               net->form.conducts_by_law;
    return kind == STAGE_DIAGONAL ||
           (kind == STAGE_LEGENDRE ? scheme == SCHEME_ADAPTIVE : (kind == STAGE_EULER) == (scheme == SCHEME_EXPLICIT));
}

hw_status stage_cache(const heat_problem *problem, const hw_options *options)
{
    const hw_index *cells = problem->shape.cells;
    network *net = allocate(1, sizeof *net);
    stage_text *text = allocate(1, sizeof *text);
    *net = (network){problem, &problem->shape.order, .heated.terms = allocate(MOST_SOURCES, sizeof(source_term))};
    hw_status status = equation_create(problem, &net->form);
    for (stage_kind kind = 0; kind < STAGE_KINDS && status == HW_OK; kind++) {
        if (!is_needed(net, kind)) continue;
        stage_text_compose(net, kind, text);
        text->desc.reductions = &(hw_named_reduction){"heating", NULL};
        text->desc.reduction_count = text->has_heating;
        text->desc.steps = expected_runs(problem, kind, problem->steps > 0 ? problem->steps : MOST_STEPS);
        if (*text->text) status = hw_text_stage_cache(&text->desc, options, (double)(cells[0] * cells[1] * cells[2]));
        free(text->text);
    }
    free(net->heated.terms);
    free(net);
    free(text);
    return status;
}
