#include "solve/sparse_level.h"

#include "solve/arrays.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const hwi_sparse_level *on;
    const double *x, *y;
    double *out;
    double x_factor, y_factor;
} operands;

/* Works on the nodes from `begin` up to `end`, and may return a sum. */
typedef double part_work(const operands *job, int begin, int end);

static double each_part(part_work *work, const operands *job)
{
    const int parts = job->on->parts;
    const hw_index nodes = job->on->graph.nodes;
    if (parts == 1) return work(job, 0, (int)nodes);
    double sums[parts], total = 0;
#pragma omp parallel for schedule(static)
    for (int part = 0; part < parts; part++)
        sums[part] = work(job, (int)(nodes * part / parts), (int)(nodes * (part + 1) / parts));
    for (int part = 0; part < parts; part++) total += sums[part];
    return total;
}

void hwi_sparse_level_allocate(hw_status *status, hwi_sparse_level *self, bool dense)
{
    const size_t nodes = self->graph.nodes;
    self->parts = (int)hwi_min(1 + self->graph.nodes / (THREADED_CELLS / 2), omp_get_max_threads());
    self->row_sum = hwi_allocate(status, nodes, sizeof(double));
    self->inverse = hwi_allocate(status, nodes, sizeof(double));
    if (dense) self->factor = hwi_allocate(status, nodes * nodes, sizeof(double));
}

void hwi_sparse_level_release(hwi_sparse_level *self)
{
    hwi_sparse_release(&self->graph);
    free(self->row_sum);
    free(self->inverse);
    free(self->factor);
}

/* A link out of the part is relaxed from both ends at once. Counting it more damps the oscillation that would follow.
 */
static double invert_diagonal(const operands *job, int begin, int end)
{
    const hwi_sparse *graph = &job->on->graph;
    for (int node = begin; node < end; node++) {
        double sum = job->on->row_sum[node];
        for (hw_index link = graph->first[node]; link < graph->first[node + 1]; link++)
            sum += (graph->to[link] >= begin && graph->to[link] < end ? 1 : 1.5) * graph->conductance[link];
        job->out[node] = sum > job->x_factor ? 1 / sum : 0;
    }
    return 0;
}

/* A singular part is grounded at its best connected node, which changes only the constant in a solution. */
static void ground_parts(const hwi_sparse_level *self, double negligible)
{
    const hwi_sparse *graph = &self->graph;
    const size_t order = graph->nodes;
    if (order == 0) return;
    int queue[order];
    bool is_found[order];
    memset(is_found, 0, sizeof is_found);
    for (int start = 0; start < graph->nodes; start++) {
        if (is_found[start]) continue;
        int count = 1, best = queue[0] = start;
        double row_sum = 0;
        is_found[start] = true;
        for (int next = 0; next < count; next++) {
            const int node = queue[next];
            row_sum += self->row_sum[node];
            if (self->inverse[node] < self->inverse[best]) best = node;
            for (hw_index link = graph->first[node]; link < graph->first[node + 1]; link++) {
                if (!is_found[graph->to[link]]) queue[count++] = graph->to[link];
                is_found[graph->to[link]] = true;
            }
        }
        if (row_sum <= negligible)
            self->factor[best * order + best] += self->inverse[best] > 0 ? 1 / self->inverse[best] : 1;
    }
}

/* Cholesky's factor, found without subtraction: eliminating a node passes its links and its row sum on to the nodes
 * that are left, and a pivot is the sum of those. The usual way would lose a weak link beside strong ones. */
static void factorise(const hwi_sparse_level *self, double negligible)
{
    const hwi_sparse *graph = &self->graph;
    const size_t order = graph->nodes;
    double *links = memset(self->factor, 0, order * order * sizeof *links);
    for (size_t node = 0; node < order; node++) { /* the diagonal holds the row sums */
        double *row = links + node * order;
        for (hw_index link = graph->first[node]; link < graph->first[node + 1]; link++)
            row[graph->to[link]] += graph->conductance[link];
        row[node] = self->row_sum[node];
    }
    ground_parts(self, negligible);
    for (size_t node = 0; node < order; node++) {
        double *row = links + node * order, pivot = 0;
        for (size_t other = node; other < order; other++) pivot += row[other];
        for (size_t other = node + 1; other < order; other++) {
            if (row[other] == 0) continue;
            double *theirs = links + other * order;
            const double share = row[other] / pivot;
            theirs[other] += share * row[node];
            for (size_t rest = other + 1; rest < order; rest++) theirs[rest] += share * row[rest];
        }
        row[node] = sqrt(pivot);
        for (size_t other = node + 1; other < order; other++) row[other] /= -row[node];
    }
}

