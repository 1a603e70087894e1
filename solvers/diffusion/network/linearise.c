#include "diffusion/network/linearise.h"

#include "diffusion/inputs/inspect.h"
#include "diffusion/network/stage.h"
#include "program/allocate.h"

#include <stdlib.h>

/* A source in u may change by this share in an explicit step. Forward Euler is then off by half of it. */
static const double reaction_share = 0.004;

/* The sink, beside a cell's conductance, of a steady law in u that is 0 and flat, as radiation is at u = 0. */
static const double least_anchor = 1e-10;

typedef struct {
    const quantity *given; /* NULL if it is u itself that is not finite */
    double position;       /* infinite if there is no fault */
    double variables[VARIABLES], value;
    bool is_flux_in_u;
} fault;

typedef struct {
    const network *net;
    linearisation request;
    double time;
    hw_view sink, conducted;
    fault *faults; /* by thread */
} inspection;

static bool is_conductivity(const heat_problem *problem, const quantity *given)
{
    for (int axis = 0; axis < 3; axis++)
        if (given == &problem->body.conductivity[axis]) return true;
    return false;
}

static fault *note_fault(const inspection *self, int thread, const quantity *given, const hw_index cell[3], double u,
                         double value)
{
    fault *first = &self->faults[thread];
    fault found = {given, inspect_position(&self->net->problem->shape, cell), .value = value};
    if (found.position >= first->position) return NULL;
    maps_variables(self->net->site.maps, cell, found.variables);
    found.variables[TIME] = self->time;
    found.variables[STATE] = u;
    /* A conductance that is not finite, in a cell whose own law is, comes from a neighbour, which is named instead. */
    if (is_conductivity(self->net->problem, given) && !isfinite(value) &&
        isfinite(hw_expression_value(given->formula, found.variables)))
        found.position += 0x1p48;
    if (found.position >= first->position) return NULL;
    *first = found;
    return first;
}

static double anchor_of(double conducted)
{
    return least_anchor * (conducted > 0 ? conducted : 1);
}

/* Across an axis of one cell no link keeps an explicit step short, and a thin plate would cool in a step or two. So the
 * step is as short as conduction to the wall would make it, or as a source in u would, if that is longer. */
static double sink_for_step(const heat_problem *problem, const surface *on, const facet_batch *batch, int i)
{
    const bool is_lumped =
        problem->scheme == SCHEME_EXPLICIT && problem->step == 0 && problem->shape.cells[on->axis] == 1;
    return is_lumped ? greater(fmin(batch->sink[i] / reaction_share, batch->conductance[i]), batch->sink[i])
                     : batch->sink[i];
}

static void inspect_facets(void *context, int thread, const surface *on, const facet_batch *batch)
{
    const inspection *self = context;
    const wall *edge = on->owner.edge;
    for (int i = 0; i < batch->count; i++) {
        const facet *piece = batch_facet(on, batch, i);
        const bool anchors = self->net->per_trust > 0 && (edge->film.uses[STATE] || edge->value.uses[STATE]);
        const double sink = greater(sink_for_step(self->net->problem, on, batch, i),
                                    anchors ? fabs(batch->inflow[i]) * self->net->per_trust : 0);
        const bool is_flat = anchors && sink == 0 && batch->conductance[i] != 0 &&
                             surface_may_feel(on, schedule_slot(self->request.substep), batch->facets[i]);
        *view_at(&self->sink, piece->cell) += is_flat ? anchor_of(*view_at(&self->conducted, piece->cell)) : sink;
        const bool bad_film = self->request.is_exact && batch->film[i] < 0, bad_law = !(batch->least_law[i] >= 0);
        if ((!bad_film && !bad_law && isfinite(batch->inflow[i])) || !isfinite(batch->u[i])) continue;
        const bool is_inside = !isfinite(*view_at(&self->conducted, piece->cell));
        if (is_inside) continue; /* the cell's own fault is found later */
        const double face = isfinite(batch->rise[i]) ? batch->u[i] + batch->rise[i] : batch->u[i];
        fault *found = bad_law ? note_fault(self, thread, on->conducts->given, piece->cell, face, batch->least_law[i])
                       : bad_film || isnan(batch->film[i])
                           ? note_fault(self, thread, &edge->film, piece->cell, face, batch->film[i])
                           : note_fault(self, thread, &edge->value, piece->cell, face, NAN);
        if (!found) continue;
        memcpy(found->variables, piece->at, sizeof piece->at);
        found->is_flux_in_u = found->given == &edge->value && edge->kind == WALL_FLUX && edge->value.uses[STATE];
    }
}

