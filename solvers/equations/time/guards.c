/* A function of the fields, a quotient or a comparison may do all its changing where an argument passes 0, as s/(K + s)
 * does when s runs out. A long step could land beyond that with the same rates as it started with, and no estimate
 * would notice. So an argument that has one sign everywhere must approach 0 in stages. */
#include "equations/time/evolution.h"

#include <math.h>

/* A step leaves a guard at least this share of its value, until that is negligible beside the largest that it has had.
 */
static const double least_share = 0.25, negligible = 1e-7;

typedef struct {
    evolution *owner;
    bool is_curved;
} curve_search;

/* It follows the first curve that it meets no further. */
static bool note_curve(void *context, int term, hw_node node)
{
    curve_search *self = context;
    algebra *terms = self->owner->system->terms;
    if (!(term_uses(terms, term) & USES_FIELD)) return false;
    const bool first = term_uses(terms, node.operands[0]) & USES_FIELD,
               second = term_uses(terms, node.operands[1]) & USES_FIELD;
    self->is_curved |= node.kind > HW_NODE_DIVIDE || term_is_symbol(node, SYMBOL_OPERATOR) ||
                       (second && (node.kind == HW_NODE_DIVIDE || (first && node.kind == HW_NODE_MULTIPLY)));
    return !self->is_curved;
}

/* The guards are the largest parts of an argument that are linear in the fields. */
static bool note_argument(void *context, int term, hw_node node)
{
    evolution *self = context;
    curve_search search = {self, false};
    (void)node;
    if (!(term_uses(self->system->terms, term) & USES_FIELD)) return false;
    term_walk(self->system->terms, &term, 1, note_curve, &search);
    if (search.is_curved) return true;
    for (int i = 0; i < self->guard_count; i++)
        if (self->guards[i] == term) return false;
    if (self->guard_count < MOST_GUARDS) self->guards[self->guard_count++] = term;
    return false;
}

static bool note_function(void *context, int term, hw_node node)
{
    evolution *self = context;
    algebra *terms = self->system->terms;
    if (!(term_uses(terms, term) & USES_FIELD)) return false;
    if (node.kind == HW_NODE_FUNCTION) term_walk(terms, node.operands, node.count, note_argument, self);
    if (node.kind == HW_NODE_JUMP && node.count == 2 && term_node(terms, node.operands[0]).kind != HW_NODE_JUMP)
        term_walk(terms, &(int){term_difference(terms, node.operands[0], node.operands[1])}, 1, note_argument, self);
    if (node.kind == HW_NODE_DIVIDE) term_walk(terms, &node.operands[1], 1, note_argument, self);
    return true;
}

static int read_copy(void *context, int term, hw_node node)
{
    const evolution *self = context;
    (void)term;
    if (!term_is_symbol(node, HW_SYMBOL_FIELD)) return NO_TERM;
    return term_symbol(self->system->terms, HW_SYMBOL_FIELD, self->copies[node.symbol.index]);
}

hw_status guards_plan(evolution *self)
{
    const equation_system *system = self->system;
    pass_output outputs[2 * MOST_GUARDS];
    if (system->step > 0) return HW_OK;
    for (int i = 0; i < system->unknown_count; i++)
        term_walk(system->terms, &system->unknowns[i].value, 1, note_function, self);
    if (system->method == METHOD_LEAPFROG) return HW_OK;
    for (int i = 0; i < self->guard_count; i++) {
        const int now = discretise(&self->model.form, self->guards[i]),
                  old = term_rewrite(system->terms, now, read_copy, self);
        outputs[2 * i] = (pass_output){NO_ARRAY, old, HW_REDUCE_EXTREMES};
        outputs[2 * i + 1] =
            (pass_output){NO_ARRAY, term_difference(system->terms, now, term_scale(system->terms, least_share, old)),
                          HW_REDUCE_EXTREMES};
    }
    return pass_add(&self->approach, outputs, 2 * self->guard_count, 2, true);
}

hw_status guards_check(evolution *self, bool *is_hasty)
{
    *is_hasty = false;
    HW_TRY(pass_run(&self->approach, 1));
    for (int i = 0; 2 * i < self->approach.reduction_count; i++) {
        const hw_reduced old = *hw_reduction_read(self->approach.reductions[2 * i]);
        const hw_reduced left = *hw_reduction_read(self->approach.reductions[2 * i + 1]);
        double *size = &self->now.guard_sizes[i];
        *size = fmax(*size, fmax(-old.min, old.max));
        const double slack = fmax(negligible, self->system->type == HW_F32 ? 1e-6 : 0) * *size;
        *is_hasty |= old.max > slack && old.min >= -slack && left.min < -slack;
        *is_hasty |= old.min < -slack && old.max <= slack && left.max > slack;
    }
    return HW_OK;
}
