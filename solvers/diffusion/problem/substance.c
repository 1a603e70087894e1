#include "diffusion/problem/substance.h"

#include <string.h>

/* What is laid: [material], with no `where`, or a region. */
typedef struct {
    quantity_reader *reader;
    const char *section;
    expression where;
} layer;

/* The formula is left NULL if the section lacks the key. */
static hw_status read_key(const layer *from, const char *name, int flags, quantity *given)
{
    const char *key = regions_key(from->reader, from->section, name);
    *given = (quantity){0};
    return key ? quantity_read(from->reader, key, run_file_find(from->reader->file, key), flags, given) : HW_OK;
}

static void lay(formula_pool *pool, expression where, const quantity *given, quantity *beneath)
{
    if (!given->formula) return;
    if (!where) {
        *beneath = *given;
        return;
    }
    quantity_layer *added = formula_pool_allocate(pool, 1, sizeof *added);
    *added = (quantity_layer){beneath->layers, given->key, where};
    *beneath = quantity_derive(beneath, FORMULA(pool, "a ? b : c", where, given->formula, beneath->formula));
    beneath->layers = added;
}

static hw_status lay_key(const layer *from, const char *name, int flags, quantity *beneath)
{
    quantity given;
    HW_TRY(read_key(from, name, flags | QUANTITY_FILE, &given));
    lay(from->reader->shape->pool, from->where, &given, beneath);
    return HW_OK;
}

/* A section's own conductivity covers those along the axes beneath it. */
static hw_status lay_conductivity(const layer *from, substance *self)
{
    static const char *const names[] = {"conductivity_x", "conductivity_y", "conductivity_z"};
    const geometry *shape = from->reader->shape;
    quantity all, along;
    HW_TRY(read_key(from, "conductivity", QUANTITY_NOT_NEGATIVE | QUANTITY_FILE, &all));
    for (int axis = 0; axis < 3; axis++) {
        HW_TRY(read_key(from, names[axis], QUANTITY_NOT_NEGATIVE | QUANTITY_FILE, &along));
        if (along.formula && axis >= shape->dimensions)
            return run_file_error(from->reader->file, along.key, "is for an axis that a %dD grid lacks.%s",
                                  shape->dimensions,
                                  shape->kind == CYLINDRICAL && axis == 2 ? " A cylinder's axis is y." : "");
        lay(shape->pool, from->where, along.formula ? &along : &all, &self->conductivity[axis]);
    }
    return HW_OK;
}

/* `range` is the number, from 1, of the melting range at each place, or 0 where there is none. */
typedef struct {
    quantity latent_heat;
    expression range;
    const char *first_key;
} melting_state;

static hw_status read_range(const run_file *file, const char *key, substance *self, int *number)
{
    double range[3];
    int count;
    HW_TRY(run_file_numbers(file, key, 3, range, &count));
    if (count != 2 || !(range[1] - range[0] > 1e-9 * fabs(range[0])))
        return run_file_error(file, key,
                              "needs two values, the lower first, between which the latent heat is taken "
                              "up. For a pure substance make them close, as in -0.1 0.");
    for (*number = 0; *number < self->change_count; ++*number)
        if (self->changes[*number].range[0] == range[0] && self->changes[*number].range[1] == range[1]) return HW_OK;
    if (self->change_count == MOST_MELTING_RANGES)
        return run_file_error(file, key, "is past the limit of %d different ranges.", MOST_MELTING_RANGES);
    memcpy(self->changes[self->change_count++].range, range, sizeof self->changes->range);
    return HW_OK;
}

static hw_status lay_melting(const layer *from, substance *self, melting_state *state)
{
    const run_file *file = from->reader->file;
    formula_pool *pool = from->reader->shape->pool;
    const char *key = regions_key(from->reader, from->section, "melting");
    if (key) {
        int number = 0;
        HW_TRY(read_range(file, key, self, &number));
        const expression own = formula_number(pool, number + 1);
        state->range = from->where ? FORMULA(pool, "a ? b : c", from->where, own, state->range) : own;
        if (!state->first_key) state->first_key = key;
    }
    quantity heat;
    HW_TRY(read_key(from, "latent_heat", QUANTITY_NOT_NEGATIVE | QUANTITY_STEADY | QUANTITY_LINEAR | QUANTITY_FILE,
                    &heat));
    if (heat.formula && !state->latent_heat.formula)
        state->latent_heat = quantity_derive(&heat, formula_number(pool, 0));
    lay(pool, from->where, &heat, &state->latent_heat);
    return HW_OK;
}

