/* Shannon's expansion, as a decision diagram whose vertices are what is left of the expression. A value that two paths
 * reach is one vertex, so it is split once, and its place is the union of theirs. */
#include "expression/specialise.h"

#include <stdlib.h>

enum { MOST_VERTICES = 8 * HW_MAX_BRANCHES };

typedef struct {
    int value;
    int condition;   /* or -1 in a branch */
    int children[2]; /* where it fails and holds */
    int parents;     /* that have not yet added to `where` */
    int where;
} vertex;

typedef struct {
    hwi_specialiser values;
    uint32_t state;
    int count, branch_count, waiting_count;
    vertex vertices[MOST_VERTICES + 2];
    int waiting[MOST_VERTICES + 2];
} diagram;

static int find_vertex(diagram *self, int value)
{
    for (int known = self->count - 1; known >= 0; known--)
        if (self->vertices[known].value == value) return known;
    self->vertices[self->count] = (vertex){value, -1, .where = hwi_build_number(&self->values.builder, 0)};
    return self->waiting[self->waiting_count++] = self->count++;
}

static void split(diagram *self, vertex *own)
{
    if (self->values.builder.graph.nodes[own->value].variables & self->state)
        own->condition = hwi_specialiser_choose(&self->values, own->value);
    self->branch_count += own->condition < 0;
    for (int holds = 0; holds < 2 && own->condition >= 0; holds++) {
        own->children[holds] = find_vertex(self, hwi_specialise(&self->values, own->condition, holds));
        self->vertices[own->children[holds]].parents++;
    }
}

/* Depth first, so that an expansion which is too large soon shows it. */
static hw_status expand(diagram *self, const hwi_graph *graph)
{
    hwi_specialiser_choose(&self->values, hwi_build_graph(&self->values.builder, graph, NULL));
    find_vertex(self, hwi_specialise(&self->values, -1, false));
    while (self->waiting_count > 0 && !self->values.builder.out_of_memory) {
        split(self, &self->vertices[self->waiting[--self->waiting_count]]);
        if (self->branch_count > HW_MAX_BRANCHES || self->count > MOST_VERTICES)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "its conditions on the place make too many cases: the limit is %d. Use fewer that "
                                "overlap, or write them as one chain of choices, a ? b : c ? d : e.",
                                HW_MAX_BRANCHES);
    }
    return self->values.builder.out_of_memory ? hwi_out_of_memory("an expression") : HW_OK;
}

/* A vertex hands its place on once all its parents have. */
static void find_places(diagram *self)
{
    hwi_builder *builder = &self->values.builder;
    self->vertices[0].where = hwi_build_number(builder, 1);
    for (self->waiting[self->waiting_count++] = 0; self->waiting_count > 0;) {
        const vertex *own = &self->vertices[self->waiting[--self->waiting_count]];
        for (int holds = 0; holds < 2 && own->condition >= 0; holds++) {
            vertex *child = &self->vertices[own->children[holds]];
            const int test = holds ? own->condition : hwi_build_operation(builder, HWI_NOT, own->condition, 0, 0);
            const int path = hwi_build_operation(builder, HWI_AND, own->where, test, 0);
            if (own->children[0] != own->children[1] || holds)
                child->where = hwi_build_operation(builder, HWI_OR, child->where,
                                                   own->children[0] == own->children[1] ? own->where : path, 0);
            if (--child->parents == 0) self->waiting[self->waiting_count++] = own->children[holds];
        }
    }
}

static hw_status list_branches(diagram *self, hw_branches *branches)
{
    hwi_builder *builder = &self->values.builder;
    if (!(branches->list = calloc(self->branch_count + 1, sizeof *branches->list)))
        return hwi_out_of_memory("an expression");
    find_places(self);
    for (const vertex *own = self->vertices; own < self->vertices + self->count; own++) {
        if (own->condition >= 0) continue;
        hw_branch *branch = &branches->list[branches->count++];
        HW_TRY(hwi_builder_express(builder, self->branch_count > 1 ? own->where : self->vertices[0].where,
                                   &branch->where));
        HW_TRY(hwi_builder_express(builder, own->value, &branch->value));
    }
    return HW_OK;
}

hw_status hw_expression_branches(const hw_expression *expression, uint32_t place, uint32_t state, hw_branches *branches)
{
    *branches = (hw_branches){0};
    diagram *self = calloc(1, sizeof *self);
    if (!self) return hwi_out_of_memory("an expression");
    self->values = (hwi_specialiser){.builder.sorts_operands = true, .place = place};
    self->state = state;
    hw_status status = expand(self, hwi_expression_graph(expression));
    if (status == HW_OK) status = list_branches(self, branches);
    if (status != HW_OK) hw_branches_release(branches);
    hwi_specialiser_release(&self->values);
    free(self);
    return status;
}

void hw_branches_release(hw_branches *branches)
{
    for (int64_t which = 0; which < branches->count; which++) {
        hw_expression_destroy(branches->list[which].where);
        hw_expression_destroy(branches->list[which].value);
    }
    free(branches->list);
    *branches = (hw_branches){0};
}
