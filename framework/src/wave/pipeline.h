/* The scheduler of every wave: which thread takes which tile, and when edges pass between ranks. It knows nothing of
 * cells, which it reaches through an hwi_tile_work. */
#ifndef HWI_WAVE_PIPELINE_H
#define HWI_WAVE_PIPELINE_H

#include "wave/team.h"
#include "wave/tile_graph.h"

enum { HWI_MESSAGES_AHEAD = 8 };

/* For messages on the pipeline's communicator between its runs. Edges use 0 and 1. */
enum { HWI_OTHER_TAG = 2 };

/* The messages that go one way between this rank and another, one a step. */
typedef struct hwi_channel {
    int peer;
    bool sending;
    bool downstream; /* it carries new values; otherwise those that the next sweep reads as old */
    hw_index bytes;  /* of the longest message */
    hw_box cells;    /* for the work's own use */

    hw_index next; /* the step whose message is dealt with next */
    char *buffers;
    MPI_Request requests[HWI_MESSAGES_AHEAD];
} hwi_channel;

typedef struct hwi_tile_work {
    /* Returns about how many cells the tile has. */
    double (*compute)(void *cells, hw_index step, hw_index strip, int thread);

    /* Copy the edge of the channel's next step to or from the message, and return its bytes. */
    int (*copy_edge)(void *cells, const hwi_channel *channel, char *message);

    /* For a graph by cells: the whole run, called by every thread. */
    void (*share)(void *cells, hwi_team_thread *thread);
} hwi_tile_work;

typedef struct hwi_pipeline {
    hwi_barrier barrier;
    _Alignas(HWI_LINE) _Atomic hw_index tickets; /* assigns the tiles of a diagonal to threads */
    _Alignas(HWI_LINE) hwi_tile_graph graph;
    const hwi_tile_work *work;
    void *cells;
    bool reuses_edges; /* an edge waits in one of `lag` buffers, rather than in the cells */
    bool mirrored;     /* the threads take the strips from the last, so that each keeps its cells in any direction */
    MPI_Comm comm;
    int rank;
    double spin_seconds;
    hw_wave_observer *observer;
    void *context;
    double began; /* the observer's zero */

    /* The steps that each strip has finished. Entries -1 and `strips` stand for the ranks upstream and downstream. */
    hwi_counter *done;
    hw_index steps; /* of the present run */
    char *memory;
    hw_index memory_bytes;

    _Alignas(HWI_LINE) hwi_channel *channels; /* those that send come first: other ranks are waiting for them */
    int channel_count;
    MPI_Request *heads;
    int64_t messages, synchronisations;
    double working, cells_computed; /* seconds and cells, summed over the threads */
} hwi_pipeline;

/* Take the communicator and the observer, for `threads` threads. Collective. The pipeline starts as zeros. */
void hwi_pipeline_begin(hwi_pipeline *pipeline, MPI_Comm comm, int threads, hw_wave_observer *observer, void *context);

/* Make room for the graph's strips and for channels, which stay the caller's. Local. Memory never shrinks, so this
 * cannot fail for a graph and channels that it has been given before. */
hw_status hwi_pipeline_connect(hwi_pipeline *pipeline, hwi_channel *channels, int count);
void hwi_pipeline_release(hwi_pipeline *pipeline);

/* Walk the graph by its schedule. Called by each rank that has cells. */
void hwi_pipeline_run(hwi_pipeline *pipeline, hw_index steps);

/* Between the threads' scratch, so that the hardware prefetcher of one keeps out of the next one's. On Intel's Xeons
 * one or two pages are too few. The gap is never touched. */
enum { HWI_SCRATCH_GAP = 32 << 10 };

#endif
