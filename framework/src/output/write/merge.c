#include "output/write/merge.h"

static hw_index place_of(const hwi_merge *merge, const hw_index at[3])
{
    return at[0] + at[1] * merge->step[1] + at[2] * merge->step[2];
}

/* The child with the lesser place; past the heap's end if there is none. */
static hw_index first_child(const hwi_merge *merge, hw_index parent)
{
    const hw_index left = 2 * parent + 1;
    return left + (left + 1 < merge->count && merge->heap[left + 1].place < merge->heap[left].place);
}

static void sift_down(hwi_merge *merge, hw_index slot)
{
    const hwi_cursor moved = merge->heap[slot];
    for (hw_index child; (child = first_child(merge, slot)) < merge->count && merge->heap[child].place < moved.place;
         slot = child)
        merge->heap[slot] = merge->heap[child];
    merge->heap[slot] = moved;
}

hwi_merge hwi_merge_start(const hw_index shape[3], const hw_piece *pieces, hw_index count, hwi_cursor *heap)
{
    hwi_merge merge = {{1, shape[0], shape[0] * shape[1]}, heap, 0};
    for (hw_index which = 0; which < count; which++) {
        const hw_box box = pieces[which].box;
        if (hw_box_cells(box) > 0)
            heap[merge.count++] =
                (hwi_cursor){&pieces[which], {box.lo[0], box.lo[1], box.lo[2]}, place_of(&merge, box.lo)};
    }
    for (hw_index slot = merge.count / 2 - 1; slot >= 0; slot--) sift_down(&merge, slot);
    return merge;
}

/* The rest of the row, of the plane or of the piece, as far as it lies before cell number `end`. */
static hw_box largest_box(const hwi_merge *merge, const hwi_cursor *from, hw_index end, hw_index most_cells)
{
    const hw_box piece = from->piece->box;
    hw_box box = {{from->at[0], from->at[1], from->at[2]}, {from->at[0] + 1, from->at[1] + 1, from->at[2] + 1}};
    hw_index last = from->place;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index fitting = hwi_min(most_cells, hwi_max(end - 1 - last, 0) / merge->step[axis] + 1);
        const hw_index count = hwi_min(piece.hi[axis] - box.lo[axis], fitting);
        box.hi[axis] = box.lo[axis] + count;
        if (count < hwi_box_width(&piece, axis)) break;
        last += (count - 1) * merge->step[axis];
        most_cells /= count;
    }
    return box;
}

/* Returns false after the piece's last cell. */
static bool step_past(const hwi_merge *merge, hwi_cursor *cursor, hw_box box)
{
    const hw_box piece = cursor->piece->box;
    for (int axis = 0; axis < 3; axis++) cursor->at[axis] = box.hi[axis] - 1;
    for (int axis = 0; axis < 3; axis++) {
        if (++cursor->at[axis] < piece.hi[axis]) {
            cursor->place = place_of(merge, cursor->at);
            return true;
        }
        cursor->at[axis] = piece.lo[axis];
    }
    return false;
}

hw_box hwi_merge_next(hwi_merge *merge, hw_index most_cells)
{
    hwi_cursor *first = merge->heap;
    const hw_index end = merge->count > 1 ? merge->heap[first_child(merge, 0)].place : INT64_MAX;
    const hw_box box = largest_box(merge, first, end, most_cells);
    if (!step_past(merge, first, box)) *first = merge->heap[--merge->count];
    sift_down(merge, 0);
    return box;
}
