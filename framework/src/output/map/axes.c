/* Which dimension of a dataset runs along which axis of the grid. Those of length 1 are left out on both sides. */
#include "output/map/map.h"

#include <stdio.h>
#include <string.h>

static const char letters[] = "xyz";

/* The dimensions longer than 1, fastest first. */
typedef struct {
    hwi_map_axis list[3];
    int count;
    bool named;
} dimension_list;

static int count_axes(const hw_grid_desc *grid)
{
    return (grid->cells[0] > 1) + (grid->cells[1] > 1) + (grid->cells[2] > 1);
}

/* The image solver stores (y, x[, channel]) as a PNG does, top row first. So does HDF5's own convention for images. */
static hw_status describe_picture(const hwi_map *map, hwi_map_axis *axis)
{
    const bool ours = map->is_output && hwi_attribute_is(map->file, HW_SOLVER_ATTRIBUTE, "image");
    if (!ours && !hwi_attribute_is(map->dataset, "CLASS", "IMAGE")) return HW_OK;
    if (map->length != 2)
        return hw_error_set(HW_ERR_ARGUMENT, "is a picture with several channels, but a map has one value a cell. "
                                             "Make it grey, without transparency.");
    const hwi_text corner = hwi_attribute_text(map->dataset, "DISPLAY_ORIGIN"); /* UL, LL, UR or LR */
    const bool is_row = axis->position == 0;
    axis->reversed = is_row ? corner.text[0] != 'L' : corner.text[1] == 'R';
    axis->dimension =
        (hwi_dimension){.name = {{is_row ? 'y' : 'x'}}, .meaning.along = is_row ? HWI_ALONG_Y : HWI_ALONG_X};
    return HW_OK;
}

static hw_status describe(hwi_h5_context *h5, const hwi_map *map, hwi_map_axis *axis)
{
    const hw_index cells = (hw_index)map->shape[axis->position];
    axis->dimension = hwi_dimension_read(h5, map->dataset, axis->position, cells);
    if (axis->dimension.meaning.along == HWI_ALONG_TIME)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "has a time axis, %s, of length %lld, but a map holds one moment. Save the one you want.",
                            axis->dimension.name.text, (long long)cells);
    return axis->dimension.coordinates ? HW_OK : describe_picture(map, axis);
}

/* A count of 4 stands for too many. */
static hw_status list_dimensions(hwi_h5_context *h5, const hwi_map *map, bool by_names, dimension_list *found)
{
    for (int position = map->length - 1; position >= (map->frame >= 0) && found->count < 4; position--) {
        if (map->shape[position] == 1) continue;
        hwi_map_axis axis = {.position = position, .dimension.meaning.along = HWI_ALONG_UNKNOWN};
        if (by_names) HW_TRY(describe(h5, map, &axis));
        found->named |= axis.dimension.meaning.along != HWI_ALONG_UNKNOWN;
        if (found->count < 3) found->list[found->count] = axis;
        found->count++;
    }
    return HW_OK;
}

/* Named dimensions take their own slots of x, y and z, and the others take the grid's remaining axes in order. */
static hw_status sort(const dimension_list *found, const hw_grid_desc *grid, const hwi_map_axis *slots[3])
{
    const hwi_map_axis *const end = found->list + found->count;
    for (const hwi_map_axis *next = found->list; next < end; next++) {
        const hwi_along along = next->dimension.meaning.along;
        if (along == HWI_ALONG_UNKNOWN) continue;
        if (slots[along])
            return hw_error_set(HW_ERR_ARGUMENT, "has two axes along %c: %s and %s. Correct their names or attributes.",
                                letters[along], next->dimension.name.text, slots[along]->dimension.name.text);
        slots[along] = next;
    }
    int slot = 0;
    for (const hwi_map_axis *next = found->list; next < end; next++) {
        if (next->dimension.meaning.along != HWI_ALONG_UNKNOWN) continue;
        while (slot < 3 && (slots[slot] || grid->cells[slot] == 1)) slot++;
        if (slot < 3) slots[slot] = next;
    }
    return HW_OK;
}

