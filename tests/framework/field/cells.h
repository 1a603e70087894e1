/* Cells of any type, one at a time. */
#ifndef TESTS_FRAMEWORK_FIELD_CELLS_H
#define TESTS_FRAMEWORK_FIELD_CELLS_H

#include "../support.h"

#define EACH_CELL(at, box)                                                       \
    for (hw_index at[3] = {0, 0, (box).lo[2]}; (at)[2] < (box).hi[2]; (at)[2]++) \
        for ((at)[1] = (box).lo[1]; (at)[1] < (box).hi[1]; (at)[1]++)            \
            for ((at)[0] = (box).lo[0]; (at)[0] < (box).hi[0]; (at)[0]++)

static inline double read_cell(hw_type type, const void *cells, hw_index offset)
{
    switch (type) {
    case HW_F32: return ((const float *)cells)[offset];
    case HW_I32: return ((const int32_t *)cells)[offset];
    case HW_I64: return (double)((const int64_t *)cells)[offset];
    case HW_U8: return ((const uint8_t *)cells)[offset];
    case HW_I8: return ((const int8_t *)cells)[offset];
    case HW_U16: return ((const uint16_t *)cells)[offset];
    case HW_I16: return ((const int16_t *)cells)[offset];
    case HW_U32: return ((const uint32_t *)cells)[offset];
    default: return ((const double *)cells)[offset];
    }
}

static inline hw_index offset_of(const hw_index at[3], const hw_index first[3], const hw_index stride[3])
{
    return at[0] - first[0] + (at[1] - first[1]) * stride[1] + (at[2] - first[2]) * stride[2];
}

static inline double read_view(hw_type type, const hw_view *view, const hw_index at[3])
{
    return read_cell(type, view->data, offset_of(at, view->owned.lo, view->stride));
}

/* Along how many axes a cell lies outside a box. */
static inline int axes_outside(const hw_box *box, const hw_index at[3])
{
    int count = 0;
    for (int axis = 0; axis < 3; axis++) count += at[axis] < box->lo[axis] || at[axis] >= box->hi[axis];
    return count;
}

static inline hw_box widened(hw_box box, const hw_index widths[3])
{
    if (hw_box_cells(box) == 0) return box;
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] -= widths[axis];
        box.hi[axis] += widths[axis];
    }
    return box;
}

#endif
