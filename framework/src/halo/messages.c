/* Ghost cells by Irecv and Isend. Receives are posted first, so that few messages wait in the unexpected queue. */
#include "halo/method.h"

static void post_receives(hwi_exchange *exchange)
{
    for (int i = 0; i < exchange->in.count; i++) {
        const hwi_message *message = &exchange->in.messages[i];
        MPI_Irecv(exchange->in.buffer + message->offset, message->cells, exchange->cell, message->peer, HWI_HALO_TAG,
                  exchange->grid->comm, &exchange->requests[i]);
    }
}

static void send(hwi_exchange *exchange)
{
    for (int i = 0; i < exchange->out.count; i++) {
        const hwi_message *message = &exchange->out.messages[i];
        MPI_Isend(exchange->out.buffer + message->offset, message->cells, exchange->cell, message->peer, HWI_HALO_TAG,
                  exchange->grid->comm, &exchange->requests[exchange->in.count + i]);
    }
}

/* One request at a time: with MPICH's header, gcc takes MPI_STATUSES_IGNORE for an array that is too short. */
static bool finish(hwi_exchange *exchange, bool wait)
{
    int done = 1;
    for (int i = 0; done && i < exchange->in.count + exchange->out.count; i++) {
        if (wait)
            MPI_Wait(&exchange->requests[i], MPI_STATUS_IGNORE);
        else
            MPI_Test(&exchange->requests[i], &done, MPI_STATUS_IGNORE);
    }
    return done;
}

const hwi_halo_method hwi_halo_messages = {.post_receives = post_receives, .send = send, .finish = finish};
