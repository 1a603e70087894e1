#include "wave/link.h"

#include "core/core.h"

enum { EAGER_LIMIT_BYTES = 8192 };

static char *buffer_of(const hwi_channel *channel, hw_index step)
{
    return channel->buffers + step % HWI_MESSAGES_AHEAD * hwi_round_up(channel->bytes, HWI_LINE);
}

static MPI_Request *head_of(hwi_channel *channel)
{
    return &channel->requests[channel->next % HWI_MESSAGES_AHEAD];
}

static bool faces_downstream(const hwi_channel *channel)
{
    return channel->sending == channel->downstream;
}

/* Where edges have buffers, all that the last strip needs from downstream is its buffer back. */
static bool holds_strips_up(const hwi_pipeline *pipeline, const hwi_channel *channel)
{
    return !channel->sending || pipeline->reuses_edges;
}

/* The steps that the slowest of the ranks on one side lets the strips take. */
static hw_index steps_allowed(const hwi_pipeline *pipeline, bool downstream)
{
    hw_index steps = INT64_MAX;
    for (const hwi_channel *channel = pipeline->channels; channel < pipeline->channels + pipeline->channel_count;
         channel++)
        if (faces_downstream(channel) == downstream && holds_strips_up(pipeline, channel))
            steps = hwi_min(steps, channel->next);
    return steps;
}

static void post_receive(hwi_pipeline *pipeline, hwi_channel *channel, hw_index step)
{
    if (step >= pipeline->steps) return;
    MPI_Irecv(buffer_of(channel, step), (int)channel->bytes, MPI_BYTE, channel->peer, channel->downstream,
              pipeline->comm, &channel->requests[step % HWI_MESSAGES_AHEAD]);
}

void hwi_link_open(hwi_pipeline *pipeline)
{
    for (hwi_channel *channel = pipeline->channels; channel < pipeline->channels + pipeline->channel_count; channel++) {
        channel->next = 0;
        for (int slot = 0; slot < HWI_MESSAGES_AHEAD; slot++) {
            channel->requests[slot] = MPI_REQUEST_NULL;
            if (!channel->sending) post_receive(pipeline, channel, slot);
        }
    }
    atomic_store(&pipeline->done[-1].value, steps_allowed(pipeline, false));
    atomic_store(&pipeline->done[pipeline->graph.strips].value, steps_allowed(pipeline, true));
}

/* Whether the strips are ready for the channel's next message. In place they are ready for any that can arrive, because
 * its sender needed their previous edge. */
static bool strips_ready(const hwi_pipeline *pipeline, const hwi_channel *channel)
{
    const hwi_tile_graph *graph = &pipeline->graph;
    if (channel->next == pipeline->steps) return false;
    const hw_index done = hwi_counter_read(&pipeline->done[faces_downstream(channel) ? graph->strips - 1 : 0]);
    if (channel->sending) return channel->next < done;
    return !pipeline->reuses_edges || channel->next < done + graph->lag;
}

/* A rendezvous send progresses only while its sender is inside MPI. Poll it briefly, so that a receiver that is already
 * waiting does not wait for the sender's next tile as well. */
static void progress_send(MPI_Request *request, int bytes)
{
    const double limit = hwi_now() + 10e-6 + 1e-9 * bytes;
    for (int complete = 0; !complete && hwi_now() < limit;) MPI_Test(request, &complete, MPI_STATUS_IGNORE);
}

static void advance(hwi_pipeline *pipeline, hwi_channel *channel)
{
    while (strips_ready(pipeline, channel)) {
        int complete = *head_of(channel) == MPI_REQUEST_NULL;
        if (!complete) MPI_Test(head_of(channel), &complete, MPI_STATUS_IGNORE);
        if (!complete) return;
        const int bytes = pipeline->work->copy_edge(pipeline->cells, channel, buffer_of(channel, channel->next));
        if (channel->sending) {
            MPI_Isend(buffer_of(channel, channel->next), bytes, MPI_BYTE, channel->peer, channel->downstream,
                      pipeline->comm, head_of(channel));
            pipeline->messages++;
            if (bytes > EAGER_LIMIT_BYTES) progress_send(head_of(channel), bytes);
        } else {
            post_receive(pipeline, channel, channel->next + HWI_MESSAGES_AHEAD);
        }
        channel->next++;
        if (holds_strips_up(pipeline, channel))
            hwi_counter_raise(&pipeline->done[faces_downstream(channel) ? pipeline->graph.strips : -1],
                              steps_allowed(pipeline, faces_downstream(channel)));
    }
}

bool hwi_link_progress(hwi_pipeline *pipeline)
{
    bool finished = true;
    for (int number = 0; number < pipeline->channel_count; number++) {
        advance(pipeline, &pipeline->channels[number]);
        finished &= pipeline->channels[number].next == pipeline->steps;
    }
    return finished;
}

void hwi_link_wait(hwi_pipeline *pipeline)
{
    MPI_Request *heads = pipeline->heads;
    for (int number = 0; number < pipeline->channel_count; number++) {
        hwi_channel *channel = &pipeline->channels[number];
        heads[number] = MPI_REQUEST_NULL;
        if (!strips_ready(pipeline, channel)) continue;
        heads[number] = *head_of(channel);
        if (heads[number] == MPI_REQUEST_NULL) return; /* a strip has advanced since hwi_link_progress */
    }
    int number;
    MPI_Waitany(pipeline->channel_count, heads, &number, MPI_STATUS_IGNORE);
    if (number != MPI_UNDEFINED) *head_of(&pipeline->channels[number]) = MPI_REQUEST_NULL;
}

void hwi_link_close(hwi_pipeline *pipeline)
{
    for (int number = 0; number < pipeline->channel_count; number++)
        for (int slot = 0; slot < HWI_MESSAGES_AHEAD; slot++)
            if (pipeline->channels[number].requests[slot] != MPI_REQUEST_NULL)
                MPI_Wait(&pipeline->channels[number].requests[slot], MPI_STATUS_IGNORE);
}
