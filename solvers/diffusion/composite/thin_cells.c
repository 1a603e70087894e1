#include "diffusion/composite/thin_cells.h"

#include "diffusion/composite/conductivity.h"

#include <math.h>
#include <stdlib.h>

/* The node budget is divided among all cells' maps, with a lower and an upper limit for each. */
enum { ALL_NODES = 1 << 20, LEAST_NODES = 1 << 8, MOST_NODES = 1 << 14 };

cuboid thin_cell_face(const geometry *shape, const thin_cell *cell, int face, double cells)
{
    const cuboid own = cuboid_side(cuboid_around(shape, cell->centre.at, 0.5), face);
    return cuboid_flattened(cuboid_around(shape, cell->centre.at, cells), face / 2, own.lo[face / 2]);
}

/* The background conductivity at a face: the highest at its corners, or if lower, at those of a plane twice as wide.
 * The wider plane avoids a thin conductor on the face's edge, while a thick body contains a corner of both. */
static double background_at(const thin_cells *self, const thin_cell *cell, int face)
{
    const geometry *shape = &self->problem->shape;
    const quantity *given = self->conductivity->given;
    return fmin(cuboid_highest_corner(thin_cell_face(shape, cell, face, 0.5), given),
                cuboid_highest_corner(thin_cell_face(shape, cell, face, 1), given));
}

/* It is 0 on a wall across which nothing is conducted. */
static double conductivity_of(const thin_cells *self, const hw_index at[3], int face)
{
    const bool on_wall = geometry_on_wall(&self->problem->shape, at, face);
    return on_wall && !conductivity_acts_on(self->problem, face) ? 0 : *thin_cells_conductivity(self, at, face);
}

thin_cell thin_cell_at(const thin_cells *self, const hw_index at[3], double threshold)
{
    const geometry *shape = &self->problem->shape;
    thin_cell cell = {.at = {at[0], at[1], at[2]}, .centre = geometry_centre(shape, at, 0), .threshold = threshold};
    for (int face = 0; face < 2 * shape->dimensions; face++)
        cell.carrying |= (conductivity_of(self, at, face) > threshold) << face;
    return cell;
}

static bool is_thin(const thin_cells *self, const hw_index at[3], thin_cell *cell)
{
    const geometry *shape = &self->problem->shape;
    double values[6] = {0}, least = INFINITY, most = 0;
    for (int face = 0; face < 2 * shape->dimensions; face++) {
        values[face] = conductivity_of(self, at, face);
        least = values[face] > 0 && values[face] < least ? values[face] : least;
        most = values[face] > most ? values[face] : most;
    }
    if (!(most > 2 * least)) return false;
    *cell = thin_cell_at(self, at, INFINITY);
    for (int face = 0; face < 2 * shape->dimensions; face++) {
        if (!(values[face] > 2 * least)) continue;
        const double background = background_at(self, cell, face), threshold = sqrt(background * values[face]);
        const double area = cuboid_size(thin_cell_face(shape, cell, face, 0.5));
        const double bypass = 2 * background * (shape->dimensions == 3 ? sqrt(area) : 1);
        const bool significant =
            values[face] > 4 * background && values[face] * area > significant_length * self->length * bypass;
        if (!significant || threshold >= cell->threshold) continue;
        *cell = thin_cell_at(self, at, threshold);
        cell->bypass = bypass;
    }
    return cell->carrying != 0;
}

static int compare_cells(const void *a, const void *b)
{
    return geometry_compare_cells(((const thin_cell *)a)->at, ((const thin_cell *)b)->at);
}

static bool append(thin_cells *self, const thin_cell *cell)
{
    if (self->count == self->reserved) {
        thin_cell *grown = realloc(self->cells, (2 * self->reserved + 64) * sizeof *grown);
        if (!grown) return false;
        self->cells = grown;
        self->reserved = 2 * self->reserved + 64;
    }
    self->cells[self->count++] = *cell;
    return true;
}

static hw_status list_cells(thin_cells *self, hw_box cells)
{
    bool complete = true;
    self->count = 0;
#pragma omp parallel for collapse(2) schedule(static) num_threads(self->conductivity->threads)
    for (hw_index k = cells.lo[2]; k < cells.hi[2]; k++)
        for (hw_index j = cells.lo[1]; j < cells.hi[1]; j++)
            for (hw_index i = cells.lo[0]; i < cells.hi[0]; i++) {
                thin_cell cell;
                if (!is_thin(self, (const hw_index[3]){i, j, k}, &cell)) continue;
#pragma omp critical
                complete = complete && append(self, &cell);
            }
    if (self->count > 0) qsort(self->cells, self->count, sizeof *self->cells, compare_cells);
    return complete ? HW_OK : cut_cells_out_of_memory();
}

hw_status thin_cells_find(thin_cells *self)
{
    const geometry *shape = &self->problem->shape;
    const MPI_Comm comm = hw_grid_comm(self->grid);
    if (shape->dimensions == 1) return HW_OK;
    for (int axis = 0; axis < shape->dimensions; axis++)
        if (shape->cells[axis] > 1) self->length = fmax(self->length, shape->size[axis]);
    HW_TRY(hw_error_agree(comm, list_cells(self, geometry_owned(shape, self->grid))));
    int64_t total;
    MPI_Allreduce(&self->count, &total, 1, MPI_INT64_T, MPI_SUM, comm);
    self->budget = (int)fmin(fmax(ALL_NODES / (double)(total + 1), LEAST_NODES), MOST_NODES);
    return HW_OK;
}

void thin_cells_release(thin_cells *self)
{
    free(self->cells);
}
