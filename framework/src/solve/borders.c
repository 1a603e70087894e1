#include "solve/borders.h"

#include <stdlib.h>

hwi_borders hwi_borders_allocate(hw_status *status, MPI_Comm comm, const int counts[6])
{
    hwi_borders self = {.comm = comm};
    size_t total = 0;
    for (int side = 0; side < 6; side++) {
        if (counts[side] > 0) self.sides[side].sent = hwi_allocate(status, counts[side], sizeof(int));
        total += counts[side];
    }
    if (total > 0) self.send_buffer = hwi_allocate(status, total, sizeof *self.send_buffer);
    return self;
}

void hwi_borders_release(hwi_borders *self)
{
    free(self->send_buffer);
    for (int side = 0; side < 6; side++) free(self->sides[side].sent);
    *self = (hwi_borders){.comm = MPI_COMM_NULL};
}

/* The send buffer holds each border's values in turn. */
static void send_and_receive(const hwi_borders *self, double *ghosts)
{
    MPI_Request requests[12];
    int count = 0;
    const double *outgoing = self->send_buffer;
    for (int side = 0; side < 6; side++) {
        const hwi_border *at = &self->sides[side];
        if (at->sent_count == 0) continue;
        MPI_Irecv(ghosts, at->ghost_count, MPI_DOUBLE, at->peer, side ^ 1, self->comm, &requests[count++]);
        MPI_Isend(outgoing, at->sent_count, MPI_DOUBLE, at->peer, side, self->comm, &requests[count++]);
        ghosts += at->ghost_count;
        outgoing += at->sent_count;
    }
    for (int i = 0; i < count; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

void hwi_borders_exchange(const hwi_borders *self, int nodes, double *values)
{
    double *next = self->send_buffer;
    for (const hwi_border *at = self->sides; at < self->sides + 6; at++)
        for (int i = 0; i < at->sent_count; i++) *next++ = values[at->sent[i]];
    send_and_receive(self, values + nodes);
}

void hwi_borders_total(const hwi_borders *self, double *values, int count)
{
    if (self->comm != MPI_COMM_NULL) MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, self->comm);
}

/* Each border sends its aggregates in the order in which they first appear, and tells the peer each node's place in
 * that. `place` starts as zeros, and is counted from 1. */
static void list_sent(const hwi_borders *fine, const int *aggregate, int *place, hwi_borders *coarse)
{
    double *next = fine->send_buffer;
    for (int side = 0; side < 6; side++) {
        const hwi_border *from = &fine->sides[side];
        hwi_border *to = &coarse->sides[side];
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
}

static void number_ghosts(const hwi_borders *fine, const double *places, int *ghosts, int aggregates,
                          hwi_borders *coarse)
{
    for (int side = 0; side < 6; side++) {
        hwi_border *to = &coarse->sides[side];
        for (int i = 0; i < fine->sides[side].ghost_count; i++, places++) {
            *ghosts++ = aggregates + coarse->ghosts + (int)*places;
            if (*places == to->ghost_count) to->ghost_count++;
        }
        coarse->ghosts += to->ghost_count;
    }
}

hw_status hwi_borders_contract(const hwi_borders *fine, int nodes, int *aggregate, int aggregates, hwi_borders *self)
{
    hw_status status = HW_OK;
    int counts[6];
    for (int side = 0; side < 6; side++) counts[side] = fine->sides[side].sent_count;
    *self = hwi_borders_allocate(&status, fine->comm, counts);
    int *place = hwi_allocate(&status, fine->ghosts > 0 ? aggregates : 0, sizeof *place);
    double *places = hwi_allocate(&status, fine->ghosts, sizeof *places);
    status = hwi_agree(fine->comm, status);
    if (status == HW_OK) {
        list_sent(fine, aggregate, place, self);
        send_and_receive(fine, places);
        number_ghosts(fine, places, aggregate + nodes, aggregates, self);
    }
    free(place);
    free(places);
    return status;
}
