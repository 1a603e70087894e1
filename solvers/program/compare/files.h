/* The three files of a comparison: its output, a CSV table of its trials, and a picture. */
#ifndef SOLVERS_PROGRAM_COMPARE_FILES_H
#define SOLVERS_PROGRAM_COMPARE_FILES_H

#include "program/compare/findings.h"
#include "program/solver.h"

typedef struct {
    solver_job *job;
    const findings_table *schema;
    findings found;
    hw_output *output;
    char *csv, *picture;
} comparison_files;

/** Before any trial, refuse files that may not be replaced. Collective, like the next. Release after a failure too. */
hw_status comparison_claim(solver_job *job, const findings_table *schema, comparison_files *self);

/** Write the output and the table, and add the paths and `rows` to the job's result. The picture is left to draw. */
hw_status comparison_save(comparison_files *self);

/** Whether this rank is to print the findings. */
bool comparison_is_printed(const comparison_files *self);
void comparison_print_paths(const comparison_files *self);

void comparison_release(comparison_files *self);

#endif
