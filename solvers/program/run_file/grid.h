/* The keys that the solvers on a grid share: [grid], [maps], points and the names of probes. */
#ifndef SOLVERS_PROGRAM_RUN_FILE_GRID_H
#define SOLVERS_PROGRAM_RUN_FILE_GRID_H

#include "program/run_file/run_file.h"

#include <halowave/output.h>

/** With the largest size, 1e100, this keeps squared lengths and their reciprocals far from overflow. */
#define GRID_LEAST_SPACING 1e-100

/** Read a list with one number for each axis. */
hw_status run_file_point(const run_file *file, const char *key, int dimensions, double point[3]);

/** Read grid.cells and grid.size. An axis that the grid lacks has one cell, of length 1. */
hw_status run_file_cells(const run_file *file, hw_grid_desc *grid);

/** Read grid.origin, and check the whole. `axis_keys` are those that gave the axes, or NULL for cells and size. */
hw_status run_file_place_grid(const run_file *file, const char *const axis_keys[3], hw_grid_desc *grid);

/** Refuse a coordinate outside the grid, and move one that is within rounding of a wall onto it. */
hw_status run_file_check_inside(const run_file *file, const char *key, int axis, double low, double high, double *at);

hw_status run_file_check_probe_name(const run_file *file, const char *key);

/** Fill a field from the file that a key names. `places` brings those of the cells. Collective. */
hw_status run_file_read_map(const run_file *file, const char *key, hw_map_desc places, hw_field *into);

#endif