/* The fields of inspect_row. */
enum { ROW_SINK, ROW_CAPACITY, ROW_U, ROW_CONDUCTED, ROW_TREND, ROW_FRACTIONS };
enum { FASTEST, FASTEST_REACTION, FASTEST_GROWTH, HIGHEST, MINUS_LOWEST };

static const quantity *negative_conductivity(const network *net, const hw_index cell[3], double time, double u)
{
    double variables[VARIABLES];
    maps_variables(net->site.maps, cell, variables);
    variables[TIME] = time;
    variables[STATE] = u;
    const quantity *given = net->problem->body.conductivity;
    for (int axis = 1; axis < net->problem->shape.dimensions; axis++)
        if (!(hw_expression_value(given[axis].formula, variables) >= 0) && !net->problem->body.is_isotropic)
            return &given[axis];
    return given;
}

static void find_faults(const inspection *self, const row *next, const double *capacity)
{
    const network *net = self->net;
    const substance *body = &net->problem->body;
    const double *fractions = next->values[ROW_FRACTIONS];
    for (int i = 0; i < next->cells.count; i++) {
        const double u = next->values[ROW_U][i], conducted = next->values[ROW_CONDUCTED][i];
        hw_index cell[3];
        row_cell(net->order, &next->cells, i, cell);
        const int thread = omp_get_thread_num();
        if (fractions && fractions[i] == 0) continue;
        if (!isfinite(u))
            note_fault(self, thread, NULL, cell, u, u);
        else if (!(conducted >= 0) || isinf(conducted))
            note_fault(self, thread, negative_conductivity(net, cell, self->time, u), cell, u, conducted);
        else if (isnan(next->values[ROW_SINK][i]))
            note_fault(self, thread, &body->source, cell, u, NAN);
        else if (capacity && !(capacity[i] > 0) && !(fractions && fractions[i] < 1 && capacity[i] == 0))
            note_fault(self, thread, &body->capacity, cell, u, capacity[i]);
    }
}

/* What STAGE_DIAGONAL does for the other terms of the source. */
static void add_mixed_sinks(const inspection *self, const row *next)
{
    const sources *heated = &self->net->heated;
    const mixed_request request = {.time = self->time, heated->negligible};
    const double *u = next->values[ROW_U], per_trust = self->net->per_trust;
    double *sink = next->values[ROW_SINK], trusted[SPAN_CELLS] = {0};
    for (const source_term *part = heated->terms; part < heated->terms + heated->count; part++) {
        if (!part->mixed_slope) continue;
        mixed_term_add_to_row(part->mixed_slope, &request, &next->cells, u, -1, sink);
        if (per_trust > 0) mixed_term_add_to_row(part->mixed, &request, &next->cells, u, per_trust, trusted);
    }
    for (int i = 0; i < next->cells.count && per_trust > 0; i++) sink[i] = greater(fabs(trusted[i]), sink[i]);
}

/* Before the walls are added: a source that rises with u is no sink, but it limits the step as well. */
static void clip_row(const void *context, const row *next)
{
    const inspection *self = context;
    double *sink = next->values[ROW_SINK], capacity[SPAN_CELLS], fastest = 0, growth = 0;
    const bool stores = self->net->problem->scheme != SCHEME_STEADY;
    if (self->net->heated.negligible > 0) add_mixed_sinks(self, next);
    if (stores) storage_capacity(&self->net->stored, &next->cells, self->time, next->values[ROW_U], NULL, capacity);
    for (int i = 0; stores && i < next->cells.count; i++) {
        const double speed = sink[i] / (capacity[i] > 0 ? capacity[i] : INFINITY);
        fastest = greater(fabs(speed), fastest);
        growth = greater(-speed, growth);
    }
    for (int i = 0; i < next->cells.count; i++) sink[i] = sink[i] < 0 ? 0 : sink[i];
    next->greatest[FASTEST_GROWTH] = greater(growth, next->greatest[FASTEST_GROWTH]);
    next->greatest[FASTEST_REACTION] = greater(fastest, next->greatest[FASTEST_REACTION]);
}

typedef struct {
    const cell_maps *maps;
    expression reach;
} anchoring;

/* The fields are the sink, the conductances, and the amounts of a source term in u, or NULL if they are uniform. */
static void anchor_row(const void *context, const row *next)
{
    const anchoring *job = context;
    double *sink = next->values[0], reaches[SPAN_CELLS];
    const double *amounts = next->values[2];
    if (job->reach) maps_evaluate(job->maps, job->reach, &next->cells, 0, NULL, reaches);
    for (int i = 0; i < next->cells.count; i++)
        if (sink[i] == 0 && (!amounts || amounts[i] != 0) && (!job->reach || reaches[i] > 0))
            sink[i] = anchor_of(next->values[1][i]);
}

