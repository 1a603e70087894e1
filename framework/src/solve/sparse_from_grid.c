/* A grid's matrix, written out as a sparse matrix. */
#include "solve/grid_nodes.h"

#include <stdlib.h>

/* The peak while the finest sparse matrix, its level and its first contractions all exist. */
enum { BYTES_A_NODE = 110, BYTES_A_LINK = 30 };

typedef struct {
    const hwi_matrix *matrix;
    hwi_grid_nodes *nodes;
    hwi_sparse *graph;
    hw_index *first_links; /* of each span */
    hw_box padded;         /* the block, and a layer round it along the grid's axes */
    hw_index stride[3];
    int *numbers; /* the node or ghost of each of those cells that has links */
} conversion;

static void count_span(const void *context, const span *cells, int number)
{
    const conversion *job = context;
    hwi_span_links links;
    hwi_span_links_find(job->matrix, cells, &links);
    double nodes = 0, total = 0;
#pragma omp simd reduction(+ : nodes, total)
    for (int i = 0; i < cells->count; i++) {
        double degree = 0;
        for (int face = 0; face < 6; face++) degree += links.of[face][i] > 0 ? 1 : 0;
        nodes += degree > 0 ? 1 : 0;
        total += degree;
    }
    job->nodes->first[number + 1] = (int)nodes;
    job->first_links[number + 1] = (hw_index)total;
}

static void number_span(const void *context, const span *cells, int number)
{
    const conversion *job = context;
    double links[SPAN_CELLS];
    uint16_t columns[SPAN_CELLS];
    hwi_matrix_links(job->matrix, cells, links);
    int *numbers = job->numbers + hwi_cell_number(job->padded, cells->at), count = 0;
    const int first = job->nodes->first[number];
    for (int i = 0; i < cells->count; i++) {
        numbers[i] = first + count;
        columns[count] = (uint16_t)i;
        count += links[i] > 0;
    }
    memcpy(job->nodes->columns + first, columns, count * sizeof *columns);
}

static void link_span(const void *context, const span *cells, int number)
{
    const conversion *job = context;
    const hwi_sparse graph = *job->graph;
    const int *numbers = job->numbers + hwi_cell_number(job->padded, cells->at);
    hwi_span_links links;
    double to_walls[SPAN_CELLS];
    hwi_span_links_find(job->matrix, cells, &links);
    hwi_matrix_wall_conductance(job->matrix, cells, to_walls);
    hw_index link = job->first_links[number];
    for (int node = job->nodes->first[number]; node < job->nodes->first[number + 1]; node++) {
        const int i = job->nodes->columns[node];
        for (int face = 0; face < 6; face++) {
            if (!(links.of[face][i] > 0)) continue;
            graph.to[link] = numbers[i + (face % 2 ? 1 : -1) * job->stride[face / 2]];
            graph.conductance[link++] = links.of[face][i];
        }
        graph.first[node + 1] = link;
        graph.to_walls[node] = to_walls[i];
    }
}

/* The sides of the block */

static bool wraps(const hwi_matrix *matrix, int axis)
{
    return matrix->box.hi[axis] - matrix->box.lo[axis] == matrix->shape.cells[axis];
}

static int peer_beyond(const hwi_matrix *matrix, int side)
{
    const int axis = side / 2;
    hw_index index[3] = {matrix->box.lo[0], matrix->box.lo[1], matrix->box.lo[2]};
    index[axis] = hwi_wrap(side % 2 ? matrix->box.hi[axis] : matrix->box.lo[axis] - 1, matrix->shape.cells[axis]);
    for (int rank = 0;; rank++) {
        const hw_box block = hw_grid_block(matrix->grid, rank);
        bool inside = true;
        for (int along = 0; along < 3; along++)
            inside &= block.lo[along] <= index[along] && index[along] < block.hi[along];
        if (inside) return rank;
    }
}

typedef struct {
    const conversion *job;
    int side;
} side_numbering;

