#include "backend/loop_plan.h"

#include "core/memory.h"

/* All else is computed once for a row or a column. */
static bool is_computed_for_each_cell(const hwi_update *update, const hwi_node *node)
{
    return hwi_varies_along_x(node) && ((node->variables & HWI_VARYING) != 1 || update->dimensions == 1);
}

/* Rows that go together share loads and terms, but each field's rows take registers. In 3D they lie in two planes, each
 * of which is then one long run for the hardware to prefetch, and the neighbours along y come from the level 1 cache.
 */
static hwi_row_group choose_group(const hwi_update *update)
{
    int reads = 0, operations = 0;
    for (const hwi_node *node = update->graph.nodes; node < update->graph.nodes + update->graph.count; node++) {
        reads += hwi_node_is_read(node);
        operations += is_computed_for_each_cell(update, node);
    }
    const int fields = update->input_count + update->output_count;
    hwi_row_group group = {.rows = 1, .planes = 1};
    if (update->dimensions == 3 && reads <= 40 && operations <= 120 && fields <= 8) group.planes = 2;
    if (update->dimensions == 2 && reads <= 20 && operations <= 80 && fields <= 8)
        group.rows = fields <= 4 && operations <= 40 ? 4 : 2;
    return group;
}

/* A stencil that is wide along z reads more runs of memory than the hardware follows. */
static bool should_prefetch(const hwi_update *update)
{
    bool wide = false;
    for (int i = 0; i < update->input_count; i++) wide |= update->inputs[i].radii[2] > 1;
    return wide;
}

hwi_instance hwi_instance_in_row(const hwi_update_terms *terms, hwi_instance instance, const hwi_row_group *group,
                                 int row)
{
    return hwi_instance_moved(terms, instance, (int[3]){0, row % group->rows, row / group->rows});
}

static bool same_row(const hwi_instance *a, const hwi_instance *b)
{
    return a->term == b->term && a->offset[1] == b->offset[1] && a->offset[2] == b->offset[2];
}

const hwi_carry *hwi_find_carry(const hwi_update_terms *terms, const hwi_carries *carries, hwi_instance instance)
{
    const bool is_aligned = hwi_node_is_read(hwi_term_node(terms, instance.term)) && instance.offset[0] == 0;
    for (const hwi_carry *carry = carries->items; carry < carries->items + carries->count; carry++) {
        const int behind = carry->highest.offset[0] - instance.offset[0];
        if (same_row(&carry->highest, &instance) && behind > 0 && behind <= carry->span &&
            (!is_aligned || carry->reads_ahead))
            return carry;
    }
    return NULL;
}

/* The carry that would serve the needed instances in one's row. */
static hwi_carry span_row(const hwi_instance_table *needed, hwi_instance instance)
{
    int lowest = instance.offset[0];
    for (int entry = needed->latest[instance.term]; entry; entry = needed->entries[entry].previous) {
        const hwi_instance *other = &needed->entries[entry].instance;
        if (!same_row(other, &instance)) continue;
        if (other->offset[0] < lowest) lowest = other->offset[0];
        if (other->offset[0] > instance.offset[0]) instance = *other;
    }
    return (hwi_carry){.highest = instance, .span = instance.offset[0] - lowest};
}

/* A shift beats computing a term again, though AVX2's two instructions for it are slow on the first Zen. With AVX-512
 * it beats even a load, since a vector is a whole cache line and a load to one side straddles two. It is free where it
 * moves a whole vector. */
static bool pays(const hwi_update_terms *terms, hw_isa isa, int lanes, const hwi_carry *carry)
{
    if (carry->span == 0 || carry->span > lanes) return false;
    if (!hwi_node_is_read(hwi_term_node(terms, carry->highest.term))) return true;
    if (isa == HW_ISA_AVX512) return carry->span > 1 || carry->highest.offset[0] != 1;
    const bool is_pair = carry->span == 2 && carry->highest.offset[0] == 1;
    return is_pair && (lanes == 2 || (lanes == 4 && terms->update->dimensions == 1));
}

/* Whether a row is better read a whole cache line ahead, so that no load straddles two. */
static bool should_read_ahead(const hwi_update_terms *terms, int lanes, const hwi_carry *row)
{
    const hwi_update *update = terms->update;
    const hwi_node *node = hwi_term_node(terms, row->highest.term);
    if (!hwi_node_is_read(node)) return false;
    const hw_type type = update->inputs[hwi_update_read(update, node)->input].type;
    const int highest = row->highest.offset[0], lowest = highest - row->span;
    return lanes * hw_type_size(type) == HWI_LINE && type == update->outputs[0].type && highest > 0 &&
           highest < lanes && lowest <= 0 && lowest >= -lanes;
}

