#include "diffusion/network/newton.h"

#include "diffusion/network/stage.h"

/* In the matrix a law is at least this share of its typical value, so that a front can enter a conductivity of 0. */
static const double least_share = 1e-8;

static hw_status create_field(const newton_solver *self, const char *name, hw_field **field)
{
    return hw_field_create(self->net->grid, name, HW_F64, 0, field);
}

hw_status newton_start(newton_solver *self)
{
    network *net = self->net;
    if (self->correction) return HW_OK;
    HW_TRY(create_field(self, "correction", &self->correction));
    if (network_is_nonlinear(net)) HW_TRY(create_field(self, "last correction", &self->last_correction));
    if (net->problem->scheme != SCHEME_STEADY || net->form.conducts_by_law)
        HW_TRY(create_field(self, "base", &self->base));
    net->least_share = least_share;
    for (int stored = 0; stored < net->order->dimensions; stored++)
        if (net->form.axes[net->order->user[stored]].law_count > 0)
            HW_TRY(links_create_field(net->grid, stored, &self->faces[stored]));
    HW_TRY(network_need(net, WORK_RATE));
    return network_need(net, WORK_START);
}

void newton_release(newton_solver *self)
{
    hw_multigrid_destroy(self->solver);
    for (int stored = 0; stored < 3; stored++) hw_field_destroy(self->faces[stored]);
    hw_field_destroy(self->correction);
    hw_field_destroy(self->last_correction);
    hw_field_destroy(self->base);
}

static hw_status create_solver(newton_solver *self)
{
    const network *net = self->net;
    const bool is_steady = net->problem->scheme == SCHEME_STEADY;
    hw_multigrid_desc desc = {.size = sizeof desc,
                              .diagonal.field = is_steady ? NULL : net->fields[WORK_CAPACITY],
                              .sink.field = net->fields[WORK_SINK],
                              .volumes = is_steady ? net->site.volumes : NULL};
    for (int stored = 0; stored < net->order->dimensions; stored++)
        desc.faces[stored] = self->faces[stored] ? self->faces[stored] : *net->links[net->order->user[stored]].fields;
    if (!*desc.faces) desc.conductivity.value = net->form.axes->phases.list->profile.value;
    return hw_multigrid_create(net->grid, &desc, &self->solver);
}

hw_status newton_update_matrix(newton_solver *self, hw_index substep)
{
    network *net = self->net;
    if (self->solver && !net->problem->limit_changes && !net->stored.has_latent) return HW_OK;
    step_limits unused;
    HW_TRY(network_linearise(
        net, (linearisation){substep, .trend = net->problem->scheme == SCHEME_STEADY ? NULL : net->fields[WORK_RATE]},
        &unused));
    for (int stored = 0; stored < net->order->dimensions; stored++) {
        if (!self->faces[stored]) continue;
        HW_TRY(stage_run(net, STAGE_FACES + stored, substep, 1));
        HW_TRY(rows_copy(net->order, self->faces[stored], net->fields[WORK_SCRATCH]));
    }
    if (!self->solver) return create_solver(self);
    return hw_multigrid_update(self->solver, net->form.conducts_by_law ? HW_UPDATE_FACES : HW_UPDATE_DIAGONALS);
}

static void count_zeros(const void *context, const row *next)
{
    (void)context;
    for (int i = 0; i < next->cells.count; i++) *next->sums += next->values[0][i] == 0;
}

static hw_status count_closed_links(const newton_solver *self, double *count)
{
    network *net = self->net;
    *count = 0;
    for (int stored = 0; stored < net->order->dimensions; stored++) {
        if (!self->faces[stored]) continue;
        row_totals found;
        HW_TRY(stage_run(net, STAGE_FACES + stored, 0, 1));
        HW_TRY(rows_each(&(row_pass){net->order, count_zeros, .fields = {net->fields[WORK_SCRATCH]}}, &found));
        *count += *found.sums;
    }
    return HW_OK;
}

hw_status newton_stop_helping(newton_solver *self, bool *mattered)
{
    network *net = self->net;
    double helped, unhelped;
    HW_TRY(count_closed_links(self, &helped));
    net->least_share = 0;
    HW_TRY(count_closed_links(self, &unhelped));
    *mattered = unhelped > helped;
    for (int number = 0; *mattered && number < net->surfaces.count; number++)
        net->surfaces.list[number].is_unhelped = true;
    return HW_OK;
}

hw_status newton_correct(newton_solver *self, hw_field *b, hw_correction_desc desc, hw_solve_report *report)
{
    desc.size = sizeof desc;
    HW_TRY(hw_multigrid_correct(self->solver, b, self->correction, &desc, report));
    self->totals->iterations += report->iterations;
    return HW_OK;
}

static void compare_corrections(const void *context, const row *next)
{
    const double per_size = *(const double *)context, *latest = next->values[1];
    double *last = next->values[0], along = 0, square = 0, overlap = 0, size = 0;
#pragma omp simd reduction(+ : along, square, overlap) reduction(max : size)
    for (int i = 0; i < next->cells.count; i++) {
        const double change = (latest[i] - last[i]) * per_size;
        along += last[i] * per_size * change;
        overlap += last[i] * per_size * latest[i] * per_size;
        square += change * change;
        size = greater(fabs(latest[i]), size);
        last[i] = latest[i];
    }
    next->sums[0] += along;
    next->sums[1] += square;
    next->sums[2] += overlap;
    *next->greatest = greater(size, *next->greatest);
}

hw_status newton_relax(newton_solver *self, relaxing *state)
{
    const network *net = self->net;
    const double per_size = state->size > 1e-290 ? 1 / state->size : 1;
    row_totals found;
    HW_TRY(rows_each(
        &(row_pass){net->order, compare_corrections, &per_size, 1, {self->last_correction, self->correction}}, &found));
    const double factor = -state->factor * found.sums[0] / found.sums[1];
    const double most = net->stored.has_latent ? 1 : 100;
    state->turns = state->factor > 0 && found.sums[2] < 0 && *found.greatest > state->size / 2;
    state->factor = state->factor > 0 && factor > 0 ? fmin(fmax(factor, 0.1), most) : 1;
    state->size = *found.greatest;
    return HW_OK;
}

double newton_reach(const relaxing *state, double reach, double moved)
{
    return state->turns ? moved / 2 : 1.5 * reach;
}

bool newton_has_stalled(stall_memory *memory, double size, int patience)
{
    if (memory->least == 0 || size < 0.7 * memory->least) *memory = (stall_memory){size, 0};
    return memory->since++ >= patience;
}
