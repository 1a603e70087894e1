/* What a solver gives the program, and what it gets from it. Each solver has one line in program/commands/solvers.c. */
#ifndef SOLVERS_PROGRAM_SOLVER_H
#define SOLVERS_PROGRAM_SOLVER_H

#include "program/inspect/named_cells.h"
#include "program/report.h"
#include "program/run_file/run_file.h"

#include <halowave/options.h>
#include <halowave/reader.h>

typedef struct solver solver;
typedef struct run_methods run_methods;
typedef struct trial_methods trial_methods;

/** One `halowave run` or `halowave compare`, as every rank sees it. */
typedef struct {
    const solver *solver;
    MPI_Comm comm;
    int rank, ranks;
    int threads;               /**< Of this rank; also OpenMP's default and the one in `options`. */
    const run_file *file;      /**< Holds only the solver's keys, [run], [parameters], [tables] and [tuning]. */
    const char *resolved;      /**< The text for the output's run_file attribute. */
    const hw_options *options; /**< From [tuning] and -t. */
    const char *output;        /**< Exists already only if `force` or `resume` is set. */
    bool force, resume;
    bool json;  /**< Standard output is taken by the report: print nothing there. */
    bool quiet; /**< Print nothing but errors. */

    /* Set by the run loop and the solver. Rank 0's are the ones reported. */
    double compute_seconds; /**< Stepping, messages and self-tuning; not set-up or file output. */
    bool stopped;           /**< Ended early and can be resumed: the exit status is 75. */
    report *result;         /**< Run: the members of `result`. Compare: further members of the whole object. */
} solver_job;

struct solver {
    const char *name, *summary;
    const run_key *keys; /**< Ends with an entry of zeros. */

    /** Optional lists that end with NULL: the variables of any of its expressions, and the datasets of its output. */
    const char *const *variables, *const *datasets;
    bool has_language; /**< Its parameters may use words of its own, so it is `check` that refuses their mistakes. */

    /** Refuse all that can be seen to be wrong without running. Local: MPI may not be running. */
    hw_status (*check)(const run_file *file);

    /** The problem, for the loop of program/run/loop.h. Like all that follows, used only after `check` has passed. */
    const run_methods *run;

    /** Optional, for a solver with the keys of [restart]: whether this run has restart points. Local. */
    bool (*restarts)(const run_file *file);

    /** Optional: put the code that a run would generate into the cache, for nodes with no compiler. Local, and MPI is
     *  not running. The lack of a compiler is no failure: see hw_compiler_notice. */
    hw_status (*compile)(const run_file *file, const hw_options *options);

    /** Optional. Collective, with one status for all ranks. It prints its own table unless `json` or `quiet` is set. */
    hw_status (*compare)(solver_job *job);

    /** For the `compare` of program/compare/halos/halos.h. */
    const trial_methods *trial;

    /** Optional: draw a finished output of this solver, whose run_file attribute is `file`. MPI is not running. */
    hw_status (*plot)(const run_file *file, const char *output, const char *picture);

    /** Optional: likewise, add its own results to a row of `halowave table`, as in program/inspect/results.h. The
     *  output may be unfinished, or of an earlier release. */
    hw_status (*tabulate)(const run_file *file, const hw_reader *output, named_cells *row);
};

#endif
