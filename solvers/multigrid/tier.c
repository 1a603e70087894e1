#include "multigrid/tier.h"

#include "multigrid/arrays.h"
#include "program/allocate.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const tier *on;
    const double *x, *y;
    double *out;
    double x_factor, y_factor;
} operands;

/* Works on the nodes from `begin` up to `end`, and may return a sum. */
typedef double part_work(const operands *job, int begin, int end);

static double each_part(part_work *work, const operands *job)
{
    const int parts = job->on->parts;
    const hw_index nodes = job->on->net.nodes;
    if (parts == 1) return work(job, 0, (int)nodes);
    double sums[parts], total = 0;
#pragma omp parallel for schedule(static)
    for (int part = 0; part < parts; part++)
        sums[part] = work(job, (int)(nodes * part / parts), (int)(nodes * (part + 1) / parts));
    for (int part = 0; part < parts; part++) total += sums[part];
    return total;
}

tier tier_create(network net, bool dense)
{
    const int worth = 1 + net.nodes / (THREADED_CELLS / 2), threads = omp_get_max_threads();
    return (tier){.net = net,
                  .parts = worth < threads ? worth : threads,
                  .anchor = allocate(net.nodes, sizeof(double)),
                  .inverse = allocate(net.nodes, sizeof(double)),
                  .factor = dense ? allocate((size_t)net.nodes * net.nodes, sizeof(double)) : NULL};
}

void tier_release(tier *self)
{
    network_release(&self->net);
    free(self->anchor);
    free(self->inverse);
    free(self->factor);
}

/* A link out of the part is relaxed from both ends at once. Counting it more damps the swing that would follow. */
static double invert_diagonal(const operands *job, int begin, int end)
{
    const network *net = &job->on->net;
    for (int node = begin; node < end; node++) {
        double sum = job->on->anchor[node];
        for (hw_index link = net->first[node]; link < net->first[node + 1]; link++)
            sum += (net->to[link] >= begin && net->to[link] < end ? 1 : 1.5) * net->conductance[link];
        job->out[node] = 1 / sum;
    }
    return 0;
}

/* Cholesky's factor, found without subtraction: eliminating a node passes its links and its anchor on to the nodes
 * that are left, and a pivot is the sum of those. The usual way would lose a weak link beside strong ones.
 *
 * A floating network is tied down at its best connected node, which changes only the constant in a solution. */
static void factorise(const tier *self, bool floating)
{
    const network *net = &self->net;
    const size_t order = net->nodes;
    double *links = memset(self->factor, 0, order * order * sizeof *links);
    size_t best = 0;
    for (size_t node = 0; node < order; node++) { /* the diagonal holds the anchors */
        double *row = links + node * order;
        for (hw_index link = net->first[node]; link < net->first[node + 1]; link++)
            row[net->to[link]] += net->conductance[link];
        row[node] = self->anchor[node];
        if (self->inverse[node] < self->inverse[best]) best = node;
    }
    if (floating) links[best * order + best] += isfinite(self->inverse[best]) ? 1 / self->inverse[best] : 1;
    for (size_t node = 0; node < order; node++) {
        double *row = links + node * order, pivot = 0;
        for (size_t other = node; other < order; other++) pivot += row[other];
        for (size_t other = node + 1; other < order; other++) {
            double *theirs = links + other * order;
            const double share = row[other] / pivot;
            theirs[other] += share * row[node];
            for (size_t rest = other + 1; rest < order; rest++) theirs[rest] += share * row[rest];
        }
        row[node] = sqrt(pivot);
        for (size_t other = node + 1; other < order; other++) row[other] /= -row[node];
    }
}

void tier_shift(tier *self, double shift, bool floating)
{
    tier_combine(self, 1, self->net.leak, shift, self->net.mass, self->anchor);
    each_part(invert_diagonal, &(operands){self, .out = self->inverse});
    if (self->factor) factorise(self, floating);
}

void tier_solve(const tier *self, const double *b, double *x)
{
    const int order = self->net.nodes;
    memcpy(x, b, order * sizeof *x);
    for (int node = 0; node < order; node++) {
        const double *row = self->factor + node * order + node;
        x[node] /= row[0];
        array_add(order - node - 1, -x[node], row + 1, x + node + 1);
    }
    for (int node = order - 1; node >= 0; node--) {
        const double *row = self->factor + node * order + node;
        x[node] = (x[node] - array_dot(order - node - 1, row + 1, x + node + 1)) / row[0];
    }
}

static double sweep_up(const operands *job, int begin, int end)
{
    const network *net = &job->on->net;
    double *x = job->out;
    for (int node = begin; node < end; node++) {
        double sum = job->y[node];
        for (hw_index link = net->first[node]; link < net->first[node + 1]; link++)
            if (net->to[link] >= begin && net->to[link] < node) sum += net->conductance[link] * x[net->to[link]];
        x[node] = sum * job->on->inverse[node];
    }
    return 0;
}

void tier_sweep_up(const tier *self, const double *b, double *x)
{
    each_part(sweep_up, &(operands){self, .y = b, .out = x});
}

static double sweep_down(const operands *job, int begin, int end)
{
    const network *net = &job->on->net;
    const double *old = job->x;
    for (int node = end - 1; node >= begin; node--) {
        double residual = job->y[node] - job->on->anchor[node] * old[node];
        for (hw_index link = net->first[node]; link < net->first[node + 1]; link++) {
            const int other = net->to[link];
            residual += net->conductance[link] * ((other > node && other < end ? job->out : old)[other] - old[node]);
        }
        job->out[node] = old[node] + residual * job->on->inverse[node];
    }
    return 0;
}

void tier_sweep_down(const tier *self, const double *b, const double *old, double *x)
{
    each_part(sweep_down, &(operands){self, .x = old, .y = b, .out = x});
}

static double apply(const operands *job, int begin, int end)
{
    const network *net = &job->on->net;
    const double *x = job->x;
    for (int node = begin; node < end; node++) {
        double sum = job->on->anchor[node] * x[node];
        for (hw_index link = net->first[node]; link < net->first[node + 1]; link++)
            sum += net->conductance[link] * (x[node] - x[net->to[link]]);
        job->out[node] = sum;
    }
    return 0;
}

void tier_apply(const tier *self, double *x, double *product)
{
    network_exchange(&self->net, x);
    each_part(apply, &(operands){self, .x = x, .out = product});
}

static double dot(const operands *job, int begin, int end)
{
    double sum = 0;
    for (int at = begin; at < end; at += SPAN_CELLS)
        sum += array_dot(end - at < SPAN_CELLS ? end - at : SPAN_CELLS, job->x + at, job->y + at);
    return sum;
}

double tier_dot(const tier *self, const double *x, const double *y)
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

void tier_combine(const tier *self, double x_factor, const double *x, double y_factor, const double *y, double *out)
{
    each_part(combine, &(operands){self, x, y, out, x_factor, y_factor});
}
