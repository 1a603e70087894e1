/* Forward differentiation of written terms. */
#include "equations/stability/jacobian.h"

#include "program/allocate.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    algebra *terms;
    int dimensions;
    bool bounding;
    jacobian **known; /* by term */
} linearisation;

void jacobian_add(jacobian *self, algebra *terms, coupling added)
{
    if (added.coefficient == ZERO) return;
    for (coupling *next = self->list; next && next < self->list + self->count; next++) {
        if (next->row != added.row || next->column != added.column || next->role != added.role ||
            memcmp(next->powers, added.powers, sizeof added.powers) != 0)
            continue;
        next->coefficient = term_sum(terms, next->coefficient, added.coefficient);
        next->is_enclosed |= added.is_enclosed;
        return;
    }
    self->is_full |= self->count == MOST_COUPLINGS;
    if (self->is_full) return;
    self->list = allocated(reallocarray(self->list, self->count + 1, sizeof added));
    self->list[self->count++] = added;
}

void jacobian_release(jacobian *self)
{
    free(self->list);
}

static const jacobian *linearise(const linearisation *self, int term);

static bool varies(algebra *terms, int term)
{
    return term_uses(terms, term) & (USES_PLACE | USES_FIELD);
}

/* What a difference along an axis makes of a term that varies. */
static int enclose(const linearisation *self, operator_kind kind, int axis, int term)
{
    if (!self->bounding || !varies(self->terms, term)) return term;
    return term_operator(self->terms, (operator_call){kind, axis, 1, .arguments = {term}});
}

/* Add factor * difference(inner). */
static void add_difference(const linearisation *self, jacobian *sum, coupling inner, difference_kind kind, int axis,
                           int factor)
{
    inner.powers[kind][axis]++;
    inner.is_enclosed |= varies(self->terms, inner.coefficient) || varies(self->terms, factor);
    inner.coefficient = term_product(self->terms, factor, enclose(self, OPERATOR_NEARBY, axis, inner.coefficient));
    jacobian_add(sum, self->terms, inner);
}

static void add_differences(const linearisation *self, jacobian *sum, int inner, difference_kind kind, int axis,
                            int factor)
{
    const jacobian *own = linearise(self, inner);
    sum->is_full |= own->is_full;
    for (int i = 0; i < own->count; i++) add_difference(self, sum, own->list[i], kind, axis, factor);
}

/* A change in k carries f along its gradient. Beside the diffusion of the same field that is of no account. */
static void add_diffusion(const linearisation *self, jacobian *sum, operator_call call, int axis)
{
    const int conductivity = call.arguments[0], diffused = call.arguments[1];
    const operator_kind mean = call.kind == OPERATOR_DIFFUSE ? OPERATOR_FACES : OPERATOR_NEARBY;
    add_differences(self, sum, diffused, DIFFERENCE_SECOND, axis, enclose(self, mean, axis, conductivity));
    const jacobian *medium = linearise(self, conductivity), *own = linearise(self, diffused);
    const int gradient = term_operator(self->terms, (operator_call){OPERATOR_FIRST, axis, 1, .arguments = {diffused}});
    for (int i = 0; i < medium->count; i++) {
        bool is_lesser = false;
        for (int j = 0; j < own->count; j++) is_lesser |= own->list[j].column == medium->list[i].column;
        if (!is_lesser || coupling_order(&medium->list[i]) > 0)
            add_difference(self, sum, medium->list[i], DIFFERENCE_FIRST, axis, gradient);
    }
}