/* Both ranks meet the links across a border in the same order. */
static void number_beyond(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const conversion *job = ((const side_numbering *)context)->job;
    const int side = ((const side_numbering *)context)->side, axis = side / 2;
    const hw_index outward = (side % 2 ? 1 : -1) * job->stride[axis];
    const double *faces = hwi_matrix_faces(job->matrix, cells, side);
    int *numbers = job->numbers + hwi_cell_number(job->padded, cells->at);
    hwi_borders *borders = &job->graph->borders;
    hwi_border *border = &borders->sides[side];
    for (int i = 0; i < cells->count; i++) {
        if (wraps(job->matrix, axis)) {
            numbers[i + outward] = numbers[i - (job->matrix->shape.cells[axis] - 1) * outward];
        } else if (faces[i] > 0) {
            numbers[i + outward] = job->graph->nodes + borders->ghosts++;
            border->sent[border->sent_count++] = numbers[i];
            border->ghost_count++;
        }
    }
}

static void allocate(hw_status *status, conversion *job, MPI_Comm comm)
{
    const hwi_matrix *matrix = job->matrix;
    const int nodes = job->nodes->first[job->nodes->spans];
    int counts[6];
    for (int side = 0; side < 6; side++)
        counts[side] =
            wraps(matrix, side / 2) ? 0 : (int)hw_box_cells(hwi_matrix_inner_side(matrix, matrix->box, side));
    job->graph->borders = hwi_borders_allocate(status, comm, counts);
    for (int side = 0; side < 6; side++)
        if (counts[side] > 0) job->graph->borders.sides[side].peer = peer_beyond(matrix, side);
    job->padded = matrix->box;
    for (int axis = 0; axis < 3; axis++) {
        job->padded.lo[axis] -= matrix->shape.cells[axis] > 1;
        job->padded.hi[axis] += matrix->shape.cells[axis] > 1;
        job->stride[axis] = axis ? job->stride[axis - 1] * (job->padded.hi[axis - 1] - job->padded.lo[axis - 1]) : 1;
    }
    job->numbers = hwi_allocate(status, hw_box_cells(job->padded), sizeof *job->numbers);
    job->nodes->columns = hwi_allocate(status, nodes, sizeof *job->nodes->columns);
    hwi_sparse_allocate(status, nodes, job->first_links[job->nodes->spans], job->graph);
}

static hw_status convert(conversion *job, MPI_Comm comm)
{
    const hwi_grid_nodes *nodes = job->nodes;
    hwi_grid_nodes_each(nodes, count_span, job);
    for (int number = 0; number < nodes->spans; number++) {
        nodes->first[number + 1] += nodes->first[number];
        job->first_links[number + 1] += job->first_links[number];
    }
    const double bytes =
        BYTES_A_NODE * (double)nodes->first[nodes->spans] + BYTES_A_LINK * (double)job->first_links[nodes->spans];
    hw_status status = hw_memory_check(comm, bytes, "multigrid for a conductivity of high contrast");
    allocate(&status, job, comm);
    HW_TRY(hw_error_agree(comm, status));
    hwi_grid_nodes_each(nodes, number_span, job);
    for (int side = 0; side < 6; side++)
        spans_visit(hwi_matrix_inner_side(job->matrix, job->matrix->box, side), number_beyond,
                    &(side_numbering){job, side}, NULL);
    hwi_grid_nodes_each(nodes, link_span, job);
    return HW_OK;
}

hw_status hwi_sparse_from_grid(const hwi_matrix *matrix, MPI_Comm comm, hwi_grid_nodes *nodes, hwi_sparse *graph)
{
    const hw_index width = matrix->box.hi[0] - matrix->box.lo[0], cells = hw_box_cells(matrix->box);
    nodes->box = matrix->box;
    nodes->spans = cells > 0 ? (int)(cells / width * hwi_divide_up(width, SPAN_CELLS)) : 0;
    hw_status status = HW_OK;
    conversion job = {matrix, nodes, .graph = graph};
    nodes->first = hwi_allocate(&status, nodes->spans + 1, sizeof *nodes->first);
    job.first_links = hwi_allocate(&status, nodes->spans + 1, sizeof *job.first_links);
    status = hw_error_agree(comm, status);
    if (status == HW_OK) status = convert(&job, comm);
    free(job.first_links);
    free(job.numbers);
    return status;
}
