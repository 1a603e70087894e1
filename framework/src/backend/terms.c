#include "backend/terms.h"

#include <stdlib.h>
#include <string.h>

hwi_instance hwi_instance_moved(const hwi_update_terms *terms, hwi_instance instance, const int by[3])
{
    const uint32_t variables = hwi_term_node(terms, instance.term)->variables;
    for (int axis = 0; axis < 3; axis++)
        if (variables >> HWI_READ_BIT || variables >> axis & 1) instance.offset[axis] += by[axis];
    return instance;
}

/* An order that translation keeps. */
static bool comes_before(const hwi_instance *a, const hwi_instance *b)
{
    if (a->term != b->term) return a->term < b->term;
    int axis = 0;
    while (axis < 2 && a->offset[axis] == b->offset[axis]) axis++;
    return a->offset[axis] < b->offset[axis];
}

static bool same_term(const hwi_update_terms *self, const hwi_update_term *a, const hwi_update_term *b)
{
    const hwi_node *first = &self->update->graph.nodes[a->node], *second = &self->update->graph.nodes[b->node];
    if (first->operation != second->operation || first->variables != second->variables) return false;
    if (hwi_is_table(first->operation) && first->table != second->table) return false;
    if (hwi_node_is_read(first))
        return hwi_update_read(self->update, first)->input == hwi_update_read(self->update, second)->input;
    return memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

/* A term's own place is that of its first operand that reads a field. `instances` holds those of the earlier nodes. */
static hwi_instance describe(const hwi_update_terms *self, const hwi_instance *instances, hwi_update_term *term)
{
    const hwi_node *node = &self->update->graph.nodes[term->node];
    hwi_instance own = {0}, *operands = term->operands;
    if (hwi_node_is_read(node)) memcpy(own.offset, hwi_update_read(self->update, node)->offset, sizeof own.offset);
    term->operand_count = hwi_operand_count(node->operation);
    for (int which = 0; which < term->operand_count; which++) operands[which] = instances[node->operands[which]];
    const bool commutes = node->operation == HWI_ADD || node->operation == HWI_MULTIPLY;
    if (commutes && comes_before(&operands[1], &operands[0])) {
        operands[0] = instances[node->operands[1]];
        operands[1] = instances[node->operands[0]];
    }
    for (int which = term->operand_count - 1; which >= 0; which--)
        if (hwi_term_node(self, operands[which].term)->variables >> HWI_READ_BIT) own = operands[which];
    const int back[3] = {-own.offset[0], -own.offset[1], -own.offset[2]};
    for (int which = 0; which < term->operand_count; which++)
        operands[which] = hwi_instance_moved(self, operands[which], back);
    return own;
}

bool hwi_terms_find(const hwi_update *update, hwi_update_terms *self)
{
    *self = (hwi_update_terms){.update = update, .terms = malloc(update->graph.count * sizeof *self->terms)};
    hwi_instance *instances = self->terms ? calloc(update->graph.count, sizeof *instances) : NULL;
    if (!instances) return false;
    for (int i = 0; i < update->graph.count; i++) {
        hwi_update_term term = {.node = i};
        instances[i] = describe(self, instances, &term);
        /* Only what reads a field can be the translation of another node. */
        int found = update->graph.nodes[i].variables >> HWI_READ_BIT ? 0 : self->count;
        while (found < self->count && !same_term(self, &self->terms[found], &term)) found++;
        if (found == self->count) self->terms[self->count++] = term;
        instances[i].term = found;
    }
    for (int i = 0; i < update->output_count; i++) self->results[i] = instances[update->results[i]];
    free(instances);
    return true;
}

hwi_instance_table hwi_instance_table_create(const hwi_update_terms *terms)
{
    int *latest = calloc(terms->count, sizeof *latest);
    return (hwi_instance_table){.latest = latest, .out_of_memory = !latest};
}

void hwi_instance_table_release(hwi_instance_table *table)
{
    free(table->entries);
    free(table->latest);
}

int hwi_instance_table_find(const hwi_instance_table *table, hwi_instance instance)
{
    if (table->out_of_memory) return 1;
    for (int entry = table->latest[instance.term]; entry; entry = table->entries[entry].previous)
        if (memcmp(&table->entries[entry].instance, &instance, sizeof instance) == 0)
            return table->entries[entry].value;
    return 0;
}

void hwi_instance_table_add(hwi_instance_table *table, hwi_instance instance, int value)
{
    if (!table->out_of_memory && table->count + 1 >= table->capacity) {
        hwi_instance_entry *more = realloc(table->entries, (table->capacity += table->capacity + 64) * sizeof *more);
        if (more) table->entries = more;
        table->out_of_memory = !more;
    }
    if (table->out_of_memory) return;
    table->entries[++table->count] = (hwi_instance_entry){instance, value, table->latest[instance.term]};
    table->latest[instance.term] = table->count;
}

void hwi_instance_table_cut(hwi_instance_table *table, int count)
{
    for (; table->count > count; table->count--) {
        const hwi_instance_entry *last = &table->entries[table->count];
        table->latest[last->instance.term] = last->previous;
    }
}
