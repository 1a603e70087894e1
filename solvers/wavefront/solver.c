#include "program/compare/rounds.h"
#include "program/inspect/results.h"
#include "program/run/stop_requests.h"
#include "wavefront/compare/study.h"
#include "wavefront/recurrence.h"
#include "wavefront/wavefront.h"

#include <sys/stat.h>

static const run_key keys[] = {
    {"wavefront.kernel", NULL, "paths, prk, relax, gauss-seidel, edit-distance, global or local", KEY_ALTERNATIVE},
    {"wavefront.recurrence", NULL, "in place of kernel: a cell from others, such as cell[i-1,j] + cell[i,j-1]",
     KEY_ALTERNATIVE},
    {"wavefront.start", NULL, "every cell before the first sweep: an expression in i, j, k and maps (default 0)",
     KEY_PLAIN},
    {"wavefront.type", NULL, "of a recurrence's cells: f64 (default), f32, i64 or i32; integers wrap", KEY_PLAIN},
    {"wavefront.directions", NULL, "forward (default), or all: each order of rising and falling indices in turn",
     KEY_PLAIN},
    {"wavefront.schedule", "coarse", "serial, fine, coarse, spmd or tiles", KEY_PLAIN},
    {"wavefront.block", "auto", "rows in each message (for relax, sweeps), or auto to ask the model", KEY_PLAIN},
    {"wavefront.rows", NULL, "of the table with its fixed edges; not for relax; with sequences, a letter more than a",
     KEY_PLAIN},
    {"wavefront.columns", NULL, "of the table with its fixed edges; with sequences, a letter more than b", KEY_PLAIN},
    {"wavefront.layers", NULL, "over 1 makes a recurrence's table 3D, cell[i,j,k] (default 1)", KEY_PLAIN},
    {"wavefront.sweeps", "1", "for prk, relax, gauss-seidel and recurrences, which also take until-settled", KEY_PLAIN},
    {"wavefront.sweep_limit", NULL, "until-settled fails after so many sweeps (default 100000)", KEY_PLAIN},
    {"wavefront.keep", "last-row", "what is written: last-row or table", KEY_PLAIN},
    {"wavefront.a", NULL, "the sequence down the rows: a FASTA file, plain or gzipped, or FILE:NAME", KEY_RECORD},
    {"wavefront.b", NULL, "the sequence along the columns, given likewise", KEY_RECORD},
    {"wavefront.c", NULL, "for a recurrence, a third, along the layers", KEY_RECORD},
    {"wavefront.match", "2", "score of two equal letters", KEY_PLAIN},
    {"wavefront.mismatch", "-3", "score of two different letters, so negative", KEY_PLAIN},
    {"wavefront.gap_open", "5", "cost of a gap's first letter, so positive", KEY_PLAIN},
    {"wavefront.gap_extend", "2", "cost of each further letter of a gap", KEY_PLAIN},
    {"wavefront.matrix", "none", "blosum62, in place of match and mismatch, or none", KEY_PLAIN},
    {"maps.*", NULL, "a value for each cell, for a recurrence: FILE.tif, FILE.npy or FILE.h5:/DATASET", KEY_FIELD},
    {"compare.latency", NULL, "seconds a message, in the projection (default: as measured across nodes, or else 2e-6)",
     KEY_PLAIN},
    ROUNDS_KEY,
    RESTART_KEYS,
    {0},
};

/* Once there are ranks, only the first reads the sequences; and a pipe can be read only once. */
static bool can_read_sequences(const run_file *file)
{
    int started;
    MPI_Initialized(&started);
    for (int side = 0; side < SEQUENCES; side++) {
        const char *name, *path = run_file_input(file, wavefront_sequence_keys[side], &name);
        struct stat kind;
        if (path && stat(path, &kind) == 0 && !S_ISREG(kind.st_mode) && !S_ISDIR(kind.st_mode)) return false;
    }
    return !started;
}

/* Release the problem after a failure too. */
static hw_status read_alone(const run_file *file, wavefront_problem *problem)
{
    HW_TRY(wavefront_read(file, problem));
    if (can_read_sequences(file)) HW_TRY(wavefront_read_sequences(file, problem));
    return problem->kernel == RECURRENCE ? recurrence_parse(problem) : run_file_check_parameters(file);
}

static hw_status check(const run_file *file)
{
    HW_TRY(study_read(file, &(study_settings){0}));
    wavefront_problem problem = {0};
    const hw_status status = read_alone(file, &problem);
    wavefront_release(&problem);
    return status;
}

static hw_status compile(const run_file *file, const hw_options *options)
{
    wavefront_problem problem = {0};
    const hw_status status = run_file_find(file, "wavefront.recurrence") ? read_alone(file, &problem) : HW_OK;
    if (status == HW_OK && problem.recurrence)
        hw_recurrence_cache(problem.recurrence, options, recurrence_expected_sweeps(&problem));
    wavefront_release(&problem);
    return status;
}

static hw_status tabulate(const run_file *file, const hw_reader *output, named_cells *row)
{
    (void)file;
    return results_add_saved(row, output, "sweeps");
}

const solver wavefront_solver = {
    .name = "wavefront",
    .summary = "your own recurrences, lattice paths, relaxation sweeps and sequence alignment",
    .keys = keys,
    .variables = (const char *const[]){"i", "j", "k", "rows", "columns", "cell", NULL},
    .datasets = (const char *const[]){"value", "last_row", "table", NULL},
    .has_language = true,
    .check = check,
    .restarts = wavefront_restarts,
    .compile = compile,
    .run = &wavefront_run,
    .compare = wavefront_compare,
    .plot = wavefront_plot,
    .tabulate = tabulate,
};