static hw_status sort_by_range(const quantity_reader *reader, const melting_state *state, substance *self)
{
    formula_pool *pool = reader->shape->pool;
    const quantity *heat = &state->latent_heat;
    if (!heat->formula && state->first_key)
        return run_file_error(reader->file, state->first_key, "has no effect without a latent_heat.");
    if (!heat->formula || formula_is(heat->formula, 0)) {
        self->change_count = 0;
        return HW_OK;
    }
    for (int number = 0; number < self->change_count; number++)
        self->changes[number].latent_heat = quantity_derive(
            heat, FORMULA(pool, "a == b ? c : 0", state->range, formula_number(pool, number + 1), heat->formula));
    self->heat_without_range = quantity_derive(heat, FORMULA(pool, "a == 0 ? b : 0", state->range, heat->formula));
    if (self->change_count > 0) return HW_OK;
    return run_file_error(reader->file, heat->key,
                          "needs the range in which it is taken up, such as melting = -0.1 0.");
}

static hw_status read_heat(const layer *from, const region *own, region_heat *self)
{
    const run_file *file = from->reader->file;
    HW_TRY(read_key(from, "source", QUANTITY_FILE, &self->source));
    HW_TRY(read_key(from, "power", 0, &self->power));
    if (!self->power.formula) return HW_OK;
    if (self->source.formula)
        return run_file_error(file, self->power.key, "conflicts with %s. Give one of them.", self->source.key);
    if (own->outside) return run_file_error(file, self->power.key, "has no effect, as the region is outside the body.");
    if (!quantity_varies(&self->power)) return HW_OK;
    return run_file_error(file, self->power.key,
                          "varies from place to place, but a power is spread evenly. Give a source instead.");
}

void substance_spread_powers(substance *self, const region_list *regions, formula_pool *pool, const double *volumes)
{
    quantity without_powers = self->source = self->material_source;
    bool has_power = false;
    for (int number = 0; number < regions->count; number++) {
        const region_heat *heat = &self->heats[number];
        const expression where = regions->list[number].on_grid;
        quantity own = heat->source;
        if (heat->power.formula)
            own = quantity_derive(&heat->power, FORMULA(pool, "a/b", heat->power.formula,
                                                        formula_number(pool, volumes ? volumes[number] : 1)));
        has_power |= heat->power.formula != NULL;
        lay(pool, where, !own.formula && has_power ? &without_powers : &own, &self->source);
        lay(pool, where, &heat->source, &without_powers);
    }
}

static hw_status lay_section(const layer *from, substance *self, melting_state *melting)
{
    HW_TRY(lay_conductivity(from, self));
    HW_TRY(lay_key(from, "capacity", QUANTITY_POSITIVE | QUANTITY_TRANSIENT, &self->capacity));
    return lay_melting(from, self, melting);
}

hw_status substance_read(quantity_reader *reader, const region_list *regions, substance *self)
{
    enum { INITIAL_FLAGS = QUANTITY_LINEAR | QUANTITY_TRANSIENT };
    formula_pool *pool = reader->shape->pool;
    *self = (substance){.heats = formula_pool_allocate(pool, regions->count, sizeof *self->heats)};
    melting_state melting = {.range = formula_number(pool, 0)};
    const layer material = {reader, "material", NULL};
    HW_TRY(lay_section(&material, self, &melting));
    HW_TRY(lay_key(&material, "source", 0, &self->material_source));
    HW_TRY(lay_key(&(layer){reader, "initial", NULL}, "u", INITIAL_FLAGS, &self->initial));
    for (int number = 0; number < regions->count; number++) {
        const region *own = &regions->list[number];
        const layer from = {reader, own->section, own->on_grid};
        HW_TRY(lay_section(&from, self, &melting));
        HW_TRY(read_heat(&from, own, &self->heats[number]));
        HW_TRY(lay_key(&from, "initial", INITIAL_FLAGS, &self->initial));
    }
    substance_spread_powers(self, regions, pool, NULL);
    self->is_isotropic = true;
    for (int axis = 1; axis < reader->shape->dimensions; axis++)
        self->is_isotropic &= hw_expression_equal(self->conductivity[0].formula, self->conductivity[axis].formula);
    return sort_by_range(reader, &melting, self);
}
