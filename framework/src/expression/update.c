/* What every update needs, whatever it is made from: its reads, its stores, its inputs and its precision. */
#include "expression/update.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static hw_status fail_too_long(void)
{
    return hw_error_set(HW_ERR_ARGUMENT, "the limit for a stage is %d operations. Split it into several stages.",
                        HWI_MOST_UPDATE_NODES);
}

hw_status hwi_update_add_read(hwi_update *update, hwi_builder *builder, hwi_read read, int *node)
{
    int which = 0;
    while (which < update->read_count && memcmp(&update->reads[which], &read, sizeof read) != 0) which++;
    if (which == HWI_MOST_UPDATE_NODES) return fail_too_long();
    if (which == update->read_count) update->reads[update->read_count++] = read;
    *node = hwi_build_variable(builder, HWI_READ_BIT, which);
    return HW_OK;
}

bool hwi_update_sets(const hwi_update *update, int field)
{
    for (int i = 0; i < update->output_count; i++)
        if (update->outputs[i].field == field) return true;
    return false;
}

static int build(hwi_builder *builder, hwi_operation operation, int a, int b)
{
    return hwi_build_operation(builder, operation, a, b, 0);
}

static bool integer_range(hw_type type, double *least, double *most)
{
    const bool is_signed = type == HW_I8 || type == HW_I16 || type == HW_I32;
    const double values = ldexp(1, 8 * (int)hw_type_size(type));
    *least = is_signed ? -values / 2 : 0;
    *most = *least + values - 1;
    return type != HW_F64 && type != HW_F32;
}

/* What is stored of a value. An integer is rounded and clamped, so that no conversion is undefined. A value that is
 * only copied is multiplied by 1, so that a subnormal one is flushed like any other result. */
static int build_stored(hwi_builder *builder, int node, hw_type type, bool flush)
{
    double least, most;
    if (builder->out_of_memory) return 0;
    const hwi_operation last = builder->graph.nodes[node].operation;
    if (hwi_is_condition(last)) return node;
    if (integer_range(type, &least, &most)) {
        const int above = build(builder, HWI_MAX, build(builder, HWI_RINT, node, 0), hwi_build_number(builder, least));
        const int clamped = build(builder, HWI_MIN, above, hwi_build_number(builder, most));
        const int is_number = build(builder, HWI_EQUAL, node, node);
        return hwi_build_operation(builder, HWI_SELECT, is_number, clamped, hwi_build_number(builder, 0));
    }
    const bool flushed = last >= HWI_ADD && last <= HWI_DIVIDE;
    return flush && !flushed ? build(builder, HWI_MULTIPLY, node, hwi_build_number(builder, 1)) : node;
}

static void note_reach(hwi_update *update, const hwi_read *read)
{
    hw_index *radii = update->inputs[read->input].radii;
    for (int axis = 0; axis < 3; axis++) radii[axis] = hwi_max(radii[axis], abs(read->offset[axis]));
    update->reads_corners |= !!read->offset[0] + !!read->offset[1] + !!read->offset[2] > 1;
}

/* Only the reads that folding has left in the graph count. */
static hw_status number_inputs(const hwi_update_text *given, hwi_update *update)
{
    for (const hwi_node *node = update->graph.nodes; node < update->graph.nodes + update->graph.count; node++) {
        if (!hwi_node_is_read(node)) continue;
        hwi_read *read = &update->reads[(int)node->number];
        int input = 0;
        while (input < update->input_count && update->inputs[input].field != read->input) input++;
        if (input == HW_MAX_FIELDS)
            return hw_error_set(HW_ERR_ARGUMENT, "a stage reads at most %d fields. Split it into several stages.",
                                HW_MAX_FIELDS);
        if (input == update->input_count)
            update->inputs[update->input_count++] =
                (hwi_argument){.field = read->input, .type = given->types[read->input]};
        read->input = input;
        note_reach(update, read);
    }
    return HW_OK;
}

static bool may_be_in_place(const hwi_update *update)
{
    for (const hwi_argument *input = update->inputs; input < update->inputs + update->input_count; input++)
        for (int i = 0; i < update->output_count; i++)
            if (update->outputs[i].field == input->field && input->radii[0] + input->radii[1] + input->radii[2] == 0)
                return true;
    return false;
}

/* A reduction has no precision of its own. */
static hw_status choose_precision(const hwi_update_text *given, hwi_update *update)
{
    bool has_floats = false, needs_doubles = false;
    for (int i = 0; i < update->input_count + update->output_count; i++) {
        const hwi_argument *used =
            i < update->input_count ? &update->inputs[i] : &update->outputs[i - update->input_count];
        if (used->field >= given->readable_count) continue;
        if (used->type == HW_I64)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "field '%.64s' holds 64-bit integers, which a text stage's doubles would round. Use "
                                "HW_I32 or HW_F64, or write the kernel in C.",
                                given->field_names[used->field]);
        has_floats |= used->type == HW_F32;
        needs_doubles |= used->type != HW_F32 && hw_type_size(used->type) > 2;
    }
    update->single = has_floats && !needs_doubles;
    return HW_OK;
}

hw_status hwi_update_finish(const hwi_update_text *given, hwi_builder *builder, hwi_update *update)
{
    for (int field = given->readable_count; field < given->field_count; field++)
        if (!hwi_update_sets(update, field))
            return hw_error_set(HW_ERR_ARGUMENT,
                                "the text gives reduction '%.64s' no value. Assign to it, or leave it out.",
                                given->field_names[field]);
    for (int i = 0; i < update->output_count; i++)
        update->results[i] =
            build_stored(builder, update->results[i], update->outputs[i].type, given->flush_subnormals);
    HW_TRY(hwi_builder_finish(builder, update->results, update->output_count, &update->graph));
    if (update->graph.count > HWI_MOST_UPDATE_NODES) return fail_too_long();
    HW_TRY(number_inputs(given, update));
    update->in_place = may_be_in_place(update);
    return choose_precision(given, update);
}

hw_status hwi_update_from_graph(const hwi_graph *graph, hwi_update *update)
{
    _Static_assert((int)HW_EXPRESSION_MAX_VARIABLES <= (int)HW_MAX_FIELDS, "each variable is an input");
    *update = (hwi_update){.graph = {calloc(graph->count, sizeof(hwi_node)), graph->count},
                           .reads = calloc(HW_EXPRESSION_MAX_VARIABLES, sizeof(hwi_read)),
                           .dimensions = 1,
                           .in_place = true,
                           .output_count = 1,
                           .outputs = {{.type = HW_F64}},
                           .results = {graph->count - 1}};
    if (!update->graph.nodes || !update->reads) return hwi_out_of_memory("an expression");
    for (int i = 0; i < graph->count; i++) {
        hwi_node *node = memcpy(&update->graph.nodes[i], &graph->nodes[i], sizeof *node);
        if (node->operation == HWI_VARIABLE) {
            const int input = update->input_count++;
            update->inputs[input] = (hwi_argument){.field = hwi_variable_number(node), .type = HW_F64};
            node->number = update->reads[input].input = input;
        }
        if (node->variables) node->variables = 1 << HWI_READ_BIT;
    }
    hwi_graph_retain_tables(graph);
    return HW_OK;
}

void hwi_update_release(hwi_update *update)
{
    hwi_graph_free(&update->graph);
    free(update->reads);
}
