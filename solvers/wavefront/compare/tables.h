/* The tables of a comparison of wavefronts. */
#ifndef SOLVERS_WAVEFRONT_COMPARE_TABLES_H
#define SOLVERS_WAVEFRONT_COMPARE_TABLES_H

#include "program/compare/findings.h"
#include "program/plot/chart.h"

enum { TRIALS, PROJECTION, TIMELINE, CONDITIONS, DEPENDENCES, ORDER };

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

extern const findings_table wavefront_tables[FINDINGS_TABLES];

bool findings_share_workers(const double *trial, const double *other);

/** i, j, k or the sweeps, from 0 to 3. */
const char *findings_axis_name(double axis);

/** The lists `modelled_projection` and `dependences`, and the members of the tables that have one row. */
void wavefront_tables_report(const findings *found, report *parent);

hw_status wavefront_tables_load(const hw_reader *file, findings *found);

/* print.c, charts.c and diagrams.c */

void findings_print(const findings *found);
hw_status findings_draw(const findings *found, const char *kernel, const char *path);

/** Three panels. */
void findings_draw_order(picture *page, const findings *found);

#endif
