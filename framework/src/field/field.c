/* A field's storage. */
#include "field/field.h"

#include "core/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GHOSTS = 1 << 16 };

static void release_array(hwi_array *array)
{
    hwi_pages_destroy(array->pages, array->bytes);
    *array = (hwi_array){0};
}

/* Arrays that all began on a page would put the same cell of each in the same cache set. */
static hw_status allocate_array(hw_field *field, const hwi_layout *layout, hwi_array *array)
{
    enum { STAGGER = 623 * HWI_LINE };
    hw_grid *grid = field->grid;
    char what[128];
    snprintf(what, sizeof what, "field '%.100s'", field->name);
    HW_TRY(hw_memory_check(grid->comm, (double)layout->bytes, what));
    const size_t shift = grid->arrays++ * (size_t)STAGGER % (layout->bytes > 64 << 10 ? 64 << 10 : 4 << 10);
    array->bytes = shift + (size_t)layout->bytes + HWI_LINE;
    array->pages = hwi_pages_create(array->bytes, hw_options_threads(&grid->options));
    array->cells = array->pages ? (char *)array->pages + shift : NULL;
    const hw_status status = hw_error_agree(grid->comm, array->pages ? HW_OK : hwi_out_of_memory(what));
    if (status != HW_OK) release_array(array);
    return status;
}

/* Checked in floating point, before any product of widths can overflow. */
static hw_status check_extent(const hw_field *field, const hw_index ghosts[3])
{
    double cells = 1;
    for (int axis = 0; axis < 3; axis++) cells *= (double)(field->grid->desc.cells[axis] + 2 * ghosts[axis]);
    if (cells <= 0x1p52) return HW_OK;
    return hw_error_set(HW_ERR_MEMORY, "field '%s' would have %.3g cells with its ghosts.", field->name, cells);
}

static hw_status lay_out(hw_field *field, const hw_index ghosts[3], hw_index cell_sizes)
{
    HW_TRY(check_extent(field, ghosts));
    const hwi_layout layout = hwi_layout_padded(field->grid->owned, ghosts, hw_type_size(field->type), cell_sizes);
    hwi_array array = {0};
    release_array(&field->spare);
    field->grid->epoch++;
    HW_TRY(allocate_array(field, &layout, &array));
    if (field->now.cells) hwi_copy_box(field->layout.extent, array.cells, &layout, field->now.cells, &field->layout);
    release_array(&field->now);
    field->now = array;
    field->layout = layout;
    field->cell_sizes = cell_sizes;
    field->fresh = NULL;
    memcpy(field->ghosts, ghosts, sizeof field->ghosts);
    return HW_OK;
}

hw_status hwi_fields_share_layout(hw_field *const *fields, int count, const hw_index ghosts[3])
{
    hw_index widest[3] = {ghosts[0], ghosts[1], ghosts[2]}, cell_sizes = 0;
    for (int i = 0; i < count; i++) {
        cell_sizes |= fields[i]->cell_sizes;
        for (int axis = 0; axis < 3; axis++) widest[axis] = hwi_max(widest[axis], fields[i]->ghosts[axis]);
    }
    for (int i = 0; i < count; i++)
        if (fields[i]->cell_sizes != cell_sizes || memcmp(widest, fields[i]->ghosts, sizeof widest) != 0)
            HW_TRY(lay_out(fields[i], widest, cell_sizes));
    return HW_OK;
}

hw_status hwi_field_add_spare(hw_field *field)
{
    return field->spare.cells ? HW_OK : allocate_array(field, &field->layout, &field->spare);
}

static hw_status describe(hw_field *field, const char *name, hw_type type, hw_index ghosts)
{
    if (!name) return hw_error_set(HW_ERR_ARGUMENT, "a field needs a name.");
    if (hw_type_size(type) == 0)
        return hw_error_set(HW_ERR_ARGUMENT, "field '%s' has type %d, which is not an hw_type such as HW_F64.", name,
                            (int)type);
    if (ghosts < 0 || ghosts > MOST_GHOSTS)
        return hw_error_set(HW_ERR_ARGUMENT, "field '%s' cannot have %" PRId64 " ghost cells; use 0 to %d.", name,
                            ghosts, MOST_GHOSTS);
    field->type = type;
    field->declared = ghosts;
    field->name = strdup(name);
    return field->name ? HW_OK : hwi_out_of_memory("a field");
}

static hw_status create(hw_grid *grid, const char *name, hw_type type, hw_index declared, const hw_index ghosts[3],
                        hw_field **created)
{
    *created = NULL;
    hw_field *field = calloc(1, sizeof *field);
    if (!field) return hw_error_agree(grid->comm, hwi_out_of_memory("a field"));
    field->grid = grid;
    hwi_walls_init(&field->walls, &grid->partition, type, declared);
    hw_status status = hw_error_agree(grid->comm, describe(field, name, type, declared));
    if (status == HW_OK) status = lay_out(field, ghosts, hw_type_size(type));
    if (status == HW_OK)
        *created = field;
    else
        hw_field_destroy(field);
    return status;
}

hw_status hw_field_create(hw_grid *grid, const char *name, hw_type type, hw_index ghosts, hw_field **created)
{
    const int dimensions = grid->partition.dimensions;
    const hw_index widths[3] = {ghosts, dimensions > 1 ? ghosts : 0, dimensions > 2 ? ghosts : 0};
    return create(grid, name, type, ghosts, widths, created);
}

hw_status hwi_field_create_with(hw_grid *grid, const char *name, hw_type type, const hw_index ghosts[3],
                                hw_field **created)
{
    return create(grid, name, type, 0, ghosts, created);
}

void hw_field_destroy(hw_field *field)
{
    if (!field) return;
    if (field->pending.exchange) hw_halo_end(field);
    hwi_exchange_destroy_all(field->exchanges);
    hwi_walls_release(&field->walls);
    release_array(&field->now);
    release_array(&field->spare);
    free(field->name);
    free(field);
}

const char *hw_field_name(const hw_field *field)
{
    return field->name;
}

hw_type hw_field_type(const hw_field *field)
{
    return field->type;
}

hw_grid *hw_field_grid(const hw_field *field)
{
    return field->grid;
}

hw_status hw_field_map(hw_field *field, hw_access access, hw_view *view)
{
    if (access < HW_READ || access > HW_READ_WRITE)
        return hw_error_set(HW_ERR_ARGUMENT, "map field '%s' with HW_READ, HW_WRITE or HW_READ_WRITE.", field->name);
    const hwi_layout *layout = &field->layout;
    *view = (hw_view){.data = field->now.cells + hwi_layout_offset(layout, field->grid->owned.lo),
                      .stride = {1, layout->stride[1], layout->stride[2]},
                      .owned = field->grid->owned};
    if (access & HW_WRITE) field->fresh = NULL;
    field->maps++;
    return HW_OK;
}

hw_status hwi_field_map_original(hw_field *field, hw_access access, hw_view *view)
{
    HW_TRY(hw_field_map(field, access, view));
    for (int axis = 0; axis < 3; axis++) view->stride[field->grid->axes[axis]] = field->layout.stride[axis];
    view->owned = hwi_grid_original_box(field->grid, view->owned);
    return HW_OK;
}

void hw_field_unmap(hw_field *field)
{
    if (field->maps > 0) field->maps--;
}
