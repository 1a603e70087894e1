/* From the [monte-carlo] section to an integral. Calls are local unless marked. */
#ifndef SOLVERS_MONTE_CARLO_PROBLEM_H
#define SOLVERS_MONTE_CARLO_PROBLEM_H

#include "program/run_file/run_file.h"

#include <halowave/integral.h>

/** x1 to x32, and NULL. */
extern const char *const monte_carlo_variables[];

/** Release the descriptor afterwards, after a failure too. */
hw_status monte_carlo_read(const run_file *file, hw_isa isa, hw_integral_desc *desc);
void monte_carlo_release(hw_integral_desc *desc);

/** Compile the integrand if the samples that remain repay it. Call it before each hw_integral_advance. Collective. */
void monte_carlo_compile(const hw_integral_desc *desc, MPI_Comm comm, const hw_options *options, int64_t drawn);

/** Compile the integrand into the cache, for a job that is about to be queued. Needs no MPI. */
hw_status monte_carlo_cache(const run_file *file, const hw_options *options);

/** What a resumed run must share, for hw_output_desc and for free(). */
char *monte_carlo_identity(const run_file *file, const hw_integral_desc *desc);

#endif