/* A section, such as (z, x) on a 2D grid, names an axis that the grid lacks. Its axes move down, in their order. */
static bool place(hwi_map *map, const hw_grid_desc *grid, const hwi_map_axis *const slots[3])
{
    bool is_section = false;
    for (int slot = (int)grid->dimensions; slot < 3; slot++) is_section |= slots[slot] != NULL;
    for (int axis = 0, slot = 0; axis < 3; axis++) {
        map->axes[axis] = (hwi_map_axis){.position = -1};
        if (grid->cells[axis] == 1) continue;
        while (slot < 3 && !slots[slot]) slot++;
        if (slot == 3 || (slot != axis && !is_section)) return false;
        map->axes[axis] = *slots[slot++];
        if (map->shape[map->axes[axis].position] != (hsize_t)grid->cells[axis]) return false;
    }
    return true;
}

static hwi_text advise(const hwi_map *map, const dimension_list *found, const hw_grid_desc *grid)
{
    hwi_text advice = {""};
    bool transposed = !found->named && found->count == count_axes(grid);
    for (int which = hwi_min(found->count, 3) - 1, axis = 0; which >= 0; which--, axis++) {
        const hwi_map_axis *next = &found->list[which];
        const size_t used = strlen(advice.text);
        while (axis < 3 && grid->cells[axis] == 1) axis++;
        transposed &= axis < 3 && map->shape[next->position] == (hsize_t)grid->cells[axis];
        if (next->dimension.meaning.along != HWI_ALONG_UNKNOWN)
            snprintf(advice.text + used, sizeof advice.text - used, " Its %c axis has %llu cells.",
                     letters[next->dimension.meaning.along], (unsigned long long)map->shape[next->position]);
    }
    return transposed ? (hwi_text){" It looks transposed: save its transpose, or put x, y, z, lon, lat or depth in "
                                   "its dimensions' names, as in x, xc or grid_x."}
                      : advice;
}

/* Named axes may come in any order, and have had their own advice. */
static hwi_text advise_cells(const hwi_map *map, const dimension_list *found)
{
    if (found->named || found->count > 3) return (hwi_text){""};
    hw_index lengths[3];
    for (int which = 0; which < found->count; which++)
        lengths[which] = (hw_index)map->shape[found->list[which].position];
    return hwi_advise_cells(lengths, found->count);
}

static hw_status refuse_shape(const hwi_map *map, const dimension_list *found, const hw_grid_desc *grid)
{
    static const char *const orders[] = {"x", "y, x", "z, y, x"};
    hsize_t shape[3];
    for (int axis = 0; axis < grid->dimensions; axis++) shape[grid->dimensions - 1 - axis] = grid->cells[axis];
    return hw_error_set(HW_ERR_ARGUMENT, "has shape (%s), but the grid needs (%s), which is (%s).%s%s",
                        hwi_format_indices(map->shape, map->length).text,
                        hwi_format_indices(shape, (int)grid->dimensions).text, orders[grid->dimensions - 1],
                        advise(map, found, grid).text, advise_cells(map, found).text);
}

hw_status hwi_axes_match(hwi_h5_context *h5, hwi_map *map, const hw_grid_desc *grid, bool by_names)
{
    dimension_list found = {0};
    const hwi_map_axis *slots[3] = {0};
    if (H5Sget_simple_extent_npoints(map->space) <= 0) return hw_error_set(HW_ERR_ARGUMENT, "is empty.");
    HW_TRY(list_dimensions(h5, map, by_names, &found));
    if (found.count != count_axes(grid)) return refuse_shape(map, &found, grid);
    HW_TRY(sort(&found, grid, slots));
    return place(map, grid, slots) ? HW_OK : refuse_shape(map, &found, grid);
}
