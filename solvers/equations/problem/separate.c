/* Finding a symbol in a term, and taking it out. */
#include "equations/problem/terms.h"

#include "program/allocate.h"

#include <stdlib.h>

/* For free(). By term, up to `last`: whether it has the part. */
static bool *find_holders(const algebra *self, int last, int part)
{
    bool *holds = allocate(last + 1, sizeof *holds);
    for (int term = part; term <= last; term++) {
        const hw_node node = term_node(self, term);
        const operator_call call = term_call(self, node);
        holds[term] = term == part;
        for (int i = 0; i < node.count; i++) holds[term] |= holds[node.operands[i]];
        for (int i = 0; i < call.count; i++) holds[term] |= holds[call.arguments[i]];
    }
    return holds;
}

bool term_contains(algebra *self, int term, int part)
{
    bool *holds = find_holders(self, term, part);
    const bool found = holds[term];
    free(holds);
    return found;
}

typedef struct {
    algebra *terms;
    int symbol;
    const bool *holds;
    int (*parts)[2]; /* by term: its factor and its rest, each plus one */
} separation;

/* Which operands of a linear operation are split. A product splits the one that has the symbol. */
static unsigned operands_to_split(const separation *self, hw_node node)
{
    switch (node.kind) {
    case HW_NODE_NEGATE:
    case HW_NODE_DIVIDE: return 1;
    case HW_NODE_ADD:
    case HW_NODE_SUBTRACT: return 3;
    case HW_NODE_MULTIPLY: return self->holds[node.operands[0]] ? 1 : 2;
    case HW_NODE_CHOICE: return 6;
    default: return 0;
    }
}

static bool separate(const separation *self, int term, int *factor, int *rest)
{
    int *known = self->parts[term], factors[3] = {0}, rests[3] = {0};
    if (!self->holds[term] || term == self->symbol) {
        known[0] = 1 + (self->holds[term] ? ONE : ZERO);
        known[1] = 1 + (self->holds[term] ? ZERO : term);
    } else if (!known[0]) {
        const hw_node node = term_node(self->terms, term);
        const unsigned split = operands_to_split(self, node);
        for (int i = 0; i < node.count; i++) {
            const int operand = factors[i] = rests[i] = node.operands[i];
            if (split >> i & 1 ? !separate(self, operand, &factors[i], &rests[i]) : self->holds[operand]) return false;
        }
        if (!split) return false;
        known[0] = 1 + term_rebuild(self->terms, term, factors);
        known[1] = 1 + term_rebuild(self->terms, term, rests);
    }
    *factor = known[0] - 1;
    *rest = known[1] - 1;
    return true;
}

bool term_separate(algebra *self, int term, int symbol, int *factor, int *rest)
{
    bool *holds = find_holders(self, term, symbol);
    const separation how = {self, symbol, holds, allocate(term + 1, sizeof *how.parts)};
    const bool is_linear = separate(&how, term, factor, rest);
    free(how.parts);
    free(holds);
    return is_linear;
}
