#include "solve/vector.h"

const double hwi_zeros[SPAN_CELLS];

static hw_status store_walls(hw_field *field)
{
    const hw_grid_desc *shape = hw_grid_describe(hw_field_grid(field));
    const hw_boundary stored = {.size = sizeof stored, .flags = HW_BOUNDARY_STORED};
    for (int face = 0; face < 2 * shape->dimensions; face++)
        if (!shape->periodic[face / 2]) HW_TRY(hw_field_set_boundary(field, face, &stored));
    return HW_OK;
}

hw_status hwi_vector_create(hw_grid *grid, const char *name, hwi_vector *self)
{
    HW_TRY(hw_field_create(grid, name, HW_F64, 1, &self->field));
    const hw_status status = store_walls(self->field);
    if (status == HW_OK) return hw_field_map(self->field, HW_READ_WRITE, &self->view);
    hw_field_destroy(self->field);
    self->field = NULL;
    return status;
}

void hwi_vector_destroy(hwi_vector *self)
{
    hw_field_destroy(self->field);
}

hw_status hwi_vector_exchange(const hwi_vector *self, hw_shape shape)
{
    HW_TRY(hw_halo_begin(self->field, 1, shape, 0));
    return hw_halo_end(self->field);
}

typedef struct {
    const hw_view *view;
    double constant;
} operands;

static void add_constant(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const operands *job = context;
    double *x = span_in(job->view, cells);
    const double constant = job->constant;
    for (int i = 0; i < cells->count; i++) x[i] += constant;
}

void hwi_view_add_constant(const hw_view *view, double constant)
{
    spans_each(view->owned, add_constant, &(operands){view, constant});
}
