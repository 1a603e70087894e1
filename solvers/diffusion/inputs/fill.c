#include "diffusion/inputs/fill.h"

#include "diffusion/composite/apportion.h"

#include <float.h>
#include <halowave/output.h>
#include <math.h>

typedef struct {
    const quantity *given;
    const geometry *shape;
    hw_view view;
} inspection;

/* The greatest value, and the negatives of the least and of the position in file order of the first cell that is not
 * allowed. A position is below 2^48, so a double holds it. */
enum { GREATEST, MINUS_LEAST, MINUS_FIRST_BAD, FINDINGS };

static void inspect_span(const void *context, const span *cells, double *found)
{
    const inspection *job = context;
    double *values = span_in(&job->view, cells), least = INFINITY, most = -INFINITY, zero = 0;
    for (int i = 0; i < cells->count; i++) {
        const double value = values[i] = fabs(values[i]) < DBL_MIN ? 0 : values[i];
        least = value < least ? value : least;
        most = value > most ? value : most;
        zero += 0 * value;
    }
    found[MINUS_LEAST] = fmax(found[MINUS_LEAST], -least);
    found[GREATEST] = fmax(found[GREATEST], most);
    if (zero == 0 && quantity_allows(job->given, least)) return;
    span bad = *cells;
    while (quantity_allows(job->given, *values++)) bad.at[job->shape->order.user[0]]++;
    const hw_index *size = job->shape->cells, position = bad.at[0] + size[0] * (bad.at[1] + size[1] * bad.at[2]);
    found[MINUS_FIRST_BAD] = fmax(found[MINUS_FIRST_BAD], -(double)position);
}

static hw_status check_values(const inspection *job, const geometry *shape, MPI_Comm comm, double range[2])
{
    double found[FINDINGS] = {-INFINITY, -INFINITY, -INFINITY};
    axis_order_greatest(&shape->order, job->view.owned, inspect_span, job, FINDINGS, found);
    const double mine = found[MINUS_FIRST_BAD];
    MPI_Allreduce(MPI_IN_PLACE, found, FINDINGS, MPI_DOUBLE, MPI_MAX, comm);
    range[0] = -found[MINUS_LEAST];
    range[1] = found[GREATEST];
    if (isinf(found[MINUS_FIRST_BAD])) return HW_OK;
    hw_status status = HW_OK;
    if (mine == found[MINUS_FIRST_BAD]) {
        const hw_index *cells = shape->cells, bad = (hw_index)-mine;
        const hw_index index[3] = {bad % cells[0], bad / cells[0] % cells[1], bad / cells[0] / cells[1]};
        status = quantity_refuse(job->given, shape, geometry_centre(shape, index, 0), *view_at(&job->view, index));
    }
    return hw_error_agree(comm, status);
}

static hw_status inspect(const quantity *given, const geometry *shape, hw_field *field, double range[2])
{
    inspection job = {given, shape, {0}};
    HW_TRY(axis_order_map(&shape->order, field, HW_READ_WRITE, &job.view));
    const hw_status status = check_values(&job, shape, hw_grid_comm(hw_field_grid(field)), range);
    hw_field_unmap(field);
    return status;
}

static hw_status read_map(const quantity *given, const geometry *shape, hw_field *field)
{
    hw_map_desc map = {.size = sizeof map, .path = given->path, .dataset = given->dataset};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        map.origin[axis] = shape->origin[axis];
        map.spacing[axis] = shape->spacing[axis];
    }
    const hw_status status = hw_field_read_map(field, &map);
    if (status != HW_ERR_ARGUMENT) return status;
    return run_file_error(given->file, given->key, "is unusable: %s", hw_error_message());
}

typedef struct {
    hw_mean mean;
    const hw_expression *weight;
    cut_cells *cuts;
    bool *unresolved;
} integration;

static hw_status integrate(const quantity *given, const geometry *shape, integration how, hw_field *field)
{
    const hw_grid *grid = hw_field_grid(field);
    hw_view view;
    HW_TRY(axis_order_map(&shape->order, field, HW_WRITE, &view));
    hw_means_desc request = integrand_request(geometry_lattice(shape, BODY), view.owned, &view);
    request.mean = how.mean;
    request.flags = given->flags & QUANTITY_POSITIVE ? HW_MEANS_POSITIVE : 0;
    request.weight = how.weight;
    integrand formula;
    hw_status status = integrand_create(given, given->formula, shape, hw_grid_options(grid), &formula);
    if (status == HW_OK) status = integrand_means(&formula, &request, how.unresolved);
    if (status == HW_OK) status = apportion_means(how.cuts, &formula, &request, NO_NORMAL, view.owned, &view);
    integrand_release(&formula);
    hw_field_unmap(field);
    return hw_error_agree(hw_grid_comm(grid), status);
}

hw_status fill_cells(const quantity *given, const geometry *shape, hw_mean mean, cut_cells *cuts, hw_field *field,
                     double range[2])
{
    HW_TRY(given->dataset ? read_map(given, shape, field)
                          : integrate(given, shape, (integration){mean, .cuts = cuts}, field));
    return inspect(given, shape, field, range);
}

static hw_status follow_capacity(const heat_problem *problem, const grid_material *material, initial_state state,
                                 hw_field *u)
{
    const hw_options *options = hw_grid_options(hw_field_grid(u));
    integrand initial = {0}, capacity = {0};
    state.initial = &initial;
    state.capacity = &capacity;
    state.reciprocals = problem->scheme == SCHEME_EXPLICIT;
    HW_TRY(axis_order_map(&problem->shape.order, u, HW_READ_WRITE, &state.u));
    HW_TRY(axis_order_map(&problem->shape.order, material->capacity.field, HW_READ, &state.capacities));
    hw_status status =
        integrand_create(&problem->initial, problem->initial.formula, &problem->shape, options, &initial);
    if (status == HW_OK)
        status = integrand_create(&problem->capacity, problem->capacity.formula, &problem->shape, options, &capacity);
    if (status == HW_OK) status = apportion_state(material->cuts, &state);
    integrand_release(&initial);
    integrand_release(&capacity);
    hw_field_unmap(material->capacity.field);
    hw_field_unmap(u);
    return hw_error_agree(hw_grid_comm(hw_field_grid(u)), status);
}

hw_status fill_initial_state(const heat_problem *problem, const grid_material *material, hw_field *u)
{
    const quantity *given = &problem->initial;
    initial_state state = {0};
    if (given->dataset) return fill_cells(given, &problem->shape, HW_MEAN_CENTRE, NULL, u, state.range);
    const hw_expression *weight = quantity_is_integrated(&problem->capacity) ? problem->capacity.formula : NULL;
    HW_TRY(integrate(given, &problem->shape, (integration){HW_MEAN_STATE, weight, .unresolved = &state.averaged}, u));
    MPI_Allreduce(MPI_IN_PLACE, &state.averaged, 1, MPI_C_BOOL, MPI_LOR, hw_grid_comm(hw_field_grid(u)));
    if (state.averaged)
        HW_TRY(integrate(given, &problem->shape, (integration){HW_MEAN_ARITHMETIC, .weight = weight}, u));
    HW_TRY(inspect(given, &problem->shape, u, state.range));
    const bool moved =
        material->cuts && material->capacity.field && problem->capacity.formula && problem->scheme != SCHEME_STEADY;
    return moved && quantity_varies(given) ? follow_capacity(problem, material, state, u) : HW_OK;
}
