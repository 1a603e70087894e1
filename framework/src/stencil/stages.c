/* Building a stencil from stages. */
#include "stencil/receivers.h"
#include "stencil/source.h"
#include "stencil/stencil.h"
#include "stencil/visitor.h"
#include "stencil/wall_flow.h"

#include <stdlib.h>

hw_status hw_stencil_create(hw_grid *grid, hw_stencil **created)
{
    hw_stencil *stencil = calloc(1, sizeof *stencil);
    if (stencil) {
        stencil->grid = grid;
        stencil->epoch = -1;
    }
    const hw_status status = hw_error_agree(grid->comm, stencil ? HW_OK : hwi_out_of_memory("a stencil"));
    if (status != HW_OK) free(stencil);
    *created = status == HW_OK ? stencil : NULL;
    return status;
}

void hw_stencil_destroy(hw_stencil *stencil)
{
    if (!stencil) return;
    for (int i = 0; i < stencil->stage_count; i++) {
        hwi_sources_destroy(stencil->stages[i]->sources);
        hwi_wall_flows_destroy(stencil->stages[i]->wall_flows);
        hwi_recordings_destroy(stencil->stages[i]->recordings);
        hwi_visitors_destroy(stencil->stages[i]->visitors);
        free(stencil->stages[i]);
    }
    free(stencil->reductions);
    free(stencil->scratch);
    free(stencil->levels);
    free(stencil->operands);
    free(stencil->views);
    free(stencil->shapes);
    free(stencil);
}

int hwi_stencil_find_field(const hw_stencil *stencil, const hw_field *field)
{
    int number = 0;
    while (number < stencil->field_count && stencil->fields[number].field != field) number++;
    return number;
}

int hwi_stencil_add_field(hw_stencil *stencil, hw_field *field)
{
    const int number = hwi_stencil_find_field(stencil, field);
    if (number == stencil->field_count)
        stencil->fields[stencil->field_count++] = (hwi_field_use){.field = field, .successor = number};
    return number;
}

int hwi_stage_add_read(hw_stencil *stencil, hwi_stage *stage, hw_field *field, const hw_index radius[3])
{
    const int number = hwi_stencil_add_field(stencil, field);
    stencil->fields[number].is_read = true;
    int place = 0;
    while (place < stage->read_count && stage->reads[place].field != number) place++;
    if (place == stage->read_count) stage->reads[stage->read_count++] = (hwi_stage_read){.field = number};
    for (int axis = 0; axis < 3; axis++) {
        stage->reads[place].radius[axis] = hwi_max(stage->reads[place].radius[axis], radius[axis]);
        stencil->fields[number].radius = hwi_max(stencil->fields[number].radius, radius[axis]);
    }
    return place;
}

hw_status hwi_stencil_reserve_reductions(hw_stencil *stencil, int more)
{
    hw_reduction **list = realloc(stencil->reductions, (size_t)(stencil->reduction_count + more) * sizeof *list);
    if (!list) return hwi_out_of_memory("a stencil");
    stencil->reductions = list;
    return HW_OK;
}

void hwi_stencil_add_reduction(hw_stencil *stencil, hw_reduction *reduction)
{
    for (int i = 0; i < stencil->reduction_count; i++)
        if (stencil->reductions[i] == reduction) return;
    if (reduction) stencil->reductions[stencil->reduction_count++] = reduction;
}

static hw_tile_function *choose_function(const hw_kernel *kernel, hw_isa isa)
{
    if (isa >= HW_ISA_AVX512 && kernel->avx512) return kernel->avx512;
    if (isa >= HW_ISA_AVX2 && kernel->avx2) return kernel->avx2;
    return kernel->portable;
}

static void append_stage(hw_stencil *stencil, hwi_stage *stage)
{
    hw_index radii[HW_MAX_FIELDS][3];
    stage->function = choose_function(&stage->kernel, hw_options_isa(&stencil->grid->options));
    hwi_stage_inspect(stage, radii);
    for (int i = 0; i < stage->kernel.inputs; i++)
        stage->input_reads[i] = hwi_stage_add_read(stencil, stage, stage->desc.inputs[i], radii[i]);
    for (int i = 0; i < stage->kernel.outputs; i++) {
        hw_field *field = stage->desc.outputs[i];
        stage->outputs[i].field = field ? hwi_stencil_add_field(stencil, field) : -1;
        stage->outputs[i].type = (hw_type)stage->kernel.output_types[i];
        if (field) stencil->fields[stage->outputs[i].field].changes = true;
        hwi_stencil_add_reduction(stencil, stage->desc.reductions[i]);
    }
    stage->number = stencil->stage_count;
    stencil->stages[stencil->stage_count++] = stage;
    stencil->epoch = -1;
}

hw_status hw_stencil_add_stage(hw_stencil *stencil, const hw_stage *given)
{
    hwi_stage *stage = calloc(1, sizeof *stage);
    if (!stage) return hw_error_agree(stencil->grid->comm, hwi_out_of_memory("a stage"));
    hw_status status = hwi_stage_read_descriptor(stencil, given, stage);
    if (status == HW_OK) status = hwi_stencil_reserve_reductions(stencil, (int)stage->kernel.outputs);
    status = hw_error_agree(stencil->grid->comm, status);
    if (status == HW_OK)
        append_stage(stencil, stage);
    else
        free(stage);
    return status;
}

hw_status hw_stencil_add_rotation(hw_stencil *stencil, hw_field *const levels[], int count)
{
    HW_TRY(hw_error_agree(stencil->grid->comm, hwi_stencil_check_rotation(stencil, levels, count)));
    for (int i = 0; i < count; i++) {
        hwi_field_use *use = &stencil->fields[hwi_stencil_add_field(stencil, levels[i])];
        use->successor = hwi_stencil_add_field(stencil, levels[(i + 1) % count]);
        use->changes = true;
    }
    stencil->rotates = true;
    stencil->epoch = -1;
    return HW_OK;
}
