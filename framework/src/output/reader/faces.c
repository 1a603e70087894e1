/* The faces of an axis's cells, whether the file stores them or not. */
#include "output/format.h"
#include "output/reader/reader.h"

#include <math.h>

/* Each turns the centres, which start at faces[1], into the faces. */

/* The last cell of a coarsened grid may be narrower than the others. */
static void by_spacing(double *faces, hw_index cells, double spacing)
{
    const double last = faces[cells];
    faces[0] = faces[1] - spacing / 2;
    for (hw_index face = 1; face < cells; face++) faces[face] = faces[0] + (double)face * spacing;
    const bool is_narrower = last - faces[cells - 1] < spacing * (0.5 - 1e-6);
    faces[cells] = is_narrower ? 2 * last - faces[cells - 1] : faces[0] + (double)cells * spacing;
}

static void by_halves(double *faces, hw_index cells)
{
    const double high = faces[cells] + (faces[cells] - faces[cells - 1]) / 2;
    faces[0] = faces[1] - (faces[2] - faces[1]) / 2;
    for (hw_index face = 1; face < cells; face++) faces[face] = (faces[face] + faces[face + 1]) / 2;
    faces[cells] = high;
}

hw_status hw_reader_faces(const hw_reader *reader, int axis, double *faces)
{
    if (axis < 0 || axis > 2) return hw_error_set(HW_ERR_ARGUMENT, "there is no axis %d: x, y and z are 0 to 2.", axis);
    const hw_array *centres = hw_reader_find(reader, hwi_axis_name(axis));
    if (!centres || centres->role != HW_ARRAY_AXIS)
        return hw_error_set(HW_ERR_ARGUMENT, "%s has no %s axis.", reader->path, hwi_axis_name(axis));
    if (centres->faces) return hw_array_read(centres->faces, NULL, HW_F64, faces);
    HW_TRY(hw_array_read(centres, NULL, HW_F64, faces + 1));
    const hw_index cells = centres->shape[0];
    if (centres->spacing > 0)
        by_spacing(faces, cells, centres->spacing);
    else if (cells > 1)
        by_halves(faces, cells);
    else
        by_spacing(faces, 1, faces[1] != 0 ? 2 * fabs(faces[1]) : 1);
    return HW_OK;
}
