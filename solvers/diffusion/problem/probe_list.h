/* The [probes] section: points, and statistics of an expression over the body or a region. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_PROBE_LIST_H
#define SOLVERS_DIFFUSION_PROBLEM_PROBE_LIST_H

#include "diffusion/problem/regions.h"

typedef enum { PROBE_MAX, PROBE_MIN, PROBE_MEAN, PROBE_TOTAL } statistic_kind;

typedef struct {
    const char *key;
    int column;   /**< Its place among all the probes. */
    double at[3]; /**< In grid coordinates. */
} probe_point;

typedef struct {
    int column;
    statistic_kind kind;
    quantity of;
    int region; /**< Or NO_REGION. */
} probe_statistic;

typedef struct {
    const char **names; /**< By column. */
    probe_point *points;
    probe_statistic *statistics;
    int count, point_count, statistic_count;
} probe_list;

/** Local. */
hw_status probe_list_read(quantity_reader *reader, const region_list *regions, probe_list *self);

#endif
