#include "equations/engine/pass.h"

#include "program/allocate.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The time to compile grows with the square of a stage's operations, so stages are kept far below the library's limit
 * where they can be. */
enum { MOST_STAGES = 64, MOST_OPERATIONS = 3900, USUAL_OPERATIONS = 1000 };

struct pass_stage {
    pass_output
        outputs[HW_MAX_FIELDS]; /* their terms have a stage's symbols, but number the arrays as the model does */
    int count, first_reduction;
    hw_text_stage *built;
};

/* Planning */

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

/* Building */

/* A stage as the library takes it, with its own numbers for the arrays. */
typedef struct {
    algebra *terms;
    int arrays[2 * HW_MAX_FIELDS + 1], array_count;
    const char *names[2 * HW_MAX_FIELDS + 2];
    hw_type types[2 * HW_MAX_FIELDS + 1];
    hw_field *fields[2 * HW_MAX_FIELDS + 2];
    hw_assignment assignments[HW_MAX_FIELDS];
    hw_named_reduction reductions[HW_MAX_FIELDS];
    hw_text_stage_desc desc;
} stage_description;

static int place_of(stage_description *self, int array)
{
    int place = 0;
    while (place < self->array_count && self->arrays[place] != array) place++;
    if (place == self->array_count) self->arrays[self->array_count++] = array;
    return place;
}

static int renumber_array(void *context, int term, hw_node node)
{
    stage_description *self = context;
    if (!(term_uses(self->terms, term) & USES_FIELD)) return term;
    if (node.kind != HW_NODE_SYMBOL) return NO_TERM;
    node.symbol.index = place_of(self, node.symbol.index);
    return hw_graph_symbol(algebra_graph(self->terms), node.symbol);
}

static void describe(const grid_pass *self, const pass_stage *stage, hw_index substeps, stage_description *into)
{
    const workspace *work = self->work;
    int reductions = 0;
    *into = (stage_description){.terms = work->system->terms, .array_count = 1};
    for (int i = 0; i < stage->count; i++) {
        into->assignments[i].node = term_rewrite(into->terms, stage->outputs[i].term, renumber_array, into);
        if (stage->outputs[i].array != NO_ARRAY) into->assignments[i].target = place_of(into, stage->outputs[i].array);
    }
    for (int i = 0; i < stage->count; i++) {
        if (stage->outputs[i].array != NO_ARRAY) continue;
        hw_reduction *reduction = self->reductions ? self->reductions[stage->first_reduction + reductions] : NULL;
        into->reductions[reductions] = (hw_named_reduction){"reduction", reduction};
        into->assignments[i].target = into->array_count + reductions++;
    }
    for (int place = 0; place < into->array_count; place++) {
        into->names[place] = "array";
        into->types[place] = work->system->type;
    }
    into->desc = (hw_text_stage_desc){.size = sizeof into->desc,
                                      .names = into->names,
                                      .scalars = work->scalars.list,
                                      .scalar_count = work->scalars.count,
                                      .reductions = into->reductions,
                                      .reduction_count = reductions,
                                      .flags = HW_STAGE_FLUSH_SUBNORMALS,
                                      .steps = substeps,
                                      .dimensions = work->system->dimensions,
                                      .types = into->types,
                                      .graph = algebra_graph(into->terms),
                                      .assignments = into->assignments,
                                      .assignment_count = stage->count};
}

hw_status pass_cache(const grid_pass *self, const hw_options *options, hw_index substeps)
{
    for (int i = 0; i < self->stage_count; i++) {
        stage_description stage;
        describe(self, &self->stages[i], substeps, &stage);
        HW_TRY(hw_text_stage_cache(&stage.desc, options, system_cell_count(self->work->system)));
    }
    return HW_OK;
}

static hw_status build_stage(grid_pass *self, pass_stage *stage)
{
    stage_description given;
    describe(self, stage, self->expected, &given);
    for (int place = 0; place < given.array_count; place++)
        HW_TRY(workspace_field(self->work, given.arrays[place], &given.fields[place]));
    given.desc.fields = given.fields;
    HW_TRY(hw_text_stage_create(self->work->grid, &given.desc, &stage->built));
    HW_TRY(hw_stencil_add_stage(self->stencil, hw_text_stage_describe(stage->built)));
    for (int i = 0; i < stage->count && self->attach; i++)
        if (stage->outputs[i].array != NO_ARRAY)
            HW_TRY(self->attach(self->context, self->stencil, stage->outputs[i].array));
    return HW_OK;
}

hw_status pass_prepare(grid_pass *self, hw_index substeps)
{
    if (self->stage_count == 0) return HW_OK;
    pass_unload(self);
    self->expected = substeps > 1 ? substeps : 1;
    self->reductions = allocate(self->reduction_count, sizeof *self->reductions);
    for (int i = 0; i < self->reduction_count; i++)
        HW_TRY(hw_reduction_create(self->work->grid, self->flags[i], &self->reductions[i]));
    HW_TRY(hw_stencil_create(self->work->grid, &self->stencil));
    int is_compiled = 1;
    for (pass_stage *stage = self->stages; stage < self->stages + self->stage_count; stage++) {
        HW_TRY(build_stage(self, stage));
        is_compiled &= hw_text_stage_is_compiled(stage->built);
    }
    if (self->attach) HW_TRY(self->attach(self->context, self->stencil, NO_ARRAY));
    MPI_Allreduce(MPI_IN_PLACE, &is_compiled, 1, MPI_INT, MPI_LAND, hw_grid_comm(self->work->grid));
    if (is_compiled) self->expected = INT64_MAX;
    return hw_stencil_prepare(self->stencil);
}

hw_status pass_run(grid_pass *self, hw_index substeps)
{
    if (self->stage_count == 0) return HW_OK;
    self->taken += substeps;
    if (!self->stencil || self->taken > self->expected)
        HW_TRY(pass_prepare(self, self->stencil ? 4 * self->taken : self->taken));
    return hw_stencil_run(self->stencil, 0, substeps);
}

void pass_unload(grid_pass *self)
{
    hw_stencil_destroy(self->stencil);
    for (int i = 0; i < self->stage_count; i++) {
        hw_text_stage_destroy(self->stages[i].built);
        self->stages[i].built = NULL;
    }
    for (int i = 0; i < self->reduction_count && self->reductions; i++) hw_reduction_destroy(self->reductions[i]);
    free(self->reductions);
    self->stencil = NULL;
    self->reductions = NULL;
}

void pass_release(grid_pass *self)
{
    pass_unload(self);
    free(self->stages);
    free(self->flags);
}
