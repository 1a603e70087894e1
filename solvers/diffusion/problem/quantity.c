#include "diffusion/problem/quantity.h"

#include "diffusion/problem/metric.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

bool quantity_allows(const quantity *self, double value)
{
    return isfinite(value) && (!(self->flags & QUANTITY_POSITIVE) || value >= DBL_MIN) &&
           (!(self->flags & QUANTITY_NOT_NEGATIVE) || value >= 0);
}

static const char *rule_of(const quantity *self)
{
    return self->flags & QUANTITY_NOT_NEGATIVE ? "must not be negative" : "must be greater than 0";
}

static hw_status add_map(quantity_reader *self, const char *key)
{
    const char *dataset, *path = run_file_input(self->file, key, &dataset);
    if (access(path, R_OK) != 0)
        return run_file_error(self->file, key, "cannot be read: %s: %s.%s", path, strerror(errno),
                              strpbrk(run_file_find(self->file, key), "*+(?")
                                  ? " To use a file in an expression, name it in [maps]."
                                  : "");
    if (self->map_count == MOST_MAPS)
        return run_file_error(self->file, key, "is past the limit of %d maps, counting each key that names a file.",
                              MOST_MAPS);
    self->map_keys[self->map_count++] = key;
    return HW_OK;
}

hw_status quantity_reader_start(const run_file *file, const geometry *shape, quantity_reader *self)
{
    *self = (quantity_reader){.file = file, .shape = shape};
    for (int map = 0; map < run_file_map_count(file); map++) HW_TRY(add_map(self, run_file_map_key(file, map)));
    return HW_OK;
}

static bool names_file(const char *text)
{
    static const char *const endings[] = {".h5", ".hdf", ".nc", ".mat", ".npy", ".npz", ".csv", ".txt", ".dat", ".png"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (strcasestr(text, endings[i])) return true;
    return false;
}

static hw_status parse(quantity_reader *reader, const quantity *self, expression *parsed)
{
    const run_file *file = reader->file;
    formula_pool *pool = reader->shape->pool;
    if (self->flags & QUANTITY_FILE && run_file_names_map(file, self->key)) {
        HW_TRY(add_map(reader, self->key));
        *parsed = formula_variable(pool, FIRST_MAP + reader->map_count - 1);
        return HW_OK;
    }
    const char *variables[VARIABLES + 1] = {"x", "y", "z", "t", "u"};
    for (int map = 0; map < run_file_map_count(file); map++) variables[FIRST_MAP + map] = run_file_map_name(file, map);
    hw_expression *made;
    const hw_status status = run_file_expression(file, self->key, self->text, variables, &made);
    *parsed = formula_keep(pool, made);
    if (status == HW_OK || !(self->flags & QUANTITY_FILE) || !names_file(self->text)) return status;
    return run_file_error(file, self->key,
                          "names no dataset of an HDF5 file, and no TIFF or NumPy file. Write it like maps.h5:/name, "
                          "scan.tif or scan.npy. A CSV file can be a table in [tables], but no map: save a grid of "
                          "values with numpy.save.");
}

static hw_status check_variables(const quantity *self, const geometry *shape)
{
    for (int axis = shape->dimensions; axis < TIME; axis++)
        if (self->uses[axis])
            return run_file_error(self->file, self->key, "uses %c, but the grid is %dD.", "xyz"[axis],
                                  shape -> dimensions);
    if (self->uses[TIME] && self->flags & QUANTITY_STEADY)
        return run_file_error(self->file, self->key, "uses t, but it cannot change with time.");
    if (self->uses[STATE] && self->flags & QUANTITY_LINEAR)
        return run_file_error(self->file, self->key, "uses u, but it cannot depend on the solution.");
    if (!quantity_is_constant(self) || quantity_allows(self, self->value)) return HW_OK;
    return run_file_error(self->file, self->key, "%s.",
                          isfinite(self->value) ? rule_of(self) : "is not a finite number");
}

quantity quantity_derive(const quantity *from, expression formula)
{
    quantity self = *from;
    self.formula = formula;
    self.maps = hw_expression_variables(formula) & MAP_SET;
    self.map = 0;
    for (int variable = 0; variable <= STATE; variable++)
        self.uses[variable] = formula_uses(formula, UINT32_C(1) << variable);
    self.value = quantity_is_constant(&self) ? formula_constant(formula) : 0;
    return self;
}

hw_status quantity_read(quantity_reader *reader, const char *key, const char *text, int flags, quantity *self)
{
    formula_pool *pool = reader->shape->pool;
    *self = (quantity){.file = reader->file, .key = key, .text = text, .flags = flags};
    expression parsed;
    HW_TRY(parse(reader, self, &parsed));
    *self = quantity_derive(self, metric_on_grid(reader->shape, parsed));
    for (int variable = 0; variable <= STATE; variable++) self->uses[variable] = hw_expression_uses(parsed, variable);
    if (self->maps && hw_expression_equal(parsed, formula_variable(pool, __builtin_ctz(self->maps))))
        self->map = __builtin_ctz(self->maps);
    statement *added = formula_pool_allocate(pool, 1, sizeof *added);
    *added = (statement){NULL, *self, parsed};
    *(reader->last ? &reader->last->next : &reader->first) = added;
    reader->last = added;
    return check_variables(self, reader->shape);
}

hw_status quantity_lift_zeros(const geometry *shape, quantity *self)
{
    if (!quantity_is_integrated(self)) return HW_OK;
    const hw_lattice whole = geometry_lattice(shape, BODY);
    hw_quadrature *quadrature;
    hw_bounds bounds;
    HW_TRY(hw_quadrature_create(self->formula, NULL, &quadrature));
    const hw_status status = hw_quadrature_bounds(quadrature, &whole, &bounds);
    hw_quadrature_destroy(quadrature);
    HW_TRY(status);
    self->flags |= QUANTITY_POSITIVE;
    if (bounds.least > 0) return HW_OK;
    self->flags |= QUANTITY_LIFTED;
    /* Bounds could not show where a test for 0 holds beside a slanted edge. */
    self->formula = FORMULA(shape->pool, "a + b", self->formula, formula_number(shape->pool, lifted_zero));
    return HW_OK;
}

const char *quantity_key_at(const quantity *self, const double variables[VARIABLES])
{
    for (const quantity_layer *layer = self->layers; layer; layer = layer->beneath)
        if (hw_expression_value(layer->where, variables) != 0) return layer->key;
    return self->key;
}

hw_status quantity_refuse(const quantity *self, const geometry *shape, place where, double value)
{
    const place_name name = geometry_name(shape, where, self->uses[TIME]);
    double variables[VARIABLES];
    for (int variable = 0; variable < VARIABLES; variable++)
        variables[variable] = variable <= TIME ? where.at[variable] : NAN;
    const char *key = quantity_key_at(self, variables), *text = run_file_find(self->file, key);
    if (isfinite(value))
        return run_file_error(self->file, key, "is %g at %s. It %s%s.", value, name.text, rule_of(self),
                              self->flags & QUANTITY_NOT_NEGATIVE ? "" : " everywhere");
    if (self->maps && isnan(value))
        return run_file_error(self->file, key,
                              "is NaN at %s, or its file marks that cell as missing or outside the valid range. Give "
                              "every cell a value.",
                              name.text);
    return run_file_error(self->file, key, "is %s at %s. It must be finite everywhere.%s",
                          isnan(value) ? "NaN" : "infinite", name.text,
                          text && strpbrk(text, "<>") && !strchr(text, '?')
                              ? " A factor of 0 does not hide such a value, but condition ? value : 0 does."
                              : "");
}
