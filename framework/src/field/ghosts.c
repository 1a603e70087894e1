/* The public calls on a field's ghost cells. */
#include "field/field.h"

#include "field/convert.h"

#include <inttypes.h>
#include <math.h>

static hw_status check_integer_rule(const hw_field *field, const hw_boundary *rule)
{
    const hwi_type_info *type = hwi_type_describe(field->type);
    if (!type->integer || rule->ghost_function || rule->flags & HW_BOUNDARY_STORED) return HW_OK;
    if (rule->mirror != 0 && fabs(rule->mirror) != 1)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "field '%s' has type %s, so a wall's mirror must be -1, 0 or 1, not %.17g.", field->name,
                            type->name, rule->mirror);
    if (rule->function) return HW_OK;
    /* With mirror -1 and value 0, every cell but 0 would have a negative ghost. */
    const double least = type->least == 0 && rule->mirror < 0 ? 1 : type->least;
    if (rule->value >= least && rule->value <= type->greatest && rule->value == floor(rule->value)) return HW_OK;
    return hw_error_set(
        HW_ERR_ARGUMENT,
        "field '%s' has type %s, so a wall with mirror %g needs a whole value from %.0f to %.0f, not %.17g.",
        field->name, type->name, rule->mirror, least, type->greatest, rule->value);
}

static hw_status check_boundary(const hw_field *field, hw_face face, const hw_boundary *given, hw_boundary *rule)
{
    HW_TRY(hwi_read_descriptor("hw_boundary", given, rule, sizeof *rule));
    const hwi_partition *partition = &field->grid->partition;
    if ((int)face < 0 || (int)face >= 2 * partition->dimensions)
        return hw_error_set(HW_ERR_ARGUMENT, "a %dD grid has no face %d.", partition->dimensions, (int)face);
    if (partition->periodic[face / 2])
        return hw_error_set(HW_ERR_ARGUMENT, "the grid is periodic along %c, so field '%s' has no wall there.",
                            "xyz"[face / 2], field -> name);
    if (rule->flags & ~(HW_BOUNDARY_UNIFORM | HW_BOUNDARY_STEADY | HW_BOUNDARY_STORED))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_boundary.flags = %" PRId64 " has an unknown flag.", rule->flags);
    if (rule->ghost_function && (rule->function || rule->flags & HW_BOUNDARY_STORED))
        return hw_error_set(HW_ERR_ARGUMENT, "a wall of field '%s' has both a ghost_function and %s. Give one of them.",
                            field->name, rule->function ? "a function" : "HW_BOUNDARY_STORED");
    if (field->pending.exchange)
        return hw_error_set(HW_ERR_STATE, "field '%s' is between hw_halo_begin and hw_halo_end.", field->name);
    return check_integer_rule(field, rule);
}

hw_status hw_field_set_boundary(hw_field *field, hw_face face, const hw_boundary *boundary)
{
    hw_boundary rule;
    HW_TRY(hw_error_agree(field->grid->comm, check_boundary(field, face, boundary, &rule)));
    if ((rule.flags ^ field->walls.face[face].rule.flags) & HW_BOUNDARY_STORED) {
        hwi_exchange_destroy_all(field->exchanges);
        field->exchanges = NULL;
    }
    hwi_walls_set(&field->walls, face, &rule);
    field->fresh = NULL;
    field->grid->epoch++;
    const bool room = hwi_walls_reserve(&field->walls, field->layout.extent, 1);
    if (!room) hwi_walls_set(&field->walls, face, &(hw_boundary){.mirror = 1});
    return hw_error_agree(field->grid->comm, room ? HW_OK : hwi_out_of_memory("a boundary"));
}

hw_status hwi_field_plan_exchange(hw_field *field, const hw_index widths[3], hw_shape shape, hwi_exchange **exchange)
{
    hwi_halo halo = {.shape = shape, .data = hwi_walls_data(&field->walls)};
    for (int axis = 0; axis < field->grid->partition.dimensions; axis++) halo.widths[axis] = widths[axis];
    return hwi_exchange_find(&field->exchanges, field->grid, &halo, hw_type_size(field->type), exchange);
}

hw_status hw_halo_begin(hw_field *field, hw_index width, hw_shape shape, hw_index step)
{
    if (field->pending.exchange)
        return hw_error_set(HW_ERR_STATE, "call hw_halo_end on field '%s' before the next hw_halo_begin.", field->name);
    if (width < 0 || width > field->declared)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "cannot fill %" PRId64 " ghost cells of field '%s', which was created with %" PRId64 ".",
                            width, field->name, field->declared);
    if (shape != HW_STAR && shape != HW_BOX) return hw_error_set(HW_ERR_ARGUMENT, "a shape is HW_STAR or HW_BOX.");
    HW_TRY(hwi_field_plan_exchange(field, (hw_index[3]){width, width, width}, shape, &field->pending.exchange));
    field->pending.width = width;
    field->pending.shape = shape;
    field->pending.step = step;
    field->fresh = NULL;
    hwi_exchange_begin(field->pending.exchange, field->now.cells, &field->layout);
    if (field->grid->options.overlap == HWI_OVERLAP_OFF) hwi_exchange_wait(field->pending.exchange);
    return HW_OK;
}

hw_status hw_halo_end(hw_field *field)
{
    if (!field->pending.exchange)
        return hw_error_set(HW_ERR_STATE, "call hw_halo_begin on field '%s' before hw_halo_end.", field->name);
    hwi_exchange_end(field->pending.exchange, field->now.cells, &field->layout);
    field->pending.exchange = NULL;
    if (hw_box_cells(field->grid->owned) == 0) return HW_OK;
    hwi_walls_evaluate(&field->walls, field->pending.step, 1);
    const hw_index width = field->pending.width;
    hwi_walls_fill(&field->walls, field->now.cells, &field->layout, &field->grid->owned,
                   (hw_index[3]){width, width, width}, field->pending.shape, field->pending.step);
    return HW_OK;
}

int hw_halo_split(const hw_grid *grid, hw_index width, hw_box *interior, hw_box rim[6])
{
    hw_box rest = grid->owned;
    int count = 0;
    for (int axis = grid->partition.dimensions - 1; axis >= 0; axis--) {
        hw_box low = rest, high = rest;
        rest.lo[axis] = low.hi[axis] = hwi_min(rest.lo[axis] + width, rest.hi[axis]);
        rest.hi[axis] = high.lo[axis] = hwi_max(rest.hi[axis] - width, rest.lo[axis]);
        if (hw_box_cells(low) > 0) rim[count++] = low;
        if (hw_box_cells(high) > 0) rim[count++] = high;
    }
    *interior = rest;
    return count;
}
