#include "solve/multigrid.h"

#include "field/field.h"

#include <float.h>
#include <halowave/coordinates.h>
#include <inttypes.h>
#include <limits.h>

static const char *const face_names[6] = {"HW_XMIN", "HW_XMAX", "HW_YMIN", "HW_YMAX", "HW_ZMIN", "HW_ZMAX"};

hw_status hwi_multigrid_check_field(const hw_multigrid *self, const hw_field *field, const char *role)
{
    if (!field) return hw_error_set(HW_ERR_ARGUMENT, "%s is NULL. Give a field.", role);
    if (field->grid != self->grid)
        return hw_error_set(HW_ERR_ARGUMENT, "%s, field '%s', is on another grid than the solver.", role, field->name);
    if (field->type != HW_F64)
        return hw_error_set(HW_ERR_ARGUMENT, "%s, field '%s', must have type HW_F64.", role, field->name);
    if (field->maps > 0)
        return hw_error_set(HW_ERR_STATE, "field '%s' is mapped. Call hw_field_unmap first.", field->name);
    if (field->pending.exchange)
        return hw_error_set(HW_ERR_STATE, "field '%s' is being exchanged. Call hw_halo_end first.", field->name);
    return HW_OK;
}

hw_status hwi_multigrid_check_coefficients(const hw_multigrid *self, const hw_field *field, const char *role)
{
    const hw_multigrid_desc *desc = &self->desc;
    const hw_field *const read[] = {desc->diagonal.field, desc->sink.field, desc->volumes,
                                    desc->faces[0],       desc->faces[1],   desc->faces[2]};
    for (size_t i = 0; i < sizeof read / sizeof(hw_field *); i++) {
        if (!read[i]) continue;
        if (read[i] == field)
            return hw_error_set(HW_ERR_ARGUMENT, "%s, field '%s', is also a coefficient. Use another field.", role,
                                field->name);
        HW_TRY(hwi_multigrid_check_field(self, read[i], "a coefficient"));
    }
    return HW_OK;
}

hw_status hwi_multigrid_check_unknown(const hw_multigrid *self, const hw_field *field, const char *role)
{
    if (!self->is_built)
        return hw_error_set(HW_ERR_STATE, "the solver's last update failed. Call hw_multigrid_update again.");
    HW_TRY(hwi_multigrid_check_field(self, field, role));
    return hwi_multigrid_check_coefficients(self, field, role);
}

hw_status hwi_interruption_reset(hw_interruption *interruption)
{
    if (!interruption) return HW_OK;
    interruption->happened = false;
    return interruption->is_wanted ? HW_OK : hw_error_set(HW_ERR_ARGUMENT, "hw_interruption.is_wanted is NULL.");
}

static hw_status read_limits(hw_multigrid_desc *desc)
{
    if (!desc->tolerance_name) desc->tolerance_name = "tolerance";
    if (desc->tolerance == 0) desc->tolerance = 1e-8;
    if (desc->max_iterations == 0) desc->max_iterations = HWI_DEFAULT_ITERATIONS;
    if (!(desc->tolerance > 0 && desc->tolerance < 1))
        return hw_error_set(HW_ERR_ARGUMENT, "%s = %g is relative, so it must be between 0 and 1.",
                            desc->tolerance_name, desc->tolerance);
    if (desc->max_iterations < 0 || desc->max_iterations > INT_MAX)
        return hw_error_set(HW_ERR_ARGUMENT, "max_iterations = %" PRId64 " is outside 0 to %d.", desc->max_iterations,
                            INT_MAX);
    return HW_OK;
}

static hw_status read_spacing(hw_multigrid *self)
{
    const hw_grid_desc *shape = hw_grid_describe(self->grid);
    for (int axis = 0; axis < 3; axis++) {
        const double width = self->spacing[axis] = hw_cell_width(shape, axis, 0);
        const double last = hw_cell_width(shape, axis, shape->cells[axis] - 1);
        if (!(width >= 1e-100 && width <= 1e100))
            return hw_error_set(HW_ERR_ARGUMENT, "the cells' width along %c, %g, is outside 1e-100 to 1e100.",
                                "xyz"[axis], width);
        if (fabs(last - width) > 4 * DBL_EPSILON * width * (double)shape->cells[axis])
            return hw_error_set(HW_ERR_ARGUMENT,
                                "the last cell along %c is %g wide and the others %g. Use a grid of equal cells.",
                                "xyz"[axis], last, width);
    }
    return HW_OK;
}

static hw_status check_wall(const hw_multigrid *self, int face)
{
    const hw_condition *wall = &self->desc.walls[face];
    const char *name = face_names[face];
    if (wall->kind < HW_NEUMANN || wall->kind > HW_ROBIN)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "walls[%s].kind = %" PRId64 " is not HW_NEUMANN, HW_DIRICHLET or HW_ROBIN.", name,
                            wall->kind);
    if (wall->flags & ~HW_BOUNDARY_UNIFORM)
        return hw_error_set(HW_ERR_ARGUMENT, "walls[%s].flags = %" PRId64 " is not 0 or HW_BOUNDARY_UNIFORM.", name,
                            wall->flags);
    if (!isfinite(wall->value))
        return hw_error_set(HW_ERR_ARGUMENT, "walls[%s].value = %g must be finite.", name, wall->value);
    if (!(wall->film >= 0) || (wall->film != 0 && wall->kind != HW_ROBIN))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "walls[%s].film = %g must be at least 0 on an HW_ROBIN wall, and 0 on others.", name,
                            wall->film);
    if (hw_grid_describe(self->grid)->periodic[face / 2] && (wall->kind || wall->value != 0 || wall->function))
        return hw_error_set(HW_ERR_ARGUMENT, "the grid is periodic along %c, so leave walls[%s] zero.", "xyz"[face / 2],
                            name);
    return HW_OK;
}

