/* The coordinates of an output's cells. If one axis is graded, all have their faces stored. */
#include "output/format.h"
#include "output/output.h"

#include <halowave/coordinates.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLAB_DOUBLES = HWI_SLAB_BYTES / sizeof(double) };

hw_status hwi_faces_check(const char *owner, const double *faces, int axis, hw_index cells)
{
    for (hw_index face = 1; face <= cells; face++)
        if (!isfinite(faces[face] - faces[face - 1]) || faces[face] <= faces[face - 1])
            return hw_error_set(
                HW_ERR_ARGUMENT,
                "%s.faces[%d] must be %lld finite, rising coordinates, but %.17g follows %.17g at index "
                "%lld.",
                owner, axis, (long long)cells + 1, faces[face], faces[face - 1], (long long)face);
    return HW_OK;
}

hw_status hwi_axes_take_faces(hw_output *output)
{
    for (int axis = 0; axis < output->axes.dimensions; axis++) {
        const double *given = output->desc.faces[axis];
        if (!given) continue;
        const size_t bytes = (output->axes.cells[axis] + 1) * sizeof *given;
        HW_TRY(hwi_faces_check("hw_output_desc", given, axis, output->axes.cells[axis]));
        if (!(output->faces[axis] = malloc(bytes))) return hwi_out_of_memory("an output's axes");
        output->desc.faces[axis] = memcpy(output->faces[axis], given, bytes);
    }
    return HW_OK;
}

bool hwi_axes_have_name(const hw_output *output, const char *name)
{
    for (int axis = 0; axis < output->axes.dimensions; axis++)
        if (strcmp(name, hwi_axis_name(axis)) == 0 ||
            (hwi_output_is_graded(output) && strcmp(name, hwi_faces_name(axis)) == 0))
            return true;
    return false;
}

static double centre_of(const hw_output *output, int axis, hw_index cell)
{
    const double *faces = output->faces[axis];
    return faces ? (faces[cell] + faces[cell + 1]) / 2 : hw_cell_centre(&output->axes, axis, cell);
}

static double face_of(const hw_output *output, int axis, hw_index face)
{
    return output->faces[axis] ? output->faces[axis][face] : hw_cell_face(&output->axes, axis, face);
}

static hw_status write_line(hw_output *output, const hwi_store *store, int axis, bool of_faces)
{
    const hw_index length = output->axes.cells[axis] + of_faces;
    const hw_index offset = (of_faces ? store->face_offsets : store->axis_offsets)[axis];
    double *values = output->slab;
    for (hw_index first = 0; first < length; first += SLAB_DOUBLES) {
        const hw_index count = hwi_min(SLAB_DOUBLES, length - first);
        for (hw_index at = 0; at < count; at++) values[at] = (of_faces ? face_of : centre_of)(output, axis, first + at);
        HW_TRY(hwi_file_write(store->file, offset + 8 * first, values, 8 * count));
    }
    return HW_OK;
}

hw_status hwi_axes_write(hw_output *output, const hwi_store *store)
{
    for (int axis = 0; axis < output->axes.dimensions; axis++) {
        HW_TRY(write_line(output, store, axis, false));
        if (hwi_output_is_graded(output)) HW_TRY(write_line(output, store, axis, true));
    }
    return HW_OK;
}
