#include "wavefront/problem.h"
#include "wavefront/wavefront.h"

#include <sys/stat.h>

static const run_key keys[] = {
    {"wavefront.kernel", NULL, "paths, prk, relax, gauss-seidel, edit-distance, global or local", KEY_PLAIN},
    {"wavefront.schedule", "coarse", "serial, fine, coarse, spmd or tiles", KEY_PLAIN},
    {"wavefront.block", "auto", "rows in each message (for relax, sweeps), or auto to ask the model", KEY_PLAIN},
    {"wavefront.rows", NULL, "of the table with its fixed edges; not for relax or sequences", KEY_PLAIN},
    {"wavefront.columns", NULL, "of the table with its fixed edges; not for sequences", KEY_PLAIN},
    {"wavefront.sweeps", "1", "for prk, relax and gauss-seidel", KEY_PLAIN},
    {"wavefront.keep", "last-row", "what is written: last-row or table", KEY_PLAIN},
    {"wavefront.a", NULL, "the sequence down the rows: a FASTA file, plain or gzipped, or FILE:NAME", KEY_RECORD},
    {"wavefront.b", NULL, "the sequence along the columns, given likewise", KEY_RECORD},
    {"wavefront.match", "2", "score of two equal letters", KEY_PLAIN},
    {"wavefront.mismatch", "-3", "score of two different letters, so negative", KEY_PLAIN},
    {"wavefront.gap_open", "5", "cost of a gap's first letter, so positive", KEY_PLAIN},
    {"wavefront.gap_extend", "2", "cost of each further letter of a gap", KEY_PLAIN},
    {"wavefront.matrix", "none", "blosum62, in place of match and mismatch, or none", KEY_PLAIN},
    {"compare.latency", "2e-6", "seconds a message, in the projection that halowave compare makes", KEY_PLAIN},
    {0},
};

static bool is_stream(const run_file *file, const char *key)
{
    const char *name, *path = run_file_input(file, key, &name);
    struct stat kind;
    return path && stat(path, &kind) == 0 && !S_ISREG(kind.st_mode) && !S_ISDIR(kind.st_mode);
}

/* Once there are ranks, only the first reads the sequences; and a pipe can be read only once. */
static hw_status check(const run_file *file)
{
    int started;
    MPI_Initialized(&started);
    double latency;
    HW_TRY(run_file_positive(file, "compare.latency", &latency));
    wavefront_problem problem = {0};
    hw_status status = wavefront_read(file, &problem);
    if (status == HW_OK && !started && !is_stream(file, "wavefront.a") && !is_stream(file, "wavefront.b"))
        status = wavefront_read_sequences(file, &problem);
    wavefront_release(&problem);
    return status;
}

const solver wavefront_solver = {
    .name = "wavefront",
    .summary = "pipelined recurrences: lattice paths, relaxation sweeps and sequence alignment",
    .keys = keys,
    .datasets = (const char *const[]){"value", "last_row", "table", NULL},
    .check = check,
    .run = &wavefront_run,
    .compare = wavefront_compare,
    .plot = wavefront_plot,
};
