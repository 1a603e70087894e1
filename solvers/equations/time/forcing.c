#include "equations/time/forcing.h"

#include "program/allocate.h"

#include <halowave/quadrature.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    int term;
    hw_expression *expression;
    hw_quadrature *quadrature;
    double range;
} forcing;

struct forcing_watch {
    const equation_system *system;
    forcing *list;
    int count;
    double end;
};

static hw_lattice lattice_during(const forcing_watch *self, const forcing *each, double start, double end)
{
    const equation_system *system = self->system;
    hw_lattice lattice = {.origin[3] = start, .spacing[3] = end - start, .cells = {1, 1, 1, 1}};
    for (int axis = 0; axis < system->dimensions; axis++) {
        if (!hw_expression_uses(each->expression, axis)) continue;
        lattice.origin[axis] = system->grid.origin[axis];
        lattice.spacing[axis] = system->spacing[axis];
        lattice.cells[axis] = system->grid.cells[axis];
    }
    return lattice;
}

static void add_forcing(forcing_watch *self, int term)
{
    for (int i = 0; i < self->count; i++)
        if (self->list[i].term == term) return;
    self->list = allocated(reallocarray(self->list, self->count + 1, sizeof *self->list));
    forcing *added = &self->list[self->count++];
    *added = (forcing){term, term_express(self->system->terms, term), NULL, 0};
    if (hw_quadrature_create(added->expression, NULL, &added->quadrature) != HW_OK) allocated(NULL);
    const hw_lattice lattice = lattice_during(self, added, 0, self->end);
    double range[2] = {INFINITY, -INFINITY};
    if (hw_quadrature_range(added->quadrature, &lattice, range) == HW_OK) added->range = range[1] - range[0];
}

/* Factors and addends that vary in space too are watched apart, which is far cheaper. */
static bool find_forcings(void *context, int term, hw_node node)
{
    forcing_watch *self = context;
    algebra *terms = self->system->terms;
    const unsigned uses = term_uses(terms, term);
    if (!(uses & USES_TIME)) return false;
    if (term_is_symbol(node, SYMBOL_OPERATOR)) {
        const operator_call call = algebra_call(terms, node.symbol.index);
        for (int i = 0; i < call.count; i++)
            term_walk(terms, &(int){term_regroup(terms, call.arguments[i])}, 1, find_forcings, self);
    }
    if (uses & (USES_MAP | USES_FIELD | USES_OPERATOR)) return true;
    if (uses & USES_AXES && node.kind <= HW_NODE_MULTIPLY) return true;
    add_forcing(self, term);
    return false;
}

forcing_watch *forcing_watch_create(const equation_system *system, double end)
{
    forcing_watch *self = allocate(1, sizeof *self);
    *self = (forcing_watch){.system = system, .end = end};
    for (const unknown *next = system->unknowns; next < system->unknowns + system->unknown_count && end > 0; next++) {
        int terms[7] = {term_regroup(system->terms, next->value)};
        for (int face = 0; face < 6 && next < system->unknowns + system->field_count; face++)
            if (next->edges[face].kind != EDGE_ABSORBING)
                terms[face + 1] = term_regroup(system->terms, next->edges[face].value);
        term_walk(system->terms, terms, 7, find_forcings, self);
    }
    if (self->count > 0) return self;
    free(self);
    return NULL;
}

void forcing_watch_destroy(forcing_watch *self)
{
    if (!self) return;
    for (int i = 0; i < self->count; i++) {
        hw_quadrature_destroy(self->list[i].quadrature);
        hw_expression_destroy(self->list[i].expression);
    }
    free(self->list);
    free(self);
}

static int take_break(void *earliest, double time)
{
    *(double *)earliest = time;
    return 1;
}

/* Breaks that cannot be told apart are left to the control of the error. */
double forcing_watch_next_break(const forcing_watch *self, double start, double end)
{
    for (int i = 0; self && i < self->count; i++) {
        const hw_lattice lattice = lattice_during(self, &self->list[i], start * (1 + 1e-10), end);
        double found = end;
        if (lattice.spacing[3] > 0 &&
            hw_quadrature_breaks(self->list[i].quadrature, &lattice, take_break, &found) == HW_OK)
            end = found < end * (1 - 1e-10) ? found : end;
    }
    return end;
}

double forcing_watch_pace(const forcing_watch *self, double start, double end, double share)
{
    double longest = end - start;
    for (int i = 0; self && i < self->count; i++) {
        const forcing *each = &self->list[i];
        const hw_pace_desc desc = {.size = sizeof desc,
                                   .lattice = lattice_during(self, each, start, end),
                                   .order = 1,
                                   .allowance = share * each->range,
                                   .longest = longest,
                                   .shortest = 1e-9 * (end - start)};
        double step;
        if (each->range > 0 && each->range < INFINITY && hw_quadrature_pace(each->quadrature, &desc, &step) == HW_OK &&
            step > desc.shortest)
            longest = fmin(longest, step);
    }
    return longest < end - start ? longest : INFINITY;
}
