/* What halowave compare finds: three tables of numbers, which are printed, stored and drawn. Only rank 0 keeps them. */
#ifndef SOLVERS_WAVEFRONT_COMPARE_FINDINGS_H
#define SOLVERS_WAVEFRONT_COMPARE_FINDINGS_H

#include "program/report.h"

#include <halowave/output.h>
#include <halowave/reader.h>
#include <stdbool.h>

typedef enum { TRIALS, PROJECTION, TIMELINE, FINDINGS_TABLES } findings_table;

/* The columns of each table. */
enum {
    TRIAL_SCHEDULE,
    TRIAL_RANKS,
    TRIAL_THREADS,
    TRIAL_BLOCK,
    TRIAL_AUTO,
    TRIAL_SECONDS,
    TRIAL_PREDICTED,
    TRIAL_SPEED_UP,
    TRIAL_MESSAGES,
    TRIAL_WAITING
};
enum {
    PROJECTED_RANKS,
    PROJECTED_LATENCY,
    PROJECTED_BLOCK,
    PROJECTED_SECONDS,
    PROJECTED_EFFICIENCY,
    PROJECTED_FINE_EFFICIENCY
};
enum { SPAN_TRIAL, SPAN_WORKER, SPAN_BEGIN, SPAN_END, SPAN_BUSY };
enum { FINDINGS_COLUMNS = TRIAL_WAITING + 1 };

typedef double findings_row[FINDINGS_COLUMNS];

/** Start from zeros. */
typedef struct {
    findings_row *rows[FINDINGS_TABLES];
    int count[FINDINGS_TABLES];
} findings;

/** A new row of zeros, valid until the next is added. */
double *findings_add(findings *found, findings_table table);
void findings_release(findings *found);

/** The lists `rows` and `modelled_projection`. */
void findings_report(const findings *found, report *parent);

hw_status findings_save_csv(const findings *found, const char *path);

/** Declare, begin and write the output's datasets. Collective. */
hw_status findings_store(const findings *found, MPI_Comm comm, hw_output *output);

bool findings_are_in(const hw_reader *file);
hw_status findings_load(const hw_reader *file, findings *found);

/* print.c and charts.c */

void findings_print(const findings *found);
hw_status findings_draw(const findings *found, const char *kernel, const char *path);

#endif
