/* Smoothing cannot remove a difference between two nodes whose link is weak beside their diagonals, so a coarse level
 * must keep them apart. The measure is link * (1 / diagonal + 1 / diagonal'), where the diagonal of an aggregate is the
 * sum of its members'. In a uniform material it gives squares, and with stretched cells, lines. */
#include "solve/pairing.h"

#include <stdlib.h>

enum { FREE = -1 };

/* A later neighbour must be this much better, so that rounding and gentle slopes leave the aggregates regular. */
static const double margin = 1.2;

/* Of a node, or the sums over an aggregate. */
typedef struct {
    double diagonal, to_walls;
} weight;

typedef struct {
    const hwi_sparse *graph;
    const weight *nodes;
    int *aggregate;
    weight *aggregates;
    double least;
    bool is_smoothed; /* whether the graph is a level, on which smoothing solves for nodes without links */
} matching;

/* Two nodes that both conduct to a wall are also joined by way of the walls. */
static double strength_of(double link, weight one, weight other)
{
    if (one.to_walls > 0 && other.to_walls > 0) link += 1 / (1 / one.to_walls + 1 / other.to_walls);
    return link / one.diagonal + link / other.diagonal;
}

/* The best neighbour that is free, or else the best in an aggregate, or else FREE. */
static int best_partner(const matching *self, int node)
{
    const hwi_sparse *graph = self->graph;
    int best[2] = {FREE, FREE};
    double bar[2] = {self->least, self->least};
    for (hw_index link = graph->first[node]; link < graph->first[node + 1]; link++) {
        const int other = graph->to[link];
        if (other >= graph->nodes) continue;
        const bool taken = self->aggregate[other] != FREE;
        const weight theirs = taken ? self->aggregates[self->aggregate[other]] : self->nodes[other];
        const double strength = strength_of(graph->conductance[link], self->nodes[node], theirs);
        if (strength < bar[taken]) continue;
        best[taken] = other;
        bar[taken] = margin * strength;
    }
    return best[0] != FREE ? best[0] : best[1];
}

static int match(const matching *self)
{
    int aggregates = 0, unlinked = FREE;
    for (int node = 0; node < self->graph->nodes; node++) self->aggregate[node] = FREE;
    for (int node = 0; node < self->graph->nodes; node++) {
        if (self->aggregate[node] != FREE) continue;
        if (self->is_smoothed && self->graph->first[node] == self->graph->first[node + 1]) {
            if (unlinked == FREE) unlinked = aggregates++;
            self->aggregate[node] = unlinked;
            continue;
        }
        const int partner = best_partner(self, node);
        const int joined =
            partner != FREE && self->aggregate[partner] != FREE ? self->aggregate[partner] : aggregates++;
        const int members[2] = {node, partner};
        for (int i = 0; i < 2; i++) {
            if (members[i] == FREE || self->aggregate[members[i]] != FREE) continue;
            self->aggregate[members[i]] = joined;
            self->aggregates[joined].diagonal += self->nodes[members[i]].diagonal;
            self->aggregates[joined].to_walls += self->nodes[members[i]].to_walls;
        }
    }
    return aggregates;
}

static void weigh_nodes(const hwi_sparse *graph, weight *weights)
{
    for (int node = 0; node < graph->nodes; node++) {
        weights[node] = (weight){graph->to_walls[node], graph->to_walls[node]};
        for (hw_index link = graph->first[node]; link < graph->first[node + 1]; link++)
            weights[node].diagonal += graph->conductance[link];
    }
}

/* One round of matching. The `weights` of `latest` are replaced with those of `next`. */
static hw_status pair_up(const hwi_sparse *fine, const hwi_sparse *latest, double tolerance, int *aggregate,
                         weight **weights, hwi_sparse *next)
{
    hw_status status = HW_OK;
    matching pairs = {.graph = latest, .nodes = *weights, .least = 1 / tolerance, .is_smoothed = latest == fine};
    pairs.aggregate = hwi_allocate(&status, latest->nodes + latest->borders.ghosts, sizeof *pairs.aggregate);
    pairs.aggregates = hwi_allocate(&status, latest->nodes, sizeof *pairs.aggregates);
    status = hwi_agree(fine->borders.comm, status);
    if (status == HW_OK) status = hwi_sparse_contract(latest, pairs.aggregate, match(&pairs), next);
    for (int node = 0; status == HW_OK && node < fine->nodes + fine->borders.ghosts; node++)
        aggregate[node] = pairs.aggregate[aggregate[node]];
    free(pairs.aggregate);
    free(*weights);
    *weights = pairs.aggregates;
    return status;
}

hw_status hwi_pairing_coarsen(const hwi_sparse *fine, double tolerance, int *aggregate, hwi_sparse *coarse)
{
    hw_status status = HW_OK;
    weight *weights = hwi_allocate(&status, fine->nodes, sizeof *weights);
    hwi_sparse pairs = {0};
    status = hwi_agree(fine->borders.comm, status);
    if (status == HW_OK) {
        weigh_nodes(fine, weights);
        for (int node = 0; node < fine->nodes + fine->borders.ghosts; node++) aggregate[node] = node;
        status = pair_up(fine, fine, tolerance, aggregate, &weights, &pairs);
    }
    if (status == HW_OK) status = pair_up(fine, &pairs, tolerance, aggregate, &weights, coarse);
    hwi_sparse_release(&pairs);
    free(weights);
    return status;
}
