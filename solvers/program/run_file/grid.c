#include "program/run_file/grid.h"

#include <ctype.h>
#include <float.h>
#include <halowave/coordinates.h>
#include <math.h>
#include <string.h>

enum { PROBE_NAME_BYTES = 64 };

static const int64_t most_cells = INT64_C(1) << 48;

hw_status run_file_point(const run_file *file, const char *key, int dimensions, double point[3])
{
    int count;
    HW_TRY(run_file_numbers(file, key, 3, point, &count));
    if (count == dimensions) return HW_OK;
    return run_file_error(file, key, "has %d value%s, but the grid is %dD. Give one for each axis.", count,
                          count == 1 ? "" : "s", dimensions);
}

hw_status run_file_cells(const run_file *file, hw_grid_desc *grid)
{
    int dimensions;
    *grid = (hw_grid_desc){.size = sizeof *grid, .cells = {1, 1, 1}, .extent = {1, 1, 1}};
    HW_TRY(run_file_integers(file, "grid.cells", 1, most_cells, 3, grid->cells, &dimensions));
    grid->dimensions = dimensions;
    const char *cells = run_file_find(file, "grid.cells");
    if (strncmp(cells, "1,", 2) == 0 && strspn(cells + 2, "0123456789") == 3)
        HW_TRY(run_file_refuse_tight_comma(file, "grid.cells"));
    return run_file_find(file, "grid.size") ? run_file_point(file, "grid.size", dimensions, grid->extent) : HW_OK;
}

hw_status run_file_place_grid(const run_file *file, const char *const axis_keys[3], hw_grid_desc *grid)
{
    if ((double)grid->cells[0] * (double)grid->cells[1] * (double)grid->cells[2] > (double)most_cells)
        return run_file_error(file, axis_keys ? axis_keys[0] : "grid.cells",
                              "is beyond any memory: the limit is 2^48 cells in all.");
    if (run_file_find(file, "grid.origin"))
        HW_TRY(run_file_point(file, "grid.origin", (int)grid->dimensions, grid->origin));
    for (int axis = 0; axis < 3; axis++) {
        const char *key = axis_keys ? axis_keys[axis] : "grid.size";
        if (grid->extent[axis] <= 0) return run_file_error(file, key, "must be greater than 0 along each axis.");
        if (hw_cell_width(grid, axis, 0) < GRID_LEAST_SPACING || grid->extent[axis] > 1e100)
            return run_file_error(file, key, "is out of range: lengths go from 1e-100 a cell to 1e100 in all.");
    }
    if (hw_grid_check(grid) == HW_OK) return HW_OK;
    return run_file_error(file, "grid.origin", "is so far out that neighbouring cells share a coordinate.");
}

hw_status run_file_check_inside(const run_file *file, const char *key, int axis, double low, double high, double *at)
{
    const double slack = 4 * DBL_EPSILON * fmax(fabs(low), fabs(high)); /* 0.8 is on the wall at 0.1 + 0.7 */
    if (*at < low - slack || *at > high + slack)
        return run_file_error(file, key, "lies outside the grid, where %c goes from %.15g to %.15g.", "xyz"[axis], low,
                              high);
    *at = *at < low + slack ? low : *at > high - slack ? high : *at;
    return HW_OK;
}

/* A name goes into HDF5 paths, JSON and the resolved run file. */
hw_status run_file_check_probe_name(const run_file *file, const char *key)
{
    const char *name = strchr(key, '.') + 1;
    bool is_valid = *name && *name != '.' && strlen(name) <= PROBE_NAME_BYTES;
    for (; *name; name++) is_valid &= isalnum((unsigned char)*name) || strchr("_-. ", *name);
    if (is_valid) return HW_OK;
    return run_file_error(file, key, "needs a name of up to %d ASCII letters, digits, spaces, _, - and dots.",
                          PROBE_NAME_BYTES);
}

hw_status run_file_read_map(const run_file *file, const char *key, hw_map_desc places, hw_field *into)
{
    places.size = sizeof places;
    places.path = run_file_input(file, key, &places.dataset);
    const hw_status status = hw_field_read_map(into, &places);
    return status == HW_ERR_ARGUMENT ? run_file_error(file, key, "is unusable: %s", hw_error_message()) : status;
}
