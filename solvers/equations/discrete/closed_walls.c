/* Nothing flows through a field's closed wall, by any outermost operator of its equation. */
#include "equations/discrete/operands.h"

typedef struct {
    discretiser *owner;
    int field, whole;
    int current, axis;       /* of the operator being closed */
    unsigned closed, kinked; /* the second are those at which a mirror image of the field need not be smooth */
    const char *obstacle;
} closure;

static unsigned faces_of(operator_call call)
{
    return operator_has_axis(call) ? 3U << 2 * call.axis : call.kind == OPERATOR_DELTA ? 0 : EVERY_FACE;
}

/* The faces through which an operator may carry something. */
static unsigned open_faces(discretiser *self, operator_call call)
{
    unsigned faces = faces_of(call), even = EVERY_FACE;
    if (call.kind == OPERATOR_FIRST || call.kind == OPERATOR_DELTA) return faces;
    if (call.kind == OPERATOR_ADVECT) return faces & ~operand_closed_faces(self, call.arguments[0]);
    if (call.kind == OPERATOR_DIFFUSE) call.arguments[0] = operand_mirror(self, call.arguments[0], EVERY_FACE);
    for (int i = self->system->order == 2 ? call.count - 1 : 0; i < call.count; i++)
        even &= operand_even_faces(self, call.arguments[i]);
    return faces & ~even;
}

/* A potential with derivatives of its own is cheaper as a mirrored array than computed for each neighbour. */
static operator_call store_potential(discretiser *self, operator_call call)
{
    int *potential = &call.arguments[call.count - 1];
    const unsigned uses = term_uses(self->terms, *potential);
    if (call.kind == OPERATOR_FIRST || call.kind == OPERATOR_ADVECT || !(uses & USES_FIELD && uses & USES_OPERATOR) ||
        (operand_even_faces(self, *potential) | call.closed) != EVERY_FACE)
        return call;
    *potential = discretiser_add_array(self, ARRAY_DERIVED, discretise(self, *potential), NULL);
    if (self->system->order == 2) call.closed &= open_faces(self, call);
    return call;
}

/* Where a tensor's flow stops, the field has a gradient, which a mirror would hide from the flow along the wall. A wave
 * keeps the mirror, with which it keeps its energy. */
static int free_cross_term(void *context, int term, hw_node node)
{
    const closure *self = context;
    algebra *terms = self->owner->terms;
    const equation_system *system = self->owner->system;
    const unknown *own = &system->unknowns[self->field];
    operator_call call = term_call(terms, node);
    if (call.count == 0) return NO_TERM;
    if (call.kind != OPERATOR_FIRST || call.axis == self->axis || own->partner >= 0 ||
        system->grid.cells[call.axis] < 2 ||
        !term_contains(terms, call.arguments[0], term_symbol(terms, HW_SYMBOL_FIELD, self->field)))
        return term;
    for (int face = 2 * call.axis; face < 2 * call.axis + 2; face++)
        call.one_sided |= (unsigned)(own->edges[face].is_closed && own->edges[face].kind == EDGE_INSULATED) << face;
    return term_operator(terms, call);
}

static int hide_enclosing_operator(void *context, int term, hw_node node)
{
    const closure *self = context;
    algebra *terms = self->owner->terms;
    if (term_call(terms, node).count == 0) return NO_TERM;
    const bool encloses = term != self->current && term_contains(terms, term, self->current);
    return encloses ? term_symbol(terms, HW_SYMBOL_FIELD, self->field) : term;
}

/* What the factor of an outermost operator uses. One that is not linear counts as a field. */
static unsigned factor_uses(closure *self, int term)
{
    algebra *terms = self->owner->terms;
    int factor, rest;
    self->current = term;
    const int outline = term_rewrite(terms, self->whole, hide_enclosing_operator, self);
    return term_separate(terms, outline, term, &factor, &rest) ? term_uses(terms, factor) : USES_FIELD;
}

static int close_operator(void *context, int term, hw_node node)
{
    closure *self = context;
    algebra *terms = self->owner->terms;
    operator_call call = term_call(terms, node);
    if (call.count == 0) return NO_TERM;
    const int flow = call.arguments[0];
    const unsigned outside = factor_uses(self, term), open = self->closed & open_faces(self->owner, call);
    if (outside & USES_FIELD && !(term_uses(terms, term) & USES_FIELD)) return term; /* a coefficient */
    self->kinked |= call.kind == OPERATOR_ADVECT ? self->closed : open;
    call.closed = open | (self->owner->system->order > 2 ? self->kinked & faces_of(call) : 0);
    self->axis = call.axis;
    if (call.kind == OPERATOR_FIRST) call.arguments[0] = term_rewrite(terms, flow, free_cross_term, self);
    if (!open) return term_operator(terms, call);
    const bool is_first = call.kind == OPERATOR_FIRST;
    if (outside & USES_FIELD || (is_first && outside & USES_PLACE && !(term_uses(terms, flow) & USES_OPERATOR)))
        self->obstacle = "has a derivative that is not the divergence of a flow. Write that with advect or diffuse, or "
                         "make this field's wall insulated";
    /* Only a field's own flow is known to stop at its wall. That of a pressure, say, does not. */
    if (is_first && !term_contains(terms, flow, term_symbol(terms, HW_SYMBOL_FIELD, self->field)) &&
        operand_closed_faces(self->owner, flow) & call.closed)
        self->obstacle =
            "has another closed field as its flow. For a wall that reflects, give the velocity fixed 0, and "
            "leave the other fields insulated";
    return term_operator(terms, store_potential(self->owner, call));
}

typedef struct {
    algebra *terms;
    int field;
    bool is_closed, is_felt;
} gradient_search;

static bool note_gradient(void *context, int term, hw_node node)
{
    gradient_search *self = context;
    const operator_call call = term_call(self->terms, node);
    for (int i = 0; i < call.count; i++)
        if (!self->is_closed || term_uses(self->terms, call.arguments[i]) & USES_OPERATOR)
            self->is_felt |= term_contains(self->terms, call.arguments[i], self->field);
    return term_uses(self->terms, term) & USES_OPERATOR;
}

static bool is_gradient_felt(const equation_system *system, int field, int face)
{
    gradient_search search = {system->terms, .field = term_symbol(system->terms, HW_SYMBOL_FIELD, field)};
    for (int i = 0; i < system->unknown_count; i++) {
        search.is_closed = system->unknowns[i].edges[face].is_closed;
        term_walk(system->terms, &system->unknowns[i].value, 1, note_gradient, &search);
    }
    return search.is_felt;
}

hw_status discretiser_close_walls(discretiser *self, int field, int *term)
{
    const unknown *own = &self->system->unknowns[field];
    closure how = {.owner = self, .field = field, .whole = *term};
    const char *key = NULL;
    for (int face = 0; face < 6; face++) {
        if (!own->edges[face].is_closed) continue;
        key = own->edges[face].key;
        if (own->edges[face].kind == EDGE_GRADIENT && !is_gradient_felt(self->system, field, face))
            return run_file_error(self->system->file, key,
                                  "has no effect: %s has a gradient only in flows that are closed there. Use gradient, "
                                  "or make the other field's wall insulated.",
                                  own->name);
        how.closed |= 1U << face;
    }
    if (!key) return HW_OK;
    term_rewrite(self->terms, *term, close_operator, &how); /* to find all the kinks */
    *term = term_rewrite(self->terms, *term, close_operator, &how);
    return how.obstacle ? run_file_error(self->system->file, key, "cannot be met: the equation of %s %s.", own->name,
                                         how.obstacle)
                        : HW_OK;
}
