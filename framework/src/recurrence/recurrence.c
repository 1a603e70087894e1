#include "recurrence/recurrence.h"

#include "expression/names.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_SIDE (INT64_C(1) << 40)

static hw_status read_shape(hw_recurrence_desc *desc, hwi_sweep_shape *shape)
{
    if (!desc->type) desc->type = HW_F64;
    if (!desc->text || desc->type < HW_F64 || desc->type > HW_I64)
        return hw_error_set(HW_ERR_ARGUMENT, "a recurrence needs a text, and the type f64, f32, i64 or i32.");
    if (desc->sequence_count < 0 || (desc->sequence_count > 0 && !desc->sequences) ||
        hwi_max(desc->sequence_count, hwi_names_count(desc->maps)) > HW_RECURRENCE_MAX_NAMES)
        return hw_error_set(HW_ERR_ARGUMENT, "a recurrence takes up to %d sequences, and as many maps.",
                            HW_RECURRENCE_MAX_NAMES);
    const hw_index sides[3] = {desc->rows, desc->columns, desc->layers ? desc->layers : 1};
    shape->dimensions = sides[2] > 1 ? 3 : 2;
    shape->cells[2] = 1;
    for (int side = 0; side < 3; side++) {
        if (sides[side] < 1 || sides[side] > LONGEST_SIDE)
            return hw_error_set(HW_ERR_ARGUMENT, "each side of the table must be from 1 to 2^40.");
        if (side < shape->dimensions) shape->cells[shape->dimensions - 1 - side] = sides[side];
    }
    if ((double)sides[0] * (double)sides[1] * (double)sides[2] > 0x1p56)
        return hw_error_set(HW_ERR_ARGUMENT, "the limit for a table is 2^56 cells.");
    shape->cell_bytes = hw_type_size((hw_type)desc->type);
    shape->written = 1;
    shape->direction_count = desc->all_directions ? 1 << shape->dimensions : 1;
    for (int turn = 0; turn < shape->direction_count; turn++) shape->directions[turn] = turn;
    return HW_OK;
}

/* An index takes the table's type like any other value. */
static hw_status check_indices(const hwi_formula *formula, const hwi_sweep_shape *shape)
{
    const hw_index most = formula->type == HW_F32 ? 1 << 24 : formula->type == HW_I32 ? INT32_MAX : LONGEST_SIDE;
    for (int axis = 0; axis < shape->dimensions; axis++)
        if (formula->graph.nodes[formula->result].variables >> axis & 1 && shape->cells[axis] - 1 > most)
            return hw_error_set(HW_ERR_ARGUMENT, "%c passes %lld, which the type cannot count. Use one of 64 bits.",
                                hwi_index_name(shape->dimensions, axis), (long long)most);
    return HW_OK;
}

static int by_vector(const void *first, const void *second)
{
    const hw_index *a = ((const hw_dependence *)first)->vector, *b = ((const hw_dependence *)second)->vector;
    int axis = 2;
    while (axis > 0 && a[axis] == b[axis]) axis--;
    return (a[axis] > b[axis]) - (a[axis] < b[axis]);
}

static void list_dependences(hw_recurrence *self)
{
    hw_dependences *all = &self->dependences;
    *all = (hw_dependences){self->shape.dimensions, .list = self->list, .computed = self->shape.computed};
    self->reads_old = self->rule.reads_own;
    for (int read = 0; read < self->shape.read_count; read++) {
        hw_dependence found = {0}, *entry = self->list;
        const hwi_dependence_kind kind = hwi_sweep_dependence(&self->shape, read, HW_FORWARD, found.vector);
        if (!kind) continue;
        while (entry < self->list + all->count && by_vector(entry, &found) != 0) entry++;
        if (entry == self->list + all->count) self->list[all->count++] = found;
        entry->is_flow |= kind == HWI_FLOW_DEPENDENCE;
        entry->is_anti |= kind == HWI_ANTI_DEPENDENCE;
        self->reads_old |= kind == HWI_ANTI_DEPENDENCE;
    }
    qsort(self->list, all->count, sizeof *self->list, by_vector);
    hwi_sweep_wavefront(&self->shape, HW_FORWARD, all->wavefront);
    all->carries_state = self->reads_old || self->shape.direction_count > 1;
}

/* Skews are products of offsets, and so could overflow on a table that is too large to hold anyway. */
static hw_status check_reach(const hwi_sweep_shape *shape)
{
    enum { FARTHEST = 1 << 16 };
    for (const hwi_sweep_read *read = shape->reads; read < shape->reads + shape->read_count; read++)
        for (int axis = 0; axis < 3; axis++)
            if (llabs(read->offset[axis]) > (shape->dimensions == 2 ? FARTHEST << 8 : FARTHEST))
                return hw_error_set(HW_ERR_ARGUMENT, "the limit for an offset is 2^24, or in 3D 2^16.");
    const hwi_sweep_rules rules = hwi_sweep_find_rules(shape);
    for (int axis = 0; axis < 3; axis++)
        if ((double)hwi_max(rules.skew[0][axis], rules.skew[1][axis]) * (double)shape->cells[axis] > 0x1p54)
            return hw_error_set(HW_ERR_ARGUMENT, "its offsets skew the table by more than 2^54 cells.");
    return HW_OK;
}

static hw_status analyse(hw_recurrence_desc *desc, hw_recurrence *self)
{
    hwi_sweep_shape *shape = &self->shape;
    HW_TRY(read_shape(desc, shape));
    HW_TRY(hwi_formula_parse(desc, shape, false, &self->rule));
    HW_TRY(check_indices(&self->rule, shape));
    shape->read_count = self->rule.read_count;
    memcpy(shape->reads, self->rule.reads, sizeof shape->reads);
    HW_TRY(hwi_formula_find_range(&self->rule, shape));
    HW_TRY(check_reach(shape));
    list_dependences(self);
    if (desc->faulty_start) *desc->faulty_start = 1;
    HW_TRY(hwi_formula_parse(desc, shape, true, &self->start));
    for (int read = 0; read < self->rule.read_count; read++) self->uses[self->rule.reads[read].source] = true;
    for (int read = 0; read < self->start.read_count; read++) self->uses[self->start.reads[read].source] = true;
    for (int number = 0; number < desc->sequence_count; number++)
        self->sequences[number] = (hw_sequence){NULL, desc->sequences[number].letters, desc->sequences[number].length};
    return check_indices(&self->start, shape);
}

hw_status hw_recurrence_create(const hw_recurrence_desc *given, hw_recurrence **recurrence)
{
    *recurrence = NULL;
    hw_recurrence_desc desc;
    HW_TRY(hwi_read_descriptor("hw_recurrence_desc", given, &desc, sizeof desc));
    if (desc.faulty_start) *desc.faulty_start = 0;
    hw_recurrence *self = calloc(1, sizeof *self);
    const hw_status status = self ? analyse(&desc, self) : hwi_out_of_memory("a recurrence");
    if (status == HW_OK)
        *recurrence = self;
    else
        hw_recurrence_destroy(self);
    return status;
}

void hw_recurrence_destroy(hw_recurrence *recurrence)
{
    if (!recurrence) return;
    hwi_graph_free(&recurrence->rule.graph);
    hwi_graph_free(&recurrence->start.graph);
    free(recurrence);
}

const hw_dependences *hw_recurrence_describe(const hw_recurrence *recurrence)
{
    return &recurrence->dependences;
}
