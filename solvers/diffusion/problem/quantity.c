#include "diffusion/problem/quantity.h"

#include "program/allocate.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool quantity_allows(const quantity *self, double value)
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
    if (quantity_allows(self, self->value)) return HW_OK;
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
    if (self->dataset && isnan(value))
        return run_file_error(self->file, self->key,
                              "is NaN at %s, or its file marks that cell as missing or outside the valid range. Give "
                              "every cell a value.",
                              name.text);
    return run_file_error(self->file, self->key, "is %s at %s. It must be finite everywhere.%s",
                          isnan(value) ? "NaN" : "infinite", name.text,
                          strpbrk(self->text, "<>") && !strchr(self->text, '?')
                              ? " A factor of 0 does not hide such a value, but condition ? value : 0 does."
                              : "");
}
