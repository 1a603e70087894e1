#include "equations/model.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

hw_status model_refuse_size(const equation_model *self)
{
    return run_file_error(
        self->system->file, self->system->method == METHOD_UPDATES ? "[updates]" : "[equations]",
        "is too large. On the grid, one line may take 4000 operations and read 32 arrays: its fields, "
        "and each coefficient or source that varies in space. Lower grid.order, or merge some of "
        "those.");
}

hw_status model_check_size(const equation_model *self)
{
    const bool fits =
        !self->form.is_full && !self->couplings.is_full && hw_graph_check(algebra_graph(self->form.terms)) == HW_OK;
    return fits ? HW_OK : model_refuse_size(self);
}

/* Whether the point is a constant, with none of its cells in a layer. */
static bool find_position(const equation_system *system, operator_call call, double position[3])
{
    for (int axis = 0; axis < call.count; axis++) {
        const hw_node place = term_node(system->terms, call.arguments[axis]);
        if (place.kind != HW_NODE_NUMBER) return false;
        position[axis] = place.number;
        for (int face = 2 * axis; face < 2 * axis + 2; face++) {
            const double width = system->unknowns[call.axis].edges[face].width;
            const double margin = system_point_reach(system, axis) * system->spacing[axis];
            if (width > 0 && fabs(place.number - system_wall_place(system, face)) < width + margin) return false;
        }
    }
    return true;
}

/* The written term without the sources that can be taken out of it. */
static int take_sources(equation_model *self, int field, int term)
{
    algebra *terms = self->system->terms;
    for (int index = 0; index < algebra_call_count(terms); index++) {
        const operator_call call = algebra_call(terms, index);
        const int symbol = term_symbol(terms, SYMBOL_OPERATOR, index);
        point_source source = {.field = field};
        int factor, rest;
        if (call.kind != OPERATOR_DELTA || !term_separate(terms, term, symbol, &factor, &rest) || factor == ZERO)
            continue;
        const term_factors parts = term_factorise(terms, factor);
        if (parts.rest != ONE || !find_position(self->system, call, source.position)) continue;
        source.amplitude = discretise_in_place(&self->form, parts.uniform);
        source.weight = discretise_in_place(&self->form, term_product(terms, parts.steady, symbol));
        self->sources = allocated(reallocarray(self->sources, self->source_count + 1, sizeof source));
        self->sources[self->source_count++] = source;
        term = rest;
    }
    return term;
}

static void discretise_force(equation_model *self, int field, int term)
{
    algebra *terms = self->system->terms;
    const int rate = self->system->unknowns[field].partner;
    int factor, force;
    term_separate(terms, term, term_symbol(terms, HW_SYMBOL_FIELD, rate), &factor, &force);
    self->frictions[field] = discretise(&self->form, term_difference(terms, ZERO, factor));
    bool is_plain = factor == ZERO; /* a probe of the rate needs all of the force */
    for (const reading *probe = self->system->readings; probe < self->system->readings + self->system->reading_count;
         probe++)
        is_plain &= !term_contains(terms, probe->term, term_symbol(terms, HW_SYMBOL_FIELD, rate));
    self->rates[field] = discretise(&self->form, is_plain ? take_sources(self, field, force) : force);
}

typedef struct {
    algebra *terms;
    int first_rate;
} rate_removal;

static int remove_rate(void *context, int term, hw_node node)
{
    const rate_removal *self = context;
    (void)term;
    return term_is_symbol(node, HW_SYMBOL_FIELD) && node.symbol.index >= self->first_rate ? ZERO : NO_TERM;
}

int model_at_rest(const equation_model *self, int term)
{
    algebra *terms = self->system->terms;
    return term_rewrite(terms, term, remove_rate, &(rate_removal){terms, self->system->field_count});
}

/* Leapfrog's rows are the fields' second derivatives. */
static void discretise_couplings(equation_model *self)
{
    const equation_system *system = self->system;
    jacobian written;
    jacobian_create(system, true, &written);
    self->couplings.is_full = written.is_full;
    for (int i = 0; i < written.count; i++) {
        coupling next = written.list[i];
        if (system->method == METHOD_LEAPFROG) {
            if (next.row < system->field_count) continue;
            next.row = system->unknowns[next.row].partner;
            if (next.column >= system->field_count)
                next = (coupling){next.row, next.row, .coefficient = next.coefficient, .role = COUPLING_FRICTION};
            next.coefficient = model_at_rest(self, next.coefficient);
        }
        next.coefficient = discretise(&self->form, next.coefficient);
        jacobian_add(&self->couplings, system->terms, next);
    }
    jacobian_release(&written);
}

static void classify(equation_model *self)
{
    unsigned uses = 0;
    for (coupling *next = self->couplings.list; next < self->couplings.list + self->couplings.count; next++) {
        uses |= term_uses(self->system->terms, next->coefficient);
        next->least = next->most = term_node(self->system->terms, next->coefficient).number;
    }
    for (int i = 0; i < self->system->unknown_count && uses & USES_FIELD; i++) /* they read the ghost cells */
        for (const edge_rule *edge = self->system->unknowns[i].edges; edge < self->system->unknowns[i].edges + 6;
             edge++)
            if (edge->value != NO_TERM) uses |= term_uses(self->system->terms, edge->value) & USES_TIME;
    self->is_linear =
        !(uses & USES_FIELD) && !(self->uses & USES_JUMP_IN_FIELD) && self->system->method != METHOD_UPDATES;
    self->is_timed = uses & USES_TIME;
    self->is_steady = !(uses & USES_CHANGE);
}

hw_status model_create(const equation_system *system, equation_model *self)
{
    const bool is_leapfrog = system->method == METHOD_LEAPFROG;
    *self = (equation_model){.system = system, .rate_count = is_leapfrog ? system->field_count : system->unknown_count};
    self->couplings.list = allocate(1, sizeof *self->couplings.list);
    discretiser_start(&self->form, system);
    for (int i = 0; i < system->unknown_count; i++) self->uses |= term_uses(system->terms, system->unknowns[i].value);
    for (int i = 0; i < self->rate_count; i++) {
        const unknown *own = &system->unknowns[i];
        int term = system->unknowns[is_leapfrog ? own->partner : i].value;
        HW_TRY(discretiser_close_walls(&self->form, i < system->field_count ? i : own->partner, &term));
        if (is_leapfrog)
            discretise_force(self, i, term);
        else
            self->rates[i] = discretise(&self->form, term);
    }
    HW_TRY(model_check_size(self));
    if (system->method != METHOD_UPDATES) {
        discretise_couplings(self);
        HW_TRY(model_add_layers(self));
    }
    classify(self);
    return model_check_size(self);
}

void model_release(equation_model *self)
{
    free(self->sources);
    jacobian_release(&self->couplings);
    discretiser_release(&self->form);
}
