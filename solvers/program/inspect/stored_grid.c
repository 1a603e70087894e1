#include "program/inspect/stored_grid.h"

#include "program/allocate.h"

#include <stdlib.h>

const char *stored_geometry_name(stored_geometry geometry)
{
    return (const char *[]){"cartesian", "cylindrical", "spherical"}[geometry];
}

stored_geometry stored_geometry_of(const run_file *settings)
{
    for (stored_geometry geometry = STORED_CYLINDRICAL; geometry <= STORED_SPHERICAL; geometry++)
        if (run_file_is(settings, "grid.geometry", stored_geometry_name(geometry))) return geometry;
    return STORED_CARTESIAN;
}

static bool are_in_order(const double *faces, hw_index cells)
{
    const double span = faces[cells] - faces[0];
    for (hw_index cell = 0; cell < cells; cell++)
        if (!((faces[cell + 1] - faces[cell]) / span > 0)) return false;
    return true;
}

static void space_evenly(stored_axis *axis)
{
    const double first = hw_array_value(axis->centres, 0), last = hw_array_value(axis->centres, axis->cells - 1);
    const double half = axis->cells > 1 ? (last - first) / (double)(axis->cells - 1) / 2
                        : first != 0    ? fabs(first)
                                        : 0.5;
    if (!isnormal(last - first + 2 * half)) return;
    axis->low = first - half;
    axis->high = last + half;
}

/* A history's samples need not be evenly spaced. Each reaches halfway to the next, and no further than the ends. */
static hw_status read_sample_faces(const hw_array *times, hw_index samples, double *faces)
{
    HW_TRY(hw_array_read(times, &(hw_slab){{0}, {samples}}, HW_F64, faces));
    faces[samples] = faces[samples - 1];
    for (hw_index face = samples - 1; face > 0; face--) faces[face] = faces[face - 1] / 2 + faces[face] / 2;
    return HW_OK;
}

hw_status stored_axis_read(const hw_reader *file, const hw_array *centres, hw_index cells, stored_axis *axis)
{
    enum { MOST_LISTED = 1 << 20 }; /* beyond which equal cells are not worth the memory */
    *axis = (stored_axis){centres, cells, -0.5, (double)cells - 0.5, NULL};
    if (!centres) return HW_OK;
    space_evenly(axis);
    const bool is_history = centres->role == HW_ARRAY_HISTORY && cells > 0;
    if (!is_history &&
        (centres->role != HW_ARRAY_AXIS || (cells > MOST_LISTED && centres->spacing > 0 && !centres->faces)))
        return HW_OK;
    axis->faces = calloc(cells + 1, sizeof *axis->faces);
    if (!axis->faces) return hw_error_set(HW_ERR_MEMORY, "out of memory for /%s of %s.", centres->name, file->path);
    HW_TRY(is_history ? read_sample_faces(centres, cells, axis->faces)
                      : hw_reader_faces(file, centres->name[0] - 'x', axis->faces));
    if (are_in_order(axis->faces, cells)) {
        axis->low = axis->faces[0];
        axis->high = axis->faces[cells];
    } else {
        stored_axis_release(axis);
    }
    return HW_OK;
}

void stored_axis_release(stored_axis *axis)
{
    free(axis->faces);
    axis->faces = NULL;
}

double stored_axis_face(const stored_axis *axis, hw_index face)
{
    return axis->faces ? axis->faces[face]
                       : axis->low + (axis->high - axis->low) * ((double)face / (double)axis->cells);
}

hw_index stored_axis_cell(const stored_axis *axis, double place)
{
    const double rounding = 1e-13, span = axis->high - axis->low;
    hw_index below = 0, above = axis->cells;
    while (above - below > 1) {
        const hw_index middle = (below + above) / 2;
        *((stored_axis_face(axis, middle) - place) / span <= rounding ? &below : &above) = middle;
    }
    return below;
}

/* In proportion to the cell's volume. Each form is a difference of powers, factored so that thin shells keep their
 * digits. */
static long double measure(const stored_axis *axis, stored_geometry geometry, hw_index cell)
{
    const long double inner = stored_axis_face(axis, cell), outer = stored_axis_face(axis, cell + 1);
    const long double width = axis->faces ? fabsl(outer - inner) : 1;
    if (!axis->centres || axis->centres->role != HW_ARRAY_AXIS || axis->centres->name[0] != 'x' ||
        geometry == STORED_CARTESIAN)
        return width;
    return width * (geometry == STORED_CYLINDRICAL ? inner + outer : inner * inner + inner * outer + outer * outer);
}

/* `sums` are those of the values times the volumes, and of the volumes. */
static void add_block(const stored_axis *axes, int last, stored_geometry geometry, const hw_slab *block, hw_index count,
                      const double *values, long double sums[2])
{
    const hw_index length = block->count[last];
    for (hw_index row = 0; row < count / length; row++) {
        long double area = 1;
        for (hw_index position = last - 1, rest = row; position >= 0; rest /= block->count[position--])
            area *= measure(&axes[position], geometry, block->start[position] + rest % block->count[position]);
        for (hw_index cell = 0; cell < length; cell++) {
            const double value = values[row * length + cell];
            if (!isfinite(value)) continue;
            const long double volume = area * measure(&axes[last], geometry, block->start[last] + cell);
            sums[0] += volume * value;
            sums[1] += volume;
        }
    }
}

hw_status stored_grid_mean(const hw_reader *file, stored_geometry geometry, const hw_array *dataset, const hw_slab *box,
                           double *mean)
{
    stored_axis axes[HW_ARRAY_AXES] = {0};
    hw_status status = HW_OK;
    for (int position = 0; position < dataset->dimensions && status == HW_OK; position++)
        status = stored_axis_read(file, dataset->coordinates[position], dataset->shape[position], &axes[position]);
    double *values = allocate(HW_ARRAY_BLOCK, sizeof *values);
    long double sums[2] = {0, 0};
    for (hw_slab block = {0}; status == HW_OK && hw_array_next_block(dataset, box, &block);) {
        status = hw_array_read(dataset, &block, HW_F64, values);
        add_block(axes, (int)dataset->dimensions - 1, geometry, &block, hw_array_count(dataset, &block), values, sums);
    }
    *mean = (double)(sums[0] / sums[1]);
    free(values);
    for (int position = 0; position < dataset->dimensions; position++) stored_axis_release(&axes[position]);
    return status;
}
