#include "wave/link.h"

#include "core/core.h"

enum { EAGER_LIMIT_BYTES = 8192 };

static hw_index cell_bytes(const hwi_pipeline *pipeline)
{
    return pipeline->graph.extent.edge_bytes;
}

static char *buffer_of(const hwi_pipeline *pipeline, const hwi_channel *channel, hw_index step)
{
    return channel->buffers + step % HWI_MESSAGES_AHEAD * pipeline->edge_step;
}

static MPI_Request *head_of(hwi_channel *channel)
{
    return &channel->requests[channel->next % HWI_MESSAGES_AHEAD];
}

static bool on_east_side(const hwi_channel *channel)
{
    return channel->sending == channel->eastward;
}

/* Copy the next step's edge between the message and the cells, and return its bytes.
 *
 * Eastwards go the new values before the border between the two ranks, and westwards those that a sweep in place has
 * left after it. A line's tile is skewed, so its edge is a run of columns that ends there. */
static int copy_edge(const hwi_pipeline *pipeline, const hwi_channel *channel)
{
    const hwi_local_table *table = pipeline->table;
    const hwi_wave_step step = hwi_tile_graph_step(&pipeline->graph, pipeline->sweeps, channel->next);
    char *message = buffer_of(pipeline, channel, channel->next);
    if (table->form == HW_WAVE_TABLE) {
        const hw_index bytes = (step.height + 1) * cell_bytes(pipeline);
        if (channel->sending)
            memcpy(message, hwi_pipeline_edge(pipeline, channel->next, pipeline->graph.strips), bytes);
        else
            memcpy(hwi_pipeline_edge(pipeline, channel->next, 0), message, bytes);
        return (int)bytes;
    }
    const hw_index border = on_east_side(channel) ? table->hi : table->lo;
    const hw_index column = border - channel->eastward - (table->form == HW_WAVE_LINE ? step.height - 1 : 0);
    if (channel->sending)
        hwi_local_table_read(table, step.row, column, step.height, message);
    else
        hwi_local_table_write(table, step.row, column, step.height, message);
    return (int)(step.height * cell_bytes(pipeline));
}

static void post_receive(hwi_pipeline *pipeline, hwi_channel *channel, hw_index step)
{
    if (step >= pipeline->steps) return;
    MPI_Irecv(buffer_of(pipeline, channel, step), (int)pipeline->edge_step, MPI_BYTE, channel->peer, channel->eastward,
              pipeline->comm, &channel->requests[step % HWI_MESSAGES_AHEAD]);
}

void hwi_link_open(hwi_pipeline *pipeline)
{
    const hwi_tile_graph *graph = &pipeline->graph;
    const int rank = pipeline->rank;
    const int west = rank > 0 ? rank - 1 : MPI_PROC_NULL, east = rank + 1 < graph->ranks ? rank + 1 : MPI_PROC_NULL;
    atomic_store(&pipeline->done[-1].value, west == MPI_PROC_NULL ? INT64_MAX : 0);
    atomic_store(&pipeline->done[graph->strips].value, east == MPI_PROC_NULL ? INT64_MAX : 0);
    for (int number = 0; number < HWI_CHANNELS; number++) {
        hwi_channel *channel = &pipeline->channels[number];
        channel->sending = number < 2; /* progressed first: the neighbours are waiting for them */
        channel->eastward = number % 2 == 0;
        channel->peer = on_east_side(channel) ? east : west;
        if (!channel->eastward && graph->extent.form == HW_WAVE_TABLE) channel->peer = MPI_PROC_NULL;
        channel->next = channel->peer == MPI_PROC_NULL ? pipeline->steps : 0;
        for (int slot = 0; slot < HWI_MESSAGES_AHEAD; slot++) {
            channel->requests[slot] = MPI_REQUEST_NULL;
            if (!channel->sending) post_receive(pipeline, channel, channel->next + slot);
        }
    }
}

/* Whether the strips are ready for the channel's next message. In place they are ready for any that can arrive, because
 * its sender needed their previous edge. */
static bool strips_ready(const hwi_pipeline *pipeline, const hwi_channel *channel)
{
    const hwi_tile_graph *graph = &pipeline->graph;
    if (channel->next == pipeline->steps) return false;
    const hw_index done = hwi_counter_read(&pipeline->done[on_east_side(channel) ? graph->strips - 1 : 0]);
    if (channel->sending) return channel->next < done;
    return graph->extent.form != HW_WAVE_TABLE || channel->next < done + graph->lag;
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
        const int bytes = copy_edge(pipeline, channel);
        if (channel->sending) {
            MPI_Isend(buffer_of(pipeline, channel, channel->next), bytes, MPI_BYTE, channel->peer, channel->eastward,
                      pipeline->comm, head_of(channel));
            pipeline->messages++;
            if (bytes > EAGER_LIMIT_BYTES) progress_send(head_of(channel), bytes);
        } else {
            post_receive(pipeline, channel, channel->next + HWI_MESSAGES_AHEAD);
        }
        channel->next++;
        /* All that a table's last strip needs from the east is its buffer back. */
        if (!channel->sending || pipeline->graph.extent.form == HW_WAVE_TABLE)
            hwi_counter_raise(&pipeline->done[on_east_side(channel) ? pipeline->graph.strips : -1], channel->next);
    }
}

bool hwi_link_progress(hwi_pipeline *pipeline)
{
    bool finished = true;
    for (int number = 0; number < HWI_CHANNELS; number++) {
        advance(pipeline, &pipeline->channels[number]);
        finished &= pipeline->channels[number].next == pipeline->steps;
    }
    return finished;
}

void hwi_link_wait(hwi_pipeline *pipeline)
{
    MPI_Request heads[HWI_CHANNELS];
    for (int number = 0; number < HWI_CHANNELS; number++) {
        hwi_channel *channel = &pipeline->channels[number];
        heads[number] = MPI_REQUEST_NULL;
        if (!strips_ready(pipeline, channel)) continue;
        heads[number] = *head_of(channel);
        if (heads[number] == MPI_REQUEST_NULL) return; /* a strip has advanced since hwi_link_progress */
    }
    int number;
    MPI_Waitany(HWI_CHANNELS, heads, &number, MPI_STATUS_IGNORE);
    if (number != MPI_UNDEFINED) *head_of(&pipeline->channels[number]) = MPI_REQUEST_NULL;
}

void hwi_link_close(hwi_pipeline *pipeline)
{
    for (int number = 0; number < HWI_CHANNELS; number++)
        for (int slot = 0; slot < HWI_MESSAGES_AHEAD; slot++)
            if (pipeline->channels[number].requests[slot] != MPI_REQUEST_NULL)
                MPI_Wait(&pipeline->channels[number].requests[slot], MPI_STATUS_IGNORE);
}