static hw_status anchor_sources(const network *net)
{
    for (const source_term *next = net->heated.terms; next < net->heated.terms + net->heated.count; next++)
        if (next->form->slope && (*next->fields || next->form->profile.value != 0))
            HW_TRY(rows_each(&(row_pass){net->order,
                                         anchor_row,
                                         &(anchoring){net->site.maps, next->form->reach},
                                         1,
                                         {net->fields[WORK_SINK], net->fields[WORK_SCRATCH],
                                          next->mixed && net->heated.negligible > 0 ? NULL : *next->fields}},
                             NULL));
    return HW_OK;
}

/* Enough separate maxima to keep the vector units busy. `faults` is 0 while all is well. */
enum { LANES = 8 };
typedef struct {
    double fastest[LANES], highest[LANES], minus_lowest[LANES], faults[LANES];
} row_extremes;

HW_INLINE void inspect_cell(row_extremes *most, int lane, double u, double conducted, double sink, double capacity)
{
    const double speed = (2 * conducted + sink) / capacity;
    most->fastest[lane] = greater(capacity > 0 ? speed : 0, most->fastest[lane]);
    most->highest[lane] = greater(u, most->highest[lane]);
    most->minus_lowest[lane] = greater(-u, most->minus_lowest[lane]);
    most->faults[lane] += 0 * speed + 0 * u + greater(greater(-conducted, -capacity), 0);
}

static void inspect_row(const void *context, const row *next)
{
    const inspection *self = context;
    const storage *stored = &self->net->stored;
    const double *u = next->values[ROW_U], *conducted = next->values[ROW_CONDUCTED], *sink = next->values[ROW_SINK];
    const double *fractions = next->values[ROW_FRACTIONS];
    const bool stores = self->net->problem->scheme != SCHEME_STEADY;
    double capacity[SPAN_CELLS];
    if (stores)
        storage_capacity(stored, &next->cells, self->time, u, NULL, capacity);
    else
        view_uniform(capacity, 1);
    row_extremes most = {0};
    for (int lane = 0; lane < LANES; lane++) most.highest[lane] = most.minus_lowest[lane] = -INFINITY;
    int i = 0;
    for (; !fractions && i + LANES <= next->cells.count; i += LANES)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            inspect_cell(&most, lane, u[i + lane], conducted[i + lane], sink[i + lane], capacity[i + lane]);
    for (; i < next->cells.count; i++)
        if (!fractions || fractions[i] != 0) inspect_cell(&most, i % LANES, u[i], conducted[i], sink[i], capacity[i]);
    double faults = 0;
    for (int lane = 0; lane < LANES; lane++) {
        next->greatest[FASTEST] = greater(most.fastest[lane], next->greatest[FASTEST]);
        next->greatest[HIGHEST] = greater(most.highest[lane], next->greatest[HIGHEST]);
        next->greatest[MINUS_LOWEST] = greater(most.minus_lowest[lane], next->greatest[MINUS_LOWEST]);
        faults += most.faults[lane];
    }
    if (faults != 0) find_faults(self, next, stores ? capacity : NULL);
    if (next->values[ROW_CAPACITY] && stores)
        storage_capacity(stored, &next->cells, self->time, u, next->values[ROW_TREND], next->values[ROW_CAPACITY]);
}

/* A link or a cell that a region shares with others has its law, even where the cell's centre is not in the region. */
static const quantity *blame_conductivity(const heat_problem *problem, const quantity *given, const double *at)
{
    if (!(hw_expression_value(given->formula, at) >= 0)) return given;
    for (const statement *next = problem->reader.first; next; next = next->next)
        if (strcasestr(strrchr(next->given.key, '.'), "conductivity") && law_is_dynamic(next->given.formula) &&
            !(hw_expression_value(next->given.formula, at) >= 0))
            return &next->given;
    return given;
}

