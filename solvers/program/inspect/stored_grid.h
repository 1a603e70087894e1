/* The cells of a stored dataset: where their faces lie, and how much they hold. */
#ifndef SOLVERS_PROGRAM_INSPECT_STORED_GRID_H
#define SOLVERS_PROGRAM_INSPECT_STORED_GRID_H

#include "program/inspect/inspect.h"

/* In the last two x is the radius, and y is a cylinder's axis. */
typedef enum { STORED_CARTESIAN, STORED_CYLINDRICAL, STORED_SPHERICAL } stored_geometry;

stored_geometry stored_geometry_of(const run_file *settings);
const char *stored_geometry_name(stored_geometry geometry);

typedef struct {
    const hw_array *centres; /* NULL if the coordinate is the index. */
    hw_index cells;
    double low, high; /* The first and the last face. In a file of another program they may fall. */
    double *faces;    /* NULL if they are evenly spaced. */
} stored_axis;

/* Release the axis after a failure too. */
hw_status stored_axis_read(const hw_reader *file, const hw_array *centres, hw_index cells, stored_axis *axis);
void stored_axis_release(stored_axis *axis);

double stored_axis_face(const stored_axis *axis, hw_index face);

/* The cell that holds `place`, or else the nearest. A face belongs to the cell after it. */
hw_index stored_axis_cell(const stored_axis *axis, double place);

/* The mean of the finite values in a box of a dataset, weighted by the cells' volumes; NaN if there are none. */
hw_status stored_grid_mean(const hw_reader *file, stored_geometry geometry, const hw_array *dataset, const hw_slab *box,
                           double *mean);

#endif
