/* One step of the stencil is one substep: the user's stages, and then an update of each field. The fields hold the
 * intermediate values, so the stages and walls need no copies, and they tell the time from the substep's number. */
#include "text_stage/text_stage.h"
#include "time/clock.h"
#include "time/tableau.h"

#include <inttypes.h>
#include <stdlib.h>

struct hw_explicit {
    hw_grid *grid;
    hw_clock *clock;
    const hwi_tableau *tableau;
    hw_stencil *stencil;
    double step; /* the updates' params */
    int field_count;
    hw_field *(*registers)[HWI_MOST_REGISTERS]; /* by field */
};

static int count_of(hw_field *const *list, const hw_field *field)
{
    int count = 0;
    for (; *list; list++) count += !field || *list == field;
    return count;
}

static hw_status find_writer(const hw_explicit_desc *desc, const hw_field *field, bool *written, int64_t *flags)
{
    *written = false;
    for (const hw_stage *const *given = desc->stages; *given; given++) {
        hw_stage stage;
        HW_TRY(hwi_read_descriptor("hw_stage", *given, &stage, sizeof stage));
        for (int i = 0; i < HW_MAX_FIELDS; i++) {
            if (stage.outputs[i] != field) continue;
            *written = true;
            *flags = stage.flags;
        }
    }
    return HW_OK;
}

static hw_status check_field(const hw_explicit *self, const hw_explicit_desc *desc, int number)
{
    const hw_field *field = desc->fields[number], *rate = desc->rates[number];
    const char *name = hw_field_name(field);
    if (hw_field_grid(field) != self->grid)
        return hw_error_set(HW_ERR_ARGUMENT, "field '%s' is on another grid than the stepper.", name);
    const hw_type type = hw_field_type(field);
    if ((type != HW_F64 && type != HW_F32) || hw_field_type(rate) != type)
        return hw_error_set(HW_ERR_ARGUMENT, "field '%s' and its rate must both have type HW_F64, or both HW_F32.",
                            name);
    if (count_of(desc->fields, field) > 1)
        return hw_error_set(HW_ERR_ARGUMENT, "field '%s' is listed twice in hw_explicit_desc.fields.", name);
    bool written;
    int64_t flags;
    HW_TRY(find_writer(desc, field, &written, &flags));
    if (written)
        return hw_error_set(HW_ERR_ARGUMENT, "a stage writes field '%s', which only the stepper may. Write its rate.",
                            name);
    HW_TRY(find_writer(desc, rate, &written, &flags));
    if (written) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "no stage writes field '%s', the rate of '%s'.", hw_field_name(rate), name);
}

static hw_status read_desc(hw_explicit *self, const hw_explicit_desc *given, hw_explicit_desc *desc)
{
    HW_TRY(hwi_read_descriptor("hw_explicit_desc", given, desc, sizeof *desc));
    self->clock = desc->clock;
    self->tableau = hwi_tableau_of(desc->method);
    if (!self->tableau)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_explicit_desc.method = %" PRId64 " is not HW_FORWARD_EULER or HW_RK4.",
                            desc->method);
    if (!desc->clock || !desc->fields || !desc->rates || !desc->stages)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "hw_explicit_desc needs its clock, fields, rates and stages. One is NULL.");
    const int fields = count_of(desc->fields, NULL), rates = count_of(desc->rates, NULL);
    if (fields == 0 || fields != rates)
        return hw_error_set(
            HW_ERR_ARGUMENT,
            "hw_explicit_desc has %d fields and %d rates. Give at least one field, and a rate for each.", fields,
            rates);
    for (int number = 0; number < fields; number++) HW_TRY(check_field(self, desc, number));
    self->registers = calloc(fields, sizeof *self->registers);
    if (!self->registers) return hwi_out_of_memory("a stepper");
    self->field_count = fields;
    return HW_OK;
}

/* An update flushes subnormal numbers if the stage that wrote its rate does. */
static hw_status add_update(hw_explicit *self, const hw_explicit_desc *desc, int number)
{
    hw_field *field = desc->fields[number], **registers = self->registers[number];
    const hw_type type = hw_field_type(field);
    hw_stage update = {.size = sizeof update,
                       .kernel = type == HW_F64 ? self->tableau->f64 : self->tableau->f32,
                       .params = &self->step,
                       .inputs = {desc->rates[number], field},
                       .outputs = {field}};
    bool written;
    HW_TRY(find_writer(desc, desc->rates[number], &written, &update.flags));
    update.flags &= HW_STAGE_FLUSH_SUBNORMALS;
    for (int i = 0; i < self->tableau->registers; i++) {
        HW_TRY(hw_field_create(self->grid, "Runge-Kutta register", type, 0, &registers[i]));
        update.inputs[2 + i] = update.outputs[1 + i] = registers[i];
    }
    return hw_stencil_add_stage(self->stencil, &update);
}

static void set_substeps(const hw_explicit *self)
{
    self->clock->substeps = self->tableau->substeps;
    self->clock->nodes = self->tableau->nodes;
}

static hw_status build(hw_explicit *self, const hw_explicit_desc *desc)
{
    set_substeps(self);
    HW_TRY(hw_stencil_create(self->grid, &self->stencil));
    for (const hw_stage *const *stage = desc->stages; *stage; stage++) {
        HW_TRY(hw_stencil_add_stage(self->stencil, *stage));
        HW_TRY(hw_error_agree(hw_grid_comm(self->grid), hwi_text_stage_check_clock(*stage, self->clock)));
    }
    for (int number = 0; number < self->field_count; number++) HW_TRY(add_update(self, desc, number));
    return HW_OK;
}

hw_status hw_explicit_create(hw_grid *grid, const hw_explicit_desc *given, hw_explicit **stepper)
{
    *stepper = NULL;
    if (!grid) return hw_error_set(HW_ERR_ARGUMENT, "hw_explicit_create needs a grid, not NULL.");
    hw_explicit *self = calloc(1, sizeof *self);
    if (!self) return hw_error_agree(hw_grid_comm(grid), hwi_out_of_memory("a stepper"));
    self->grid = grid;
    hw_explicit_desc desc;
    hw_status status = hw_error_agree(hw_grid_comm(grid), read_desc(self, given, &desc));
    if (status == HW_OK) status = build(self, &desc);
    if (status == HW_OK)
        *stepper = self;
    else
        hw_explicit_destroy(self);
    return status;
}

void hw_explicit_destroy(hw_explicit *stepper)
{
    if (!stepper) return;
    hw_stencil_destroy(stepper->stencil);
    for (int number = 0; number < stepper->field_count; number++)
        for (int i = 0; i < HWI_MOST_REGISTERS; i++) hw_field_destroy(stepper->registers[number][i]);
    free(stepper->registers);
    free(stepper);
}

hw_status hw_explicit_run(hw_explicit *stepper, hw_index first, hw_index steps)
{
    HW_TRY(hw_error_agree(hw_grid_comm(stepper->grid), hwi_clock_check_run(stepper->clock, first, steps)));
    set_substeps(stepper); /* the caller may have assigned the whole clock, or share it with another stepper */
    stepper->step = stepper->clock->step;
    return hw_stencil_run(stepper->stencil, first * stepper->tableau->substeps, steps * stepper->tableau->substeps);
}
