/* What the commands that read outputs add to halowave/reader.h. */
#ifndef SOLVERS_PROGRAM_INSPECT_INSPECT_H
#define SOLVERS_PROGRAM_INSPECT_INSPECT_H

#include "program/run_file/run_file.h"

#include <halowave/reader.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/* hw_reader_open, without locks on the files that this one refers to either. */
hw_status inspect_open(const char *path, hw_reader **file);

/* The keys of the run that made a file, for run_file_destroy(). There are none unless it holds a run file. */
run_file *inspect_settings(const hw_reader *file);

/* Whether it holds the frames' times, the centres or faces of the cells, or the positions along a line. */
bool inspect_is_coordinate(const hw_array *dataset);

/* The last finished frame of a dataset that has some, or all of one outside time. */
hw_slab inspect_last_frame(const hw_array *dataset);

/* Whether it is the history of a line of receivers: (time, points). */
bool inspect_is_line(const hw_array *dataset);

/* The field of the run's equation or update at `position`, or NULL if the file lacks it. False past the last. */
bool inspect_equation_field(const hw_reader *file, const run_file *settings, int position, const hw_array **field);

/* The field that output.label describes: that of the run's first equation, or else u. NULL if the file lacks it. */
const hw_array *inspect_main_field(const hw_reader *file, const run_file *settings);

/* The field of which a dataset holds each cell's largest value so far; NULL if it is no such dataset. */
const hw_array *inspect_peak_of(const hw_reader *file, const run_file *settings, const hw_array *dataset);

bool inspect_has_solver(const hw_reader *file, const char *solver);

/* Whether the run's equation for a field of this name is of second order in time. */
bool inspect_is_wave(const run_file *settings, const char *field);

/* A line's end, from its attribute "from" or "to". Returns how many axes the file has, or 0 if it lacks that. */
int inspect_line_end(const hw_reader *file, const hw_array *line, const char *attribute, double point[3]);

/* Such as "81 points from (0.1, 0.5) to (0.9, 0.5)", for free(). */
char *inspect_describe_line(const hw_reader *file, const hw_array *line);

/* The name under which the run file gives a history or a series of /probes; NULL for any other dataset. */
const char *inspect_probe_name(const hw_array *series);

/* Put the probes among `series` first, in the run file's order. */
void inspect_order_probes(const run_file *settings, const hw_array **series, hw_index count);

hw_status inspect_refuse_no_probes(const hw_reader *file);

/* Such as "(3, 128, 256)", for free(). */
char *inspect_format_shape(const hw_array *dataset, const hw_index *shape);

#define SUMMARY_EMPTY ((hw_array_summary){.min = INFINITY, .max = -INFINITY, .least_positive = INFINITY})

/* Make the extremes of `summary` take in those of `other`. */
void summary_widen(hw_array_summary *summary, const hw_array_summary *other);

/** Whether the file holds the trials of halowave compare, and no results. */
bool inspect_is_comparison(const hw_reader *file);

#endif
