#include "equations/discrete/operands.h"

#include "program/allocate.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    discretiser *owner;
    unsigned faces;
    edge_kind kind;
} wall_change;

static int mirror_coordinate(void *context, int term, hw_node node)
{
    const wall_change *self = context;
    if (!(term_uses(self->owner->terms, term) & (USES_AXES | USES_MAP))) return term;
    if (term_is_symbol(node, SYMBOL_MAP)) {
        node.symbol.index &= ~EXTRAPOLATED;
        return hw_graph_symbol(algebra_graph(self->owner->terms), node.symbol);
    }
    if (!term_is_symbol(node, SYMBOL_COORDINATE)) return NO_TERM;
    const int low = 2 * (node.symbol.index & COORDINATE_AXIS);
    if (system_has_wall(self->owner->system, low)) node.symbol.index |= (int)(self->faces >> low & 3) * MIRRORED_LOW;
    return hw_graph_symbol(algebra_graph(self->owner->terms), node.symbol);
}

int operand_mirror(discretiser *self, int argument, unsigned faces)
{
    return term_rewrite(self->terms, argument, mirror_coordinate, &(wall_change){self, .faces = faces});
}

/* The faces at which the fields of a term are all insulated, and those at which one is fixed, or closed. */
typedef struct {
    discretiser *owner;
    unsigned insulated, fixed, closed;
} wall_survey;

static bool is_insulated(const edge_rule *edge)
{
    return edge->kind == EDGE_INSULATED || edge->kind == EDGE_ABSORBING;
}

static bool note_walls(void *context, int term, hw_node node)
{
    wall_survey *self = context;
    for (int face = 0; face < 6 && term_is_symbol(node, HW_SYMBOL_FIELD); face++) {
        const edge_rule *edge = &self->owner->arrays[node.symbol.index].edges[face];
        self->insulated &= ~((unsigned)!is_insulated(edge) << face);
        self->fixed |= (unsigned)(edge->kind == EDGE_FIXED) << face;
        self->closed |= (unsigned)edge->is_closed << face;
    }
    return term_uses(self->owner->terms, term) & USES_FIELD;
}

/* Of the fields outside its operators. */
static wall_survey survey_walls(discretiser *self, int term)
{
    wall_survey found = {.owner = self};
    term_walk(self->terms, &term, 1, note_walls, &found);
    return found;
}

unsigned operand_closed_faces(discretiser *self, int argument)
{
    return survey_walls(self, argument).closed;
}

static int mirror_where_insulated(discretiser *self, int argument)
{
    if (!(term_uses(self->terms, argument) & USES_FIELD)) return argument;
    wall_survey found = {self, .insulated = EVERY_FACE};
    term_walk_deep(self->terms, argument, note_walls, &found);
    return operand_mirror(self, argument, found.insulated);
}

static int copy_field(void *context, int term, hw_node node)
{
    const wall_change *self = context;
    if (!term_is_symbol(node, HW_SYMBOL_FIELD) || !survey_walls(self->owner, term).fixed) return NO_TERM;
    edge_rule edges[6];
    memcpy(edges, self->owner->arrays[node.symbol.index].edges, sizeof edges);
    for (edge_rule *edge = edges; edge < edges + 6; edge++)
        if (edge->kind == EDGE_FIXED)
            *edge = (edge_rule){self->kind, self->kind == EDGE_GHOST ? edge->value : ZERO, .key = edge->key};
    const int field = term_symbol(self->owner->terms, HW_SYMBOL_FIELD, node.symbol.index);
    node.symbol.index =
        discretiser_array_of(self->owner, discretiser_add_array(self->owner, ARRAY_DERIVED, field, edges));
    return hw_graph_symbol(algebra_graph(self->owner->terms), node.symbol);
}

/* With copies of the fields, whose fixed walls are of another kind. */
static int change_fixed_walls(discretiser *self, int argument, edge_kind kind)
{
    return term_rewrite(self->terms, argument, copy_field, &(wall_change){self, .kind = kind});
}

typedef struct {
    discretiser *owner;
    bool counts_products, is_found;
} curvature_search;

