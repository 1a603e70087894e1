/* Which region holds at a place, as expressions. */
#include "diffusion/problem/regions.h"

expression regions_uncovered(const region_list *self, formula_pool *pool, int number)
{
    expression left = self->list[number].on_grid;
    for (number++; number < self->count; number++)
        left = FORMULA(pool, "a and not b", left, self->list[number].on_grid);
    return left;
}

static expression cover(formula_pool *pool, expression where, double label, expression beneath)
{
    return FORMULA(pool, "a ? b : c", where, formula_number(pool, label), beneath);
}

expression regions_body(const region_list *self, formula_pool *pool)
{
    if (!self->has_outside) return NULL;
    expression body = formula_number(pool, 1);
    for (const region *next = self->list; next < self->list + self->count; next++)
        body = FORMULA(pool, next->outside ? "a and not b" : "a or b", body, next->on_grid);
    return body;
}

expression regions_label_outside(const region_list *self, formula_pool *pool)
{
    expression label = formula_number(pool, 0);
    for (int number = 0; number < self->count; number++)
        label = cover(pool, self->list[number].where, self->list[number].outside ? number + 1 : 0, label);
    return label;
}

expression regions_label_wall(const region_list *self, formula_pool *pool, int face)
{
    expression label = formula_number(pool, 0);
    for (int number = 0; number < self->count; number++)
        if (self->list[number].walls[face]) label = cover(pool, self->list[number].where, number + 1, label);
    return cover(pool, regions_label_outside(self, pool), -1, label);
}

static bool is_solid(const region_list *self, const quantity_reader *reader, int number)
{
    static const char *const keys[] = {"conductivity", "conductivity_x", "conductivity_y", "conductivity_z"};
    bool found = self->list[number].contact_count > 0;
    for (int key = 0; key < 4; key++) found |= regions_key(reader, self->list[number].section, keys[key]) != NULL;
    for (const region *other = self->list; other < self->list + self->count; other++)
        for (int which = 0; which < other->contact_count; which++) found |= other->contacts[which].other == number;
    return found;
}

expression regions_label_solid(const region_list *self, const quantity_reader *reader)
{
    formula_pool *pool = reader->shape->pool;
    expression label = formula_number(pool, 0);
    for (int number = 0; number < self->count; number++)
        if (is_solid(self, reader, number)) label = cover(pool, self->list[number].where, number + 1, label);
    return cover(pool, regions_label_outside(self, pool), -1, label);
}
