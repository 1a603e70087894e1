#include "equations/engine/pass.h"

#include "program/allocate.h"

#include <stdlib.h>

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