static bool note_curvature(void *context, int term, hw_node node)
{
    curvature_search *self = context;
    if (!(term_uses(self->owner->terms, term) & USES_FIELD)) return false;
    bool is_fixed[3] = {false}, is_curved = node.kind > HW_NODE_CHOICE;
    if (node.kind < HW_NODE_MULTIPLY) return true;
    for (int i = 0; i < node.count; i++) is_fixed[i] = survey_walls(self->owner, node.operands[i]).fixed;
    is_curved &= is_fixed[0] || is_fixed[1] || is_fixed[2];
    is_curved |= node.kind == HW_NODE_DIVIDE && is_fixed[1];
    is_curved |= node.kind == HW_NODE_MULTIPLY && is_fixed[0] && is_fixed[1] && self->counts_products;
    self->is_found |= is_curved;
    return !self->is_found;
}

/* Inside the grid both copies are the field, and twice a value less itself is exact. */
static int reflect_if_curved(discretiser *self, int argument, bool counts_products)
{
    curvature_search search = {self, counts_products, false};
    if (survey_walls(self, argument).fixed) term_walk(self->terms, &argument, 1, note_curvature, &search);
    if (!search.is_found) return argument;
    return TERM(self->terms, "2*a - b", change_fixed_walls(self, argument, EDGE_GHOST),
                change_fixed_walls(self, argument, EDGE_INSULATED));
}

/* Symmetry about a wall. A term that has one at every wall can be an array, whose ghost cells follow from that. */

enum { EVEN = 1, ODD = -1, UNEVEN = 0 };

static int call_parity(discretiser *self, operator_call call, int face, const int *parities)
{
    const int first = parities[call.arguments[0]];
    if (call.kind == OPERATOR_FIRST) return call.axis == face / 2 ? -first : first;
    if (call.kind == OPERATOR_SECOND || call.kind == OPERATOR_LAPLACE) return first;
    const bool is_even_medium =
        first == EVEN || !(term_uses(self->terms, call.arguments[0]) & (USES_FIELD | USES_OPERATOR));
    const bool is_plain = !survey_walls(self, call.arguments[0]).fixed;
    const bool keeps = call.kind == OPERATOR_DIFFUSE ? is_even_medium : call.kind == OPERATOR_NESTED && first == EVEN;
    return keeps && is_plain ? parities[call.arguments[1]] : UNEVEN;
}

static int symbol_parity(discretiser *self, hw_symbol symbol, int face, const int *parities)
{
    if (symbol.kind == SYMBOL_OPERATOR)
        return call_parity(self, algebra_call(self->terms, symbol.index), face, parities);
    if (symbol.kind == SYMBOL_COORDINATE)
        return (symbol.index & COORDINATE_AXIS) != face / 2 || symbol.index & MIRRORED_LOW << face % 2 ? EVEN : UNEVEN;
    if (symbol.offset[face / 2] != 0 || (symbol.kind == SYMBOL_MAP && symbol.index & EXTRAPOLATED)) return UNEVEN;
    if (symbol.kind != HW_SYMBOL_FIELD) return symbol.kind == SYMBOL_COEFFICIENT ? UNEVEN : EVEN;
    const edge_rule *edge = &self->arrays[symbol.index].edges[face];
    return is_insulated(edge) ? EVEN : edge->kind == EDGE_FIXED && edge->value == ZERO ? ODD : UNEVEN;
}

static int node_parity(hw_node node, const int *parities)
{
    const int a = parities[node.operands[0]], b = parities[node.operands[1]];
    if (node.kind == HW_NODE_NEGATE) return a;
    if (node.kind == HW_NODE_ADD || node.kind == HW_NODE_SUBTRACT) return a == b ? a : UNEVEN;
    if (node.kind == HW_NODE_MULTIPLY || node.kind == HW_NODE_DIVIDE) return a * b;
    for (int i = 0; i < node.count; i++)
        if (parities[node.operands[i]] != EVEN) return UNEVEN;
    return EVEN;
}

/* `parities` has room for one a term. */
static int find_parity(discretiser *self, int term, int face, int *parities);