static hw_status describe(const network *net, const fault *found)
{
    const heat_problem *problem = net->problem;
    const double *at = found->variables;
    const place_name where =
        geometry_name(&problem->shape, (place){{at[0], at[1], at[2], at[TIME]}}, problem->scheme != SCHEME_STEADY);
    if (!found->given)
        return hw_error_set(
            HW_ERR_FAILED,
            "the solution has blown up: u is infinite or NaN at %s. Check the size of the initial field, "
            "the source and the boundary values, and the sign of any flux: it is the heat that comes in.",
            where.text);
    const quantity *given =
        is_conductivity(problem, found->given) ? blame_conductivity(problem, found->given, at) : found->given;
    const double value = hw_expression_value(given->formula, at);
    const bool is_capacity = found->given == &problem->body.capacity;
    if (found->is_flux_in_u && isfinite(value)) {
        run_file_error(problem->file, given->key,
                       "runs away at %s, where u = %.6g: no u on the face balances it. A flux is the heat that "
                       "comes in, so check its sign.",
                       where.text, at[STATE]);
        return hw_error_set(HW_ERR_FAILED, "%s", hw_error_message());
    }
    char what[64];
    if (isfinite(found->value) && value <= 0)
        snprintf(what, sizeof what, "is %.3g", value);
    else
        snprintf(what, sizeof what, "%s", isfinite(found->value) ? "falls below 0" : "has no finite value");
    run_file_error(problem->file, quantity_key_at(given, at), "%s at %s, where u = %.6g. %s", what, where.text,
                   at[STATE],
                   !isfinite(found->value) ? "Limit it there, as with min(...) or max(...)."
                   : is_capacity           ? "A capacity must stay above 0: limit it, as with max(...)."
                                           : "It must not be negative: limit it, as with max(...).");
    return hw_error_set(HW_ERR_FAILED, "%s", hw_error_message());
}

static hw_status report_first_fault(const inspection *self, int threads)
{
    const MPI_Comm comm = network_comm(self->net);
    const fault *own = self->faults;
    for (const fault *next = self->faults; next < self->faults + threads; next++)
        if (next->position < own->position) own = next;
    double first;
    MPI_Allreduce(&own->position, &first, 1, MPI_DOUBLE, MPI_MIN, comm);
    if (isinf(first)) return HW_OK;
    return hw_error_agree(comm, first == own->position ? describe(self->net, own) : HW_OK);
}

static hw_status inspect(network *net, inspection *self, step_limits *limits)
{
    hw_field *const *fields = net->fields;
    row_pass pass = {net->order,
                     clip_row,
                     self,
                     2,
                     {fields[WORK_SINK], self->request.trend ? fields[WORK_CAPACITY] : NULL, fields[WORK_U],
                      fields[WORK_SCRATCH], self->request.trend, net->site.fractions}};
    row_totals found = {0};
    if (net->form.heats_by_state) HW_TRY(rows_each(&pass, &found));
    if (net->per_trust > 0) HW_TRY(anchor_sources(net));
    limits->growth = fmax(found.greatest[FASTEST_GROWTH], 0);
    limits->accurate = reaction_share / fmax(found.greatest[FASTEST_REACTION], 0);
    HW_TRY(axis_order_map(net->order, fields[WORK_SINK], HW_READ_WRITE, &self->sink));
    hw_status status = axis_order_map(net->order, fields[WORK_SCRATCH], HW_READ, &self->conducted);
    if (status == HW_OK) status = network_each_facet(net, self->request.substep, inspect_facets, self);
    hw_field_unmap(fields[WORK_SCRATCH]);
    hw_field_unmap(fields[WORK_SINK]);
    HW_TRY(status);
    pass.work = inspect_row;
    HW_TRY(rows_each(&pass, &found));
    limits->stable = 2 / fmax(found.greatest[FASTEST], 0);
    limits->range[0] = -found.greatest[MINUS_LOWEST];
    limits->range[1] = found.greatest[HIGHEST];
    return HW_OK;
}

hw_status network_linearise(network *self, linearisation request, step_limits *limits)
{
    if (request.trend) HW_TRY(network_need(self, WORK_CAPACITY));
    HW_TRY(stage_run(self, STAGE_DIAGONAL, request.substep, 1));
    const int threads = omp_get_max_threads();
    inspection job = {self, request, self->tables.time[schedule_slot(request.substep)],
                      .faults = allocate(threads, sizeof(fault))};
    for (int thread = 0; thread < threads; thread++) job.faults[thread].position = INFINITY;
    hw_status status = inspect(self, &job, limits);
    if (status == HW_OK) status = report_first_fault(&job, threads);
    free(job.faults);
    return status;
}

hw_status network_examine(network *self, double time, step_limits *limits)
{
    const schedule now = schedule_instant(time);
    HW_TRY(network_prepare(self, &now));
    self->tables.time[0] = time * (1 - 0x1p-41);
    return network_linearise(self, (linearisation){.is_exact = true}, limits);
}

bool network_is_nonlinear(const network *self)
{
    const substance *body = &self->problem->body;
    bool found = self->form.heats_by_state || body->capacity.uses[STATE] || self->stored.has_latent;
    for (int axis = 0; axis < self->problem->shape.dimensions; axis++) found |= body->conductivity[axis].uses[STATE];
    for (int number = 0; number < self->surfaces.count; number++) found |= self->surfaces.list[number].iterates;
    return found;
}
