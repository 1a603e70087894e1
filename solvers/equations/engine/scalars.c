#include "equations/engine/scalars.h"

#include "program/allocate.h"

#include <stdlib.h>

static void add_table(scalar_set *self)
{
    self->list[self->count++] = (hw_scalar){"table", allocate(MOST_SUBSTEPS, sizeof(double)), MOST_SUBSTEPS};
}

void scalars_start(scalar_set *self, algebra *terms)
{
    self->terms = terms;
    for (self->count = 0; self->count < SCALAR_TIME; self->count++)
        self->list[self->count] = (hw_scalar){"number", &self->fixed[self->count], 0};
    while (self->count < SCALAR_INPUTS) add_table(self);
}

void scalars_release(scalar_set *self)
{
    for (int scalar = SCALAR_TIME; scalar < self->count; scalar++) free(scalars_table(self, scalar));
    for (int input = 0; input < self->count - SCALAR_INPUTS; input++) {
        hw_quadrature_destroy(self->inputs[input].jumps);
        hw_expression_destroy(self->inputs[input].value);
    }
}

int scalars_add_input(scalar_set *self, int term)
{
    if (term_is_symbol(term_node(self->terms, term), SYMBOL_TIME)) return SCALAR_TIME;
    for (int scalar = SCALAR_INPUTS; scalar < self->count; scalar++)
        if (self->inputs[scalar - SCALAR_INPUTS].term == term) return scalar;
    if (self->count == MOST_SCALARS) return -1;
    timed_input *input = &self->inputs[self->count - SCALAR_INPUTS];
    *input = (timed_input){term, term_express(self->terms, term), NULL};
    if (term_uses(self->terms, term) & USES_JUMP && hw_quadrature_create(input->value, NULL, &input->jumps) != HW_OK)
        allocated(NULL);
    add_table(self);
    return self->count - 1;
}

void scalars_set_time(const scalar_set *self, hw_index substep, double time)
{
    scalars_table(self, SCALAR_TIME)[substep] = time;
    for (int scalar = SCALAR_INPUTS; scalar < self->count; scalar++)
        scalars_table(self, scalar)[substep] =
            hw_expression_value(self->inputs[scalar - SCALAR_INPUTS].value, (const double[]){0, 0, 0, time});
}

static hw_lattice lattice_during(double start, double end)
{
    return (hw_lattice){.origin[3] = start, .spacing[3] = end - start, .cells = {1, 1, 1, 1}};
}

/* A jump within rounding of an end counts, since the value there may be from either side. */
static bool may_jump(const timed_input *input, double start, double end)
{
    const double slack = 1e-9 * (end - start) + 1e-14 * end;
    const hw_lattice lattice = lattice_during(start - slack, end + slack);
    hw_bounds bounds;
    return input->jumps && hw_quadrature_bounds(input->jumps, &lattice, &bounds) == HW_OK && bounds.surfaces;
}

bool scalars_may_jump(const scalar_set *self, double start, double end)
{
    for (int input = 0; input < self->count - SCALAR_INPUTS; input++)
        if (may_jump(&self->inputs[input], start, end)) return true;
    return false;
}

void scalars_spread_jumps(const scalar_set *self, hw_index first, hw_index count, double start, double end)
{
    for (int scalar = SCALAR_INPUTS; scalar < self->count; scalar++) {
        const timed_input *input = &self->inputs[scalar - SCALAR_INPUTS];
        double mean;
        const hw_means_desc desc = {
            .size = sizeof desc, .lattice = lattice_during(start, end), .hi = {1, 1, 1, 1}, .values = &mean};
        if (!may_jump(input, start, end) || hw_quadrature_means(input->jumps, &desc, &(hw_means_report){0}) != HW_OK)
            continue;
        for (hw_index substep = first; substep < first + count; substep++) scalars_table(self, scalar)[substep] = mean;
    }
}
