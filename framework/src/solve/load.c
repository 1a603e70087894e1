#include "solve/multigrid.h"

#include <halowave/sum.h>

static bool is_uniform(const hw_condition *wall)
{
    return !wall->function || (wall->flags & HW_BOUNDARY_UNIFORM);
}

static bool is_side(const hw_multigrid *self, int face)
{
    return face >= 2 * hw_grid_describe(self->grid)->dimensions;
}

static hw_status allocate_side(hw_multigrid *self, int face)
{
    const hw_condition *wall = &self->desc.walls[face];
    const hw_box box = hw_grid_owned(self->grid);
    if (!hwi_condition_conducts(wall))
        return is_uniform(wall) || self->side_fluxes
                   ? HW_OK
                   : hwi_allocate_doubles(self->grid, hw_box_cells(box), &self->side_fluxes);
    double *values;
    HW_TRY(hwi_allocate_doubles(self->grid, is_uniform(wall) ? SPAN_CELLS : hw_box_cells(box), &values));
    self->sides[face] = is_uniform(wall) ? view_uniform(values, 0) : view_packed(values, box);
    return HW_OK;
}

hw_status hwi_multigrid_allocate_load(hw_multigrid *self)
{
    for (int face = 0; face < 6; face++)
        if (is_side(self, face)) HW_TRY(allocate_side(self, face));
    return hwi_vector_create(self->grid, "right side", &self->b);
}

typedef struct {
    const hw_view *view;
    double value;
} fill_arguments;

static void fill_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const fill_arguments *job = context;
    double *values = span_in(job->view, cells);
    const double value = job->value;
    for (int i = 0; i < cells->count; i++) values[i] = value;
}

static const hwi_parts *parts_of(const hw_multigrid *self)
{
    return &self->refinement.equations.parts;
}

typedef struct {
    const hw_multigrid *solver;
    const hw_view *fluxes;
    double spacing;
    hw_sum *total;
} wall_arguments;

/* An inert cell's flux counts in no total. It stays in b, where a solve refuses it unless b is NaN. */
static void sift_inflows(const hw_multigrid *self, const span *cells, double *inflows)
{
    double diagonal[SPAN_CELLS], *sizes = span_in(&self->flux_sizes.view, cells);
    hwi_matrix_diagonal(parts_of(self)->matrix, cells, diagonal);
    for (int i = 0; i < cells->count; i++) {
        if (diagonal[i] == 0) inflows[i] = 0;
        sizes[i] += fabs(inflows[i]);
    }
}

static void add_flux(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const wall_arguments *job = context;
    const double *flux = span_in(job->fluxes, cells);
    double *b = span_in(&job->solver->b.view, cells), inflows[SPAN_CELLS];
    for (int i = 0; i < cells->count; i++) inflows[i] = flux[i] / job->spacing;
    for (int i = 0; i < cells->count; i++) b[i] += inflows[i];
    if (parts_of(job->solver)->labels) sift_inflows(job->solver, cells, inflows);
    hw_sum_add(job->total, inflows, cells->count);
}

static hw_view part_of(hw_view view, hw_box cells)
{
    view.data = view_at(&view, cells.lo);
    view.owned = cells;
    return view;
}

/* Where the values of a wall are kept, as a view of the cells beside it. */
static hw_view storage_of(const hw_multigrid *self, int face, hw_box cells)
{
    if (is_side(self, face)) return self->sides[face].data ? self->sides[face] : view_packed(self->side_fluxes, cells);
    hw_view ghosts = part_of(self->x.view, cells);
    ghosts.data = (double *)ghosts.data + (face % 2 ? 1 : -1) * ghosts.stride[face / 2];
    return ghosts;
}

