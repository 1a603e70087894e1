/* One rank's part of a run: how far each strip has come, and the buffers that edges pass through. */
#ifndef HWI_WAVE_PIPELINE_H
#define HWI_WAVE_PIPELINE_H

#include "wave/tile.h"

enum { HWI_MESSAGES_AHEAD = 8, HWI_CHANNELS = 4 };

/* The messages that go one way across one side of the rank, one a step. */
typedef struct hwi_channel {
    int peer; /* MPI_PROC_NULL if there are none */
    bool sending, eastward;
    hw_index next; /* the step whose message is dealt with next */
    char *buffers;
    MPI_Request requests[HWI_MESSAGES_AHEAD];
} hwi_channel;

typedef struct hwi_pipeline {
    hwi_barrier barrier;
    _Alignas(HWI_LINE) _Atomic hw_index tickets; /* assigns the tiles of a diagonal to threads */
    _Alignas(HWI_LINE) hwi_tile_graph graph;
    const hwi_local_table *table;
    MPI_Comm comm;
    int rank;
    double spin_seconds;
    hw_wave_observer *observer;
    void *context;

    /* The steps that each strip has finished. Entries -1 and `strips` stand for the neighbouring ranks. */
    hwi_counter *done;
    char *edges; /* a table's: `lag` buffers west of each strip and east of the last */
    char *scratch;
    hw_index edge_step, scratch_step;
    char *memory;

    hw_index first, sweeps, steps; /* of the present run */
    double began;

    _Alignas(HWI_LINE) hwi_channel channels[HWI_CHANNELS];
    int64_t messages, synchronisations;
    double working; /* seconds, summed over the threads */
} hwi_pipeline;

/* Allocate the buffers, once the members from `graph` to `context` are set. Local. */
hw_status hwi_pipeline_allocate(hwi_pipeline *pipeline);
void hwi_pipeline_release(hwi_pipeline *pipeline);

/* Walk the graph by its schedule. Called by each rank that has columns. */
void hwi_pipeline_run(hwi_pipeline *pipeline, hw_index first, hw_index sweeps);

/* The buffer for a step's edge on the west side of a strip. */
static inline char *hwi_pipeline_edge(const hwi_pipeline *pipeline, hw_index step, hw_index strip)
{
    return pipeline->edges + (strip * pipeline->graph.lag + step % pipeline->graph.lag) * pipeline->edge_step;
}

#endif
