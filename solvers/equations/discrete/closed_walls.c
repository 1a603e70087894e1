/* Nothing flows through a field's closed wall: neither by advect, which sees to that itself, nor as the argument of any
 * outermost derivative of its equation. */
#include "equations/discrete/operands.h"

typedef struct {
    discretiser *owner;
    int field, whole;
    unsigned closed, sloped; /* the faces that are closed, and those of them that have a gradient */
    const char *obstacle;
} closure;

/* Only a field's own flow is known to stop at its wall. That of a pressure, say, does not. */
static int close_first(closure *self, int term, operator_call call)
{
    algebra *terms = self->owner->terms;
    const int flow = call.arguments[0], own = term_symbol(terms, HW_SYMBOL_FIELD, self->field);
    int factor, rest;
    if (!(call.closed = self->closed & 3U << 2 * call.axis)) return term;
    const bool is_linear = term_separate(terms, self->whole, term, &factor, &rest);
    const unsigned uses = is_linear ? term_uses(terms, factor) : USES_FIELD, inside = term_uses(terms, flow);
    if (uses & USES_FIELD || (uses & USES_PLACE && !(inside & USES_OPERATOR)))
        self->obstacle = "has a derivative that is not the divergence of a flow. Write that with advect";
    if (!term_contains(terms, flow, own) && operand_closed_faces(self->owner, flow) & call.closed)
        self->obstacle =
            "has another closed field as its flow. For a wall that reflects, give the velocity fixed 0, and "
            "leave the other fields insulated";
    return term_operator(terms, call);
}

static int close_operator(void *context, int term, hw_node node)
{
    closure *self = context;
    algebra *terms = self->owner->terms;
    operator_call call = term_call(terms, node);
    if (call.count == 0) return NO_TERM;
    if (!(term_uses(terms, term) & USES_FIELD) || call.kind == OPERATOR_ADVECT) return term;
    if (call.kind == OPERATOR_FIRST) return close_first(self, term, call);
    for (int i = 0; i < call.count && self->sloped; i++) {
        const unsigned uses = term_uses(terms, call.arguments[i]);
        if (i + 1 < call.count && (!(uses & USES_FIELD) || uses & USES_PLACE)) continue;
        const int mirrored = operand_mirrored_array(self->owner, call.arguments[i], self->closed);
        if (mirrored == NO_TERM) self->obstacle = "has other walls that are neither closed, insulated nor periodic";
        call.arguments[i] = mirrored == NO_TERM ? call.arguments[i] : mirrored;
    }
    return term_operator(terms, call);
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
        how.sloped |= (unsigned)(own->edges[face].kind == EDGE_GRADIENT) << face;
    }
    if (key) *term = term_rewrite(self->terms, *term, close_operator, &how);
    return how.obstacle ? run_file_error(self->system->file, key, "cannot be met: the equation of %s %s.", own->name,
                                         how.obstacle)
                        : HW_OK;
}