static int unknown_parity(discretiser *self, int term, int face, int *parities)
{
    const hw_node node = term_node(self->terms, term);
    const operator_call call = term_call(self->terms, node);
    for (int i = 0; i < call.count; i++) find_parity(self, call.arguments[i], face, parities);
    for (int i = 0; i < node.count; i++) find_parity(self, node.operands[i], face, parities);
    return node.kind == HW_NODE_SYMBOL ? symbol_parity(self, node.symbol, face, parities) : node_parity(node, parities);
}

enum { NOT_YET_KNOWN = 2 };

static int find_parity(discretiser *self, int term, int face, int *parities)
{
    if (parities[term] == NOT_YET_KNOWN) parities[term] = unknown_parity(self, term, face, parities);
    return parities[term];
}

static int parity_at(discretiser *self, int term, int face, int *parities)
{
    for (int i = 0; i <= term; i++) parities[i] = NOT_YET_KNOWN;
    return system_has_wall(self->system, face) ? find_parity(self, term, face, parities) : EVEN;
}

static bool find_symmetric_walls(discretiser *self, int term, edge_rule edges[6])
{
    int *parities = allocate(term + 1, sizeof *parities), parity = EVEN;
    for (int face = 0; face < 6 && parity != UNEVEN; face++) {
        parity = parity_at(self, term, face, parities);
        edges[face] = (edge_rule){.kind = parity == ODD ? EDGE_FIXED : EDGE_INSULATED};
    }
    free(parities);
    return parity != UNEVEN;
}

/* A function of place that has no value beyond a wall, as sqrt(x) has not, is mirrored there. */
static int guard_function(void *context, int term, hw_node node)
{
    discretiser *self = context;
    const unsigned uses = term_uses(self->terms, term);
    if (!(uses & (USES_AXES | USES_MAP)) || !(uses & USES_FUNCTION)) return term;
    if (uses & (USES_FIELD | USES_COEFFICIENT) || node.kind != HW_NODE_FUNCTION) return NO_TERM;
    const int mirrored = operand_mirror(self, term, EVERY_FACE);
    return mirrored == term ? term : TERM(self->terms, "a - a == 0 ? a : b", term, mirrored);
}

/* What never changes is hoisted later, with its derivatives, and what is costly is computed once for all its uses. */
int operand_as_written(discretiser *self, int argument)
{
    const unsigned uses = term_uses(self->terms, argument);
    edge_rule edges[6];
    if (uses & USES_FIELD && uses & (USES_OPERATOR | USES_FUNCTION) && find_symmetric_walls(self, argument, edges))
        return discretiser_add_array(self, ARRAY_DERIVED, discretise(self, argument), edges);
    const int guarded = term_rewrite(self->terms, discretise_in_place(self, argument), guard_function, self);
    return uses & USES_CHANGE ? discretiser_hoist(self, guarded) : guarded;
}

/* A function of a fixed field is reflected about its value on the wall, and coordinates are mirrored only once. */
unsigned operand_even_faces(discretiser *self, int argument)
{
    const equation_system *system = self->system;
    const int term = mirror_where_insulated(self, argument);
    const unsigned fixed = survey_walls(self, argument).fixed;
    int *parities = allocate(term + 1, sizeof *parities);
    unsigned faces = 0;
    for (int face = 0; face < 6; face++) {
        const bool mirrors = !(fixed >> face & 1) && system->grid.cells[face / 2] >= system->order / 2;
        if (!system_has_wall(system, face) || (mirrors && parity_at(self, term, face, parities) == EVEN))
            faces |= 1U << face;
    }
    free(parities);
    return faces;
}

int operand_of_first_derivative(discretiser *self, int argument)
{
    return operand_as_written(self, reflect_if_curved(self, argument, false));
}

int operand_of_second_derivative(discretiser *self, int argument)
{
    return operand_as_written(self, reflect_if_curved(self, mirror_where_insulated(self, argument), true));
}

int operand_of_flux(discretiser *self, int argument)
{
    return operand_as_written(self, change_fixed_walls(self, mirror_where_insulated(self, argument), EDGE_GHOST));
}

int operand_of_mixture(discretiser *self, int argument)
{
    return discretise(self, change_fixed_walls(self, argument, EDGE_GHOST));
}
