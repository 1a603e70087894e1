/** Wavefronts: sweeps in which a cell needs its neighbours' new values, pipelined over ranks and threads.
 *
 *  Each worker has a strip of columns, and passes its edge on after each block of rows. The result has the bits of the
 *  serial loop `for sweep, for row, for column`, whatever the schedule, block, ranks, threads and instruction set.
 *
 *  hw_wave_create makes a wave on a 2D table of its own. halowave/sweep.h makes one on fields, in up to 3D and any
 *  direction, and halowave/recurrence.h one from text. The other calls take any of them, unless they say otherwise. */
#ifndef HALOWAVE_WAVE_H
#define HALOWAVE_WAVE_H

#include <halowave/field.h>
#include <halowave/wave_kernel.h>

typedef struct hw_wave hw_wave;

typedef enum hw_wave_schedule {
    HW_WAVE_COARSE = 0, /**< A message for each block between ranks, a flag for each block between threads. */
    HW_WAVE_SERIAL = 1, /**< One thread of rank 0 does everything. */
    HW_WAVE_FINE = 2,   /**< A message for each row between ranks, a parallel loop for each anti-diagonal. */
    HW_WAVE_SPMD = 3,   /**< Threads in lock step, with a barrier after each tile. */
    HW_WAVE_TILES = 4   /**< A parallel loop over each anti-diagonal of tiles. */
} hw_wave_schedule;

/** Write the starting value of each plane of one cell into the array `planes`. Called from the calling thread only. */
typedef void hw_wave_start(void *context, hw_index row, hw_index column, void *planes);

/** Told that `thread` of this rank computed a tile of about `cells` cells between two times, in seconds since the
 *  run began. Called by that thread, so from several at once. */
typedef void hw_wave_observer(void *context, int thread, double cells, double begin, double end);

typedef struct hw_wave_desc {
    size_t size;
    const hw_wave_kernel *kernel;
    const void *params;     /**< Not copied: it must outlive the wave, and may change between runs. */
    hw_index rows, columns; /**< Fixed edges included, each at most 2^40. A line has one row. */
    hw_wave_start *start;   /**< Gives a table's first row and column, and every cell of the other forms. */
    void *context;          /**< For `start` and `observer`. */
    const void *row_data[HW_WAVE_MAX_DATA];    /**< Arrays of `rows` values of the cell type, which are copied. */
    const void *column_data[HW_WAVE_MAX_DATA]; /**< The same, of `columns` values. */
    int64_t keep_table; /**< Non-zero keeps every row of a table. Otherwise memory is linear in rows + columns. */
    int64_t schedule;   /**< An hw_wave_schedule. */
    hw_index block;     /**< Rows (for a line, sweeps) in a tile; 0 asks the model. Reduced where it does not fit. */
    hw_wave_observer *observer;
} hw_wave_desc;

/** Split the columns over the ranks of `comm`, which it duplicates. Of the options, `threads` and `isa` apply.
 *
 *  Collective. Workers for which there is no column stay idle. A kernel that reads what its form or the descriptor does
 *  not offer is refused with HW_ERR_ARGUMENT and the reason: here if that shows without computing, or else by the run.
 */
HW_API hw_status hw_wave_create(MPI_Comm comm, const hw_wave_desc *desc, const hw_options *options, hw_wave **wave);

/** Collective. */
HW_API void hw_wave_destroy(hw_wave *wave);

/** Make `sweeps` sweeps, numbered from `first`. Collective. The first run settles the block.
 *  If it refuses the kernel midway, all later calls that would use the cells fail with HW_ERR_STATE. */
HW_API hw_status hw_wave_run(hw_wave *wave, hw_index first, hw_index sweeps);

/** How far hw_wave_settle has come. Start from zeros. With the fields, it is all that a restart needs. */
typedef struct hw_wave_progress {
    hw_index sweeps;    /**< Made so far, and so the number of the next. */
    hw_index unchanged; /**< How many of the last ones changed no bit. */
    int64_t settled;    /**< Non-zero once a sweep in every direction has changed nothing. */
} hw_wave_progress;

/** Make up to `sweeps` more sweeps, and stop once settled. Collective; not for a wave of hw_wave_create.
 *  Fails with HW_ERR_FAILED if a computed cell is NaN. */
HW_API hw_status hw_wave_settle(hw_wave *wave, hw_index sweeps, hw_wave_progress *progress);

/* The next three take only a wave of hw_wave_create. */

/** Copy the planes of a cell that is kept to every rank. Collective. */
HW_API hw_status hw_wave_get(hw_wave *wave, hw_index row, hw_index column, void *planes);

/** Replace the planes of a cell that `start` gave. It sends nothing, but every rank must make the same call. */
HW_API hw_status hw_wave_set(hw_wave *wave, hw_index row, hw_index column, const void *planes);

/** Replace the descriptor's data arrays of one number by others of the same lengths, which are copied. NULL leaves one
 *  as it is. It sends nothing, but every rank must make the same call. */
HW_API hw_status hw_wave_set_data(hw_wave *wave, int array, const void *row_data, const void *column_data);

/** This rank's part of one plane, for reading until the next call on the wave: x is the column and y the row. Of a
 *  table that is not kept it holds the last row. A sweep's planes are its fields. Local. */
HW_API hw_status hw_wave_view(hw_wave *wave, int plane, hw_view *view);

/* Tiles and costs */

enum { HW_AXIS_OF_SWEEPS = 3 };

/** How the cells are cut. Axis 0 runs along a row. */
typedef struct hw_wave_tiling {
    int64_t pipeline_axis; /**< Blocks follow each other along it. For a line it is HW_AXIS_OF_SWEEPS. */
    int64_t strip_axis;    /**< A rank's threads share it out. */
    hw_index skew[3];      /**< A block starts this much further back for each cell along another axis. */
    hw_index length;       /**< A block this long takes in a whole sweep. 0 for a line. */
    hw_index ranks[3];
} hw_wave_tiling;

/** Local. */
HW_API hw_wave_tiling hw_wave_describe(const hw_wave *wave);

/** What the runs so far came to, over all ranks. */
typedef struct hw_wave_report {
    size_t size;
    hw_index block;
    int64_t ranks, threads;   /**< Those that have columns. */
    int64_t messages;         /**< Edges sent between ranks. */
    int64_t synchronisations; /**< Barriers, and flags passed between threads. */
    double seconds;           /**< On the slowest rank, with the time taken to choose the block. */
    double waiting;           /**< The share of the workers' time that went in waiting for each other, from 0 to 1. */
    double cells;             /**< About how many were computed. Settling leaves out those that cannot change. */
} hw_wave_report;

/** Collective. Set `report->size` first. */
HW_API hw_status hw_wave_summarise(hw_wave *wave, hw_wave_report *report);

/** A way to run the wave, on this machine or on a larger one with the same cores. */
typedef struct hw_wave_forecast {
    size_t size;
    int64_t schedule, ranks, threads;
    hw_index sweeps; /**< In one run. */
    hw_index block;  /**< 0 asks for the best. Replaced by the block that would be used. */
    double latency;  /**< Seconds a message. 0 asks for the one measured, and is replaced by it. */
    double seconds;  /**< The answer. */
} hw_wave_forecast;

/** Work out what the pipeline model expects. Collective: the costs of cells, messages and flags are measured on the
 *  wave's own workers when first needed, which leaves its cells alone. */
HW_API hw_status hw_wave_predict(hw_wave *wave, hw_wave_forecast *forecast);

#endif
