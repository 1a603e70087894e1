#include "recurrence/wave.h"

#include <stdlib.h>
#include <string.h>

static MPI_Comm comm_of(const hwi_recurrence_wave *self)
{
    return self->wave.pipeline->comm;
}

static hw_status run(hw_wave *wave, hw_index first, hw_index sweeps)
{
    hwi_recurrence_wave *self = (hwi_recurrence_wave *)wave;
    if (self->recurrence->dependences.carries_state && !self->carries_state && self->sweeps_made + sweeps > 1)
        return hw_error_set(HW_ERR_STATE, "the wave was made for one sweep. Set hw_recurrence_wave_desc.sweeps.");
    self->sweeps_made += sweeps;
    HW_TRY(self->storage->run ? self->storage->run(self, first, sweeps)
                              : self->inner->methods->run(self->inner, first, sweeps));
    return hwi_kernels_check(comm_of(self), &self->kernels);
}

static hw_status run_watched(hw_wave *wave, hw_index sweep, bool continues, int *changes)
{
    hwi_recurrence_wave *self = (hwi_recurrence_wave *)wave;
    if (!self->desc.settles) return hw_error_set(HW_ERR_STATE, "to settle, set hw_recurrence_wave_desc.settles.");
    HW_TRY(self->inner->methods->run_watched(self->inner, sweep, continues, changes));
    return hwi_kernels_check(comm_of(self), &self->kernels);
}

static hw_status view_table(hw_wave *wave, int plane, hw_view *view)
{
    const hwi_recurrence_wave *self = (hwi_recurrence_wave *)wave;
    if (plane != 0) return hw_error_set(HW_ERR_ARGUMENT, "there is no plane %d: a recurrence has one.", plane);
    HW_TRY(hw_wave_view(self->inner, 0, view));
    if (self->storage->narrow_view) self->storage->narrow_view(self, view);
    return HW_OK;
}

/* A sample may divide by a value that the sweep never would. */
static hw_status predict(hw_wave *wave, hw_wave_forecast *forecast)
{
    hwi_recurrence_wave *self = (hwi_recurrence_wave *)wave;
    const uint64_t fault = self->kernels.rule_fault;
    const hw_status status = self->inner->methods->predict(self->inner, forecast);
    self->kernels.rule_fault = fault;
    forecast->seconds *= self->windows;
    return status;
}

static void describe(const hw_wave *wave, hw_wave_tiling *tiling)
{
    *tiling = hw_wave_describe(((const hwi_recurrence_wave *)wave)->inner);
}

static void destroy(hw_wave *wave)
{
    hwi_recurrence_wave *self = (hwi_recurrence_wave *)wave;
    hw_wave_destroy(self->inner);
    for (int source = 0; source < HWI_FIRST_SEQUENCE; source++) hw_field_destroy(self->fields[source]);
    for (int source = 0; source < HWI_RECURRENCE_SOURCES; source++) free(self->letters[source]);
    hw_grid_destroy(self->grid);
    hwi_kernels_release(&self->kernels);
    free(self->first_row);
    free(self->first_column);
    free(self);
}

static const hwi_wave_methods methods = {run, run_watched, view_table, predict, describe, destroy};

static void put_code(char *to, hw_type type, int code)
{
    if (type == HW_F64) *(double *)to = code;
    if (type == HW_F32) *(float *)to = (float)code;
    if (type == HW_I64) *(int64_t *)to = code;
    if (type == HW_I32) *(int32_t *)to = code;
}