static hw_status check_coefficient(const hw_multigrid *self, hw_coefficient given, const char *role, bool may_be_zero)
{
    if (given.field && given.value != 0)
        return hw_error_set(HW_ERR_ARGUMENT, "%s has both a field and the value %g. Give one of them.", role,
                            given.value);
    if (given.field) return hwi_multigrid_check_field(self, given.field, role);
    if (isfinite(given.value) && (given.value > 0 || (may_be_zero && given.value == 0))) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%s.value = %g must be finite and %s 0.", role, given.value,
                        may_be_zero ? "at least" : "greater than");
}

static hw_status check_face_field(const hw_multigrid *self, int axis)
{
    static const char *const roles[] = {"faces[0]", "faces[1]", "faces[2]"};
    const hw_field *field = self->desc.faces[axis];
    HW_TRY(hwi_multigrid_check_field(self, field, roles[axis]));
    const bool stored = field->walls.face[2 * axis + 1].rule.flags & HW_BOUNDARY_STORED;
    if (field->declared >= 1 && (stored || hw_grid_describe(self->grid)->periodic[axis])) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%s, field '%s', needs a ghost cell, and HW_BOUNDARY_STORED on a wall at %s.",
                        roles[axis], field->name, face_names[2 * axis + 1]);
}

static hw_status check_side_faces(const hw_multigrid_desc *desc, int axis)
{
    if (desc->faces[axis])
        return hw_error_set(HW_ERR_ARGUMENT, "the grid has no axis %c, so leave faces[%d] NULL.", "xyz"[axis], axis);
    const hw_condition *walls = &desc->walls[2 * axis];
    if (desc->side_faces[axis].data || !(hwi_condition_conducts(walls) || hwi_condition_conducts(walls + 1)))
        return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "a wall across %c conducts, so give side_faces[%d] with faces.", "xyz"[axis],
                        axis);
}

static hw_status check_faces(const hw_multigrid *self)
{
    const hw_multigrid_desc *desc = &self->desc;
    const double *range = desc->conductivity_range;
    if (desc->conductivity.field || desc->conductivity.value != 0)
        return hw_error_set(HW_ERR_ARGUMENT, "faces take the place of conductivity. Give one of them.");
    if (!(range[0] >= 0 && range[0] <= range[1] && isfinite(range[1])))
        return hw_error_set(HW_ERR_ARGUMENT, "conductivity_range = %g %g must be finite, at least 0 and in order.",
                            range[0], range[1]);
    for (int axis = 0; axis < 3; axis++)
        HW_TRY(axis < hw_grid_describe(self->grid)->dimensions ? check_face_field(self, axis)
                                                               : check_side_faces(desc, axis));
    return HW_OK;
}

hw_status hwi_multigrid_read(hw_multigrid *self, const hw_multigrid_desc *given)
{
    hw_multigrid_desc *desc = &self->desc;
    HW_TRY(hwi_read_descriptor("hw_multigrid_desc", given, desc, sizeof *desc));
    if (hw_box_cells(hw_grid_owned(self->grid)) > INT_MAX / 2)
        return hw_error_set(HW_ERR_ARGUMENT, "an implicit solve takes at most 2^30 cells a rank. Use more ranks.");
    HW_TRY(read_limits(desc));
    HW_TRY(read_spacing(self));
    for (int face = 0; face < 6; face++) HW_TRY(check_wall(self, face));
    HW_TRY(check_coefficient(self, desc->diagonal, "diagonal", true));
    HW_TRY(check_coefficient(self, desc->sink, "sink", true));
    if (desc->volumes) HW_TRY(hwi_multigrid_check_field(self, desc->volumes, "volumes"));
    if (desc->faces[0] || desc->faces[1] || desc->faces[2]) return check_faces(self);
    return check_coefficient(self, desc->conductivity, "conductivity", false);
}

/* Ranks that differed would take different branches, and wait for each other for ever. */
hw_status hwi_multigrid_check_alike(const hw_multigrid *self)
{
    enum { GENERAL = 12, EACH_WALL = 5, COUNT = GENERAL + 6 * EACH_WALL };
    const hw_multigrid_desc *desc = &self->desc;
    double facts[2 * COUNT] = {desc->tolerance,
                               (double)desc->max_iterations,
                               desc->conductivity.value,
                               !desc->conductivity.field,
                               desc->diagonal.value,
                               !desc->diagonal.field,
                               !desc->faces[0],
                               desc->conductivity_range[0],
                               desc->conductivity_range[1],
                               desc->sink.value,
                               !desc->sink.field,
                               !desc->volumes};
    for (int face = 0; face < 6; face++) {
        const hw_condition *wall = &desc->walls[face];
        const double own[EACH_WALL] = {(double)wall->kind, wall->value, wall->film, !wall->function,
                                       (double)wall->flags};
        memcpy(facts + GENERAL + face * EACH_WALL, own, sizeof own);
    }
    for (int i = 0; i < COUNT; i++) facts[COUNT + i] = -facts[i];
    MPI_Allreduce(MPI_IN_PLACE, facts, 2 * COUNT, MPI_DOUBLE, MPI_MAX, hw_grid_comm(self->grid));
    for (int i = 0; i < COUNT; i++)
        if (facts[i] != -facts[COUNT + i])
            return hw_error_set(HW_ERR_ARGUMENT, "the ranks gave hw_multigrid_create different descriptors.");
    return HW_OK;
}