static void carry_row(const hwi_update_terms *terms, hw_isa isa, int lanes, hwi_carry row, hwi_carries *carries)
{
    const int room = (isa == HW_ISA_AVX512 ? HWI_MOST_CARRIES : HWI_MOST_CARRIES / 2) - carries->count;
    if (room >= 2 && should_read_ahead(terms, lanes, &row)) {
        hwi_carry ahead = {row.highest, lanes, true}, behind = {row.highest, row.span - row.highest.offset[0], false};
        ahead.highest.offset[0] = lanes;
        behind.highest.offset[0] = 0;
        carries->items[carries->count++] = ahead;
        if (behind.span > 0) carries->items[carries->count++] = behind;
    } else if (room >= 1 && pays(terms, isa, lanes, &row)) {
        carries->items[carries->count++] = row;
    }
}

static void need(hwi_instance_table *needed, hwi_instance instance)
{
    if (!hwi_instance_table_find(needed, instance)) hwi_instance_table_add(needed, instance, 1);
}

/* Terms are taken from the results down, since a carried instance needs no operands. */
static bool choose_carries(const hwi_update_terms *terms, hw_isa isa, int lanes, hwi_row_group *group)
{
    hwi_carries *carries = &group->carries;
    hwi_instance_table needed = hwi_instance_table_create(terms);
    for (int row = 0; row < hwi_group_size(group); row++)
        for (int i = 0; i < terms->update->output_count; i++)
            need(&needed, hwi_instance_in_row(terms, terms->results[i], group, row));
    for (int number = terms->count - 1; number >= 0 && !needed.out_of_memory; number--) {
        const hwi_update_term *term = &terms->terms[number];
        for (int entry = needed.latest[number]; entry; entry = needed.entries[entry].previous) {
            const hwi_carry carry = span_row(&needed, needed.entries[entry].instance);
            const bool is_highest = carry.highest.offset[0] == needed.entries[entry].instance.offset[0];
            if (is_highest) carry_row(terms, isa, lanes, carry, carries);
        }
        for (int entry = needed.latest[number]; entry; entry = needed.entries[entry].previous) {
            const hwi_instance instance = needed.entries[entry].instance;
            for (int which = 0; which < term->operand_count && !hwi_find_carry(terms, carries, instance); which++)
                need(&needed, hwi_instance_moved(terms, term->operands[which], instance.offset));
        }
    }
    hwi_instance_table_release(&needed);
    return !needed.out_of_memory;
}

static bool is_computed_along_x_alone(const hwi_update_terms *terms, int term)
{
    return (hwi_term_node(terms, term)->variables & HWI_VARYING) == 1 && terms->terms[term].operand_count > 0;
}

static void offer_column(const hwi_update_terms *terms, int term, hwi_loop_plan *plan)
{
    if (!is_computed_along_x_alone(terms, term) || plan->column_count == HWI_MOST_COLUMNS) return;
    for (int i = 0; i < plan->column_count; i++)
        if (plan->columns[i] == term) return;
    plan->columns[plan->column_count++] = term;
}

static void choose_columns(const hwi_update_terms *terms, hwi_loop_plan *plan)
{
    for (int i = 0; i < terms->update->output_count; i++) offer_column(terms, terms->results[i].term, plan);
    for (int term = 0; term < terms->count; term++)
        for (int which = 0; which < terms->terms[term].operand_count; which++)
            if (!is_computed_along_x_alone(terms, term))
                offer_column(terms, terms->terms[term].operands[which].term, plan);
}

bool hwi_plan_loops(const hwi_update_terms *terms, hw_isa isa, hwi_loop_plan *plan)
{
    const hwi_update *update = terms->update;
    const int vector_bytes = isa == HW_ISA_AVX512 ? 64 : isa == HW_ISA_AVX2 ? 32 : 16;
    *plan = (hwi_loop_plan){.lanes = vector_bytes / (update->single ? 4 : 8),
                            .group = choose_group(update),
                            .single = {.rows = 1, .planes = 1}};
    plan->prefetches = should_prefetch(update);
    if (update->dimensions > 1) choose_columns(terms, plan);
    return choose_carries(terms, isa, plan->lanes, &plan->single) &&
           choose_carries(terms, isa, plan->lanes, &plan->group);
}
