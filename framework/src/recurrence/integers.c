#include "recurrence/integers.h"

#include <stdlib.h>

static int either(hwi_builder *builder, int a, int b)
{
    return a == b ? a : hwi_build_operation(builder, HWI_OR, a, b, 0);
}

static int fault_of(hwi_builder *builder, hwi_node node, const int *faults, int never)
{
    int of[3] = {never, never, never};
    for (int which = 0; which < hwi_operand_count(node.operation); which++) of[which] = faults[node.operands[which]];
    const int first = node.operands[0], second = node.operands[1];
    switch (node.operation) {
    case HWI_SELECT: return either(builder, of[0], hwi_build_operation(builder, HWI_SELECT, first, of[1], of[2]));
    case HWI_AND: return either(builder, of[0], hwi_build_operation(builder, HWI_SELECT, first, of[1], never));
    case HWI_OR: return either(builder, of[0], hwi_build_operation(builder, HWI_SELECT, first, never, of[1]));
    case HWI_DIVIDE:
    case HWI_MOD: of[2] = hwi_build_operation(builder, HWI_EQUAL, second, never, 0); break;
    case HWI_POWER: of[2] = hwi_build_operation(builder, HWI_LESS, second, never, 0); break;
    default: break;
    }
    return either(builder, either(builder, of[0], of[1]), of[2]);
}

int hwi_build_fault(hwi_builder *builder, int result)
{
    builder->keeps_conditions = false;
    const int never = hwi_build_whole(builder, 0);
    int *faults = calloc(result + 1, sizeof *faults);
    builder->out_of_memory |= !faults;
    for (int i = 0; faults && !builder->out_of_memory && i <= result; i++)
        faults[i] = fault_of(builder, builder->graph.nodes[i], faults, never);
    const int fault = faults ? faults[result] : 0;
    free(faults);
    return fault;
}

static hw_status check_fits(const hwi_node *node)
{
    if (node->operation != HWI_NUMBER || node->whole == (int32_t)node->whole) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%lld does not fit an i32, which ends at 2147483647. Use the type i64.",
                        (long long)node->whole);
}

hw_status hwi_formula_check_numbers(const hwi_formula *formula)
{
    if (formula->type != HW_I32) return HW_OK;
    const hwi_node *nodes = formula->graph.nodes;
    for (const hwi_node *node = nodes; node < nodes + formula->graph.count; node++) {
        if (node->operation == HWI_ADD || node->operation == HWI_SUBTRACT || node->operation == HWI_MULTIPLY) continue;
        for (int which = 0; which < hwi_operand_count(node->operation); which++)
            HW_TRY(check_fits(&nodes[node->operands[which]]));
    }
    return check_fits(&nodes[formula->result]);
}
