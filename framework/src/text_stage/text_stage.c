/* An update as a stage of the stencil engine, to which it is a kernel like any other. */
#include "text_stage/text_stage.h"

#include "backend/executable.h"
#include "stencil/stencil.h"
#include "text_stage/description.h"

#include <halowave/coordinates.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    int variable;
    const double *values;
    hw_index period;
} used_scalar;

struct hw_text_stage {
    hwi_executable executable;
    hw_kernel kernel;
    hw_stage stage;
    used_scalar *scalars;
    int scalar_count;
    const hw_clock *clock;
    bool counts_steps; /* it reads `step`, or a table of values by step */
    double coordinates[3][HWI_SCALARS_OF_AN_AXIS];
};

enum {
    STEP = HWI_UNIFORM_BIT + HWI_UNIFORM_STEP,
    TIME = HWI_UNIFORM_BIT + HWI_UNIFORM_TIME,
    FIRST_SCALAR = HWI_UNIFORM_BIT + HWI_UNIFORM_SCALARS
};

static void compute_tile(const hw_tile *tile)
{
    const hw_text_stage *self = tile->params;
    double variables[FIRST_SCALAR + HW_MAX_SCALARS + 3 * HWI_SCALARS_OF_AN_AXIS];
    const hw_index step = self->clock ? hw_clock_step(self->clock, tile->step) : tile->step;
    variables[STEP] = (double)step;
    variables[TIME] = self->clock ? hw_clock_time(self->clock, tile->step) : 0;
    for (const used_scalar *scalar = self->scalars; scalar < self->scalars + self->scalar_count; scalar++)
        variables[scalar->variable] = scalar->values[scalar->period ? hwi_wrap(step, scalar->period) : 0];
    hwi_executable_run(&self->executable, tile, variables);
}

static void note_coordinates(hw_text_stage *self, const hw_grid_desc *grid)
{
    for (int axis = 0; axis < 3; axis++) {
        double *scalars = self->coordinates[axis];
        scalars[HWI_AXIS_ORIGIN] = hw_cell_face(grid, axis, 0);
        scalars[HWI_AXIS_SPACING] = hw_cell_width(grid, axis, 0);
        scalars[HWI_AXIS_LAST_INDEX] = (double)(grid->cells[axis] - 1);
        scalars[HWI_AXIS_LAST_CENTRE] = hw_cell_centre(grid, axis, grid->cells[axis] - 1);
    }
}

static hw_status list_scalars(hw_text_stage *self, const hw_text_stage_desc *desc)
{
    const hwi_graph *graph = &self->executable.update.graph;
    if (!(self->scalars = malloc(graph->count * sizeof *self->scalars))) return hwi_out_of_memory("a text stage");
    for (const hwi_node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        if (node->operation != HWI_VARIABLE || node->variables & HWI_VARYING) continue;
        const int variable = hwi_variable_number(node), scalar = variable - FIRST_SCALAR;
        const int coordinate = scalar - (int)desc->scalar_count;
        self->counts_steps |= variable == STEP || (scalar >= 0 && coordinate < 0 && desc->scalars[scalar].period > 1);
        if (scalar < 0) continue;
        self->scalars[self->scalar_count++] =
            coordinate < 0
                ? (used_scalar){variable, desc->scalars[scalar].values, desc->scalars[scalar].period}
                : (used_scalar){
                      variable,
                      &self->coordinates[coordinate / HWI_SCALARS_OF_AN_AXIS][coordinate % HWI_SCALARS_OF_AN_AXIS], 0};
    }
    return HW_OK;
}

static bool uses_position(const hwi_update *update)
{
    uint32_t variables = 0;
    for (int i = 0; i < update->output_count; i++) variables |= update->graph.nodes[update->results[i]].variables;
    return variables & HWI_VARYING & ~(1U << HWI_READ_BIT);
}

