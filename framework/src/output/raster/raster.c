#include "output/raster/raster.h"

#include "field/convert.h"
#include "field/field.h"
#include "output/map/fit.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

hwi_raster_format hwi_raster_format_of(const char *path)
{
    static const struct {
        char start[4];
        hwi_raster_format format;
    } known[] = {{{'I', 'I', 42, 0}, HWI_TIFF}, {{'M', 'M', 0, 42}, HWI_TIFF},      {{'I', 'I', 43, 0}, HWI_TIFF},
                 {{'M', 'M', 0, 43}, HWI_TIFF}, {{'\x93', 'N', 'U', 'M'}, HWI_NPY}, {{'P', 'K', 3, 4}, HWI_ZIP}};
    struct stat kind;
    FILE *stream = stat(path, &kind) == 0 && S_ISREG(kind.st_mode) ? fopen(path, "rbe") : NULL; /* a pipe would wait */
    if (!stream) return HWI_NO_RASTER;
    char start[4];
    const bool whole = fread(start, 1, sizeof start, stream) == sizeof start;
    fclose(stream);
    for (size_t which = 0; whole && which < sizeof known / sizeof *known; which++)
        if (memcmp(start, known[which].start, sizeof start) == 0) return known[which].format;
    return HWI_NO_RASTER;
}

hw_status hwi_raster_read(hw_field *field, const char *path, const char *dataset, hwi_raster_format format)
{
    if (format == HWI_ZIP)
        return hw_error_set(
            HW_ERR_ARGUMENT,
            "%s is a zip archive, such as NumPy's .npz. Unzip it, or save the one array with numpy.save.", path);
    if (dataset)
        return hw_error_set(HW_ERR_ARGUMENT, "%s is a %s file, which has no datasets. Leave out :%s.", path,
                            format == HWI_TIFF ? "TIFF" : "NumPy", dataset);
    hwi_raster_target target = {.grid = &field->grid->original, .type = field->type};
    HW_TRY(hwi_field_map_original(field, HW_WRITE, &target.view));
    const hw_status status = (format == HWI_TIFF ? hwi_tiff_read : hwi_npy_read)(&target, path);
    hw_field_unmap(field);
    return status == HW_ERR_ARGUMENT ? hw_error_set(status, "%s %s", path, hw_error_message()) : status;
}

/* The lengths over 1, in their order. Returns how many there are. */
static int squeeze(const hw_index lengths[3], hw_index kept[3], int axes[3])
{
    int count = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (lengths[axis] == 1) continue;
        axes[count] = axis;
        kept[count++] = lengths[axis];
    }
    return count;
}

/* Give each of the file's x, y and z that is longer than 1 its axis of the grid, and the others -1. */
static hw_status match(const hw_grid_desc *grid, const hw_index lengths[3], const char *holds, int axis_of[3])
{
    hw_index has[3], needs[3];
    int from[3], to[3];
    const int count = squeeze(lengths, has, from);
    bool same = squeeze(grid->cells, needs, to) == count, transposed = same;
    for (int which = 0; which < count && (same || transposed); which++) {
        same &= has[which] == needs[which];
        transposed &= has[which] == needs[count - 1 - which];
    }
    axis_of[0] = axis_of[1] = axis_of[2] = -1;
    for (int which = 0; same && which < count; which++) axis_of[from[which]] = to[which];
    if (same) return HW_OK;
    hsize_t cells[3];
    for (int axis = 0; axis < 3; axis++) cells[axis] = grid->cells[axis];
    return hw_error_set(HW_ERR_ARGUMENT, "%s, but the grid has (%s) cells along (%.*s).%s%s", holds,
                        hwi_format_indices(cells, (int)grid->dimensions).text, 3 * (int)grid->dimensions - 2, "x, y, z",
                        transposed ? " It looks transposed." : "", hwi_advise_cells(has, count).text);
}

hw_status hwi_raster_place(const hwi_raster_target *target, const hwi_raster_layout *layout, const char *holds,
                           hwi_raster *raster)
{
    hw_index lengths[3];
    int axis_of[3];
    for (int index = 0; index < 3; index++) lengths[layout->along[index]] = layout->lengths[index];
    HW_TRY(match(target->grid, lengths, holds, axis_of));
    const hw_box owned = target->view.owned;
    *raster = (hwi_raster){.type = target->type, .first = target->view.data};
    for (int index = 0; index < 3 && hw_box_cells(owned) > 0; index++) {
        const int axis = axis_of[layout->along[index]];
        const hw_index low = axis < 0 ? 0 : owned.lo[axis], high = axis < 0 ? 1 : owned.hi[axis];
        const hw_index stride = axis < 0 ? 0 : target->view.stride[axis];
        const bool reversed = layout->reversed[index];
        raster->needed.lo[index] = reversed ? layout->lengths[index] - high : low;
        raster->needed.hi[index] = reversed ? layout->lengths[index] - low : high;
        raster->stride[index] = reversed ? -stride : stride;
        if (reversed) raster->first += (high - low - 1) * stride * hw_type_size(target->type);
    }
    return HW_OK;
}

hw_index hwi_raster_store(const hwi_raster *raster, const hw_index at[3], const hwi_run *run)
{
    const hw_index bad = hwi_find_unrepresentable(raster->type, run->numbers, run->count, run->are_int64);
    if (bad < run->count) return bad;
    hw_index offset = 0;
    for (int index = 0; index < 3; index++) offset += (at[index] - raster->needed.lo[index]) * raster->stride[index];
    char *cells = raster->first + offset * hw_type_size(raster->type);
    if (raster->type == HW_I64 && run->are_int64)
        hwi_store_integers(HW_I64, cells, raster->stride[0], run->count, run->integers);
    else
        hwi_store_doubles(raster->type, cells, raster->stride[0], run->count, run->numbers);
    return run->count;
}
