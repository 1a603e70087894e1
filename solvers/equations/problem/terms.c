#include "equations/problem/terms.h"

#include "program/allocate.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    unsigned uses;
    term_factors factors; /* `uniform` is NO_TERM until they are needed */
} term_facts;

typedef struct {
    const char *text;
    hw_expression *expression;
} pattern;

struct algebra {
    hw_graph *graph;
    term_facts *facts;
    int known, capacity;
    operator_call *calls;
    pattern *patterns;
    int call_count, pattern_count;
};

algebra *algebra_create(void)
{
    algebra *self = allocate(1, sizeof *self);
    hw_graph_create(&self->graph);
    hw_graph_number(allocated(self->graph), 1);
    return self;
}

void algebra_destroy(algebra *self)
{
    if (!self) return;
    for (int i = 0; i < self->pattern_count; i++) hw_expression_destroy(self->patterns[i].expression);
    hw_graph_destroy(self->graph);
    free(self->patterns);
    free(self->calls);
    free(self->facts);
    free(self);
}

hw_graph *algebra_graph(const algebra *self)
{
    return self->graph;
}

int algebra_call_count(const algebra *self)
{
    return self->call_count;
}

operator_call algebra_call(const algebra *self, int index)
{
    return self->calls[index];
}

operator_call term_call(const algebra *self, hw_node node)
{
    return term_is_symbol(node, SYMBOL_OPERATOR) ? self->calls[node.symbol.index] : (operator_call){0};
}

hw_node term_node(const algebra *self, int term)
{
    return hw_graph_node(self->graph, term);
}

static unsigned call_uses(const algebra *self, operator_call call)
{
    unsigned uses = USES_OPERATOR | (call.kind == OPERATOR_ADVECT ? USES_ADVECTION : 0);
    for (int i = 0; i < call.count; i++) uses |= self->facts[call.arguments[i]].uses;
    return call.kind == OPERATOR_DELTA ? uses | ((1U << call.count) - 1) : uses;
}

static unsigned symbol_uses(const algebra *self, hw_symbol symbol)
{
    switch (symbol.kind) {
    case HW_SYMBOL_FIELD: return USES_FIELD;
    case HW_SYMBOL_SCALAR: return USES_SCALAR;
    case SYMBOL_TIME: return USES_TIME;
    case SYMBOL_MAP: return USES_MAP;
    case SYMBOL_COEFFICIENT: return USES_COEFFICIENT;
    case SYMBOL_OPERATOR: return call_uses(self, self->calls[symbol.index]);
    default: return 1U << (symbol.index & COORDINATE_AXIS);
    }
}

unsigned term_uses(algebra *self, int term)
{
    if (term >= self->capacity)
        self->facts = allocated(reallocarray(self->facts, self->capacity = 2 * term + 64, sizeof *self->facts));
    for (; self->known <= term; self->known++) {
        const hw_node node = term_node(self, self->known);
        unsigned uses = node.kind == HW_NODE_SYMBOL ? symbol_uses(self, node.symbol) : 0;
        for (int i = 0; i < node.count; i++) uses |= self->facts[node.operands[i]].uses;
        if (node.kind == HW_NODE_FUNCTION) uses |= USES_FUNCTION;
        if (node.kind == HW_NODE_JUMP) uses |= USES_JUMP | (uses & USES_FIELD ? USES_JUMP_IN_FIELD : 0);
        self->facts[self->known] = (term_facts){uses, {NO_TERM, ONE, ONE}};
    }
    return self->facts[term].uses;
}

int term_number(algebra *self, double number)
{
    return hw_graph_number(self->graph, number);
}

int term_symbol(algebra *self, int kind, int index)
{
    return hw_graph_symbol(self->graph, (hw_symbol){kind, index, {0}});
}

int term_operator(algebra *self, operator_call call)
{
    int index = 0;
    while (index < self->call_count && memcmp(&self->calls[index], &call, sizeof call) != 0) index++;
    if (index == self->call_count) {
        self->calls = allocated(reallocarray(self->calls, ++self->call_count, sizeof call));
        self->calls[index] = call;
    }
    return term_symbol(self, SYMBOL_OPERATOR, index);
}

int term_compose(algebra *self, const char *text, const int *terms)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", NULL};
    int index = 0;
    while (index < self->pattern_count && self->patterns[index].text != text) index++;
    if (index == self->pattern_count) {
        hw_expression *expression;
        hw_expression_create(&(hw_expression_desc){sizeof(hw_expression_desc), text, .variables = names}, &expression);
        self->patterns = allocated(reallocarray(self->patterns, ++self->pattern_count, sizeof *self->patterns));
        self->patterns[index] = (pattern){text, allocated(expression)};
    }
    return hw_graph_call(self->graph, self->patterns[index].expression, terms);
}

int term_sum(algebra *self, int a, int b)
{
    return a == ZERO ? b : b == ZERO ? a : TERM(self, "a + b", a, b);
}

int term_difference(algebra *self, int a, int b)
{
    return b == ZERO ? a : TERM(self, a == ZERO ? "-b" : "a - b", a, b);
}

int term_product(algebra *self, int a, int b)
{
    return a == ZERO || b == ZERO ? ZERO : a == ONE ? b : b == ONE ? a : TERM(self, "a*b", a, b);
}

