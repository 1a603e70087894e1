/* From an hw_sweep_desc to a wave. */
#include "field/field.h"
#include "wave/sweep/sweep.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const hw_no_params no_params;

static hw_status read_fields(const hw_sweep_desc *desc, hwi_sweep_spec *spec)
{
    const hw_sweep_kernel *kernel = desc->kernel;
    const hw_grid *grid = desc->fields[0]->grid;
    while (desc->fields[spec->source_count] && spec->source_count < kernel->fields) spec->source_count++;
    if (spec->source_count != kernel->fields || desc->fields[spec->source_count])
        return hw_error_set(HW_ERR_ARGUMENT, "the kernel takes %" PRId64 " fields, and then NULL.", kernel->fields);
    for (int number = 0; number < spec->source_count; number++) {
        hw_field *field = spec->fields[number] = desc->fields[number];
        if (field->grid != grid || field->type != kernel->type)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "field '%s' has another grid than the first, or another type than the kernel.",
                                field->name);
        for (int earlier = 0; earlier < hwi_min(number, kernel->written); earlier++)
            if (desc->fields[earlier] == field)
                return hw_error_set(HW_ERR_ARGUMENT, "field '%s' is written, so list it only once.", field->name);
        spec->shape.reads[spec->shape.read_count++] = (hwi_sweep_read){.source = number};
    }
    for (int axis = 0; axis < 3; axis++) {
        if (grid->desc.periodic[axis])
            return hw_error_set(HW_ERR_ARGUMENT,
                                "the grid is periodic along %c, where a sweep would have no first cell.", "xyz"[axis]);
        spec->shape.cells[axis] = grid->desc.cells[axis];
    }
    spec->shape.dimensions = (int)grid->desc.dimensions;
    return HW_OK;
}

static hw_status read_neighbours(const hw_sweep_desc *desc, hwi_sweep_shape *shape)
{
    if (desc->neighbour_count != desc->kernel->neighbours || (desc->neighbour_count > 0 && !desc->neighbours))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "the kernel takes %" PRId64 " neighbours, but the descriptor has %" PRId64 ".",
                            desc->kernel->neighbours, desc->neighbours ? desc->neighbour_count : 0);
    for (int number = 0; number < desc->neighbour_count; number++) {
        const hw_neighbour *given = &desc->neighbours[number];
        if (given->field < 0 || given->field >= desc->kernel->fields)
            return hw_error_set(HW_ERR_ARGUMENT, "neighbour %d is of field %d, which the kernel lacks.", number,
                                given->field);
        if (given->turns && desc->is_stationary)
            return hw_error_set(HW_ERR_ARGUMENT, "neighbour %d turns with the sweep, so the kernel is not stationary.",
                                number);
        hwi_sweep_read *read = &shape->reads[shape->read_count++];
        *read = (hwi_sweep_read){.source = given->field, .turns = given->turns};
        for (int axis = 0; axis < 3; axis++) {
            read->offset[axis] = given->offset[axis];
            if (llabs(read->offset[axis]) >= shape->cells[axis])
                return hw_error_set(HW_ERR_ARGUMENT,
                                    "neighbour %d lies %d cells along %c, where the grid has %" PRId64 ".", number,
                                    given->offset[axis], "xyz"[axis], shape -> cells[axis]);
        }
    }
    return HW_OK;
}

static hw_status read_directions(const hw_sweep_desc *desc, hwi_sweep_shape *shape)
{
    if (desc->direction_count < 0 || desc->direction_count > HW_SWEEP_MAX_DIRECTIONS ||
        (desc->directions && desc->direction_count == 0))
        return hw_error_set(HW_ERR_ARGUMENT, "direction_count is %" PRId64 "; a list takes from 1 to %d.",
                            desc->direction_count, HW_SWEEP_MAX_DIRECTIONS);
    shape->direction_count = (int)hwi_max(desc->direction_count, 1);
    for (int turn = 0; turn < shape->direction_count; turn++) {
        const int direction = shape->directions[turn] = desc->directions ? desc->directions[turn] : turn;
        if (direction < 0 || direction >= 1 << shape->dimensions)
            return hw_error_set(HW_ERR_ARGUMENT, "a %dD grid has no direction %d.", shape->dimensions, direction);
    }
    return HW_OK;
}

static hw_status read_descriptor(const hw_sweep_desc *desc, hwi_sweep_spec *spec)
{
    const hw_sweep_kernel *kernel = spec->kernel = desc->kernel;
    if (!kernel || kernel->size != sizeof *kernel)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_sweep_desc.kernel must be made by HW_FIELD_WAVE.");
    if (kernel->written < 1 || kernel->written > kernel->fields ||
        kernel->fields + kernel->neighbours > HW_SWEEP_MAX_READS)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "a kernel writes from one to all of its fields, and has at most %d fields "
                            "and neighbours.",
                            HW_SWEEP_MAX_READS);
    if (!desc->params && kernel->params_bytes > (int64_t)sizeof no_params)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_sweep_desc.params is NULL, but the kernel takes params.");
    spec->params = desc->params ? desc->params : &no_params;
    spec->schedule = (hw_wave_schedule)desc->schedule;
    spec->block = desc->block;
    spec->is_stationary = desc->is_stationary;
    spec->observer = desc->observer;
    spec->context = desc->context;
    spec->shape.written = (int)kernel->written;
    spec->shape.cell_bytes = hw_type_size((hw_type)kernel->type);
    HW_TRY(read_fields(desc, spec));
    HW_TRY(read_neighbours(desc, &spec->shape));
    HW_TRY(read_directions(desc, &spec->shape));
    spec->shape.computed = hwi_sweep_range(&spec->shape);
    return hwi_wave_check_schedule(desc->schedule, desc->block);
}

hw_status hw_sweep_create(const hw_sweep_desc *given, hw_wave **wave)
{
    *wave = NULL;
    hw_sweep_desc desc;
    HW_TRY(hwi_read_descriptor("hw_sweep_desc", given, &desc, sizeof desc));
    if (!desc.fields || !desc.fields[0]) return hw_error_set(HW_ERR_ARGUMENT, "hw_sweep_desc has no fields.");
    hwi_sweep_spec spec = {0};
    HW_TRY(hw_error_agree(desc.fields[0]->grid->comm, read_descriptor(&desc, &spec)));
    return hwi_sweep_create(&spec, wave);
}
