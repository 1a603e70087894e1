/* What halowave compare finds: tables of numbers, which are printed, stored and drawn. Only rank 0 keeps them. */
#ifndef SOLVERS_WAVEFRONT_COMPARE_FINDINGS_H
#define SOLVERS_WAVEFRONT_COMPARE_FINDINGS_H

#include "program/plot/chart.h"
#include "program/report.h"

#include <halowave/output.h>
#include <halowave/reader.h>
#include <stdbool.h>

typedef enum { TRIALS, PROJECTION, TIMELINE, CONDITIONS, DEPENDENCES, ORDER, FINDINGS_TABLES } findings_table;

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
    TRIAL_WAITING,
    TRIAL_SPREAD,
    TRIAL_TIE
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
enum { CONDITION_ROUNDS, CONDITION_LATENCY, CONDITION_CROSSES_NODES, CONDITION_LOAD };

/* These two begin with a vector: its i, j and k. Of ORDER that is the wavefront's direction. */
enum { DEPENDENCE_FLOW = 3, DEPENDENCE_MEMORY };
enum { ORDER_DIMENSIONS = 3, ORDER_BLOCKS_ALONG, ORDER_STRIPS_ALONG, ORDER_SKEW };

enum { FINDINGS_COLUMNS = TRIAL_TIE + 1 };

typedef double findings_row[FINDINGS_COLUMNS];

/** Start from zeros. */
typedef struct {
    findings_row *rows[FINDINGS_TABLES];
    int count[FINDINGS_TABLES];
} findings;

/** A new row of zeros, valid until the next is added. */
double *findings_add(findings *found, findings_table table);
void findings_release(findings *found);

bool findings_share_workers(const double *trial, const double *other);

/** i, j, k or the sweeps, from 0 to 3. */
const char *findings_axis_name(double axis);

/** The lists `rows`, `modelled_projection` and `dependences`, and the members of the tables that have one row. */
void findings_report(const findings *found, report *parent);

hw_status findings_save_csv(const findings *found, const char *path);

/** Declare, begin and write the output's datasets. Collective. */
hw_status findings_store(const findings *found, MPI_Comm comm, hw_output *output);

bool findings_are_in(const hw_reader *file);
hw_status findings_load(const hw_reader *file, findings *found);

/* print.c, charts.c and diagrams.c */

void findings_print(const findings *found);
hw_status findings_draw(const findings *found, const char *kernel, const char *path);

/** Three panels. */
void findings_draw_order(picture *page, const findings *found);

#endif
