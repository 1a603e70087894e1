/* A matrix-free operator: (A x)[cell] = (shift * mass + own_sink) * x + the sum over its faces of conductance * (x -
 * the x beyond the face). Beyond a wall x is what its ghost cell holds.
 *
 * A body that is one cell thick has *side* walls, across an axis that its grid lacks. Every cell touches them, and they
 * have no ghost cells: the matrix takes x to be 0 beyond them. */
#ifndef HWI_SOLVE_MATRIX_H
#define HWI_SOLVE_MATRIX_H

#include "solve/vector.h"

/** Where values are the same in every row, a view's strides are 0. */
typedef struct {
    hw_grid *grid;
    hw_grid_desc shape;
    hw_box box;
    hw_view faces[3]; /**< Each cell's low face. The ghost cells of a star are filled. Only the finest matrix has those
                         of the sides. */
    const double *wall_rows[6]; /**< If set, the conductances of that wall, in place of what `faces` has there. */
    hw_view mass;
    hw_view own_sink; /**< No data if there is none. Only the finest matrix has it. */
    hw_view sink;     /**< That plus the conductances to the side walls. No data if there is neither. */
    double shift;
    hw_isa isa;
} hwi_matrix;

/** The coefficients of a span, from its first cell on. */
typedef struct {
    const double *low[3], *high[3], *mass, *sink;
} hwi_matrix_row;

/** With no coefficients yet. */
hwi_matrix hwi_matrix_on(hw_grid *grid);

HW_INLINE hwi_matrix_row hwi_matrix_row_of(const hwi_matrix *self, const span *cells, int dimensions)
{
    hwi_matrix_row row = {.mass = span_in(&self->mass, cells),
                          .sink = self->sink.data ? span_in(&self->sink, cells) : NULL};
    for (int axis = 0; axis < dimensions; axis++) {
        const double *const *walls = &self->wall_rows[2 * axis];
        const double *low = span_in(&self->faces[axis], cells), *high = low + self->faces[axis].stride[axis];
        row.low[axis] = walls[0] && cells->at[axis] == 0 ? walls[0] : low;
        row.high[axis] = walls[1] && cells->at[axis] == self->shape.cells[axis] - 1 ? walls[1] : high;
    }
    return row;
}

/** The conductances of one hw_face of a span's cells, which may be on a side wall. */
static inline const double *hwi_matrix_faces(const hwi_matrix *self, const span *cells, int face)
{
    const int axis = face / 2;
    if (self->wall_rows[face] && cells->at[axis] == face % 2 * (self->shape.cells[axis] - 1))
        return self->wall_rows[face];
    return span_in(&self->faces[axis], cells) + face % 2 * self->faces[axis].stride[axis];
}

/** This rank's cells that touch the wall on an hw_face, which may be a side wall. None along a periodic axis. */
hw_box hwi_cells_beside_wall(const hw_grid *grid, int face);

/** This rank's cells whose low face across an axis joins two cells. A periodic axis of one cell has none. */
hw_box hwi_inner_faces(const hw_grid *grid, int axis);

/** The cells of a box along one of its sides. None if that is a wall, or its axis has one cell. */
hw_box hwi_matrix_inner_side(const hwi_matrix *self, hw_box box, int face);

/** A cell's place among those of a box, x fastest. */
static inline hw_index hwi_cell_number(hw_box box, const hw_index at[3])
{
    hw_index number = 0;
    for (int axis = 2; axis >= 0; axis--) number = number * (box.hi[axis] - box.lo[axis]) + at[axis] - box.lo[axis];
    return number;
}

/** The cells of a span that touch the wall on an hw_face of one of the grid's axes. There may be none. */
static inline span hwi_span_beside_wall(const hwi_matrix *self, const span *cells, int face)
{
    const int axis = face / 2;
    const hw_index distance = (face % 2 ? self->shape.cells[axis] - 1 : 0) - cells->at[axis];
    span beside = {{cells->at[0] + (axis ? 0 : distance), cells->at[1], cells->at[2]}, axis ? cells->count : 1};
    if (self->shape.periodic[axis] || distance < 0 || distance >= (axis ? 1 : cells->count)) beside.count = 0;
    return beside;
}

/** Whether two cells of one colour are neighbours, round a periodic axis. */
bool hwi_matrix_has_seam(const hwi_matrix *self);

/* The rest work on one span, and read ghost cells as they are. */

/** product = A x. It is summed from differences of x, so it stays accurate where x is large and smooth. */
void hwi_matrix_apply(const hwi_matrix *self, const span *cells, const hw_view *x, double *product);

/** residual = b - A x. */
void hwi_matrix_residual(const hwi_matrix *self, const span *cells, const hw_view *x, const hw_view *b,
                         double *residual);

void hwi_matrix_diagonal(const hwi_matrix *self, const span *cells, double *diagonal);

/** The sum of each cell's conductances to other cells. */
void hwi_matrix_links(const hwi_matrix *self, const span *cells, double *links);

/** The sum of each row's entries: the rest of the diagonal. */
void hwi_matrix_row_sums(const hwi_matrix *self, const span *cells, double *row_sums);

/** The sum of each cell's conductances to the walls, and its sink. */
void hwi_matrix_wall_conductance(const hwi_matrix *self, const span *cells, double *to_walls);

/** What flows into each cell from the walls that have ghost cells, if it holds 0. */
void hwi_matrix_inflow(const hwi_matrix *self, const span *cells, const hw_view *x, double *inflow);

/** Gauss-Seidel on the cells whose indices add up to `colour`, modulo 2. Where the diagonal is 0, b must be. */
void hwi_matrix_relax(const hwi_matrix *self, const span *cells, const hw_view *x, const hw_view *b, int colour);

/** The same for colour 0 from x = 0, reading nothing of x. */
void hwi_matrix_start(const hwi_matrix *self, const span *cells, const hw_view *x, const hw_view *b);

#endif
