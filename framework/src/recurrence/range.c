/* The cells that a recurrence computes: those whose references all lie inside the table. */
#include "recurrence/recurrence.h"

#include <stdio.h>
#include <stdlib.h>

/* The cells that must stay fixed at the low and the high end of each axis. */
typedef struct {
    hw_index at[3][2];
} margins;

static margins margins_of(const hwi_sweep_read *read)
{
    margins own;
    for (int axis = 0; axis < 3; axis++) {
        const bool counts_from_1 = hwi_sequence_axis(read->source) == axis;
        own.at[axis][0] = hwi_max(counts_from_1 - read->offset[axis], 0);
        own.at[axis][1] = hwi_max(read->offset[axis], 0);
    }
    return own;
}

static margins join(margins a, margins b, hw_index (*choose)(hw_index, hw_index))
{
    for (int axis = 0; axis < 3; axis++)
        for (int end = 0; end < 2; end++) a.at[axis][end] = choose(a.at[axis][end], b.at[axis][end]);
    return a;
}

/* What a node needs whichever way its conditions on the indices go, and whether it is or holds such a condition. */
typedef struct {
    margins needed;
    bool is_guard;
} finding;

static finding examine(const hwi_formula *rule, const hwi_node *node, const finding *found)
{
    if (hwi_is_formula_read(node)) return (finding){margins_of(&rule->reads[(int)node->number]), false};
    finding of[3] = {0};
    for (int which = 0; which < hwi_operand_count(node->operation); which++) of[which] = found[node->operands[which]];
    const bool is_logic = node->operation == HWI_AND || node->operation == HWI_OR || node->operation == HWI_NOT;
    finding own = {join(join(of[0].needed, of[1].needed, hwi_max), of[2].needed, hwi_max),
                   hwi_is_condition(node->operation) && node->variables && !(node->variables >> HWI_FORMULA_READ_BIT)};
    own.is_guard |= is_logic && (of[0].is_guard || of[1].is_guard);
    if (node->operation == HWI_SELECT && of[0].is_guard)
        own.needed = join(of[0].needed, join(of[1].needed, of[2].needed, hwi_min), hwi_max);
    else if ((is_logic || node->operation == HWI_MULTIPLY) && (of[0].is_guard || of[1].is_guard))
        own.needed = of[!of[0].is_guard].needed;
    return own;
}

typedef struct {
    char text[96];
} reference;

static reference describe(const hwi_sweep_read *read, int dimensions)
{
    reference shown = {"a letter"};
    if (read->source >= HWI_FIRST_SEQUENCE) return shown;
    int used = snprintf(shown.text, sizeof shown.text, read->source == HWI_TABLE_SOURCE ? "cell" : "a map at ");
    for (int axis = dimensions - 1; axis >= 0; axis--)
        used += snprintf(shown.text + used, sizeof shown.text - used, read->offset[axis] ? "%c%c%+lld" : "%c%c",
                         axis == dimensions - 1 ? '[' : ',', hwi_index_name(dimensions, axis),
                         (long long)read->offset[axis]);
    snprintf(shown.text + used, sizeof shown.text - used, "]");
    return shown;
}

/* A condition such as i > 0 looks as if it let the sweep compute row 0, which would silently stay as it started. */
static hw_status check_guards(const hwi_formula *rule, const hwi_sweep_shape *shape)
{
    finding *found = calloc(rule->graph.count, sizeof *found);
    if (!found) return hwi_out_of_memory("a recurrence");
    for (int i = 0; i < rule->graph.count; i++) found[i] = examine(rule, &rule->graph.nodes[i], found);
    const margins needed = found[rule->result].needed;
    free(found);
    for (const hwi_sweep_read *read = rule->reads; read < rule->reads + rule->read_count; read++)
        for (int side = 0; side < 2 * shape->dimensions; side++) {
            const int axis = side / 2, end = side % 2;
            if (margins_of(read).at[axis][end] <= needed.at[axis][end]) continue;
            return hw_error_set(
                HW_ERR_ARGUMENT,
                "%s stands under a condition on i, j or k, but a cell is computed only if all its references lie "
                "inside the table, so those at %c = %lld would be left out. Give the table a fixed edge there, and set "
                "it with start. For a band, keep the references outside the condition, as in (abs(i - j) < 9 ? 0 : "
                "inf) + min(...).",
                describe(read, shape->dimensions).text, hwi_index_name(shape->dimensions, axis),
                (long long)(end ? shape->cells[axis] - 1 - needed.at[axis][end] : needed.at[axis][end]));
        }
    return HW_OK;
}

hw_status hwi_formula_find_range(const hwi_formula *rule, hwi_sweep_shape *shape)
{
    HW_TRY(check_guards(rule, shape));
    margins all = {0};
    for (int read = 0; read < rule->read_count; read++) all = join(all, margins_of(&rule->reads[read]), hwi_max);
    for (int axis = 0; axis < 3; axis++) {
        shape->computed.lo[axis] = all.at[axis][0];
        shape->computed.hi[axis] = shape->cells[axis] - all.at[axis][1];
        if (hwi_box_width(&shape->computed, axis) <= 0)
            return hw_error_set(
                HW_ERR_ARGUMENT,
                "no cell has all its references inside the table: they need at least %lld %s, and it has %lld.",
                (long long)all.at[axis][0] + all.at[axis][1] + 1,
                (const char *[]){"rows", "columns", "layers"}[shape->dimensions - 1 - axis],
                (long long)shape->cells[axis]);
    }
    return HW_OK;
}
