/* A run file's wavefront, ready to be run any number of times under any schedule. */
#ifndef SOLVERS_WAVEFRONT_PROBLEM_H
#define SOLVERS_WAVEFRONT_PROBLEM_H

#include "program/run_file/run_file.h"
#include "wavefront/fasta.h"
#include "wavefront/scoring.h"

#include <halowave/wave.h>

typedef enum { PATHS, PRK, RELAX, GAUSS_SEIDEL, EDIT_DISTANCE, GLOBAL, LOCAL } wavefront_kernel;

/** By wavefront_kernel and by hw_wave_schedule; both end with NULL. */
extern const char *const wavefront_kernel_names[], *const wavefront_schedule_names[];

typedef struct {
    char text[32];
    int64_t bits; /**< Those of a double where the table holds doubles. */
} wavefront_answer;

typedef struct {
    wavefront_kernel kernel;
    hw_index sweeps;
    hw_wave_desc desc; /**< Its context is the problem, which therefore must not move. */
    hw_type type;      /**< Of the table as it is stored. */

    /* For sequences. */
    sequence sequences[2]; /**< Down the rows, and along the columns. */
    void *codes[2];        /**< The same, as the kernel's row and column data. */
    scoring scoring;
    bool differences; /**< Plane 0 holds each score less the one to its west. */

    /** Whoever sets the descriptor's observer may use this. */
    void *observer_data;
} wavefront_problem;

/** Read the keys into a zeroed problem, but not the files that they name. Local. */
hw_status wavefront_read(const run_file *file, wavefront_problem *problem);

/** Read the files, if there are any. Local. */
hw_status wavefront_read_sequences(const run_file *file, wavefront_problem *problem);

/** Both of those, with the files read by rank 0, and then the choice of a kernel. Collective. */
hw_status wavefront_load(MPI_Comm comm, const run_file *file, wavefront_problem *problem);

void wavefront_release(wavefront_problem *problem);

/** The sweeps that one hw_wave_run makes: those of `prk` cannot overlap. */
hw_index wavefront_sweeps_at_once(const wavefront_problem *problem);

/** The cells that all the sweeps compute. */
double wavefront_cells(const wavefront_problem *problem);

/** Make the problem's sweeps on a wave created from its descriptor. Collective, like the rest. */
hw_status wavefront_sweep(const wavefront_problem *problem, hw_wave *wave);

hw_status wavefront_value(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, wavefront_answer *answer);

/** This rank's part of the last row, as doubles or 64-bit integers, in `row->data` for free(). */
hw_status wavefront_last_row(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, int plane, hw_view *row);

#endif
