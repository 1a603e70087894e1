#include "multigrid/network.h"

#include "program/allocate.h"

#include <stdlib.h>

network network_allocate(MPI_Comm comm, int nodes, hw_index links)
{
    network self = {.comm = comm,
                    .nodes = nodes,
                    .first = allocate(nodes + 1, sizeof *self.first),
                    .to = allocate(links, sizeof *self.to),
                    .conductance = allocate(links, sizeof *self.conductance),
                    .leak = allocate(nodes, sizeof *self.leak),
                    .mass = allocate(nodes, sizeof *self.mass)};
    for (int side = 0; side < 6; side++) self.ports[side].peer = MPI_PROC_NULL;
    return self;
}

void network_release(network *self)
{
    free(self->first);
    free(self->to);
    free(self->conductance);
    free(self->leak);
    free(self->mass);
    free(self->outbox);
    for (int side = 0; side < 6; side++) free(self->ports[side].sent);
}

/* Sends the outbox, which holds each port's values in turn. */
static void trade(const network *self, double *values)
{
    MPI_Request requests[12];
    int count = 0;
    const double *outgoing = self->outbox;
    for (int side = 0; side < 6; side++) {
        const port *at = &self->ports[side];
        if (at->peer == MPI_PROC_NULL) continue;
        MPI_Irecv(values + at->first_ghost, at->ghost_count, MPI_DOUBLE, at->peer, side ^ 1, self->comm,
                  &requests[count++]);
        MPI_Isend(outgoing, at->sent_count, MPI_DOUBLE, at->peer, side, self->comm, &requests[count++]);
        outgoing += at->sent_count;
    }
    for (int i = 0; i < count; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

void network_exchange(const network *self, double *values)
{
    double *next = self->outbox;
    for (const port *at = self->ports; at < self->ports + 6; at++)
        for (int i = 0; i < at->sent_count; i++) *next++ = values[at->sent[i]];
    trade(self, values);
}

void network_total(const network *self, double *values, int count)
{
    if (self->comm != MPI_COMM_NULL) MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, self->comm);
}

/* Each port sends its groups in the order in which they first appear, and tells the peer each node's place in that. */
static void contract_ports(const network *fine, int *group, network *coarse)
{
    int *place = allocate(coarse->nodes, sizeof *place); /* counted from 1 */
    double *next = fine->outbox, *places = allocate(fine->nodes + fine->ghosts, sizeof *places);
    for (int side = 0; side < 6; side++) {
        const port *from = &fine->ports[side];
        port *to = &coarse->ports[side];
        *to = (port){.peer = from->peer, .sent = allocate(from->sent_count, sizeof *to->sent)};
        for (int i = 0; i < from->sent_count; i++) {
            const int node = group[from->sent[i]];
            if (!place[node]) {
                to->sent[to->sent_count++] = node;
                place[node] = to->sent_count;
            }
            *next++ = place[node] - 1;
        }
        for (int i = 0; i < to->sent_count; i++) place[to->sent[i]] = 0;
    }
    coarse->outbox = allocate(next - fine->outbox, sizeof *coarse->outbox);
    trade(fine, places);
    for (int side = 0; side < 6; side++) {
        const port *from = &fine->ports[side];
        port *to = &coarse->ports[side];
        to->first_ghost = coarse->nodes + coarse->ghosts;
        for (int ghost = from->first_ghost; ghost < from->first_ghost + from->ghost_count; ghost++) {
            group[ghost] = to->first_ghost + (int)places[ghost];
            if (places[ghost] == to->ghost_count) to->ghost_count++;
        }
        coarse->ghosts += to->ghost_count;
    }
    free(place);
    free(places);
}

network network_contract(const network *fine, int *group, int groups)
{
    network self = network_allocate(fine->comm, groups, fine->first[fine->nodes]);
    contract_ports(fine, group, &self);
    /* Lists of each group's members, and where the latest link to each node is; all counted from 1. */
    int *head = allocate(groups, sizeof *head), *next = allocate(fine->nodes, sizeof *next);
    hw_index *latest = allocate(groups + self.ghosts, sizeof *latest), links = 0;
    for (int node = fine->nodes; node-- > 0; head[group[node]] = node + 1) next[node] = head[group[node]];
    for (int joined = 0; joined < groups; self.first[++joined] = links)
        for (int node = head[joined] - 1; node >= 0; node = next[node] - 1) {
            self.leak[joined] += fine->leak[node];
            self.mass[joined] += fine->mass[node];
            for (hw_index link = fine->first[node]; link < fine->first[node + 1]; link++) {
                const int other = group[fine->to[link]];
                if (other == joined) continue;
                if (latest[other] <= self.first[joined]) {
                    self.to[links++] = other;
                    latest[other] = links;
                }
                self.conductance[latest[other] - 1] += fine->conductance[link];
            }
        }
    free(head);
    free(next);
    free(latest);
    return self;
}

/* Returns the total. */
static int count_out(MPI_Comm comm, int mine, int *counts, int *starts)
{
    int ranks, total = 0;
    MPI_Comm_size(comm, &ranks);
    MPI_Allgather(&mine, 1, MPI_INT, counts, 1, MPI_INT, comm);
    for (int rank = 0; rank < ranks; total += counts[rank++]) starts[rank] = total;
    return total;
}

network network_gather(const network *part, int *counts, int *starts)
{
    const MPI_Comm comm = part->comm;
    int rank, ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    const int nodes = part->nodes, links = (int)part->first[nodes];
    int *link_counts = allocate(2 * ranks, sizeof *link_counts), *link_starts = link_counts + ranks;
    const int all_nodes = count_out(comm, nodes, counts, starts);
    network self = network_allocate(MPI_COMM_NULL, all_nodes, count_out(comm, links, link_counts, link_starts));

    double *number = allocate(nodes + part->ghosts, sizeof *number);
    for (int node = 0; node < nodes; node++) {
        number[node] = starts[rank] + node;
        self.first[starts[rank] + node + 1] = link_starts[rank] + part->first[node + 1];
    }
    network_exchange(part, number);
    for (int link = 0; link < links; link++) self.to[link_starts[rank] + link] = (int)number[part->to[link]];
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT64_T, self.first + 1, counts, starts, MPI_INT64_T, comm);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, self.to, link_counts, link_starts, MPI_INT, comm);
    MPI_Allgatherv(part->conductance, links, MPI_DOUBLE, self.conductance, link_counts, link_starts, MPI_DOUBLE, comm);
    MPI_Allgatherv(part->leak, nodes, MPI_DOUBLE, self.leak, counts, starts, MPI_DOUBLE, comm);
    MPI_Allgatherv(part->mass, nodes, MPI_DOUBLE, self.mass, counts, starts, MPI_DOUBLE, comm);
    free(number);
    free(link_counts);
    return self;
}