/* `flux` is set if that must be added up cell by cell. */
static hw_status set_uniform_wall(hw_multigrid *self, int face, const hw_interval *when, hw_sum *flux)
{
    const hw_condition *wall = &self->desc.walls[face];
    const hw_index *extent = hw_grid_describe(self->grid)->cells;
    const int axis = face / 2;
    hw_box one = {{0, 0, 0}, {1, 1, 1}};
    one.hi[axis] = face % 2 ? extent[axis] : 1;
    one.lo[axis] = one.hi[axis] - 1;
    double value = wall->value;
    if (wall->function) HW_TRY(wall->function(wall->context, (hw_face)face, when, &(hw_view){&value, {1, 1, 1}, one}));

    const hw_box cells = hwi_cells_beside_wall(self->grid, face);
    const double spacing = self->spacing[axis];
    const bool conducts = hwi_condition_conducts(wall);
    if (!conducts) self->fluxes[face] = value / spacing * (double)(extent[(axis + 1) % 3] * extent[(axis + 2) % 3]);
    if (hw_box_cells(cells) == 0 || (!conducts && value == 0)) return HW_OK;
    if (flux) {
        double row[SPAN_CELLS];
        const hw_view values = view_uniform(row, value);
        spans_visit(cells, add_flux, &(wall_arguments){self, &values, spacing, flux}, NULL);
    } else if (!conducts) {
        const hw_view b = part_of(self->b.view, cells);
        hwi_view_add_constant(&b, value / spacing);
    } else if (is_side(self, face)) {
        view_uniform(self->sides[face].data, value);
    } else {
        const hw_view ghosts = storage_of(self, face, cells);
        spans_each(cells, fill_span, &(fill_arguments){&ghosts, value});
    }
    return HW_OK;
}

/* A flux passes through the wall's storage on its way to b. */
static hw_status set_varying_wall(hw_multigrid *self, int face, const hw_interval *when, hw_sum *flux)
{
    const hw_condition *wall = &self->desc.walls[face];
    const hw_box cells = hwi_cells_beside_wall(self->grid, face);
    if (hw_box_cells(cells) == 0) return HW_OK;
    const hw_view values = storage_of(self, face, cells);
    const hw_status status = wall->function(wall->context, (hw_face)face, when, &values);
    if (hwi_condition_conducts(wall)) return status;
    if (status == HW_OK)
        spans_visit(cells, add_flux, &(wall_arguments){self, &values, self->spacing[face / 2], flux}, NULL);
    view_copy(&values, NULL);
    return status;
}

static bool is_insulated(const hw_condition *wall)
{
    return !hwi_condition_conducts(wall) && !wall->function && wall->value == 0;
}

static bool has_flux(const hw_condition *wall)
{
    return !hwi_condition_conducts(wall) && !is_insulated(wall);
}

static bool has_varying_flux(const hw_multigrid *self, int face)
{
    const hw_condition *wall = &self->desc.walls[face];
    return has_flux(wall) && (!is_uniform(wall) || parts_of(self)->labels);
}

static hw_status clear_flux_sizes(hw_multigrid *self)
{
    bool is_needed = false;
    for (int face = 0; face < 6; face++) is_needed |= has_flux(&self->desc.walls[face]);
    if (!is_needed) return HW_OK;
    if (!self->flux_sizes.field) HW_TRY(hwi_vector_create(self->grid, "sizes of the fluxes", &self->flux_sizes));
    view_copy(&self->flux_sizes.view, NULL);
    return HW_OK;
}

hw_status hwi_multigrid_add_load(hw_multigrid *self, hw_load_function *load, void *context, const hw_interval *when)
{
    const MPI_Comm comm = hw_grid_comm(self->grid);
    const hw_condition *walls = self->desc.walls;
    hw_sum fluxes[6];
    int varying = 0;
    if (parts_of(self)->labels) HW_TRY(clear_flux_sizes(self));
    hw_status status = load ? load(context, when, &self->b.view) : HW_OK;
    for (int face = 0; face < 6 && status == HW_OK; face++) {
        if (is_insulated(&walls[face])) continue;
        hw_sum *flux = has_varying_flux(self, face) ? memset(&fluxes[varying++], 0, sizeof *flux) : NULL;
        status = is_uniform(&walls[face]) ? set_uniform_wall(self, face, when, flux)
                                          : set_varying_wall(self, face, when, flux);
    }
    HW_TRY(hw_error_agree(comm, status));
    if (varying > 0) hw_sum_reduce(comm, fluxes, varying);
    for (int face = 0, next = 0; face < 6; face++)
        if (has_varying_flux(self, face)) self->fluxes[face] = hw_sum_value(&fluxes[next++]);
    return HW_OK;
}