void hwi_sparse_level_shift(hwi_sparse_level *self, double shift, double negligible)
{
    hwi_sparse_level_combine(self, 1, self->graph.to_walls, shift, self->graph.mass, self->row_sum);
    each_part(invert_diagonal, &(operands){self, .out = self->inverse, .x_factor = negligible});
    if (self->factor) factorise(self, negligible);
}

void hwi_sparse_level_solve(const hwi_sparse_level *self, const double *b, double *x)
{
    const int order = self->graph.nodes;
    memcpy(x, b, order * sizeof *x);
    for (int node = 0; node < order; node++) {
        const double *row = self->factor + node * order + node;
        x[node] /= row[0];
        hwi_axpy(order - node - 1, -x[node], row + 1, x + node + 1);
    }
    for (int node = order - 1; node >= 0; node--) {
        const double *row = self->factor + node * order + node;
        x[node] = (x[node] - hwi_dot(order - node - 1, row + 1, x + node + 1)) / row[0];
    }
}

static double sweep_up(const operands *job, int begin, int end)
{
    const hwi_sparse *graph = &job->on->graph;
    double *x = job->out;
    for (int node = begin; node < end; node++) {
        double sum = job->y[node];
        for (hw_index link = graph->first[node]; link < graph->first[node + 1]; link++)
            if (graph->to[link] >= begin && graph->to[link] < node)
                sum += graph->conductance[link] * x[graph->to[link]];
        x[node] = sum * job->on->inverse[node];
    }
    return 0;
}

void hwi_sparse_level_sweep_up(const hwi_sparse_level *self, const double *b, double *x)
{
    each_part(sweep_up, &(operands){self, .y = b, .out = x});
}

static double sweep_down(const operands *job, int begin, int end)
{
    const hwi_sparse *graph = &job->on->graph;
    const double *old = job->x;
    for (int node = end - 1; node >= begin; node--) {
        double residual = job->y[node] - job->on->row_sum[node] * old[node];
        for (hw_index link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const int other = graph->to[link];
            residual += graph->conductance[link] * ((other > node && other < end ? job->out : old)[other] - old[node]);
        }
        job->out[node] = old[node] + residual * job->on->inverse[node];
    }
    return 0;
}

void hwi_sparse_level_sweep_down(const hwi_sparse_level *self, const double *b, const double *old, double *x)
{
    each_part(sweep_down, &(operands){self, .x = old, .y = b, .out = x});
}

static double apply(const operands *job, int begin, int end)
{
    const hwi_sparse *graph = &job->on->graph;
    const double *x = job->x;
    for (int node = begin; node < end; node++) {
        double sum = job->on->row_sum[node] * x[node];
        for (hw_index link = graph->first[node]; link < graph->first[node + 1]; link++)
            sum += graph->conductance[link] * (x[node] - x[graph->to[link]]);
        job->out[node] = sum;
    }
    return 0;
}

void hwi_sparse_level_apply(const hwi_sparse_level *self, double *x, double *product)
{
    hwi_sparse_exchange(&self->graph, x);
    each_part(apply, &(operands){self, .x = x, .out = product});
}

static double dot(const operands *job, int begin, int end)
{
    double sum = 0;
    for (int at = begin; at < end; at += SPAN_CELLS)
        sum += hwi_dot(end - at < SPAN_CELLS ? end - at : SPAN_CELLS, job->x + at, job->y + at);
    return sum;
}

double hwi_sparse_level_dot(const hwi_sparse_level *self, const double *x, const double *y)
{
    return each_part(dot, &(operands){self, .x = x, .y = y});
}

static double combine(const operands *job, int begin, int end)
{
    const operands given = *job;
#pragma omp simd
    for (int node = begin; node < end; node++)
        given.out[node] = given.x_factor * given.x[node] + given.y_factor * given.y[node];
    return 0;
}

void hwi_sparse_level_combine(const hwi_sparse_level *self, double x_factor, const double *x, double y_factor,
                              const double *y, double *out)
{
    each_part(combine, &(operands){self, x, y, out, x_factor, y_factor});
}
