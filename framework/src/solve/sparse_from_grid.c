/* A grid's matrix, written out as a sparse matrix. */
#include "solve/sparse.h"

typedef struct {
    const hwi_matrix *matrix;
    hwi_sparse *result;
    hw_index width[3], stride[3];
} conversion;

static int owner_of(const hwi_matrix *matrix, const hw_index index[3])
{
    for (int rank = 0;; rank++) {
        const hw_box block = hw_grid_block(matrix->grid, rank);
        bool inside = true;
        for (int axis = 0; axis < 3; axis++) inside &= block.lo[axis] <= index[axis] && index[axis] < block.hi[axis];
        if (inside) return rank;
    }
}

static void open_border(hw_status *status, const conversion *job, int side)
{
    const hwi_matrix *matrix = job->matrix;
    hwi_sparse *self = job->result;
    const int axis = side / 2;
    const hw_index cells = matrix->shape.cells[axis];
    const hw_index beyond = side % 2 ? matrix->box.hi[axis] : matrix->box.lo[axis] - 1;
    if (job->width[axis] == cells || (!matrix->shape.periodic[axis] && (beyond < 0 || beyond == cells))) return;
    hw_index index[3] = {matrix->box.lo[0], matrix->box.lo[1], matrix->box.lo[2]};
    index[axis] = (beyond + cells) % cells;
    const int count = (int)(self->nodes / job->width[axis]);
    self->borders[side] = (hwi_sparse_border){.peer = owner_of(matrix, index),
                                              .sent = hwi_allocate(status, count, sizeof(int)),
                                              .first_ghost = self->nodes + self->ghosts,
                                              .ghost_count = count};
    self->ghosts += count;
}

/* The node beyond one side of a cell, or -1 at a wall. Both ranks meet the cells of a border in the same order. */
static int neighbour(const conversion *job, int node, hw_index position, int side)
{
    const int axis = side / 2, direction = side % 2 ? 1 : -1;
    const hw_index width = job->width[axis];
    hwi_sparse_border *way = &job->result->borders[side];
    if (position != (side % 2 ? width - 1 : 0)) return (int)(node + direction * job->stride[axis]);
    if (way->peer != MPI_PROC_NULL) {
        way->sent[way->sent_count] = node;
        return way->first_ghost + way->sent_count++;
    }
    const bool wraps = job->matrix->shape.periodic[axis] && width > 1;
    return wraps ? (int)(node - direction * (width - 1) * job->stride[axis]) : -1;
}

static void convert_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const conversion *job = context;
    hwi_sparse *self = job->result;
    const int dimensions = (int)job->matrix->shape.dimensions;
    const hwi_matrix_row row = hwi_matrix_row_of(job->matrix, cells, dimensions);
    hw_index position[3];
    for (int axis = 0; axis < 3; axis++) position[axis] = cells->at[axis] - job->matrix->box.lo[axis];
    int node = (int)(position[0] + position[1] * job->stride[1] + position[2] * job->stride[2]);
    hwi_matrix_wall_conductance(job->matrix, cells, self->to_walls + node);
    for (int i = 0; i < cells->count; i++, node++, position[0]++) {
        hw_index link = self->first[node];
        for (int side = 0; side < 2 * dimensions; side++) {
            const int other = neighbour(job, node, position[side / 2], side);
            const double conductance = (side % 2 ? row.high : row.low)[side / 2][i];
            if (other < 0 || conductance == 0) continue;
            self->to[link] = other;
            self->conductance[link++] = conductance;
        }
        self->first[node + 1] = link;
        self->mass[node] = row.mass[i];
    }
}

hw_status hwi_sparse_from_grid(const hwi_matrix *matrix, MPI_Comm comm, hwi_sparse *self)
{
    const hw_index cells = hw_box_cells(matrix->box), sides = 2 * matrix->shape.dimensions;
    hw_status status = HW_OK;
    *self = hwi_sparse_allocate(&status, comm, (int)cells, sides * cells);
    conversion job = {matrix, self, {0}, {1}};
    for (int axis = 0; axis < 3; axis++) {
        job.width[axis] = matrix->box.hi[axis] - matrix->box.lo[axis];
        if (axis > 0) job.stride[axis] = job.stride[axis - 1] * job.width[axis - 1];
    }
    for (int side = 0; side < sides && cells > 0; side++) open_border(&status, &job, side);
    self->send_buffer = hwi_allocate(&status, self->ghosts, sizeof *self->send_buffer);
    HW_TRY(hw_error_agree(comm, status));
    spans_visit(matrix->box, convert_span, &job, NULL);
    return HW_OK;
}
