#include "solve/grid_nodes.h"

#include <stdlib.h>

void hwi_grid_nodes_release(hwi_grid_nodes *self)
{
    free(self->first);
    free(self->columns);
    free(self->rows);
}

static void visit_spans(const hwi_grid_nodes *self, int begin, int end, hwi_span_nodes_work *work, const void *context)
{
    if (begin == end) return;
    const hw_box box = self->box;
    const hw_index in_row = hwi_divide_up(box.hi[0] - box.lo[0], SPAN_CELLS), height = box.hi[1] - box.lo[1];
    const hw_index row = begin / in_row;
    span cells = {{box.lo[0] + begin % in_row * SPAN_CELLS, box.lo[1] + row % height, box.lo[2] + row / height}, 0};
    for (int number = begin; number < end; number++) {
        cells.count = (int)hwi_min(box.hi[0] - cells.at[0], SPAN_CELLS);
        work(context, &cells, number);
        for (int axis = 0; axis < 3 && (cells.at[axis] += axis ? 1 : SPAN_CELLS) >= box.hi[axis]; axis++)
            cells.at[axis] = box.lo[axis];
    }
}

void hwi_grid_nodes_each(const hwi_grid_nodes *self, hwi_span_nodes_work *work, const void *context)
{
    const int threads = hw_box_cells(self->box) < THREADED_CELLS ? 1 : omp_get_max_threads();
    if (threads == 1) {
        visit_spans(self, 0, self->spans, work, context);
        return;
    }
#pragma omp parallel for schedule(static)
    for (int thread = 0; thread < threads; thread++)
        visit_spans(self, (int)hwi_share(self->spans, threads, thread),
                    (int)hwi_share(self->spans, threads, thread + 1), work, context);
}

void hwi_span_links_find(const hwi_matrix *matrix, const span *cells, hwi_span_links *links)
{
    for (int face = 0; face < 6; face++) {
        const bool is_wall = face >= 2 && hwi_span_beside_wall(matrix, cells, face).count > 0;
        links->of[face] =
            is_wall || matrix->shape.cells[face / 2] == 1 ? hwi_zeros : hwi_matrix_faces(matrix, cells, face);
    }
    if (links->of[HW_XMIN] == hwi_zeros) return;
    memcpy(links->along, links->of[HW_XMIN], (cells->count + 1) * sizeof *links->along);
    if (hwi_span_beside_wall(matrix, cells, HW_XMIN).count > 0) links->along[0] = 0;
    if (hwi_span_beside_wall(matrix, cells, HW_XMAX).count > 0) links->along[cells->count] = 0;
    links->of[HW_XMIN] = links->along;
    links->of[HW_XMAX] = links->along + 1;
}

typedef struct {
    const hwi_grid_nodes *nodes;
    const hw_grid_desc *shape;
    int seams[3]; /* what the last layer along each axis adds to a colour */
    int *colours;
} colouring;

static void colour_span(const void *context, const span *cells, int number)
{
    const colouring *job = context;
    const hw_index *at = cells->at, *size = job->shape->cells;
    const int base = (at[1] == size[1] - 1) * job->seams[1] + (at[2] == size[2] - 1) * job->seams[2];
    for (int node = job->nodes->first[number]; node < job->nodes->first[number + 1]; node++) {
        const hw_index x = at[0] + job->nodes->columns[node];
        job->colours[node] = base + (x == size[0] - 1) * job->seams[0] + (int)((x + at[1] + at[2]) & 1);
    }
}

/* Red and black, and further pairs for the last layer of each periodic axis of odd length. */
int hwi_grid_nodes_colour(const hwi_grid_nodes *self, const hw_grid_desc *shape, int *colours)
{
    colouring job = {self, shape, .colours = colours};
    int count = 2;
    for (int axis = 0; axis < 3; axis++) {
        if (!shape->periodic[axis] || shape->cells[axis] % 2 == 0 || shape->cells[axis] == 1) continue;
        job.seams[axis] = count;
        count *= 2;
    }
    hwi_grid_nodes_each(self, colour_span, &job);
    return count;
}

typedef struct {
    const hwi_grid_nodes *nodes;
    const hw_view *cells;
    const double *from;
    double *to;
} transfer;

static void load_span(const void *context, const span *cells, int number)
{
    const transfer *job = context;
    const hwi_grid_nodes nodes = *job->nodes;
    const double *values = span_in(job->cells, cells);
    for (int node = nodes.first[number]; node < nodes.first[number + 1]; node++)
        job->to[nodes.rows[node]] = values[nodes.columns[node]];
}

void hwi_grid_nodes_load(const hwi_grid_nodes *self, const hw_view *cells, double *rows)
{
    hwi_grid_nodes_each(self, load_span, &(transfer){self, cells, NULL, rows});
}

static void store_span(const void *context, const span *cells, int number)
{
    const transfer *job = context;
    const hwi_grid_nodes nodes = *job->nodes;
    double *values = span_in(job->cells, cells);
    for (int node = nodes.first[number]; node < nodes.first[number + 1]; node++)
        values[nodes.columns[node]] = job->from[nodes.rows[node]];
}

void hwi_grid_nodes_store(const hwi_grid_nodes *self, const double *rows, const hw_view *cells)
{
    hwi_grid_nodes_each(self, store_span, &(transfer){self, cells, rows, NULL});
}

typedef struct {
    const hwi_grid_nodes *nodes;
    const hwi_matrix *matrix;
    const hwi_sparse_level *level;
    bool with_links;
} filling;

static void fill_links(const filling *job, const span *cells, int number)
{
    const hwi_grid_nodes *nodes = job->nodes;
    hwi_span_links links;
    hwi_span_links_find(job->matrix, cells, &links);
    for (int node = nodes->first[number]; node < nodes->first[number + 1]; node++) {
        hw_index entry = hwi_sparse_level_entry(job->level, nodes->rows[node]);
        for (int face = 0; face < 6; face++) {
            const double conductance = links.of[face][nodes->columns[node]];
            if (!(conductance > 0)) continue;
            job->level->conductance[entry] = conductance;
            entry += HWI_SLICE;
        }
    }
}

static void fill_span(const void *context, const span *cells, int number)
{
    const filling *job = context;
    double to_walls[SPAN_CELLS];
    hwi_matrix_wall_conductance(job->matrix, cells, to_walls);
    load_span(&(transfer){job->nodes, &(hw_view){.data = to_walls}, NULL, job->level->to_walls}, cells, number);
    load_span(&(transfer){job->nodes, &job->matrix->mass, NULL, job->level->mass}, cells, number);
    if (job->with_links) fill_links(job, cells, number);
}

void hwi_grid_nodes_fill(const hwi_grid_nodes *self, const hwi_matrix *matrix, const hwi_sparse_level *level,
                         bool with_links)
{
    hwi_grid_nodes_each(self, fill_span, &(filling){self, matrix, level, with_links});
}
