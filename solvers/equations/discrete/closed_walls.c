/* Nothing flows through a field's closed wall, by any outermost operator of its equation. */
#include "equations/discrete/operands.h"

#include <stdlib.h>

int discretiser_fold(discretiser *self, wall_fold fold, term_at_offset *at, const void *context, int cells)
{
    algebra *terms = self->terms;
    const hw_index count = self->system->grid.cells[fold.axis];
    const unsigned closed = fold.closed >> 2 * fold.axis;
    int met = at(context, fold.axis, cells);
    for (int depth = 0; depth < abs(cells) && depth < count && closed >> (cells > 0) & 1; depth++) {
        const hw_index cell = cells > 0 ? count - 1 - depth : depth;
        hw_index image = cell + cells;
        bool is_negated = false;
        for (; (image < 0 && closed & 1) || (image >= count && closed & 2); is_negated ^= fold.is_odd)
            image = image < 0 ? -1 - image : 2 * count - 1 - image;
        const int inside = at(context, fold.axis, (int)(image - cell));
        met = TERM(terms, "a == b ? c : d", term_symbol(terms, SYMBOL_COORDINATE, fold.axis | COUNTS_CELLS),
                   term_number(terms, (double)cell), is_negated ? term_difference(terms, ZERO, inside) : inside, met);
    }
    return met;
}

typedef struct {
    discretiser *owner;
    int field, whole, current; /* the last is the operator being closed */
    unsigned closed;
    const char *obstacle;
} closure;

/* The faces through which an operator may carry something. To fold it at the others would only cost time. */
static unsigned open_faces(discretiser *self, operator_call call)
{
    const bool has_axis = call.kind == OPERATOR_FIRST || call.kind == OPERATOR_SECOND || call.kind == OPERATOR_NESTED;
    unsigned faces = has_axis ? 3U << 2 * call.axis : EVERY_FACE, even = EVERY_FACE;
    if (call.kind == OPERATOR_DELTA) return 0;
    if (call.kind == OPERATOR_FIRST) return faces;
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
    const edge_rule insulated[6] = {{.kind = EDGE_INSULATED}};
    *potential = discretiser_add_array(self, ARRAY_DERIVED, discretise(self, *potential), insulated);
    call.closed &= open_faces(self, call);
    return call;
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
    if (!(call.closed = self->closed & open_faces(self->owner, call))) return term;
    const int flow = call.arguments[0];
    const unsigned outside = factor_uses(self, term);
    if (outside & USES_FIELD && !(term_uses(terms, term) & USES_FIELD)) return term; /* a coefficient */
    const bool is_first = call.kind == OPERATOR_FIRST;
    if (outside & USES_FIELD || (is_first && outside & USES_PLACE && !(term_uses(terms, flow) & USES_OPERATOR)))
        self->obstacle = "has a derivative that is not the divergence of a flow. Write that with advect or diffuse";
    /* Only a field's own flow is known to stop at its wall. That of a pressure, say, does not. */
    if (is_first && !term_contains(terms, flow, term_symbol(terms, HW_SYMBOL_FIELD, self->field)) &&
        operand_closed_faces(self->owner, flow) & call.closed)
        self->obstacle =
            "has another closed field as its flow. For a wall that reflects, give the velocity fixed 0, and "
            "leave the other fields insulated";
    return term_operator(terms, store_potential(self->owner, call));
}

hw_status discretiser_close_walls(discretiser *self, int field, int *term)
{
    const unknown *own = &self->system->unknowns[field];
    closure how = {.owner = self, .field = field, .whole = *term};
    const char *key = NULL;
    for (int face = 0; face < 6; face++) {
        if (!own->edges[face].is_closed) continue;
        key = own->edges[face].key;
        how.closed |= 1U << face;
    }
    if (key) *term = term_rewrite(self->terms, *term, close_operator, &how);
    return how.obstacle ? run_file_error(self->system->file, key, "cannot be met: the equation of %s %s.", own->name,
                                         how.obstacle)
                        : HW_OK;
}
