/* Smoothing cannot remove a difference between two nodes whose link is weak beside their diagonals, so a coarse level
 * must keep them apart. The measure is link * (1 / diagonal + 1 / diagonal'), where the diagonal of a group is the sum
 * of its members'. In an even material it gives squares, and with stretched cells, lines. */
#include "multigrid/pairing.h"

#include "program/allocate.h"

#include <stdlib.h>

enum { FREE = -1 };

/* A later neighbour must be this much better, so that rounding and gentle slopes leave the groups regular. */
static const double margin = 1.2;

/* Of a node, or the sums over a group. */
typedef struct {
    double diagonal, leak;
} weight;

typedef struct {
    const network *net;
    const weight *nodes;
    int *group;
    weight *groups;
    double least;
} matching;

/* Two nodes that both leak are also joined by way of the walls. */
static double strength_of(double link, weight one, weight other)
{
    if (one.leak > 0 && other.leak > 0) link += 1 / (1 / one.leak + 1 / other.leak);
    return link / one.diagonal + link / other.diagonal;
}

/* The best neighbour that is free, or else the best in a group, or else FREE. */
static int best_partner(const matching *self, int node)
{
    const network *net = self->net;
    int best[2] = {FREE, FREE};
    double bar[2] = {self->least, self->least};
    for (hw_index link = net->first[node]; link < net->first[node + 1]; link++) {
        const int other = net->to[link];
        if (other >= net->nodes) continue;
        const bool taken = self->group[other] != FREE;
        const weight theirs = taken ? self->groups[self->group[other]] : self->nodes[other];
        const double strength = strength_of(net->conductance[link], self->nodes[node], theirs);
        if (strength < bar[taken]) continue;
        best[taken] = other;
        bar[taken] = margin * strength;
    }
    return best[0] != FREE ? best[0] : best[1];
}

static int match(const matching *self)
{
    int groups = 0;
    for (int node = 0; node < self->net->nodes; node++) self->group[node] = FREE;
    for (int node = 0; node < self->net->nodes; node++) {
        if (self->group[node] != FREE) continue;
        const int partner = best_partner(self, node);
        const int joined = partner != FREE && self->group[partner] != FREE ? self->group[partner] : groups++;
        const int members[2] = {node, partner};
        for (int i = 0; i < 2; i++) {
            if (members[i] == FREE || self->group[members[i]] != FREE) continue;
            self->group[members[i]] = joined;
            self->groups[joined].diagonal += self->nodes[members[i]].diagonal;
            self->groups[joined].leak += self->nodes[members[i]].leak;
        }
    }
    return groups;
}

network pairing_coarsen(const network *fine, int rounds, double tolerance, int *group)
{
    weight *weights = allocate(fine->nodes, sizeof *weights);
    for (int node = 0; node < fine->nodes; node++) {
        group[node] = node;
        weights[node] = (weight){fine->leak[node], fine->leak[node]};
        for (hw_index link = fine->first[node]; link < fine->first[node + 1]; link++)
            weights[node].diagonal += fine->conductance[link];
    }
    network latest = *fine;
    for (int round = 0; round < rounds; round++) {
        const matching pairs = {&latest, weights, allocate(latest.nodes + latest.ghosts, sizeof(int)),
                                allocate(latest.nodes, sizeof(weight)), 1 / tolerance};
        const network next = network_contract(&latest, pairs.group, match(&pairs));
        for (int node = 0; node < fine->nodes; node++) group[node] = pairs.group[group[node]];
        free(pairs.group);
        free(weights);
        weights = pairs.groups;
        if (round > 0) network_release(&latest);
        latest = next;
    }
    free(weights);
    return latest;
}
