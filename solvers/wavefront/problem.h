/* A run file's wavefront, ready to be run any number of times under any schedule. */
#ifndef SOLVERS_WAVEFRONT_PROBLEM_H
#define SOLVERS_WAVEFRONT_PROBLEM_H

#include "program/run_file/run_file.h"
#include "wavefront/fasta.h"
#include "wavefront/scoring.h"

#include <halowave/recurrence.h>

typedef enum { PATHS, PRK, RELAX, GAUSS_SEIDEL, EDIT_DISTANCE, GLOBAL, LOCAL, RECURRENCE } wavefront_kernel;

enum { SEQUENCES = 3 };

#define LONGEST_SIDE (INT64_C(1) << 40)

/** By wavefront_kernel and by hw_wave_schedule; both end with NULL. */
extern const char *const wavefront_kernel_names[], *const wavefront_schedule_names[];
extern const char *const wavefront_sequence_keys[SEQUENCES];

typedef struct {
    char text[32];
    int64_t bits; /**< Those of a double where the table holds doubles. */
} wavefront_answer;

typedef struct {
    const run_file *file;
    wavefront_kernel kernel;
    hw_index sweeps; /**< Or their limit, if the table `settles`. */
    hw_index layers;
    hw_wave_desc
        desc; /**< Its context is the problem, which must not move while it has a wave. A recurrence has no kernel. */
    hw_type type; /**< Of the table as it is stored. */

    /* For sequences. */
    sequence sequences[SEQUENCES]; /**< Down the rows, along the columns, and along the layers. */
    void *codes[2];                /**< The first two, as the kernel's row and column data. */
    scoring scoring;
    bool differences; /**< Plane 0 holds each score less the one to its west. */

    /* For a recurrence, the run file's or a built-in one. */
    hw_recurrence *recurrence;
    const hw_precompiled *const *precompiled;
    bool settles, all_directions;
    run_usage usage;
    uint8_t used_maps[RUN_FILE_MAPS];
    uint64_t map_checksums[RUN_FILE_MAPS];
    bool wants_checksums;

    /** Whoever sets the descriptor's observer may use this. */
    void *observer_data;
} wavefront_problem;

/** The kernel, or the recurrence. */
const char *wavefront_name(const run_file *file);

/** Read the keys into a zeroed problem, but not the files that they name. Local. */
hw_status wavefront_read(const run_file *file, wavefront_problem *problem);

/** Read the files, if there are any. Local. */
hw_status wavefront_read_sequences(const run_file *file, wavefront_problem *problem);

/** Both of those, with the files read by rank 0, and then the choice of a kernel or the parsing of a recurrence.
 * Collective. */
hw_status wavefront_load(MPI_Comm comm, const run_file *file, wavefront_problem *problem);

void wavefront_release(wavefront_problem *problem);

/** The wave of a loaded problem, with its descriptor's schedule, block and observer. Collective. */
hw_status wavefront_create(wavefront_problem *problem, MPI_Comm comm, const hw_options *options, hw_wave **wave);

/* answer.c */

/** The sweeps that one hw_wave_run makes: those of `prk` cannot overlap, nor those that may be the last. */
hw_index wavefront_sweeps_at_once(const wavefront_problem *problem);

/** The cells of the table. */
double wavefront_cells(const wavefront_problem *problem);

/** Make up to `sweeps` more of the problem's sweeps. Fails if they reach their limit unsettled. Collective, like the
 *  rest. */
hw_status wavefront_sweep(const wavefront_problem *problem, hw_wave *wave, hw_index sweeps, hw_wave_progress *progress);

/** hw_wave_view, with every NaN made the same: its sign depends on the order of operands, and on the processor. Local.
 */
hw_status wavefront_view(const wavefront_problem *problem, hw_wave *wave, int plane, hw_view *view);

hw_status wavefront_value(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, wavefront_answer *answer);

/** This rank's part of the last row, as doubles or 64-bit integers, in `row->data` for free(). */
hw_status wavefront_last_row(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, int plane, hw_view *row);

#endif
