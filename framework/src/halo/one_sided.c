/* Ghost cells by Put into the peer's incoming buffer. Post, start, complete and wait involve only the neighbours. */
#include "halo/method.h"

static MPI_Group group_of_peers(MPI_Group all, const hwi_halo_direction *direction)
{
    MPI_Group peers;
    MPI_Group_incl(all, 0, NULL, &peers);
    for (int i = 0; i < direction->count; i++) {
        MPI_Group known = peers, next;
        MPI_Group_incl(all, 1, &direction->messages[i].peer, &next);
        MPI_Group_union(known, next, &peers);
        if (known != MPI_GROUP_EMPTY) MPI_Group_free(&known);
        MPI_Group_free(&next);
    }
    return peers;
}

/* Each receiver tells its senders where in its buffer to put their messages. */
static void exchange_offsets(hwi_exchange *exchange)
{
    MPI_Comm comm = exchange->grid->comm;
    hwi_message *in = exchange->in.messages, *out = exchange->out.messages;
    for (int i = 0; i < exchange->out.count; i++)
        MPI_Irecv(&out[i].remote, 1, MPI_INT64_T, out[i].peer, HWI_HALO_TAG, comm, &exchange->requests[i]);
    for (int i = 0; i < exchange->in.count; i++)
        MPI_Send(&in[i].offset, 1, MPI_INT64_T, in[i].peer, HWI_HALO_TAG, comm);
    for (int i = 0; i < exchange->out.count; i++) MPI_Wait(&exchange->requests[i], MPI_STATUS_IGNORE);
}

static void open_window(hwi_exchange *exchange)
{
    /* Whole cache lines, so that the buffers of ranks on one node share none. */
    const MPI_Aint bytes = hwi_round_up(exchange->in.bytes + 1, 64);
    MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, exchange->grid->comm, &exchange->in.buffer, &exchange->window);
    MPI_Group all;
    MPI_Comm_group(exchange->grid->comm, &all);
    exchange->in.group = group_of_peers(all, &exchange->in);
    exchange->out.group = group_of_peers(all, &exchange->out);
    MPI_Group_free(&all);
    exchange_offsets(exchange);
}

static void close_window(hwi_exchange *exchange)
{
    if (exchange->in.count > 0) MPI_Group_free(&exchange->in.group);
    if (exchange->out.count > 0) MPI_Group_free(&exchange->out.group);
    MPI_Win_free(&exchange->window);
    exchange->in.buffer = NULL;
}

static void post_receives(hwi_exchange *exchange)
{
    if (exchange->in.count > 0) MPI_Win_post(exchange->in.group, 0, exchange->window);
}

static void send(hwi_exchange *exchange)
{
    if (exchange->out.count == 0) return;
    MPI_Win_start(exchange->out.group, 0, exchange->window);
    for (int i = 0; i < exchange->out.count; i++) {
        const hwi_message *message = &exchange->out.messages[i];
        MPI_Put(exchange->out.buffer + message->offset, message->cells, exchange->cell, message->peer, message->remote,
                message->cells, exchange->cell, exchange->window);
    }
    MPI_Win_complete(exchange->window);
}

static bool finish(hwi_exchange *exchange, bool wait)
{
    int done = 1;
    if (exchange->in.count == 0) return true;
    if (wait)
        MPI_Win_wait(exchange->window);
    else
        MPI_Win_test(exchange->window, &done);
    return done;
}

const hwi_halo_method hwi_halo_one_sided = {open_window, close_window, post_receives, send, finish};