/* A table's diagonals meet the columns from the last to the first. */
static hw_status encode_letters(hwi_recurrence_wave *self)
{
    const hw_recurrence *recurrence = self->recurrence;
    const hw_index size = recurrence->shape.cell_bytes;
    for (int source = HWI_FIRST_SEQUENCE; source < HWI_RECURRENCE_SOURCES; source++) {
        if (!recurrence->uses[source]) continue;
        const int number = hwi_sequence_number(source), axis = hwi_sequence_axis(source);
        const hw_index count = recurrence->shape.cells[axis];
        const bool also_reversed = axis == 0 && self->storage == &hwi_on_table;
        const char *letters = recurrence->sequences[number].letters;
        if (!letters) return hw_error_set(HW_ERR_ARGUMENT, "sequence %d has no letters.", number);
        char *codes = self->letters[source] =
            aligned_alloc(HWI_LINE, hwi_round_up((1 + also_reversed) * count * size + HWI_LINE, HWI_LINE));
        if (!codes) return hwi_out_of_memory("a sequence");
        codes = hwi_letters_of(self, source);
        for (hw_index at = 0; at < count; at++) {
            const int code = at && at <= recurrence->sequences[number].length ? (unsigned char)letters[at - 1] : 0;
            put_code(codes + at * size, recurrence->rule.type, code);
            if (also_reversed) put_code(codes + (2 * count - 1 - at) * size, recurrence->rule.type, code);
        }
    }
    return HW_OK;
}

static hw_status read_descriptor(const hw_recurrence_wave_desc *given, hwi_recurrence_wave *self)
{
    hw_recurrence_wave_desc *desc = &self->desc;
    HW_TRY(hwi_read_descriptor("hw_recurrence_wave_desc", given, desc, sizeof *desc));
    HW_TRY(hwi_wave_check_schedule(desc->schedule, desc->block));
    if (!(self->recurrence = desc->recurrence) || desc->sweeps < 0)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_recurrence_wave_desc needs a recurrence, and 0 or more sweeps.");
    if (hwi_recurrence_has_maps(desc->recurrence) && !desc->read_map)
        return hw_error_set(HW_ERR_ARGUMENT, "the recurrence uses a map, but read_map is NULL.");
    desc->sweeps = hwi_max(desc->sweeps, 1);
    self->carries_state = desc->settles || (desc->sweeps > 1 && desc->recurrence->dependences.carries_state);
    const hw_wave_form form = hwi_recurrence_form(self);
    self->storage = form == HW_WAVE_TABLE        ? &hwi_on_table
                    : form == HW_WAVE_LINE       ? &hwi_on_line
                    : hwi_recurrence_rolls(self) ? &hwi_on_window
                                                 : &hwi_on_fields;
    return encode_letters(self);
}

static hw_status set_up(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options)
{
    self->threads = self->desc.schedule == HW_WAVE_SERIAL ? 1 : hw_options_threads(options);
    self->windows = 1;
    HW_TRY(hwi_kernels_load(comm, &self->desc, options, &self->kernels));
    HW_TRY(self->storage->create(self, comm, options));
    self->wave = *self->inner;
    self->wave.methods = &methods;

    return hwi_kernels_check(comm, &self->kernels);
}

hw_status hw_recurrence_wave_create(MPI_Comm comm, const hw_recurrence_wave_desc *desc, const hw_options *options,
                                    hw_wave **wave)
{
    *wave = NULL;
    HW_TRY(hwi_require_mpi());
    hwi_recurrence_wave *self = calloc(1, sizeof *self);
    if (!self) return hw_error_agree(comm, hwi_out_of_memory("a recurrence"));
    hw_status status = hw_error_agree(comm, read_descriptor(desc, self));
    if (status == HW_OK) status = set_up(self, comm, options);
    if (status == HW_OK)
        *wave = &self->wave;
    else
        destroy(&self->wave);
    return status;
}

hw_status hw_recurrence_wave_field(hw_wave *wave, hw_field **field)
{
    hwi_recurrence_wave *self = (hwi_recurrence_wave *)wave;
    if (wave->methods != &methods) return hw_error_set(HW_ERR_ARGUMENT, "the wave is not that of a recurrence.");
    *field = self->carries_state ? self->fields[HWI_TABLE_SOURCE] : NULL;
    return self->storage->fill_field ? self->storage->fill_field(self) : HW_OK;
}