static void add_call(const linearisation *self, jacobian *sum, operator_call call, int axis)
{
    const int *arguments = call.arguments;
    if (call.kind == OPERATOR_DIFFUSE || (call.kind == OPERATOR_NESTED && axis == call.axis))
        add_diffusion(self, sum, call, axis);
    if (call.kind == OPERATOR_LAPLACE || (call.kind <= OPERATOR_SECOND && axis == call.axis))
        add_differences(self, sum, arguments[0], call.kind == OPERATOR_FIRST ? DIFFERENCE_FIRST : DIFFERENCE_SECOND,
                        axis, ONE);
    if (call.kind != OPERATOR_ADVECT || axis + 1 >= call.count) return;
    const int speed = enclose(self, OPERATOR_NEARBY, axis, arguments[axis + 1]);
    add_differences(self, sum, arguments[0], DIFFERENCE_UPWIND, axis, TERM(self->terms, "abs(a)", speed));
    const jacobian *velocity = linearise(self, arguments[axis + 1]);
    for (int i = 0; i < velocity->count; i++) {
        coupling next = velocity->list[i];
        const bool is_upwind =
            coupling_order(&next) == 0 && arguments[0] == term_symbol(self->terms, HW_SYMBOL_FIELD, next.column);
        if (is_upwind) next.coefficient = TERM(self->terms, "abs(a*b)", next.coefficient, arguments[0]);
        add_difference(self, sum, next, is_upwind ? DIFFERENCE_UPWIND : DIFFERENCE_FIRST, axis,
                       is_upwind ? ONE : arguments[0]);
    }
}

/* A slope that is infinite at one value, as that of sqrt(u) is at 0, bounds no step. */
static int finite_slope(algebra *terms, int term, hw_node node, int operand)
{
    const int slope = hw_graph_slope(algebra_graph(terms), term, operand);
    return node.kind == HW_NODE_FUNCTION ? TERM(terms, "a - a == 0 ? a : 0", slope) : slope;
}

/* The branch that is not taken may have no value. */
static void add_operand(const linearisation *self, jacobian *sum, int term, hw_node node, int operand)
{
    const jacobian *own = linearise(self, node.operands[operand]);
    const int slope = own->count > 0 ? finite_slope(self->terms, term, node, operand) : ZERO;
    sum->is_full |= own->is_full;
    for (int i = 0; i < own->count && slope != ZERO; i++) {
        coupling next = own->list[i];
        next.coefficient = node.kind == HW_NODE_CHOICE ? TERM(self->terms, "a ? b : 0", slope, next.coefficient)
                                                       : term_product(self->terms, slope, next.coefficient);
        jacobian_add(sum, self->terms, next);
    }
}

static const jacobian *linearise(const linearisation *self, int term)
{
    if (self->known[term]) return self->known[term];
    jacobian *sum = self->known[term] = allocate(1, sizeof *sum);
    const hw_node node = term_node(self->terms, term);
    if (!(term_uses(self->terms, term) & USES_FIELD)) return sum;
    if (term_is_symbol(node, HW_SYMBOL_FIELD))
        jacobian_add(sum, self->terms, (coupling){.column = node.symbol.index, .coefficient = ONE});
    for (int axis = 0; axis < self->dimensions && term_is_symbol(node, SYMBOL_OPERATOR); axis++)
        add_call(self, sum, algebra_call(self->terms, node.symbol.index), axis);
    for (int i = 0; i < node.count; i++) add_operand(self, sum, term, node, i);
    return sum;
}

void jacobian_create(const equation_system *system, bool bounding, jacobian *self)
{
    const int count = hw_graph_count(algebra_graph(system->terms));
    const linearisation how = {system->terms, system->dimensions, bounding, allocate(count, sizeof *how.known)};
    *self = (jacobian){.list = allocate(1, sizeof *self->list)};
    for (int row = 0; row < system->unknown_count; row++) {
        const jacobian *own = linearise(&how, system->unknowns[row].value);
        self->is_full |= own->is_full;
        for (int i = 0; i < own->count; i++) {
            coupling next = own->list[i];
            next.row = row;
            jacobian_add(self, system->terms, next);
        }
    }
    for (int term = 0; term < count; term++) {
        if (how.known[term]) jacobian_release(how.known[term]);
        free(how.known[term]);
    }
    free(how.known);
}
