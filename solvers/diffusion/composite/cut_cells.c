#include "diffusion/composite/cut_cells.h"

#include "diffusion/inputs/cells.h"
#include "program/allocate.h"

#include <stdlib.h>

enum { SLAB_CELLS = 1 << 19 };

/* A half is cut if its resistance exceeds that of the neighbour's half, and that of its own mean conductivity, by
 * these factors. Below them, the error of ignoring the cut is of the order of the discretisation error. */
static const double least_imbalance = 8, least_contrast = 2;

hw_status cut_cells_create(const quantity *conductivity, const geometry *shape, const hw_options *options,
                           cut_cells **result)
{
    cut_cells *self = *result = allocate(1, sizeof *self);
    return integrand_create(conductivity, conductivity->formula, shape, options, &self->conductivity);
}

static void drop_newest_list(cut_cells *self)
{
    cut_list *kept = self->kept;
    self->kept = kept->next;
    free(kept->halves);
    free(kept);
}

void cut_cells_destroy(cut_cells *self)
{
    if (!self) return;
    while (self->kept) drop_newest_list(self);
    integrand_release(&self->conductivity);
    free(self);
}

hw_status cut_cells_out_of_memory(void)
{
    return hw_error_set(HW_ERR_MEMORY, "out of memory for the cells that hold several materials.");
}

static hw_status add_half(cut_list *found, cut_half half)
{
    if (found->count == found->reserved) {
        cut_half *grown = realloc(found->halves, (2 * found->reserved + 64) * sizeof *grown);
        if (!grown) return cut_cells_out_of_memory();
        found->halves = grown;
        found->reserved = 2 * found->reserved + 64;
    }
    found->halves[found->count++] = half;
    return HW_OK;
}

/* Along the axis, the lattice counts half cells from the first centre: 2i and 2i + 1 lie between cells i and i + 1. */
typedef struct {
    const integrand *conductivity;
    hw_lattice lattice;
    int axis;
    hw_view series, mean;
    bool has_means;
} slab;

static hw_status test_half(slab *self, hw_index i, hw_index j, hw_index k, cut_list *found)
{
    cut_half half = {.cell = {i, j, k}};
    const int axis = self->axis, side = half.cell[axis] % 2 == 0;
    const double *own = &HW_AT(self->series, double, i, j, k), other = own[(2 * side - 1) * self->series.stride[axis]];
    if (other <= least_imbalance * *own) return HW_OK;
    half.cell[axis] = (half.cell[axis] + 1) / 2;
    if (half.cell[axis] < found->cells.lo[axis] || half.cell[axis] >= found->cells.hi[axis]) return HW_OK;
    if (!self->has_means) {
        hw_means_desc request = integrand_request(self->lattice, self->mean.owned, &self->mean);
        request.flags = HW_MEANS_POSITIVE;
        HW_TRY(integrand_means(self->conductivity, &request, NULL));
        self->has_means = true;
    }
    half.face = 2 * axis + side;
    half.own = 0.5 / *own;
    half.both = half.own + 0.5 / other;
    half.mean = HW_AT(self->mean, double, i, j, k);
    return half.mean > least_contrast * *own ? add_half(found, half) : HW_OK;
}

static hw_status test_halves(slab *self, cut_list *found)
{
    const hw_box box = self->series.owned;
    HW_TRY(integrand_series(self->conductivity, integrand_request(self->lattice, box, &self->series), self->axis));
    for (hw_index k = box.lo[2]; k < box.hi[2]; k++)
        for (hw_index j = box.lo[1]; j < box.hi[1]; j++)
            for (hw_index i = box.lo[0]; i < box.hi[0]; i++) HW_TRY(test_half(self, i, j, k, found));
    return HW_OK;
}

static hw_status search_slab(const integrand *conductivity, hw_box cells, int axis, cut_list *found)
{
    hw_lattice lattice = geometry_lattice(conductivity->shape, BODY);
    lattice.origin[axis] += lattice.spacing[axis] /= 2;
    lattice.cells[axis] = 2 * lattice.cells[axis] - 2;
    hw_box halves = cells;
    halves.lo[axis] = cells.lo[axis] > 0 ? 2 * cells.lo[axis] - 2 : 0;
    halves.hi[axis] = 2 * cells.hi[axis] < lattice.cells[axis] ? 2 * cells.hi[axis] : lattice.cells[axis];
    double *values = malloc(2 * hw_box_cells(halves) * sizeof *values);
    if (!values) return cut_cells_out_of_memory();
    slab self = {
        conductivity, lattice, axis, view_packed(values, halves), view_packed(values + hw_box_cells(halves), halves),
        false};
    const hw_status status = test_halves(&self, found);
    free(values);
    return status;
}

static hw_status search(const integrand *conductivity, cut_list *found)
{
    const geometry *shape = conductivity->shape;
    const hw_index count = hw_box_cells(found->cells);
    for (int axis = 0; axis < shape->dimensions && count > 0; axis++) {
        const int across = shape->dimensions - 1 - (axis > 0 && axis == shape->dimensions - 1);
        hw_box cells = found->cells;
        const hw_index end = cells.hi[across], thickness = 1 + SLAB_CELLS / (count / (end - cells.lo[across]));
        for (; cells.lo[across] < end && shape->cells[axis] > 1; cells.lo[across] += thickness) {
            cells.hi[across] = cells.lo[across] + thickness < end ? cells.lo[across] + thickness : end;
            HW_TRY(search_slab(conductivity, cells, axis, found));
        }
    }
    return HW_OK;
}

hw_status cut_cells_find(cut_cells *self, hw_box cells, const cut_list **found)
{
    for (int axis = 0; axis < 3; axis++) {
        const hw_index all = self->conductivity.shape->cells[axis];
        cells.lo[axis] = cells.lo[axis] > 0 ? cells.lo[axis] : 0;
        cells.hi[axis] = cells.hi[axis] < all ? cells.hi[axis] : all;
    }
    for (*found = self->kept; *found; *found = (*found)->next)
        if (cells_enclose((*found)->cells, cells) && hw_box_cells((*found)->cells) <= 4 * hw_box_cells(cells))
            return HW_OK;
    cut_list *added = allocate(1, sizeof *added);
    *added = (cut_list){.next = self->kept, .cells = cells};
    *found = self->kept = added;
    const hw_status status = search(&self->conductivity, added);
    if (status != HW_OK) drop_newest_list(self);
    return status;
}

hw_status cut_cells_survey(const quantity *conductivity, const geometry *shape, const hw_grid *grid, cut_cells **result)
{
    hw_box around = geometry_owned(shape, grid);
    const cut_list *found = &(cut_list){0};
    for (int axis = 0; axis < 3; axis++) {
        around.lo[axis]--;
        around.hi[axis]++;
    }
    hw_status status = cut_cells_create(conductivity, shape, hw_grid_options(grid), result);
    if (status == HW_OK && hw_box_cells(hw_grid_owned(grid)) > 0) status = cut_cells_find(*result, around, &found);
    HW_TRY(hw_error_agree(hw_grid_comm(grid), status));
    bool any = found->count > 0;
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_C_BOOL, MPI_LOR, hw_grid_comm(grid));
    if (any) return HW_OK;
    cut_cells_destroy(*result);
    *result = NULL;
    return HW_OK;
}
