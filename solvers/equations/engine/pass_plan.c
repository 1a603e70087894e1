/* Sharing a pass's outputs out among stages. */
#include "equations/engine/pass.h"

#include "program/allocate.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The time to compile grows with the square of a stage's operations, so stages are kept far below the library's limit
 * where they can be. */
enum { MOST_STAGES = 64, MOST_OPERATIONS = 3900, USUAL_OPERATIONS = 1000 };

typedef struct {
    workspace *work;
    bool is_sampled, is_full;
} resolution;

static int resolve_part(void *context, int term, hw_node node)
{
    resolution *self = context;
    algebra *terms = self->work->system->terms;
    const unsigned uses = term_uses(terms, term);
    if (term_is_symbol(node, SYMBOL_TIME) || (!self->is_sampled && (uses & (USES_PLACE | USES_CHANGE)) == USES_TIME)) {
        const int scalar = scalars_add_input(&self->work->scalars, term);
        self->is_full |= scalar < 0;
        return term_symbol(terms, HW_SYMBOL_SCALAR, scalar);
    }
    if (term_is_symbol(node, SYMBOL_COORDINATE)) return discretiser_locate(&self->work->model->form, node.symbol, true);
    if (!term_is_symbol(node, SYMBOL_COEFFICIENT)) return NO_TERM;
    hw_index *reach = &self->work->model->form.arrays[node.symbol.index].reach;
    for (int axis = 0; axis < 3; axis++)
        if (abs(node.symbol.offset[axis]) > *reach) *reach = abs(node.symbol.offset[axis]);
    node.symbol.kind = HW_SYMBOL_FIELD;
    return hw_graph_symbol(algebra_graph(terms), node.symbol);
}

typedef struct {
    algebra *terms;
    int operations, array_count;
    bool reads[MOST_ARRAYS];
    double misfit; /* a number beside a field that a float cannot hold, or 0 */
} stage_size;

static bool count_part(void *context, int term, hw_node node)
{
    stage_size *self = context;
    self->operations++;
    for (int i = 0; i < node.count && term_uses(self->terms, term) & USES_FIELD; i++) {
        const double size = fabs(term_node(self->terms, node.operands[i]).number);
        if (size > 0 && size < INFINITY && (size < FLT_MIN || size > FLT_MAX)) self->misfit = size;
    }
    if (!term_is_symbol(node, HW_SYMBOL_FIELD) && !term_is_symbol(node, SYMBOL_COEFFICIENT)) return true;
    self->array_count += !self->reads[node.symbol.index];
    self->reads[node.symbol.index] = true;
    return false;
}

static stage_size measure_terms(workspace *work, const int *terms, int count)
{
    stage_size size = {.terms = work->system->terms};
    term_walk(size.terms, terms, count, count_part, &size);
    return size;
}

static stage_size measure(workspace *work, const pass_output *outputs, int count)
{
    int terms[2 * HW_MAX_FIELDS];
    for (int i = 0; i < count; i++) terms[i] = outputs[i].term;
    return measure_terms(work, terms, count);
}

bool pass_fits(workspace *work, const int *terms, int count, int outputs)
{
    const stage_size size = measure_terms(work, terms, count);
    return outputs <= HW_MAX_FIELDS && size.array_count + outputs <= HW_MAX_FIELDS &&
           size.operations <= USUAL_OPERATIONS;
}

static hw_status check_stage(workspace *work, const pass_stage *stage)
{
    const stage_size size = measure(work, stage->outputs, stage->count);
    if (size.array_count > HW_MAX_FIELDS || size.operations > MOST_OPERATIONS) return model_refuse_size(work->model);
    for (int array = 0; array < MOST_ARRAYS; array++) work->is_read[array] |= size.reads[array];
    if (work->system->type == HW_F64 || size.misfit == 0) return HW_OK;
    return run_file_error(
        work->system->file, "grid.precision",
        "cannot hold the factor %g, which the equations need on this grid. Use double, or other units.", size.misfit);
}

static bool joins_last_stage(grid_pass *self, const pass_output *group, int count)
{
    const pass_stage *last = &self->stages[self->stage_count - 1];
    pass_output joined[2 * HW_MAX_FIELDS];
    memcpy(joined, last->outputs, last->count * sizeof *joined);
    memcpy(joined + last->count, group, count * sizeof *joined);
    const stage_size size = measure(self->work, joined, last->count + count);
    return last->count + count <= HW_MAX_FIELDS && size.array_count <= HW_MAX_FIELDS &&
           size.operations <= USUAL_OPERATIONS;
}

static hw_status add_group(grid_pass *self, const pass_output *group, int count, bool may_join)
{
    if (!may_join || !joins_last_stage(self, group, count)) {
        if (self->stage_count == MOST_STAGES) return model_refuse_size(self->work->model);
        self->stages = allocated(reallocarray(self->stages, self->stage_count + 1, sizeof *self->stages));
        self->stages[self->stage_count++] = (pass_stage){.first_reduction = self->reduction_count};
    }
    pass_stage *stage = &self->stages[self->stage_count - 1];
    for (const pass_output *next = group; next < group + count; next++) {
        stage->outputs[stage->count++] = *next;
        if (next->array != NO_ARRAY) continue;
        self->flags = allocated(reallocarray(self->flags, self->reduction_count + 1, sizeof *self->flags));
        self->flags[self->reduction_count++] = next->reduction;
    }
    return check_stage(self->work, stage);
}

/* The derived arrays that the outputs read come first. Those that need no other share stages. */
static hw_status add_derived(grid_pass *self, const pass_output *outputs, int count)
{
    const discretiser *form = &self->work->model->form;
    pass_output needed[MOST_ARRAYS];
    int *terms = allocate(count, sizeof *terms), found = 0;
    for (int i = 0; i < count; i++) terms[i] = outputs[i].term;
    const stage_size size = measure_terms(self->work, terms, count);
    free(terms);
    for (int array = 0; array < form->array_count; array++)
        if (size.reads[array] && form->arrays[array].role == ARRAY_DERIVED && !self->is_current[array])
            needed[found++] = (pass_output){array, form->arrays[array].definition, 0};
    return found > 0 ? pass_add(self, needed, found, 1, false) : HW_OK;
}

hw_status pass_add(grid_pass *self, const pass_output *outputs, int count, int group, bool is_sampled)
{
    const equation_system *system = self->work->system;
    resolution how = {self->work, is_sampled, false};
    bool may_join = false, writes_state = false;
    HW_TRY(add_derived(self, outputs, count));
    for (const pass_output *first = outputs; first < outputs + count; first += group) {
        pass_output resolved[HW_MAX_FIELDS];
        const bool is_derived =
            first->array != NO_ARRAY && self->work->model->form.arrays[first->array].role == ARRAY_DERIVED;
        if (is_derived && self->is_current[first->array]) continue;
        for (int i = 0; i < group; i++) {
            resolved[i] = first[i];
            resolved[i].term = term_rewrite(system->terms, first[i].term, resolve_part, &how);
            writes_state |= !is_derived && first[i].array != NO_ARRAY && first[i].array < system->unknown_count;
        }
        if (how.is_full) return model_refuse_size(self->work->model);
        HW_TRY(add_group(self, resolved, group, may_join));
        may_join = true;
        if (is_derived) self->is_current[first->array] = true;
    }
    if (writes_state) memset(self->is_current, 0, sizeof self->is_current);
    return model_check_size(self->work->model);
}
