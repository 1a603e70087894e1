#include "solve/cholesky.h"

#include "solve/arrays.h"

#include <math.h>
#include <string.h>

/* A singular part is grounded at its best connected node, which changes only the constant in a solution. */
static void ground_parts(const hwi_cholesky *self, const hwi_sparse_level *level, double negligible)
{
    int queue[self->order + 1];
    bool is_found[self->order + 1];
    memset(is_found, 0, sizeof is_found);
    for (int start = 0; start < self->order; start++) {
        if (is_found[start]) continue;
        int count = 1, best = queue[0] = start;
        double row_sum = 0;
        is_found[start] = true;
        for (int next = 0; next < count; next++) {
            const int node = queue[next];
            const hw_index end = level->first[node / HWI_SLICE + 1];
            row_sum += level->row_sum[node];
            if (level->links[node] > level->links[best]) best = node;
            for (hw_index entry = hwi_sparse_level_entry(level, node); entry < end; entry += HWI_SLICE) {
                if (!is_found[level->to[entry]]) queue[count++] = level->to[entry];
                is_found[level->to[entry]] = true;
            }
        }
        if (row_sum <= negligible)
            self->factor[(size_t)best * self->order + best] += count > 1 ? level->links[best] : INFINITY;
    }
}

/* The factor is found without subtraction: eliminating a node passes its links and its row sum on to the nodes that are
 * left, and a pivot is the sum of those. The usual way would lose a weak link beside strong ones. */
void hwi_cholesky_factorise(const hwi_cholesky *self, const hwi_sparse_level *level, double negligible)
{
    const size_t order = self->order;
    double *links = memset(self->factor, 0, order * order * sizeof *links);
    for (int node = 0; node < self->order; node++) { /* the diagonal holds the row sums */
        double *row = links + node * order;
        const hw_index end = level->first[node / HWI_SLICE + 1];
        for (hw_index entry = hwi_sparse_level_entry(level, node); entry < end; entry += HWI_SLICE)
            row[level->to[entry]] += level->conductance[entry];
        row[node] = level->row_sum[node];
    }
    ground_parts(self, level, negligible);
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
        row[node] = 1 / sqrt(pivot);
        for (size_t other = node + 1; other < order; other++) row[other] *= -row[node];
    }
}

/* The factor's diagonal is stored inverted. */
void hwi_cholesky_solve(const hwi_cholesky *self, const double *b, double *x)
{
    const int order = self->order;
    memcpy(x, b, order * sizeof *x);
    for (int node = 0; node < order; node++) {
        const double *row = self->factor + (size_t)node * order + node;
        x[node] *= row[0];
        hwi_axpy(order - node - 1, -x[node], row + 1, x + node + 1);
    }
    for (int node = order - 1; node >= 0; node--) {
        const double *row = self->factor + (size_t)node * order + node;
        x[node] = (x[node] - hwi_dot(order - node - 1, row + 1, x + node + 1)) * row[0];
    }
}
