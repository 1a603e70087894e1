#include "solve/sparse.h"

#include <stdlib.h>
#include <string.h>

hwi_sparse hwi_sparse_allocate(hw_status *status, MPI_Comm comm, int nodes, hw_index links)
{
    hwi_sparse self = {.comm = comm,
                       .nodes = nodes,
                       .first = hwi_allocate(status, nodes + 1, sizeof *self.first),
                       .to = hwi_allocate(status, links, sizeof *self.to),
                       .conductance = hwi_allocate(status, links, sizeof *self.conductance),
                       .to_walls = hwi_allocate(status, nodes, sizeof *self.to_walls),
                       .mass = hwi_allocate(status, nodes, sizeof *self.mass)};
    for (int side = 0; side < 6; side++) self.borders[side].peer = MPI_PROC_NULL;
    return self;
}

void hwi_sparse_release(hwi_sparse *self)
{
    free(self->first);
    free(self->to);
    free(self->conductance);
    free(self->to_walls);
    free(self->mass);
    free(self->send_buffer);
    for (int side = 0; side < 6; side++) free(self->borders[side].sent);
    *self = (hwi_sparse){.comm = MPI_COMM_NULL};
}

/* The send buffer holds each border's values in turn. */
static void send_and_receive(const hwi_sparse *self, double *values)
{
    MPI_Request requests[12];
    int count = 0;
    const double *outgoing = self->send_buffer;
    for (int side = 0; side < 6; side++) {
        const hwi_sparse_border *at = &self->borders[side];
        if (at->peer == MPI_PROC_NULL) continue;
        MPI_Irecv(values + at->first_ghost, at->ghost_count, MPI_DOUBLE, at->peer, side ^ 1, self->comm,
                  &requests[count++]);
        MPI_Isend(outgoing, at->sent_count, MPI_DOUBLE, at->peer, side, self->comm, &requests[count++]);
        outgoing += at->sent_count;
    }
    for (int i = 0; i < count; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

void hwi_sparse_exchange(const hwi_sparse *self, double *values)
{
    double *next = self->send_buffer;
    for (const hwi_sparse_border *at = self->borders; at < self->borders + 6; at++)
        for (int i = 0; i < at->sent_count; i++) *next++ = values[at->sent[i]];
    send_and_receive(self, values);
}

void hwi_sparse_total(const hwi_sparse *self, double *values, int count)
{
    if (self->comm != MPI_COMM_NULL) MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, self->comm);
}

/* Each border sends its aggregates in the order in which they first appear, and tells the peer each node's place in
 * that. `place` starts as zeros, and is counted from 1. */
static void number_borders(const hwi_sparse *fine, int *aggregate, int *place, double *places, hwi_sparse *coarse)
{
    double *next = fine->send_buffer;
    for (int side = 0; side < 6; side++) {
        const hwi_sparse_border *from = &fine->borders[side];
        hwi_sparse_border *to = &coarse->borders[side];
        to->peer = from->peer;
        for (int i = 0; i < from->sent_count; i++) {
            const int node = aggregate[from->sent[i]];
            if (!place[node]) {
                to->sent[to->sent_count++] = node;
                place[node] = to->sent_count;
            }
            *next++ = place[node] - 1;
        }
        for (int i = 0; i < to->sent_count; i++) place[to->sent[i]] = 0;
    }
    send_and_receive(fine, places);
    for (int side = 0; side < 6; side++) {
        const hwi_sparse_border *from = &fine->borders[side];
        hwi_sparse_border *to = &coarse->borders[side];
        to->first_ghost = coarse->nodes + coarse->ghosts;
        for (int ghost = from->first_ghost; ghost < from->first_ghost + from->ghost_count; ghost++) {
            aggregate[ghost] = to->first_ghost + (int)places[ghost];
            if (places[ghost] == to->ghost_count) to->ghost_count++;
        }
        coarse->ghosts += to->ghost_count;
    }
}

/* Nodes and links are counted from 1 here, so that 0 means none. */
typedef struct {
    int *head, *next; /* lists of each aggregate's members */
    hw_index *latest; /* the latest link to each coarse node */
} workspace;

static void merge_links(const hwi_sparse *fine, const int *aggregate, const workspace *work, hwi_sparse self)
{
    int *head = work->head, *next = work->next;
    hw_index *latest = work->latest, links = 0;
    for (int node = fine->nodes; node-- > 0; head[aggregate[node]] = node + 1) next[node] = head[aggregate[node]];
    for (int joined = 0; joined < self.nodes; self.first[++joined] = links)
        for (int node = head[joined] - 1; node >= 0; node = next[node] - 1) {
            self.to_walls[joined] += fine->to_walls[node];
            self.mass[joined] += fine->mass[node];
            for (hw_index link = fine->first[node]; link < fine->first[node + 1]; link++) {
                const int other = aggregate[fine->to[link]];
                if (other == joined) continue;
                if (latest[other] <= self.first[joined]) {
                    self.to[links++] = other;
                    latest[other] = links;
                }
                self.conductance[latest[other] - 1] += fine->conductance[link];
            }
        }
}

/* The fine borders' sizes bound the coarse ones'. */
static void allocate_borders(hw_status *status, const hwi_sparse *fine, hwi_sparse *coarse)
{
    size_t sent = 0;
    for (int side = 0; side < 6; side++) {
        coarse->borders[side].sent = hwi_allocate(status, fine->borders[side].sent_count, sizeof(int));
        sent += fine->borders[side].sent_count;
    }
    coarse->send_buffer = hwi_allocate(status, sent, sizeof *coarse->send_buffer);
}

static hw_status contract_links(const hwi_sparse *fine, const int *aggregate, const hwi_sparse *coarse)
{
    hw_status status = HW_OK;
    workspace work;
    work.head = hwi_allocate(&status, coarse->nodes, sizeof *work.head);
    work.next = hwi_allocate(&status, fine->nodes, sizeof *work.next);
    work.latest = hwi_allocate(&status, coarse->nodes + coarse->ghosts, sizeof *work.latest);
    if (status == HW_OK) merge_links(fine, aggregate, &work, *coarse);
    free(work.head);
    free(work.next);
    free(work.latest);
    return hwi_agree(fine->comm, status);
}

hw_status hwi_sparse_contract(const hwi_sparse *fine, int *aggregate, int aggregates, hwi_sparse *self)
{
    hw_status status = HW_OK;
    *self = hwi_sparse_allocate(&status, fine->comm, aggregates, fine->first[fine->nodes]);
    allocate_borders(&status, fine, self);
    int *place = hwi_allocate(&status, aggregates, sizeof *place);
    double *places = hwi_allocate(&status, fine->nodes + fine->ghosts, sizeof *places);
    status = hwi_agree(fine->comm, status);
    if (status == HW_OK) number_borders(fine, aggregate, place, places, self);
    free(place);
    free(places);
    return status == HW_OK ? contract_links(fine, aggregate, self) : status;
}

void hwi_sparse_contract_again(const hwi_sparse *fine, const int *aggregate, const hwi_sparse *self, bool with_links)
{
    const hw_index links = with_links ? self->first[self->nodes] : 0;
    memset(self->to_walls, 0, self->nodes * sizeof *self->to_walls);
    memset(self->mass, 0, self->nodes * sizeof *self->mass);
    memset(self->conductance, 0, links * sizeof *self->conductance);
    for (int node = 0; node < fine->nodes; node++) {
        const int joined = aggregate[node];
        self->to_walls[joined] += fine->to_walls[node];
        self->mass[joined] += fine->mass[node];
        for (hw_index link = fine->first[node]; with_links && link < fine->first[node + 1]; link++) {
            const int other = aggregate[fine->to[link]];
            if (other == joined) continue;
            hw_index place = self->first[joined];
            while (self->to[place] != other) place++;
            self->conductance[place] += fine->conductance[link];
        }
    }
    if (self->comm != MPI_COMM_NULL) return;
    hwi_sparse_total(fine, self->to_walls, self->nodes);
    hwi_sparse_total(fine, self->mass, self->nodes);
    hwi_sparse_total(fine, self->conductance, (int)links);
}

/* How many of something each rank has, and where they start in the whole matrix. */
typedef struct {
    int *counts, *starts;
} distribution;

static void gather_entries(const hwi_sparse *part, distribution nodes, distribution links, double *number,
                           const hwi_sparse *self)
{
    const MPI_Comm comm = part->comm;
    int rank;
    MPI_Comm_rank(comm, &rank);
    const int first_node = nodes.starts[rank], first_link = links.starts[rank], own_links = links.counts[rank];
    for (int node = 0; node < part->nodes; node++) {
        number[node] = first_node + node;
        self->first[first_node + node + 1] = first_link + part->first[node + 1];
    }
    hwi_sparse_exchange(part, number);
    for (int link = 0; link < own_links; link++) self->to[first_link + link] = (int)number[part->to[link]];
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT64_T, self->first + 1, nodes.counts, nodes.starts, MPI_INT64_T, comm);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, self->to, links.counts, links.starts, MPI_INT, comm);
    MPI_Allgatherv(part->conductance, own_links, MPI_DOUBLE, self->conductance, links.counts, links.starts, MPI_DOUBLE,
                   comm);
    MPI_Allgatherv(part->to_walls, part->nodes, MPI_DOUBLE, self->to_walls, nodes.counts, nodes.starts, MPI_DOUBLE,
                   comm);
    MPI_Allgatherv(part->mass, part->nodes, MPI_DOUBLE, self->mass, nodes.counts, nodes.starts, MPI_DOUBLE, comm);
}

hw_status hwi_sparse_gather(const hwi_sparse *part, int *counts, int *starts, hwi_sparse *self)
{
    const MPI_Comm comm = part->comm;
    int ranks;
    MPI_Comm_size(comm, &ranks);
    hw_status status = HW_OK;
    *self = (hwi_sparse){.comm = MPI_COMM_NULL};
    int *link_counts = hwi_allocate(&status, 2 * ranks, sizeof *link_counts);
    double *number = hwi_allocate(&status, part->nodes + part->ghosts, sizeof *number);
    status = hw_error_agree(comm, status);
    if (status == HW_OK) {
        const distribution links = {link_counts, link_counts + ranks};
        const int all_nodes = hwi_gather_counts(comm, part->nodes, counts, starts);
        const int all_links = hwi_gather_counts(comm, (int)part->first[part->nodes], links.counts, links.starts);
        *self = hwi_sparse_allocate(&status, MPI_COMM_NULL, all_nodes, all_links);
        status = hw_error_agree(comm, status);
        if (status == HW_OK) gather_entries(part, (distribution){counts, starts}, links, number, self);
    }
    free(number);
    free(link_counts);
    return status;
}
