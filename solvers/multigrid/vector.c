#include "multigrid/vector.h"

static hw_status free_walls(hw_field *field)
{
    const hw_grid_desc *shape = hw_grid_describe(hw_field_grid(field));
    const hw_boundary stored = {.size = sizeof stored, .flags = HW_BOUNDARY_STORED};
    for (int face = 0; face < 2 * shape->dimensions; face++)
        if (!shape->periodic[face / 2]) HW_TRY(hw_field_set_boundary(field, face, &stored));
    return HW_OK;
}

hw_status vector_create(hw_grid *grid, const char *name, vector *self)
{
    HW_TRY(hw_field_create(grid, name, HW_F64, 1, &self->field));
    HW_TRY(free_walls(self->field));
    return hw_field_map(self->field, HW_READ_WRITE, &self->view);
}

void vector_destroy(vector *self)
{
    hw_field_destroy(self->field);
}

hw_status vector_exchange(const vector *self, hw_shape shape)
{
    HW_TRY(hw_halo_begin(self->field, 1, shape, 0));
    return hw_halo_end(self->field);
}
