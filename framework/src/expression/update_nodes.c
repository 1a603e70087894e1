/* From nodes of an hw_graph to an update. */
#include "expression/offsets.h"
#include "expression/open_graph.h"
#include "expression/update.h"

#include <stdlib.h>

typedef struct {
    const hwi_update_text *given;
    hwi_update *update;
    hwi_builder builder;
} translation;

static bool is_known(const hwi_update_text *given, hw_symbol symbol)
{
    const int counts[HW_SYMBOL_OWN] = {given->readable_count, given->scalar_count, given->dimensions};
    for (int axis = 0; axis < 3; axis++) {
        const int farthest = symbol.kind == HW_SYMBOL_FIELD && axis < given->dimensions ? HWI_FARTHEST_OFFSET : 0;
        if (symbol.offset[axis] < -farthest || symbol.offset[axis] > farthest) return false;
    }
    return symbol.kind >= 0 && symbol.kind < HW_SYMBOL_OWN && symbol.index >= 0 && symbol.index < counts[symbol.kind];
}

static hw_status build_symbol(void *context, hw_symbol symbol, int *node)
{
    translation *self = context;
    const int *offset = symbol.offset;
    if (!is_known(self->given, symbol))
        return hw_error_set(HW_ERR_ARGUMENT, "the stage has no symbol of kind %d and index %d at offset %d,%d,%d.",
                            symbol.kind, symbol.index, offset[0], offset[1], offset[2]);
    if (symbol.kind == HW_SYMBOL_FIELD)
        return hwi_update_add_read(self->update, &self->builder,
                                   (hwi_read){symbol.index, {offset[0], offset[1], offset[2]}}, node);
    *node = symbol.kind == HW_SYMBOL_INDEX
                ? hwi_build_variable(&self->builder, symbol.index, 0)
                : hwi_build_variable(&self->builder, HWI_UNIFORM_BIT, HWI_UNIFORM_SCALARS + symbol.index);
    return HW_OK;
}

hw_status hwi_update_assign(const hwi_update_text *given, const hw_graph *graph, const hw_assignment *assignments,
                            int64_t count, hwi_update *update)
{
    *update = (hwi_update){.dimensions = given->dimensions, .reads = malloc(HWI_MOST_UPDATE_NODES * sizeof(hwi_read))};
    if (!update->reads) return hwi_out_of_memory("a text stage");
    if (!assignments || count < 1 || count > HW_MAX_FIELDS)
        return hw_error_set(HW_ERR_ARGUMENT, "a stage needs 1 to %d assignments.", HW_MAX_FIELDS);
    for (const hw_assignment *next = assignments; next < assignments + count; next++) {
        if (next->target < 0 || next->target >= given->field_count || hwi_update_sets(update, next->target))
            return hw_error_set(HW_ERR_ARGUMENT, "target %d is no field or reduction, or is set twice.", next->target);
        update->results[update->output_count] = next->node;
        update->outputs[update->output_count++] =
            (hwi_argument){.field = next->target, .type = given->types[next->target]};
    }
    translation self = {.given = given, .update = update};
    hw_status status = hwi_graph_copy(graph, update->results, (int)count, &self.builder, build_symbol, &self);
    if (status == HW_OK) status = hwi_update_finish(given, &self.builder, update);
    hwi_builder_release(&self.builder);
    return status;
}
