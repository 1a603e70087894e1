#include "wave/sweep/activity.h"

#include <stdlib.h>

static const int patch_bits[3] = {5, 4, 0};

bool hwi_activity_create(hw_box own, hw_box computed, const hw_index reach[3], hwi_activity *self)
{
    *self = (hwi_activity){own, computed, .reach = {reach[0], reach[1], reach[2]}};
    for (int axis = 0; axis < 3; axis++) self->patches[axis] = (hwi_box_width(&own, axis) >> patch_bits[axis]) + 1;
    self->changed_in = calloc(self->patches[0] * self->patches[1] * self->patches[2], sizeof *self->changed_in);
    return self->changed_in;
}

void hwi_activity_begin_sweep(hwi_activity *self, bool continues)
{
    self->sweep++;
    if (!continues) self->trusted_from = self->sweep + 1;
}

static hw_box patches_of(const hwi_activity *self, hw_box cells)
{
    for (int axis = 0; axis < 3; axis++) {
        cells.lo[axis] = (cells.lo[axis] - self->own.lo[axis]) >> patch_bits[axis];
        cells.hi[axis] = ((cells.hi[axis] - 1 - self->own.lo[axis]) >> patch_bits[axis]) + 1;
    }
    return cells;
}

static _Atomic hw_index *row_of(const hwi_activity *self, hw_index y, hw_index z)
{
    return self->changed_in + (z * self->patches[1] + y) * self->patches[0];
}

/* The changes that matter were made by tiles that this one has waited for, so relaxed accesses see them. */
bool hwi_activity_may_change(const hwi_activity *self, hw_box cells)
{
    cells = hwi_box_intersect(hwi_box_widen(cells, self->reach), self->computed);
    if (self->sweep < self->trusted_from || !hwi_box_contains(&self->own, &cells)) return true;
    const hw_box box = patches_of(self, cells);
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++)
        for (hw_index y = box.lo[1]; y < box.hi[1]; y++)
            for (hw_index x = box.lo[0]; x < box.hi[0]; x++)
                if (atomic_load_explicit(&row_of(self, y, z)[x], memory_order_relaxed) >= self->sweep - 1) return true;
    return false;
}

void hwi_activity_note_change(hwi_activity *self, hw_box cells)
{
    const hw_box box = patches_of(self, cells);
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++)
        for (hw_index y = box.lo[1]; y < box.hi[1]; y++)
            for (hw_index x = box.lo[0]; x < box.hi[0]; x++)
                atomic_store_explicit(&row_of(self, y, z)[x], self->sweep, memory_order_relaxed);
}