int term_quotient(algebra *self, int a, int b)
{
    return a == ZERO || b == ONE ? a : TERM(self, "a/b", a, b);
}

int term_scale(algebra *self, double factor, int term)
{
    return term_product(self, term_number(self, factor), term);
}

int term_rebuild(algebra *self, int term, const int operands[3])
{
    switch (term_node(self, term).kind) {
    case HW_NODE_NEGATE: return term_difference(self, ZERO, operands[0]);
    case HW_NODE_ADD: return term_sum(self, operands[0], operands[1]);
    case HW_NODE_SUBTRACT: return term_difference(self, operands[0], operands[1]);
    case HW_NODE_MULTIPLY: return term_product(self, operands[0], operands[1]);
    case HW_NODE_DIVIDE: return term_quotient(self, operands[0], operands[1]);
    default: return hw_graph_rebuild(self->graph, term, operands);
    }
}

typedef struct {
    algebra *terms;
    term_rule *replace;
    void *context;
    bool regroups;
    int *done; /* by term: its replacement plus one */
} rewriting;

static int rewrite(const rewriting *self, int term)
{
    if (self->done[term]) return self->done[term] - 1;
    hw_node node = term_node(self->terms, term);
    int result = self->replace ? self->replace(self->context, term, node) : NO_TERM;
    if (result == NO_TERM) {
        for (int i = 0; i < node.count; i++) node.operands[i] = rewrite(self, node.operands[i]);
        result = node.count > 0 ? term_rebuild(self->terms, term, node.operands) : term;
    }
    if (self->regroups && (node.kind == HW_NODE_MULTIPLY || node.kind == HW_NODE_DIVIDE)) {
        const term_factors parts = term_factorise(self->terms, result);
        result = term_product(self->terms, term_product(self->terms, parts.uniform, parts.steady), parts.rest);
    }
    self->done[term] = result + 1;
    return result;
}

static int rewrite_whole(rewriting how, int term)
{
    how.done = allocate(term + 1, sizeof *how.done);
    const int result = rewrite(&how, term);
    free(how.done);
    return result;
}

int term_rewrite(algebra *self, int term, term_rule *replace, void *context)
{
    return rewrite_whole((rewriting){self, replace, context, false, NULL}, term);
}

int term_regroup(algebra *self, int term)
{
    return rewrite_whole((rewriting){self, NULL, NULL, true, NULL}, term);
}

static void walk(algebra *self, const int *terms, int count, bool is_deep,
                 bool (*visit)(void *context, int term, hw_node node), void *context)
{
    int last = 0;
    for (int i = 0; i < count; i++) last = terms[i] > last ? terms[i] : last;
    bool *is_reached = allocate(last + 1, sizeof *is_reached);
    for (int i = 0; i < count; i++) is_reached[terms[i]] = true;
    for (int term = last; term >= 0; term--) {
        if (!is_reached[term]) continue;
        const hw_node node = term_node(self, term);
        if (!visit(context, term, node)) continue;
        for (int i = 0; i < node.count; i++) is_reached[node.operands[i]] = true;
        const operator_call call = is_deep ? term_call(self, node) : (operator_call){0};
        for (int i = 0; i < call.count; i++) is_reached[call.arguments[i]] = true;
    }
    free(is_reached);
}

void term_walk(algebra *self, const int *terms, int count, bool (*visit)(void *context, int term, hw_node node),
               void *context)
{
    walk(self, terms, count, false, visit, context);
}

void term_walk_deep(algebra *self, int term, bool (*visit)(void *context, int term, hw_node node), void *context)
{
    walk(self, &term, 1, true, visit, context);
}

term_factors term_factorise(algebra *self, int term)
{
    const unsigned uses = term_uses(self, term);
    if (self->facts[term].factors.uniform != NO_TERM) return self->facts[term].factors;
    const hw_node node = term_node(self, term);
    term_factors parts = {ONE, ONE, ONE};
    if (!(uses & (USES_PLACE | USES_FIELD))) {
        parts.uniform = term;
    } else if (node.kind == HW_NODE_NEGATE) {
        parts = term_factorise(self, node.operands[0]);
        parts.uniform = term_difference(self, ZERO, parts.uniform);
    } else if (node.kind == HW_NODE_MULTIPLY || node.kind == HW_NODE_DIVIDE) {
        int (*const join)(algebra *, int, int) = node.kind == HW_NODE_DIVIDE ? term_quotient : term_product;
        const term_factors a = term_factorise(self, node.operands[0]), b = term_factorise(self, node.operands[1]);
        parts.uniform = join(self, a.uniform, b.uniform);
        parts.steady = join(self, a.steady, b.steady);
        parts.rest = join(self, a.rest, b.rest);
    } else {
        *(uses & USES_CHANGE ? &parts.rest : &parts.steady) = term;
    }
    return self->facts[term].factors = parts;
}

static int number_variable(void *unused, hw_symbol symbol)
{
    (void)unused;
    return symbol.kind == SYMBOL_COORDINATE && symbol.index <= 2 ? symbol.index : symbol.kind == SYMBOL_TIME ? 3 : 4;
}

hw_expression *term_express(algebra *self, int term)
{
    hw_expression *expression;
    hw_graph_express(self->graph, term, number_variable, NULL, &expression);
    return allocated(expression);
}