static void describe_stage(hw_text_stage *self, const hw_text_stage_desc *desc)
{
    const hwi_update *update = &self->executable.update;
    const int fields = hwi_text_stage_field_count(desc);
    self->kernel = (hw_kernel){.size = sizeof self->kernel,
                               .type = update->outputs[0].type,
                               .inputs = update->input_count,
                               .outputs = update->output_count,
                               .portable = compute_tile,
                               .flags = HW_KERNEL_IN_PLACE | (uses_position(update) ? 0 : HWI_KERNEL_IGNORES_POSITION)};
    self->stage = (hw_stage){.size = sizeof self->stage,
                             .kernel = &self->kernel,
                             .params = self,
                             .shape = update->reads_corners ? HW_BOX : HW_STAR,
                             .flags = desc->flags | HW_STAGE_RADII};
    for (int i = 0; i < update->input_count; i++) {
        self->kernel.input_types[i] = update->inputs[i].type;
        self->stage.inputs[i] = desc->fields[update->inputs[i].field];
        for (int axis = 0; axis < 3; axis++) {
            self->stage.radii[i][axis] = update->inputs[i].radii[axis];
            self->stage.radius = hwi_max(self->stage.radius, update->inputs[i].radii[axis]);
        }
    }
    for (int i = 0; i < update->output_count; i++) {
        const int target = update->outputs[i].field;
        self->kernel.output_types[i] = update->outputs[i].type;
        if (target < fields)
            self->stage.outputs[i] = desc->fields[target];
        else
            self->stage.reductions[i] = desc->reductions[target - fields].reduction;
    }
}

static hw_status describe(hw_text_stage *self, hw_grid *grid, const hw_text_stage_desc *given, hw_text_stage_desc *desc)
{
    HW_TRY(hwi_text_stage_parse(grid, given, desc, &self->executable.update));
    self->clock = desc->clock;
    note_coordinates(self, hw_grid_describe(grid));
    describe_stage(self, desc);
    return list_scalars(self, desc);
}

static hw_status make_runnable(hwi_executable *executable, hw_grid *grid, const hw_text_stage_desc *desc)
{
    const hw_options *options = hw_grid_options(grid);
    const double cells = desc->steps ? (double)desc->steps * (double)hw_box_cells(hw_grid_owned(grid)) : INFINITY;
    HW_TRY(hwi_executable_compile(executable, hw_grid_comm(grid), options, desc->precompiled, cells));
    if (!executable->generated)
        executable->interpreter =
            hwi_tile_interpreter_create(&executable->update, executable->isa, hw_options_threads(options));
    const bool runnable = executable->generated || executable->interpreter;
    return hw_error_agree(hw_grid_comm(grid), runnable ? HW_OK : hwi_out_of_memory("a text stage"));
}

hw_status hw_text_stage_create(hw_grid *grid, const hw_text_stage_desc *given, hw_text_stage **created)
{
    hw_text_stage_desc desc = {0};
    hw_text_stage *self = calloc(1, sizeof *self);
    hw_status status = self ? describe(self, grid, given, &desc) : hwi_out_of_memory("a text stage");
    status = hw_error_agree(hw_grid_comm(grid), status);
    if (self && status == HW_OK) status = make_runnable(&self->executable, grid, &desc);
    if (status != HW_OK) hw_text_stage_destroy(self);
    *created = status == HW_OK ? self : NULL;
    return status;
}

void hw_text_stage_destroy(hw_text_stage *stage)
{
    if (!stage) return;
    hwi_executable_release(&stage->executable);
    free(stage->scalars);
    free(stage);
}

const hw_stage *hw_text_stage_describe(const hw_text_stage *stage)
{
    return &stage->stage;
}

int hw_text_stage_is_compiled(const hw_text_stage *stage)
{
    return stage->executable.generated != NULL;
}

hw_status hwi_text_stage_check_clock(const hw_stage *stage, const hw_clock *clock)
{
    if (!stage->kernel || stage->kernel->portable != compute_tile) return HW_OK;
    const hw_text_stage *self = stage->params;
    if (self->clock ? self->clock == clock : !self->counts_steps || clock->substeps == 1) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "a text stage depends on the step or the time, but lacks the stepper's clock. "
                                         "Set hw_text_stage_desc.clock to it, and write t for the time.");
}
