#include "diffusion/quantity.h"

#include "common/allocate.h"

#include <errno.h>
#include <float.h>
#include <halowave/output.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool allows(const quantity *self, double value)
{
    return isfinite(value) && (!(self->flags & QUANTITY_POSITIVE) || value >= DBL_MIN);
}

static hw_status read_dataset(quantity *self, const char *text, const char *colon)
{
    self->path = allocated(strndup(text, colon - text));
    self->dataset = colon + 1 + strspn(colon + 1, " \t");
    self->uses[0] = self->uses[1] = self->uses[2] = true;
    if (access(self->path, R_OK) == 0) return HW_OK;
    return run_file_error(self->file, self->key, "cannot be read: %s: %s.", self->path, strerror(errno));
}

static bool names_file(const char *text)
{
    static const char *const endings[] = {".h5", ".hdf", ".nc", ".mat", ".npy", ".npz", ".csv", ".txt", ".dat", ".png"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (strcasestr(text, endings[i])) return true;
    return false;
}

static hw_status read_formula(quantity *self, const char *text, const geometry *shape)
{
    static const char *const coordinates[] = {"x", "y", "z", "t", NULL};
    const hw_status status = run_file_expression(self->file, self->key, text, coordinates, &self->formula);
    if (status != HW_OK) {
        if (self->flags & QUANTITY_MAP && names_file(text))
            return run_file_error(self->file, self->key,
                                  "names no dataset of an HDF5 file. Write it like maps.h5:/name.");
        return status;
    }
    for (int axis = 0; axis <= TIME; axis++) {
        self->uses[axis] = hw_expression_uses(self->formula, axis);
        if (self->uses[axis] && axis < TIME && axis >= shape->dimensions)
            return run_file_error(self->file, self->key, "uses %s, but the grid is %dD.", coordinates[axis],
                                  shape->dimensions);
    }
    if (self->uses[TIME] && self->flags & QUANTITY_STEADY)
        return run_file_error(self->file, self->key, "uses t, but only sources and boundaries may change with time.");
    if (quantity_varies(self) || self->uses[TIME]) return HW_OK;
    self->value = quantity_at(self, (place){{0}});
    if (allows(self, self->value)) return HW_OK;
    return run_file_error(self->file, self->key, "%s",
                          isfinite(self->value) ? "must be greater than 0." : "is not a finite number.");
}

hw_status quantity_read(const run_file *file, const char *key, const char *text, const geometry *shape, int flags,
                        quantity *self)
{
    *self = (quantity){.file = file, .key = key, .text = text, .flags = flags};
    const char *colon = flags & QUANTITY_MAP ? run_file_dataset_colon(text) : NULL;
    return colon ? read_dataset(self, text, colon) : read_formula(self, text, shape);
}

void quantity_release(quantity *self)
{
    hw_expression_destroy(self->formula);
    free(self->path);
}

hw_status quantity_refuse(const quantity *self, const geometry *shape, place where, double value)
{
    const place_name name = geometry_name(shape, where, self->uses[TIME]);
    if (isfinite(value))
        return run_file_error(self->file, self->key, "is %g at %s. It must be greater than 0 everywhere.", value,
                              name.text);
    return run_file_error(self->file, self->key, "is %s at %s. It must be finite everywhere.",
                          isnan(value) ? "NaN" : "infinite", name.text);
}

typedef struct {
    const quantity *what;
    const geometry *shape;
    double time;
} sampling;

static double value_in_cell(void *context, const hw_index index[3])
{
    const sampling *self = context;
    return quantity_at(self->what, geometry_centre(self->shape, index, self->time));
}

/* Flushes subnormals, and returns the position in file order of this rank's first bad cell, or INT64_MAX. */
static hw_index inspect(const sampling *self, hw_view view, double range[2])
{
    const hw_box box = view.owned;
    const hw_index *cells = self->shape->cells;
    double least = INFINITY, most = -INFINITY;
    hw_index first = INT64_MAX;
#pragma omp parallel for collapse(2) reduction(min                           \
                                               : least, first) reduction(max \
                                                                         : most) if (hw_box_cells(box) > 1 << 16)
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++)
        for (hw_index y = box.lo[1]; y < box.hi[1]; y++)
            for (hw_index x = box.lo[0]; x < box.hi[0]; x++) {
                double *cell = &HW_AT(view, double, x, y, z);
                if (fabs(*cell) < DBL_MIN) *cell = 0;
                least = *cell < least ? *cell : least;
                most = *cell > most ? *cell : most;
                if (allows(self->what, *cell)) continue;
                const hw_index position = x + cells[0] * (y + cells[1] * z);
                first = position < first ? position : first;
            }
    range[0] = least;
    range[1] = most;
    return first;
}

static hw_status judge(const sampling *self, MPI_Comm comm, hw_view view, double range[2])
{
    const hw_index *cells = self->shape->cells, mine = inspect(self, view, range);
    /* One reduction serves all three; a position is below 2^48, so a double holds it. */
    double least[3] = {range[0], -range[1], mine == INT64_MAX ? INFINITY : (double)mine};
    MPI_Allreduce(MPI_IN_PLACE, least, 3, MPI_DOUBLE, MPI_MIN, comm);
    range[0] = least[0];
    range[1] = -least[1];
    if (isinf(least[2])) return HW_OK;
    hw_status status = HW_OK;
    if ((double)mine == least[2]) {
        const hw_index index[3] = {mine % cells[0], mine / cells[0] % cells[1], mine / cells[0] / cells[1]};
        status = quantity_refuse(self->what, self->shape, geometry_centre(self->shape, index, self->time),
                                 HW_AT(view, double, index[0], index[1], index[2]));
    }
    return hw_error_agree(comm, status);
}

hw_status quantity_sample(const quantity *self, const geometry *shape, double time, hw_field *field, double range[2])
{
    sampling context = {self, shape, time};
    hw_status status = HW_OK;
    if (self->dataset)
        status = hw_field_read(field, self->path, self->dataset);
    else
        hw_field_fill(field, value_in_cell, &context);
    if (status == HW_ERR_ARGUMENT) return run_file_error(self->file, self->key, "is unusable: %s", hw_error_message());
    HW_TRY(status);
    hw_view view;
    HW_TRY(hw_field_map(field, HW_READ_WRITE, &view));
    status = judge(&context, hw_grid_comm(hw_field_grid(field)), view, range);
    hw_field_unmap(field);
    return status;
}
